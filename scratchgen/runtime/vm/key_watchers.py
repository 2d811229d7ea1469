"""The scripts that keep looking for the key that a run will press next."""

from scratchgen.runtime.vm.threads import Thread


class KeyWatchers:
    """People hold a key until the project answers, so a loop that seldom looks still sees it."""

    def __init__(self) -> None:
        self.key: str | None = None
        self._looks: dict[Thread, tuple[float, float]] = {}  # the first and the latest, in seconds
        self._owed: dict[Thread, str] = {}

    def expect(self, key: str | None) -> None:
        self.key, self._looks = key, {}

    def press(self) -> None:
        self._owed = dict.fromkeys(self.looking_for(0), self.key) if self.key else {}
        self.expect(None)

    def looking_for(self, seconds: float) -> set[Thread]:
        """Those that have gone on looking for longer than this."""
        return {each for each, (first, last) in self._looks.items() if last - first > seconds}

    def note_look(self, thread: Thread, now: float) -> None:
        self._looks[thread] = self._looks.get(thread, (now,))[0], now

    def owed(self, thread: Thread) -> str | None:
        return self._owed.get(thread)

    def has_seen(self, thread: Thread) -> None:
        self._owed.pop(thread, None)

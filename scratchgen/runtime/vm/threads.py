"""Running scripts, and the order in which Scratch lets them take turns."""

from collections.abc import Callable, Generator, Iterator, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple, TypeAlias

from scratchgen.program.symbols import Place, Routine
from scratchgen.runtime.vm.clock import STEPS_A_FRAME, Clock

RECURSION_LIMIT = 200_000  # custom blocks that have been called and have not ended
_AUDIT_EVERY = 1e6  # steps


class Pause(Enum):
    """Why a script gives way. One that has got something done, and can go on, yields None."""

    TIME = auto()  # it is still waiting for a later frame
    CHANGEABLE = auto()  # it is still waiting, for something that may come in any frame
    CONDITION = auto()  # its condition is still false, and only another script can change that
    INPUT = auto()  # only a key or the mouse can make it go on
    SCRIPTS = auto()  # the scripts that it started are still running
    FRAME = auto()  # it has got something done, and rests until the next frame
    STALLED = auto()  # it rests too, since the scripts that it started cannot move in this frame


_PROGRESS = (None, Pause.FRAME, Pause.STALLED)
_BUSY = (None, Pause.CONDITION, Pause.CHANGEABLE)  # these could notice another script's turn
_PASSIVE = (Pause.CONDITION, Pause.INPUT, Pause.SCRIPTS)

Waiting: TypeAlias = Iterator[Pause | None]
# A call also yields: the callee, its number (-1 without refresh) and how deep in C blocks it is.
# It is sent what the callee returns.
Running: TypeAlias = Generator[Any, Any, Any]


class Awaiting(NamedTuple):
    """Stands for `Pause.CONDITION`, where only a write to one of these could change it."""

    places: frozenset[Place]


class StopScript(Exception):
    """Ends the running script, from any depth of custom blocks."""


class Thread:
    __slots__ = (
        "awaits", "calls", "done", "key", "owner", "pause", "resting", "stopped", "top",
        "waits_for", "wakes",
    )  # fmt: skip

    def __init__(self, owner: object, key: tuple[object, Routine], top: Running) -> None:
        self.owner = owner
        self.key = key
        self.top = top
        self.calls: list[tuple[Running, int, int]] = []
        self.pause: Pause | None = None
        self.awaits: frozenset[Place] | None = None  # from its last `Awaiting`
        self.waits_for: Sequence[Thread] = ()  # those of a `broadcast and wait` in progress
        self.wakes = 0.0  # the frame that it waits for, if its pause is TIME
        self.resting = False
        self.done = False
        self.stopped = False  # it ended by stopping itself

    def advance(self) -> Pause | None:
        """Run until the script gives way or ends."""
        returned = None
        while True:
            try:
                signal: Any = self.top.send(returned)
            except StopIteration as end:
                signal, returned = self, end.value
            except StopScript:
                self.calls.clear()
                self.stopped, signal = True, self
            if signal is None:
                self.pause = self.awaits = None
                self.resting = False
                return None
            if signal is self:
                if not self.calls:
                    self.done, self.pause = True, None
                    return None
                self.top = self.calls.pop()[0]
            elif type(signal) is tuple:
                (callee, number, nesting), returned = signal, None
                again = number >= 0 and self._is_recent(number, nesting)
                self.calls.append((self.top, number, nesting))
                self.top = callee
                if len(self.calls) > RECURSION_LIMIT:
                    raise RecursionError
                if again:
                    self.pause = None
                    return None
            elif type(signal) is Awaiting:
                self.pause, self.awaits, self.resting = Pause.CONDITION, signal.places, False
                return Pause.CONDITION
            else:
                pause: Pause = signal
                self.pause, self.awaits, self.resting = pause, None, pause in _PROGRESS
                return pause

    def _is_recent(self, number: int, nesting: int) -> bool:
        """Scratch notices recursion only among the six innermost enclosing blocks."""
        for _, called, around in reversed(self.calls):
            if nesting >= 6:
                return False
            if called == number:
                return True
            nesting += 1 + around
        return False


class Scheduler:
    def __init__(self, clock: Clock, audit: Callable[[], None]) -> None:
        """`audit` is called now and then, between two scripts' turns."""
        self.threads: list[Thread] = []
        self.current: Thread | None = None
        self._clock = clock
        self._audit, self._next_audit = audit, _AUDIT_EVERY
        self._alone: Thread | None = None  # the only one that could notice a turn
        self._by_key: dict[object, Thread] = {}
        self._redraw = False
        self._changed = False  # a script was started, stopped or put to rest in this round

    def request_redraw(self) -> None:
        self._redraw = True
        self._clock.horizon.cell_contents = self._clock.alone_until = -1.0

    def is_running(self, key: object) -> bool:
        return key in self._by_key and not self._by_key[key].done

    def is_listed(self, thread: Thread) -> bool:
        """A script that has ended stays listed until the others have had their turn."""
        return self._by_key.get(thread.key) is thread

    def is_live(self, thread: Thread) -> bool:
        return not thread.done and self.is_listed(thread)

    def start(self, thread: Thread) -> Thread:
        """A script that is listed already starts again, in the same place in the order."""
        if earlier := self._by_key.get(thread.key):
            self.threads[self.threads.index(earlier)] = thread
        else:
            self.threads.append(thread)
        self._by_key[thread.key] = thread
        self._change()
        return thread

    def stop(self, owner: object, spare: Thread | None = None) -> None:
        for thread in self.threads:
            if thread.owner is owner and thread is not spare:
                thread.done = True
        self._change()

    def forget_all(self) -> None:
        """As in Scratch, scripts that are yet to have this round's turn still get it."""
        self.threads = []
        self._by_key = {}

    def run_frame(self, until: Thread | None = None) -> bool:
        """Take turns until a redraw or the frame's last step. False if no script moved on."""
        clock = self._clock
        steps, limit, horizon = clock.steps, clock.limit, clock.horizon
        last_step = clock.frame_began + STEPS_A_FRAME
        self._redraw = moved = False
        self._sweep()
        alone, clock.awaited = None if self._changed else self._alone, frozenset()
        for thread in self.threads:
            thread.resting = False
            if thread is not alone and thread.pause is not Pause.SCRIPTS:
                alone = None  # the new frame may wake it
        while threads := self.threads:
            self._changed = progress = ended = False
            place = awake = 0
            busy, awaited = [], []
            while place < len(threads):
                thread = threads[place]
                place += 1
                if thread.done or thread.resting:
                    ended |= thread.done
                    continue
                # Giving way is pointless while no other script could notice.
                if thread is alone and not progress:
                    clock.alone_until = last_step - 1
                    unseen = -1.0 if clock.awaited else last_step - 1
                    horizon.cell_contents = min(unseen, limit.cell_contents)
                elif clock.alone_until >= 0.0:
                    horizon.cell_contents = clock.alone_until = -1.0
                self.current = thread
                pause = thread.advance()
                if steps.cell_contents > self._next_audit:
                    self._next_audit = steps.cell_contents + _AUDIT_EVERY
                    self._audit()
                progress = progress or pause is None or pause in _PROGRESS
                if thread.done:
                    ended = True
                    if thread.stopped:  # Scratch looks at its place again, and may find a restart
                        place -= 1
                elif thread.resting:
                    self._changed = True
                else:
                    awake += 1
                    if thread.awaits is not None and pause is not None:
                        awaited.append(thread.awaits)
                    elif pause in _BUSY:
                        busy.append(thread)
            alone = None
            if len(busy) == 1 and not (ended or self._changed):
                alone, clock.awaited = busy[0], frozenset().union(*awaited)
            if ended:
                self._sweep()
            if steps.cell_contents > limit.cell_contents:
                clock.checkpoint()
            moved = moved or progress
            tired = self._redraw or steps.cell_contents >= last_step
            if tired or not (progress and awake) or (until and not self.is_listed(until)):
                break
        self._alone = alone
        return moved

    @property
    def expects_change(self) -> bool:
        return any(each.pause in (Pause.TIME, Pause.CHANGEABLE) for each in self.threads)

    @property
    def working(self) -> list[Thread]:
        """Those that are in the middle of something, and not only waiting."""
        return [each for each in self.threads if each.pause in (None, Pause.FRAME)]

    def next_waking(self) -> float:
        """The first frame in which a script can go on, or 0 if one may in any frame."""
        waiting = (each for each in self.threads if each.pause not in _PASSIVE)
        return min((each.wakes if each.pause is Pause.TIME else 0 for each in waiting), default=0)

    def _sweep(self) -> None:
        self.threads = [thread for thread in self.threads if not thread.done]
        self._by_key = {thread.key: thread for thread in self.threads}

    def _change(self) -> None:
        self._changed = True
        self._clock.horizon.cell_contents = self._clock.alone_until = -1.0

"""Keeps a project that joins text without end from filling the computer's memory."""

import sys

from scratchgen.errors import RunError

LONG_TEXT = 256  # letters; shorter texts are bounded by the number of places to hold them
TEXT_LIMIT = 100_000_000  # letters in all the long texts that a run has made and still holds
_AUDIT_EVERY = 10_000_000  # letters


class Texts:
    def __init__(self) -> None:
        self._made: list[str] = []
        self._letters = 0
        self._next_audit = _AUDIT_EVERY

    def joined(self, pieces: list[str], separator: str = "") -> str:
        if sum(map(len, pieces)) > TEXT_LIMIT:
            raise _runaway()
        text = separator.join(pieces)
        if len(text) > LONG_TEXT:
            self.note(text)
        return text

    def note(self, text: str) -> None:
        self._made.append(text)
        self._letters += len(text)
        if self._letters > self._next_audit:
            self._audit()

    def _audit(self) -> None:
        # Reference counts find a text wherever it is held, even in a recursive call's argument.
        # The first entry is held by nothing else, and so shows what the count of garbage is.
        texts = [str(self._letters), *{id(text): text for text in self._made}.values()]
        self._made.clear()
        counts = [sys.getrefcount(text) for text in texts]
        self._made = [text for text, count in zip(texts, counts, strict=True) if count > counts[0]]
        self._letters = sum(map(len, self._made))
        self._next_audit = self._letters + _AUDIT_EVERY
        if self._letters > TEXT_LIMIT:
            raise _runaway()


def _runaway() -> RunError:
    return RunError(
        f"The project's text grew past {TEXT_LIMIT:,} letters. Look for a 'join' that never stops."
    )

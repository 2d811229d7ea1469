"""Keeps a project that joins text without end from filling the computer's memory."""

import sys
from types import CellType

from scratchgen.support.errors import RunError

LONG_TEXT = 256  # letters; shorter texts are bounded by the number of places to hold them
LONGEST_TEXT = 20_000_000  # letters in one text that a run makes
TEXT_LIMIT = 100_000_000  # letters in all the long texts that a run has made and still holds
_AUDIT_EVERY = 10_000_000  # letters


class Texts:
    def __init__(self) -> None:
        self._made: dict[int, str] = {}
        self._letters = 0
        self._next_audit = _AUDIT_EVERY

    def joined(self, pieces: list[str], separator: str = "") -> str:
        if sum(map(len, pieces)) > LONGEST_TEXT:
            raise runaway_text(LONGEST_TEXT)
        text = separator.join(pieces)
        if len(text) > LONG_TEXT:
            self.note(text)
        return text

    def extend(self, variable: CellType, more: str) -> None:
        """Add to the end of a long text. Python does so without a copy if nothing else holds it."""
        text = variable.cell_contents
        self._letters -= len(self._made.pop(id(text), ""))
        variable.cell_contents = ""
        text += more
        variable.cell_contents = text
        self.note(text)

    def note(self, text: str) -> str:
        if len(text) > LONGEST_TEXT:
            raise runaway_text(LONGEST_TEXT)
        self._made[id(text)] = text
        self._letters += len(text)
        if self._letters > self._next_audit:
            self._audit()
        return text

    def was_made(self, text: str) -> bool:
        """Whether a long text is one that the run made."""
        return id(text) in self._made

    def _audit(self) -> None:
        # Reference counts find a text wherever it is held, even in a recursive call's argument.
        # The first entry is held by nothing else, and so shows what the count of garbage is.
        texts = [str(self._letters), *self._made.values()]
        self._made.clear()
        counts = [sys.getrefcount(text) for text in texts]
        kept = (text for text, count in zip(texts, counts, strict=True) if count > counts[0])
        self._made = {id(text): text for text in kept}
        self._letters = sum(map(len, self._made.values()))
        self._next_audit = self._letters + _AUDIT_EVERY
        if self._letters > TEXT_LIMIT:
            raise runaway_text(TEXT_LIMIT)


def runaway_text(limit: int) -> RunError:
    return RunError(
        f"The project's text grew past {limit:,} letters. Look for a 'join' that never stops."
    )

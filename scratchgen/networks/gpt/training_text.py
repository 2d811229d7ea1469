"""The lines that the transformer learns from, and those that are held out to score it."""

import hashlib
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from scratchgen.support.errors import InputError
from scratchgen.support.files import FileName, read_text
from scratchgen.support.templating import template_text

FILE_LIMIT = 20_000_000  # bytes
LINE_LIMIT = 200  # characters: attention's work grows with the square of a line's length
# Both count a line's characters and its end. The first keeps the list within Scratch's limits,
# and the second keeps the scoring to a few seconds.
_MOST_TRAINING = 400_000
_MOST_HELD_OUT = 5_000

DEFAULT_CREDIT = "First names from the United States Census Bureau's 1990 census (public domain)."


@dataclass(frozen=True)
class Text:
    name: str
    training: tuple[str, ...]
    held_out: tuple[str, ...]
    credit: str = ""
    notes: tuple[str, ...] = ()  # how it differs from the file

    @property
    def letters(self) -> list[str]:
        return sorted(set("".join(self.training + self.held_out)))

    @property
    def longest(self) -> int:
        return max(map(len, self.training + self.held_out))


def load_text(path: FileName | None = None) -> Text:
    """A file with one example a line or, with no path, the first names that scratchgen ships."""
    if path is None:
        names = template_text("first_names.txt")
        return split_text(names, "first names", DEFAULT_CREDIT)
    path = Path(path)
    content = read_text(path, FILE_LIMIT)
    if path.suffix.lower() in (".csv", ".tsv") and not set(content).isdisjoint(",;\t"):
        raise InputError(
            f"{path.name} is a table with several columns. Save just the column of examples, "
            "one a line, as a .txt file."
        )
    return split_text(content, path.name)


def split_text(content: str, name: str, credit: str = "") -> Text:
    """The split depends on which lines there are, and not on their order or on any seed."""
    lines = sorted(set(_clean_lines(content, name)), key=_fingerprint)
    if len(lines) < 2:
        raise InputError(
            f"{name} has {'only one different line' if lines else 'no text'}. Put one example on "
            "each line: at least 2 different ones, and best a few hundred."
        )
    held = min(max(len(lines) // 10, 1), _fitting(lines, _MOST_HELD_OUT))
    used = held + _fitting(lines[held:], _MOST_TRAINING)
    notes = []
    if content != content.lower():
        notes.append("Capitals became small letters, since Scratch cannot tell them apart.")
    if used < len(lines):
        notes.append(
            f"{name} is too long for a Scratch project, so {used:,} of its {len(lines):,} "
            "different lines were picked at random."
        )
    return Text(name, tuple(sorted(lines[held:used])), tuple(lines[:held]), credit, tuple(notes))


def _clean_lines(content: str, name: str) -> Iterator[str]:
    # Two files joined end to end leave a byte-order mark in the middle.
    folded = unicodedata.normalize("NFC", content.replace("\ufeff", "").lower())
    for number, typed in enumerate(folded.split("\n"), 1):
        line = " ".join(typed.split())
        if len(line) > LINE_LIMIT:
            raise InputError(
                f"Line {number} of {name} has {len(line):,} characters, and the limit is "
                f"{LINE_LIMIT}. Put one short example on each line, such as a name or a title."
            )
        if not line.isprintable() and (hidden := next(filter(_is_control, line), None)):
            raise InputError(
                f"Line {number} of {name} has a control character (code {ord(hidden)}), which "
                "Scratch cannot show. Save the file again as plain text."
            )
        if line:
            yield line


def _is_control(letter: str) -> bool:
    return unicodedata.category(letter) == "Cc"


def _fingerprint(line: str) -> bytes:
    return hashlib.sha256(line.encode()).digest()


def _fitting(lines: Sequence[str], characters: int) -> int:
    """How many of the first lines fit."""
    return bisect_right(list(accumulate(len(line) + 1 for line in lines)), characters)

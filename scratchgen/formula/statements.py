"""Formula text as people type it, cut into statements that can point at their own mistakes."""

import re
import unicodedata
from dataclasses import dataclass, field

from scratchgen.formula.nodes import FUNCTIONS
from scratchgen.support.errors import InputError

STATEMENT_LIMIT = 4000  # characters

# One character for one, so that a caret still lands under what was typed.
_PLAIN_SIGNS = str.maketrans(
    {
        **{chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},  # full-width forms
        **dict.fromkeys("×·⋅∗•", "*"),
        **dict.fromkeys("−–—‐‑", "-"),
        **dict.fromkeys("÷∕⁄", "/"),
        **dict.fromkeys("’‘′´ʼ", "'"),
        **dict.fromkeys("\ufeff\u200b\u2060\u2061\t", " "),
        "[": "(",
        "]": ")",
        "∼": "~",
        "ˆ": "^",
    }
)
_HEAD = re.compile(
    r"\s*(?:surrogate\s+)?(\w+)\s*'*\s*\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)\s*=(?!=)"
)
_CARRIES_ON = re.compile(r"\s|\W|(if|else|and|or|computed|as|surrogate)\b")
_UNFINISHED = re.compile(r"([-+*/^=(,<>~]|\b(if|else|and|or|not|computed|as))\s*$")
_EXCERPT = 70  # characters shown on each side of a caret


@dataclass
class Statement:
    """One definition or bare formula. `text` is `typed` in plain signs, comments blanked out."""

    typed: str
    text: str
    filename: str | None = None
    line: int = 1
    comments: list[str] = field(default_factory=list)  # the lines right above it

    @property
    def place(self) -> str:
        return self._place_of(self.line)

    def _place_of(self, line: int) -> str:
        return f"{self.filename}, line {line}: " if self.filename else ""

    def error(self, position: int, message: str) -> InputError:
        start = self.typed.rfind("\n", 0, position) + 1
        line = self.line + self.typed.count("\n", 0, start)
        before = self.typed[start:position][-_EXCERPT:].lstrip()
        after = self.typed[position:].partition("\n")[0][:_EXCERPT].rstrip()
        shown = "".join(char if char.isprintable() else " " for char in before + after)
        indent = sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in before)
        return InputError(f"{self._place_of(line)}{message}\n    {shown}\n    {' ' * indent}^")


def statements(source: str, filename: str | None = None) -> list[Statement]:
    """A statement runs on over the lines that cannot start another. A semicolon ends one too."""
    found: list[Statement] = []
    comments: list[str] = []
    gap = ""
    ended = True
    for number, line in enumerate(unicodedata.normalize("NFC", source).splitlines(), 1):
        code, hash_sign, _ = line.translate(_PLAIN_SIGNS).partition("#")
        gap += "\n"
        if not code.strip():
            comments = [*comments, line[len(code) :].lstrip("#").strip()] if hash_sign else []
            continue
        column = 0
        for piece in code.split(";"):
            ended = ended or column > 0
            typed = line[column : column + len(piece)]
            if piece.strip() and (ended or _starts_afresh(piece, found[-1].text)):
                found.append(Statement(typed, piece, filename, number, comments))
                ended = False
            elif piece.strip():
                found[-1].typed += gap + typed
                found[-1].text += gap + piece
            if found and len(found[-1].text.strip()) > STATEMENT_LIMIT:
                limit = f"the limit is {STATEMENT_LIMIT:,} characters"
                raise found[-1].error(0, f"This formula is too long: {limit}.")
            column += len(piece) + 1
            comments, gap = [], ""
    return found


def _starts_afresh(line: str, before: str) -> bool:
    head = _HEAD.match(line)
    if head and not (line[0].isspace() and head[1] in FUNCTIONS):
        return True
    return not _CARRIES_ON.match(line) and not _UNFINISHED.search(before.rstrip()[-10:])

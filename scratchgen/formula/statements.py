"""Formula text as people type it, cut into statements that can point at their own mistakes."""

import re
import unicodedata
from dataclasses import dataclass, field

from scratchgen.formula import markup
from scratchgen.formula.nodes import FUNCTIONS
from scratchgen.support.errors import InputError

STATEMENT_LIMIT = 4000  # characters

_HEAD = re.compile(
    r"\s*(?:surrogate\s+)?(\w+)\s*'*\s*\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)\s*=(?!=)"
)
_CARRIES_ON = re.compile(r"\s|\W|(if|else|and|or|computed|as|surrogate)\b")
_UNFINISHED = re.compile(r"([-+*/^=(,<>~]|\b(if|else|and|or|not|computed|as))\s*$")
_OPENS_CODE = re.compile(r"\s*(def|define)\s+\w+\s*\(")
_IN_SCRIPT = re.compile(r"(set\b.*\bto\b|then\b|elif\b|end\s*$|return\b(?!.*\)\s*=[^=]))")
_IMPORT = re.compile(r"^(import|from)\s(numpy|math|torch|scipy)\b", re.MULTILINE)
_EXCERPT = 70  # characters shown on each side of a caret


@dataclass
class Statement:
    """One definition or bare formula. `text` is `typed` in plain signs, comments blanked out."""

    typed: str
    text: str
    filename: str | None = None
    line: int = 1
    comments: list[str] = field(default_factory=list)  # the lines right above it
    after_import: bool = False  # in a file that imports Python's maths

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

    def two_ways(self, start: int, end: int, first: str, second: str) -> InputError:
        typed = " ".join(self.typed[start:end].split())
        return self.error(start, f"'{typed}' can be read two ways. Write {first} or {second}.")

    def mixed_number(self, start: int, end: int, whole: str, top: str, bottom: str) -> InputError:
        return self.two_ways(start, end, f"({whole} + {top}/{bottom})", f"({whole}*{top}/{bottom})")


def statements(source: str, filename: str | None = None) -> list[Statement]:
    """A statement runs on over the lines that cannot start another. A semicolon ends one too."""
    found: list[Statement] = []
    comments: list[str] = []
    gap = ""
    ended = True
    source = markup.without_docstrings(unicodedata.normalize("NFC", source))
    imports = bool(_IMPORT.search(source))
    for number, line in enumerate(source.splitlines(), 1):
        code, hash_sign, _ = markup.plain(line).partition("#")
        gap += "\n"
        if not code.strip():
            comments = [*comments, line[len(code) :].lstrip("#").strip()] if hash_sign else []
            continue
        column = 0
        for piece in code.split(";"):
            ended = ended or column > 0
            typed = line[column : column + len(piece)]
            if piece.strip() and (ended or _starts_afresh(piece, found[-1].text)):
                found.append(Statement(typed, piece, filename, number, comments, imports))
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
    if _OPENS_CODE.match(line):
        return True
    if sum(map(before.count, "{⟦")) > sum(map(before.count, "}⟧")):
        return False
    head = _HEAD.match(line)
    if head and not (line[0].isspace() and head[1] in FUNCTIONS):
        return True
    carries_on = _CARRIES_ON.match(line) or _IN_SCRIPT.match(line)
    return not carries_on and not _UNFINISHED.search(before.rstrip()[-10:])

"""A table as a spreadsheet saves it in a CSV file."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from unicodedata import normalize

from scratchgen.support.errors import InputError
from scratchgen.support.files import read_text
from scratchgen.support.phrases import counted
from scratchgen.support.python_limits import collector_paused

FILE_LIMIT = 100_000_000  # bytes
LINE_LIMIT = 2_000_000  # ten times what a script can add to a list

_SEPARATORS = "\t;,|"  # by preference
_SAMPLE = 40  # rows
_QUOTED = re.compile(r'(?<![^\s,;|])"[^"]*(?:""[^"]*)*"')
_TOTAL = re.compile(r"(?i)(?:grand )?totals?:? *")
_GAPS = frozenset(("", "?", "-", "na", "n/a", "#n/a", "nan", "null", "none"))
# 0,5 and 1,234.5 and 1,5E-03 and (2) and 2- and $2 and 2%.
_FORMATTED = re.compile(
    r"[-+−($€£¥' ]*(?:\d+(?:[,. '’]\d{3})*(?:[,.]\d*)?|[,.]\d+)(?:[eE][-+−]?\d+)? ?[-)%€$]?"
)
# Numbers by their decimal mark. The other mark may group the thousands.
_NUMBERS = {
    mark: re.compile(
        rf"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}


@dataclass(frozen=True)
class Table:
    """Columns count from 0. `names`, `texts` and `numbers` leave out heading and empty rows."""

    path: Path
    rows: dict[int, list[str]]  # by their number in the spreadsheet, and all of one width
    left_out: list[str]  # titles above the rows, and the name of a row of totals below

    @property
    def width(self) -> int:
        return len(next(iter(self.rows.values())))

    @cached_property
    def names(self) -> list[str] | None:
        """The heading, if there is one."""
        rows = [row for row in self.rows.values() if any(row)]
        return [cell.strip() for cell in rows[0]] if _has_heading(rows[:_SAMPLE]) else None

    @cached_property
    def records(self) -> dict[int, list[str]]:
        filled = [(number, row) for number, row in self.rows.items() if any(row)]
        return dict(filled[self.names is not None :])

    def texts(self, column: int) -> list[str]:
        return [row[column].strip() for row in self.records.values()]

    def numbers(self, column: int) -> list[float | None] | None:
        """A number for each record, and None for a gap. None in all for a column of text."""
        cells = [_tidy(cell) for cell in self.texts(column)]
        if not _mostly_numbers(cells):
            return None
        filled = [cell for cell in cells if not is_gap(cell)]
        marks = _decimal_marks(filled)
        if len(marks) > 1 and any("," in cell or "." in cell for cell in filled):
            marks = self._decimal_marks or marks
        if len(marks) > 1 and (doubtful := next((cell for cell in filled if "," in cell), None)):
            raise self._refusal(cells, doubtful, "whose comma may mark decimals or thousands")
        mark = (marks or ".")[0]
        values: dict[str, float] = {}
        for cell in dict.fromkeys(filled):
            if _NUMBERS[mark].fullmatch(cell):
                values[cell] = float(re.sub(rf"[^\d{mark}eE+-]", "", cell).replace(",", "."))
            if not math.isfinite(values.get(cell, math.nan)):
                odd = next((each for each in filled if not _decimal_marks([each])), cell)
                raise self._refusal(cells, odd, "which is not a number like the others")
        return [values.get(cell) for cell in cells]

    @cached_property
    def _decimal_marks(self) -> str:
        cells = map(_tidy, set(chain.from_iterable(self.records.values())))
        return _decimal_marks([cell for cell in cells if _decimal_marks([cell])])

    def _refusal(self, cells: list[str], cell: str, why: str) -> InputError:
        row = list(self.records)[cells.index(cell)]
        return InputError(
            f"Row {row} of {self.path} has '{cell[:40]}', {why}. "
            "Save the file with plain numbers, such as -1234.5."
        )


def read_table(path: Path) -> Table:
    return parse_table(read_table_text(path), path)


def read_table_text(path: Path) -> str:
    text = read_text(path, FILE_LIMIT)
    if not text.strip():
        raise InputError(f"{path} is empty.")
    if text.count("\n") > LINE_LIMIT:
        raise InputError(f"{path} is too large: the limit is {LINE_LIMIT:,} lines.")
    return text


def parse_table(text: str, path: Path) -> Table:
    if named := re.match("sep=([,;|\t])\n", text):  # Excel's way to say so
        separator, text = named[1], text[named.end() :]
    else:
        separator = _separator(text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True, skipinitialspace=True)
    try:
        with collector_paused():
            rows = list(reader)
    except csv.Error as error:
        raise InputError(
            f"Cannot read {path} as CSV, at line {reader.line_num}: {error}."
        ) from error
    while rows and not any(rows[-1]):
        rows.pop()
    if not rows:
        raise InputError(f"{path} is empty.")
    width = max(map(len, rows))
    while not any(len(row) >= width and row[width - 1] for row in rows):
        width -= 1
    # In a single column a blank line is an empty cell. Among several it is no row at all.
    start = _first_row(rows, width) if width > 1 else 0
    left_out = [row[0] for row in rows[:start] if any(row)]
    if width > 1 and len(rows) > start + 2 and _TOTAL.fullmatch(rows[-1][0]):
        left_out.append(rows.pop()[0])
    numbered = enumerate(rows[start:], start + 1)
    kept = {number: row for number, row in numbered if width == 1 or row not in ([], [""])}
    for number, row in kept.items():
        if len(row) < width and any(row):
            raise _ragged(kept, width, path)
        if len(row) != width:
            kept[number] = row[:width] + [""] * (width - len(row))
    return Table(path, kept, left_out)


def is_gap(cell: str) -> bool:
    return cell.lower() in _GAPS


def looks_like_number(cell: str) -> bool:
    """To a person, whatever its format."""
    return bool(_FORMATTED.fullmatch(_tidy(cell)))


def _tidy(cell: str) -> str:
    return normalize("NFKC", cell).replace("−", "-").strip()


def _separator(text: str) -> str:
    lines = [line for line in _QUOTED.sub("0", text[:1_000_000]).split("\n") if line.strip()]
    lines = lines[:_SAMPLE]

    def in_numbers(mark: str) -> int:
        cells = (cell for line in lines for cell in line[:1000].split(mark))
        return sum(map(len, filter(looks_like_number, cells)))

    # Only the marks are shown to the sniffer, which would take an apostrophe for a quote.
    sample = [re.sub(f"[^{_SEPARATORS}]", "", line) + "x" for line in lines]
    sniffer = csv.Sniffer()
    sniffer.preferred = sorted(_SEPARATORS, key=in_numbers, reverse=True)  # where several fit
    for titles in range(min(5, max(1, len(sample) - 1))):
        with suppress(csv.Error):
            return sniffer.sniff("\n".join(sample[titles:]), _SEPARATORS).delimiter
    return next((mark for mark in "\t;" if sample and mark in sample[-1]), ",")


def _first_row(rows: Sequence[list[str]], width: int) -> int:
    """Titles are lone texts at the top. Where they have a full row's cells, a heading must show
    that they are not records with gaps."""

    def is_lone(row: list[str]) -> bool:
        return not any(row[1:]) and not (row and looks_like_number(row[0]))

    start = next(place for place, row in enumerate(rows) if not is_lone(row))
    if _has_heading([row for row in rows[start : start + _SAMPLE] if any(row)]):
        return start
    full = (place for place in range(start) if len(rows[place]) >= width and rows[place][0])
    return next(full, start)


def _has_heading(rows: Sequence[list[str]]) -> bool:
    """Whether words stand above columns of numbers."""
    columns = zip(*rows, strict=False)
    tops = [top for top, *rest in columns if _mostly_numbers(rest) and not is_gap(top.strip())]
    numbers = [top.strip() for top in tops if looks_like_number(top)]
    # Columns may be named 0, 1, 2, or by years.
    are_counted = len(numbers) > 1 and all(
        a.isdecimal() and len(a) < 9 and b == str(int(a) + 1) for a, b in pairwise(numbers)
    )
    return len(numbers) < len(tops) and (2 * len(numbers) <= len(tops) or are_counted)


def _mostly_numbers(cells: Iterable[str]) -> bool:
    filled = [cell for cell in cells if not is_gap(cell.strip())]
    return 2 * sum(map(looks_like_number, filled)) > len(filled)


def _decimal_marks(cells: Sequence[str]) -> str:
    """Those with which every cell is a number."""
    return "".join(mark for mark, form in _NUMBERS.items() if all(map(form.fullmatch, cells)))


def _ragged(rows: dict[int, list[str]], width: int, path: Path) -> InputError:
    lengths = {number: min(len(row), width) for number, row in rows.items() if any(row)}
    [(usual, _)] = Counter(lengths.values()).most_common(1)
    odd = next(number for number, length in lengths.items() if length != usual)
    other = next(number for number, length in lengths.items() if length == usual)
    return InputError(
        f"Row {odd} of {path} has {counted(lengths[odd], 'column')}, but row {other} has {usual}."
    )

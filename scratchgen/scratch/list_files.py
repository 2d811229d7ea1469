"""Text and CSV files as the items of a Scratch list."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from scratchgen.scratch.cast import parse_number
from scratchgen.support.errors import InputError
from scratchgen.support.files import read_text

LIST_FILE_LIMIT = 100_000_000  # bytes
LINE_LIMIT = 2_000_000  # ten times what a script can add to a list

# 0,5 and 1,234.5 and 1.234,5 and (2) and 2- and $2 and 2%, also in signs from beyond ASCII.
_SPREADSHEET_NUMBER = re.compile(r"[-−($€£]*\d+(?:[,. ]\d{3})*(?:[,.]\d+)? ?[-)%€]?")


def read_items(path: Path, column: int | None = None) -> list[str]:
    """Each line as it stands, or one column (from 1) of a CSV file, less trailing blank lines."""
    text = read_text(path, LIST_FILE_LIMIT)
    if not text.strip():
        raise InputError(f"{path} is empty.")
    if text.count("\n") > LINE_LIMIT:
        raise InputError(f"{path} is too large: the limit is {LINE_LIMIT:,} lines.")
    if column is None:
        lines = text.split("\n")
        while lines and not lines[-1].strip():
            lines.pop()
        return lines
    try:
        return _column(text, column, path)
    except csv.Error as error:
        raise InputError(f"Cannot read {path} as CSV: {error}.") from error


def _column(text: str, column: int, path: Path) -> list[str]:
    # Spreadsheets use semicolons or tabs where a comma may be part of a number.
    heading = re.sub('"[^"]*"', "", text.partition("\n")[0])
    separator = next((mark for mark in "\t;" if mark in heading), ",")
    if named := re.match("sep=([,;|\t])\n", text):  # Excel's way to say so
        separator, text = named[1], text[named.end() :]
    rows = list(
        csv.reader(io.StringIO(text), delimiter=separator, strict=True, skipinitialspace=True)
    )
    while rows and not "".join(rows[-1]).strip():
        rows.pop()
    items = []
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]) and not "".join(row).strip():
            continue
        if len(row) < column:
            raise InputError(f"Row {number} of {path} has no column {column}.")
        if len(row) != len(rows[0]):
            raise InputError(
                f"Row {number} of {path} has {len(row)} columns, but row 1 has {len(rows[0])}."
            )
        item = row[column - 1]
        if parse_number(item) is None and _SPREADSHEET_NUMBER.fullmatch(normalize("NFKC", item)):
            raise InputError(
                f"Row {number} of {path} has '{item}', which Scratch would count as 0. "
                "Save the file with plain numbers, such as -1234.5."
            )
        items.append(item)
    return items


def stray_text(items: Sequence[str]) -> str | None:
    """A warning about text among numbers, such as a heading. It is kept, as Scratch keeps it."""
    strays = [place for place, item in enumerate(items) if parse_number(item) is None]
    if not 0 < len(strays) < len(items) / 2:
        return None
    more = f", like {len(strays) - 1:,} more" * (len(strays) > 1)
    return f"item {strays[0] + 1} is '{items[strays[0]][:40]}', which counts as 0 in sums{more}."

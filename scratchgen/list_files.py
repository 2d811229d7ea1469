"""Text and CSV files as the items of a Scratch list."""

import csv
import io
import re
from pathlib import Path

from scratchgen.errors import InputError
from scratchgen.files import read_text

LIST_FILE_LIMIT = 100_000_000  # bytes


def read_items(path: Path, column: int | None = None) -> list[str]:
    """Each line as it stands, or one column (from 1) of a CSV file, less trailing blank lines."""
    text = read_text(path, LIST_FILE_LIMIT)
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
    rows = list(csv.reader(io.StringIO(text), delimiter=separator, strict=True))
    while rows and not "".join(rows[-1]).strip():
        rows.pop()
    for number, row in enumerate(rows, 1):
        if len(row) < column:
            raise InputError(f"Row {number} of {path} has no column {column}.")
        if len(row) != len(rows[0]):
            raise InputError(
                f"Row {number} of {path} has {len(row)} columns, but row 1 has {len(rows[0])}."
            )
        if re.fullmatch(r"-?[\d.]+,[\d.,]+", row[column - 1]):
            raise InputError(
                f"Row {number} of {path} has '{row[column - 1]}', which Scratch would count as 0. "
                "Save the file with a point for decimals, and no commas in numbers."
            )
    return [row[column - 1] for row in rows]

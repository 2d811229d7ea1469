"""A dense layer's weights, from a CSV file."""

from collections.abc import Sequence
from pathlib import Path

from scratchgen.support.csv_tables import looks_like_number, read_table
from scratchgen.support.errors import InputError


def read_weights(path: Path, height: int, width: int) -> list[list[float]]:
    """The rows of numbers, less a heading and a first column that names or counts the rows."""
    table = read_table(path)
    columns = {column: table.numbers(column) for column in range(table.width)}
    if table.width > 1 and columns[0] is None:
        if any(looks_like_number(row[0]) for row in table.records.values()):
            raise InputError(f"The first column of {path} holds both numbers and words.")
        del columns[0]
    headings = [name.lower() for name in table.names or ()]
    if (bias := next((n for n in columns if headings[n : n + 1] == ["bias"]), None)) is not None:
        columns[bias] = columns.pop(bias)  # last, wherever it stood
    for column, numbers in columns.items():
        if numbers is None:
            raise InputError(f"Column {column + 1} of {path} does not hold numbers.")
    cells = zip(*filter(None, columns.values()), strict=True)
    rows = dict(zip(table.records, map(list, cells), strict=True))
    top = next(iter(rows.values()))
    has_blank_corner = bool(table.names and not table.names[0])
    # pandas heads the columns 0, 1, 2, and leaves a blank over the numbers of the rows.
    heading = top[top[0] is None :]
    if len(rows) == height + 1 and _counts(heading) and (heading[:1] == [0] or len(heading) > 3):
        del rows[next(iter(rows))]
        has_blank_corner = top[0] is None
    for number, row in rows.items():
        if None in row:
            column = list(columns)[row.index(None)]
            raise InputError(f"Row {number} of {path} has no number in column {column + 1}.")
    filled = [[each or 0.0 for each in row] for row in rows.values()]
    if next(iter(columns)) or len(top) <= width or not _counts([row[0] for row in filled]):
        return filled
    if has_blank_corner or len(top) > width + 1:
        return [row[1:] for row in filled]
    if height > 2:
        raise InputError(
            f"The first column of {path} may number the rows, or hold weights. If it numbers "
            "them, delete it. If not, put a column of names before it."
        )
    return filled


def _counts(numbers: Sequence[float | None]) -> bool:
    return any(list(numbers) == [*range(first, first + len(numbers))] for first in (0, 1))

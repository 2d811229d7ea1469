"""Text and CSV files as the items of a Scratch list."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from scratchgen.scratch.cast import parse_number
from scratchgen.support.csv_tables import looks_like_number, parse_table, read_table_text
from scratchgen.support.errors import InputError, some_of

_COMMA_NUMBER = re.compile(
    r"\s*[-+−]?(?:(?:\d+|[1-9]\d{0,2}(?:[. ]\d{3})+),\d+(?:[eE][-+]?\d+)?"
    r"|[1-9]\d{0,2}(?:,\d{3})+\.\d+)\s*"
)
_PLAIN = "Save the file with plain numbers, such as -1234.5."
_WHOLE_LINES = "To take each line as text, end the file's name in .txt."


def read_items(
    path: Path, column: int | None = None, note: Callable[[str], None] = lambda _: None
) -> list[str]:
    """One column (from 1) of a CSV file, or each line of a text file as it stands."""
    text = read_table_text(path)
    if column is None and path.suffix.lower() not in (".csv", ".tsv"):
        items = text.split("\n")
        while not items[-1].strip():
            items.pop()
    else:
        items = _column(text, column, path, note)
    if warning := _stray_text(items):
        note(f"In {path}, {warning}")
    return items


def _column(text: str, column: int | None, path: Path, note: Callable[[str], None]) -> list[str]:
    if column in (None, 1):  # to ask for a second column is to say that there is one
        _refuse_two_readings(text, path)
    try:
        table = parse_table(text, path)
    except InputError as error:
        if column is None and "," in text:
            raise InputError(f"{error} {_WHOLE_LINES}") from error
        raise
    if column is None and table.width > 1:
        raise InputError(
            f"{path} has {table.width:,} columns. Choose one with --column N. {_WHOLE_LINES}"
        )
    column = column or 1
    if column > table.width:
        raise InputError(f"{path} has no column {column}: it has {table.width:,}.")
    items = [row[column - 1] for row in table.rows.values()]
    for number, item in zip(table.rows, items, strict=True):
        if parse_number(item) is None and looks_like_number(item):
            raise InputError(
                f"Row {number} of {path} has '{item}', which Scratch would count as 0"
                f"{_cause(item)}. {_PLAIN}"
            )
    if not any(items):
        raise InputError(f"Column {column} of {path} is empty.")
    if table.left_out:
        rows = some_of([text[:40] for text in table.left_out])
        note(f"In {path}, these are taken for titles or totals, and left out: {rows}.")
    return items


def _refuse_two_readings(text: str, path: Path) -> None:
    lines = [line for line in text.split("\n") if "," in line]
    if lines and all(map(_COMMA_NUMBER.fullmatch, lines)):
        raise InputError(
            f"In {path}, '{lines[0].strip()[:40]}' may be two columns, or one number with a "
            f"decimal comma or a thousands comma, which Scratch would count as 0. {_PLAIN} If they "
            "are columns, put the line sep=, at the top and choose one with --column N."
        )


def _cause(item: str) -> str:
    if _COMMA_NUMBER.fullmatch(item):
        return ", as it reads no decimal comma or thousands comma"
    return ""


def _stray_text(items: Sequence[str]) -> str | None:
    """A warning about text where numbers seem meant. It is kept, as Scratch keeps it."""
    strays = [place for place, item in enumerate(items) if parse_number(item) is None]
    words = [place for place in strays if items[place].strip()]
    numeric = [place for place in words[:100] if _holds_numbers(items[place])]
    mostly_numbers = len(items) - len(strays) >= max(len(words), 1)
    if not strays or not (mostly_numbers or 2 * len(numeric) >= len(words[:100])):
        return None
    place = (strays if mostly_numbers else numeric or strays)[0]
    item = items[place]
    warning = f"item {place + 1} is '{item[:40]}', which counts as 0 in sums{_cause(item)}."
    if len(strays) > 1:
        warning += f" The same goes for {len(strays) - 1:,} more."
    if _holds_numbers(item) and re.search("[,;|\t]", item):
        warning += " If the file has columns, choose one with --column N."
    return warning


def _holds_numbers(line: str) -> bool:
    parts = re.findall(r'[^\s,;|"\[\]]+', line[:200])
    return 2 * sum(map(looks_like_number, parts)) >= len(parts) > 0

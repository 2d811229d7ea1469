"""A CSV file as examples: which columns are inputs, and which class each row is in."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from scratchgen.networks.net.examples import Examples, Row, split
from scratchgen.support.csv_tables import Table, is_gap, looks_like_number, read_table
from scratchgen.support.errors import InputError, some_of, unknown
from scratchgen.support.files import FileName
from scratchgen.support.phrases import counted

MOST_CLASSES, MOST_COLUMNS = 100, 2000
_LARGEST, _SMALLEST = 1e100, 1e-100
_NAME_LENGTH = 60
_MOST_FRACTIONS, _FEW_ROWS = 10, 3
_JOINERS = "\u200c\u200d"  # unseen, but part of some emoji and words
_NOT_GAPS = ("none", "-")  # among labels, these are answers


def read_examples(path: FileName, label: str | int | None = None) -> Examples:
    """`label` is the heading or the number of the column of classes: by default, the last."""
    table = read_table(Path(path))
    name = table.path.name
    if not 2 <= table.width <= MOST_COLUMNS + 1:
        raise InputError(
            f"{name} has {counted(table.width, 'column')}. It needs one for the class of each "
            f"row, and from 1 to {MOST_COLUMNS:,} with numbers."
        )
    if len(table.records) < 2:
        raise InputError(f"{name} has no examples. Put one in each row, below any heading.")
    headings = _headings(table)
    labelled = _label_column(table, headings, label)
    labels = _labels(table, labelled)
    notes = [f"Left out of {name}: {some_of(table.left_out)}."] if table.left_out else []
    inputs = _inputs(table, headings, labelled, notes)
    cells = zip(table.records, zip(*inputs.values(), strict=True), labels, strict=True)
    whole, gaps = [], []
    for number, values, text in cells:
        if text is None or None in values:
            gaps.append(number)
        else:
            whole.append((tuple(value or 0.0 for value in values), text))
    if gaps:
        found = f"{name} has a gap in {counted(len(gaps), 'row')}, first in row {gaps[0]}"
        if len(gaps) > len(whole):
            raise InputError(f"{found}. That is most of them: fill the gaps, or delete the column.")
        notes.append(f"{found}. Rows with gaps were left out.")
    classes = _classes([text for _, text in whole], f"'{headings[labelled]}' of {name}")
    numbers = {text.casefold(): number for number, text in enumerate(classes, 1)}
    rows = [Row(values, numbers[text.casefold()]) for values, text in whole]
    counts = Counter(row.label for row in rows)
    if rare := [text for number, text in enumerate(classes, 1) if counts[number] < _FEW_ROWS]:
        notes.append(f"Too rare to learn, and perhaps mistyped: the class {some_of(rare)}.")
    return _without_constants(split(name, list(inputs), classes, rows, notes))


def _headings(table: Table) -> list[str]:
    """All different, since they name a block's arguments."""
    given = [_one_line(name)[:_NAME_LENGTH] for name in table.names or [""] * table.width]
    names: dict[str, None] = {}
    for number, name in enumerate(given, 1):
        name = name or f"column {number}"
        while name in names:
            name += f" ({number})"
        names[name] = None
    return list(names)


def _label_column(table: Table, headings: list[str], label: str | int | None) -> int:
    if label is None:
        return max((n for n in range(table.width) if any(table.texts(n))), default=0)
    wanted = _one_line(str(label))[:_NAME_LENGTH]
    for names, sought in (
        (headings, wanted),
        ([each.casefold() for each in headings], wanted.casefold()),
    ):
        if isinstance(label, str) and sought in names:
            return names.index(sought)
    if wanted.isdecimal() and 1 <= int(wanted) <= table.width:
        return int(wanted) - 1
    if wanted.isdecimal() or not table.names:
        lacking = "" if table.names else " and no heading"
        raise InputError(
            f"{table.path.name} has {table.width} columns{lacking}, so --label cannot be "
            f"'{wanted}'. Give a number from 1 to {table.width}."
        )
    raise unknown("column", wanted, headings, table.path.name)


def _labels(table: Table, column: int) -> list[str | None]:
    texts = [_one_line(text) for text in table.texts(column)]
    labels = [None if is_gap(text) and text.lower() not in _NOT_GAPS else text for text in texts]
    if not all(looks_like_number(text) for text in labels if text):
        return labels
    try:
        numbers = table.numbers(column) or [None] * len(labels)
    except InputError:  # such as "10%": fine as the name of a class
        return labels
    return [None if number is None else f"{number + 0.0:.15g}" for number in numbers]


def _inputs(
    table: Table, headings: list[str], labelled: int, notes: list[str]
) -> dict[str, list[float | None]]:
    inputs: dict[str, list[float | None]] = {}
    unused: dict[str, list[str]] = {}
    for column, heading in enumerate(headings):
        if column == labelled:
            continue
        values = table.numbers(column)
        if values is None:
            is_empty = all(map(is_gap, table.texts(column)))
            unused.setdefault("empty" if is_empty else "text, not numbers", []).append(heading)
        elif 2 * values.count(None) > len(values):
            unused.setdefault("mostly empty", []).append(heading)
        elif column == 0 and table.width > 2 and _counts_rows(values):
            # In a file that is sorted by class, it would give the answer away.
            unused.setdefault("it only counts the rows", []).append(heading)
        elif odd := next((v for v in values if v and not _SMALLEST < abs(v) < _LARGEST), None):
            raise InputError(
                f"'{heading}' of {table.path.name} holds {odd:g}, which is too large or too "
                "small to compute with."
            )
        else:
            inputs[heading] = values
    reasons = "; ".join(f"{some_of(names)} ({why})" for why, names in unused.items())
    if not inputs:
        raise InputError(
            f"{table.path.name} has no column of numbers to learn from: {reasons}. "
            f"'{headings[labelled]}' is taken as the class. Name another with --label."
        )
    if unused:
        notes.append(f"Columns that were left out: {reasons}.")
    return inputs


def _counts_rows(values: Sequence[float | None]) -> bool:
    return any(all(value == n for n, value in enumerate(values, first)) for first in (0, 1))


def _classes(labels: Sequence[str], column: str) -> list[str]:
    """Scratch cannot tell capitals from small letters, and nor do people who type labels."""
    spellings = {text.casefold(): text for text in sorted(set(labels), reverse=True)}
    advice = "If the classes are in another column, name it with --label."
    if len(spellings) < 2:
        found = f"only the class {some_of([*spellings.values()])}" if spellings else "no class"
        raise InputError(f"{column} holds {found}, and it takes two to tell apart. {advice}")
    fractions = sum(looks_like_number(text) and "." in text for text in spellings)  # measurements
    if len(spellings) > min(MOST_CLASSES, max(len(labels) // 3, 2)) or fractions > _MOST_FRACTIONS:
        raise InputError(
            f"{column} has {len(spellings):,} different values in {len(labels):,} rows. A "
            f"classifier needs a few classes, {MOST_CLASSES} at most, with several rows each. "
            f"{advice}"
        )
    return sorted(spellings.values(), key=lambda t: (len(t) * t.isdecimal(), t.casefold()))


def _without_constants(examples: Examples) -> Examples:
    varying = {scale.column for scale in examples.scales}
    if not varying:
        raise InputError(f"No column of {examples.name} has different numbers to learn from.")
    constant = [name for n, name in enumerate(examples.columns) if n not in varying]
    note = f"Ignored, as the same in every training row: {some_of(constant)}."
    return replace(examples, notes=(*examples.notes, note)) if constant else examples


def _one_line(text: str) -> str:
    letters = " ".join(normalize("NFKC", text).split())
    return "".join(each for each in letters if each.isprintable() or each in _JOINERS)

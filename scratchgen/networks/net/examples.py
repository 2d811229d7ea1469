"""The rows that the classifier learns from, and those that are held out to score it."""

import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from scratchgen.scratch.effects import LIST_LIMIT
from scratchgen.support.errors import InputError

_HELD_OUT_SHARE = 0.2
_MOST_HELD_OUT = 1000  # keeps the scoring to a few seconds
_MOST_ROWS = 50_000


class Row(NamedTuple):
    values: tuple[float, ...]
    label: int  # the number of its class, from 1


class Scale(NamedTuple):
    """An input is (the value in this column - centre) / spread."""

    column: int
    centre: float
    spread: float


@dataclass(frozen=True)
class Examples:
    name: str
    columns: tuple[str, ...]
    classes: tuple[str, ...]
    training: tuple[Row, ...]
    held_out: tuple[Row, ...]
    notes: tuple[str, ...] = ()  # how they differ from the file

    @cached_property
    def scales(self) -> list[Scale]:
        """One for each column that varies, from the training rows alone."""
        columns = zip(*(row.values for row in self.training), strict=True)
        return [_scale(n, values) for n, values in enumerate(columns) if min(values) < max(values)]

    def inputs(self, rows: Iterable[Row]) -> list[float]:
        """End to end, and rounded to keep the project small."""
        return [
            round((row.values[column] - centre) / spread, 4) + 0.0
            for row in rows
            for column, centre, spread in self.scales
        ]


def split(
    name: str,
    columns: Sequence[str],
    classes: Sequence[str],
    rows: Sequence[Row],
    notes: Sequence[str] = (),
) -> Examples:
    """A fifth of each class is held out. Which rows those are depends on no order and no seed."""
    draw, fitting = random.Random(0), min(LIST_LIMIT // len(columns), _MOST_ROWS)
    shuffled = sorted(sorted(rows), key=lambda _: draw.random())
    if len(rows) > fitting:
        shuffled = shuffled[:fitting]
        notes = [
            *notes,
            f"{name} is too long for a Scratch project, so {fitting:,} of its {len(rows):,} rows "
            "were picked at random.",
        ]
    share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / len(shuffled))
    seen = [0] * (len(classes) + 1)
    training: list[Row] = []
    held_out: list[Row] = []
    for row in shuffled:
        seen[row.label] += 1
        is_held = round(seen[row.label] * share) > round((seen[row.label] - 1) * share)
        (held_out if is_held else training).append(row)
    if not held_out:
        raise InputError(
            f"{name} has too few rows to hold any out for a test. It needs at least 3 of a class, "
            "and learns best from dozens of each."
        )
    return Examples(name, (*columns,), (*classes,), (*training,), (*held_out,), (*notes,))


def _scale(column: int, values: Sequence[float]) -> Scale:
    centre = math.fsum(values) / len(values)
    deviation = math.hypot(*(value - centre for value in values)) / math.sqrt(len(values))
    # A column that is nearly always the same would otherwise make its rare values huge.
    spread = float(f"{max(deviation, (max(values) - min(values)) / 8):.4g}")
    return Scale(column, round(centre, 4 - math.floor(math.log10(spread))), spread)

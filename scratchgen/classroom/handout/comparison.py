"""The page that sets several activations side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from scratchgen.classroom.handout.lesson import Lesson
from scratchgen.classroom.handout.number_format import round_numbers
from scratchgen.classroom.handout.script_runs import results
from scratchgen.support.errors import InputError

_MOST_IN_A_PLOT = 5
_MOST_ASKED_ABOUT = 3


@dataclass(frozen=True)
class Reading:
    lesson: Lesson
    value: float
    slope: float

    @property
    def looks_flat(self) -> bool:
        """Whether only rounding makes the slope 0, which would mislead."""
        return 0 < abs(self.slope) < 10.0**-self.lesson.places


@dataclass(frozen=True)
class ComparisonSheet:
    groups: list[Sequence[Lesson]]  # each shares a plot
    inputs: list[float]
    rows: list[tuple[Lesson, list[float]]]  # the results at those inputs
    x: float  # where the question is asked
    readings: Sequence[Reading]


def comparison(lessons: Sequence[Lesson], seed: int) -> ComparisonSheet:
    lows, highs = zip(*(each.graph.span for each in lessons), strict=True)
    shared = max(lows), min(highs)
    if shared[0] >= shared[1]:
        raise InputError("These activations have no range of x in common to compare them in.")
    # The table must not give away the answer to an exercise.
    asked = {x for each in lessons for x in each.exercises.inputs}
    inputs = [x for x in round_numbers(shared, 5) if x not in asked]
    rows = [(each, results(each.blocks, inputs)) for each in lessons]

    chance = Random(seed)
    picked = sorted(chance.sample(range(len(lessons)), min(len(lessons), _MOST_ASKED_ABOUT)))
    chosen = [lessons[index] for index in picked]
    printed = {*inputs, *(x for each in chosen for x in each.printed_inputs)}
    free = [x for x in round_numbers(shared, 120) if x not in printed]
    chance.shuffle(free)
    by_input = dict(
        zip(free, zip(*(_readings(each, free) for each in chosen), strict=True), strict=True)
    )
    # Activations differ most below zero.
    x = min(free, key=lambda x: (any(each.looks_flat for each in by_input[x]), x >= 0))
    plots = -(-len(lessons) // _MOST_IN_A_PLOT)
    ends = [len(lessons) * number // plots for number in range(plots + 1)]
    groups = [lessons[start:end] for start, end in pairwise(ends)]
    return ComparisonSheet(groups, inputs, rows, x, by_input[x])


def _readings(lesson: Lesson, xs: Sequence[float]) -> list[Reading]:
    values, slopes = results(lesson.blocks, xs), results(lesson.blocks, xs, "derivative")
    return [Reading(lesson, *pair) for pair in zip(values, slopes, strict=True)]

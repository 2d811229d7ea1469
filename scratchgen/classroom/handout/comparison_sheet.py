"""The sheet that sets several activations side by side, up to a whole class's."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from scratchgen.classroom.curves import default_span
from scratchgen.classroom.handout.lesson import Lesson
from scratchgen.classroom.handout.number_format import round_numbers
from scratchgen.classroom.handout.script_runs import results
from scratchgen.classroom.handout.subject import Subject

_SLOW = 0.05  # a slope below which learning is slow


@dataclass(frozen=True)
class Reading:
    subject: Subject
    x: float
    value: float
    slope: float

    @property
    def looks_flat(self) -> bool:
        """Whether only rounding makes the slope 0, which would mislead."""
        return 0 < abs(self.slope) < 10.0**-self.subject.places

    @property
    def can_learn(self) -> str:
        return "no" if not self.slope else "yes" if abs(self.slope) >= _SLOW else "yes, slowly"


@dataclass(frozen=True)
class ComparisonSheet:
    subjects: Sequence[Subject]
    inputs: list[float]
    rows: list[list[float | None]]  # each one's results at those inputs, within its range
    readings: list[Reading]  # the first exercise, for each of them


def comparison_sheet(
    subjects: Sequence[Subject], seed: int, lessons: Sequence[Lesson] = ()
) -> ComparisonSheet:
    """It gives away no answer of the `lessons` that go with it, and they none of its own."""
    secret = {x for each in lessons for x in each.asked_inputs}
    printed = {x for each in lessons for x in each.printed_inputs}
    span = default_span(each.activation for each in subjects)
    lows, highs = zip(*(each.activation.span or span for each in subjects), strict=True)
    usual = (max(span[0], -5.0), min(span[1], 5.0)) if span[0] < 4 and span[1] > -4 else span
    inputs = [x for x in round_numbers(usual, 5) if x not in secret]
    rows = []
    for each, low, high in zip(subjects, lows, highs, strict=True):
        found = zip(inputs, results(each.blocks, inputs), strict=True)
        rows.append([y if low <= x <= high else None for x, y in found])

    chance = Random(seed)
    shared = max(*lows, usual[0]), min(*highs, usual[1])
    # Those with no range in common cannot share an input.
    groups = (
        [(subjects, shared)] if shared[0] < shared[1] else [([s], s.graph.span) for s in subjects]
    )
    readings: list[Reading] = []
    for group, own in groups:
        free = [x for x in round_numbers(own, 60) if x not in {*inputs, *round_numbers(own, 10)}]
        chance.shuffle(free)
        free = [x for x in free if x not in printed] or free
        by_input = zip(*(_readings(each, free) for each in group), strict=True)
        # Activations differ most below zero.
        readings += min(by_input, key=lambda row: (sum(r.looks_flat for r in row), row[0].x >= 0))
    return ComparisonSheet(subjects, inputs, rows, readings)


def _readings(subject: Subject, xs: Sequence[float]) -> list[Reading]:
    values, slopes = results(subject.blocks, xs), results(subject.blocks, xs, "derivative")
    return [Reading(subject, *each) for each in zip(xs, values, slopes, strict=True)]

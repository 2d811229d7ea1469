"""Whether updates follow a gradient: each should be that gradient times minus some rate.

The weights that one block updates in one layer share a rate. Rates may differ between such groups,
and may change from step to step, but only all together.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from scratchgen.runtime.backends.tape import Cell, Site

# People round their constants, and approximate their slopes.
_TOLERANCE, _FLOOR = 0.02, 1e-3
EXACT, _ROUGH = 1e-7, 0.2
_NOISE = 1e-10  # of a step's largest gradient
_REFERENCES = 6


class Group(NamedTuple):
    site: Site
    depth: int  # 0 outside the layers
    is_bias: bool


class UpdateSample(NamedTuple):
    cell: Cell
    gradient: float
    change: float


@dataclass(eq=False)
class Fit:
    """One group in one step."""

    group: Group
    step: int
    points: Sequence[UpdateSample]
    rate: float | None = None  # None where no gradient shows one
    size: float = 0.0  # of the largest gradient
    wrong: list[UpdateSample] = field(default_factory=list)
    error: float = 0.0  # the largest, as a share of the largest change

    def condemn(self) -> None:
        self.wrong = [point for point in self.points if point.change]

    @property
    def is_still(self) -> bool:
        return not any(point.change for point in self.points)


def fit(group: Group, step: int, points: Sequence[UpdateSample], largest: float) -> Fit:
    """`largest` is the largest gradient of the whole step."""
    found = Fit(group, step, points, size=max(abs(point.gradient) for point in points))
    noise = max(largest * _NOISE, 1e-14)
    if found.size <= noise:
        found.wrong = [point for point in points if abs(point.change) > noise * 1e4]
        return found
    # The rate of most of the weights that move, so that the fault is laid at the others' door.
    telling = [point for point in points if abs(point.gradient) > _FLOOR * found.size]
    rates = sorted(-point.change / point.gradient for point in telling if point.change)
    rate = found.rate = _commonest(rates) if rates else 0.0
    scale = abs(rate) * found.size
    floor = _FLOOR * scale + abs(rate) * noise
    worst = 0.0
    for point in points:
        error = abs(point.change + rate * point.gradient)
        if error > worst:
            worst = error
        if error > floor and error > floor + _TOLERANCE * abs(point.change):
            found.wrong.append(point)
    found.error = worst / scale if scale else 1.0
    if rate <= 0:
        found.wrong = [*{*found.wrong, *telling}]
        found.wrong.sort(key=lambda point: point.cell.last.time)
    return found


def _commonest(rates: list[float]) -> float:
    middle = rates[len(rates) // 2]
    if is_near(rates[len(rates) // 4], middle) and is_near(rates[len(rates) * 3 // 4], middle):
        return middle
    sample = rates[:: len(rates) // 40 + 1]
    return max(sample, key=lambda rate: (sum(is_near(rate, each) for each in sample), rate))


def is_near(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=_TOLERANCE)


def excuse_drift(fits: list[Fit]) -> None:
    """Clears the groups that are roughly right in most steps."""
    votes: Counter[Group] = Counter()
    for each in fits:
        if each.rate is not None or each.wrong:
            votes[each.group] += 1 if each.error < _ROUGH and (each.rate or 0) > 0 else -2
    for each in fits:
        if votes[each.group] > 0:
            each.wrong = []


def compare_rates(fits: Iterable[Fit], *, roughly: bool) -> bool:
    """Marks the fits whose rate changed out of turn. True if the rates did not change at all.

    This is the only test of a group with a single weight, whose one change fits some rate.
    """
    series: dict[Group, dict[int, Fit]] = defaultdict(dict)
    for each in fits:
        if each.rate and each.rate > 0 and not each.wrong:
            series[each.group][each.step] = each
    for group, by_step in series.items():
        least = 10 * _FLOOR * max(each.size for each in by_step.values())
        series[group] = {step: each for step, each in by_step.items() if each.size > least}
    deepest = sorted(series, key=lambda group: (-group.depth, -len(series[group])))
    steady = {step: 1.0 for by_step in series.values() for step in by_step}
    schedules = [
        steady,
        *({n: each.rate or 1 for n, each in series[at].items()} for at in deepest[:_REFERENCES]),
    ]

    def misfits(schedule: Mapping[int, float]) -> list[list[Fit]]:
        odd = ((_out_of_turn(each, schedule, roughly), len(each)) for each in series.values())
        return [fits for fits, count in odd if len(fits) > roughly * count / 2]

    # A schedule that covers few steps contradicts little.
    usable = [each for each in schedules if 2 * len(each) >= len(steady)]
    depths = sorted({group.depth for group in series}, reverse=True)

    def misfits_by_layer(schedule: Mapping[int, float]) -> list[int]:
        """From the last, since a fault there spoils the layers below, and never the reverse."""
        counts = Counter(odd[0].group.depth for odd in misfits(schedule))
        return [counts[depth] for depth in depths]

    best = min(usable, key=misfits_by_layer)
    for each in (each for odd in misfits(best) for each in odd):
        each.condemn()
    if not roughly:
        _compare_neurons(each for by_step in series.values() for each in by_step.values())
    return best is steady


def _compare_neurons(fits: Iterable[Fit]) -> None:
    """Those of a layer share a rate, even where each has its own blocks."""
    layers: dict[tuple[int, bool, int], list[Fit]] = defaultdict(list)
    for each in fits:
        if each.group.depth:
            layers[each.group.depth, each.group.is_bias, each.step].append(each)
    for layer in layers.values():
        usual = _commonest(sorted(each.rate or 0 for each in layer))
        for each in layer:
            if not is_near(each.rate or 0, usual):
                each.condemn()


def _out_of_turn(
    by_step: Mapping[int, Fit], schedule: Mapping[int, float], roughly: bool
) -> list[Fit]:
    ratios = {each: (each.rate or 0) / schedule[n] for n, each in by_step.items() if n in schedule}
    usual = _commonest(sorted(ratios.values())) if ratios else 0
    allowed = (_ROUGH if roughly else _TOLERANCE) * usual
    return [each for each, ratio in ratios.items() if abs(ratio - usual) > allowed]

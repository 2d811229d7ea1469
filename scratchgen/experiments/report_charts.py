"""Where the lines of the report's charts go, in the units of their SVG."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import cycle
from statistics import fmean

from scratchgen.classroom.curves import PALETTE, ticks
from scratchgen.experiments.ranking import Comparison

_DASHES = ("none", "9 3", "2 3")  # once the colours have run out
_CONTROL = ("#222222", "5 4")
_COLOURS = [colour for colour in PALETTE if colour != _CONTROL[0]]


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    start: float  # where `low` is drawn
    end: float

    @classmethod
    def around(cls, values: Iterable[float], start: float, end: float) -> "Axis":
        low, *_, high = sorted([*values] * 2)
        margin = max(0.04 * (high - low), 1e-6 * abs(high)) or 1.0
        return cls(low - margin, high + margin, start, end)

    def at(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    @property
    def ticks(self) -> dict[float, str]:
        return {self.at(value): text for value, text in ticks((self.low, self.high), 8).items()}


@dataclass(frozen=True)
class Line:
    label: str
    colour: str
    dashes: str
    points: list[tuple[float, float]]


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    lines: list[Line]


def curves(comparison: Comparison) -> Chart | None:
    return _over_time(_mean_curves(comparison))


def gaps(comparison: Comparison) -> Chart | None:
    """The curves less the control's, since paired curves lie almost on top of each other."""
    lines = _mean_curves(comparison)
    base = next((line.points for line in lines if line.label == comparison.control), [])
    if len(lines) < 2 or not base:
        return None
    return _over_time(
        [
            replace(line, points=[(x, y - zero) for (x, y), (_, zero) in pairs])
            for line in lines
            for pairs in [zip(line.points, base, strict=False)]
        ]
    )


def _mean_curves(comparison: Comparison) -> list[Line]:
    """Of the ranked activations. One that diverged would flatten all the others."""
    ranked = [each.contender.label for each in comparison.standings if each.score is not None]
    lines = []
    for label in ranked or (each.label for each in comparison.contenders):
        runs = comparison.runs_of(label)
        shown = (run.curve for run in runs if run.seed in comparison.paired_seeds or not ranked)
        points = [
            (fmean(x for x, _ in same), fmean(y for _, y in same))
            for same in zip(*shown, strict=False)
        ]
        if len(points) > 1:
            lines.append(Line(label, *_look(comparison, label), points))
    return lines


def _over_time(lines: list[Line]) -> Chart | None:
    if not lines:
        return None
    xs, ys = zip(*(point for line in lines for point in line.points), strict=True)
    return Chart(Axis(0, max(xs), 70, 700), Axis.around(ys, 280, 10), lines)


def intervals(comparison: Comparison) -> Chart | None:
    """A line for each difference from the control: its low end, its mean and its high end."""
    found = [each.against_control for each in comparison.standings]
    lines = [
        Line(each.activation, *_look(comparison, each.activation), [(x, row) for x in ends])
        for row, each in enumerate(each for each in found if each and each.interval)
        for ends in [sorted((each.mean, *(each.interval or ())))]
    ]
    xs = [0.0, *(x for line in lines for x, _ in line.points)]
    if not lines or max(map(abs, xs)) > 1e100:
        return None
    return Chart(Axis.around(xs, 200, 700), Axis(-0.5, len(lines) - 0.5, 0, 28 * len(lines)), lines)


def _look(comparison: Comparison, label: str) -> tuple[str, str]:
    looks = cycle((colour, dashes) for dashes in _DASHES for colour in _COLOURS)
    return next(
        _CONTROL if each.is_control else look
        for each, look in zip(comparison.contenders, looks, strict=False)
        if each.label == label
    )

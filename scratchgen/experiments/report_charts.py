"""The report's charts, each as an `<svg>` element, or None where there is nothing to draw."""

from dataclasses import replace
from itertools import cycle
from statistics import fmean

from scratchgen.charts.canvas import PALETTE, Stroke
from scratchgen.charts.data_chart import Interval, Series, interval_chart, series_chart
from scratchgen.experiments.ranking import Comparison

_DASHES = ((), (9, 3), (2, 3))  # once the colours have run out
_CONTROL = Stroke("#222222", 1.6, (5, 4))
_COLOURS = [colour for colour in PALETTE if colour != _CONTROL.colour]


def curves(comparison: Comparison) -> str | None:
    return _over_time(comparison, _mean_curves(comparison), comparison.measure.progress)


def gaps(comparison: Comparison) -> str | None:
    """The curves less the control's, since paired curves lie almost on top of each other."""
    lines = _mean_curves(comparison)
    base = next((line.points for line in lines if line.label == comparison.control), [])
    if len(lines) < 2 or not base:
        return None
    lowered = [
        replace(line, label="", points=[(x, y - zero) for (x, y), (_, zero) in pairs])
        for line in lines
        for pairs in [zip(line.points, base, strict=False)]
    ]
    return _over_time(comparison, lowered, f"{comparison.measure.progress} less the control's")


def intervals(comparison: Comparison) -> str | None:
    """A bar for each difference from the control."""
    bars = [
        Interval(gap.activation, low, gap.mean, high, _stroke(comparison, gap.activation).colour)
        for gap in (each.against_control for each in comparison.standings)
        if gap and gap.interval
        for low, high in [gap.interval]
    ]
    side = "right" if comparison.measure.higher else "left"
    return interval_chart(bars, f"score less the control's ({side} is better)") if bars else None


def _mean_curves(comparison: Comparison) -> list[Series]:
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
            lines.append(Series(label, points, _stroke(comparison, label)))
    return lines


def _over_time(comparison: Comparison, lines: list[Series], title: str) -> str | None:
    if not lines:
        return None
    across = "step" if comparison.held_out else "readings of the variable"
    return series_chart(lines, across, title, (0, max(x for line in lines for x, _ in line.points)))


def _stroke(comparison: Comparison, label: str) -> Stroke:
    strokes = cycle(Stroke(colour, 1.6, dashes) for dashes in _DASHES for colour in _COLOURS)
    return next(
        _CONTROL if each.is_control else stroke
        for each, stroke in zip(comparison.contenders, strokes, strict=False)
        if each.label == label
    )

"""The reports' charts, each as an `<svg>` element, or None where there is nothing to draw."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import cycle
from statistics import fmean

from scratchgen.charts.axes import Axes
from scratchgen.charts.canvas import PALETTE, SCREEN, Box, Canvas, Stroke
from scratchgen.charts.data_chart import Interval, Series, interval_chart, series_chart
from scratchgen.charts.ticks import around
from scratchgen.experiments.results.comparison import Comparison
from scratchgen.experiments.results.tuning import Range, Tuning, settings_text
from scratchgen.support.errors import InputError

_DASHES = ((), (9, 3), (2, 3))  # once the colours have run out
_CONTROL = Stroke("#222222", 1.6, (5, 4))
_COLOURS = [colour for colour in PALETTE if colour != _CONTROL.colour]
_BEST = Stroke(_COLOURS[1], 1.6)  # as the second contender has it


def curves(comparison: Comparison) -> str | None:
    return _over_time(comparison, _mean_curves(comparison), comparison.measure.progress)


def gaps(comparison: Comparison, base_name: str = "the control's") -> str | None:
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
    return _over_time(comparison, lowered, f"{comparison.measure.progress} less {base_name}")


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


def scores_against(tuning: Tuning, span: Range) -> str:
    """A dot for each trial that has a score."""
    place = math.log10 if span.is_logarithmic else float
    scored = [each for each in tuning.trials if each.score is not None and abs(each.score) < 1e100]
    scored.sort(key=lambda each: each.score or 0.0, reverse=tuning.test.measure.higher)
    points = [(place(each.settings[span.name]), each.score or 0.0) for each in scored]
    canvas = Canvas(720, 280, SCREEN)
    xs, ys = around([place(span.low), place(span.high)]), around([y for _, y in points] or [0])
    axes = Axes.within(canvas, Box(22, 30, 720, 258), xs, ys)
    if span.is_logarithmic:
        axes.x_ticks = _ratio_ticks(span)
    axes.draw()
    axes.titles(span.name, "score", 11)
    for point in points:
        axes.dot(point, 3, "#999999")
    marked = {"start": (tuning.start_settings, _CONTROL), "best": (tuning.best, _BEST)}
    key, tried = [], [each.settings for each in scored]
    for label, (settings, stroke) in marked.items():
        if settings in tried:
            axes.dot(points[tried.index(settings)], 5, stroke.colour)
            key.append((label, Stroke(stroke.colour, 6, (6, 8))))
    canvas.key(key, (66, 0), 600)
    return canvas.svg(f"Chart of the score against {span.name}")


def _ratio_ticks(span: Range) -> dict[float, str]:
    powers = range(math.floor(math.log10(span.low)), math.ceil(math.log10(span.high)) + 1)
    firsts = (1, 2, 5) if len(powers) <= 5 else (1,)
    values = (float(f"{n}e{power}") for power in powers[:: len(powers) // 10 + 1] for n in firsts)
    return {math.log10(each): f"{each:g}" for each in values if span.low <= each <= span.high}


def shapes(tuning: Tuning) -> list[str]:
    """The function and its slope, with the starting settings and with the best."""

    def line(label: str, function: Callable[[float], float], stroke: Stroke) -> Series:
        points = []
        for x in (n / 25 for n in range(-100, 101)):
            with suppress(InputError):  # it has no value there
                points.append((x, function(x)))
        return Series(label, points, stroke)

    start, best = tuning.start, tuning.activation
    labels = f"start: {settings_text(tuning.start_settings)}", f"best: {settings_text(tuning.best)}"
    return [
        series_chart([line(labels[0], old, _CONTROL), line(labels[1], new, _BEST)], "x", title)
        for title, old, new in (("f(x)", start.f, best.f), ("slope", start.df, best.df))
    ]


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

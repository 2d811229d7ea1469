"""Whole charts of measurements, for a page on a screen: lines, scatters and intervals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scratchgen.charts.axes import Axes
from scratchgen.charts.canvas import SCREEN, Box, Canvas, Point, Stroke
from scratchgen.charts.ticks import Span, around

_WIDTH, _HEIGHT = 720, 280
_BELOW = 50  # for the numbers and the title
_TITLE = 22
_INTERVAL_ROW, _LONGEST_LABEL = 28, 190
_LARGEST = 1e100


@dataclass(frozen=True)
class Series:
    label: str  # in the key, unless it is empty
    points: Sequence[Point]
    stroke: Stroke
    dots: float = 0  # their radius. With dots, the points are not joined.


@dataclass(frozen=True)
class Interval:
    label: str
    low: float
    middle: float
    high: float
    colour: str


def series_chart(
    series: Sequence[Series], x_title: str, y_title: str, xs: Span | None = None
) -> str:
    """Lines and dots, under their key. Points too large to draw, or NaN, are left out."""
    series = [replace(each, points=[*filter(_can_draw, each.points)]) for each in series]
    across, up = zip(*([p for each in series for p in each.points] or [(0, 0)]), strict=True)
    entries = [(each.label, _sample(each)) for each in series if each.label]
    corner, room = (3 * _TITLE, 0), _WIDTH - 3 * _TITLE
    top = Canvas(_WIDTH, 0, SCREEN).key(entries, corner, room) if entries else 10
    canvas = Canvas(_WIDTH, top + _HEIGHT + _BELOW, SCREEN)
    canvas.key(entries, corner, room)
    box = Box(_TITLE, top, _WIDTH, canvas.height - _TITLE)
    axes = Axes.within(canvas, box, xs or around(across), around(up))
    axes.draw()
    axes.titles(x_title, y_title, _TITLE / 2)
    for each in series:
        if each.dots:
            for point in each.points:
                axes.dot(point, each.dots, each.stroke.colour)
        else:
            axes.curve([each.points], each.stroke)
    return canvas.svg(f"Chart of {y_title} against {x_title}")


def interval_chart(intervals: Sequence[Interval], title: str) -> str:
    """A bar for each, from the top down, beside a dashed line at zero."""
    intervals = [each for each in intervals if _can_draw((each.low, each.high))]
    count = max(1, len(intervals))
    canvas = Canvas(_WIDTH, _INTERVAL_ROW * count + _BELOW, SCREEN)
    rows = {count - 0.5 - n: each for n, each in enumerate(intervals)}
    labels = {y: canvas.shortened(each.label, _LONGEST_LABEL) for y, each in rows.items()}
    xs = around([0, *(x for each in intervals for x in (each.low, each.high))])
    axes = Axes.within(canvas, Box(0, 0, _WIDTH, canvas.height - _TITLE), xs, (0, count), labels)
    axes.draw()
    axes.titles(title, "", 0)
    axes.curve([[(0, 0), (0, count)]], Stroke("#ffffff", 2, (4, 5)))  # gaps in the grid's own line
    for y, each in rows.items():
        axes.curve([[(each.low, y), (each.high, y)]], Stroke(each.colour, 3))
        axes.dot((each.middle, y), 4.5, each.colour)
    return canvas.svg(f"Chart of intervals: {title}")


def _sample(series: Series) -> Stroke:
    return (
        Stroke(series.stroke.colour, 6, (6, 8)) if series.dots else replace(series.stroke, width=3)
    )


def _can_draw(point: Point) -> bool:
    return all(abs(number) <= _LARGEST for number in point)

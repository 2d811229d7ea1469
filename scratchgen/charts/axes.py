"""A labelled grid on a canvas, with curves and dots on it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from scratchgen.charts.canvas import WHITE, Box, Canvas, Point, Stroke
from scratchgen.charts.ticks import Span, ticks, ticks_across

_ROW = 1.85  # the least distance between the numbers on the y axis, in ems
_LETTER = 0.72  # the room for each letter of the numbers on the x axis


@dataclass(frozen=True)
class Frame:
    """The values of x and y that a box shows."""

    box: Box
    xs: Span
    ys: Span

    @property
    def scale(self) -> Point:
        """The length of one unit of x, and of y."""
        (x_low, x_high), (y_low, y_high) = self.xs, self.ys
        return self.box.width / (x_high - x_low), self.box.height / (y_high - y_low)

    def place(self, x: float, y: float) -> Point:
        across, up = self.scale
        return self.box.left + (x - self.xs[0]) * across, self.box.bottom - (y - self.ys[0]) * up


class Axes:
    """Fills the frame exactly, with its numbers outside. Ticks map a value to its label."""

    def __init__(
        self,
        canvas: Canvas,
        frame: Frame,
        x_ticks: Mapping[float, str] | None = None,
        y_ticks: Mapping[float, str] | None = None,
    ) -> None:
        self.canvas, self.frame = canvas, frame
        em, box = canvas.theme.number_size, frame.box
        self.x_ticks = (
            ticks_across(frame.xs, box.width / (_LETTER * em)) if x_ticks is None else x_ticks
        )
        self.y_ticks = (
            ticks(frame.ys, int(box.height / (_ROW * em))) if y_ticks is None else y_ticks
        )

    @classmethod
    def within(
        cls,
        canvas: Canvas,
        box: Box,
        xs: Span,
        ys: Span,
        y_ticks: Mapping[float, str] | None = None,
    ) -> Axes:
        """Axes that fit in a box together with their numbers."""
        em = canvas.theme.number_size
        inner = Box(box.left, box.top, box.right - 2.15 * em, box.bottom - 2.15 * em)
        labels = cls(canvas, Frame(inner, xs, ys), {}, y_ticks).y_ticks
        widest = max((canvas.room_for(label, em) for label in labels.values()), default=0)
        inner = inner._replace(left=box.left + max(3 * em, widest + em))
        return cls(canvas, Frame(inner, xs, ys), None, labels)

    def draw(self, x_name: str = "") -> None:
        """The grid, darker at zero, and its numbers. `x_name` is a letter to end the x axis."""
        canvas, theme, box = self.canvas, self.canvas.theme, self.frame.box
        em = theme.number_size
        columns = {x: self.frame.place(x, 0)[0] for x in self.x_ticks}
        rows = {y: self.frame.place(0, y)[1] for y in self.y_ticks}
        uprights = {x: [(at, box.bottom), (at, box.top)] for x, at in columns.items()}
        levels = {y: [(box.left, at), (box.right, at)] for y, at in rows.items()}
        canvas.lines([*uprights.values(), *levels.values()], theme.grid)
        canvas.lines([lines[0] for lines in (uprights, levels) if 0 in lines], theme.axis)
        for x, label in self.x_ticks.items():
            canvas.text((columns[x], box.bottom + 0.95 * em), label, "middle", size=em)
        for y, label in self.y_ticks.items():
            canvas.text((box.left - 0.5 * em, rows[y]), label, "end", size=em)
        if x_name:
            end = box.right + 0.5 * em, rows.get(0, box.bottom - 0.7 * em)
            canvas.text(end, x_name, size=1.15 * em, italic=True)

    def titles(self, across: str, up: str, left: float) -> None:
        """What the axes measure: one under the numbers, and one up the side, at `left`."""
        box, em = self.frame.box, self.canvas.theme.number_size
        self.canvas.text(((box.left + box.right) / 2, box.bottom + 2.6 * em), across, "middle")
        if up:
            self.canvas.text((left, (box.top + box.bottom) / 2), up, "middle", upright=True)

    def curve(self, pieces: Iterable[Sequence[Point]], stroke: Stroke) -> None:
        """What lies above or below the frame is cut off."""
        runs = (run for piece in pieces for run in _within(piece, self.frame.ys))
        self.canvas.lines(([self.frame.place(*point) for point in run] for run in runs), stroke)

    def dot(self, point: Point, radius: float, colour: str, *, filled: bool = True) -> None:
        if self.frame.ys[0] <= point[1] <= self.frame.ys[1]:
            fill = colour if filled else WHITE
            self.canvas.circle(self.frame.place(*point), radius, fill, Stroke(colour, 1.1))


def _within(piece: Sequence[Point], heights: Span) -> Iterator[list[Point]]:
    """The stretches of a piece that lie between two heights, each drawn right up to the edge."""
    low, high = heights
    run: list[Point] = []
    for (x0, y0), (x1, y1) in pairwise(piece):
        if max(y0, y1) < low or min(y0, y1) > high:
            continue
        ends = []
        for x, y in ((x0, y0), (x1, y1)):
            edge = min(max(y, low), high)
            ends.append((x if edge == y else x0 + (x1 - x0) * (edge - y0) / (y1 - y0), edge))
        run += ends[bool(run) :]
        if ends[1][1] != y1:
            yield run
            run = []
    yield run

"""Graphs laid out and drawn with matplotlib.

Nothing here uses markers or clipping, for which an SVG would need ids, nor automatic layout or
tick objects, which would take longer than all the rest.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from matplotlib.textpath import text_to_path

from scratchgen.classroom.breaks import Break
from scratchgen.classroom.curves import (
    COLOURS,
    PALETTE,
    Curve,
    Graph,
    Point,
    evenly,
    frame,
    ticks,
    ticks_across,
)
from scratchgen.formula.lookup import Span

MOST_OVERLAID = 8
_INK, _GRID = "#333333", "#dddddd"
_COLUMNS = 4
_MOST_DOTS = 20  # jumps on one curve that are marked; more dots would hide it
# In inches:
_ROW = 0.2
_BELOW, _RIGHT = 0.24, 0.24
_SAMPLE = 0.3  # the line in a key
_DOT, _LENS = 0.03, 0.38  # radii


@dataclass(frozen=True)
class _Line:
    curve: Curve
    label: str
    colour: str
    dashed: bool
    width: float = 2.0


def figure(graphs: Sequence[Graph], size: tuple[float, float] | None, *, blank: bool) -> Figure:
    """The size is in inches, and so is every position on the figure."""
    count = len(graphs)
    if 1 < count <= MOST_OVERLAID:
        sheet = _Sheet(size or (8.0, 4.0), blank)
        _overlay(sheet, graphs)
        return sheet.figure
    columns = min(count, _COLUMNS)
    rows = math.ceil(count / columns)
    sheet = _Sheet(size or ((6.0, 4.0) if count == 1 else (2.6 * columns, 2.0 * rows)), blank)
    width, height = sheet.width / columns, sheet.height / rows
    for index, each in enumerate(graphs):
        left, top = index % columns * width, sheet.height - index // columns * height
        slope = "surrogate derivative" if each.activation.is_surrogate else "derivative"
        lines = [
            _Line(each.function, _label(each), COLOURS["function"], False),
            _Line(each.derivative, slope, COLOURS["derivative"], True, 1.7),
        ]
        used = sheet.key(lines if count == 1 else lines[:1], left + 0.35, top, width - 0.4)
        panel = _Panel(sheet, (left, top - height, left + width, top - used), each.span, lines)
        panel.draw()
        if count == 1 and not blank:
            panel.magnify_a_small_jump(lines[0])
    return sheet.figure


def _label(graph: Graph) -> str:
    """A formula typed without a name is called f, which would not tell two of them apart."""
    activation = graph.activation
    return activation.formula if re.fullmatch(r"f( \d+)?", activation.name) else activation.label


def _overlay(sheet: "_Sheet", graphs: Sequence[Graph]) -> None:
    functions, derivatives = [], []
    for index, (each, colour) in enumerate(zip(graphs, PALETTE, strict=False)):
        # Each is thinner than the last, so that those which run together all stay in sight.
        width = 3.0 - 1.9 * index / (len(graphs) - 1)
        functions.append(_Line(each.function, _label(each), colour, False, width))
        derivatives.append(_Line(each.derivative, "", colour, True, width))
    top = sheet.height - sheet.key(functions, 0.35, sheet.height, sheet.width - 0.4) - _ROW
    half = sheet.width / 2
    for left, title, lines in ((0, "function", functions), (half, "derivative", derivatives)):
        sheet.text(left + half / 2, top + _ROW / 2, title, "center")
        _Panel(sheet, (left, 0, left + half, top), graphs[0].span, lines).draw()


class _Sheet:
    def __init__(self, size: tuple[float, float], blank: bool) -> None:
        self.width, self.height = size
        self.blank = blank
        self.figure = Figure(size)
        self._inches = self.figure.dpi_scale_trans

    def strokes(self, runs: Sequence[Sequence[Point]], colour: str, **look: Any) -> None:
        points = [point for run in runs for point in (*run, (math.nan, math.nan))]
        if points:
            xs, ys = zip(*points, strict=True)
            self.figure.add_artist(Line2D(xs, ys, color=colour, transform=self._inches, **look))

    def line(self, runs: Sequence[Sequence[Point]], line: _Line) -> None:
        dashes = (0, (5 / line.width, 3 / line.width)) if line.dashed else "-"
        self.strokes(runs, line.colour, lw=line.width, ls=dashes, solid_capstyle="butt")

    def dot(self, centre: Point, colour: str, *, filled: bool) -> None:
        self.circle(centre, _DOT, fc=colour if filled else "white", ec=colour, lw=1.1, zorder=3)

    def circle(self, centre: Point, radius: float, **look: Any) -> None:
        self.figure.add_artist(Circle(centre, radius, transform=self._inches, **look))

    def text(self, x: float, y: float, text: str, align: str, **look: Any) -> None:
        baseline = y - 0.04
        self.figure.text(x, baseline, text, ha=align, color=_INK, transform=self._inches, **look)

    def key(self, lines: Sequence[_Line], left: float, top: float, width: float) -> float:
        """Name the lines, in as many rows as it takes. Gives the height used."""
        x, rows = 0.0, 1
        for line in () if self.blank else lines:
            label = line.label
            while len(label) > 2 and _SAMPLE + 0.06 + _width(label) > width:
                label = label[:-2] + "…"
            needed = _SAMPLE + 0.06 + _width(label)
            if x and x + needed > width:
                x, rows = 0.0, rows + 1
            y = top - rows * _ROW + 0.06
            self.line([[(left + x, y), (left + x + _SAMPLE, y)]], line)
            self.text(left + x + _SAMPLE + 0.06, y, label, "left")
            x += needed + 0.2
        return rows * _ROW + 0.08


class _Panel:
    """Axes, a grid and some lines, within a box given as left, bottom, right and top."""

    def __init__(
        self, sheet: _Sheet, box: tuple[float, ...], span: Span, lines: Sequence[_Line]
    ) -> None:
        self._sheet, self._lines = sheet, lines
        self._xs, self._ys = span, frame(line.curve.heights for line in lines)
        left, self._bottom, self._right, self._top = (
            box[0],
            box[1] + _BELOW,
            box[2] - _RIGHT,
            box[3],
        )
        self._y_ticks = ticks(self._ys, int((self._top - self._bottom) / 0.21))
        self._left = left + max(0.35, 0.12 + 0.07 * max(map(len, self._y_ticks.values())))
        self._x_ticks = ticks_across(span, (self._right - self._left) / 0.08)

    def draw(self) -> None:
        self._axes()
        if self._sheet.blank:
            return
        for line in self._lines:
            runs = (run for piece in line.curve.pieces for run in _within(piece, self._ys))
            self._sheet.line([[self._placed(*point) for point in run] for run in runs], line)
        # Where a function and its derivative both have a dot, the function's is the one to see.
        for line in sorted(self._lines, key=lambda line: not line.dashed):
            self._dots(line)

    def magnify_a_small_jump(self, line: _Line) -> None:
        """Show the first jump whose dots hide each other, such as REMOID's, under a lens."""
        for jump in line.curve.jumps:
            ends = [self._placed(jump.x, y) for y in (jump.left, jump.right)]
            is_small = math.dist(*ends) < 2 * _DOT and self._ys[0] <= jump.left <= self._ys[1]
            if is_small and _height(jump.left) != _height(jump.right):
                if centre := self._room_near(ends[0]):
                    self._sheet.strokes([[centre, ends[0]]], _INK, lw=0.6)
                    self._lens(centre, jump, line)
                return

    def _room_near(self, point: Point) -> Point | None:
        """The nearest place where a lens covers no curve."""
        pieces = (piece for line in self._lines for piece in line.curve.pieces)
        inked = [self._placed(*each) for piece in pieces for each in piece]
        xs = evenly((self._left + _LENS, self._right - _LENS), 20)
        ys = evenly((self._bottom + _LENS, self._top - _LENS), 20)
        places = sorted(product(xs, ys), key=lambda place: math.dist(place, point))
        free = (p for p in places if all(math.dist(p, each) > _LENS + 0.1 for each in inked))
        return next(free, None)

    def _lens(self, centre: Point, jump: Break, line: _Line) -> None:
        """So close up, the curve is straight on each side."""
        sheet = self._sheet
        sheet.circle(centre, _LENS, fc="white", ec=_INK, lw=0.6, zorder=2)
        half_gap = math.copysign(_LENS / 4, jump.right - jump.left)
        run = self._xs[1] - self._xs[0]
        for side, y, slope in ((-1, jump.left, jump.left_slope), (1, jump.right, jump.right_slope)):
            (x0, y0), (x1, y1) = (
                self._placed(jump.x, y),
                self._placed(jump.x + run, y + slope * run),
            )
            angle = math.atan2(y1 - y0, x1 - x0)
            rise = half_gap * math.sin(angle)
            reach = side * (math.sqrt(_LENS**2 - half_gap**2 + rise**2) - rise)  # to the rim
            end = centre[0], centre[1] + side * half_gap
            rim = end[0] + reach * math.cos(angle), end[1] + reach * math.sin(angle)
            sheet.line([[end, rim]], line)
            sheet.dot(end, line.colour, filled=y not in jump.open_ends)
            align = "left" if side < 0 else "right"
            sheet.text(end[0] - side * 0.06, end[1], _height(y), align, size=7)

    def _axes(self) -> None:
        sheet = self._sheet
        (x_low, x_high), (y_low, y_high) = self._xs, self._ys
        uprights = {x: [self._placed(x, y_low), self._placed(x, y_high)] for x in self._x_ticks}
        levels = {y: [self._placed(x_low, y), self._placed(x_high, y)] for y in self._y_ticks}
        sheet.strokes([*uprights.values(), *levels.values()], _GRID, lw=0.6)
        sheet.strokes([lines[0] for lines in (uprights, levels) if 0 in lines], _INK, lw=0.8)
        for x, label in self._x_ticks.items():
            sheet.text(uprights[x][0][0], self._bottom - 0.11, label, "center", size=8)
        for y, label in self._y_ticks.items():
            sheet.text(self._left - 0.06, levels[y][0][1], label, "right", size=8)
        sheet.text(self._right + 0.07, levels[0][0][1], "x", "left", style="italic")

    def _dots(self, line: _Line) -> None:
        """A filled dot is the value at a jump, and a hollow one is an end that is not reached."""
        marked = [each for each in line.curve.breaks if each.open_ends]
        for each in marked if len(marked) <= _MOST_DOTS else ():
            for y in (*each.open_ends, each.value):
                if self._ys[0] <= y <= self._ys[1]:
                    self._sheet.dot(self._placed(each.x, y), line.colour, filled=y == each.value)

    def _placed(self, x: float, y: float) -> Point:
        across = (x - self._xs[0]) / (self._xs[1] - self._xs[0])
        up = (y - self._ys[0]) / (self._ys[1] - self._ys[0])
        return (
            self._left + across * (self._right - self._left),
            self._bottom + up * (self._top - self._bottom),
        )


def _height(y: float) -> str:
    return f"{round(y, 9) + 0.0:.{3 if abs(y) < 10 else 4}g}".replace("-", "−")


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


def _width(text: str) -> float:
    """In inches. Letters that the font lacks, such as Japanese ones, come out about as wide."""
    points: float = text_to_path.get_text_width_height_descent(text, FontProperties(), False)[0]
    return points / 72

"""Where activations' graphs go in a picture: overlaid, or in a panel each."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from scratchgen.charts.axes import Axes
from scratchgen.charts.canvas import PALETTE, WHITE, Box, Canvas, Point, Stroke
from scratchgen.charts.ticks import Span, evenly
from scratchgen.classroom.breaks import Break
from scratchgen.classroom.curves import COLOURS, ActivationGraph, Curve, shared_y_range, y_range
from scratchgen.formula.activation import Activation

MOST_OVERLAID = 8
_DASHES = (5, 3)
FUNCTION = Stroke(COLOURS["function"])
_DERIVATIVE = Stroke(COLOURS["derivative"], 1.7, _DASHES)

_COLUMNS = 4
_MOST_DOTS = 20  # jumps on one curve that are marked; more dots would hide it
# In points:
_INCH = 72
_KEY_INDENT = 24
_DOT, _LENS = 2.2, 27  # radii


@dataclass(frozen=True)
class LabelledCurve:
    curve: Curve
    label: str
    stroke: Stroke


def laid_out(
    graphs: Sequence[ActivationGraph], inches: tuple[float, float] | None, *, blank: bool
) -> Canvas:
    count = len(graphs)
    is_overlaid = 1 < count <= MOST_OVERLAID and len({each.span for each in graphs}) == 1
    columns = min(count, _COLUMNS)
    rows = math.ceil(count / columns)
    usual = (8, 4) if is_overlaid else (6, 4) if count == 1 else (2.6 * columns, 2 * rows)
    width, height = (_INCH * each for each in inches or usual)
    canvas = Canvas(width, height)
    if is_overlaid:
        functions, derivatives = [], []
        for index, (each, colour) in enumerate(zip(graphs, PALETTE, strict=False)):
            # Each is thinner than the last, so that those which run together all stay in sight.
            thickness = 3.0 - 1.9 * index / (count - 1)
            functions.append(LabelledCurve(each.function, _label(each), Stroke(colour, thickness)))
            derivatives.append(
                LabelledCurve(each.derivative, "", Stroke(colour, thickness, _DASHES))
            )
        overlay(canvas, graphs[0].span, functions, derivatives, blank=blank)
        return canvas
    width, height = width / columns, height / rows
    for index, each in enumerate(graphs):
        left, top = index % columns * width, index // columns * height
        lines = own_lines(each)
        box = Box(left, top, left + width, top + height)
        box = under_key(canvas, box, [] if blank else lines if count == 1 else lines[:1])
        axes = panel(canvas, box, each.span, [] if blank else lines, heights_of(lines))
        if count == 1 and not blank:
            magnify_a_small_jump(axes, lines)
    return canvas


def own_lines(graph: ActivationGraph) -> list[LabelledCurve]:
    slope = "surrogate derivative" if graph.activation.is_surrogate else "derivative"
    return [
        LabelledCurve(graph.function, _label(graph), FUNCTION),
        LabelledCurve(graph.derivative, slope, _DERIVATIVE),
    ]


def heights_of(lines: Sequence[LabelledCurve]) -> Span:
    return y_range(line.curve.heights for line in lines)


def under_key(canvas: Canvas, box: Box, lines: Sequence[LabelledCurve]) -> Box:
    """Name the lines at the top of the box. Gives what is left of it."""
    entries = [(line.label, line.stroke) for line in lines]
    used = canvas.key(entries, (box.left + _KEY_INDENT, box.top), box.width - _KEY_INDENT - 3)
    return box._replace(top=box.top + used)


def overlay(
    canvas: Canvas,
    xs: Span,
    functions: Sequence[LabelledCurve],
    derivatives: Sequence[LabelledCurve],
    *,
    blank: bool = False,
) -> None:
    """The functions on the left, and their derivatives on the right."""
    box = under_key(canvas, Box(0, 0, canvas.width, canvas.height), [] if blank else functions)
    half, em = canvas.width / 2, canvas.theme.size
    for left, title, lines in ((0, "function", functions), (half, "derivative", derivatives)):
        canvas.text((left + half / 2, box.top + 0.7 * em), title, "middle")
        own = Box(left, box.top + 1.6 * em, left + half, box.bottom)
        ys = shared_y_range([line.curve for line in lines], xs)
        panel(canvas, own, xs, [] if blank else lines, ys)


def panel(
    canvas: Canvas,
    box: Box,
    xs: Span,
    lines: Sequence[LabelledCurve],
    ys: Span | None = None,
    y_ticks: Mapping[float, str] | None = None,
) -> Axes:
    axes = Axes.within(canvas, box, xs, ys or heights_of(lines), y_ticks)
    axes.draw("x")
    for line in lines:
        axes.curve(line.curve.pieces, line.stroke)
    # Where a function and its derivative both have a dot, the function's is the one to see.
    for line in sorted(lines, key=lambda line: not line.stroke.dashes):
        marked = [each for each in line.curve.breaks if each.open_ends]
        for each in marked if len(marked) <= _MOST_DOTS else ():
            for y in (*each.open_ends, each.value):  # an end that is not reached is hollow
                axes.dot((each.x, y), _DOT, line.stroke.colour, filled=y == each.value)
    return axes


def is_unnamed(activation: Activation) -> bool:
    """A formula typed without a name is called f, which would not tell two of them apart."""
    return bool(re.fullmatch(r"f( \d+)?", activation.name))


def _label(graph: ActivationGraph) -> str:
    activation = graph.activation
    return activation.formula if is_unnamed(activation) else activation.label


def magnify_a_small_jump(axes: Axes, lines: Sequence[LabelledCurve]) -> None:
    """Show the first jump whose dots hide each other, such as REMOID's, under a lens."""
    frame = axes.frame
    for jump in lines[0].curve.jumps:
        ends = [frame.place(jump.x, y) for y in (jump.left, jump.right)]
        is_small = math.dist(*ends) < 2 * _DOT and frame.ys[0] <= jump.left <= frame.ys[1]
        if is_small and _height(jump.left) != _height(jump.right):
            if centre := _room_near(ends[0], axes, lines):
                share = (_DOT + 0.5) / math.dist(centre, ends[0])  # it stops at the dot's rim
                x, y = (b + (a - b) * share for a, b in zip(centre, ends[0], strict=True))
                axes.canvas.lines([[centre, (x, y)]], Stroke(axes.canvas.theme.ink, 0.6))
                _lens(axes, centre, jump, lines[0].stroke)
            return


def _room_near(point: Point, axes: Axes, lines: Sequence[LabelledCurve]) -> Point | None:
    """The nearest place where a lens covers no curve."""
    box = axes.frame.box
    pieces = (piece for line in lines for piece in line.curve.pieces)
    inked = [axes.frame.place(*each) for piece in pieces for each in piece]
    xs = evenly((box.left + _LENS, box.right - _LENS), 20)
    ys = evenly((box.top + _LENS, box.bottom - _LENS), 20)
    places = sorted(product(xs, ys), key=lambda place: math.dist(place, point))
    free = (p for p in places if all(math.dist(p, each) > _LENS + 7 for each in inked))
    return next(free, None)


def _lens(axes: Axes, centre: Point, jump: Break, stroke: Stroke) -> None:
    """So close up, the curve is straight on each side."""
    canvas, (across, up) = axes.canvas, axes.frame.scale
    canvas.circle(centre, _LENS, WHITE, Stroke(canvas.theme.ink, 0.6))
    half_gap = math.copysign(_LENS / 4, jump.right - jump.left)
    for side, y, slope in ((-1, jump.left, jump.left_slope), (1, jump.right, jump.right_slope)):
        angle = math.atan2(slope * up, across)
        rise = half_gap * math.sin(angle)
        reach = side * (math.sqrt(_LENS**2 - half_gap**2 + rise**2) - rise)  # to the rim
        end = centre[0], centre[1] - side * half_gap
        rim = end[0] + reach * math.cos(angle), end[1] - reach * math.sin(angle)
        canvas.lines([[end, rim]], stroke)
        fill = WHITE if y in jump.open_ends else stroke.colour
        canvas.circle(end, _DOT, fill, Stroke(stroke.colour, 1.1))
        label = end[0] - side * 4.3, end[1]
        canvas.text(label, _height(y), "start" if side < 0 else "end", size=7)


def _height(y: float) -> str:
    return f"{round(y, 9) + 0.0:.{3 if abs(y) < 10 else 4}g}".replace("-", "−")

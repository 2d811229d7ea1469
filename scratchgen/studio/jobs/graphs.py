"""An activation's graph, large and as a thumbnail."""

from dataclasses import replace

from markupsafe import Markup

from scratchgen.charts.axes import Frame
from scratchgen.charts.canvas import SCREEN, Box, Canvas, Stroke
from scratchgen.classroom.curves import COLOURS, graph, y_range
from scratchgen.classroom.plot_layout import heights_of, own_lines, panel
from scratchgen.formula.activation import Activation

_THEME = replace(SCREEN, size=15, number_size=15, ink="#4a5068", grid=Stroke("#e6e8f2", 1))
_WIDTH, _HEIGHT = 580, 340
_THUMBNAIL = Box(3, 3, 61, 39)


def large_graph(activation: Activation) -> Markup:
    drawn = graph(activation)
    lines = [
        replace(line, stroke=Stroke(line.stroke.colour, width, dashes))
        for line, width, dashes in zip(own_lines(drawn), (3, 2.4), ((), (8, 5)), strict=True)
    ]
    canvas = Canvas(_WIDTH, _HEIGHT, _THEME, None)
    panel(canvas, Box(0, 10, _WIDTH, _HEIGHT), drawn.span, lines, heights_of(lines))
    (low, high), (least, most) = drawn.span, drawn.function.heights
    return Markup(
        canvas.svg(
            f"Graph of {activation.label} and its derivative. As x goes from {low:.3g} to "
            f"{high:.3g}, it stays between {least:.3g} and {most:.3g}."
        )
    )


def thumbnail(activation: Activation) -> Markup:
    drawn = graph(activation)
    frame = Frame(_THUMBNAIL, drawn.span, y_range([drawn.function.heights]))
    canvas, box = Canvas(64, 42, _THEME, None), _THUMBNAIL
    x, y = frame.place(0, 0)
    cross = [[(box.left, y), (box.right, y)], [(x, box.top), (x, box.bottom)]]
    canvas.lines(cross, Stroke("#d5d8e6", 1))
    pieces = ([frame.place(*point) for point in piece] for piece in drawn.function.pieces)
    canvas.lines(pieces, Stroke(COLOURS["function"], 2.2))
    return Markup(canvas.svg())

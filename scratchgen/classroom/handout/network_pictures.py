"""A neuron, a network, and the points that it learns to sort. Sizes are in points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

from markupsafe import Markup

from scratchgen.charts.axes import Frame
from scratchgen.charts.canvas import PRINT, WHITE, Box, Canvas, Point, Stroke
from scratchgen.charts.ticks import evenly
from scratchgen.classroom.handout.number_format import written
from scratchgen.networks.net.examples import Examples

_INK = "#111111"
_RIM = Stroke(_INK, 1)


@dataclass(frozen=True)
class Neuron:
    """Its activation is ReLU, which pupils can do in their heads."""

    inputs: tuple[float, float]
    weights: tuple[float, float]
    bias: float

    @property
    def x(self) -> float:
        return sum(a * b for a, b in zip(self.inputs, self.weights, strict=True)) + self.bias

    @property
    def result(self) -> float:
        return max(0, self.x)


def neuron(shown: Neuron, size: float) -> Markup:
    inputs, weights, bias, x = shown.inputs, shown.weights, shown.bias, shown.x
    result = written(shown.result)
    canvas = Canvas(292, 118, replace(PRINT, size=size, ink=_INK))
    for y, value, weight in zip((34, 92), inputs, weights, strict=True):
        _arrow(canvas, (32, y), (84, 63 + (y - 63) / 2.6))
        canvas.circle((18, y), 13, WHITE, _RIM)
        canvas.text((18, y), written(value), "middle", bold=True)
        canvas.text((58, y + (y - 63) / 10), f"× {written(weight)}", "middle")
    canvas.circle((108, 63), 26, "#eef2f9", _RIM)
    canvas.text((108, 56), "add up,", "middle")
    canvas.text((108, 69), f"+ {written(bias)}", "middle")
    _arrow(canvas, (134, 63), (170, 63))
    canvas.text((151, 53), f"x = {written(x)}", "middle")
    canvas.rectangle(Box(170, 38, 228, 88), "#fdecec", _RIM)
    canvas.lines([[(177, 77), (199, 77), (221, 47)]], Stroke("#dc1f26", 2))
    _arrow(canvas, (228, 63), (246, 63))
    canvas.text((268, 63), result, "middle", bold=True)
    names = {18: "inputs", 62: "weights", 108: "bias", 199: "activation", 268: "result"}
    for place, name in names.items():
        canvas.text((place, 8), name, "middle", italic=True)
    sums = " and ".join(
        f"{written(a)} times {written(b)}" for a, b in zip(inputs, weights, strict=True)
    )
    return Markup(
        canvas.svg(
            f"A neuron. It takes each input times its weight, {sums}, adds them up, and adds its "
            f"bias, {written(bias)}. That makes x = {written(x)}. Its activation gives {result}."
        )
    )


def network(shape: Sequence[int], size: float) -> Markup:
    canvas = Canvas(204, 118, replace(PRINT, size=size, ink=_INK))
    layers = [
        [(x, 59 + (n - (count - 1) / 2) * min(34, 112 / count)) for n in range(count)]
        for x, count in zip(evenly((42, 158), len(shape) - 1), shape, strict=True)
    ]
    links = (pair for before, after in pairwise(layers) for pair in product(before, after))
    canvas.lines(links, Stroke("#777777", 0.25))
    for centre in (centre for layer in layers for centre in layer):
        canvas.circle(centre, 3.8, WHITE, _RIM)
    for (x, y), name in zip(layers[0], ("across", "up"), strict=True):
        canvas.text((x - 7, y), name, "end")
    for (x, y), name in zip(layers[-1], ("blue?", "orange?"), strict=True):
        canvas.text((x + 7, y), name)
    hidden = " and then ".join(map(str, shape[1:-1]))
    return Markup(
        canvas.svg(
            f"A network. Two inputs, across and up, lead to layers of {hidden} neurons, and "
            "then to two answers, blue and orange. Each neuron is joined to all in the next layer."
        )
    )


def points(examples: Examples) -> Markup:
    canvas = Canvas(150, 150)
    frame = Frame(Box(1, 1, 149, 149), (-1.1, 1.1), (-1.1, 1.1))
    canvas.rectangle(frame.box, WHITE, _RIM)
    crosses = []
    for row in examples.training[::2]:
        x, y = frame.place(*row.values)
        if row.label == 1:
            canvas.circle((x, y), 1.9, "#004a80")
        else:
            crosses += [[(x - 2.2, y), (x + 2.2, y)], [(x, y - 2.2), (x, y + 2.2)]]
    canvas.lines(crosses, Stroke("#b35900", 0.8))
    return Markup(canvas.svg("Two spirals that wind round each other: dots, and crosses."))


def _arrow(canvas: Canvas, start: Point, end: Point) -> None:
    tip = complex(*end)
    back = complex(*start) - tip
    barbs = [tip + 5 * back / abs(back) * complex(0.9, turn) for turn in (0.45, -0.45)]
    canvas.lines([[start, end], *([end, (each.real, each.imag)] for each in barbs)], _RIM)

"""The scripts that draw a graph with the pen, by calling an activation's own blocks.

A clone runs them. It has its own copy of every variable, so the sprite's results never change.
"""

from collections.abc import Iterator, Sequence

from scratchgen.classroom.curves import COLOURS
from scratchgen.classroom.graphing.backdrop import LEFT, RIGHT, TOP, Window
from scratchgen.compiler.names import Names
from scratchgen.formula.activation import Activation
from scratchgen.scratch.builder import argument, define, if_, if_else, mathop, repeat, signature
from scratchgen.scratch.tree import Block, List, Script, Statements, Variable, block, stack

# These three belong to the Stage, which shows them.
SLIDER, VALUE, SLOPE = Variable("x"), Variable("f(x)"), Variable("f'(x)")

_GRAPH = signature(
    "draw graph with origin %s %s and scale %s %s", "origin x", "origin y", "scale x", "scale y"
)
_MEASURE = signature("measure at %s with origin %s and scale %s", "x", "origin y", "scale y")
_CURVE = signature("draw curve %s in %s with dot at %s", "curve", "colour", "dot x")
_LINE = signature("draw line to %s %s", "x", "y")
_HEIGHTS = List("graph heights")  # the function's and the derivative's in turn
_ITEM = Variable("item being drawn")

# A pair of heights for every two steps across, so an item's number tells how far across it is.
_POINTS = (RIGHT - LEFT) // 2
_START = LEFT + 0.75  # off the round numbers, where a lone point such as sign(0) would be hit
_CURSOR = "#b4bccf"
_UP, _DOWN = block("pen_penUp"), block("pen_penDown")


def drawing(activations: Sequence[Activation], windows: Sequence[Window]) -> list[Script]:
    """Scripts for the sprite that holds the blocks. Backdrop number n picks activation n."""
    sliders = [
        [Names(each.name).parameter(live.name) for live in each.live if len(activations) > 1]
        for each in activations
    ]
    starts = map(_start, activations, windows, sliders)
    hat = Script(
        block("control_start_as_clone"),
        stack(
            block("looks_hide"),
            block("pen_clear"),
            (block("data_hidevariable", slider) for own in sliders for slider in own),
            _by_backdrop(list(starts)),
            block("control_delete_this_clone"),
        ),
        "The rest of this sprite only draws the graph. The Stage makes a clone to do it, so "
        "that no result changes. You can delete these scripts, and the Stage's.",
    )
    return [hat, _graph(windows[0].bottom), _measure(activations), _curve(), _line(windows[0])]


def _by_backdrop(choices: Sequence[Statements]) -> Statements:
    number = block("looks_backdropnumbername", "number")
    if len(choices) == 1:
        return choices
    return [if_(number.equals(n), body) for n, body in enumerate(choices, 1)]


def _start(activation: Activation, window: Window, sliders: list[Variable]) -> Iterator[Block]:
    yield from (block("data_showvariable", slider) for slider in sliders)
    if activation.draws:
        yield Names(activation.name).training.set(0)
    origin = (round(position, 3) for position in window.origin)
    across, up = window.frame.scale
    yield _GRAPH(*origin, float(f"{across:.12g}"), float(f"{up:.6g}"))


def _graph(bottom: int) -> Script:
    origin_x, origin_y, scale_x, scale_y = map(argument, _GRAPH.argument_names)
    dot_x = origin_x + SLIDER * scale_x
    return define(
        _GRAPH,
        _HEIGHTS.clear(),
        repeat(
            _POINTS, _MEASURE((_START + _HEIGHTS.length() - origin_x) / scale_x, origin_y, scale_y)
        ),
        _MEASURE(SLIDER, origin_y, scale_y),
        block("pen_setPenColorToColor", _CURSOR),
        block("pen_setPenSizeTo", 2),
        _LINE(dot_x, bottom),
        _LINE(dot_x, TOP),
        _CURVE(1, COLOURS["function"], dot_x),
        _CURVE(2, COLOURS["derivative"], dot_x),
    )


def _measure(activations: Sequence[Activation]) -> Script:
    x, origin, scale = map(argument, _MEASURE.argument_names)

    def calls(names: Names) -> Iterator[Block]:
        yield from (names.signature("value")(x), VALUE.set(names.result("value")))
        yield from (names.signature("derivative")(x), SLOPE.set(names.result("derivative")))

    return define(
        _MEASURE,
        _by_backdrop([calls(Names(each.name)) for each in activations]),
        (_HEIGHTS.add(origin + height * scale) for height in (VALUE, SLOPE)),
    )


def _curve() -> Script:
    curve, colour, dot_x = map(argument, _CURVE.argument_names)

    def rise(start: int, end: int) -> Block:
        ends = (_HEIGHTS.item(_ITEM + offset if offset else _ITEM) for offset in (start, end))
        return mathop("abs", block("operator_subtract", *ends))

    return define(
        _CURVE,
        _UP,
        block("pen_setPenColorToColor", colour),
        block("pen_setPenSizeTo", 7 - curve * 2.5),  # the thinner one lies on top
        _ITEM.set(curve),
        repeat(
            _POINTS,
            if_(rise(-2, 0) > rise(-4, -2) + rise(0, 2) + 1, _UP),
            _LINE(_START + (_ITEM - curve), _HEIGHTS.item(_ITEM)),
            _ITEM.change(2),
        ),
        _UP,
        block("pen_setPenSizeTo", 15 - curve * 3),
        _LINE(dot_x, _HEIGHTS.item(_ITEM)),
        comment="A step that is larger than the two beside it is a jump, so the pen is lifted.",
    )


def _line(window: Window) -> Script:
    x, y = map(argument, _LINE.argument_names)

    def is_between(position: Block, low: int, high: int) -> Block:
        return (position > low - 1) & (position < high + 1)

    in_frame = is_between(x, LEFT, RIGHT) & is_between(y, window.bottom, TOP)
    return define(_LINE, if_else(in_frame, [block("motion_gotoxy", x, y), _DOWN], _UP))

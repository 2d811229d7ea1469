"""The scripts that draw a graph with the pen.

A clone runs them. It has its own copy of every variable, so the sprite's results never change.
"""

from collections.abc import Sequence

from scratchgen.classroom.curves import COLOURS
from scratchgen.classroom.graphing.backdrop import LEFT, RIGHT, TOP, Window
from scratchgen.classroom.graphing.changed_block_axes import ITEM, OWN_AXES
from scratchgen.classroom.graphing.height_scripts import (
    CHANGED,
    CURVES,
    HEIGHTS,
    MEASURE,
    ORIGIN_X,
    ORIGIN_Y,
    POINTS,
    SCALE_X,
    SCALE_Y,
    SHOWN,
    SLIDER,
    SLOPE,
    START,
    VALUE,
    by_number,
    graph_block,
)
from scratchgen.compiler.names import Names
from scratchgen.formula.activation import Activation
from scratchgen.scratch.builder import argument, define, if_, if_else, mathop, repeat
from scratchgen.scratch.tree import Block, Script, block, stack

_GRAPH = graph_block("draw")
_CURVE = graph_block("draw curve %s in %s with width %s", "curve", "colour", "width")
_LINE = graph_block("draw line to %s %s", "x", "y")

_CURSOR = "#b4bccf"
_SLIDER_X = ORIGIN_X + SLIDER * SCALE_X
_UP, _DOWN = block("pen_penUp"), block("pen_penDown")


def drawing(activations: Sequence[Activation], windows: Sequence[Window]) -> list[Script]:
    """Scripts for the sprite that holds the blocks."""
    sliders = [
        [Names(each.name).parameter(live.name) for live in each.live if len(activations) > 1]
        for each in activations
    ]
    showing = [[block("data_showvariable", slider) for slider in own] for own in sliders]
    hat = Script(
        block("control_start_as_clone"),
        stack(
            block("looks_hide"),
            (block("data_hidevariable", slider) for own in sliders for slider in own),
            by_number(SHOWN, showing) if any(sliders) else (),
            _GRAPH(),
            block("control_delete_this_clone"),
        ),
        "The rest of this sprite only draws the graph. The Stage makes a clone to do it, so "
        "that no result changes.",
    )
    return [hat, _graph(windows[0].bottom), _curve(), _line(windows[0].bottom)]


def _graph(bottom: int) -> Script:
    return define(
        _GRAPH,
        MEASURE(),
        VALUE.set(HEIGHTS.item(POINTS * CURVES + 1)),
        SLOPE.set(HEIGHTS.item(POINTS * CURVES + 2)),
        block("pen_clear"),
        if_(CHANGED > 0, OWN_AXES(), _CURVE(3, COLOURS["original"], 5)),
        _UP,
        block("pen_setPenColorToColor", _CURSOR),
        block("pen_setPenSizeTo", 2),
        _LINE(_SLIDER_X, bottom),
        _LINE(_SLIDER_X, TOP),
        _CURVE(1, COLOURS["function"], 4.5),
        _CURVE(2, COLOURS["derivative"], 2),  # the thinner one lies on top
    )


def _curve() -> Script:
    curve, colour, width = map(argument, _CURVE.argument_names)

    def rise(start: int) -> Block:
        offsets = (CURVES * start, CURVES * (start + 1))
        ends = (HEIGHTS.item(ITEM + offset if offset else ITEM) for offset in offsets)
        return mathop("abs", block("operator_subtract", *ends))

    y = ORIGIN_Y + HEIGHTS.item(ITEM) * SCALE_Y
    is_jump = rise(-1) > rise(-2) + rise(0) + 1 / SCALE_Y
    return define(
        _CURVE,
        _UP,
        block("pen_setPenColorToColor", colour),
        block("pen_setPenSizeTo", width),
        ITEM.set(curve),
        repeat(
            POINTS,
            if_(is_jump, _UP),
            if_else(
                HEIGHTS.item(ITEM).equals("NaN"),
                _UP,
                _LINE(START + (ITEM - curve) * 2 / CURVES, y),
            ),
            ITEM.change(CURVES),
        ),
        _UP,
        block("pen_setPenSizeTo", width + 7),
        if_(~HEIGHTS.item(ITEM).equals("NaN"), _LINE(_SLIDER_X, y)),
        comment="A step that is larger than the two beside it is a jump, so the pen is lifted.",
    )


def _line(bottom: int) -> Script:
    x, y = map(argument, _LINE.argument_names)

    def is_between(position: Block, low: int, high: int) -> Block:
        return (position > low - 1) & (position < high + 1)

    in_frame = is_between(x, LEFT, RIGHT) & is_between(y, bottom, TOP)
    return define(_LINE, if_else(in_frame, [block("motion_gotoxy", x, y), _DOWN], _UP))

"""Axes for a changed block, whose heights are known only when the project runs.

A sheet is stamped over the backdrop. The pen rules it, and its numbers are stamped on.
"""

from collections.abc import Sequence

from scratchgen.charts.canvas import STAGE, Canvas
from scratchgen.classroom.curves import SPAN_LIMIT
from scratchgen.classroom.graphing.backdrop import LEFT, RIGHT, TOP, Window, own_sheet
from scratchgen.classroom.graphing.height_scripts import (
    CURVES,
    HEIGHTS,
    ORIGIN_Y,
    POINTS,
    SCALE_Y,
    SHOWN,
    graph_block,
)
from scratchgen.formula.activation import Activation
from scratchgen.scratch.builder import (
    argument,
    define,
    if_,
    if_else,
    join,
    mathop,
    repeat,
    repeat_until,
)
from scratchgen.scratch.project import Costume
from scratchgen.scratch.tree import Block, Operand, Script, Statements, Variable, block

OWN_AXES = graph_block("draw axes to fit")
ITEM = Variable("graph item")

_RULE = graph_block("draw level %s times ten to the %s", "digits", "power")
_LABEL = graph_block("draw number %s", "number")
_LOW, _HIGH, _POWER, _STEP, _LETTER = (
    Variable(f"graph {name}") for name in ("lowest", "highest", "power", "step", "letter")
)
_LETTERS = {**{each: each for each in "0123456789.e"}, "-": "−"}
_PREFIX = "letter "  # a costume's name that is a number would be taken for its place
_LETTER_WIDTH = 7
_ROW = 22  # the least distance between levels


def costumes(activations: Sequence[Activation], windows: Sequence[Window]) -> list[Costume]:
    """They follow the sprite's one costume."""
    letters = []
    for name, shown in _LETTERS.items():
        canvas = Canvas(10, 16, STAGE, background=None)
        canvas.text((5, 8), shown, "middle")
        letters.append(Costume(_PREFIX + name, canvas.svg(), (5, 8)))
    return [*map(own_sheet, activations, windows), *letters]


def own_axes(bottom: int) -> list[Script]:
    height, spread = HEIGHTS.item(ITEM), _HIGH - _LOW
    rough = _ROW / SCALE_Y / mathop("10 ^", _POWER)
    fit = define(
        OWN_AXES,
        (_LOW.set(0), _HIGH.set(0), ITEM.set(0)),
        repeat(
            POINTS * CURVES,
            ITEM.change(1),
            if_(
                mathop("abs", height) < SPAN_LIMIT,
                if_(height * 1 < _LOW, _LOW.set(height)),
                if_(height * 1 > _HIGH, _HIGH.set(height)),
            ),
        ),
        if_(spread < 1 / SPAN_LIMIT, _LOW.set(-1), _HIGH.set(1)),
        SCALE_Y.set((TOP - bottom - 24) / spread),
        ORIGIN_Y.set(bottom + 12 - _LOW * SCALE_Y),
        _stamp(SHOWN + 1, 0, 0),
        _POWER.set(mathop("floor", mathop("log", _ROW / SCALE_Y))),
        _STEP.set(2),
        if_(rough > 2, _STEP.set(5)),
        if_(rough > 5, _STEP.set(1), _POWER.change(1)),
        ITEM.set(_STEP * mathop("ceiling", (bottom - ORIGIN_Y) / _height(_STEP, _POWER))),
        repeat_until(
            ORIGIN_Y + _height(ITEM, _POWER) > TOP, _RULE(ITEM, _POWER), ITEM.change(_STEP)
        ),
    )
    return [fit, _rule(), _label()]


def _height(digits: Block | Variable, power: Block | Variable) -> Block:
    return digits * mathop("10 ^", power) * SCALE_Y


def _rule() -> Script:
    digits, power = map(argument, _RULE.argument_names)
    # Dividing by a whole number gives 0.3 where multiplying gives 0.30000000000000004.
    in_full = digits * 1000 / block("operator_round", mathop("10 ^", 3 - power))
    pens = [
        [block("pen_setPenColorToColor", each.colour), block("pen_setPenSizeTo", each.width)]
        for each in (STAGE.axis, STAGE.grid)
    ]
    return define(
        _RULE,
        if_else(digits.equals(0), *pens),
        block("motion_gotoxy", RIGHT, ORIGIN_Y + _height(digits, power)),
        block("pen_penDown"),
        block("motion_setx", LEFT),
        block("pen_penUp"),
        if_else(
            (block("operator_length", in_full) < 6) & (power > -4) & (power < 4),
            _LABEL(in_full),
            if_else(digits.equals(0), _LABEL(0), _LABEL(join(digits, "e", power))),
        ),
    )


def _label() -> Script:
    number = argument("number")
    length = block("operator_length", number)
    return define(
        _LABEL,
        _LETTER.set(0),
        repeat(
            length,
            _LETTER.change(1),
            _stamp(
                join(_PREFIX, block("operator_letter_of", _LETTER, number)),
                LEFT - 9 - (length - _LETTER) * _LETTER_WIDTH,
                block("motion_yposition"),
            ),
        ),
    )


def _stamp(costume: Operand, x: Operand, y: Operand) -> Statements:
    return [
        block("looks_switchcostumeto", costume),
        block("motion_gotoxy", x, y),
        block("pen_stamp"),
    ]

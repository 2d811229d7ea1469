"""The scripts that take a graph's heights from the blocks, and notice a block that was changed.

A pupil changes the block for one value. `forward` does the same sum for a list and is left alone,
so it gives the original, wherever the sliders stand.
"""

from collections.abc import Iterator, Sequence

from scratchgen.classroom.graphing.backdrop import LEFT, RIGHT, Window
from scratchgen.compiler.names import Names
from scratchgen.compiler.self_test import self_test_inputs
from scratchgen.formula.activation import Activation
from scratchgen.formula.expected_values import accuracy
from scratchgen.scratch.builder import (
    argument,
    define,
    if_,
    if_else,
    join,
    mathop,
    repeat,
    say,
    signature,
)
from scratchgen.scratch.tree import (
    Block,
    List,
    Script,
    Signature,
    Stack,
    Statements,
    Variable,
    block,
    stack,
)


def graph_block(words: str, *argument_names: str) -> Signature:
    """The palette is in alphabetical order, so this name leaves the activation's blocks on top."""
    return signature(f"your graph: {words}", *argument_names)


# These three belong to the Stage, which shows them.
SLIDER, VALUE, SLOPE = Variable("x"), Variable("f(x)"), Variable("f'(x)")

SHOWN = block("looks_backdropnumbername", "number")  # backdrop n is activation n's
CHANGED = Variable("graph that was changed")  # its number, or 0
ORIGIN_X, ORIGIN_Y = Variable("graph origin x"), Variable("graph origin y")
SCALE_X, SCALE_Y = Variable("graph scale x"), Variable("graph scale y")
HEIGHTS = List("graph heights")  # for each x in turn: the value, the slope and the original
CURVES = 3
POINTS = (RIGHT - LEFT) // 2  # one for every two steps across
START = LEFT + 0.75  # off the round numbers, where a lone point such as sign(0) would be hit

MEASURE = graph_block("measure")
_POINT = graph_block("measure the point at %s", "x")
_OWN_SLOPE = graph_block("measure the slope at %s with nudge %s", "x", "nudge")
_TRY = graph_block("try number %s at %s", "number", "x")
_COMPARE = graph_block("try number %s for a change at %s", "number", "x")
_LOOK = graph_block("try all for a change")
_VALUE, _SLOPE, _ORIGINAL = (Variable(f"graph {name}") for name in ("value", "slope", "original"))
_BEFORE, _AFTER = Variable("graph slope before"), Variable("graph slope after")
_NAME = Variable("graph name")
_NUDGE = 0.002  # of a step on the stage


def greeting(test: Stack) -> Stack:
    """What the green flag does: it welcomes a changed block, or else runs the test."""
    welcome = [
        block("looks_switchbackdropto", CHANGED),
        _TRY(CHANGED, SLIDER),
        say(join("This is your own ", _NAME, "!")),
    ]
    return stack(_LOOK(), if_else(CHANGED > 0, welcome, test))


def measuring(activations: Sequence[Activation], windows: Sequence[Window]) -> list[Script]:
    look = define(
        _LOOK,
        MEASURE(),
        HEIGHTS.clear(),
        (
            if_(CHANGED.equals(0), (_COMPARE(number, x) for x in self_test_inputs(each)))
            for number, each in enumerate(activations, 1)
        ),
    )
    return [
        _measure(windows),
        _point(),
        _own_slope(),
        look,
        _compare(activations),
        _try(activations),
    ]


def by_number(number: Block, choices: Sequence[Statements]) -> Statements:
    if len(choices) == 1:
        return choices
    return [if_(number.equals(n), body) for n, body in enumerate(choices, 1)]


def _measure(windows: Sequence[Window]) -> Script:
    def axes(window: Window) -> Iterator[Block]:
        (x, y), (across, up) = window.origin, window.frame.scale
        yield from (ORIGIN_X.set(round(x, 3)), ORIGIN_Y.set(round(y, 3)))
        yield from (SCALE_X.set(float(f"{across:.12g}")), SCALE_Y.set(float(f"{up:.6g}")))

    x = (START + HEIGHTS.length() * 2 / CURVES - ORIGIN_X) / SCALE_X
    return define(
        MEASURE,
        by_number(SHOWN, [axes(window) for window in windows]),
        CHANGED.set(0),
        HEIGHTS.clear(),
        repeat(POINTS, _COMPARE(SHOWN, x), map(HEIGHTS.add, (_VALUE, _SLOPE, _ORIGINAL))),
        if_(CHANGED > 0, HEIGHTS.clear(), repeat(POINTS, _POINT(x))),
        _POINT(SLIDER),
    )


def _point() -> Script:
    x = argument("x")
    return define(
        _POINT,
        if_else(CHANGED > 0, _OWN_SLOPE(x, _NUDGE / SCALE_X), _TRY(SHOWN, x)),
        map(HEIGHTS.add, (_VALUE, _SLOPE, _ORIGINAL)),
    )


def _own_slope() -> Script:
    x, nudge = map(argument, _OWN_SLOPE.argument_names)
    before, after = mathop("abs", _BEFORE), mathop("abs", _AFTER)
    return define(
        _OWN_SLOPE,
        (_TRY(SHOWN, x - nudge), _BEFORE.set(_VALUE)),
        (_TRY(SHOWN, x + nudge), _AFTER.set(_VALUE)),
        _TRY(SHOWN, x),
        _BEFORE.set((_VALUE - _BEFORE) / nudge),
        _AFTER.set((_AFTER - _VALUE) / nudge),
        if_else(
            mathop("abs", _AFTER - _BEFORE) < before / 100,
            _SLOPE.set((_BEFORE + _AFTER) / 2),
            if_else(before < after, _SLOPE.set(_BEFORE), _SLOPE.set(_AFTER)),
        ),
        if_(_VALUE.equals("NaN"), _SLOPE.set(_VALUE)),
        comment="The derivative block knows only the original, so a changed block's slope is "
        "measured. At a corner or a jump, the gentler side counts.",
    )


def _compare(activations: Sequence[Activation]) -> Script:
    number, x = map(argument, _COMPARE.argument_names)
    rounding = float(f"{3 * max(accuracy(each).tolerance for each in activations):.1g}")
    margin = rounding * (1 + mathop("abs", x) + mathop("abs", _ORIGINAL))
    differs = (mathop("abs", _VALUE - _ORIGINAL) > margin) | (
        _VALUE.equals("NaN") & ~_ORIGINAL.equals("NaN")
    )
    return define(_COMPARE, _TRY(number, x), if_(differs, CHANGED.set(number)))


def _try(activations: Sequence[Activation]) -> Script:
    number, x = map(argument, _TRY.argument_names)

    def calls(activation: Activation) -> Iterator[Block]:
        names = Names(activation.name)
        yield _NAME.set(activation.name)
        if activation.draws:
            yield names.training.set(0)
        yield from (names.signature("value")(x), _VALUE.set(names.result("value")))
        yield from (names.signature("derivative")(x), _SLOPE.set(names.result("derivative")))
        yield from (names.input.clear(), names.input.add(x), names.signature("forward")())
        yield _ORIGINAL.set(names.output.item(1))

    return define(_TRY, by_number(number, [calls(each) for each in activations]))

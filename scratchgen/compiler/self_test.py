"""A block that tries every generated block on a few inputs, against stored true values."""

import math
from collections.abc import Iterator, Sequence

from scratchgen.compiler.names import Names, Renamed
from scratchgen.formula.activation import Activation
from scratchgen.formula.expected_values import Truth, truth_of
from scratchgen.scratch.builder import argument, define, if_, if_else, join, mathop, say, signature
from scratchgen.scratch.tree import Block, Script, Variable

SELF_TEST = signature("test the activation blocks")

_EXPECT = signature("expect %s near %s within %s for %s", "value", "true", "margin", "what")
_MISMATCH = Variable("first mismatch")
_INPUTS = (-2.3, 0.7, 12.5)  # clear of the usual corners
_GRADIENT = 2


def self_test(truths: Sequence[Truth], renamed: Renamed = ()) -> list[Script]:
    """The definition of `SELF_TEST`, which says its verdict, and what that needs."""
    value, true, margin, what = map(argument, _EXPECT.argument_names)
    # NaN would count as 0 in the subtraction, but not in the last comparison.
    is_near = (mathop("abs", value - true) < margin) & (value * 1).equals(value)
    return [
        define(
            SELF_TEST,
            _MISMATCH.set(""),
            (_trials(truth, renamed) for truth in truths),
            if_else(
                _MISMATCH.equals(""),
                say("All blocks match the true values."),
                say(join("Mismatch: ", _MISMATCH)),
            ),
            comment="Tries each block on a few inputs, and says whether it gives the true values.",
        ),
        define(
            _EXPECT,
            if_(
                _MISMATCH.equals("") & ~is_near,
                _MISMATCH.set(join(what, " gives ", value, ", not ", true)),
            ),
            comment="Notes the first result that is too far from the true one.",
        ),
    ]


def self_test_inputs(activation: Activation) -> list[float]:
    return [x for x, _, _ in _samples(truth_of(activation))]


def _trials(truth: Truth, renamed: Renamed) -> Iterator[Block]:
    activation, accuracy = truth.activation, truth.accuracy
    names = Names(activation.name, renamed=renamed)
    samples = _samples(truth)

    def expect(got: Block | Variable, true: float, x: float, what: str) -> Block:
        margin = 10 * accuracy.tolerance * max(1, abs(x), abs(true))
        return _EXPECT(got, true, float(f"{margin:.1g}"), f"{what} at {x:g}")

    for each in activation.live:
        yield names.parameter(each.name).set(activation.parameters[each.name])
    if activation.draws:
        yield names.training.set(0)
    yield from (names.input.clear(), names.output_gradient.clear())
    for x, _, _ in samples:
        yield from (names.input.add(x), names.output_gradient.add(_GRADIENT))
    yield from (names.signature("forward")(), names.signature("backward")())
    for item, (x, value, slope) in enumerate(samples, 1):
        name = activation.name
        yield names.signature("value")(x)
        yield expect(names.result("value"), value, x, name)
        yield names.signature("derivative")(x)
        yield expect(names.result("derivative"), slope, x, f"{name} derivative")
        yield expect(names.output.item(item), value, x, f"{name} forward")
        yield expect(names.input_gradient.item(item), _GRADIENT * slope, x, f"{name} backward")


def _samples(truth: Truth) -> list[tuple[float, float, float]]:
    """Inputs inside the checked range and away from any jump, with their values and slopes."""
    activation, low, high = truth.activation, truth.accuracy.low, truth.accuracy.high
    spread = (low * (1 - share) + high * share for share in (0.137, 0.519, 0.871))
    inputs = (x for x in (*_INPUTS, *spread) if low <= x <= high and not truth.is_near_a_break(x))
    rows = ((x, activation.f(x), activation.df(x)) for x in inputs)
    finite = (row for row in rows if all(math.isfinite(_GRADIENT * each) for each in row))
    return [row for row, _ in zip(finite, _INPUTS, strict=False)]

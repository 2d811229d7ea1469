"""The activation that a pupil edits in Scratch. Its slope is measured, so any blocks will do."""

from typing import TypeVar, cast

from scratchgen.compiler.dense import gradient_of
from scratchgen.formula import lookup
from scratchgen.networks.layers import Formula, Layer
from scratchgen.scratch.builder import argument, define, if_else, repeat, signature
from scratchgen.scratch.tree import List, Script, Variable

NAME = "mine"
_NAMESAKE = "my own"
_VALUE, _SLOPE = signature("mine %s", "x"), signature("measure my slope at %s", "x")
_RESULT, _MEASURED = Variable("mine result"), Variable("my slope")
_NUDGE = 0.0001
_Formula = TypeVar("_Formula", bound=Formula)


def renamed_namesake(formula: _Formula) -> _Formula:
    """People call their formulas "mine" too."""
    if formula.name.lower() != NAME:
        return formula
    return cast(_Formula, lookup.function(formula, name=_NAMESAKE))


def editable_script() -> Script:
    x = argument("x")
    return define(
        _VALUE,
        if_else(x > 0, _RESULT.set(x), _RESULT.set(x * 0.1)),
        comment="Invent an activation! Change these blocks, so that they set 'mine result' to "
        "anything made from x. Then tap the activation button on the stage until it says 'mine'. "
        "After each change, tap Train again.",
    )


def slope_script() -> Script:
    x = argument("x")
    return define(
        _SLOPE,
        _VALUE(x + _NUDGE),
        _MEASURED.set(_RESULT),
        _VALUE(x - _NUDGE),
        _MEASURED.set((_MEASURED - _RESULT) / (2 * _NUDGE)),
        comment="Nudges x a little each way, and sees how much the result changes.",
    )


def layer(label: str, source: List, target: List) -> Layer:
    forward, backward = signature(f"mine forward {label}"), signature(f"mine backward {label}")
    gradient = gradient_of(source)
    at = gradient.length() + 1
    passed = gradient.add(_MEASURED * gradient_of(target).item(at))
    value = _VALUE(source.item(target.length() + 1))
    scripts = [
        define(forward, target.clear(), repeat(source.length(), value, target.add(_RESULT))),
        define(
            backward, gradient.clear(), repeat(source.length(), _SLOPE(source.item(at)), passed)
        ),
    ]
    return Layer(forward, backward, scripts)

"""Scores into chances, for attention and for the next letter."""

from scratchgen.scratch.builder import define, if_, mathop, repeat, signature
from scratchgen.scratch.tree import Expression, List, Script, Statements, Variable

SCORES = List("softmax scores")
CHOICE = Variable("choice")
SOFTMAX = signature("softmax")

_BEST, _SUM, _LOG_SUM = Variable("best score"), Variable("sum"), Variable("log of sum")


def surprise(choice: Expression) -> Expression:
    """Minus the logarithm of a choice's chance, which cannot underflow as the chance can."""
    return _LOG_SUM - SCORES.item(choice)


def chance(choice: Expression) -> Expression:
    return mathop("e ^", SCORES.item(choice) - _LOG_SUM)


def each_choice(*body: Statements) -> Statements:
    return [CHOICE.set(0), repeat(SCORES.length(), CHOICE.change(1), body)]


def script() -> Script:
    score = SCORES.item(CHOICE)
    return define(
        SOFTMAX,
        _BEST.set(SCORES.item(1)),
        each_choice(if_(score > _BEST, _BEST.set(score))),
        _SUM.set(0),
        each_choice(_SUM.change(mathop("e ^", score - _BEST))),
        _LOG_SUM.set(_BEST + mathop("ln", _SUM)),
        comment="After this, the chance of a choice is e ^ (its score - 'log of sum'). The chances "
        "add up to 1. Taking off the best score first keeps e ^ from overflowing.",
    )

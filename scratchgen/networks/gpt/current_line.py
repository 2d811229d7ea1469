"""The line in hand. Every list of the model has a row for each of its positions."""

from collections.abc import Callable

from scratchgen.compiler.dense import after
from scratchgen.scratch.builder import repeat
from scratchgen.scratch.tree import Expression, List, Operand, Statements, Variable

TOKENS, TARGETS = List("tokens"), List("next tokens")
POSITION = Variable("position")

_ITEM, _TURNS = Variable("item"), Variable("turn count")
_MOST_A_TURN = 8


def each_position(*body: Statements) -> Statements:
    return [POSITION.set(0), repeat(TOKENS.length(), POSITION.change(1), body)]


def each_item(
    count: Expression, multiple: int, visit: Callable[[Expression], Statements], first: Operand = 1
) -> Statements:
    """Visits `count` item numbers, which is a multiple of `multiple`, several in each turn."""
    size = max(n for n in range(1, _MOST_A_TURN + 1) if multiple % n == 0)
    return [
        _TURNS.set(count / size),
        _ITEM.set(first),
        repeat(_TURNS, (visit(after(_ITEM, n)) for n in range(size)), _ITEM.change(size)),
    ]

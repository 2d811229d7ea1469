"""Making a blank or a word count as 0, as it does in Scratch's arithmetic.

Only two things do not turn it into a number: a comparison, which goes by the alphabet, and a
result that is the item itself. A `+ 0` cures both, and is put only where it changes the result.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from scratchgen.formula.exact import Exact, Undefined
from scratchgen.formula.nodes import (
    ONE,
    ZERO,
    Draw,
    Name,
    Node,
    Number,
    X,
    is_op,
    op,
    rewrite,
    substitute,
    walk,
)

_COMPARISONS = ("<", ">", "==")
_MOST_UNCAST = 4  # each doubles the outcomes to try
_NEARLY_ZERO = 1e-300


@lru_cache(maxsize=512)
def with_casts(formula: Node, items: tuple[Node, ...]) -> Node:
    """The formula of primitives, safe from text in any of `items`. Only x is ever compared."""
    harmless: list[Node] = []
    for node in walk(formula):
        is_open = is_op(node, *_COMPARISONS) and X in node.children and len(harmless) < _MOST_UNCAST
        if is_open and _cannot_matter([*harmless, node], formula):
            harmless.append(node)

    def cast(node: Node) -> Node:
        if is_op(node, "if"):
            return op("if", node.children[0], *map(cast, node.children[1:]))
        return op("number", node) if node in items else node

    def cast_operands(node: Node) -> Node:
        if is_op(node, *_COMPARISONS) and node not in harmless:
            return node.with_children(tuple(map(cast, node.children)))
        return node

    return cast(rewrite(formula, cast_operands))


def _cannot_matter(comparisons: Sequence[Node], formula: Node) -> bool:
    """Whether the result at 0 is the same however these come out, as where pieces meet at 0."""
    others = (n for n in walk(formula) if isinstance(n, Name | Draw) and n is not X)
    anything: dict[Node, Node] = {node: Number(0.7319 + n) for n, node in enumerate(others)}
    results = []
    for outcomes in product((ZERO, ONE), repeat=len(comparisons)):
        exact = Exact(substitute(formula, anything | dict(zip(comparisons, outcomes, strict=True))))
        try:
            results.append(_at_zero(exact))
        except Undefined:
            return False
    return math.isclose(min(results), max(results), rel_tol=1e-13, abs_tol=1e-200)


def _at_zero(exact: Exact) -> float:
    try:
        return exact.value(0.0, ample=False)
    except Undefined:  # a fast form may go through Infinity, as 1 / (1/x + 1) does
        return exact.value(_NEARLY_ZERO, ample=False)

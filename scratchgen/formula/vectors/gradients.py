"""Reverse mode: from the gradient of a formula's result to that of each name in it.

Within a stretch, a source's gradient is the stretch's own times a slope, which the rules in
`derivative.py` give. `_RULES` carries a gradient back through what joins the stretches.
"""

from collections import defaultdict
from collections.abc import Callable, Collection

from scratchgen.formula.nodes import HALVES, ZERO, Node, Op, op, substitute, walk
from scratchgen.formula.simplify import drop_trivia
from scratchgen.formula.vectors.shapes import POSITION, source_names


def _shared_by_ties(node: Op, gradient: Node) -> Node:
    u, length = node.arguments
    wins = op("==", u, node)
    return wins * (gradient / op("sum", wins, length))


# The gradient of each item of a reduction's vector, given that of the reduction.
_RULES: dict[str, Callable[[Op, Node], Node]] = {
    "sum": lambda node, gradient: gradient,
    "largest": _shared_by_ties,
    "smallest": _shared_by_ties,
    "item": lambda node, gradient: op("==", POSITION, node.arguments[1]) * gradient,
}


def gradients(
    formula: Node,
    length: Node | None,
    gradient: Node,
    wanted: Collection[Node],
    slope_of: Callable[[Node, Node], Node],
) -> dict[Node, Node]:
    """For a shaped formula, by wanted name, and by half of one. Those not listed are 0."""
    found: dict[Node, Node] = defaultdict(lambda: ZERO)

    def carry_back(stretch: Node, count: Node | None, outer: Node) -> None:
        names = source_names(stretch)
        plain = substitute(stretch, names)
        for source, name in names.items():
            if not any(node in wanted for node in walk(source)):
                continue
            slope = substitute(slope_of(plain, name), {new: old for old, new in names.items()})
            part = drop_trivia(outer * slope)
            if count and not source.is_vector and part is not ZERO:  # every item reads a number
                part = op("sum", part, count)
            found[source] = drop_trivia(found[source] + part)

    carry_back(formula, length, gradient)
    for node in reversed(list(walk(formula))):
        if isinstance(node, Op) and node.name not in HALVES and node in found:
            inner = _RULES[node.name](node, found.pop(node))
            carry_back(node.arguments[0], node.arguments[-1], inner)
    return dict(found)

"""Mending a derivative at the points where its pieces meet.

The chain rule settles each tie by itself. So at 0, `max(0, x) + min(0, x)` takes its first term
from the left and its second from the right, and gets a slope that neither side has. At a tie, a
mended form makes all its choices a little to one side.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import product

from scratchgen.formula.nodes import Node, Number, Op, X, is_op, op, substitute, walk
from scratchgen.formula.simplify import simplify

_STEP = 2.0**-32  # wider than rounding, and narrower than anyone's pieces
_SHORT_STEP = 1e-12  # moves the slope itself by less than the tolerance
_CLEARANCES = (1e-150, 1e-50, 1e-25)  # the square, sixth and twelfth powers of these are not 0


def mended_near(slope: Node, x: float) -> Node:
    """A derivative that is made of primitives, with a piece of its own for the join at x."""
    size = 1 + abs(x)
    join = round(x, 9) if abs(round(x, 9) - x) < _SHORT_STEP * size else x
    choices = [node for node in walk(slope) if _tie(node)]

    def side(step: float) -> Node:
        made = {node: _chosen_at(node, Number(join + step * size)) for node in choices}
        return simplify(substitute(substitute(slope, made), {X: Number(join)}))

    is_near = op("<", op("abs", X - join), float(f"{_SHORT_STEP * size:.0e}"))
    at_join = op("if", op(">", X, join), side(_STEP), side(-_STEP))
    return simplify(op("if", is_near, at_join, slope))


def mended_at_joins(slope: Node) -> Iterator[Node]:
    """Slower forms, the plainest first, for joins that are many or move with a parameter."""
    moving: set[Node] = {X}
    for node in walk(slope):
        if not moving.isdisjoint(node.children):
            moving.add(node)
    nodes = [node for node in walk(slope) if node in moving]
    ties = {node: tie for node in nodes if (tie := _tie(node))}
    poles = [op("==", node.children[1], 0) for node in nodes if is_op(node, "/")]
    for side, lone_only in product((-1, 1), (False, True)):
        if ties:
            aside = _aside(side * _STEP)
            choices = {node: _chosen_at(node, aside) for node in ties}
            yield _at_any(list(ties.values()), substitute(slope, choices), slope, lone_only)
        # A piece may have no value at the very point, as in x / sqrt(x^2).
        if places := [*ties.values(), *(each for each in poles if each.children[0] in moving)]:
            beside = substitute(slope, {X: _aside(side * _SHORT_STEP)})
            yield _at_any(places, beside, slope, lone_only)


def clear_of_zero(slope: Node) -> Iterator[Node]:
    """For parts that round to 0 before x does, as in sqrt(x^2 + x^4) or |sin(x)|."""

    def outwards(step: float) -> Node:
        return X + op("if", op(">", X, 0), step, -step)

    if any(is_op(node, "sqrt", "ln") for node in walk(slope)):
        yield from (substitute(slope, {X: outwards(step)}) for step in _CLEARANCES)
    if choices := [node for node in walk(slope) if _tie(node)]:
        beside = op("if", op("<", op("abs", X), _STEP), outwards(_STEP), X)
        yield substitute(slope, {node: _chosen_at(node, beside) for node in choices})


def _tie(node: Node) -> Node | None:
    """What holds where this node is about to choose otherwise."""
    match node:
        case Op("<" | ">" | "==", (Op("abs" | "neg", (u,)), Number(0))):
            return op("==", u, 0)
        case Op("<" | ">" | "==", (u, v)):
            return op("==", v, u) if isinstance(u, Number) else op("==", u, v)
        case Op("floor" | "ceil" | "digits", (u,)):
            return op("==", op("mod", u, 1), 0)
        case Op("round", (u,)):
            return op("==", op("mod", u, 1), 0.5)
        case Op("mod", _):
            return op("==", node, 0)
    return None


def _aside(step: float) -> Node:
    return X + step * (1 + op("abs", X))


def _chosen_at(node: Node, point: Node) -> Node:
    if is_op(node, "mod"):  # only the number of whole turns is a choice
        u, v = node.children
        return u - v * substitute(op("floor", u / v), {X: point})
    return substitute(node, {X: point})


def _at_any(ties: list[Node], there: Node, elsewhere: Node, lone_only: bool) -> Node:
    """`lone_only` passes over a tie that lasts, as that of relu(x) with 0 does."""
    ties = list(dict.fromkeys(ties))
    if lone_only:
        ties = [op("and", tie, op("not", op("or", *_beside(tie)))) for tie in ties]
    match ties:
        case [Op("==", (u, Number() as point))] if u is X:
            there = substitute(there, {X: point})
    return simplify(op("if", reduce(lambda a, b: op("or", a, b), ties), there, elsewhere))


def _beside(tie: Node) -> list[Node]:
    return [substitute(tie, {X: _aside(step)}) for step in (-_STEP, _STEP)]

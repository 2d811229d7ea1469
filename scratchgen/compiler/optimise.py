"""Fast forms of a formula, for the list blocks.

A branch costs as much as ten arithmetic blocks, and reading x again as five. Each choice is
therefore tried in several forms, and `costs` picks among them. These rules are right in
mathematics, but may round or overflow differently, so a form is used only once it has been checked.
"""

from collections.abc import Iterator
from itertools import chain, permutations

from scratchgen.compiler.algebra import cheaper
from scratchgen.compiler.costs import FAST
from scratchgen.formula.nodes import (
    COMPARISONS,
    CONDITIONS,
    ONE,
    ZERO,
    Node,
    Number,
    Op,
    is_op,
    op,
    rewrite,
    substitute,
    walk,
)
from scratchgen.formula.simplify import simplify

_LARGEST = 300  # operations; in a larger formula the loop around it hardly counts
_MOST_SPLITS = 2


def fast_forms(formula: Node) -> list[Node]:
    """Forms of the formula from the cheapest up. The last is the formula as it came."""
    if sum(1 for _ in walk(formula)) > _LARGEST:
        return [formula]
    starts = dict.fromkeys([formula, rewrite(formula, _mirrored)])
    costs = {form: FAST.total(form) for each in starts for form in _forms(each, _MOST_SPLITS)}
    better = (form for form, cost in costs.items() if cost < costs[formula])
    return [*sorted(better, key=costs.__getitem__), formula]


def _forms(formula: Node, splits: int) -> Iterator[Node]:
    yield formula
    yield cheaper(formula)
    yield rewrite(formula, _divided_through)
    choice = next((node for node in reversed(list(walk(formula))) if is_op(node, "if")), None)
    if choice is None:
        return
    for flat in (
        rewrite(formula, lambda node: _cheapest(_masked(node))),
        rewrite(formula, lambda node: _cheapest(chain(_masked(node), _clamped(node)))),
    ):
        yield flat
        yield cheaper(flat)
    if splits:  # one branch around the whole, rather than one around each part
        condition = choice.children[0]
        pieces = (simplify(substitute(formula, {condition: holds})) for holds in (ONE, ZERO))
        yield op("if", condition, *(_cheapest(_forms(piece, splits - 1)) for piece in pieces))


def _cheapest(forms: Iterator[Node]) -> Node:
    distinct = list(dict.fromkeys(forms))
    return min(distinct, key=FAST.total) if distinct[1:] else distinct[0]


def _divided_through(node: Node) -> Node:
    """u / (a + ku) is 1 / (a/u + k), which reads u once. At u = 0, 1 / Infinity is 0 as well."""
    if is_op(node, "/") and is_op(node.children[1], "+"):
        u, bottom = node.children
        for a, multiple in permutations(bottom.children):
            if not isinstance(u, Number) and isinstance(k := cheaper(multiple / u), Number):
                return 1 / (a / u + k)
    return node


def _mirrored(node: Node) -> Node:
    """Choices at -c and c with the same piece outside are one on |u|, which reads u once."""
    if not is_op(node, "if"):
        return node
    choices = [each for each in (node, *node.children[1:]) if is_op(each, "if")]
    tests = [n for each in choices for n in walk(each.children[0]) if is_op(n, *COMPARISONS)]
    if len(tests) != 2:
        return node
    (u, edge), (same, other) = (test.children for test in tests)
    if not (u is same and isinstance(edge, Number) and edge.value and other is Number(-edge.value)):
        return node
    c = abs(edge.value)

    def piece(value: float, choice: Node = node) -> Node | None:
        if choice not in choices:
            return choice
        holds = simplify(substitute(choice.children[0], {u: Number(value)}))
        if not isinstance(holds, Number):
            return None
        return piece(value, choice.children[1 if holds.value else 2])

    below, low, inside, high, above = (piece(c * n) for n in range(-2, 3))
    if not (inside and above and below is above and low is high):
        return node
    if high is inside:
        return op("if", op(">", op("abs", u), c), above, inside)
    return op("if", op("<", op("abs", u), c), inside, above) if high is above else node


def _masked(node: Node) -> Iterator[Node]:
    """A comparison counts as 1 or 0, so it can switch a value on and off.

    0 × Infinity is NaN, which the next block reads as 0: a piece that is off does no harm.
    """
    if not is_op(node, "if"):
        yield node
        return
    holds, then, otherwise = node.children
    fails = holds.children[0] if is_op(holds, "not") else op("not", holds)
    for on, off, first, second in (
        (holds, fails, then, otherwise),
        (fails, holds, otherwise, then),
    ):
        if second is ZERO:
            may_be_infinite = any(
                is_op(part, "/", "exp", "ln", "log10", "tan") for part in walk(first)
            )
            yield op("number", on * first) if may_be_infinite else simplify(on * first)
        elif isinstance(first, Number) and isinstance(second, Number):
            step = first.value - second.value
            if step + second.value == first.value:
                yield simplify(on * step + second)
        yield cheaper(on * first + off * second)
    # Pieces that are multiples of one another share all but the multiple.
    if not isinstance(then, Number) and isinstance(ratio := cheaper(otherwise / then), Number):
        yield then * _cheapest(_masked(op("if", holds, ONE, ratio)))


def _clamped(node: Node) -> Iterator[Node]:
    """Where two pieces meet at u = c, f(u) is upper(max(u, c)) + lower(min(u, c)) − f(c).

    `max(u, 0)` takes two blocks and reads u once, and a flat piece drops out altogether.
    """
    match node:
        case Op("if", (Op("<" | ">" as sign, (u, Number() as edge)), then, otherwise)):
            upper, lower = (then, otherwise) if sign == ">" else (otherwise, then)
            meeting = {simplify(substitute(piece, {u: edge})) for piece in (upper, lower)}
            if len(meeting) == 1 and not is_op(u, *CONDITIONS):
                above = substitute(upper, {u: op("max", u - edge, 0) + edge})
                below = substitute(lower, {u: op("min", u - edge, 0) + edge})
                yield cheaper(simplify(above + below - meeting.pop()))

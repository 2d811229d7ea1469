"""Gathering what is the same for every item, so that it is computed once, outside the loops."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache, reduce

from scratchgen.compiler.algebra import cheaper
from scratchgen.compiler.primitives import whole_power
from scratchgen.formula.nodes import ONE, ZERO, Node, Number, Op, is_op, rewrite
from scratchgen.formula.simplify import drop_trivia
from scratchgen.formula.vectors.shapes import in_stretch


@lru_cache(maxsize=256)
def tidied(formula: Node) -> Node:
    """The same function in fewer blocks an item, up to rounding."""

    def cheaper_inside(node: Node) -> Node:
        # A largest item is later found again by equality, so it must keep its rounding.
        if is_op(node, "sum"):
            return node.with_children((in_stretch(node.children[0], cheaper), node.children[1]))
        return node

    return hoisted(in_stretch(rewrite(hoisted(formula), cheaper_inside), cheaper))


def hoisted(formula: Node) -> Node:
    """Each product and sum with its numbers as one operand, and such factors outside `sum`."""

    @cache
    def hoist(node: Node) -> Node:
        if is_op(node, "+", "-") and node.is_vector:
            return _sum([(hoist(term), sign) for term, sign in _terms(node, 1)])
        if is_op(node, "*", "/", "neg", "sum"):
            return product(factors(node))
        return node.with_children(tuple(map(hoist, node.children)))

    @cache
    def factors(node: Node) -> Counter[Node]:
        found: Counter[Node] = Counter()
        match node:
            case Op("*" | "/" as sign, (a, b)):
                found.update(factors(a))
                found.update(factors(b)) if sign == "*" else found.subtract(factors(b))
            case Op("neg", (u,)):
                found.update(factors(u))
                found[Number(-1)] += 1
            case Op("sum", (u, length)):
                varying, fixed = split(factors(u))
                found.update(fixed)
                found[Op("sum", (product(varying), length)) if varying else length] += 1
            case _:
                found[hoist(node)] += 1
        return found

    return hoist(formula)


def plain_factors(node: Node) -> Counter[Node]:
    """What a product is made of, with exponents."""
    if not is_op(node, "*", "/"):
        return Counter([node])
    found, other = map(plain_factors, node.children)
    found.update(other) if is_op(node, "*") else found.subtract(other)
    return found


def split(factors: Mapping[Node, int]) -> tuple[dict[Node, int], dict[Node, int]]:
    """The factors that are vectors, and those that are numbers."""
    kept = {factor: exponent for factor, exponent in factors.items() if exponent}
    varying = {factor: exponent for factor, exponent in kept.items() if factor.is_vector}
    return varying, {factor: exponent for factor, exponent in kept.items() if factor not in varying}


def product(factors: Mapping[Node, int]) -> Node:
    varying, fixed = split(factors)
    coefficient = 1.0
    for number in [factor for factor in fixed if isinstance(factor, Number) and factor.value]:
        coefficient *= number.value ** fixed.pop(number)
    if coefficient == 1 and all(exponent < 0 for exponent in fixed.values()):
        divisor = _multiplied(ONE, {factor: -exponent for factor, exponent in fixed.items()})
        return drop_trivia(_multiplied(ONE, varying) / divisor)
    scale = _multiplied(Number(coefficient), fixed)
    if any(exponent > 0 for exponent in varying.values()):
        return drop_trivia(_multiplied(ONE, varying) * scale)
    return _multiplied(scale, varying)


def _multiplied(start: Node, factors: Mapping[Node, int]) -> Node:
    above = (whole_power(factor, n) for factor, n in factors.items() if n > 0)
    below = (whole_power(factor, -n) for factor, n in factors.items() if n < 0)
    top = reduce(lambda total, factor: drop_trivia(total * factor), above, start)
    return reduce(lambda total, factor: total / factor, below, top)


def _terms(node: Node, sign: int) -> Iterator[tuple[Node, int]]:
    if is_op(node, "+", "-") and node.is_vector:
        yield from _terms(node.children[0], sign)
        yield from _terms(node.children[1], sign if is_op(node, "+") else -sign)
    else:
        yield node, sign


def _sum(terms: list[tuple[Node, int]]) -> Node:
    def added(some: list[tuple[Node, int]]) -> Node:
        total: Node = ZERO
        for term, sign in sorted(some, key=lambda pair: -pair[1]):
            total = drop_trivia(total + term if sign > 0 else total - term)
        return total

    varying = [(term, sign) for term, sign in terms if term.is_vector]
    fixed = [(term, sign) for term, sign in terms if not term.is_vector]
    lead = fixed[0][1] if fixed else 1
    return added([*varying, (added([(term, sign * lead) for term, sign in fixed]), lead)])

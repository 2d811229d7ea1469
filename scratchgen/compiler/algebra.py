"""Cheaper algebra: gather like terms and constants, then pull out what the terms share."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, reduce
from typing import TypeAlias

from scratchgen.compiler.costs import FAST
from scratchgen.compiler.primitives import whole_power
from scratchgen.formula.nodes import ONE, ZERO, Node, Number, Op, is_op

# Factors with their exponents, and a sum of such products with their coefficients.
Product: TypeAlias = tuple[tuple[Node, int], ...]
Terms: TypeAlias = dict[Product, float]

# A change in the last place of their arguments can move these across a jump.
_DELICATE = ("floor", "ceil", "round", "digits", "mod", "<", ">", "==")


def cheaper(formula: Node) -> Node:
    """The same function in fewer blocks, up to rounding."""
    return _Algebra().tidied(formula)


class _Algebra:
    def __init__(self) -> None:
        self._terms = cache(self._terms_anew)
        self._written = cache(self._written_anew)
        self._sums: dict[Node, Terms] = {}  # the factors that are sums themselves
        self._rank: dict[Node, int] = {}  # by first sight, so that the result is repeatable

    def tidied(self, node: Node) -> Node:
        return self._write(self._terms(node))

    def _terms_anew(self, node: Node) -> Terms:
        match node:
            case Number(value):
                return {(): value} if value else {}
            case Op("neg", (u,)):
                return _scaled(self._terms(u), -1)
            case Op("+" | "-" as sign, (a, b)):
                right = _scaled(self._terms(b), 1 if sign == "+" else -1)
                return _gathered([*self._terms(a).items(), *right.items()])
            case Op("*", (a, b)):
                return self._times(self._terms(a), self._terms(b))
            case Op("/", (a, b)) if self._terms(b):
                product, coefficient = self._as_product(self._terms(b))
                inverse = tuple((factor, -exponent) for factor, exponent in product)
                return self._times(self._terms(a), {inverse: 1 / coefficient})
        if not is_op(node, *_DELICATE):
            node = node.with_children(tuple(map(self.tidied, node.children)))
        return {self._product([(node, 1)]): 1.0}

    def _times(self, left: Terms, right: Terms) -> Terms:
        for fixed, other in ((left, right), (right, left)):
            if fixed.keys() <= {()}:
                return _scaled(other, fixed.get((), 0))
        (first, a), (second, b) = self._as_product(left), self._as_product(right)
        return {self._product([*first, *second]): a * b}

    def _as_product(self, terms: Terms) -> tuple[Product, float]:
        if len(terms) == 1:
            return next(iter(terms.items()))
        shared = self._shared_factor(terms)
        if shared and all(_holds(product, shared) for product in terms):
            rest, coefficient = self._as_product(self._without(terms, shared))
            return self._product([shared, *rest]), coefficient
        node = self._write(terms)
        self._sums[node] = terms
        return self._product([(node, 1)]), 1.0

    def _product(self, factors: Iterable[tuple[Node, int]]) -> Product:
        exponents: Counter[Node] = Counter()
        for factor, exponent in factors:
            self._rank.setdefault(factor, len(self._rank))
            exponents[factor] += exponent
        ordered = sorted(exponents, key=self._rank.__getitem__)
        return tuple((factor, exponents[factor]) for factor in ordered if exponents[factor])

    def _shared_factor(self, terms: Terms) -> tuple[Node, int] | None:
        """The factor, above or below the line, that saves most by being pulled out."""
        counts = Counter((f, 1 if n > 0 else -1) for product in terms for f, n in product)
        repeated = (factor for factor, count in counts.items() if count > 1)
        return max(repeated, key=lambda f: (counts[f] - 1) * FAST.unshared(f[0]), default=None)

    def _without(self, terms: Terms, shared: tuple[Node, int]) -> Terms:
        inverse = shared[0], -shared[1]
        return {self._product([*product, inverse]): value for product, value in terms.items()}

    def _write(self, terms: Terms) -> Node:
        return self._written(tuple(terms.items()))

    def _written_anew(self, items: tuple[tuple[Product, float], ...]) -> Node:
        terms = dict(items)
        if len(terms) <= 1:
            return self._term(*items[0]) if terms else ZERO
        if shared := self._shared_factor(terms):
            having = {p: value for p, value in items if _holds(p, shared)}
            rest = [(p, value) for p, value in items if p not in having]
            product, coefficient = self._as_product(having)
            return self._write(_gathered([(product, coefficient), *rest]))
        sizes = Counter(abs(value) for product, value in items if product)
        size, count = sizes.most_common(1)[0]
        ways = [self._sum(terms)]
        if size != 1 and count > 1:
            ways.append(self._sum(_divided(terms, size)) * size)
        return min(ways, key=FAST.unshared)

    def _sum(self, terms: Terms) -> Node:
        # Start from a term that needs no minus block of its own.
        (product, value), *rest = sorted(terms.items(), key=lambda item: item[1] == -1)
        total = self._term(product, value)
        for product, value in rest:
            term = self._term(product, abs(value))
            total = total + term if value > 0 else total - term
        return total

    def _term(self, product: Product, coefficient: float) -> Node:
        return min(self._ways_to_scale(product, coefficient), key=FAST.unshared)

    def _ways_to_scale(self, product: Product, coefficient: float) -> Iterator[Node]:
        """A constant may cost nothing once it is moved into, or out of, a factor that is a sum."""
        yield _multiplied(product, coefficient)
        for index, (factor, exponent) in enumerate(product):
            if factor in self._sums and abs(exponent) == 1 and coefficient != 1:
                terms = self._sums[factor]
                inside = (
                    _scaled(terms, coefficient) if exponent > 0 else _divided(terms, coefficient)
                )
                if factor.depth < 12:  # each level of a long polynomial would be tried afresh
                    moved = (
                        *product[:index],
                        (self._write(inside), exponent),
                        *product[index + 1 :],
                    )
                    yield _multiplied(moved, 1)


def _multiplied(product: Product, coefficient: float) -> Node:
    above = [whole_power(factor, exponent) for factor, exponent in product if exponent > 0]
    below = [whole_power(factor, -exponent) for factor, exponent in product if exponent < 0]
    if coefficient != 1:
        above.append(Number(coefficient))
    top = reduce(lambda total, factor: total * factor, above) if above else ONE
    return reduce(lambda total, factor: total / factor, below, top)


def _holds(product: Product, shared: tuple[Node, int]) -> bool:
    return any(factor is shared[0] and exponent * shared[1] > 0 for factor, exponent in product)


def _scaled(terms: Terms, factor: float) -> Terms:
    return _gathered((product, value * factor) for product, value in terms.items())


def _divided(terms: Terms, divisor: float) -> Terms:
    return _gathered((product, value / divisor) for product, value in terms.items())


def _gathered(terms: Iterable[tuple[Product, float]]) -> Terms:
    totals: Terms = {}
    for product, value in terms:
        totals[product] = totals.get(product, 0) + value
    return {product: value for product, value in totals.items() if value}

"""Repairs for exponentials that overflow on the way to an ordinary result.

Scratch turns NaN into 0, so e^x / (1 + e^x) does not fail at x = 710: it is quietly wrong.
Each part of such a formula is written as mantissa × e^scale, with a mantissa that cannot overflow.
Scales then cancel in a ratio, and come out of a logarithm, before anything is computed. Which term
of a sum sets its scale depends on the sign of one exponent, so the result has a piece for each.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeAlias

from scratchgen.formula.nodes import ONE, ZERO, Node, Number, Op, is_op, op, walk

# A sum of formulas, each times its coefficient.
Scale: TypeAlias = dict[Node, float]


class Scaled(NamedTuple):
    mantissa: Node
    scale: Scale


def repaired(formula: Node) -> Node:
    """The same function, safe from ln(1 + e^u), ratios of exponentials and their kin."""

    @cache
    def repair(node: Node) -> Node:
        match node:  # the commonest case has a form with no pieces, which some will have typed
            case Op("ln", (Op("+", (Number(1), Op("exp", (u,))) | (Op("exp", (u,)), Number(1))),)):
                if is_op(u, "neg") and is_op(u.children[0], "abs"):
                    return op("ln", 1 + op("exp", repair(u)))
                return op("max", repair(u), 0) + op("ln", 1 + op("exp", -op("abs", repair(u))))
        if is_op(node, "*", "/", "ln", "log10", "sqrt") and (pivot := _pivot(node)):
            above, below = side(pivot, 1), side(pivot, -1)
            if above.is_trap(node) or below.is_trap(node):
                return op("if", op(">", pivot, 0), above.whole(node), below.whole(node))
        return node.with_children(tuple(map(repair, node.children)))

    @cache
    def side(pivot: Node, sign: int) -> _Side:
        return _Side(pivot, sign, repair)

    return repair(formula)


def _pivot(node: Node) -> Node | None:
    """What the innermost exponent is a multiple of."""
    exponents = (each.children[0] for each in walk(node) if is_op(each, "exp"))
    return next((term for u in exponents for term in _linear(u) if term is not ONE), None)


def _linear(node: Node) -> Scale:
    match node:
        case Number(value):
            return {ONE: value}
        case Op("neg", (u,)):
            return combined({}, _linear(u), -1)
        case Op("*", (Number(factor), u) | (u, Number(factor))):
            return combined({}, _linear(u), factor)
        case Op("/", (u, Number(divisor))) if divisor:
            return combined({}, _linear(u), 1 / divisor)
        case Op("+" | "-" as sign, (Number() as a, b) | (a, Number() as b)):
            return combined(_linear(a), _linear(b), 1 if sign == "+" else -1)
    return {node: 1}


def combined(first: Scale, second: Scale, factor: float) -> Scale:
    sums = {term: first.get(term, 0) + factor * second.get(term, 0) for term in first | second}
    return {term: coefficient for term, coefficient in sums.items() if coefficient}


class Scaling(ABC):
    """Splits formulas into mantissa and scale. `repair` is for the parts that have no scale."""

    def __init__(self, repair: Callable[[Node], Node]) -> None:
        self._repair = repair
        self._split = cache(self._split_anew)

    def whole(self, node: Node) -> Node:
        return self._over(self._split(node), {})

    @abstractmethod
    def _larger(self, first: Scale, second: Scale) -> Scale:
        """The scale of a sum whose terms have these."""

    def _split_anew(self, node: Node) -> Scaled:
        match node:
            case Op("exp", (u,)):
                scale = dict(_linear(u))
                return Scaled(op("exp", scale.pop(ONE, 0)), scale)
            case Op("neg", (u,)):
                return Scaled(-self._split(u).mantissa, self._split(u).scale)
            case Op("*" | "/" as sign, (a, b)):
                (top, upper), (bottom, lower) = self._split(a), self._split(b)
                scale = combined(upper, lower, 1 if sign == "*" else -1)
                return Scaled(op(sign, top, bottom), scale)
            case Op("^", (u, Number(power))):
                mantissa, scale = self._split(u)
                return Scaled(mantissa**power, combined({}, scale, power))
            case Op("sqrt", (u,)):
                mantissa, scale = self._split(u)
                return Scaled(op("sqrt", mantissa), combined({}, scale, 0.5))
            case Op("ln" | "log10" as logarithm, (u,)):
                mantissa, scale = self._split(u)
                shift = self._written(scale) / (op("ln", 10) if logarithm == "log10" else ONE)
                return Scaled(shift + op(logarithm, mantissa), {})
            case Op("+" | "-" as sign, (a, b)):
                left, right = self._split(a), self._split(b)
                scale = self._larger(left.scale, right.scale)
                return Scaled(op(sign, self._over(left, scale), self._over(right, scale)), scale)
        return Scaled(self._repair(node), {})

    def _over(self, value: Scaled, scale: Scale) -> Node:
        """The value divided by e^scale."""
        rest = combined(value.scale, scale, -1)
        return value.mantissa * op("exp", self._written(rest)) if rest else value.mantissa

    def _written(self, scale: Scale) -> Node:
        total: Node = ZERO
        for term, factor in scale.items():
            total += factor * self._repair(term)
        return total


class _Side(Scaling):
    """Rewrites formulas for where the pivot has one sign."""

    def __init__(self, pivot: Node, sign: int, repair: Callable[[Node], Node]) -> None:
        super().__init__(repair)
        self._pivot = pivot
        self._sign = sign

    def is_trap(self, node: Node) -> bool:
        """Whether Infinity would meet Infinity or 0, or a logarithm would meet either."""
        trends = [self._trend(self._split(child).scale) for child in node.children]
        if 0 in trends:
            return False
        if is_op(node, "*", "/"):
            return None in trends or (trends[0] == trends[1]) == is_op(node, "/")
        return True

    def _trend(self, scale: Scale) -> int | None:
        """1 if e^scale grows on this side, -1 if it shrinks, 0 if it is fixed, else None."""
        if scale.keys() - {self._pivot}:
            return None
        slope = scale.get(self._pivot, 0) * self._sign
        return (slope > 0) - (slope < 0)

    def _larger(self, first: Scale, second: Scale) -> Scale:
        trend = self._trend(combined(first, second, -1))
        if trend is None:
            return {op("max", self._written(first), self._written(second)): 1}
        return first if trend > 0 else second

"""What Scratch has no block for, said with what it has."""

import math
from functools import reduce

from scratchgen.formula.nodes import ONE, Node, Number, Op, is_op, op, rewrite

_MOST_MULTIPLIED = 64  # a higher whole power goes through exp and ln

# Hart's approximation 5666 (Computer Approximations, 1968) of the normal distribution's tail:
# e^(-z²/2) times a ratio of these polynomials, highest power first. It is off by 2e-16 at most.
_TAIL_TOP = (
    0.0352624965998911, 0.700383064443688, 6.37396220353165, 33.912866078383,
    112.079291497871, 221.213596169931, 220.206867912376,
)  # fmt: skip
_TAIL_BOTTOM = (
    0.0883883476483184, 1.75566716318264, 16.064177579207, 86.7807322029461,
    296.564248779674, 637.333633378831, 793.826512519948, 440.413735824752,
)  # fmt: skip


def with_exponentials(formula: Node) -> Node:
    """A fixed base to a varying power becomes `exp`, where the repairs will look for it."""

    def rule(node: Node) -> Node:
        match node:
            case Op("^", (Number(base), exponent)) if base > 0:
                return op("exp", math.log(base) * exponent)
        return node

    return rewrite(formula, rule)


def with_primitives(formula: Node) -> Node:
    return rewrite(formula, _primitive)


def whole_power(base: Node, exponent: int) -> Node:
    """By multiplication, which is right for a negative base too. The exponent is positive."""
    if exponent == 1:
        return base
    if exponent % 2:
        return whole_power(base, exponent - 1) * base
    half = whole_power(base, exponent // 2)
    return half * half


def _primitive(node: Node) -> Node:
    match node:
        case Op(">=" | "<=" | "!=" as sign, pair):
            return op("not", Op({">=": "<", "<=": ">", "!=": "=="}[sign], pair))
        case Op("not", (Op("not", (kept,)),)):
            return kept
        case Op("if", (Op("not", (condition,)), then, otherwise)):
            return op("if", condition, otherwise, then)
        case Op("min" | "max", (a, b)):
            a, b = (b, a) if isinstance(a, Number) else (a, b)
            return op("if", op(">" if is_op(node, "max") else "<", a, b), a, b)
        case Op("clamp", (u, Number(low), Number(high))) if low < high:
            return op("if", op("<", u, low), low, op("if", op(">", u, high), high, u))
        case Op("clamp", (u, bottom, top)):
            return _primitive(op("min", _primitive(op("max", u, bottom)), top))
        case Op("sign", (u,)):
            return op(">", u, 0) - op("<", u, 0)
        case Op("^", (base, exponent)):
            return _power(base, exponent)
        case Op("erf", (u,)):
            return _erf(u)
    return node


def _power(base: Node, exponent: Node) -> Node:
    if isinstance(exponent, Number):
        size = abs(exponent.value)
        if size <= _MOST_MULTIPLIED and size % 0.5 == 0:
            whole = whole_power(base, int(size)) if size >= 1 else ONE
            power = whole * op("sqrt", base) if size % 1 else whole
            return power if exponent.value > 0 else 1 / power
        if size % 1:
            return op("exp", exponent * op("ln", base))
    # A negative base has only whole powers, and the odd ones keep its sign.
    size_of_power = op("exp", exponent * op("ln", op("abs", base)))
    return size_of_power * (1 - 2 * op("mod", exponent, 2) * op("<", base, 0))


def _erf(u: Node) -> Node:
    z = op("abs", u) * math.sqrt(2)
    top, bottom = (
        reduce(lambda total, coefficient: total * z + coefficient, rest, ONE * first)
        for first, *rest in (_TAIL_TOP, _TAIL_BOTTOM)
    )
    return (1 - op("exp", z * z * -0.5) * top / bottom * 2) * (op(">", u, 0) * 2 - 1)

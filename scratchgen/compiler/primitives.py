"""What Scratch has no block for, said with what it has."""

import math

from scratchgen.formula.nodes import ONE, Node, Number, Op, is_op, op, rewrite
from scratchgen.formula.simplify import drop_trivia

_MOST_MULTIPLIED = 64  # a higher whole power goes through exp and ln

# Hart's approximation 5666 (Computer Approximations, 1968) gives 1 - erf(z/√2) as e^(-z²/2) times a
# ratio of polynomials. Here that ratio is in partial fractions, which read z half as often and
# cannot overflow: a / (z + b), plus three of a / (z + b + c / (z + d)). It is off by 2e-15 at most.
_FIRST_FRACTION = (22.132572570916185, 2.9609663057624274)
_FRACTIONS = (
    (-25.051669230606933, 3.4154980243139073, 1.0037204129308483, 2.447616274730951),
    (3.7864195708559363, 5.64785237304932, 11.181681834341948, 0.03456801565586895),
    (-0.06942369620996909, 19.505101026702057, 291.7645683425433, -14.148495514726626),
)


def with_exponentials(formula: Node) -> Node:
    """A fixed base to a varying power becomes `exp`, where the repairs will look for it."""

    def rule(node: Node) -> Node:
        match node:
            case Op("^", (Number(base), exponent)) if base > 0:
                return op("exp", drop_trivia(math.log(base) * exponent))
        return node

    return rewrite(formula, rule)


def with_primitives(formula: Node) -> Node:
    return rewrite(formula, _primitive)


def with_erf(formula: Node) -> Node:
    """Each of our approximations as the `erf` that it stands for."""

    def rule(node: Node) -> Node:
        match node:
            case Op("*", (_, Op("-", (Op("*", (Op(">", (signed, _)), _)), _)))):
                erf = op("erf", signed / math.sqrt(2))
                return erf if rewrite(_primitive(erf), drop_trivia) is node else node
        return node

    return rewrite(formula, rule)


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
    match u:
        case Op("/", (top, Number(divisor))) if divisor:  # mostly √2, which then cancels
            signed = top * (math.sqrt(2) / divisor)
        case _:
            signed = u * math.sqrt(2)
    z = op("abs", signed)
    ratio = _FIRST_FRACTION[0] / (z + _FIRST_FRACTION[1])
    for a, b, c, d in _FRACTIONS:
        ratio += a / (z + b + c / (z + d))
    return (1 - op("exp", z * z * -0.5) * ratio) * (op(">", signed, 0) * 2 - 1)

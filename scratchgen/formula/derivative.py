"""The rules of differentiation.

Each rule settles its own ties. Where several meet at one point,
`compiler/derivative_joins.py` mends the sum.
"""

from collections.abc import Callable

from scratchgen.formula.nodes import (
    CONDITIONS,
    ONE,
    STEPS,
    ZERO,
    Call,
    Node,
    Number,
    Op,
    is_op,
    op,
    rewrite,
    walk,
)
from scratchgen.formula.simplify import drop_trivia

# The derivative of f(u), given u and its derivative du.
_CHAIN_RULES: dict[str, Callable[[Node, Node], Node]] = {
    "neg": lambda u, du: -du,
    "abs": lambda u, du: op("if", op(">", u, 0), du, drop_trivia(-du)),
    "sqrt": lambda u, du: du / (2 * op("sqrt", u)),
    "exp": lambda u, du: du * op("exp", u),
    "ln": lambda u, du: du / u,
    "log10": lambda u, du: du / (u * op("ln", 10)),
    "sin": lambda u, du: du * op("cos", u),
    "cos": lambda u, du: -(du * op("sin", u)),
    "tan": lambda u, du: du * (1 + op("tan", u) ** 2),
    "atan": lambda u, du: du / (1 + u**2),
    "erf": lambda u, du: du * (2 / op("sqrt", op("pi"))) * op("exp", -(u**2)),
}


def differentiate(formula: Node, variable: Node, inline: Callable[[Call], Node]) -> Node:
    """The derivative. A call becomes a primed call where it can; `inline` opens the others."""
    slopes: dict[Node, Node] = {variable: ONE}

    def slope(root: Node) -> Node:
        for node in walk(root):
            if node not in slopes:
                slopes[node] = rewrite(rule(node), drop_trivia)
        return slopes[root]

    def rule(node: Node) -> Node:
        inner = [slopes[child] for child in node.children]
        if all(each is ZERO for each in inner) or is_op(node, *STEPS, *CONDITIONS):
            return ZERO
        match node:
            case Call(definition, False, arguments, keywords) if set(inner[1:]) <= {ZERO}:
                return inner[0] * Call(definition, True, arguments, keywords)
            case Call():
                return slope(inline(node))
            case Op("clamp", (u, low, high)):
                return slope(op("min", op("max", u, low), high))
        assert isinstance(node, Op)
        return slope(plain) if (plain := _root_of_square(node)) else _operator_rule(node, inner)

    return slope(formula)


def _root_of_square(node: Op) -> Node | None:
    """As a power of |u|. The chain rule would divide by a square that rounds to 0 before u does."""
    match node:
        case Op("sqrt", (square,)):
            power = 0.5
        case Op("^", (square, Number(power))) if power % 1:
            pass
        case _:
            return None
    match square:
        case Op("*", (u, v)) if u is v:
            return drop_trivia(op("abs", u) ** (2 * power))
        case Op("^", (u, Number(even))) if not even % 2:
            return drop_trivia(op("abs", u) ** (even * power))
    return None


def _operator_rule(node: Op, slopes: list[Node]) -> Node:
    if node.name in _CHAIN_RULES:
        return _CHAIN_RULES[node.name](node.arguments[0], slopes[0])
    if node.name == "if":
        return op("if", node.arguments[0], *slopes[1:])
    (u, v), (du, dv) = node.arguments, slopes
    match node.name:
        case "+" | "-":
            return op(node.name, du, dv)
        case "*":
            return du * v + u * dv
        case "/":
            return du / v if dv is ZERO else (du * v - u * dv) / v**2
        case "mod":
            return du - dv * op("floor", u / v)
        case "^" if dv is ZERO:
            return v * u ** (Number(v.value - 1) if isinstance(v, Number) else v - 1) * du
        case "^":
            return node * (dv * (ONE if is_op(u, "e") else op("ln", u)) + v * du / u)
    beats = ">" if node.name == "max" else "<"
    # At a tie the flat side wins, so max(0, x) and max(x, 0) both have slope 0 at 0.
    return op("if", op(beats, v, u), dv, du) if du is ZERO else op("if", op(beats, u, v), du, dv)

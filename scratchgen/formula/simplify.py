"""Tidying that leaves a formula recognisable: constants folded, zeros and ones dropped."""

from scratchgen.formula.exact import constant
from scratchgen.formula.nodes import ONE, ZERO, Node, Number, Op, is_op, op, rewrite


def simplify(formula: Node) -> Node:
    return rewrite(formula, lambda node: _folded(drop_trivia(node)))


def _folded(node: Node) -> Node:
    if isinstance(node, Op) and all(isinstance(child, Number) for child in node.arguments):
        value = constant(node)
        return node if value is None else Number(value)
    return node


def drop_trivia(node: Node) -> Node:
    """One step at the top of a node, with no rounding: fit for formulas that people will read."""
    match node:
        case Op("+", (Number(0), kept) | (kept, Number(0))) | Op("-", (kept, Number(0))):
            return kept
        case Op("*", (Number(1), kept) | (kept, Number(1))) | Op("/" | "^", (kept, Number(1))):
            return kept
        case Op("*", (Number(0), _) | (_, Number(0))) | Op("/", (Number(0), _)):
            return ZERO
        case Op("^", (_, Number(0))):
            return ONE
        case Op("-", (Number(0), u)) | Op("*", (Number(-1), u) | (u, Number(-1))):
            return drop_trivia(-u)
        case Op("neg", (Op("neg", (kept,)),)):
            return kept
        case Op("abs", (Op("neg", (u,)),)):
            return op("abs", u)
        case Op("neg", (Number(value),)):
            return Number(-value)
        case Op("+" | "-" as sign, (left, Op("neg", (right,)))):
            return op("-" if sign == "+" else "+", left, right)
        case Op("*" | "/" as sign, (left, Op("neg", (right,)))):
            return drop_trivia(-drop_trivia(op(sign, left, right)))
        case Op("if", (Number(holds), then, otherwise)):
            return then if holds else otherwise
        case Op("if", (_, then, otherwise)) if then is otherwise:
            return then
        case Op("and" | "or", (Number(holds), other) | (other, Number(holds))):
            return other if bool(holds) == is_op(node, "and") else Number(holds)
    return node

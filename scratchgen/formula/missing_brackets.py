"""Divisions that are legal as they stand, but where brackets were very likely left out."""

from scratchgen.formula.nodes import ONE, Node, Number, is_op, op


def cuts_exponent_short(power: Node) -> bool:
    """Before a slash: `x^1/2`, `e^-x^2/2`."""
    if not is_op(power, "^"):
        return False
    exponent = power.children[1]
    is_bell = is_op(exponent, "neg") and is_op(exponent.children[0], "^")
    return exponent in (ONE, Number(-1.0)) or is_bell


def cuts_divisor_short(quotient: Node, added: Node) -> bool:
    """`1/1+e^-x`, `x/x+1`, `1/e^-x+1`."""
    if not is_op(quotient, "/"):
        return False
    top, bottom = quotient.children
    is_exp = is_op(bottom, "exp") or (is_op(bottom, "^") and bottom.children[0] is op("e"))
    decays = is_exp and is_op(bottom.children[-1], "neg")
    return bottom in (ONE, top) or (decays and added is ONE)


def cuts_both_short(first: Node, quotient: Node, added: Node) -> bool:
    """`e^x-1/e^x+1`."""
    return is_op(quotient, "/") and quotient.children == (added, first)

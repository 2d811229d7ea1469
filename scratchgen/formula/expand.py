"""Opening calls, until a formula holds only built-in operations."""

from scratchgen.formula.derivative import differentiate
from scratchgen.formula.exact import constant
from scratchgen.formula.nodes import (
    TOO_DEEP,
    Call,
    Definition,
    Draw,
    Name,
    Node,
    Number,
    Op,
    is_op,
    op,
    rewrite,
    substitute,
    walk,
)
from scratchgen.support.errors import InputError

EXPANSION_LIMIT = 1500  # distinct operations in one function or derivative


def expand(formula: Node, *, computed: bool = False) -> Node:
    """The formula with every call opened, into its `computed as` form if that is asked for."""
    try:
        expanded = rewrite(
            formula,
            lambda node: _opened(node, computed) if isinstance(node, Call) else _kept_from_0(node),
        )
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    return within_limit(expanded)


def _kept_from_0(node: Node) -> Node:
    """1 - sigmoid(u) rounds to 0 in any precision. Where 0 is fatal, it becomes sigmoid(-u)."""
    if is_op(node, "ln", "log10", "/"):
        *others, last = node.children
        match last:
            case Op("-", (Number(1), Op("/", (Number(1), Op("+", (Number(1), small)))))):
                match small:
                    case Op("exp", (u,)) | Op("^", (Op("e"), u)):
                        return node.with_children((*others, 1 / (1 + op("exp", -u))))
    return node


def derivative_of(definition: Definition, *, computed: bool = False) -> Node:
    """The stated derivative, or else the derived one, with its calls still in it."""
    equation = definition.derivative or definition.function
    form = (computed and equation.computed) or equation.plain
    if definition.derivative:
        return form
    return differentiate(form, definition.variable, lambda call: _opened(call, computed))


def slope_of(formula: Node, name: Node) -> Node:
    """The derivative with respect to any name, of the forms that blocks compute."""
    return differentiate(formula, name, lambda call: _opened(call, True))


def default(definition: Definition, parameter: str) -> Node:
    """A parameter's default: the double that its formula comes to, or its random draw."""
    written = definition.parameters[parameter]
    return written if isinstance(written, Draw) else Number(constant(expand(written)) or 0.0)


def _opened(call: Call, computed: bool) -> Node:
    definition = call.definition
    given = dict(zip(call.keywords, call.arguments[1:], strict=True))
    values: dict[Node, Node] = {
        Name(name): given.get(name) or default(definition, name) for name in definition.parameters
    }
    values[definition.variable] = call.arguments[0]
    return within_limit(substitute(_body(definition, call.primed, computed), values))


def _body(definition: Definition, primed: bool, computed: bool) -> Node:
    key = primed, computed
    if key not in definition.expansions:
        function = (computed and definition.function.computed) or definition.function.plain
        definition.expansions[key] = None
        try:
            form = derivative_of(definition, computed=computed) if primed else function
            definition.expansions[key] = expand(form, computed=computed)
        finally:
            if definition.expansions[key] is None:
                del definition.expansions[key]
    body = definition.expansions[key]
    if body is None:
        raise InputError(f"{definition.name}' is defined in terms of itself.")
    return body


def within_limit(formula: Node) -> Node:
    if formula.size > EXPANSION_LIMIT and sum(1 for _ in walk(formula)) > EXPANSION_LIMIT:
        raise InputError(
            "This formula is too large once the functions that it uses are written out: "
            f"the limit is {EXPANSION_LIMIT:,} operations."
        )
    return formula

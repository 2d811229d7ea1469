"""From a formula of primitives to statements that compute it."""

import math
from collections.abc import Callable, Mapping

from scratchgen.compiler.costs import Costs
from scratchgen.compiler.names import Names
from scratchgen.formula.nodes import CONDITIONS, Node, Number, Op, is_op, walk
from scratchgen.scratch.builder import if_else, mathop
from scratchgen.scratch.tree import Block, Expression, Literal, Stack, Variable, block, stack

BLOCKS = {
    "+": "operator_add", "-": "operator_subtract", "*": "operator_multiply",
    "/": "operator_divide", "mod": "operator_mod", "round": "operator_round",
    "<": "operator_lt", ">": "operator_gt", "==": "operator_equals",
    "and": "operator_and", "or": "operator_or", "not": "operator_not",
}  # fmt: skip
MENU = {
    "abs": "abs", "floor": "floor", "ceil": "ceiling", "sqrt": "sqrt",
    "exp": "e ^", "ln": "ln", "log10": "log",
}  # fmt: skip
_COMPARISONS = ("<", ">", "==")

# `u mod HUGE` leaves a positive u alone. To a negative u it adds HUGE, in which u is rounded away,
# so a second `mod` gives 0. This is max(u, 0) for every u from 1e-123 to 1e183 in size.
HUGE = 1e200

Finish = Callable[[Expression], Block]


def lower(
    formula: Node, inputs: Mapping[Node, Expression], finish: Finish, names: Names, costs: Costs
) -> Stack:
    """Statements that end in `finish(value)`. Parts worth keeping go in variables."""
    kept = costs.worth_keeping(formula)
    in_order = (node for node in walk(formula) if node in kept)
    variables = {node: names.step(n) for n, node in enumerate(in_order, 1)}
    return _Lowering(inputs, variables).statements(formula, finish, set())


class _Lowering:
    def __init__(self, inputs: Mapping[Node, Expression], variables: dict[Node, Variable]) -> None:
        self._inputs = inputs
        self._variables = variables

    def statements(self, node: Node, finish: Finish, ready: set[Node]) -> Stack:
        """Compute the node itself. `ready` holds what is in its variable by now, and grows."""
        if not is_op(node, "if"):
            return stack(self._prepare(node.children, ready), finish(self._number(node)))
        condition, then, otherwise = node.children
        in_both = set(walk(then)).intersection(walk(otherwise), self._variables)
        needed = (condition, *(part for part in walk(then) if part in in_both))
        before = self._prepare(needed, ready)
        pieces = (self._piece(piece, finish, set(ready)) for piece in (then, otherwise))
        return stack(before, if_else(self._operand(condition), *pieces))

    def _piece(self, node: Node, finish: Finish, ready: set[Node]) -> Stack:
        if node in ready:
            return stack(finish(self._variables[node]))
        return self.statements(node, finish, ready)

    def _prepare(self, nodes: tuple[Node, ...], ready: set[Node]) -> Stack:
        """Fill the variables that these nodes will read."""
        filling: list[Stack] = []
        for node in nodes:
            if node not in self._variables:
                filling.append(self._prepare(node.children, ready))
            elif node not in ready:
                filling.append(self.statements(node, self._variables[node].set, ready))
                ready.add(node)
        return stack(filling)

    def _number(self, node: Node) -> Expression:
        """The node as a result, which must not be `true` or `false`."""
        value = self._expression(node)
        return value + 0 if is_op(node, *CONDITIONS) else value

    def _operand(self, node: Node, *, is_cast: bool = False) -> Expression:
        if node in self._variables:
            return self._variables[node]
        if is_cast and is_op(node, "number"):  # the block that takes it turns NaN into 0 anyway
            return self._operand(node.children[0])
        return self._expression(node)

    def _expression(self, node: Node) -> Expression:
        if not isinstance(node, Op):
            return Literal(node.value) if isinstance(node, Number) else self._inputs[node]
        is_cast = node.name not in _COMPARISONS
        operands = [self._operand(child, is_cast=is_cast) for child in node.arguments]
        if node.name in BLOCKS:
            return block(BLOCKS[node.name], *operands)
        u = operands[0]
        match node.name:
            case "neg":
                return 0 - u
            case "number":
                return u + 0
            case "digits":
                return block("operator_length", mathop("floor", u))
            case "sin" | "cos" | "tan":
                return mathop(node.name, u * math.degrees(1))
            case "atan":
                return mathop("atan", u) * math.radians(1)
            case "max" | "min":  # with 0: the only ones that the optimiser makes
                huge = HUGE if node.name == "max" else -HUGE
                return u % huge % huge
        return mathop(MENU[node.name], u)

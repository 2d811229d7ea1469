"""The formula that some generated statements compute: `lower`, the other way round."""

import math
from collections.abc import Callable

from scratchgen.compiler.lower import BLOCKS, MENU
from scratchgen.formula.nodes import Node, Number, op
from scratchgen.formula.simplify import simplify
from scratchgen.scratch.cast import to_number
from scratchgen.scratch.tree import Block, Expression, Literal, Stack, Variable

_OPERATORS = {opcode: name for name, opcode in BLOCKS.items()}
_FUNCTIONS = {choice: name for name, choice in MENU.items()}
_RESULT = ""  # no variable has this name


class Unreadable(Exception):
    """The statements do something that generated ones never do."""


def read_back(body: Stack, given: Callable[[Expression], Node | None]) -> Node:
    """What is stored last. `given` knows x, and any variable that is read before it is set."""

    def run(statements: Stack, held: dict[str, Node]) -> dict[str, Node]:
        for each in statements:
            match each.opcode, each.fields.get("VARIABLE"):
                case "data_setvariableto", Variable(name):
                    held[name] = held[_RESULT] = value(each.inputs.get("VALUE"), held)
                case "data_addtolist", _:
                    held[_RESULT] = value(each.inputs.get("ITEM"), held)
                case "control_if_else", _:
                    held = branch(each, held)
                case _:
                    raise Unreadable
        return held

    def branch(block: Block, held: dict[str, Node]) -> dict[str, Node]:
        holds = simplify(value(block.inputs.get("CONDITION"), held))
        ways = [block.branches.get(slot, ()) for slot in ("SUBSTACK", "SUBSTACK2")]
        if isinstance(holds, Number):
            return run(ways[not holds.value], held)
        then, otherwise = (run(way, dict(held)) for way in ways)
        return {key: op("if", holds, then[key], otherwise[key]) for key in then.keys() & otherwise}

    def value(node: Expression | None, held: dict[str, Node]) -> Node:
        if isinstance(node, Literal) and math.isfinite(number := to_number(node.value)):
            return Number(number)
        if isinstance(node, Variable) and node.name in held:
            return held[node.name]
        if node is not None and (known := given(node)):
            return known
        if not isinstance(node, Block):
            raise Unreadable
        return _operation(node, [value(node.inputs[slot], held) for slot in sorted(node.inputs)])

    if _RESULT not in (found := run(body, {})):
        raise Unreadable
    return simplify(found[_RESULT])


def _operation(block: Block, operands: list[Node]) -> Node:
    name = _OPERATORS.get(block.opcode)
    match block.opcode, block.fields.get("OPERATOR"), operands:
        case _ if name and len(operands) == (1 if name in ("not", "round") else 2):
            return op(name, *operands)
        case "operator_length", _, [u]:
            return op("digits", u)
        case "operator_mathop", "sin" | "cos" | "tan" as angle, [u]:
            return op(angle, u * math.radians(1))
        case "operator_mathop", "atan", [u]:
            return op("atan", u) * math.degrees(1)
        case "operator_mathop", str(choice), [u] if choice in _FUNCTIONS:
            return op(_FUNCTIONS[choice], u)
    raise Unreadable

"""From a script's tree of blocks to the IR."""

from collections.abc import Callable, Mapping

from scratchgen.program import ir
from scratchgen.program.ir import Node, Op, Opaque, constant, read
from scratchgen.program.kinds import kind_of
from scratchgen.program.symbols import Place, Routine
from scratchgen.scratch import cast
from scratchgen.scratch.effects import Kind
from scratchgen.scratch.tree import Block, Expression, List, Literal, Message, Stack, Variable

_Cast = Callable[[Node], Node]
_BLANK = constant("")
_MISSING = constant("undefined")  # what JavaScript makes of an input that is not in the file


def as_number(node: Node) -> Node:
    if node.op is Op.CONSTANT:
        return constant(cast.to_number(node.data))
    return node if kind_of(node) is Kind.NUMBER else Node(Op.NUMBER, (node,))


def as_text(node: Node) -> Node:
    if node.op is Op.CONSTANT:
        return constant(cast.to_text(node.data))
    return node if kind_of(node) in Kind.TEXT else Node(Op.TEXT, (node,))


def as_truth(node: Node) -> Node:
    if node is _MISSING:
        return constant(False)
    return node if kind_of(node) is Kind.BOOLEAN else Node(Op.TRUTH, (node,))


def _as_compared(node: Node) -> Node:
    """Typed text such as "0.5" compares with everything just as its number does."""
    if node.op is Op.CONSTANT and isinstance(node.data, str):
        amount = cast.parse_number(node.data)
        if amount is not None and cast.to_text(amount) == node.data:
            return constant(amount)
    return node


def _as_it_is(node: Node) -> Node:
    return node


_NUMBERS = {"NUM1": as_number, "NUM2": as_number}
_COMPARED = {"OPERAND1": _as_compared, "OPERAND2": _as_compared}
_TRUTHS = {"OPERAND1": as_truth, "OPERAND2": as_truth}
_TEXTS = {"STRING1": as_text, "STRING2": as_text}
# The blocks that are one operation each, with the cast of each input.
_INPUTS: dict[Op, Mapping[str, _Cast]] = {
    **dict.fromkeys((Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE, Op.MODULO), _NUMBERS),
    **dict.fromkeys((Op.LESS, Op.GREATER, Op.EQUAL), _COMPARED),
    **dict.fromkeys((Op.AND, Op.OR), _TRUTHS),
    **dict.fromkeys((Op.JOIN, Op.CONTAINS), _TEXTS),
    Op.NOT: {"OPERAND": as_truth},
    Op.ROUND: {"NUM": as_number},
    Op.RANDOM: {"FROM": _as_it_is, "TO": _as_it_is},
    Op.LENGTH: {"STRING": as_text},
    Op.LETTER: {"LETTER": as_number, "STRING": as_text},
    Op.WAIT_UNTIL: {"CONDITION": as_truth},
    Op.RETURN: {"VALUE": _as_it_is},
}
_LIST_INPUTS: dict[Op, Mapping[str, _Cast]] = {
    Op.COUNT: {},
    Op.CONTENTS: {},
    Op.CLEAR: {},
    Op.ITEM: {"INDEX": _as_compared},
    Op.DELETE: {"INDEX": _as_compared},
    Op.REPLACE: {"INDEX": _as_compared, "ITEM": _as_it_is},
    Op.INSERT: {"INDEX": _as_compared, "ITEM": _as_it_is},
    Op.FIND: {"ITEM": _as_compared},
    Op.APPEND: {"ITEM": _as_it_is},
}
_SIMPLE = {op.value: (op, casts) for op, casts in _INPUTS.items()}
_ON_LISTS = {op.value: (op, casts) for op, casts in _LIST_INPUTS.items()}


class DamagedBlock(Exception):
    """A block without the variable or list that it works on."""


class Lowering:
    def __init__(self, routine: Routine) -> None:
        self._routine = routine

    def stack(self, blocks: Stack) -> Node:
        return ir.sequence(*[self._block(block) for block in blocks])

    def input(self, block: Block, slot: str) -> Node:
        content = block.inputs.get(slot) or block.fields.get(slot)
        if content is None:
            return _MISSING
        return constant(content) if isinstance(content, str) else self._value(content)

    def _value(self, tree: Expression) -> Node:
        if isinstance(tree, Block):
            return self._block(tree)
        if isinstance(tree, Literal):
            value = tree.value
            return constant(value if isinstance(value, str | bool) else cast.to_double(value))
        if isinstance(tree, Message):
            return constant(self._routine.sprite.message(tree))
        assert isinstance(tree, Variable | List)
        place = self._routine.sprite.place(tree)
        return Node(Op.CONTENTS if place.is_list else Op.READ, (), place)

    def _block(self, block: Block) -> Node:
        if simple := _SIMPLE.get(block.opcode):
            return Node(simple[0], self._inputs(block, simple[1]), None, block)
        if on_list := _ON_LISTS.get(block.opcode):
            return self._on_list(block, *on_list)
        match block.opcode:
            case "argument_reporter_string_number" | "argument_reporter_boolean":
                place = self._routine.place(block)
                return Node(Op.READ, (), place, block) if place else constant(0.0)
            case "data_setvariableto":
                return Node(Op.SET, (self.input(block, "VALUE"),), self._place(block), block)
            case "data_changevariableby":
                place = self._place(block)
                terms = as_number(read(place)), as_number(self.input(block, "VALUE"))
                return Node(Op.SET, (Node(Op.ADD, terms, None, block),), place, block)
            case "operator_mathop":
                name = str(block.fields.get("OPERATOR")).lower()
                return Node(Op.FUNCTION, (as_number(self.input(block, "NUM")),), name, block)
            case "data_listcontainsitem":
                found = self._on_list(block, Op.FIND, _LIST_INPUTS[Op.FIND])
                return Node(Op.GREATER, (found, constant(0.0)), None, block)
            case "procedures_call":
                return self._call(block)
            case "control_stop" if block.fields.get("STOP_OPTION") == "this script":
                return Node(Op.RETURN, (_BLANK,), None, block)
        return self._control(block) or self._opaque(block)

    def _control(self, block: Block) -> Node | None:
        def body(slot: str = "SUBSTACK") -> Node:
            return self.stack(block.branches.get(slot, ()))

        def condition() -> Node:
            return as_truth(self.input(block, "CONDITION"))

        match block.opcode:
            case "control_if" | "control_if_else":
                otherwise = body("SUBSTACK2") if block.opcode == Op.IF.value else ir.NOTHING
                return Node(Op.IF, (condition(), body(), otherwise), None, block)
            case "control_all_at_once":
                return Node(Op.IF, (ir.TRUE, body(), ir.NOTHING), None, block)
            case "control_repeat":
                times = Node(Op.ROUND, (as_number(self.input(block, "TIMES")),))
                return Node(Op.REPEAT, (times, body()), None, block)
            case "control_forever":
                return Node(Op.WHILE, (ir.TRUE, body()), None, block)
            case "control_while":
                return Node(Op.WHILE, (condition(), body()), None, block)
            case "control_repeat_until":
                return Node(Op.WHILE, (Node(Op.NOT, (condition(),)), body()), None, block)
            case "control_for_each":
                turn = Place("turn", is_local=True, holds=Kind.NUMBER)
                more = Node(Op.LESS, (read(turn), as_number(self.input(block, "VALUE"))))
                count = ir.increase(turn, constant(1.0)), ir.assign(self._place(block), read(turn))
                loop = Node(Op.WHILE, (more, ir.sequence(*count, body())), None, block)
                return ir.sequence(ir.assign(turn, constant(0.0)), loop)
        return None

    def _inputs(self, block: Block, casts: Mapping[str, _Cast]) -> tuple[Node, ...]:
        return tuple([convert(self.input(block, slot)) for slot, convert in casts.items()])

    def _on_list(self, block: Block, op: Op, casts: Mapping[str, _Cast]) -> Node:
        place, operands = self._place(block, "LIST"), self._inputs(block, casts)
        if op is Op.DELETE and operands[0] == constant("all"):
            return Node(Op.CLEAR, (), place, block)
        if op is Op.ITEM or op is Op.REPLACE:
            index = Node(Op.COUNT, (), place) if operands[0].data == "last" else operands[0]
            operands = (Node(Op.POSITION, (index,), place), *operands[1:])
        return Node(op, operands, place, block)

    def _call(self, block: Block) -> Node:
        if (callee := self._routine.sprite.callee(block)) is None:
            return Node(Op.CONSTANT, (), "", block)  # Scratch skips it
        defaults = iter(callee.signature.argument_defaults)
        arguments = [
            self._value(block.inputs.get(place.id or "", Literal(next(defaults, "undefined"))))
            for place in callee.parameters
        ]
        return Node(Op.CALL, tuple(arguments), callee, block)

    def _opaque(self, block: Block) -> Node:
        """A menu of variables or lists gives the id. An unknown block's branches are left out."""
        operands = {slot: self._value(tree) for slot, tree in block.inputs.items()}
        for slot, choice in block.fields.items():
            place = self._routine.place(choice)
            operands[slot] = constant(place.id or place.name) if place else self.input(block, slot)
        opaque = Opaque(block.opcode, tuple(operands))
        return Node(Op.BLOCK, tuple(operands.values()), opaque, block)

    def _place(self, block: Block, field: str = "VARIABLE") -> Place:
        if place := self._routine.place(block.fields.get(field)):
            return place
        raise DamagedBlock(block)

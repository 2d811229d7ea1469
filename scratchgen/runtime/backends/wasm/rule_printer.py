"""Values and commands as calls of Scratch's rules, which are right for anything at all."""

from scratchgen.program.ir import Node, Op
from scratchgen.program.symbols import Place
from scratchgen.runtime import operation_rules
from scratchgen.runtime.backends.wasm import layout
from scratchgen.runtime.backends.wasm.binary import access, f64, i32, op, store
from scratchgen.runtime.backends.wasm.call_linking import Library
from scratchgen.runtime.backends.wasm.frames import CallFrame
from scratchgen.runtime.backends.wasm.memory import Memory
from scratchgen.runtime.backends.wasm.python_subset import Code, Signature, logic
from scratchgen.runtime.passes.plan import Flow
from scratchgen.scratch.cast import to_units

VALUES, NUMBERS = op("local.get", 0), op("local.get", 1)  # a function's two frames
_SMALLER_THAN_A_CALL = frozenset({Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE})


def end(status: int) -> bytes:
    return i32(status) + op("return")


def returning(value: Code) -> bytes:
    return store(layout.RESULT, value.converted("Value")) + end(layout.RETURNED)


class RulePrinter:
    """For the functions of one plan."""

    def __init__(self, library: Library, memory: Memory, frame: CallFrame) -> None:
        self.library, self.memory, self._frame = library, memory, frame

    def value(self, node: Node) -> Code:
        return self.applied(node, [self.value(each) for each in node.args])

    def compact(self, node: Node) -> Code:
        """For what is seldom run: calls are far less to compile."""
        operands = [self.compact(each) for each in node.args]
        return self.applied(node, operands, 0 if node.op in _SMALLER_THAN_A_CALL else None)

    def count(self, node: Node) -> bytes:
        """Of steps or turns, as a whole number."""
        if node.op is Op.CONSTANT:
            return i32(int(node.data))
        return self.value(node).code + op("i32.trunc_sat_f64_s")

    def command(self, node: Node) -> bytes:
        if node.op is Op.SET:
            return self.write(node.data, self.compact(node.args[0]).converted("Value"))
        code, type_ = self.compact(node)
        return code + op("drop") * (type_ != "None")

    def applied(self, node: Node, operands: list[Code], first_local: int | None = 0) -> Code:
        kind = node.op
        if kind is Op.READ:
            return Code(self.read(node.data), "Value")
        if kind is Op.CONSTANT:
            return self._constant(node.data)
        if kind is Op.AND or kind is Op.OR:
            return logic(kind is Op.AND, operands)
        if kind is Op.NOT:
            return Code(operands[0].converted("bool") + op("i32.eqz"), "bool")
        if kind is Op.NUMBER and operands[0].type == "float":
            return self.library.named("not_nan", first_local)(*operands)
        if kind is Flow.PRIMITIVE:
            signature = Signature(("Value",) * len(operands), "Value")
            return self.library.host(node.data, signature)(*operands)
        rule = self.library.rule(operation_rules.rule_of(node), first_local)
        return rule(*self._list_of(node), *operands)

    def read(self, place: Place) -> bytes:
        base, offset = self._slot(place)
        return base + access("f64.load", offset)

    def write(self, place: Place, value: bytes) -> bytes:
        base, offset = self._slot(place)
        return base + value + access("f64.store", offset)

    def _list_of(self, node: Node) -> list[Code]:
        is_list = isinstance(node.data, Place)
        return [Code(i32(self.memory.address(node.data)), "Items")] if is_list else []

    def _constant(self, value: object) -> Code:
        if isinstance(value, str):
            return Code(i32(self.library.text_at(to_units(value))), "str")
        assert isinstance(value, float | bool)
        return Code(i32(value), "bool") if isinstance(value, bool) else Code(f64(value), "float")

    def _slot(self, place: Place) -> tuple[bytes, int]:
        if not place.is_local:
            return i32(0), self.memory.address(place)
        if place in self._frame.numbers:
            return NUMBERS, self._frame.numbers[place]
        return VALUES, self._frame.values[place]

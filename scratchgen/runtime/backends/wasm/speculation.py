"""Arithmetic on variables and list items with no test on the way, and so with no branch.

Text, a missing item and an index that is not whole all give NaN, which spreads to the result. So a
result that is a number is the one that the rules give, and only a NaN needs them.
"""

from collections.abc import Callable

from scratchgen.program.ir import Node, Op, Operation
from scratchgen.program.symbols import Place
from scratchgen.runtime.backends.wasm import layout
from scratchgen.runtime.backends.wasm.binary import (
    F64,
    I32,
    Module,
    access,
    f64,
    i32,
    load,
    op,
    when,
)
from scratchgen.runtime.backends.wasm.intrinsics import UNBOXING

ARITHMETIC: dict[Operation, bytes] = {
    Op.ADD: op("f64.add"),
    Op.SUBTRACT: op("f64.sub"),
    Op.MULTIPLY: op("f64.mul"),
    Op.DIVIDE: op("f64.div"),
}
_DOUBLE, _INT = (Module.scratch(Module.SCRATCH - 1, type_) for type_ in (F64, I32))
_GET_DOUBLE, _GET_INT = op("local.get", _DOUBLE), op("local.get", _INT)
_FAR_OUTSIDE, _LARGEST_OFFSET = -(2**30), 2**20
# Adding this leaves a whole number in the low bits, which is quicker than the instruction for it.
_WHOLE = (
    op("local.tee", _DOUBLE) + f64(1.5 * 2**52) + op("f64.add") + UNBOXING + op("local.tee", _INT)
    + i32(_FAR_OUTSIDE) + _GET_INT + op("f64.convert_i32_s") + _GET_DOUBLE + op("f64.eq select")
)  # fmt: skip


class Speculation:
    def __init__(self, read: Callable[[Place], bytes], header: Callable[[Place], int]) -> None:
        self._read, self._header = read, header

    def number(self, node: Node, careful: Callable[[], bytes]) -> bytes | None:
        """None if the node holds anything else than arithmetic."""
        if (raw := self._raw(node)) is None:
            return None
        is_number = raw + op("local.tee", _DOUBLE) + _GET_DOUBLE + op("f64.eq")
        return when(is_number, _GET_DOUBLE, careful(), F64)

    def position(self, node: Node, careful: Callable[[], bytes]) -> bytes | None:
        if (place := self._place(node)) is None:
            return None
        return when(place + op("local.tee", _INT), _GET_INT, careful(), I32)

    def _raw(self, node: Node) -> bytes | None:
        kind = node.op
        if kind is Op.NUMBER:
            return self._raw(node.args[0])
        if kind is Op.READ:
            return self._read(node.data)
        if kind is Op.CONSTANT:
            return f64(node.data) if type(node.data) is float else None
        if kind is Op.COUNT:
            return self._field(node, layout.COUNT) + i32(1) + op("i32.sub f64.convert_i32_s")
        if kind is Op.ITEM and (place := self._place(node.args[0])):
            start = self._field(node, layout.ITEMS)
            return start + place + i32(3) + op("i32.shl i32.add") + access("f64.load")
        if kind in ARITHMETIC:
            left = self._raw(node.args[0])
            right = left and self._raw(node.args[1])
            return left + right + ARITHMETIC[kind] if left and right else None
        return None

    def _place(self, position: Node) -> bytes | None:
        """0, where the blank item is, unless the index is a whole number within the list."""
        if (index := self._whole(position.args[0])) is None:
            return None
        is_within = _GET_INT + self._field(position, layout.COUNT) + op("i32.lt_u")
        return index + op("local.tee", _INT) + i32(0) + is_within + op("select")

    def _whole(self, index: Node) -> bytes | None:
        """The items at `i + 1`, `i + 2` and so on share one conversion."""
        if index.op is Op.NUMBER:
            return self._whole(index.args[0])
        if index.op is Op.COUNT:
            return self._field(index, layout.COUNT) + i32(1) + op("i32.sub")
        if _is_offset(index):
            return i32(int(index.data))
        if index.op is Op.ADD:
            for offset, base in (index.args, index.args[::-1]):
                if _is_offset(offset) and base.op is not Op.ADD and (start := self._whole(base)):
                    return start + i32(int(offset.data)) + op("i32.add")
        raw = self._raw(index)
        return raw and raw + _WHOLE

    def _field(self, node: Node, offset: int) -> bytes:
        return load(self._header(node.data) + offset, "i32")


def _is_offset(node: Node) -> bool:
    is_number = node.op is Op.CONSTANT and type(node.data) is float
    return is_number and abs(node.data) < _LARGEST_OFFSET and node.data.is_integer()

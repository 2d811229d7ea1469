"""Values, on the guess that numbers are numbers and that indexes are whole and within their lists.

NaN spreads through arithmetic, so one test of the result does for all the casts on the way.
Where a guess fails the code *misses*, having changed nothing.
"""

import math
from collections.abc import Iterable

from scratchgen.program.ir import Node, Op, Operation
from scratchgen.program.kinds import kind_of
from scratchgen.program.symbols import Place
from scratchgen.runtime.backends.wasm.binary import I32, I64, access, f64, i32, i64, op
from scratchgen.runtime.backends.wasm.indexes import Sum, Terms, as_sum, place_in_list
from scratchgen.runtime.backends.wasm.python_subset import Code
from scratchgen.runtime.backends.wasm.views import Views
from scratchgen.runtime.vm import values
from scratchgen.scratch.effects import Kind

_ARITHMETIC: dict[Operation, bytes] = {
    Op.ADD: op("f64.add"), Op.SUBTRACT: op("f64.sub"),
    Op.MULTIPLY: op("f64.mul"), Op.DIVIDE: op("f64.div"),
}  # fmt: skip
_COMPARISONS: dict[Operation, bytes] = {
    Op.LESS: op("f64.lt"), Op.GREATER: op("f64.gt"), Op.EQUAL: op("f64.eq"),
}  # fmt: skip
_READS = (Op.READ, Op.ITEM)
_FROM_WHOLE = op("f64.convert_i64_s")


class Speculation:
    def __init__(self, views: Views) -> None:
        self._views, self._rules = views, views.rules
        # For items of one list whose indexes differ by a constant: the least and the greatest of
        # those, and once they have been checked, the local with the address of the first.
        self._spans: dict[tuple[Place, Terms], tuple[int, int]] = {}
        self._addresses: dict[tuple[Place, Terms], int] = {}
        self._nesting = 0

    def begin(self, operands: Iterable[Node]) -> None:
        """These come next, and each of them will be worked out."""
        self._spans, self._addresses, pending = {}, {}, list(operands)
        while pending:
            node = pending.pop()
            if node.op is Op.POSITION:
                terms, offset = place_in_list(node)
                least, greatest = self._spans.get((node.data, terms), (offset, offset))
                self._spans[node.data, terms] = min(least, offset), max(greatest, offset)
                pending += [term for term, _ in terms]
            else:
                pending += node.args[:1] if node.op is Op.AND or node.op is Op.OR else node.args

    def value(self, node: Node) -> Code:
        kind, args = node.op, node.args
        if kind is Op.ITEM:
            address, offset = self.address(args[0])
            return Code(address + access("f64.load", offset), "Value")
        if kind in _ARITHMETIC or kind is Op.NUMBER or kind is Op.COUNT:
            return Code(self._number(node), "float")
        if kind is Op.READ and node.data.holds is Kind.NUMBER:
            return Code(self.view(node), "float")
        if kind in _COMPARISONS and all(map(self._is_numeric, args)):
            return Code(self._number(args[0]) + self._number(args[1]) + _COMPARISONS[kind], "bool")
        if kind is Op.AND or kind is Op.OR:
            return self._rules.applied(node, [self.value(args[0]), self._unless_decided(args[1])])
        return self._rules.applied(node, [self.value(each) for each in args])

    def view(self, node: Node) -> bytes:
        """The number that it is or spells. It may be NaN instead."""
        kind, views = node.op, self._views
        if kind is Op.READ:
            return views.get(node.data) + _FROM_WHOLE * (node.data in views.wholes)
        if kind is Op.CONSTANT:
            return f64(values.numeric(node.data))
        if kind is Op.COUNT:
            return self._term(node) + _FROM_WHOLE
        if kind is Op.NUMBER:
            (inner,) = node.args
            if self._is_numeric(inner):
                return self.view(inner)
            return self._rules.applied(node, [self.value(inner)]).code
        if kind in _ARITHMETIC:
            if (kind is Op.ADD or kind is Op.SUBTRACT) and (whole := self.known_whole(node)):
                return self.whole(whole) + _FROM_WHOLE
            return self.view(node.args[0]) + self.view(node.args[1]) + _ARITHMETIC[kind]
        return self.view_of(self.value(node), node)

    def view_of(self, value: Code, node: Node) -> bytes:
        if value.type == "bool":
            return value.code + op("f64.convert_i32_s")
        if value.type == "float":
            return value.code
        return self._views.spelled(value.converted("Value"), self._guess(node))

    def known_whole(self, node: Node) -> Sum | None:
        """If nothing in it needs a test."""
        if not self._is_whole(node):
            return None
        found = as_sum(node)
        return found if all(term.op in (Op.READ, Op.COUNT) for term, _ in found.terms) else None

    def whole(self, whole: Sum) -> bytes:
        code = i64(whole.offset)
        for term, is_added in whole.terms:
            code += self._term(term) + op("i64.add" if is_added else "i64.sub")
        return code

    def address(self, position: Node) -> tuple[bytes, int]:
        """Of an item, in two parts that are to be added."""
        views, items = self._views, position.data
        terms, offset = place_in_list(position)
        least, greatest = self._spans[items, terms]
        if (items, terms) in self._addresses:
            return op("local.get", self._addresses[items, terms]), 8 * (offset - least + 1)
        before, is_outside = views.local("before", I64), op("local.get", views.length(items))
        is_outside += op("i64.ge_u")
        code = views.miss_if(
            self.whole(Sum(terms, least - 1)) + op("local.tee", before) + is_outside
        )
        if greatest > least:
            last = op("local.get", before) + i64(greatest - least) + op("i64.add")
            code += views.miss_if(last + is_outside)
        local = views.local(("address", self._nesting, len(self._addresses)), I32)
        self._addresses[items, terms] = local
        code += item_address(views.start(items), before) + op("local.tee", local)
        return code, 8 * (offset - least + 1)

    def _number(self, node: Node) -> bytes:
        view = self.view(node)
        return view if self._is_never_nan(node) else self._views.checked(view)

    def _term(self, node: Node) -> bytes:
        if node.op is Op.COUNT:
            return op("local.get", self._views.length(node.data))
        if node.op is Op.READ and node.data in self._views.wholes:
            return self._views.get(node.data)
        return self._views.whole(self.view(node))

    def _unless_decided(self, node: Node) -> Code:
        outer = self._spans, self._addresses
        self._views.depth += 1
        self._nesting += 1
        self.begin([node])
        code = self.value(node)
        self._views.depth -= 1
        self._nesting -= 1
        self._spans, self._addresses = outer
        return code

    def _guess(self, node: Node) -> Kind:
        return self._views.guess(node.data) if node.op in _READS else kind_of(node)

    def _is_numeric(self, node: Node) -> bool:
        kind = self._guess(node)
        return Kind.WORD not in kind and (node.op in _READS or Kind.BLANK not in kind)

    def _is_whole(self, node: Node) -> bool:
        kind = node.op
        if kind is Op.READ:
            return node.data in self._views.wholes
        if kind is Op.NUMBER or kind is Op.ADD or kind is Op.SUBTRACT:
            return all(map(self._is_whole, node.args))
        return kind is Op.COUNT or kind is Op.CONSTANT

    def _is_never_nan(self, node: Node) -> bool:
        if node.op is Op.CONSTANT:
            return not math.isnan(values.numeric(node.data))
        if node.op is Op.NUMBER or node.op in _ARITHMETIC:
            follows = kind_of(node) is Kind.NUMBER and all(map(self._is_never_nan, node.args))
            return follows or bool(self.known_whole(node))
        return kind_of(node) is Kind.NUMBER or bool(self.known_whole(node))


def item_address(start: bytes, place: int) -> bytes:
    """`place` is a local."""
    return start + op("local.get", place) + op("i32.wrap_i64") + i32(3) + op("i32.shl i32.add")

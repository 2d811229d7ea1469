"""Which sorts of value an expression can give, and a variable or list can hold."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from scratchgen.program.ir import Node, Op, Operation, nodes
from scratchgen.program.symbols import Place, Routine
from scratchgen.scratch import cast
from scratchgen.scratch.effects import EFFECTS, Kind, State, effects_of
from scratchgen.scratch.tree import Value

_RETURNS: dict[Operation, Kind] = {
    **{op: EFFECTS[op.value].returns for op in Op if op.value in EFFECTS},
    Op.NUMBER: Kind.NUMBER,
    Op.POSITION: Kind.NUMBER,
    Op.TEXT: Kind.TEXT,
    Op.TRUTH: Kind.BOOLEAN,
}
_NEVER_NAN = frozenset({"abs", "floor", "ceiling", "atan", "e ^", "10 ^"})
_SUMS, _PRODUCTS = (Op.ADD, Op.SUBTRACT), (Op.MULTIPLY, Op.DIVIDE)
_STORES = frozenset({Op.SET, Op.APPEND, Op.REPLACE, Op.INSERT})


def kind_of_value(value: Value) -> Kind:
    if isinstance(value, bool):
        return Kind.BOOLEAN
    if not isinstance(value, str):
        return Kind.NUMBER if value == value else Kind.NAN
    if cast.is_blank(value):
        return Kind.BLANK
    return Kind.WORD if cast.parse_number(value) is None else Kind.NUMERAL


def kind_of(node: Node) -> Kind:
    """What holds whatever the project's variables and lists contain."""
    op = node.op
    kind = _RETURNS.get(op)
    if kind is Kind.DOUBLE:
        return Kind.NUMBER if _is_never_nan(node) else kind
    if op is Op.READ:
        holds: Kind = node.data.holds
        return holds
    if op is Op.CONSTANT:
        return kind_of_value(node.data)
    if op is Op.BLOCK:
        return effects_of(node.data.opcode).returns
    return Kind.ANY if kind is None else kind


def _is_never_nan(node: Node) -> bool:
    if node.op is Op.FUNCTION:
        return node.data in _NEVER_NAN
    for side in node.args if node.op is not Op.RANDOM else ():
        if side.op is Op.CONSTANT and math.isfinite(side.data):
            return node.op in _SUMS or (node.op in _PRODUCTS and side.data != 0)
    return False


class Kinds:
    """What each place can ever hold, if only the project's scripts change it from `start`."""

    def __init__(self, bodies: Mapping[Routine, Node], start: Callable[[Place], Kind]) -> None:
        self._start = start
        self._stored: defaultdict[Place | Routine, Kind] = defaultdict(lambda: Kind.NOTHING)
        self._copies: defaultdict[Place | Routine, set[Place | Routine]] = defaultdict(set)
        self._has_unknown_block = False
        for routine, body in bodies.items():
            self._stored[routine] |= Kind.BLANK  # what a custom block returns if it just ends
            for holder, value in self._flows(routine, body):
                self._note(holder, value)
        self._spread()

    def held_by(self, place: Place) -> Kind:
        """Of a list, its items'. Of an argument, what the project's own calls give it."""
        if self._has_unknown_block:
            return place.holds
        return self._stored[place] | self._at_start(place)

    def of(self, node: Node) -> Kind:
        """As `kind_of`, and narrower for what is read from a variable or a list."""
        if node.op is Op.READ:
            return self.held_by(node.data)
        if node.op is Op.ITEM:
            return self.held_by(node.data) | Kind.BLANK
        return kind_of(node)

    def _flows(self, routine: Routine, body: Node) -> Iterator[tuple[Place | Routine, Node]]:
        for node in nodes(body):
            if node.op in _STORES:
                yield node.data, node.args[-1]
            elif node.op is Op.CALL:
                yield from zip(node.data.parameters, node.args, strict=True)
            elif node.op is Op.RETURN:
                yield routine, node.args[0]
            elif node.op is Op.BLOCK:
                self._has_unknown_block |= State.DATA in effects_of(node.data.opcode).writes

    def _note(self, holder: Place | Routine, value: Node) -> None:
        if value.op in (Op.READ, Op.ITEM, Op.CALL):
            self._copies[value.data].add(holder)
            if value.op is Op.ITEM:
                self._stored[holder] |= Kind.BLANK
        else:
            self._stored[holder] |= kind_of(value)

    def _spread(self) -> None:
        pending = list(self._copies)
        while pending:
            source = pending.pop()
            kind = self._stored[source] | self._at_start(source)
            for holder in self._copies.get(source, ()):
                if kind not in self._stored[holder]:
                    self._stored[holder] |= kind
                    pending.append(holder)

    def _at_start(self, holder: Place | Routine) -> Kind:
        if isinstance(holder, Routine) or holder.is_local:
            return Kind.NOTHING
        return self._start(holder)

"""A stretch of statements with no call or open loop in it, printed twice: quick, and by the rules.

The quick code notes which statement it has reached. After a miss, the other goes on from there.
"""

from collections.abc import Callable, Sequence

from scratchgen.program.ir import Node, Op, nodes
from scratchgen.program.symbols import Place
from scratchgen.runtime.backends.wasm import layout
from scratchgen.runtime.backends.wasm.binary import (
    F64,
    I32,
    I64,
    NO_RESULT,
    access,
    i32,
    i64,
    load,
    op,
    store,
    when,
)
from scratchgen.runtime.backends.wasm.python_subset import Code
from scratchgen.runtime.backends.wasm.rule_printer import returning
from scratchgen.runtime.backends.wasm.speculation import Speculation, item_address
from scratchgen.runtime.backends.wasm.views import Views
from scratchgen.runtime.passes.plan import Flow

MOST_NODES = 2_000  # the engine's time to compile grows with locals times branches
_MOST_TURNS = 8  # of a loop within a stretch. After a miss, the rest of them go by the rules.
TURNS, _REACHED = 4, 5  # locals
_OPEN = frozenset({Flow.LOOP, Flow.INVOKE, Flow.PRIMITIVE, Flow.TURN})


def quick_size(statement: Node) -> int:
    """Its nodes, or more than `MOST_NODES` if it cannot be part of a stretch."""
    size = 0
    for node in nodes(statement):
        size += 1
        if node.op in _OPEN or (node.op is Flow.TIMES and not _is_short(node.args[0])):
            return MOST_NODES + 1
    return size


def _is_short(turns: Node) -> bool:
    return turns.op is Op.CONSTANT and turns.data <= _MOST_TURNS


def next_turn() -> bytes:
    """The end of the loop of a `Flow.TIMES`."""
    left = op("local.get", TURNS) + i32(1) + op("i32.sub local.tee", TURNS)
    return left + op("br_if", 0) + op("end")


class Stretch:
    """`by_rules` prints a statement that has no branches."""

    def __init__(self, views: Views, by_rules: Callable[[Node], bytes]) -> None:
        self._views, self._rules, self._by_rules = views, views.rules, by_rules
        self._values = Speculation(views)
        self._number = 0  # of the statement that is being printed
        self._spends = False
        self._appended: dict[Place, None] = {}

    def code(self, statements: Sequence[Node], ending: Node | None = None) -> bytes:
        """With the `ending` of a loop's turn, it makes more turns while that has nothing to do."""
        views = self._views
        views.depth = 1 if ending else 0
        quick, careful = self._sequence(statements)
        if ending:
            quick = op("loop") + NO_RESULT + quick + self._again(ending) + op("br", 0) + op("end")
        views.depth = 0
        quick = self._reach(0) + views.load_all() + self._load_own() + quick
        quick = op("block") + NO_RESULT + quick + op("br", 1) + op("end")
        return op("block") + NO_RESULT + quick + careful * bool(views.misses) + op("end")

    def _again(self, ending: Node) -> bytes:
        leave = op("br_if", 2)
        if ending.op is Flow.TIMES:
            turns = op("local.get", TURNS) + i32(1)
            return turns + op("i32.eq") + leave + turns + op("i32.sub local.set", TURNS)
        bound = layout.HORIZON if ending.op is Flow.TURN else layout.LIMIT
        return self._spend(i32(1), bound, leave)

    def _sequence(self, statements: Sequence[Node]) -> tuple[bytes, bytes]:
        pairs = [self._statement(each) for each in statements]
        return b"".join([quick for quick, _ in pairs]), b"".join([careful for _, careful in pairs])

    def _statement(self, node: Node) -> tuple[bytes, bytes]:
        """Its number is even, and the next stands for a miss just after it."""
        self._number += 2
        own, misses = self._number, self._views.misses
        if node.op is Op.IF:
            quick, careful = self._branch(node)
        elif node.op is Flow.TIMES:
            quick, careful = self._short_loop(node)
        else:
            self._values.begin(node.args)
            quick, careful = self._command(node), self._by_rules(node)
        if self._views.misses > misses:
            quick = self._reach(own) + quick
        has_branches = node.op is Op.IF or node.op is Flow.TIMES
        return quick, when(self._has_not_passed(self._number + 1 if has_branches else own), careful)

    def _branch(self, node: Node) -> tuple[bytes, bytes]:
        views, own = self._views, self._number
        condition, then, otherwise = node.args
        plain, order = condition, 1
        while plain.op is Op.NOT:  # the engine does not see through these
            plain, order = plain.args[0], -order
        self._values.begin([plain])
        test, assigned = self._values.value(plain).converted("bool"), views.assigned
        views.depth += 1
        views.assigned = set(assigned)
        first, last_in_first = self._sequence(then.args), self._number + 1
        in_first, views.assigned = views.assigned, assigned
        second = self._sequence(otherwise.args)
        views.assigned &= in_first
        views.depth -= 1
        quick = (first[0], second[0])[::order]
        anew = self._rules.compact(condition).converted("bool")
        choice = when(self._has_not_passed(own), anew, self._has_not_passed(last_in_first), I32)
        return when(test, quick[0], quick[1]), when(choice, first[1], second[1])

    def _short_loop(self, node: Node) -> tuple[bytes, bytes]:
        own, start = self._number, self._rules.count(node.args[0]) + op("local.set", TURNS)
        self._views.depth += 1
        quick, careful = self._sequence(node.args[1].args)
        self._views.depth -= 1
        loop = op("loop") + NO_RESULT
        careful = when(self._has_not_passed(own), start) + loop + careful + self._reach(0)
        return start + loop + quick + next_turn(), careful + next_turn()

    def _command(self, node: Node) -> bytes:
        views, value = self._views, self._values.value
        match node:
            case Node(Op.SET, (given,), variable):
                return self._set(variable, given)
            case Node(Op.APPEND, (given,), items):
                return self._append(items, value(given).converted("Value"))
            case Node(Op.REPLACE, (position, given)):
                address, offset = self._values.address(position)
                return address + value(given).converted("Value") + access("f64.store", offset)
            case Node(Op.INSERT | Op.DELETE | Op.CLEAR, _, items):
                return value(node).code + views.load_list(items) + self._load_room(items)
            case Node(Flow.SPEND, (steps,)):
                return self._spend(self._rules.count(steps), layout.LIMIT, views.miss_if(b""))
            case Node(Op.RETURN, (given,)):
                return returning(value(given))
        return self._by_rules(node)

    def _set(self, variable: Place, node: Node) -> bytes:
        views, values = self._views, self._values
        value = values.value(node)
        if not views.has_view(variable):
            return self._rules.write(variable, value.converted("Value"))
        type_ = F64 if value.type in ("float", "Value") else I32
        kept = Code(op("local.get", local := views.local("set", type_)), value.type)
        code = value.code + op("local.set", local)
        code += self._rules.write(variable, kept.converted("Value"))
        # The value may have been drawn, so a miss from here on must not work it out again.
        after = self._reach(self._number + 1)
        whole = values.known_whole(node) if variable in views.wholes else None
        if whole and len(whole.terms) <= 1:
            return code + values.whole(whole) + views.set(variable)
        if whole:
            return code + after + views.within_32_bits(values.whole(whole)) + views.set(variable)
        is_at_hand = node.op is Op.READ or node.op is Op.CONSTANT
        view = values.view(node) if is_at_hand else values.view_of(kept, node)
        if variable in views.wholes:
            view = after + views.whole(view)
        return code + view + views.set(variable)

    def _append(self, items: Place, value: bytes) -> bytes:
        views = self._views
        self._appended[items] = None
        length, room = views.length(items), op("local.get", views.local((items, "room"), I64))
        code = views.miss_if(op("local.get", length) + room + op("i64.ge_s"))
        code += item_address(views.start(items), length) + value + access("f64.store", 8)
        longer = op("local.get", length) + i64(1) + op("i64.add local.tee", length)
        count = longer + op("i32.wrap_i64") + i32(1) + op("i32.add")
        return code + store(self._rules.memory.address(items) + layout.COUNT, count, "i32")

    def _spend(self, steps: bytes, bound: int, leave: bytes) -> bytes:
        self._spends = True
        get = op("local.get", local := self._views.local("steps", I32))
        is_past = get + steps + op("i32.add local.tee", local) + load(bound, "i32") + op("i32.gt_s")
        return is_past + leave + store(layout.STEPS, get, "i32")

    def _load_own(self) -> bytes:
        steps = load(layout.STEPS, "i32") + op("local.set", self._views.local("steps", I32))
        return steps * self._spends + b"".join(map(self._load_room, self._appended))

    def _load_room(self, items: Place) -> bytes:
        header = Code(i32(self._rules.memory.address(items)), "Items")
        room = self._rules.library.named("list_room", 0)(header).code + op("i64.extend_i32_u")
        return room + op("local.set", self._views.local((items, "room"), I64))

    def _reach(self, number: int) -> bytes:
        return i32(number) + op("local.set", _REACHED)

    def _has_not_passed(self, number: int) -> bytes:
        return op("local.get", _REACHED) + i32(number) + op("i32.le_u")

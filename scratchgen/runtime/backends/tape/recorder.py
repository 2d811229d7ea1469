"""What printed code calls to do an operation and enter it on the tape.

While it records, a traced variable or a list holds the `Store` that wrote it, in place of a value.
"""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

from scratchgen.program import Program
from scratchgen.program.ir import Op, Operation
from scratchgen.program.symbols import Place, Routine
from scratchgen.runtime import operation_rules
from scratchgen.runtime.backends.tape.entries import Cell, ControlContext, Entry, Site, Store, Tape
from scratchgen.runtime.vm.values import NAN, held, imported, text
from scratchgen.runtime.vm.world import World
from scratchgen.scratch.tree import Value

_KEPT_OVERFLOWS = 3
_SET, _CONSTANT, _IF = Op.SET, Op.CONSTANT, Op.IF
_ON_VALUES = (Op.LESS, Op.GREATER, Op.EQUAL, Op.RANDOM)
_ON_TEXTS = (Op.JOIN, Op.CONTAINS, Op.LENGTH)
_LOGIC: dict[Operation, Callable[..., bool]] = {
    Op.AND: lambda a, b: a and b, Op.OR: lambda a, b: a or b, Op.NOT: lambda a: not a,
}  # fmt: skip

_Made = TypeVar("_Made", bound=Entry)
Items = list[Any]  # values and stores


def value_of(thing: Any) -> Any:
    return thing.value if isinstance(thing, Entry) else thing


def values_of(items: Items) -> Items:
    return [each.value if type(each) is Store else each for each in items]


class Recorder:
    """`review` is called when the tape reaches the length that it last gave. It may raise."""

    def __init__(self, program: Program, review: Callable[[Tape], int]) -> None:
        self.tape = Tape(program)
        self._entries = self.tape.entries
        self._review, self._next_review = review, 0
        self._overflows: Counter[Site] = Counter()
        self._paths: dict[tuple[int, object], int] = {}
        self._cells: dict[int, dict[int, Cell]] = {}

    def constant(self, site: Site, value: Any, within: ControlContext) -> Entry:
        if isinstance(value, Entry):
            return value
        entry = Entry()
        entry.op, entry.site, entry.within, entry.time, entry.uses = _CONSTANT, site, within, -1, 0
        entry.value, entry.a, entry.b = held(value), None, None
        entry.number = (
            value if type(value) is float and value == value else operation_rules.number(value)
        )
        return entry

    def literal(self, site: Site) -> Entry:
        """One entry serves every run of its block, so it is in no scope of the tape's."""
        nowhere = ControlContext()
        nowhere.op, nowhere.site, nowhere.routine = Op.CALL, site, site.routine
        nowhere.within, nowhere.a = nowhere, None
        return self.constant(site, imported(site.node.data), nowhere)

    def arithmetic(self, site: Site) -> Callable[[Entry, Entry, ControlContext], Entry]:
        """For an operation on two numbers. Most of a tape is these, so it is all written out."""
        rule, op, entries = operation_rules.rule_of(site.node), site.node.op, self._entries

        def operate(a: Entry, b: Entry, within: ControlContext) -> Entry:
            entry = Entry()
            entry.value = entry.number = result = rule(a.number, b.number)
            entry.op = op
            entry.site = site
            entry.a = a
            entry.b = b
            entry.within = within
            entry.time = len(entries)
            entry.uses = 0
            a.uses += 1
            b.uses += 1
            entries.append(entry)
            if result - result:
                self._overflowed(entry)
            return entry

        return operate

    def operation(self, site: Site) -> Callable[..., Entry]:
        """For any other. It takes the world, the scope and the operands."""
        op = site.node.op
        rule = _LOGIC.get(op) or operation_rules.rule_of(site.node)
        takes_world = "world" in operation_rules.parameters(rule)
        cast: Callable[[Value], Value] = (
            operation_rules.truth if op in _LOGIC else operation_rules.number
        )
        if op in _ON_VALUES or op in _ON_TEXTS:
            cast = text if op in _ON_TEXTS else held

        def operate(
            world: World, within: ControlContext, a: Entry, b: Entry | None = None
        ) -> Entry:
            operands = (cast(a.value),) if b is None else (cast(a.value), cast(b.value))
            result = rule(world, *operands) if takes_world else rule(*operands)
            entry = self._enter(Entry(), op, site, result, within, a, b)
            if type(result) is float and not math.isfinite(result):
                self._overflowed(entry)
            return entry

        return operate

    def branch(self, site: Site, condition: Entry, within: ControlContext) -> ControlContext:
        scope = self._enter(
            ControlContext(), _IF, site, operation_rules.truth(condition.value), within, condition
        )
        scope.routine, scope.path, scope.arguments, scope.blocks = site.routine, within.path, (), 0
        return scope

    def call(
        self, start: Site, routine: Routine, caller: tuple[Any, ...], *given: Any
    ) -> ControlContext:
        """`caller` holds the calling block's site and scope, or nothing where a thread starts."""
        scope = ControlContext()
        site, within = caller[0] if caller else (start, scope)
        self._enter(scope, Op.CALL, site, "", within, None)
        path = within.path if caller else -1, site
        scope.routine, scope.path = routine, self._paths.setdefault(path, len(self._paths))
        scope.arguments = tuple([self.constant(start, each, scope) for each in given])
        scope.blocks = 0
        return scope

    def saved(
        self, site: Site, place: Place, value: Value, within: ControlContext, index: int = 0
    ) -> Store:
        """What a cell held before anything wrote to it."""
        store = self._enter(Store(), _SET, site, value, within, None)
        store.cell, store.old = Cell(place, index), None
        store.cell.last = store
        return store

    def item(
        self, site: Site, world: World, items: Items, index: Value, within: ControlContext
    ) -> Entry:
        place = _position(world, items, index)
        found = items[place]
        if type(found) is Store:
            return found
        if not place:
            return self.constant(site, found, within)
        store = items[place] = self.saved(site, site.node.data, found, within, place)
        self._cells_of(site, items)[place] = store.cell
        return store

    def set(
        self, site: Site, value: Entry, old: Any, within: ControlContext, index: int = 0
    ) -> Store:
        store, entries = Store(), self._entries
        if type(old) is not Store:
            cell, old = Cell(site.node.data, index), None
        elif (cell := old.cell).last is not old:  # an item that has moved, or a clone's copy
            cell = old.cell = Cell(site.node.data, index)
        store.op = _SET
        store.site = site
        store.value = value.value
        store.number = value.number
        store.a = value
        store.b = within if value.op is _CONSTANT and within.op is _IF else None
        store.within = within
        store.time = time = len(entries)
        store.uses = 0
        store.cell = cell
        store.old = old
        cell.last = store
        value.uses += 1
        entries.append(store)
        if time >= self._next_review:
            self._next_review = self._review(self.tape)
        return store

    def replace(
        self,
        site: Site,
        world: World,
        items: Items,
        index: Value,
        value: Entry,
        within: ControlContext,
    ) -> None:
        if place := _position(world, items, index):
            old = items[place]
            items[place] = store = self.set(site, value, old, within, place)
            if store.old is None:
                self._cells_of(site, items)[place] = store.cell

    def append(
        self, site: Site, world: World, items: Items, value: Entry, within: ControlContext
    ) -> None:
        operation_rules.append(world, items, self._put(site, items, len(items), value, within))

    def insert(
        self,
        site: Site,
        world: World,
        items: Items,
        index: Value,
        value: Entry,
        within: ControlContext,
    ) -> None:
        place = int(min(max(operation_rules.number(index), 0), len(items))) or len(items)
        operation_rules.insert(world, items, index, self._put(site, items, place, value, within))

    def _put(
        self, site: Site, items: Items, place: int, value: Entry, within: ControlContext
    ) -> Any:
        """A list that is emptied and filled again has the same cells."""
        cells = self._cells_of(site, items)
        store = self.set(site, value, place in cells and cells[place].last, within, place)
        cells[place] = store.cell
        return store

    def _cells_of(self, site: Site, items: Items) -> dict[int, Cell]:
        if id(items) not in self._cells:
            self._cells[id(items)] = {}
            self.tape.lists.append((site.node.data, items))  # so its id stays its own
        return self._cells[id(items)]

    def _enter(
        self,
        entry: _Made,
        op: Operation,
        site: Site,
        value: Value,
        within: ControlContext,
        a: Entry | None,
        b: Entry | None = None,
    ) -> _Made:
        entry.op, entry.site, entry.within, entry.a, entry.b = op, site, within, a, b
        entry.value = value = held(value)
        entry.number = value if type(value) is float else operation_rules.number(value)
        if len(self._entries) >= self._next_review:  # first, since its maker may add to the entry
            self._next_review = self._review(self.tape)
        entry.time, entry.uses = len(self._entries), 0
        if a is not None:
            a.uses += 1
        if b is not None:
            b.uses += 1
        self._entries.append(entry)
        return entry

    def _overflowed(self, entry: Entry) -> None:
        if entry.number != entry.number:
            entry.value, entry.number = NAN, 0.0
        self._overflows[entry.site] += 1
        if self._overflows[entry.site] <= _KEPT_OVERFLOWS:
            self.tape.overflows.append(entry)


def _position(world: World, items: Items, index: Value) -> int:
    if isinstance(index, float) and 1.0 <= index < len(items):
        return int(index)
    return operation_rules.position(world, items, index)

"""Where a kernel's inputs come from and where its results go, at each place that calls it."""

from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import dataclass

from scratchgen.edit.code import Cell, Code, Site, statements, stored_by
from scratchgen.edit.kernels import Kernel
from scratchgen.program.symbols import Routine
from scratchgen.scratch.tree import Block, Expression, Stack


@dataclass(frozen=True, eq=False)
class Use:
    """A list kernel has one use. One that takes or gives a single value has one for each call."""

    kernel: Kernel
    calls: tuple[Site, ...]
    origin: Cell | None  # what its input is read from
    inputs: frozenset[Cell]  # that, and wherever else the input is put
    outputs: frozenset[Cell]
    stores: tuple[Site, ...] = ()  # the caller's statements that put them there
    result_stores: tuple[Site, ...] = ()  # of those, the ones for the outputs
    value: Hashable = None  # equal for two calls in one script that pass the same value
    item: Block | None = None  # an `item of` block that gives that value, at the call


def uses_of(code: Code, kernel: Kernel, inner: Collection[Routine]) -> list[Use]:
    """Calls by the `inner` scripts, which are kernels themselves, are no uses of their own."""
    calls = code.index.calls[kernel.routine]
    if kernel.source.is_list and kernel.sink.is_list:
        inputs = frozenset([kernel.source, *kernel.copies])
        return [Use(kernel, tuple(calls), kernel.source, inputs, frozenset([kernel.sink]))]
    callers = dict.fromkeys(site.routine for site in calls if site.routine not in inner)
    return [use for caller in callers for use in _Trace(code, caller, kernel).uses()]


@dataclass(frozen=True)
class _Read:
    """A value that a script got from a cell. `when` tells the cell's successive values apart."""

    cell: Cell
    when: Hashable


class _Trace:
    """Follows values from variable to variable through one script."""

    def __init__(self, code: Code, routine: Routine, kernel: Kernel) -> None:
        self._code = code
        self._routine = routine
        self._kernel = kernel
        self._held: dict[Cell, Hashable] = {}
        self._stores: defaultdict[Hashable, list[tuple[Cell, Site]]] = defaultdict(list)
        self._items: dict[Hashable, Block] = {}
        self._calls: list[tuple[Site, Hashable, Block | None]] = []
        self._stack(routine.script.body)

    def uses(self) -> list[Use]:
        found, kernel = [], self._kernel
        for site, value, item in self._calls:
            origin = value.cell if isinstance(value, _Read) else None
            before, after = self._stores[value], self._stores[site]
            inputs = {*kernel.copies, *(cell for cell, _ in before), *([origin] if origin else [])}
            outputs = {kernel.sink, *(cell for cell, _ in after)}
            stores = tuple(store for _, store in (*before, *after))
            ends = frozenset(inputs), frozenset(outputs)
            key = (self._routine, value)
            results = tuple(store for _, store in after)
            found.append(Use(kernel, (site,), origin, *ends, stores, results, key, item))
        return found

    def _stack(self, body: Stack) -> None:
        code, routine = self._code, self._routine
        for block in body:
            site = Site(routine, block)
            if block.branches:
                self._forget(block, "before")
                held = self._held
                for branch in block.branches.values():
                    self._held = dict(held)
                    self._stack(branch)
                self._held = held
                self._forget(block, "after")
            elif self._kernel.routine in code.started(routine, block):
                self._call(site)
            elif (cell := code.written(routine, block)) and block.opcode != "data_changevariableby":
                stored = stored_by(block)
                self._stores[value := self._value(stored)].append((cell, site))
                if not cell.is_list:
                    self._held[cell] = value
            else:
                self._forget(block, "after")

    def _call(self, site: Site) -> None:
        source, sink = self._kernel.source, self._kernel.sink
        is_passed = source.kind == "argument"
        value = (
            self._value(site.block.inputs.get(source.id or "")) if is_passed else self._read(source)
        )
        item = self._items.get(value)  # its index may have moved on since it was read
        self._calls.append((site, value, item if self._value(item) == value else None))
        self._forget(site.block, "after")
        self._held.update((cell, value) for cell in self._kernel.copies if not cell.is_list)
        if not sink.is_list:
            self._held[sink] = site

    def _forget(self, block: Block, moment: str) -> None:
        """Give a new value to each variable that a statement, or what it calls, may write."""
        pending: list[tuple[Routine, Stack]] = [(self._routine, (block,))]
        seen: set[Routine] = set()
        while pending:
            routine, body = pending.pop()
            for each in statements(body):
                if (cell := self._code.written(routine, each)) and not cell.is_list:
                    self._held[cell] = _Read(cell, (id(block), moment))
                for other in set(self._code.started(routine, each)) - seen:
                    seen.add(other)
                    pending.append((other, other.script.body))

    def _read(self, cell: Cell) -> Hashable:
        return self._held.get(cell) or _Read(cell, None)

    def _value(self, node: Expression | None) -> Hashable:
        if cell := self._code.cell(self._routine, node):
            return self._read(cell)
        if not isinstance(node, Block):
            return node
        parts = tuple(map(self._value, node.inputs.values()))
        if items := self._code.item_of(self._routine, node):
            self._items[_Read(items, parts)] = node
            return _Read(items, parts)
        return node.opcode, tuple(node.fields.values()), parts

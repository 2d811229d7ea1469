"""New bodies for a hand-made block: its own loop, with another calculation inside.

How the block counts, where it reads and writes, and what it leaves in its index all stay as
their author made them. Only the statements that depend on the values go. The bodies made here
are guesses, which `proof` accepts or rejects by running them.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from scratchgen.edit.code import STORES, Cell, Code, mapped_stack, statements, stored_by
from scratchgen.edit.footprint import IFS, is_quiet, value_parts
from scratchgen.edit.kernels import Kernel
from scratchgen.edit.refusal import Refusal
from scratchgen.program.symbols import Routine, describe
from scratchgen.scratch.builder import argument, repeat
from scratchgen.scratch.effects import LOOPS
from scratchgen.scratch.tree import (
    Block,
    Expression,
    List,
    Literal,
    Stack,
    Variable,
    stack,
    walk,
)

# Statements that compute from x, and hand the result to a function that makes the last of them.
Calculation = Callable[[Expression, Callable[[Expression], Block]], Stack]


@dataclass(frozen=True)
class Job:
    kernel: Kernel
    calculation: Calculation
    reads: List | None = None  # a list to take the inputs from, in place of the old one
    saves: List | Variable | None = None  # where to leave the inputs for the backward pass


@dataclass(frozen=True)
class Draft:
    body: Stack
    dropped: frozenset[Cell] = frozenset()  # variables that it no longer sets as before
    follows: frozenset[Cell] = frozenset()  # what the author's own statements make of the result


def saving(inputs: List, store: Block, x: Expression) -> Stack:
    """To go before `store`: puts x at the place in `inputs` that the result will have."""
    outputs = store.fields["LIST"]
    assert isinstance(outputs, List)
    place = store.inputs.get("INDEX") or outputs.length() + 1
    return stack(repeat(place - inputs.length(), inputs.add(0)), inputs.replace(place, x))


def rerouted(code: Code, routine: Routine, node: Expression, old: Cell, new: List) -> Expression:
    """An `item of` block that reads `old`, turned to `new`. Anything else stays as it is."""
    if isinstance(node, Block) and code.item_of(routine, node) == old:
        return replace(node, fields={"LIST": new})
    return node


def drafts(code: Code, job: Job, body: Stack, refusals: list[Refusal]) -> Iterator[Draft]:
    """The plainest first. Why a way of rewriting is ruled out goes into `refusals`."""
    kernel, routine = job.kernel, job.kernel.routine

    def rewired(node: Expression) -> Expression:
        return rerouted(code, routine, node, kernel.source, job.reads) if job.reads else node

    # A block that leaves the work to a swapped one may need no change.
    if len(kernel.footprint.routines) > 1 and not job.saves:
        yield Draft(mapped_stack(body, rewired))
    rewriter = _Rewriter(code, job, _inlined(code, kernel, body, (routine,)), rewired)
    for end, last in rewriter.spans():
        try:
            yield from rewriter.drafts(end, last)
        except Refusal as refusal:
            refusals.append(refusal)


def _inlined(code: Code, kernel: Kernel, body: Stack, within: tuple[Routine, ...]) -> Stack:
    """The body with the statements of the blocks that it calls, in place of the calls."""
    flat: list[Block] = []
    for block in body:
        callee = kernel.routine.sprite.callee(block)
        if callee in within:
            raise Refusal(f"'{kernel.title}' calls itself, so it cannot be rewritten.")
        if callee:
            given = {each.name: block.inputs.get(each.id or "") for each in callee.parameters}
            inner = _with_arguments(callee.script.body, given)
            flat += _inlined(code, kernel, inner, (*within, callee))
        else:
            branches = {k: _inlined(code, kernel, v, within) for k, v in block.branches.items()}
            flat.append(replace(block, branches=branches))
    return tuple(flat)


def _with_arguments(body: Stack, given: Mapping[str, Expression | None]) -> Stack:
    def filled(node: Expression) -> Expression:
        if isinstance(node, Block) and node.opcode.startswith("argument_reporter"):
            return given.get(str(node.fields.get("VALUE"))) or Literal("")
        return node

    return tuple(each for each in mapped_stack(body, filled) if each.opcode != "control_stop")


class _Rewriter:
    """Replaces the start of the loop's turn, up to a last statement that gets the new result."""

    def __init__(
        self, code: Code, job: Job, body: Stack, rewired: Callable[[Expression], Expression]
    ) -> None:
        self._rewired = rewired
        self._code = code
        self._job = job
        self._kernel = kernel = job.kernel
        self._body = body
        self._data = {kernel.source, kernel.sink, *filter(None, [kernel.gradient])}
        while self._spread(body, under_data=False):
            pass
        stores = [each for each in statements(body) if self._stores(each, kernel.sink)]
        computed = [
            each
            for top in statements(body)
            for each in (statements((top,)) if self._chooses(top) else (top,))
            if self._stores(each, kernel.sink) and (each is not top or self._is_data(each))
        ]
        self._store = self._last = (computed or stores)[-1]
        loops = [b for b in statements(body) if b.opcode in LOOPS and self._holds_store(b)]
        self._turn = loops[-1].branches["SUBSTACK"] if loops and kernel.sink.is_list else body
        self._dropped: list[Block] = []
        self._loads: dict[Cell, list[Expression]] = {}  # variables that hold an input as it is

    def spans(self) -> Iterator[tuple[int, Block]]:
        """The whole turn; then less and less, for a loop that does more work with its result."""
        turn = self._turn
        for end in range(len(turn), 0, -1):
            if any(map(self._chooses, statements(turn[end:]))):
                return
            head = list(statements(turn[:end]))
            if any(each is self._store for each in head):
                yield end, self._store
            else:
                sets = {self._written(b): b for b in head if b.opcode == "data_setvariableto"}
                yield from ((end, b) for cell, b in sets.items() if cell and self._is_scratch(cell))

    def drafts(self, end: int, last: Block) -> Iterator[Draft]:
        kernel, job, tail = self._kernel, self._job, self._turn[end:]
        self._last, self._dropped, self._loads = last, [], {}
        head = self._skeleton(self._turn[:end], under_data=False)
        result = self._written(last)
        dropped = frozenset(self._accounted()) - {result}
        loads = map(self._cell, self._loads.get(kernel.source, ()))
        stale = {*dropped, kernel.source, *loads} - {result}
        if any(cell in stale for each in statements(tail) for cell in self._reads(each)):
            return
        follows = frozenset(filter(None, [result, *map(self._written, statements(tail))]))
        gradients: list[Expression | None] = (
            [*self._readings(kernel.gradient)] if kernel.gradient else [None]
        )
        if kernel.gradient and last is not self._store:
            gradients.append(None)  # the rest of the turn may multiply
        can_mirror = isinstance(job.saves, List) and "INDEX" not in self._store.inputs
        ways = (True, False) if can_mirror else (False,)
        for x, gradient, mirrors in itertools.product(
            self._readings(kernel.source), gradients, ways
        ):
            turn = mapped_stack(self._filled(head, x, gradient, mirrors), self._rewired) + tail
            yield Draft(self._around(self._body, turn, mirrors), dropped, follows)

    def _filled(self, body: Stack, x: Expression, g: Expression | None, mirrors: bool) -> Stack:
        """The skeleton with the calculation in it. A save that `mirrors` is an `add` of its own."""
        saves, last = self._job.saves, self._last

        def finish(value: Expression) -> Block:
            if g is not None:
                value = value if value == Literal(0) else g if value == Literal(1) else g * value
            opcode = last.opcode.replace("changevariableby", "setvariableto")
            return Block(opcode, {**last.inputs, STORES[opcode]: value}, last.fields)

        filled: list[Block] = []
        for block in body:
            if block is last:
                if isinstance(saves, List):
                    filled += [saves.add(x)] if mirrors else saving(saves, self._store, x)
                elif saves:
                    filled.append(saves.set(x))
                filled += self._job.calculation(x, finish)
                continue
            branches = {k: self._filled(v, x, g, mirrors) for k, v in block.branches.items()}
            filled.append(replace(block, branches={k: v for k, v in branches.items() if v}))
        return tuple(filled)

    def _around(self, body: Stack, turn: Stack, mirrors: bool) -> Stack:
        """Other loops stay as they are, as long as they do not compute these results too."""
        if body is self._turn:
            return turn
        kept, sink, saves = [], self._kernel.sink, self._job.saves
        for block in body:
            if self._stores(block, sink) and self._is_data(block):
                if not self._loaded(block.inputs.get("ITEM")):
                    self._refuse("computes its results in more than one place")
            elif self._chooses(block) and self._holds_store(block):
                self._refuse("decides by the values whether to run its loop")
            branches = {k: self._around(v, turn, mirrors) for k, v in block.branches.items()}
            kept.append(replace(block, branches=branches))
            empties = block.opcode.startswith("data_delete") and self._written(block) == sink
            if mirrors and empties and isinstance(saves, List):
                kept.append(saves.clear())
        return tuple(kept)

    def _skeleton(self, body: Stack, *, under_data: bool) -> Stack:
        kept: list[Block] = []
        for block in body:
            if block is self._last:
                kept.append(block)
                self._dropped.append(block)
            elif block.branches or block.opcode in IFS:
                kept += self._branching(block, under_data)
            elif self._stays(block, under_data):
                kept.append(block)
            else:
                self._dropped.append(block)
        return tuple(kept)

    def _branching(self, block: Block, under_data: bool) -> Stack:
        holds_store = self._holds_store(block)
        if self._chooses(block) or (block.opcode in LOOPS and self._is_data(block)):
            self._dropped.append(replace(block, branches={}))
            ways = [self._skeleton(each, under_data=True) for each in block.branches.values()]
            way = next((each for each in ways if any(map(self._holds_store, each))), None)
            if way is None and len(ways) == 2 and ways[0] == ways[1]:
                return ways[0]
            self._dropped += (b for each in ways if each is not way for b in statements(each))
            return way or ()
        branches = {}
        for slot, branch in block.branches.items():
            before = len(self._dropped)
            branches[slot] = self._skeleton(branch, under_data=under_data)
            is_other_way = block.opcode in IFS and not any(map(self._holds_store, branch))
            if is_other_way and len(self._dropped) > before:
                self._refuse("does not always compute the same function")
        if block.opcode in LOOPS and holds_store:  # the last step of a series
            self._dropped += (b for b in statements(branches["SUBSTACK"]))
            return (self._last,)
        return (replace(block, branches=branches),) if any(branches.values()) else ()

    def _stays(self, block: Block, under_data: bool) -> bool:
        target, kernel = self._written(block), self._kernel
        if not is_quiet(block):
            if under_data or any(self._is_scratch(each) for each in self._reads(block)):
                self._refuse(f"also does '{describe(block)}', depending on the values")
            return True
        if target is None or target in kernel.footprint.counting:
            return not (under_data and block.opcode == "control_stop")
        if under_data or (target == kernel.sink and not target.is_list):
            return False
        stored = stored_by(block)
        if (original := self._loaded(stored)) and block.opcode != "data_changevariableby":
            if not target.is_list and not any(target == self._cell(e) for e in self._every_load()):
                self._loads.setdefault(original, []).append(Variable(target.name, target.id))
                return True
            return target.is_list
        return not self._is_data(block) and (target.is_list or target not in self._data)

    def _accounted(self) -> Iterator[Cell]:
        """The variables that dropped statements set, if dropping them loses nothing else."""
        kernel, routine = self._kernel, self._kernel.routine
        usual = self._data | kernel.footprint.counting
        for block in self._dropped:
            for cell in self._reads(block):
                is_setting = cell not in usual and cell in kernel.footprint.given
                if is_setting and (cell.is_list or self._code.constant(routine, cell) is None):
                    self._refuse(f"depends on {cell}, which changes while the project runs")
            target = self._written(block)
            if target and target.is_list and target != kernel.sink:
                self._refuse(f"also fills {target} from the values")
            if target and target != kernel.sink and target not in kernel.footprint.counting:
                yield target

    def _readings(self, cell: Cell) -> list[Expression]:
        """The expressions that may give the present item of an input."""
        found = [*self._loads.get(cell, ())]
        if not cell.is_list:
            is_argument = cell.kind == "argument"
            return [argument(cell.name) if is_argument else Variable(cell.name, cell.id), *found]
        for node in (*walk(self._turn), *walk(self._body)):
            if self._code.item_of(self._kernel.routine, node) == cell and node not in found:
                found.append(node)
        if cell == self._kernel.sink and (index := self._store.inputs.get("INDEX")):
            found.append(cell.as_list.item(index))
        return found[:4]

    def _spread(self, body: Stack, *, under_data: bool) -> bool:
        """Mark the variables that depend on the values. True if there are new ones."""
        grew = False
        for block in body:
            is_data = self._is_data(block)
            cell = self._written(block)
            is_new = cell not in self._data and cell not in self._kernel.footprint.counting
            if cell and not cell.is_list and is_new and (under_data or is_data):
                self._data.add(cell)
                grew = True
            for branch in block.branches.values():
                grew |= self._spread(branch, under_data=under_data or self._chooses(block))
        return grew

    def _is_data(self, block: Block) -> bool:
        parts = (part for each in block.inputs.values() for part in value_parts(each))
        return any(self._cell(part) in self._data for part in parts)

    def _is_scratch(self, cell: Cell) -> bool:
        return cell.kind == "variable" and cell in self._data and cell != self._kernel.sink

    def _chooses(self, block: Block) -> bool:
        return block.opcode in IFS and self._is_data(block)

    def _loaded(self, node: Expression | None) -> Cell | None:
        """The input that an expression gives unchanged."""
        cell = self._code.item_of(self._kernel.routine, node) or self._cell(node)
        if cell in (self._kernel.source, self._kernel.gradient):
            return cell
        held = (k for k, loads in self._loads.items() if cell in map(self._cell, loads))
        return next(held, None)

    def _every_load(self) -> list[Expression]:
        return [each for loads in self._loads.values() for each in loads]

    def _holds_store(self, block: Block) -> bool:
        return any(each is self._last for each in statements((block,)))

    def _stores(self, block: Block, cell: Cell) -> bool:
        return block.opcode in STORES and self._written(block) == cell

    def _written(self, block: Block) -> Cell | None:
        return self._code.written(self._kernel.routine, block)

    def _reads(self, block: Block) -> list[Cell]:
        parts = (part for each in block.inputs.values() for part in value_parts(each))
        return [cell for part in parts if (cell := self._cell(part))]

    def _cell(self, node: object) -> Cell | None:
        return self._code.cell(self._kernel.routine, node)

    def _refuse(self, reason: str) -> None:
        raise Refusal(f"'{self._kernel.title}' {reason}.")

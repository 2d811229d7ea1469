"""Activations and derivatives that are written among a script's other blocks.

They cannot be run by themselves, so they are known by their marks: a value is compared with 0,
taken from 1, or put through `e ^` below a division, and what comes of that ends up in a list.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal as OneOf
from typing import TypeAlias

from scratchgen.edit.code import STORES, Cell, Code, statements
from scratchgen.edit.footprint import IFS, value_parts
from scratchgen.runtime.program import Routine
from scratchgen.scratch.cast import to_number
from scratchgen.scratch.tree import Block, Expression, Literal

Mark: TypeAlias = OneOf["corner", "complement", "exponential"]


@dataclass(frozen=True)
class Bend:
    routine: Routine
    mark: Mark
    origin: Cell  # where the value is from
    reached: frozenset[Cell] = frozenset()  # the lists that get what comes of it


def bends_of(code: Code, lists: Collection[Cell], skipped: Collection[Routine]) -> list[Bend]:
    """Where the items of these lists are bent."""
    readers = {routine for cell in lists for routine in code.index.mentions[cell]}
    return [
        bend
        for routine in _in_use(code, readers, skipped)
        for bend in _Scan(code, routine, lists, sums=False).bends()
    ]


def bends_of_sums(code: Code, skipped: Collection[Routine]) -> list[Bend]:
    """Where a neuron's weighted sum is bent, at once or from the list that it is put in."""
    adders = {
        site.routine
        for sites in code.index.writes.values()
        for site in sites
        if is_weighted_sum(site.block)
    }
    scans = [_Scan(code, each, (), sums=True) for each in _in_use(code, adders, skipped)]
    direct = [bend for scan in scans for bend in scan.bends()]
    found = [*direct, *bends_of(code, {cell for scan in scans for cell in scan.filled}, skipped)]
    return [bend for bend in dict.fromkeys(found) if bend.mark != "complement"]


def feeds_a_layer(code: Code, bend: Bend) -> bool:
    """Whether its results go to a script that adds up products, and are not only kept or shown."""
    return any(
        cell in code.reads(routine, block)
        for cell in bend.reached
        for routine in code.index.mentions[cell]
        if any(map(is_weighted_sum, statements(routine.script.body)))
        for block in statements(routine.script.body)
    )


def _in_use(code: Code, routines: Iterable[Routine], skipped: Collection[Routine]) -> list[Routine]:
    kept = (each for each in routines if each in code.running and each not in skipped)
    return sorted(kept, key=code.running.__getitem__)


class _Scan:
    def __init__(self, code: Code, routine: Routine, lists: Iterable[Cell], *, sums: bool) -> None:
        self._code = code
        self._routine = routine
        self._sums = sums
        self._origins = {cell: cell for cell in lists}  # with the variables that hold an item now
        self.filled: set[Cell] = set()  # the lists that get a sum

    def bends(self) -> Iterator[Bend]:
        for block in statements(self._routine.script.body):
            if block.opcode in IFS or block.opcode in STORES:
                slot = STORES.get(block.opcode, "CONDITION")
                marks = filter(None, map(self._bend, value_parts(block.inputs.get(slot))))
                if (bend := next(marks, None)) and (reached := self._lists_reached(block)):
                    yield replace(bend, reached=reached)
            if block.opcode in STORES:
                self._follow(block)

    def _follow(self, block: Block) -> None:
        if not (target := self._code.written(self._routine, block)):
            return
        stored = block.inputs.get(STORES[block.opcode])
        is_sum = self._sums and is_weighted_sum(block)
        origin = target if is_sum else self._origin(stored)
        if target.is_list:
            self.filled.update([target] if origin else [])
        elif origin:
            self._origins[target] = origin
        elif block.opcode == "data_setvariableto":
            self._origins.pop(target, None)

    def _origin(self, node: Expression | None) -> Cell | None:
        """Of a value that is as it was, or has a bias added."""
        if isinstance(node, Block) and node.opcode == "operator_add":
            return next(filter(None, map(self._origin, node.inputs.values())), None)
        is_item = isinstance(node, Block) and node.opcode == "data_itemoflist"
        named = node.fields.get("LIST") if isinstance(node, Block) and is_item else node
        cell = self._code.cell(self._routine, named)
        return self._origins.get(cell) if cell else None

    def _bend(self, node: Expression) -> Bend | None:
        if not isinstance(node, Block) or len(node.inputs) != 2:
            return None
        left, right = (node.inputs[slot] for slot in sorted(node.inputs))
        mark: Mark
        values: Iterable[Expression]
        if node.opcode in ("operator_gt", "operator_lt", "operator_equals"):
            mark, values = "corner", [left] * _is(right, 0) + [right] * _is(left, 0)
        elif node.opcode == "operator_subtract" and _is(left, 1):
            mark, values = "complement", value_parts(right)
        elif node.opcode == "operator_divide":
            powers = (each for each in value_parts(right) if _is_exponential(each))
            mark, values = "exponential", (part for each in powers for part in value_parts(each))
        else:
            return None
        origin = next(filter(None, map(self._origin, values)), None)
        return Bend(self._routine, mark, origin) if origin else None

    def _lists_reached(self, block: Block) -> frozenset[Cell]:
        """What only picks a pen's colour, say, is no part of the network."""
        code, routine = self._code, self._routine
        reached = {code.written(routine, each) for each in statements((block,))} - {None}
        later = list(statements(routine.script.body))
        for each in later[next(n for n, other in enumerate(later) if other is block) + 1 :]:
            parts = value_parts(each.inputs.get(STORES.get(each.opcode, "")))
            if any(code.cell(routine, part) in reached for part in parts):
                reached.add(code.written(routine, each))
            elif each.opcode == "data_setvariableto" and not _holds(block, each):
                reached.discard(code.written(routine, each))
        return frozenset(cell for cell in reached if cell and cell.is_list)


def _holds(outer: Block, inner: Block) -> bool:
    return any(each is inner for each in statements((outer,)))


def _is(node: Expression, number: float) -> bool:
    return isinstance(node, Literal) and node.value != "" and to_number(node.value) == number


def _is_exponential(node: Expression) -> bool:
    return isinstance(node, Block) and node.fields.get("OPERATOR") == "e ^"


def is_weighted_sum(block: Block) -> bool:
    """Whether a statement adds up products, each of a list's item and something that varies."""
    stored = block.inputs.get(STORES.get(block.opcode, ""))
    adds = isinstance(stored, Block) and stored.opcode == "operator_add"
    return (adds or block.opcode == "data_changevariableby") and any(
        isinstance(part, Block)
        and part.opcode == "operator_multiply"
        and not any(isinstance(each, Literal) for each in part.inputs.values())
        and any(
            isinstance(e, Block) and e.opcode == "data_itemoflist" for e in part.inputs.values()
        )
        for part in value_parts(stored)
    )

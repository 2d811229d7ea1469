"""Activations and derivatives that are written among a script's other blocks.

They cannot be run by themselves, so they are known by their marks: a value is compared with 0,
taken from 1, or put through `e ^` below a division, and what comes of that ends up in a list.
Values are followed through variables, into the blocks that a script calls, and into copies.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal as OneOf
from typing import TypeAlias

from scratchgen.edit.code import STORES, Cell, Code, Site, argument_cell, statements, stored_by
from scratchgen.edit.footprint import COMPARISONS, value_parts
from scratchgen.program.symbols import Routine
from scratchgen.scratch.cast import to_number
from scratchgen.scratch.tree import Block, Expression, Literal

# A "step" is a test against a number near 0, or an output over its input: only slopes have those.
Mark: TypeAlias = OneOf["corner", "step", "complement", "exponential"]

_NEAR_ZERO = 0.001  # some compare with a small number, to be safe from rounding
_MOST_STEPS = 2_000  # of one script with those that it calls; past that, calls are not followed


@dataclass(frozen=True)
class Bend:
    routine: Routine
    mark: Mark
    origin: Cell  # where the value is from
    reached: frozenset[Cell] = frozenset()  # the lists that get what comes of it


def bends_of(code: Code, lists: Collection[Cell], skipped: Collection[Routine]) -> list[Bend]:
    """Where the items of these lists are bent."""
    return [bend for scan in _scans_of(code, lists, skipped) for bend in scan.bends]


def bends_of_sums(code: Code, skipped: Collection[Routine]) -> list[Bend]:
    """Where a neuron's weighted sum is bent, at once or from the list that it is put in."""
    scans = _scans_of_sums(code, skipped)
    direct = [bend for scan in scans for bend in scan.bends]
    found = [*direct, *bends_of(code, {cell for scan in scans for cell in scan.filled}, skipped)]
    return [bend for bend in dict.fromkeys(found) if bend.mark in ("corner", "exponential")]


def with_sums_and_copies(
    code: Code, lists: Iterable[Cell], skipped: Collection[Routine]
) -> set[Cell]:
    """These lists, those that hold weighted sums, and those that get the items of either."""
    found = {*lists, *(cell for scan in _scans_of_sums(code, skipped) for cell in scan.filled)}
    return found.union(*(scan.filled for scan in _scans_of(code, found, skipped)))


def _scans_of(code: Code, lists: Collection[Cell], skipped: Collection[Routine]) -> list["_Scan"]:
    origins = {cell: cell for cell in lists}
    while True:
        readers = {routine for cell in origins for routine in code.index.mentions[cell]}
        scans = [_Scan(code, each, skipped, origins) for each in _in_use(code, readers, skipped)]
        copies = {cell: origin for scan in scans for cell, origin in scan.copies.items()}
        if copies.keys() <= origins.keys():
            return scans
        origins = copies | origins


def _scans_of_sums(code: Code, skipped: Collection[Routine]) -> list["_Scan"]:
    writes = (site for sites in code.index.writes.values() for site in sites)
    adders = {site.routine for site in writes if is_weighted_sum(site.block)}
    return [_Scan(code, each, skipped, {}, sums=True) for each in _in_use(code, adders, skipped)]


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


def _unfolded(code: Code, routine: Routine, skipped: Collection[Routine]) -> list[Site]:
    """A script's statements, each call followed by those of the block that it calls."""
    steps: list[Site] = []

    def visit(within: Routine, callers: tuple[Routine, ...]) -> None:
        for block in statements(within.script.body):
            steps.append(Site(within, block))
            callee = within.sprite.callee(block)
            is_followed = callee not in skipped and callee not in callers
            if callee and is_followed and len(steps) < _MOST_STEPS:
                visit(callee, (*callers, callee))

    visit(routine, (routine,))
    return steps


def _assignments(code: Code, step: Site) -> Iterator[tuple[Cell, Expression | None]]:
    """What a statement stores, or a call passes, and where to."""
    routine, block = step.routine, step.block
    if block.opcode in STORES and (target := code.written(routine, block)):
        yield target, stored_by(block)
    elif callee := routine.sprite.callee(block):
        for each in callee.parameters:
            yield argument_cell(callee, each), block.inputs.get(each.id or "")


class _Scan:
    def __init__(
        self,
        code: Code,
        routine: Routine,
        skipped: Collection[Routine],
        origins: Mapping[Cell, Cell],
        *,
        sums: bool = False,
    ) -> None:
        self._code = code
        self._sums = sums
        self._origins = dict(origins)  # with the variables and arguments that hold an item now
        self._steps = _unfolded(code, routine, skipped)
        self.filled: set[Cell] = set()  # the lists that get a sum
        self.copies: dict[Cell, Cell] = {}  # the lists that get items as they are, and from where
        self.bends: list[Bend] = []
        for number, step in enumerate(self._steps):
            assignments = list(_assignments(code, step))
            values = [step.block.inputs.get("CONDITION"), *(value for _, value in assignments)]
            marks = (
                self._bend(step.routine, part) for each in values for part in value_parts(each)
            )
            if (bend := next(filter(None, marks), None)) and (reached := self._reached(number)):
                self.bends.append(replace(bend, reached=reached))
            for target, value in assignments:
                self._follow(step, target, value)

    def _follow(self, step: Site, target: Cell, stored: Expression | None) -> None:
        is_sum = self._sums and is_weighted_sum(step.block)
        origin = target if is_sum else self._origin(step.routine, stored)
        if target.is_list:
            self.filled.update([target] if origin else [])
            if origin and self._code.item_of(step.routine, stored):
                self.copies[target] = origin
        elif origin:
            self._origins[target] = origin
        elif step.block.opcode != "data_changevariableby":
            self._origins.pop(target, None)

    def _origin(self, routine: Routine, node: Expression | None) -> Cell | None:
        """Of a value that is as it was, or has a bias added."""
        if isinstance(node, Block) and node.opcode == "operator_add":
            return self._first_origin(routine, node.inputs.values())
        cell = self._code.item_of(routine, node) or self._code.cell(routine, node)
        return self._origins.get(cell) if cell else None

    def _first_origin(self, routine: Routine, nodes: Iterable[Expression]) -> Cell | None:
        return next(filter(None, (self._origin(routine, each) for each in nodes)), None)

    def _bend(self, routine: Routine, node: Expression) -> Bend | None:
        if not isinstance(node, Block) or len(node.inputs) != 2:
            return None
        left, right = (node.inputs[slot] for slot in sorted(node.inputs))
        mark: Mark
        values: Iterable[Expression]
        if node.opcode in COMPARISONS:
            value, edge = (right, left) if isinstance(left, Literal) else (left, right)
            mark = "corner" if _is(edge, 0) else "step"
            values = [value] * _is(edge, 0, _NEAR_ZERO)
        elif node.opcode == "operator_subtract" and (_is(left, 1) or right == left * left):
            mark, values = "complement", value_parts(right)
        elif node.opcode != "operator_divide":
            return None
        elif powers := [each for each in value_parts(right) if _is_exponential(each)]:
            mark, values = "exponential", (part for each in powers for part in value_parts(each))
        elif self._first_origin(routine, value_parts(left)):
            items = (each for each in value_parts(right) if self._code.item_of(routine, each))
            mark, values = "step", items
        else:
            return None
        origin = self._first_origin(routine, values)
        return Bend(routine, mark, origin) if origin else None

    def _reached(self, number: int) -> frozenset[Cell]:
        """What only picks a pen's colour, say, is no part of the network."""
        code = self._code
        decided = {id(each) for each in statements((self._steps[number].block,))}
        reached: set[Cell] = set()

        def is_reached(routine: Routine, node: Expression | None) -> bool:
            return any(code.cell(routine, part) in reached for part in value_parts(node))

        for step in self._steps[number:]:
            routine, block = step.routine, step.block
            is_decided = id(block) in decided
            if is_decided and (callee := routine.sprite.callee(block)):
                decided.update(map(id, statements(callee.script.body)))
            if is_reached(routine, block.inputs.get("CONDITION")):
                decided.update(map(id, statements((block,))))
            for target, value in _assignments(code, step):
                if is_decided or is_reached(routine, value):
                    reached.add(target)
                elif not target.is_list and block.opcode != "data_changevariableby":
                    reached.discard(target)
        return frozenset(cell for cell in reached if cell.is_list)


def _is(node: Expression, number: float, within: float = 0) -> bool:
    if not isinstance(node, Literal) or node.value == "":
        return False
    return abs(to_number(node.value) - number) <= within


def _is_exponential(node: Expression) -> bool:
    return isinstance(node, Block) and node.fields.get("OPERATOR") == "e ^"


def is_weighted_sum(block: Block) -> bool:
    """Whether a statement adds up products, each of a list's item and something that varies."""
    stored = stored_by(block)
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

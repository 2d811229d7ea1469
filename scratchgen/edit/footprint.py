"""What a custom block and those that it calls can touch, as far as reading them tells."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from scratchgen.edit.code import STORES, Cell, Code, argument_cell, statements
from scratchgen.program.symbols import Routine
from scratchgen.scratch.cast import to_number
from scratchgen.scratch.effects import LOOPS
from scratchgen.scratch.opcodes import OPCODES
from scratchgen.scratch.sb3.encode import slot_kinds
from scratchgen.scratch.tree import Block, Expression, Literal, walk

STATEMENT_LIMIT = 400  # with those of the blocks that it calls; an activation is far shorter

IFS = ("control_if", "control_if_else")
COMPARISONS = ("operator_lt", "operator_gt", "operator_equals")
_PLAIN = {"operator_add", "operator_subtract", "data_itemoflist", "data_lengthoflist"}
_QUIET = {*STORES, *LOOPS, *IFS, "data_deleteoflist", "data_deletealloflist", "procedures_call"}


@dataclass
class Footprint:
    routines: list[Routine] = field(default_factory=list)  # the block itself comes first
    given: dict[Cell, None] = field(default_factory=dict)  # what it reads before it writes there
    written: dict[Cell, None] = field(default_factory=dict)  # in the order of their last writes
    counting: set[Cell] = field(default_factory=set)  # what decides positions and loop counts
    numbers: list[float] = field(default_factory=list)  # its literals
    reach: float = 0  # the largest literal among the positions and counts
    effects: list[Block] = field(default_factory=list)  # statements that do more than compute
    loops: bool = False
    draws: bool = False  # it picks random numbers
    bends: bool = False  # it can do more with its data than add it up

    @property
    def cells(self) -> list[Cell]:
        return list(self.given | self.written)


def is_quiet(block: Block) -> bool:
    """Whether a statement only computes."""
    return block.opcode in _QUIET or block.fields.get("STOP_OPTION") == "this script"


def footprint(code: Code, routine: Routine) -> Footprint | None:
    """None for a block that is too long, or that reads anything but its data."""
    tracer = _Tracer(code)
    tracer.found.given.update((argument_cell(routine, each), None) for each in routine.parameters)
    return tracer.finished() if tracer.visit(routine) else None


def value_parts(node: Expression | None) -> Iterator[Expression]:
    """The parts of an expression that go into its value, and do not only pick an item."""
    pending = [] if node is None else [node]
    while pending:
        yield (part := pending.pop())
        if isinstance(part, Block) and part.opcode == "data_itemoflist":
            if isinstance(items := part.fields.get("LIST"), Expression):
                pending.append(items)
        elif isinstance(part, Block):
            pending += part.inputs.values()


_Use = tuple[Routine, Expression | None]


class _Tracer:
    def __init__(self, code: Code) -> None:
        self._code = code
        self.found = Footprint()
        self._size = 0
        self._positions: list[_Use] = []
        self._comparisons: list[_Use] = []
        self._fed_by: defaultdict[Cell, list[_Use]] = defaultdict(list)

    def visit(self, routine: Routine) -> bool:
        signature = routine.signature
        counts = map(len, (signature.argument_ids, signature.argument_names, slot_kinds(signature)))
        if len(set(counts)) > 1:
            return False
        self.found.routines.append(routine)
        for block in statements(routine.script.body):
            self._size += 1
            if self._size > STATEMENT_LIMIT or not self._statement(routine, block):
                return False
        return True

    def _statement(self, routine: Routine, block: Block) -> bool:
        found, code = self.found, self._code
        if not is_quiet(block):
            found.effects.append(block)
            return not block.branches
        if "INDEX" in block.inputs:
            self._positions.append((routine, block.inputs["INDEX"]))
        if not all(self._reporter(routine, node) for node in walk(block.inputs.values())):
            return False
        for cell in code.reads(routine, block):
            if cell.kind != "argument" and (cell.is_list or cell not in found.written):
                found.given[cell] = None
        if target := code.written(routine, block):
            if block.opcode == "data_replaceitemoflist":
                found.given[target] = None  # the items that it skips pass through
            found.written.pop(target, None)
            found.written[target] = None
            if not target.is_list:
                self._fed_by[target].append((routine, block.inputs.get("VALUE")))
        if block.opcode in LOOPS:
            found.loops = True
            self._positions.append((routine, block.inputs.get("TIMES")))
        if block.opcode != "procedures_call":
            return True
        if (callee := routine.sprite.callee(block)) is None:
            return False
        for each in callee.parameters:
            passed = block.inputs.get(each.id or "")
            self._fed_by[argument_cell(callee, each)].append((routine, passed))
        return callee in found.routines or self.visit(callee)

    def _reporter(self, routine: Routine, node: Expression) -> bool:
        if isinstance(node, Literal):
            self.found.numbers.append(to_number(node.value))
        if not isinstance(node, Block):
            return True
        if "INDEX" in node.inputs:
            self._positions.append((routine, node.inputs["INDEX"]))
        if node.opcode in COMPARISONS:
            self._comparisons.append((routine, node))
        self.found.draws |= node.opcode == "operator_random"
        self.found.bends |= node.opcode not in _PLAIN and node.opcode.startswith("operator_")
        return node.opcode in OPCODES and node.opcode.startswith(("operator", "data", "argument"))

    def finished(self) -> Footprint:
        self._spread(self._positions)
        # What an index or a length is compared with is a count too, as in `repeat until i > n`.
        for routine, comparison in self._comparisons:
            if any(
                self._code.cell(routine, part) in self.found.counting
                or (isinstance(part, Block) and part.opcode == "data_lengthoflist")
                for part in value_parts(comparison)
            ):
                self._spread([(routine, comparison)])
        return self.found

    def _spread(self, pending: list[_Use]) -> None:
        found = self.found
        while pending:
            routine, node = pending.pop()
            for part in value_parts(node):
                if isinstance(part, Literal):
                    found.reach = max(found.reach, abs(to_number(part.value)))
                elif (cell := self._code.cell(routine, part)) and cell not in found.counting:
                    found.counting.add(cell)
                    pending += self._fed_by[cell]

"""Changes to a project's statements, gathered before any script is rebuilt."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from scratchgen.edit.display_names import free_name
from scratchgen.edit.finding.data_flow import Scripts
from scratchgen.edit.finding.fragments import Slot
from scratchgen.edit.finding.survey import Role
from scratchgen.program.ir import Op
from scratchgen.program.symbolic import Line
from scratchgen.program.symbols import Place, Routine
from scratchgen.scratch.builder import if_else
from scratchgen.scratch.tree import Block, Expression, List, Literal, Stack, Variable, substituted

ONE = Literal("1")


@dataclass(frozen=True)
class Formula:
    """The new activation, or its slope. Until the end, `set result to x` stands for it."""

    role: Role
    result: Variable


class Draft:
    def __init__(self, scripts: Scripts) -> None:
        self.scripts = scripts
        self.before: dict[Line, list[Block]] = defaultdict(list)
        self.last: dict[Line, list[Block]] = defaultdict(list)  # after all else that is before it
        self.after: dict[Line, list[Block]] = defaultdict(list)
        self.guarded: dict[Line, tuple[Expression, tuple[Line, ...]]] = {}  # else as they were
        self.swapped: dict[Line, Block] = {}
        self.removed: set[Line] = set()
        self.hoisted: dict[Line, list[Line]] = defaultdict(list)  # out of a gate, to before it
        self.replaced: dict[Slot, Expression] = {}
        self.scaled: dict[Slot, list[Expression]] = defaultdict(list)
        self.formulas: dict[str | None, Formula] = {}  # by the id of the block that stands for it
        self.new: dict[Variable | List, Place | None] = {}  # each with the one that it is beside
        self.notes: dict[Routine, dict[str, None]] = defaultdict(dict)
        self._names = [each.name for sprite in scripts.program.sprites for each in sprite.places]
        blocks = [each for sprite in scripts.program.sprites for each in sprite.procedures]
        self.stem = free_name("activation", [*self._names, *blocks])

    @property
    def routines(self) -> list[Routine]:
        lines = [*self.before, *self.after, *self.removed, *self.swapped]
        lines += (each.line for each in (*self.replaced, *self.scaled))
        return sorted({each.routine for each in lines}, key=lambda each: each.number)

    def formula(self, line: Line, role: Role, x: Expression) -> Variable:
        """Work it out just before a line."""
        stem = f"{self.stem} {'result' if role == 'value' else 'derivative result'}"
        # The usual variable is the last to be filled, so that no other formula overwrites it.
        others = [
            e
            for e in self.before[line]
            if e.id in self.formulas and self.formulas[e.id].role == role
        ]
        result = Variable(stem + f" {len(others) + 1}" * bool(others))
        self.formulas[key := f"formula\0{len(self.formulas)}"] = Formula(role, result)
        place = self.before[line].index(others[0]) if others else len(self.before[line])
        self.before[line].insert(place, replace(result.set(x), id=key))
        return result

    def keep(self, line: Line, kept: Variable, value: Expression) -> None:
        """Set a variable just before a line, and have that line read it."""

        def read(tree: Expression) -> Expression:
            return kept if tree == value else tree

        self.before[line] = [kept.set(value), *(substituted(e, read) for e in self.before[line])]
        for name, tree in line.block.inputs.items():
            if tree == value and line.node.op is Op.CALL:
                self.replaced.setdefault(Slot(line, line.block.id, name), kept)

    def fresh(self, stem: str, beside: Place | None = None) -> Variable | List:
        self._names.append(name := free_name(stem, self._names))
        made = List(name) if beside and beside.is_list else Variable(name)
        self.new[made] = beside
        return made

    def body(self, routine: Routine) -> Stack:
        lines = self.scripts.lines(routine)
        return self._stack(lines[0].stack if lines else ())

    def _stack(self, lines: Iterable[Line]) -> Stack:
        done: list[Block] = []
        covered: tuple[Line, ...] = ()
        for line in (each for each in lines if each not in covered):
            if line not in self.guarded:
                done += self._line(line, line in self.removed)
                continue
            guard, covered = self.guarded[line]
            always = [each for each in self.before[line] if each.id not in self.formulas]
            new = [e for each in covered for e in self._line(each, False)][len(always) :]
            done += *always, if_else(guard, new, [each.block for each in covered])
        return tuple(done)

    def _line(self, line: Line, is_removed: bool) -> list[Block]:
        if is_removed:
            return []
        hoisted = [e for inner in self.hoisted.get(line, ()) for e in self._line(inner, False)]
        branches = dict(
            zip(("SUBSTACK", "SUBSTACK2"), map(self._stack, line.branches), strict=False)
        )
        block = self.swapped.get(line) or self._block(line, line.block)
        if line.branches:
            block = replace(block, branches={k: v for k, v in branches.items() if v})
        first = sorted(self.before.get(line, ()), key=lambda each: each.id in self.formulas)
        before = [*first, *self.last.get(line, ()), *hoisted]
        return [*before, block, *self.after.get(line, ())]

    def _block(self, line: Line, block: Block) -> Block:
        inputs = {}
        for name, tree in block.inputs.items():
            slot = Slot(line, block.id, name)
            if slot in self.replaced:
                tree = self.replaced[slot]
            elif isinstance(tree, Block):
                tree = _without_ones(self._block(line, tree))
            for factor in self.scaled.get(slot, ()):
                tree = factor if tree in (ONE, Literal(1.0)) else tree * factor
            inputs[name] = tree
        return replace(block, inputs=inputs)


def _without_ones(block: Block) -> Expression:
    first, second = block.inputs.get("NUM1"), block.inputs.get("NUM2")
    if block.opcode in (Op.MULTIPLY.value, Op.DIVIDE.value) and first and second is ONE:
        return first
    return second if block.opcode == Op.MULTIPLY.value and second and first is ONE else block

"""Opening an `if` that lets a gradient through only where the old activation had a slope.

What it did for a live neuron is now always done, times the new slope.
"""

from collections.abc import Iterator, Sequence

from scratchgen.edit.display_names import quoted, tree_of
from scratchgen.edit.finding.fingerprints import USUAL, close, table_of
from scratchgen.edit.finding.fragments import Factor, Slot, factors_of, product_of, value_slots
from scratchgen.edit.finding.survey import Role
from scratchgen.edit.planning import Part, Plan
from scratchgen.edit.refusal import Refusal
from scratchgen.edit.rewriting.draft import ONE, Draft
from scratchgen.edit.rewriting.inputs import Inputs
from scratchgen.program.ir import Op, nodes
from scratchgen.program.symbolic import Line, all_nested
from scratchgen.program.symbols import Place
from scratchgen.scratch.tree import Block, Expression, List


class Gate:
    """`parts` are all of one gate: one for each thing that it stores and learning depends on."""

    def __init__(self, plan: Plan, draft: Draft, inputs: Inputs, parts: Sequence[Part]) -> None:
        self._plan, self._draft, self._inputs = plan, draft, inputs
        self._effects, self._symbolic = draft.scripts.program.effects, draft.scripts.symbolic
        self._lines, self._root = parts[0].fragment.lines, parts[0].fragment.root
        self._writers = [line for each in parts for line in each.fragment.writers]
        self._label = label = parts[0].ours[0]
        assert label.curve
        # A test number at which the neuron is alive.
        self._n = next((n for n in range(USUAL) if abs(label.curve.slopes[n]) > 1e-3), 0)
        self._made: dict[Role, Expression] = {}

    def open(self) -> None:
        draft, live = self._draft, list(self._live(self._lines))
        core = self._needed([each for each in live if each not in draft.removed])
        inside = all_nested(core)
        draft.removed.update(
            core, self._needed([e for e in self._branches(self._lines) if e not in live])
        )
        draft.hoisted[self._lines[0]] += core
        if not any(self._has_slope(line) for line in inside):
            for line in self._ends(inside):
                self._scale(line)
        stored = {each.target for each in inside}
        for line in self._writers:
            if line not in inside and line.target not in stored:
                stored.add(line.target)
                self._scale_in_place(line)

    def _tests_root(self, line: Line) -> bool:
        return line.node.op is Op.IF and line.operands[0].root is self._root

    def _live(self, lines: Sequence[Line]) -> Iterator[Line]:
        for line in lines:
            taken: Sequence[Line] = [line]
            if self._tests_root(line):
                (truth,) = table_of(line.operands[0], {self._root: [self._label.values[self._n]]})
                taken = list(self._live(line.branches[0 if truth else 1]))
            yield from taken
            if taken and taken[-1].node.op is Op.RETURN:
                return

    def _branches(self, lines: Sequence[Line]) -> Iterator[Line]:
        for line in lines:
            inner = [each for branch in line.branches for each in branch]
            yield from self._branches(inner) if self._tests_root(line) else [line]

    def _needed(self, lines: Sequence[Line]) -> list[Line]:
        """The rest, such as a count of live neurons, stays under the test."""
        needed: list[Line] = []
        reads: set[Place] = set()
        for line in reversed(lines):
            effects = self._effects.of(line.node)
            if any(each in self._writers for each in line.nested()) or effects.writes & reads:
                needed.insert(0, line)
                reads |= effects.reads
        return needed

    def _has_slope(self, line: Line) -> bool:
        callees = (each.data for each in nodes(line.node) if each.op is Op.CALL)
        called = self._draft.scripts.program.calls.reachable(*callees)
        return any(
            part.fragment.routine in called
            or (part.fragment.is_pure and line in part.fragment.writers)
            for part in self._plan.parts
            if part.role == "derivative"
        )

    def _ends(self, inside: list[Line]) -> Iterator[Line]:
        """The stores to scale: along each way through the gate, just one."""
        scaled: set[Place] = set()
        idle = {each.target for each in self._writers if each not in inside}
        for number, line in enumerate(inside):
            if line not in self._writers or self._effects.of(line.node).reads & scaled:
                continue
            later = (self._effects.of(each.node).reads for each in inside[number + 1 :])
            is_step = line.node.op is Op.SET and any(line.node.data in each for each in later)
            if line.target in idle or not (is_step or self._is_counter(line)):
                scaled.update([line.node.data] * is_step)
                yield line

    def _is_counter(self, line: Line) -> bool:
        loop = line.parent
        return bool(
            loop
            and line.node.op is Op.SET
            and line.operands[0].is_straight
            and line.operands[0].root is self._symbolic.held(line.before, line.target)
        )

    def _scale(self, line: Line) -> None:
        slot, tree = self._change(line)
        factors = factors_of(self._symbolic, slot, tree)
        own = [each for each in factors if self._is_own(each)]
        replaced = {
            p.fragment.target
            for p in self._plan.parts
            if p.fragment.lines == self._lines and p.fragment.is_pure
        }
        if any(line.routine.place(each.tree) in replaced - {None} for each in factors):
            return
        if own and all(self._plan.is_right_already(line, each.term) for each in own):
            return  # the test only spared it a product with 0
        role: Role = "derivative"
        if own and self._label.curve and all(each.term.root is self._root for each in own):
            (value,) = table_of(
                product_of(self._symbolic, own), {self._root: [self._label.values[self._n]]}
            )
            role = "value" if close(value, self._label.curve.table[self._n], 1e-6) else role
        self._draft.replaced.update((each.slot, ONE) for each in own)
        self._draft.scaled[slot].append(self._new(role))

    def _is_own(self, factor: Factor) -> bool:
        """Whether it is computed from the same neuron's sum."""
        root = factor.term.root
        if root is None or root is self._root:
            return root is not None
        survey = self._plan.survey
        layers = [
            {(e.layers, e.source) for e in survey.labels(lines, each)}
            for lines, each in (((factor.slot.line,), root), (self._lines, self._root))
        ]
        is_stored = self._plan.is_right_already(factor.slot.line, factor.term)
        is_seen = all(source is None for _, source in layers[0])
        return bool(layers[0] and (is_seen or is_stored)) and layers[0] <= layers[1]

    def _change(self, line: Line) -> tuple[Slot, Expression]:
        """What a line stores or, if it adds to what was there, what it adds."""
        slots = value_slots(line)
        if line.node.op is Op.CALL:
            slots = [
                each for each in slots if self._is_gradient(line, line.block.inputs[each.name])
            ]
        if len(slots) != 1:
            raise Refusal(
                f"{quoted(line.routine)} calls a block only for live neurons, and it is not clear "
                "which part of that block's work the new slope should scale."
            )
        slot, tree = slots[0], line.block.inputs[slots[0].name]
        if (
            line.target
            and isinstance(tree, Block)
            and tree.opcode in (Op.ADD.value, Op.SUBTRACT.value)
        ):
            old = self._symbolic.held(line.before, line.target)
            for kept, added in (("NUM1", "NUM2"), ("NUM2", "NUM1")):
                if (
                    len(tree.inputs) == 2
                    and self._symbolic.value_in(line, tree.inputs[kept]) is old
                ):
                    return Slot(line, tree.id, added), tree.inputs[added]
        return slot, tree

    def _is_gradient(self, line: Line, tree: Expression) -> bool:
        term = self._symbolic.value_in(line, tree)
        return bool(term and any(each.op in (Op.ITEM, Op.MULTIPLY) for each in term.parts()))

    def _scale_in_place(self, line: Line) -> None:
        """For a gradient that the gate left alone where the neuron was alive."""
        if line.node.op is Op.CALL or line.node.op is Op.APPEND:
            return
        named = tree_of(line.node.data)
        slope = self._new("derivative")
        if isinstance(named, List):
            index = line.block.inputs.get("INDEX", "")
            self._draft.last[self._lines[0]].append(named.replace(index, named.item(index) * slope))
        else:
            self._draft.last[self._lines[0]].append(named.set(named * slope))

    def _new(self, role: Role) -> Expression:
        if role not in self._made:
            stored = self._stored_slope() if role == "derivative" else None
            self._made[role] = stored or self._inputs.formula(self._lines, self._root, role)
        return self._made[role]

    def _stored_slope(self) -> Expression | None:
        """The slope itself, if that is what the gate tests."""
        first = self._lines[0]
        for node, term in first.values.items():
            if node.op in (Op.READ, Op.ITEM) and term.root is self._root:
                found = self._plan.is_right_already(first, term)
                if found and found.role == "derivative" and found.scale == 1:
                    return node.block or tree_of(node.data)
        return None

"""An expression for a neuron's input, where a new formula needs it.

The old slope may have made do with the output. Then the input is read from a list that still
holds it or, failing that, from a new list or variable that is filled beside the outputs.
"""

from dataclasses import replace

from scratchgen.edit.display_names import described, quoted, tree_of
from scratchgen.edit.finding.fragments import Slot
from scratchgen.edit.finding.neuron_roles import Label
from scratchgen.edit.finding.survey import Role
from scratchgen.edit.planning import Plan
from scratchgen.edit.refusal import Refusal
from scratchgen.edit.rewriting.draft import Draft
from scratchgen.program.ir import Node, Op, nodes
from scratchgen.program.symbolic import WRITES, Line, all_nested
from scratchgen.program.symbols import Place
from scratchgen.program.terms import Term
from scratchgen.runtime.backends.tape import Store
from scratchgen.scratch.cast import to_number
from scratchgen.scratch.tree import Block, Expression, List, Literal, Variable


class Inputs:
    """If `is_thrifty` is off, it trusts no list of the project's to keep the inputs."""

    def __init__(self, plan: Plan, draft: Draft, *, is_thrifty: bool) -> None:
        self._plan, self._draft, self._scripts = plan, draft, draft.scripts
        self._is_thrifty = is_thrifty
        self._twins: dict[Place, Variable | List] = {}
        self._kept: dict[Term, Expression] = {}
        self._arguments: dict[Place, Expression | None] = {}
        self._makers = {line for each in plan.parts for line in each.fragment.writers}
        self.has_borrowed = False

    def at(self, lines: tuple[Line, ...], root: Term) -> Expression:
        """To be used just before the lines."""
        line, labels = lines[0], self._ours(lines, root)
        is_input = all(each.kind == "input" for each in labels)
        if any(each.kind == "slope" for each in labels):
            raise Refusal(f"{quoted(line.routine)} works out one slope from another.")

        def fits(node: Node) -> bool:
            is_direct = node.op is root.op and node.data is root.place
            is_statement = node.block is not None and node.block.opcode == "data_changevariableby"
            calls = any(each.op is Op.CALL for each in nodes(node))
            return (is_input or is_direct) and not (is_statement or calls)

        reads = [pair for pair in self._scripts.reads(line.routine, root) if fits(pair[1])]
        reads.sort(key=lambda pair: pair[1].op not in (Op.READ, Op.ITEM))

        def spelled(node: Node) -> Expression:
            tree = node.block or tree_of(node.data)
            return tree if is_input else self._for_output(line, node, root, labels)

        # A sum is not worked out again in another place, where its weights may have moved on.
        own = all_nested(lines)
        near = [node for where, node in reads if where in own or node.op in (Op.READ, Op.ITEM)]
        for node in sorted(
            near, key=lambda each: (each.op not in (Op.READ, Op.ITEM), each not in line.values)
        ):
            if self._scripts.symbolic.value_at(line, node) is root:
                return spelled(node)
        if root not in self._kept:
            stacks = [each.stack for each in line.outwards()]
            earlier = (pair for pair in reads if any(pair[0].stack is each for each in stacks))
            if (first := next(earlier, None)) is None:
                raise _cannot(line)
            kept = self._kept[root] = self._draft.fresh("neuron input")
            assert isinstance(kept, Variable)
            self._draft.keep(first[0], kept, spelled(first[1]))
        return self._kept[root]

    def formula(self, lines: tuple[Line, ...], root: Term, role: Role) -> Expression:
        """The new value or slope. Where outputs are dropped, a slope made from them was 0."""
        new: Expression = self._draft.formula(lines[0], role, self.at(lines, root))
        is_output = any(each.kind == "output" for each in self._ours(lines, root))
        if is_output and (dropping := self._dropping(lines[0], root)):
            for _, node in self._scripts.reads(lines[0].routine, root):
                is_direct = node.op in (Op.READ, Op.ITEM) and node.data is root.place
                if is_direct and self._scripts.symbolic.value_at(lines[0], node) is root:
                    return new * ~(node.block or tree_of(node.data)).equals("0")
            raise Refusal(
                f"{quoted(dropping.routine)} sets some of the layer's outputs to 0, as dropout "
                f"does, and {quoted(lines[0].routine)} relies on that."
            )
        return new

    def _dropping(self, line: Line, root: Term) -> Line | None:
        places = [each.term.place for each in self._scripts.origins(line, root)]
        writes = (write for each in places if each for write in self._scripts.writes.get(each, ()))
        return next(filter(self._drops, writes), None)

    def _drops(self, write: Line) -> bool:
        if write.node.op not in (Op.APPEND, Op.REPLACE) or write in self._makers:
            return False
        value, is_chosen = write.operands[-1], write.parent and write.parent.node.op is Op.IF
        if value.op is Op.CONSTANT:
            return not to_number(value.data) and bool(is_chosen or write.node.op is Op.REPLACE)
        return value.op is Op.MULTIPLY and value.root is value

    def _ours(self, lines: tuple[Line, ...], root: Term) -> list[Label]:
        for part in self._plan.parts:
            if part.fragment.lines == lines and part.fragment.root is root:
                return part.ours
        return [e for e in self._plan.survey.labels(lines, root) if self._plan.choice.has(e)]

    def _for_output(self, line: Line, node: Node, root: Term, labels: list[Label]) -> Expression:
        place = node.data
        if not isinstance(place, Place):
            raise _cannot(line)
        if place.is_local:
            assert node.block
            return self._for_argument(line, root, place) or node.block
        holder = self._holder(line, place, labels) or self._twin(place)
        self._draft.notes[line.routine][f"reads '{holder.name}' instead of '{place.name}'"] = None
        return (
            holder.item(node.block.inputs["INDEX"])
            if isinstance(holder, List) and node.block
            else holder
        )

    def _for_argument(self, line: Line, root: Term, place: Place) -> Expression | None:
        """A block that is only a slope is given the input. Any other finds it in a variable."""
        if place not in self._arguments:
            routine, draft = line.routine, self._draft
            is_only_slope = self._scripts.is_dedicated(routine) and not self._dropping(line, root)
            is_only_slope &= line not in self._plan.guards
            twin = None if is_only_slope else draft.fresh(f"input of {place.name}")
            self._arguments[place] = twin
            for caller, call, given in self._scripts.passed(routine, root):
                assert given.root
                assert call.block
                labels = self._ours((caller,), given.root)
                if not labels or (
                    not twin and given is given.root and all(e.kind == "input" for e in labels)
                ):
                    continue
                x = self.at((caller,), given.root)
                if isinstance(twin, Variable):
                    draft.before[caller].append(twin.set(x))
                else:
                    draft.replaced[Slot(caller, call.block.id, place.id or "")] = x
                draft.notes[caller.routine][f"gives {quoted(routine)} the layer's inputs"] = None
        return self._arguments[place]

    def _holder(self, line: Line, place: Place, labels: list[Label]) -> Variable | List | None:
        """One that held the input, at the output's index, whenever the output was read."""
        recorded = self._plan.survey.recorded
        if not (recorded and self._is_thrifty and all(each.seen for each in labels)):
            return None
        holders: dict[Place, int] = {}
        for seen in (each.seen for each in labels if each.seen):
            if type(output := seen.entry) is not Store:
                return None
            for other in {
                each.cell.place
                for each in recorded.sums[seen.neuron]
                if type(each) is Store and each.cell.index == output.cell.index
                if recorded.replaced.get(each, seen.time) >= seen.time
            }:
                holders[other] = holders.get(other, 0) + 1
        sprite = line.routine.sprite
        for other in sorted(holders, key=lambda each: each.name):
            is_visible = other in sprite.places or other in sprite.stage.places
            is_always = holders[other] == len(labels) and other is not place
            writes = self._scripts.writes[other]
            if is_always and is_visible and not any(map(self._is_unwatched, writes)):
                self.has_borrowed = True
                return tree_of(other)
        return None

    def _is_unwatched(self, write: Line) -> bool:
        """Whether it is in a branch that training may yet take."""
        recorded = self._plan.survey.recorded
        assert recorded
        return write.node.op is Op.INSERT or (
            recorded.ran.isdisjoint(each.key for each in all_nested(write.stack))
            and not recorded.ran.isdisjoint(each.key for each in self._scripts.lines(write.routine))
        )

    def _twin(self, place: Place) -> Variable | List:
        if place in self._twins:
            return self._twins[place]
        draft, stem = self._draft, "inputs" if place.is_list else "input"
        twin = self._twins[place] = draft.fresh(f"{stem} of {place.name}", place)
        program = self._scripts.program
        for routine in self._scripts.records:
            if (
                routine in self._scripts.in_use
                and place in program.effects.of_routine(routine).writes
            ):
                raise Refusal(
                    f"A slope is worked out from {described(place)}, which {quoted(routine)} "
                    "fills. Another needs the inputs, and nothing keeps them."
                )
        gates = {
            line: part.fragment
            for part in self._plan.parts
            if part.fragment.is_gate and part.fragment.is_pure
            for line in part.fragment.writers
        }
        for write in self._scripts.writes[place]:
            where, x = write, None
            if gate := gates.get(write):
                if write is not gate.writers[0]:
                    continue
                where, x = gate.lines[0], self.at(gate.lines, gate.root)
            elif write.node.op in WRITES and (root := write.operands[-1].root):
                kinds = {each.kind for each in self._ours((write,), root)}
                # A working variable also holds sums, which no slope will ask it for.
                is_sum = kinds == {"input"} and write.operands[-1].is_straight
                is_idle = is_sum and self._plan.survey.recorded and not place.is_list
                if kinds and "slope" not in kinds and not is_idle:
                    x = self.at((write,), root)
            if not (x or self._plan.survey.recorded) and self._scripts.replaces_by_sum(write):
                x = write.block.inputs["ITEM"]  # a slope may be given a sum, or what replaces it
            if mirror := _mirrored(write, twin, x):
                draft.before[where].append(mirror)
                if x:
                    draft.notes[write.routine][f"saves the inputs in '{twin.name}'"] = None
        return twin


def _mirrored(write: Line, twin: Variable | List, x: Expression | None) -> Block | None:
    """What keeps the twin in step, item for item."""
    block = write.block
    if isinstance(twin, Variable):
        return twin.set(x) if x and x != twin else None
    if write.node.op is Op.REPLACE and x in (None, twin.item(block.inputs.get("INDEX", ""))):
        return None
    is_plain = not any(each.op in (Op.CALL, Op.RANDOM) for each in nodes(write.node))
    item = {"ITEM": x or Literal("0")} if write.node.op in WRITES and (x or not is_plain) else {}
    return replace(block, inputs={**block.inputs, **item}, fields={"LIST": twin}, id=None)


def _cannot(line: Line) -> Refusal:
    return Refusal(f"There is no way to get the layer's inputs to {quoted(line.routine)}.")

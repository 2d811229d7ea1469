"""The edits that put the new formulas where the old ones were."""

from collections import defaultdict
from dataclasses import replace

from scratchgen.edit.display_names import tree_of
from scratchgen.edit.finding.fragments import value_slots
from scratchgen.edit.planning import Part, Plan
from scratchgen.edit.rewriting.draft import ONE, Draft
from scratchgen.edit.rewriting.gradient_conditions import Gate
from scratchgen.edit.rewriting.inputs import Inputs
from scratchgen.program.ir import Op
from scratchgen.program.symbolic import Line, all_nested, may_return
from scratchgen.program.symbols import Place
from scratchgen.scratch.tree import Block, Expression, Literal, Variable


def replace_parts(plan: Plan, draft: Draft, inputs: Inputs) -> None:
    gates: dict[tuple[Line, ...], list[Part]] = defaultdict(list)
    for part in plan.parts:
        if guard := plan.guards.get(first := part.fragment.lines[0]):
            draft.guarded[first] = guard, part.fragment.lines
            note = "tests for the output layer by a number, to be changed if you add a layer"
            draft.notes[first.routine][note] = None
        if part.fragment.is_pure:
            _replace(part, draft, inputs)
        else:
            gates[part.fragment.lines].append(part)
    opened: set[tuple[Line, object]] = set()
    for lines, parts in gates.items():
        root = parts[0].fragment.root
        parts = [each for each in parts if not draft.removed.issuperset(each.fragment.writers)]
        if parts and (lines[0], root) not in opened:
            opened.update((each, root) for each in all_nested(lines))
            Gate(plan, draft, inputs, parts).open()


def _replace(part: Part, draft: Draft, inputs: Inputs) -> None:
    fragment, first = part.fragment, part.fragment.lines[0]
    assert part.match
    new = inputs.formula(fragment.lines, fragment.root, part.match.role)
    if part.match.scale != 1:
        new *= Literal(part.match.scale)
    if fragment.product:
        draft.replaced.update((each.slot, fragment.common or ONE) for each in fragment.factors)
        draft.scaled[fragment.product].append(new)
    elif isinstance(fragment.target, Place) and first.node.op is Op.CALL:
        draft.after[first].append(_set(fragment.target, new))
    else:
        writer = fragment.writers[0]
        (slot,) = value_slots(writer)
        store = replace(writer.block, inputs={**writer.block.inputs, slot.name: new})
        if writer.node.op is Op.SET:
            store = _set(writer.node.data, new)
        draft.removed.update(fragment.writers)
        # What is left of the gate must still test what it tested.
        tested = draft.scripts.program.effects.of(first.node.args[0]).reads
        if writer.node.data in tested and not any(may_return(each.node) for each in fragment.lines):
            draft.after[fragment.lines[-1]].append(store)
        else:
            draft.last[first].append(store)


def _set(place: Place, value: Expression) -> Block:
    variable = tree_of(place)
    assert isinstance(variable, Variable)
    return variable.set(value)

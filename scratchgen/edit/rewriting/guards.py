"""Where one loop serves the hidden layers and the output alike: a test that tells them apart."""

from collections import defaultdict

from scratchgen.edit.display_names import borrowed, quoted, title, tree_of
from scratchgen.edit.finding.training_survey import watched
from scratchgen.edit.finding.value_histories import Recorded
from scratchgen.edit.planning import Part, Plan
from scratchgen.edit.refusal import Refusal
from scratchgen.edit.rewriting.draft import Draft
from scratchgen.program.ir import Op
from scratchgen.program.symbolic import Line
from scratchgen.runtime import RunOptions
from scratchgen.runtime.backends.tape import Store
from scratchgen.scratch.builder import argument
from scratchgen.scratch.cast import to_text
from scratchgen.scratch.sb3.editing import ScriptEditor, editable
from scratchgen.scratch.tree import Expression, List, Value

_Seen = dict[bool, set[Value]]  # a candidate's values, for the chosen layers and for the others


def guards(plan: Plan, options: RunOptions | None) -> dict[Line, Expression]:
    """By each part's first line. A recording with probes shows which variable counts the layers."""
    shared = {each.fragment.lines[0]: each for each in plan.parts if each.shares_calls}
    if not shared:
        return {}
    scripts = plan.survey.scripts
    draft, archive = Draft(scripts), editable(scripts.program.archive)
    probes: dict[str, tuple[Line, Expression]] = {}
    for line in shared:
        for candidate in _candidates(plan, line):
            probes[name := draft.fresh("probe").name] = line, candidate
            draft.before[line].append(List(name).add(candidate))
    for routine in draft.routines:
        target = archive.targets[scripts.program.archive.targets.index(routine.sprite.stored)]
        editor = ScriptEditor(archive, target, borrowed(scripts.program))
        editor.replace_body(routine.script.hat.id or "", draft.body(routine), None)
    training = watched(archive, options)
    seen = _values(Recorded(training), set(probes), plan.choice.layers) if training.steps else {}
    found: dict[Line, Expression] = {}
    for name in sorted(seen, key=lambda name: len(seen[name][True])):
        (line, candidate), ours, theirs = probes[name], seen[name][True], seen[name][False]
        if len(theirs) == 1 and ours.isdisjoint(theirs):
            found.setdefault(line, ~candidate.equals(to_text(*theirs)))
    if unguarded := shared.keys() - found.keys():
        raise _inseparable(shared[unguarded.pop()])
    return found


def _candidates(plan: Plan, line: Line) -> list[Expression]:
    """Its block's inputs, and the variables that count."""
    scripts, sprite = plan.survey.scripts, line.routine.sprite
    counters = [
        tree_of(place)
        for place in dict.fromkeys((*sprite.places, *sprite.stage.places))
        if any(
            each.node.op is Op.SET
            and each.operands[0].root is scripts.symbolic.held(each.before, place)
            for each in scripts.writes.get(place, ())
        )
    ]
    return [*(argument(each.name) for each in line.routine.parameters), *counters]


def _values(recorded: Recorded, names: set[str], layers: set[int]) -> dict[str, _Seen]:
    """A probe speaks of the neuron whose value is read next."""
    seen: dict[str, _Seen] = defaultdict(lambda: {True: set(), False: set()})
    for step in recorded.training.steps:
        waiting: dict[str, Value] = {}
        for entry in recorded.flow.entries[step.start : step.end]:
            if type(entry) is Store and entry.cell.place.name in names:
                waiting[entry.cell.place.name] = entry.number
            elif waiting and (read := [e for e in (entry.a, entry.b) if e and e in step.local]):
                for name, value in waiting.items():
                    seen[name][step.local[read[0]].depth in layers].add(value)
                waiting.clear()
    return seen


def _inseparable(part: Part) -> Refusal:
    routine = part.fragment.routine
    return Refusal(
        f"The same blocks in {quoted(routine)} work on a layer that is to change and on one that "
        "is to stay, and no variable tells which."
        + f' To swap both, add --block "{title(routine)}".'
        * routine.is_custom_block
    )

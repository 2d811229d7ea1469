"""With no recording to confirm a swap by, every use of the layers' values must be understood."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from scratchgen.edit.choosing import activations, blocks_around
from scratchgen.edit.display_names import described, quoted, title
from scratchgen.edit.finding.data_flow import Origin
from scratchgen.edit.finding.fragments import Fragment
from scratchgen.edit.finding.neuron_roles import Label
from scratchgen.edit.planning import Part, Plan
from scratchgen.program.ir import Op
from scratchgen.program.symbolic import WRITES, Line
from scratchgen.program.symbols import Routine

UNWATCHED = (
    "No step of training could be watched, which would have settled this. If it needs data, a "
    "key or an answer to start, add the options that 'scratchgen run' takes, such as --list."
)


def doubts(plan: Plan) -> Iterator[str]:
    for each in plan.left:
        if (each.gradient or each.term is None) and not _is_overruled(plan, each):
            yield (
                f"{quoted(each.routine)} works on the layer's values in a way that may suit only "
                "the old activation."
            )
    by_hand = [e for e in plan.parts if e.fragment.routine not in plan.survey.scripts.records]
    for part in plan.parts:
        if part.shares_calls:
            yield f"{quoted(part.fragment.routine)} is given the values of several functions."
        yield from _unclear_roots(plan, part)
        if plan.choice.wishes.blocks and _is_unasked(plan, part):
            yield f"{quoted(part.fragment.routine)} reads the same sums, and was not named."
    if not (plan.choice.wishes.forward_only or plan.choice.generated):
        yield from _missing_slopes(plan, by_hand)
    if by_hand and not plan.choice.wishes.blocks:
        yield from _other_layers(plan, by_hand)


def _is_overruled(plan: Plan, fragment: Fragment) -> bool:
    """Whether each call of its block is followed by a new formula for what it leaves."""
    calls = {line for line, _ in plan.survey.scripts.calls[fragment.routine]}
    replaced = {e.fragment.lines[0] for e in plan.parts if e.fragment.target is fragment.target}
    return bool(calls and fragment.target) and calls <= replaced


def _is_unasked(plan: Plan, part: Part) -> bool:
    """Layers that share one list of sums look alike, so naming one would take them all."""
    fragment, scripts = part.fragment, plan.survey.scripts
    if part.role != "value" or any(each.kind != "input" for each in part.ours):
        return False
    around = (each for label in part.ours for each in blocks_around(fragment, label))
    related = {*around, *scripts.program.calls.reachable(fragment.routine)}
    is_for_slope = any(
        each.role == "derivative" and each.fragment.routine in related for each in plan.parts
    )
    return not is_for_slope and related.isdisjoint(plan.choice.wishes.blocks)


def _missing_slopes(plan: Plan, parts: list[Part]) -> Iterator[str]:
    def calls(routine: Routine, label: Label) -> set[Hashable]:
        """A block that is told where to work, in one long list, serves a layer at each place."""
        given: set[Hashable] = {call.args for _, call in plan.survey.scripts.calls[routine]}
        return given if given and routine.parameters and not label.path else {label.path[-1:]}

    places = {
        (label.source, part.fragment.routine, call, part.role)
        for part in parts
        for label in part.ours
        for call in calls(part.fragment.routine, label)
    }

    def is_repeat(source: Hashable, routine: Routine, call: Hashable) -> bool:
        """A value on the way to a slope, or one that a block it calls has made already."""
        called = plan.survey.scripts.program.calls.reachable(routine)
        return any(
            (call == at and (call or other is routine))
            if role == "derivative"
            else (not call and other is not routine and other in called)
            for _, other, at, role in by_source[source]
        )

    by_source = defaultdict(list)
    for each in places:
        by_source[each[0]].append(each)
    uses = Counter((e[0], e[3]) for e in places if e[3] == "derivative" or not is_repeat(*e[:3]))
    for part in (each for each in parts if each.role == "value"):
        if any(uses[e.source, "derivative"] < max(uses[e.source, "value"], 1) for e in part.ours):
            yield (
                f"No derivative was found for a layer that {quoted(part.fragment.routine)} serves. "
                "If that layer does not learn, add --forward-only."
            )


def _unclear_roots(plan: Plan, part: Part) -> Iterator[str]:
    scripts, name = plan.survey.scripts, quoted(part.fragment.routine)
    if all(each.kind == "input" for each in part.ours):
        return
    for origin in scripts.origins(part.fragment.lines[0], part.fragment.root):
        place = origin.term.place
        for line in scripts.writes.get(place, ()) if place else ():
            is_sum = any(each.source is place for each in part.ours) and (
                line.node.op is Op.APPEND or scripts.replaces_by_sum(line)
            )
            if not (is_sum or _is_understood(plan, line)):
                yield (
                    f"{quoted(line.routine)} also changes {described(line.node.data)}, so it is "
                    f"not clear what {name} is given."
                )


def _is_understood(plan: Plan, write: Line) -> bool:
    deduced = plan.survey.deduced
    if write.node.op not in WRITES or write in deduced.makers:
        return True
    if not (value := write.operands[-1]).root:
        return write.node.op is Op.APPEND  # a bias neuron, or room for a result
    return bool(deduced.of([Origin(write, value, ())]))


def _other_layers(plan: Plan, parts: list[Part]) -> Iterator[str]:
    choice, in_use, order = plan.choice, plan.survey.scripts.in_use, plan.choice.order
    assert order
    others = {
        label.site: (fragment.routine, label.curve)
        for fragment, label in activations(plan.survey)
        if label.curve and label.curve.activation and not choice.has(label)
        if fragment.routine in in_use and choice.wishes.allow([fragment.routine])
    }
    ends = [key for key, (_, e) in others.items() if e.squashes and key not in order.feeding]
    output = [key for key in others if key in order.last] or ends[-1:]
    for routine, curve in (each for key, each in others.items() if key not in output):
        yield f"{quoted(routine)} computes {curve.label}, which may be for a hidden layer too."
    learns = any(each.role == "derivative" and each.fragment.routine in in_use for each in parts)
    unsure = [
        part.fragment.routine
        for part in parts
        for each in part.ours
        if part.role == "value" and each.curve and each.curve.squashes
        if each.site not in order.hidden and not (order.last and each.site in order.feeding)
    ]
    for routine in unsure if learns else ():
        yield (
            f"{quoted(routine)} may serve the output layer too, which should stay as it is. To "
            f'swap it for every layer, add --block "{title(routine)}".'
        )

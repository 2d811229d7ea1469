"""With no recording to confirm a swap by, every use of the layers' values must be understood."""

from collections import Counter
from collections.abc import Iterator

from scratchgen.edit.choosing import activations
from scratchgen.edit.display_names import described, quoted, title
from scratchgen.edit.finding.data_flow import Origin
from scratchgen.edit.planning import Part, Plan
from scratchgen.program.ir import Op
from scratchgen.program.symbolic import WRITES, Line

UNWATCHED = (
    "No step of training could be watched, which would have settled this. If it needs data, a "
    "key or an answer to start, add the options that 'scratchgen run' takes, such as --list."
)


def doubts(plan: Plan) -> Iterator[str]:
    for each in plan.left:
        if each.gradient or each.term is None:
            yield (
                f"{quoted(each.routine)} works on the layer's values in a way that may suit only "
                "the old activation."
            )
    by_hand = [e for e in plan.parts if e.fragment.routine not in plan.survey.scripts.records]
    for part in plan.parts:
        if part.shares_calls:
            yield f"{quoted(part.fragment.routine)} is given the values of several functions."
        yield from _unclear_roots(plan, part)
    if not (plan.choice.wishes.forward_only or plan.choice.generated):
        yield from _missing_slopes(by_hand)
    if by_hand and not plan.choice.wishes.blocks:
        yield from _other_layers(plan, by_hand)


def _missing_slopes(parts: list[Part]) -> Iterator[str]:
    places = {(e.source, p.fragment.routine, e.path[-1:], p.role) for p in parts for e in p.ours}
    uses = Counter(
        (source, role)
        for source, routine, call, role in places
        if role == "derivative" or (source, routine, call, "derivative") not in places
    )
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
            is_sum = line.node.op is Op.APPEND and any(each.source is place for each in part.ours)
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
    choice, in_use = plan.choice, plan.survey.scripts.in_use
    others = {
        (label.source, label.curve.label): (fragment.routine, label.curve)
        for fragment, label in activations(plan.survey)
        if label.curve and label.curve.activation and not choice.has(label)
        if fragment.routine in in_use and choice.wishes.allow([fragment.routine])
    }
    output = [key for key, (_, curve) in others.items() if curve.squashes][-1:]
    for routine, curve in (each for key, each in others.items() if key not in output):
        yield f"{quoted(routine)} computes {curve.label}, which may be for a hidden layer too."
    learns = any(each.role == "derivative" and each.fragment.routine in in_use for each in parts)
    if learns and not others and any(each.squashes for each in choice.curves):
        routine = next(each.fragment.routine for each in parts if each.role == "value")
        yield (
            f"{quoted(routine)} may serve the output layer too, which should stay as it is. To "
            f'swap it for every layer, add --block "{title(routine)}".'
        )

"""A recording of the swapped project, held to the recording of the original."""

import math
from collections import Counter
from collections.abc import Iterator
from statistics import median

from scratchgen.diagnosis.stalls import find_stalls
from scratchgen.diagnosis.training import Training
from scratchgen.edit.choosing import activations
from scratchgen.edit.display_names import quoted
from scratchgen.edit.finding.catalogue import ComputedFunction, curve_of, label
from scratchgen.edit.finding.fingerprints import close
from scratchgen.edit.finding.value_histories import Recorded, Weight
from scratchgen.edit.planning import Plan
from scratchgen.formula.activation import Activation
from scratchgen.support.phrases import listing

_HUGE = 1e6  # a sum in a network that has blown up
_TRIES = 3  # samples for each neuron


class MoreLayers(Exception):
    """The old activation had switched a whole layer off, and that hid how deep the others are."""

    def __init__(self, depths: dict[Weight, int]) -> None:
        self.depths = depths


def faults(plan: Plan, before: Recorded, training: Training, new: Activation) -> Iterator[str]:
    """What the swap has left undone, or has broken."""
    if not any(step.neurons for step in training.steps):
        yield "With the new activation, the project no longer trains."
        return
    after = Recorded(training)
    if after.deepest > before.deepest and not before.is_informed:
        raise MoreLayers(after.depths)
    yield from _wrong_functions(plan, before, after, curve_of(new))
    verdicts = {(each.sprite, each.name): each.verdict for each in training.weights}
    unused = {
        term.place for curve in plan.choice.curves if curve.term for term in curve.term.parts()
    }
    spoiled = [
        f"'{each.name}'"
        for each in before.training.weights
        if each.verdict == "right" and verdicts.get((each.sprite, each.name)) != "right"
        if each.place not in unused or (each.sprite, each.name) in verdicts or each.place.is_list
    ]
    if not wrongly_updated(before.training):  # those of dead neurons had no verdict to keep
        spoiled = spoiled or [f"'{e.name}'" for e in training.weights if e.verdict == "wrong"]
    if spoiled:
        suspects = [quoted(each.routine) for each in plan.left if each.gradient or not each.term]
        yield (
            f"With the new activation, {listing(spoiled[:4])} would no longer be updated rightly. "
            + (
                f"{suspects[0]} works on the layer's values in a way that suits only the old one."
                if suspects
                else "The backward pass relies on the old activation, other than through its slope."
            )
        )


def cannot_be_judged(recorded: Recorded, after: Training, new: Activation) -> bool:
    """A step has no true gradient to follow. Another may overflow, or switch every neuron off.

    A parameter that is learnt in the middle of the backward pass blurs the gradients too.
    """
    before = recorded.training
    if (
        recorded.learns_a_setting
        or new.is_surrogate
        or new.draws
        or not any(step.neurons for step in after.steps)
    ):
        return True
    sums = (each.sum.number for step in after.steps for each in step.neurons)
    if not all(abs(each) < _HUGE for each in sums):
        return True
    right = {(each.sprite, each.name) for each in before.weights if each.verdict == "right"}
    now = {(each.sprite, each.name): each.verdict for each in after.weights}
    is_wrong = any(now.get(each) == "wrong" for each in (right if wrongly_updated(before) else now))
    return not is_wrong and any(now.get(each) != "right" for each in right)


def _wrong_functions(
    plan: Plan, before: Recorded, after: Recorded, new: ComputedFunction
) -> Iterator[str]:
    curves = plan.survey.curves
    old = {weight: each for each in before.neurons for weight in before.weights_of[each]}
    scales = {depth: _scale(plan, depth) for depth in plan.choice.layers}
    is_whole = not (plan.choice.wishes.blocks or plan.choice.wishes.sprite)
    tries: Counter[Weight] = Counter()
    is_learnt = before.learns_a_setting  # so it is soon another function
    for neuron in after.training.steps[0].neurons if is_learnt else after.neurons:
        weight = next((each for each in after.weights_of[neuron] if each in old), None)
        key = next(iter(after.weights_of[neuron]), None)
        if key is None or tries[key] >= _TRIES or not after.sums[neuron]:
            continue
        tries[key] += 1
        twin, history = weight and old[weight], after.outputs.get(neuron)
        is_hidden = is_whole and neuron.depth < after.deepest and history and history.is_bent
        xs = [*dict.fromkeys(each.number for each in after.sums[neuron])][:4]
        if (is_hidden or twin in plan.choice.neurons) and neuron.output:
            scale, drops = scales.get(neuron.depth, (1.0, False))
            y, expected = neuron.output.number, [scale * each for each in new.at(xs)]
            is_right = any(close(y, each, 1e-3) or not math.isfinite(each) for each in expected)
            if not (is_right or (drops and not y)):
                yield (
                    f"Layer {neuron.depth} would not compute {new.label}: its values are also bent "
                    "somewhere else on their way to the next layer."
                )
        elif twin and twin not in plan.choice.neurons and twin in curves:
            made = after.results[neuron] | (set() if neuron.output else {0.0})  # if switched off
            if not any(close(y, each, 5e-3) for each in curves[twin].at(xs) for y in made):
                yield f"Layer {twin.depth} would no longer compute {curves[twin].label}."


def _scale(plan: Plan, depth: int) -> tuple[float, bool]:
    """What a layer's results are multiplied by on their way, and whether some are dropped."""
    labels = [e for _, e in activations(plan.survey) if e.layers == {depth}]
    labels.sort(key=lambda each: each.seen.time if each.seen else math.inf)
    ratios = [
        each.seen.neuron.output.number / y
        for each in labels[:200]
        if each.curve and each.seen and each.seen.neuron.output
        if (y := each.curve.at([each.seen.entry.number])[0])
    ]
    # The first few, since a learnt parameter soon moves.
    return median([each for each in ratios if each][:3] or [1.0]), 0 in ratios


def wrongly_updated(training: Training) -> list[tuple[str, str]]:
    """Each by its sprite and its name."""
    return [(e.sprite, e.name) for e in training.weights if e.verdict in ("wrong", "not updated")]


def old_faults(before: Training, after: Training) -> Iterator[str]:
    """Those that the network had already."""
    had, still = wrongly_updated(before), wrongly_updated(after)
    mended = [f"'{each[1]}'" for each in had if each not in still]
    if left := [f"'{each[1]}'" for each in had if each in still]:
        yield (
            f"The updates of {listing(left[:6])} were wrong before, and still are. "
            "'scratchgen diagnose' says why."
        )
    if mended:
        yield f"The updates of {listing(mended[:6])} were wrong before, and are now right."


def stalling(before: Training, after: Training, new: Activation) -> Iterator[str]:
    old, now = (
        next(find_stalls(each.tape, each.judge.flow), None) if each.judge else None
        for each in (before, after)
    )
    if now:
        had = " It had this trouble before, too." * bool(old and old.kind == now.kind)
        yield f"{label(new)} is likely to stall in this network. {now.summary} {now.advice}{had}"

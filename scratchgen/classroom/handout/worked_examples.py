"""The worked example: one input followed through the script, one block at a time."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from markupsafe import Markup

from scratchgen.classroom.handout.block_pictures import alone
from scratchgen.classroom.handout.script_runs import Step, way
from scratchgen.scratch.cast import to_text
from scratchgen.scratch.tree import Expression, Literal, Value

_MOST_STEPS = 12
_FEW_STEPS = 3
_DIGITS = 5


@dataclass(frozen=True)
class WorkedExample:
    x: float
    steps: list[Step]
    is_shortened: bool  # whether the innermost or the first blocks are left out


def worked_examples(traces: Mapping[float, list[Step]]) -> list[WorkedExample]:
    """The longest way through the script that can be shown whole and, if it is short, another."""

    def dullness(x: float) -> tuple[int, float]:
        count = len(traces[x])
        return -count if count <= _MOST_STEPS else count, abs(abs(x) - 2.5)

    first, *rest = sorted(sorted(traces, reverse=True), key=dullness)
    others = [x for x in rest if way(traces[x]) != way(traces[first])]
    has_room = len(traces[first]) <= _FEW_STEPS
    return [_worked(x, traces[x]) for x in (first, *others[:has_room])]


def _worked(x: float, steps: list[Step]) -> WorkedExample:
    is_shortened = len(steps) > _MOST_STEPS
    while len(steps) > _MOST_STEPS and (deepest := max(step.depth for step in steps)) > 1:
        steps = [step for step in steps if step.depth < deepest]
    return WorkedExample(x, steps[-_MOST_STEPS:], is_shortened)


def step_picture(step: Step) -> Markup:
    inputs: dict[str, Expression] = {
        name: Literal(_short(held.value)) if isinstance(held, Literal) else held
        for name, held in step.block.inputs.items()
    }
    return alone(replace(step.block, inputs=inputs))


def step_outcome(step: Step) -> str:
    if step.value is None:
        return ""
    value = to_text(_short(step.value)).replace("-", "−")
    if not step.decides:
        held = (each.value for each in step.block.inputs.values() if isinstance(each, Literal))
        truth = next((each for each in held if isinstance(each, bool)), None)
        if truth is None or isinstance(step.value, bool):
            return f"gives {value}"
        return f"gives {value}, since {to_text(truth)} counts as {truth:d}"
    if value == "true":
        return "is true, so “then” runs"
    return "is false, so " + ("“else” runs" if step.decides.endswith("else") else "it is skipped")


def _short(value: Value) -> Value:
    if isinstance(value, str | bool) or not math.isfinite(value):
        return value
    return float(round(value)) if 1e5 <= abs(value) < 1e15 else float(f"{value:.{_DIGITS}g}")

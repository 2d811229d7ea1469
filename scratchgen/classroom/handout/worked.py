"""The worked example: one input followed through the script, one block at a time."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from markupsafe import Markup

from scratchgen.classroom.handout.drawing import alone
from scratchgen.classroom.handout.running import Step
from scratchgen.scratch.cast import to_text
from scratchgen.scratch.tree import Expression, Literal, Value

_MOST_STEPS = 12
_DIGITS = 5


@dataclass(frozen=True)
class Worked:
    x: float
    steps: list[Step]
    is_shortened: bool  # whether the innermost or the first blocks are left out


def worked_example(traces: Mapping[float, list[Step]]) -> Worked:
    """At the input that takes the longest way through the script that can be shown whole."""

    def dullness(x: float) -> tuple[int, float]:
        count = len(traces[x])
        return -count if count <= _MOST_STEPS else count, abs(x - 2.5)

    x = min(traces, key=dullness)
    steps = traces[x]
    while len(steps) > _MOST_STEPS and (deepest := max(step.depth for step in steps)) > 1:
        steps = [step for step in steps if step.depth < deepest]
    return Worked(x, steps[-_MOST_STEPS:], len(traces[x]) > _MOST_STEPS)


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
        return f"gives {value}"
    if value == "true":
        return "is true, so “then” runs"
    return "is false, so " + ("“else” runs" if step.decides.endswith("else") else "it is skipped")


def _short(value: Value) -> Value:
    if isinstance(value, str | bool) or not math.isfinite(value):
        return value
    return float(round(value)) if 1e5 <= abs(value) < 1e15 else float(f"{value:.{_DIGITS}g}")

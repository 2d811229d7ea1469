"""The worked example: one input followed through the script or, if that is large, the formula."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from scratchgen.classroom.handout.script_runs import EvaluatedBlock, way
from scratchgen.formula.activation import Activation
from scratchgen.formula.nodes import Equation, Node, Number, is_op, walk
from scratchgen.formula.printer import formula_text
from scratchgen.scratch.cast import to_text
from scratchgen.scratch.tree import Block, Expression, Literal, Value

_MOST_STEPS = 12
_FEW_STEPS = 3
_DIGITS = 5
_MOST_SUMS, _LONGEST_SUM = 8, 44  # of a formula's steps; and the letters in one


@dataclass(frozen=True)
class WorkedExample:
    x: float
    steps: list[EvaluatedBlock]


def worked_examples(traces: Mapping[float, list[EvaluatedBlock]]) -> list[WorkedExample]:
    """The longest way through the script that is not tiring and, if it is short, another."""

    def dullness(x: float) -> tuple[int, float]:
        count = len(traces[x])
        return -count if count <= _MOST_STEPS else count, abs(abs(x) - 2.5)

    first, *rest = sorted(sorted(traces, reverse=True), key=dullness)
    others = [x for x in rest if way(traces[x]) != way(traces[first])]
    has_room = len(traces[first]) <= _FEW_STEPS
    return [WorkedExample(x, traces[x]) for x in (first, *others[:has_room])]


def formula_steps(activation: Activation, x: float) -> list[tuple[str, float]]:
    """The parts of the formula as it was written, from the inside out, each with its value."""
    definition = activation.definition

    def value(node: Node) -> float:
        part = replace(definition, function=Equation(node), derivative=None, expansions={})
        return Activation(part, activation.name, activation.settings).f(x)

    def used(node: Node) -> Iterator[Node]:
        if is_op(node, "if"):
            question, then, otherwise = node.children
            is_true = value(node.with_children((question, Number(1.0), Number(0.0))))
            yield from used(then if is_true else otherwise)
        elif node.children and definition.variable in walk(node):
            yield from (inner for child in node.children for inner in used(child))
            yield node

    parts = {formula_text(node): node for node in used(definition.function.plain)}
    short = [text for text in parts if len(text) <= _LONGEST_SUM]
    return [(text.replace("-", "−"), value(parts[text])) for text in short[:_MOST_SUMS]]


def step_block(step: EvaluatedBlock) -> Block:
    inputs: dict[str, Expression] = {
        name: Literal(_short(held.value)) if isinstance(held, Literal) else held
        for name, held in step.block.inputs.items()
    }
    return replace(step.block, inputs=inputs)


def step_outcome(step: EvaluatedBlock) -> str:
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

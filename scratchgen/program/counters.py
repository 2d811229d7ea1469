"""The variables that a loop steps by the same amount on every turn."""

import math

from scratchgen.program.effects import EffectAnalysis
from scratchgen.program.ir import Node, Op, inputs
from scratchgen.program.symbols import Place, Routine


def loop_counters(routine: Routine, loop: Node, effects: EffectAnalysis) -> dict[Place, float]:
    """Each with its step: one statement of the loop adds that, and nothing else can write it."""
    steps: dict[Place, float] = {}
    spoiled = set(effects.of_other_scripts(routine).writes)
    for operand in inputs(loop):
        spoiled |= effects.of(operand).writes
    for statement in loop.args[-1].args:
        if (step := _step(statement)) is not None and statement.data not in steps:
            steps[statement.data] = step
        else:
            spoiled |= effects.of(statement).writes
    return {place: step for place, step in steps.items() if place not in spoiled}


def _step(statement: Node) -> float | None:
    match statement:
        case Node(Op.SET, (Node(Op.ADD | Op.SUBTRACT as op, (left, right)),), place):
            if op is Op.ADD and left.op is Op.CONSTANT:
                left, right = right, left
            own = Node(Op.NUMBER, (Node(Op.READ, (), place),))
            if left == own and right.op is Op.CONSTANT and math.isfinite(right.data):
                return float(right.data if op is Op.ADD else -right.data)
    return None

"""All that a handout says about one activation."""

import math
from dataclasses import dataclass
from functools import cached_property
from random import Random

from scratchgen.classroom.curves import graph
from scratchgen.classroom.handout.block_pictures import BlockPictures
from scratchgen.classroom.handout.changed_graph import ChangedGraph, changed_graph
from scratchgen.classroom.handout.exercises import Exercises, Trials, exercises, tests_of_a_copy
from scratchgen.classroom.handout.number_format import round_numbers
from scratchgen.classroom.handout.script_changes import additions, changes
from scratchgen.classroom.handout.script_runs import results, traces
from scratchgen.classroom.handout.subject import Subject
from scratchgen.classroom.handout.taught_script import taught_script
from scratchgen.classroom.handout.worked_examples import WorkedExample, worked_examples
from scratchgen.compiler.blocks import Blocks
from scratchgen.compiler.names import Names
from scratchgen.scratch.tree import Script
from scratchgen.support.errors import InputError

_FEWEST_INPUTS = 14  # for a worked example, the tests and the exercises
# In pixels, on Letter:
_FRONT, _BACK = 305, 495  # what each side has left for scripts and the worked example
_STEP, _HEADING = 11, 45  # a worked example has about three steps in a row


@dataclass(frozen=True)
class Lesson(Subject):
    table: list[tuple[float, float, float]]  # x, the result and the slope
    script: Script | None  # None where it is too large to teach
    derivative_script: Script | None  # None also where the sheet has no room for it
    tests: dict[float, float]  # inputs that a pupil's copy must get right, and their results
    worked: list[WorkedExample]
    exercises: Exercises

    @property
    def has_rounded_numbers(self) -> bool:
        return self.script not in (None, self.blocks.script("value"))

    @property
    def asked_inputs(self) -> list[float]:
        wrong = self.exercises.wrong_block
        return [*self.exercises.predictions, *([wrong.x] if wrong else [])]

    @property
    def printed_inputs(self) -> list[float]:
        """Those whose results stand on the pupil's copy."""
        variation = [self.exercises.variation.x] if self.exercises.variation else []
        listed = (x for x, _, _ in self.table)
        return [*listed, *self.tests, *(each.x for each in self.worked), *variation]

    @cached_property
    def varied_graph(self) -> ChangedGraph | None:
        """For the key to the last exercise."""
        if not (variation := self.exercises.variation):
            return None
        before = self.script or self.blocks.script("value")
        return changed_graph(self.blocks, self.graph, before, variation.change.script)


def lesson(blocks: Blocks, seed: int) -> Lesson:
    """Only the exercises depend on the seed, and nothing depends on the other lessons."""
    activation = blocks.activation
    subject = Subject(blocks, graph(activation))
    span, places = subject.graph.span, subject.places
    listed = round_numbers(span, 10)
    slopes = results(blocks, listed, "derivative")
    table = list(zip(listed, results(blocks, listed), slopes, strict=True))
    xs = sorted({*listed, *round_numbers(span, 60)})
    values = {x: y for x, y in zip(xs, results(blocks, xs), strict=True) if math.isfinite(y)}
    if len(values) < _FEWEST_INPUTS:
        raise InputError(
            f"{activation.label} is too large for Scratch over most of its graph. "
            "Choose other inputs with --range LOW HIGH."
        )
    xs = [*values]

    script = taught_script(blocks, "value", xs, places)
    whole = script or blocks.script("value")
    slips = changes(script) if script else additions(whole, Names(activation.name).result("value"))
    trials = Trials(
        dict(zip(xs, traces(blocks, xs, whole), strict=True)),
        values,
        [(s, dict(zip(xs, results(blocks, xs, script=s.script), strict=True))) for s in slips],
    )
    tests = tests_of_a_copy(trials, listed, places) if script else []
    free = [x for x in xs if x not in {*listed, *tests}]
    worked = worked_examples({x: trials.ways[x] for x in free})[: 2 if script else 1]
    free = [x for x in free if all(x != example.x for example in worked)]
    chance = Random(f"{seed} {activation.definition.name}")
    return Lesson(
        blocks,
        subject.graph,
        table,
        script,
        _derivative_script(subject, script, worked, listed),
        dict(zip(tests, results(blocks, tests, script=whole), strict=True)),
        worked,
        exercises(blocks, subject.graph, trials, free, chance),
    )


def _derivative_script(
    subject: Subject, script: Script | None, worked: list[WorkedExample], xs: list[float]
) -> Script | None:
    derivative = script and taught_script(subject.blocks, "derivative", xs, subject.places)
    if not (script and derivative):
        return None
    first, second = map(BlockPictures().height, (script, derivative))
    example = _STEP * sum(len(each.steps) for each in worked)
    carried_over = 0 if first + example <= _FRONT else example + _HEADING
    return derivative if first + second + carried_over <= _BACK else None

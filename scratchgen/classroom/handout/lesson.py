"""All that a handout says about one activation."""

import math
from dataclasses import dataclass
from random import Random

from scratchgen.classroom.curves import ActivationGraph, graph
from scratchgen.classroom.handout.catalogue_notes import NOTES, CatalogueNote
from scratchgen.classroom.handout.exercises import Exercises, exercises
from scratchgen.classroom.handout.number_format import places_for, round_numbers, rounded
from scratchgen.classroom.handout.script_runs import results, traces
from scratchgen.classroom.handout.worked_examples import WorkedExample, worked_examples
from scratchgen.compiler.blocks import Blocks
from scratchgen.formula.activation import Activation
from scratchgen.support.errors import InputError

_FEWEST_INPUTS = 8  # for a worked example and the exercises


@dataclass(frozen=True)
class Lesson:
    blocks: Blocks
    graph: ActivationGraph
    table: list[tuple[float, float, float]]  # x, the result and the slope
    worked: list[WorkedExample]
    exercises: Exercises

    @property
    def activation(self) -> Activation:
        return self.blocks.activation

    @property
    def story(self) -> CatalogueNote | None:
        definition = self.activation.definition
        return NOTES.get(definition.name) if definition.in_catalogue else None

    @property
    def title(self) -> str:
        activation = self.activation
        if not self.story or activation.name.split()[0] != activation.definition.name:
            return activation.label
        settings = activation.settings_text.replace("=", " = ")
        return self.story.title + f" with {settings}" * bool(settings)

    @property
    def places(self) -> int:
        return places_for(self.graph.function.heights)

    @property
    def printed_inputs(self) -> list[float]:
        """Those whose results stand on the pupil's copy."""
        variation = [self.exercises.variation.x] if self.exercises.variation else []
        return [*(x for x, _, _ in self.table), *(each.x for each in self.worked), *variation]

    def shown(self, value: float) -> str:
        return rounded(value, self.places)


def lesson(blocks: Blocks, seed: int) -> Lesson:
    """Only the exercises depend on the seed, and nothing depends on the other lessons."""
    activation = blocks.activation
    drawn = graph(activation)
    listed = round_numbers(drawn.span, 10)
    table = list(
        zip(listed, results(blocks, listed), results(blocks, listed, "derivative"), strict=True)
    )
    others = [x for x in round_numbers(drawn.span, 60) if x not in listed]
    usable = [x for x, y in zip(others, results(blocks, others), strict=True) if math.isfinite(y)]
    if len(usable) < _FEWEST_INPUTS:
        raise InputError(
            f"{activation.label} is too large for Scratch over most of its graph. "
            "Choose other inputs with --range LOW HIGH."
        )
    ways = dict(zip(usable, traces(blocks, usable), strict=True))
    worked = worked_examples(ways)
    for example in worked:
        del ways[example.x]
    chance = Random(f"{seed} {activation.definition.name}")
    return Lesson(blocks, drawn, table, worked, exercises(blocks, drawn, ways, chance))

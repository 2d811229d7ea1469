"""Exercises for one activation. Their answers come from running its blocks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from random import Random

from scratchgen.classroom.curves import ActivationGraph, y_range
from scratchgen.classroom.handout.block_pictures import page_parts
from scratchgen.classroom.handout.number_format import places_for, round_step, rounded, written
from scratchgen.classroom.handout.script_changes import ScriptChange, changes
from scratchgen.classroom.handout.script_runs import Step, results, way
from scratchgen.compiler.blocks import Blocks
from scratchgen.formula.activation import Activation
from scratchgen.formula.nodes import Call, Definition, Equation, Node, Number, X
from scratchgen.scratch.render.split_script import ScriptPart

_PREDICTIONS = 4
_MOST_TRIALS = 60  # changes tried in search of one that shows


@dataclass(frozen=True)
class VisibleChange:
    """A changed script, and an input at which anyone can see the change in its result."""

    change: ScriptChange
    parts: list[ScriptPart]  # the one part of its picture that holds the change
    x: float
    before: float
    after: float


@dataclass(frozen=True)
class Sketch:
    activation: Activation
    recipe: str  # how it is made from the lesson's activation
    effect: str  # what that does to the curve


@dataclass(frozen=True)
class Exercises:
    predictions: dict[float, float]
    sketch: Sketch
    wrong_block: VisibleChange | None  # None where the script is not printed, or no change shows
    variation: VisibleChange | None

    @property
    def inputs(self) -> list[float]:
        """Those whose results the pupil is asked for."""
        return [*self.predictions, *([self.wrong_block.x] if self.wrong_block else [])]


def exercises(
    blocks: Blocks, graph: ActivationGraph, traces: Mapping[float, list[Step]], chance: Random
) -> Exercises:
    """They use only the inputs in `traces`, whose results must be nowhere else on the page."""
    values = dict(zip(traces, results(blocks, list(traces)), strict=True))
    places = places_for(graph.function.heights)
    asked = _varied(traces, values, places, chance)
    sketch = _sketch(graph, chance)
    spare = {x: y for x, y in values.items() if x not in asked}
    slips = list(changes(blocks.script("value")))
    chance.shuffle(slips)
    slips.sort(key=lambda change: change.old == "x")  # the least likely slip
    if wrong := _first_to_show(blocks, slips, spare, places, chance):
        del spare[wrong.x]  # the next exercise prints the result at its input
        slips.remove(wrong.change)
    slips.sort(key=lambda change: not change.is_of_a_number)
    variation = _first_to_show(blocks, slips, spare, places, chance)
    return Exercises({x: values[x] for x in asked}, sketch, wrong, variation)


def _varied(
    traces: Mapping[float, list[Step]], values: Mapping[float, float], places: int, chance: Random
) -> list[float]:
    """Inputs of both signs that take different branches and, if they can, differ in result."""
    ways: dict[object, list[float]] = {}
    for x in chance.sample(list(traces), len(traces)):
        ways.setdefault((x < 0, way(traces[x])), []).append(x)
    in_turn = [x for turn in zip_longest(*ways.values()) for x in turn if x is not None]
    shown = [rounded(values[x], places) for x in in_turn]
    fresh = [x for index, x in enumerate(in_turn) if shown[index] not in shown[:index]]
    return sorted(islice(dict.fromkeys([*in_turn[: len(ways)], *fresh, *in_turn]), _PREDICTIONS))


def _first_to_show(
    blocks: Blocks,
    trials: list[ScriptChange],
    values: Mapping[float, float],
    places: int,
    chance: Random,
) -> VisibleChange | None:
    right_parts = page_parts(blocks.script("value"))
    for change in trials[:_MOST_TRIALS] if right_parts else ():
        outcomes = zip(values, results(blocks, list(values), script=change.script), strict=True)
        if visible := [(x, y) for x, y in outcomes if _is_plain(values[x], y, places)]:
            parts = page_parts(change.script)
            changed = [part for part in parts if part not in right_parts]
            if len(changed) == 1 and len(parts) == len(right_parts):
                x, after = chance.choice(visible)
                return VisibleChange(change, [_without_hat(*changed)], x, values[x], after)
    return None


def _without_hat(part: ScriptPart) -> ScriptPart:
    """It cannot hold the slip, and would take the room of two lines to write on."""
    if part.letter or not isinstance(part.blocks, tuple):
        return part
    return ScriptPart("", part.blocks[1:])


def _is_plain(before: float, after: float, places: int) -> bool:
    """Large enough to survive a pupil's rounding, and small enough to write down."""
    size = abs(before)
    return max(50 * 10.0**-places, 0.01 * size) <= abs(after - before) <= 100 * max(1, size)


def _sketch(graph: ActivationGraph, chance: Random) -> Sketch:
    activation = graph.activation
    rise, shift = round_step(y_range([graph.function.heights]), 8), round_step(graph.span, 10)
    up, along = written(rise), written(shift)

    def at(x: Node) -> Node:
        settings = dict(activation.settings)
        arguments = x, *map(Number, settings.values())
        return Call(activation.definition, False, arguments, tuple(settings))

    ways: Sequence[tuple[Node, str, str]] = [
        (at(X) + rise, f"adds {up} to every result", f"moves up by {up}"),
        (at(X) - rise, f"takes {up} off every result", f"moves down by {up}"),
        (-at(X), "swaps the sign of every result", "flips upside down"),
        (at(X - shift), f"takes {along} off x first", f"moves right by {along}"),
        (at(X + shift), f"adds {along} to x first", f"moves left by {along}"),
    ]
    # A move sideways could leave the range in which the function has values.
    formula, recipe, effect = chance.choice(ways[:3] if activation.span else ways)
    return Sketch(Activation(Definition("new", X, {}, Equation(formula)), "new"), recipe, effect)

"""Exercises for one activation. Their answers come from running its blocks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from random import Random

from scratchgen.classroom.curves import Graph, frame
from scratchgen.classroom.handout.changes import Change, changes
from scratchgen.classroom.handout.drawing import page_parts
from scratchgen.classroom.handout.numbers import places_for, round_step, rounded, written
from scratchgen.classroom.handout.running import Step, results
from scratchgen.compiler.blocks import Blocks
from scratchgen.formula.activation import Activation
from scratchgen.formula.nodes import Call, Definition, Equation, Node, Number, X
from scratchgen.scratch.picture_parts import Part

_PREDICTIONS = 4
_MOST_TRIALS = 60  # changes tried in search of one that shows


@dataclass(frozen=True)
class Effect:
    """A changed script, and an input at which anyone can see the change in its result."""

    change: Change
    parts: list[Part]  # the one part of its picture that holds the change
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
    wrong_block: Effect | None  # None where the script is not printed, or no change shows
    variation: Effect | None

    @property
    def inputs(self) -> list[float]:
        """Those whose results the pupil is asked for."""
        return [*self.predictions, *([self.wrong_block.x] if self.wrong_block else [])]


def exercises(
    blocks: Blocks, graph: Graph, traces: Mapping[float, list[Step]], chance: Random
) -> Exercises:
    """They use only the inputs in `traces`, whose results must be nowhere else on the page."""
    values = dict(zip(traces, results(blocks, list(traces)), strict=True))
    places = places_for(graph.function.heights)
    asked = _varied(traces, values, places, chance)
    sketch = _sketch(graph, chance)
    effects = _effects(blocks, {x: y for x, y in values.items() if x not in asked}, places, chance)
    return Exercises(
        {x: values[x] for x in asked}, sketch, next(effects, None), next(effects, None)
    )


def _varied(
    traces: Mapping[float, list[Step]], values: Mapping[float, float], places: int, chance: Random
) -> list[float]:
    """Inputs of both signs that take different branches and, if they can, differ in result."""
    ways: dict[object, list[float]] = {}
    for x in chance.sample(list(traces), len(traces)):
        way = x < 0, *(step.value for step in traces[x] if step.decides)
        ways.setdefault(way, []).append(x)
    in_turn = [x for turn in zip_longest(*ways.values()) for x in turn if x is not None]
    shown = [rounded(values[x], places) for x in in_turn]
    fresh = [x for index, x in enumerate(in_turn) if shown[index] not in shown[:index]]
    return sorted(islice(dict.fromkeys([*in_turn[: len(ways)], *fresh, *in_turn]), _PREDICTIONS))


def _effects(
    blocks: Blocks, values: dict[float, float], places: int, chance: Random
) -> Iterator[Effect]:
    """Each is at an input of its own, so that none gives another's answer away."""
    script = blocks.script("value")
    right_parts = page_parts(script)
    trials = list(changes(script)) if right_parts else []
    chance.shuffle(trials)
    trials.sort(key=lambda change: change.old == "x")  # the least likely slip
    for change in trials[:_MOST_TRIALS]:
        outcomes = zip(values, results(blocks, list(values), script=change.script), strict=True)
        if visible := [(x, y) for x, y in outcomes if _is_plain(values[x], y, places)]:
            parts = page_parts(change.script)
            changed = [part for part in parts if part not in right_parts]
            if len(changed) == 1 and len(parts) == len(right_parts):
                x, after = chance.choice(visible)
                yield Effect(change, changed, x, values.pop(x), after)


def _is_plain(before: float, after: float, places: int) -> bool:
    """Large enough to survive a pupil's rounding, and small enough to write down."""
    size = abs(before)
    return max(50 * 10.0**-places, 0.01 * size) <= abs(after - before) <= 100 * max(1, size)


def _sketch(graph: Graph, chance: Random) -> Sketch:
    activation = graph.activation
    rise, shift = round_step(frame([graph.function.heights]), 8), round_step(graph.span, 10)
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

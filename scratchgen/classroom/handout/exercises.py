"""Exercises for one activation. Their answers come from running its blocks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from random import Random

from scratchgen.classroom.curves import ActivationGraph, y_range
from scratchgen.classroom.handout.changed_graph import troubles
from scratchgen.classroom.handout.number_format import places_for, round_step, rounded, written
from scratchgen.classroom.handout.script_changes import ScriptChange
from scratchgen.classroom.handout.script_runs import EvaluatedBlock, traces, way
from scratchgen.compiler.blocks import Blocks
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Span
from scratchgen.formula.nodes import Call, Definition, Equation, Node, Number, X

_PREDICTIONS = 4
_MOST_TESTS = 6


@dataclass(frozen=True)
class Trials:
    """A script and its changed copies, each run at the same inputs."""

    ways: Mapping[float, list[EvaluatedBlock]]
    values: Mapping[float, float]
    changes: Sequence[tuple[ScriptChange, Mapping[float, float]]]


@dataclass(frozen=True)
class VisibleChange:
    """A changed script, and an input at which anyone can see the change in its result."""

    change: ScriptChange
    x: float
    before: float
    after: float


@dataclass(frozen=True)
class Sketch:
    activation: Activation
    recipe: str  # how it is made from the lesson's activation
    effect: str  # what that does to the curve
    heights: Span  # of the axes, which are the same for every recipe and so give none away


@dataclass(frozen=True)
class Exercises:
    predictions: dict[float, float]
    sketch: Sketch
    wrong_block: VisibleChange | None  # None where no change shows
    variation: VisibleChange | None


def tests_of_a_copy(trials: Trials, printed: Sequence[float], places: int) -> list[float]:
    """A few inputs that take every branch and show up every slip. Printed ones cost no answer."""

    def checks(x: float) -> set[object]:
        margin = max(2 * 10.0**-places, 1e-3 * abs(trials.values[x]))
        changed = enumerate(after[x] - trials.values[x] for _, after in trials.changes)
        return {way(trials.ways[x]), *(n for n, gap in changed if not abs(gap) <= margin)}

    left = {x: checks(x) for x in trials.values}
    chosen: list[float] = []
    while len(chosen) < 2 or (any(left.values()) and len(chosen) < _MOST_TESTS):
        is_new_side = {x: all((x < 0) != (other < 0) for other in chosen) for x in left}
        x = max(left, key=lambda x: (len(left[x]), is_new_side[x], x in printed, -abs(abs(x) - 2)))
        done = left.pop(x)
        left = {other: found - done for other, found in left.items()}
        chosen.append(x)
    return sorted(chosen)


def exercises(
    blocks: Blocks, graph: ActivationGraph, trials: Trials, free: Sequence[float], chance: Random
) -> Exercises:
    """They use only the `free` inputs, whose results must be nowhere else on the page."""
    places = places_for(graph.function.heights)
    asked = _varied(trials, free, places, chance)
    sketch = _sketch(graph, chance)
    spare = [x for x in free if x not in asked]
    usual_troubles = troubles([*trials.ways.values()])

    def first_to_show(
        changes: Iterable[tuple[ScriptChange, Mapping[float, float]]],
    ) -> VisibleChange | None:
        for change, after in changes:
            visible = [x for x in spare if _is_plain(trials.values[x], after[x], places)]
            # Scratch takes the root of a negative number for 0, which no pupil could foresee.
            if visible and troubles(traces(blocks, [*after], change.script)) <= usual_troubles:
                spare.remove(x := chance.choice(visible))  # its result is printed, or asked for
                return VisibleChange(change, x, trials.values[x], after[x])
        return None

    slips = chance.sample(trials.changes, len(trials.changes))
    slips.sort(key=lambda slip: slip[0].old == "x")  # the least likely slip
    wrong = first_to_show(slips)
    slips.sort(key=lambda slip: not slip[0].is_of_a_number)
    variation = first_to_show(slip for slip in slips if not wrong or slip[0] is not wrong.change)
    return Exercises({x: trials.values[x] for x in asked}, sketch, wrong, variation)


def _varied(trials: Trials, free: Sequence[float], places: int, chance: Random) -> list[float]:
    """Inputs of both signs that take different branches and, if they can, differ in result."""
    ways: dict[object, list[float]] = {}
    for x in chance.sample(free, len(free)):
        ways.setdefault((x < 0, way(trials.ways[x])), []).append(x)
    in_turn = [x for turn in zip_longest(*ways.values()) for x in turn if x is not None]
    shown = [rounded(trials.values[x], places) for x in in_turn]
    fresh = [x for index, x in enumerate(in_turn) if shown[index] not in shown[:index]]
    return sorted(islice(dict.fromkeys([*in_turn[: len(ways)], *fresh, *in_turn]), _PREDICTIONS))


def _is_plain(before: float, after: float, places: int) -> bool:
    """Large enough to survive a pupil's rounding, and small enough to write down."""
    size = abs(before)
    return max(50 * 10.0**-places, 0.01 * size) <= abs(after - before) <= 100 * max(1, size)


def _sketch(graph: ActivationGraph, chance: Random) -> Sketch:
    activation = graph.activation
    rise, shift = round_step(y_range([graph.function.heights]), 7), round_step(graph.span, 10)
    up, along = written(rise), written(shift)
    reach = max(map(abs, graph.function.heights)) + rise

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
    new = Activation(Definition("new", X, {}, Equation(formula)), "new")
    return Sketch(new, recipe, effect, y_range([(-reach, reach)]))

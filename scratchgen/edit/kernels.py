"""Finding out, by running it, whether a custom block applies one function to each value.

First each input is filled with a single number, so it does not matter which items the block
reads. That gives the function. Then the inputs are filled with a mixture, to see that each
result hangs on one item alone, and on which: this is what tells an activation from a softmax.
"""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from scratchgen.compiler.record import Record
from scratchgen.edit.bench import Bench, Scene
from scratchgen.edit.code import Cell, Code, title
from scratchgen.edit.footprint import Footprint
from scratchgen.program.symbols import Routine
from scratchgen.scratch.cast import to_number
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import RunError

# None is at a corner of a usual activation, where authors differ over the slope.
XS = (
    0.83, -0.83, 2.63, -3.37, 0.37, -0.41, 7.7, -8.9, 1.37, -1.61, 0.061, -0.073, 4.3, -5.1,
    12.7, -14.3, 1.9, -2.3, 0.19, -0.23, 123.4, -31.7,
)  # fmt: skip
_GRADIENTS = (1.0, -0.5, 2.0, 0.25, -4.0)
_RESTING = 0.71  # what the other inputs hold while one is varied
_TRIALS = (*XS[:8], 0.0)  # for each input. Some derivatives only ask whether an output is 0.
_MOST_INPUTS = 8
_MOST_ORDERS = 4
_SHORTEST, _LONGEST = 24, 40_000  # items in a probing list
_MIXTURES = 24
_FEW = 12  # four results, two numbers passed through, and room for padding


@dataclass(frozen=True, eq=False)
class Kernel:
    """A block that fills `sink` with a function of `source`, times `gradient` if it has one."""

    routine: Routine
    footprint: Footprint
    bench: Bench
    scene: Scene  # positions, counts and settings under which it does so
    source: Cell
    sink: Cell
    gradient: Cell | None = None
    filled: tuple[int, ...] = (0,)  # the items of `sink` that get a result, from 0
    source_shift: int = 0  # from a result's place to that of its input
    gradient_shift: int = 0
    copies: tuple[Cell, ...] = ()  # where it also leaves its inputs unchanged
    record: Record | None = None  # if it is a generated block

    @property
    def title(self) -> str:
        return title(self.routine)

    @property
    def is_placed(self) -> bool:
        """Whether its caller tells it which part of a list to work on."""
        return bool(self._places)

    @property
    def _places(self) -> list[Cell]:
        counting = self.footprint.counting
        return [
            each for each in self.footprint.given if each.kind == "argument" and each in counting
        ]

    def start_argument(self, *, of_source: bool) -> Cell | None:
        """The argument that says where its inputs, or its results, start."""
        start = self.filled[0] + self.source_shift * of_source
        near = (each for each in self._places if 0 <= to_number(self.scene[each][0]) - start <= 1)
        return next(near, None)

    def at(self, x: float, gradient: float = 1.0) -> float:
        values = {self.source: x} | ({self.gradient: gradient} if self.gradient else {})
        try:
            results = self.bench.run(_uniform(self.scene, values)).get(self.sink, ())
        except RunError:
            return math.nan
        return to_number(results[self.filled[0]]) if len(results) > self.filled[0] else math.nan

    @cached_property
    def table(self) -> tuple[float, ...]:
        """Its results at XS."""
        return tuple(map(self.at, XS))

    def mixtures(self, *also: Cell) -> Iterator[Scene]:
        """Scenes with each item of the inputs, and of `also`, drawn at random."""
        chance = random.Random(0)
        size = max(map(len, self.scene.values()))
        # Few results, as of one position, need many scenes to tell which item they come from.
        for _ in range(3 if len(self.filled) > 20 else _MIXTURES):
            scene = dict(self.scene)
            for cell in (self.source, *also):
                scene[cell] = chance.choices(XS, k=size if cell.is_list else 1)
            if self.gradient:
                scene[self.gradient] = chance.choices(_GRADIENTS, k=len(scene[self.gradient]))
            yield scene

    def expected(
        self, scene: Scene, table: Mapping[float, float], source: Cell | None = None
    ) -> Iterator[tuple[int, float, float]]:
        """Each result's place, its input, and what it should be for the function in `table`."""
        xs = scene[source or self.source]
        for place in self.filled:
            x = _item(xs, place + self.source_shift)
            factor = (
                _item(scene[self.gradient], place + self.gradient_shift) if self.gradient else 1
            )
            yield place, x, table.get(x, math.nan) * factor


def close(one: float, other: float, tolerance: float = 1e-9) -> bool:
    return math.isclose(one, other, rel_tol=tolerance, abs_tol=tolerance)


def all_close(ones: Sequence[float], others: Sequence[float], tolerance: float = 1e-9) -> bool:
    return all(close(one, other, tolerance) for one, other in zip(ones, others, strict=True))


def discover(code: Code, footprint: Footprint) -> list[Kernel]:
    """A kernel for each list that the block fills in this way or, failing lists, for a variable."""
    routine = footprint.routines[0]
    settings = {
        cell: value
        for cell in footprint.given
        if not cell.is_list and (value := code.constant(routine, cell)) is not None
    }
    free = [cell for cell in footprint.given if cell not in footprint.counting]
    # A block that is only ever called with one number still has an input.
    inputs = [cell for cell in free if cell not in settings] or free[:1]
    sinks = [cell for cell in footprint.written if cell.is_list]
    if not sinks:
        sinks = [cell for cell in footprint.written if cell not in footprint.counting][-1:]
        inputs = [cell for cell in inputs if not (cell.is_list and footprint.loops)]
    if not (footprint.bends and sinks and 0 < len(inputs) <= _MOST_INPUTS):
        return []
    bench = Bench(code, {each: each.script.body for each in footprint.routines})
    saved = {
        cell: to_number(code.saved(routine.sprite, cell)) or _RESTING
        for cell in inputs
        if cell.kind == "variable"
    }
    for scene in _scenes(footprint, saved | settings):
        try:
            likely = _with_few_results(bench, scene, inputs, sinks)
            if likely and (found := list(_kernels(footprint, bench, scene, inputs, likely))):
                return found
        except RunError:
            continue
    return []


def _scenes(footprint: Footprint, settings: Mapping[Cell, Value]) -> Iterator[Scene]:
    """Long lists, and small numbers for counts and positions.

    Each of those is the smallest in turn, so that a start comes before an end, and the ranges
    that two starts mark out in one list lie apart.
    """
    counts = [cell for cell in footprint.given if cell in footprint.counting]
    largest = 3 * len(counts)
    size = int(min(_SHORTEST + (footprint.reach + largest) * (largest + 1), _LONGEST))
    for first in range(min(max(len(counts), 1), _MOST_ORDERS)):
        order = counts[first:] + counts[:first]
        values = dict.fromkeys(footprint.cells, _RESTING) | dict(settings)
        values |= {cell: 3.0 * number for number, cell in enumerate(order, 1)}
        yield {cell: [value] * (size if cell.is_list else 1) for cell, value in values.items()}


def _with_few_results(
    bench: Bench, scene: Scene, inputs: list[Cell], sinks: list[Cell]
) -> list[Cell]:
    """One run rules out most sums: from two different numbers, they make many."""
    chance = random.Random(0)
    mixed = {cell: chance.choices(XS[:3:2], k=len(scene[cell])) for cell in inputs if cell.is_list}
    results = bench.run({**scene, **mixed})
    return [sink for sink in sinks if len(set(results[sink])) <= _FEW]


def _kernels(
    footprint: Footprint, bench: Bench, scene: Scene, inputs: list[Cell], sinks: list[Cell]
) -> Iterator[Kernel]:
    runs = {cell: [bench.run(_uniform(scene, {cell: x})) for x in _TRIALS] for cell in inputs}
    for sink in sinks:
        columns = {cell: _varying(sink, runs[cell]) for cell in inputs}
        # Of a list that is changed in place, some items vary only because we varied them.
        filled = {
            place
            for cell in inputs
            for place, column in columns[cell].items()
            if cell != sink or column != _TRIALS[: len(column)]
        }
        causes = [cell for cell in inputs if not filled.isdisjoint(columns[cell])]
        if len(causes) not in (1, 2):
            continue
        for source in causes:
            gradient = next((cell for cell in causes if cell != source), None)
            if not source.is_list and (len(filled) > 1 or (gradient and gradient.is_list)):
                continue  # a list made from one number, or scaled by it
            routine, places = footprint.routines[0], tuple(sorted(filled))
            kernel = Kernel(routine, footprint, bench, scene, source, sink, gradient, places)
            if not _may_be_elementwise(kernel, runs[source]):
                continue
            if _is_product(kernel) and _is_curved(kernel) and (placed := _placed(kernel)):
                others = (cell for cell in footprint.written if cell not in (source, sink))
                copies = tuple(
                    cell
                    for cell in others
                    if (cell.is_list or not source.is_list)
                    and set(_varying(cell, runs[source]).values()) == {_TRIALS}
                )
                yield replace(placed, copies=copies)
                break


def _varying(cell: Cell, runs: Sequence[Scene]) -> dict[int, tuple[float, ...]]:
    """The items of a cell that differ from run to run, with their values in each."""
    results = [run[cell] for run in runs]
    if len(results[-1]) < len(results[0]):  # `if > 0` and `if < 0` add no item for 0
        results.pop()
    if len(set(map(len, results))) > 1 or all(each == results[0] for each in results):
        return {}
    columns = list(zip(*results, strict=True))
    numbers = {column: tuple(map(to_number, column)) for column in set(columns)}
    varies = {column: held for column, held in numbers.items() if len(set(held)) > 1}
    return {place: varies[column] for place, column in enumerate(columns) if column in varies}


def _may_be_elementwise(kernel: Kernel, runs: Sequence[Scene]) -> bool:
    """A quick way out for sums: a mixture of the trials must give a mixture of their results."""
    mixture = random.Random(0).choices(_TRIALS[:-1], k=len(kernel.scene[kernel.source]))
    results = kernel.bench.run({**kernel.scene, kernel.source: mixture})[kernel.sink]
    return all(
        any(close(_item(results, place), _item(run[kernel.sink], place)) for run in runs)
        for place in kernel.filled[:_SHORTEST]
    )


def _is_curved(kernel: Kernel) -> bool:
    """Copying, scaling and shifting are straight lines."""
    table = kernel.table
    slope = (table[1] - table[0]) / (XS[1] - XS[0])
    *line, line_at_zero = (table[0] + slope * (x - XS[0]) for x in (*XS, 0))
    at_zero = kernel.at(0.0)
    is_straight = all_close(table, line) and (math.isnan(at_zero) or close(at_zero, line_at_zero))
    return not (is_straight or any(map(math.isnan, table)))


def _is_product(kernel: Kernel) -> bool:
    return not kernel.gradient or all(close(kernel.at(x, -3.0), -3 * kernel.at(x)) for x in XS[:4])


def _placed(kernel: Kernel) -> Kernel | None:
    """The kernel with the shifts that explain its results on mixtures, if any do."""
    table = dict(zip(XS, kernel.table, strict=True))
    scenes = list(kernel.mixtures())
    steps = [("source_shift", kernel.source, scenes)]
    if gradient := kernel.gradient:
        kernel = replace(kernel, gradient_shift=-kernel.filled[0])  # any item, while all are 1
        flat = [_uniform(scene, {gradient: 1.0}) for scene in scenes]
        steps = [("source_shift", kernel.source, flat), ("gradient_shift", gradient, scenes)]
    for shift, cell, shown in steps:
        runs = [(scene, kernel.bench.run(scene)[kernel.sink]) for scene in shown]
        starts = _nearest_first(len(kernel.scene[cell]), kernel.filled[0])
        trials = (replace(kernel, **{shift: start}) for start in starts)  # type: ignore[arg-type]
        if not (fitting := next((each for each in trials if _explains(each, runs, table)), None)):
            return None
        kernel = fitting
    return kernel


def _explains(
    kernel: Kernel, runs: Sequence[tuple[Scene, Sequence[Value]]], table: Mapping[float, float]
) -> bool:
    return all(
        close(_item(results, place), wanted)
        for scene, results in runs
        for place, _, wanted in kernel.expected(scene, table)
    )


@lru_cache(maxsize=64)
def _nearest_first(length: int, first: int) -> list[int]:
    return sorted(range(-first, length - first), key=abs)


def _uniform(scene: Scene, values: Mapping[Cell, float]) -> Scene:
    return {**scene, **{cell: [value] * len(scene[cell]) for cell, value in values.items()}}


def _item(items: Sequence[Value], place: int) -> float:
    """A variable or an argument has the same value for every place."""
    if len(items) == 1:
        return to_number(items[0])
    return to_number(items[place]) if 0 <= place < len(items) else math.nan

"""Running one activation block as its users will, on every probe."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from scratchgen.compiler.names import ON_LISTS
from scratchgen.compiler.record import Record
from scratchgen.formula.activation import Activation
from scratchgen.formula.expected_values import Truth, truth_of
from scratchgen.formula.nodes import Draw
from scratchgen.runtime import Target
from scratchgen.scratch.cast import is_blank, parse_number, to_number, to_text
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import CheckError

_STEPS_AN_ITEM = 10_000  # loop turns and calls: room for a series that someone sums by hand
_TRAINING_PROBES = 67  # each has draws, and so true values, of its own
_LIVE_PROBES = 100
_SHORT_LISTS = (0, 1, 2, 3, 7, 15, 16, 17, 31)  # around the lengths at which loops are unrolled
# Text is compared by the alphabet, so these lie before, among and after the numbers.
_NOT_NUMBERS = ("", " ", "#N/A", "-", "-9 kg", "0,5", "5 kg", "n/a", "NaN")


class ProbeResult(NamedTuple):
    x: float
    got: Value
    truth: Truth
    gradient: float = 1.0
    item: str | None = None  # what was given in place of x, which is then 0


def strict_number(value: Value) -> float:
    """Scratch would count `true`, a blank and NaN as numbers, but they are no results."""
    if isinstance(value, bool) or (isinstance(value, str) and is_blank(value)):
        return math.nan
    number = parse_number(value) if isinstance(value, str) else value
    return math.nan if number is None else number


class Replay:
    """Raises CheckError for a fault that is not about one value, such as a missing item."""

    def __init__(self, target: Target, proccode: str, record: Record, truth: Truth) -> None:
        self._target = target
        self._proccode = proccode
        self._role = record.role
        self._names = record.names
        self._draws = record.activation.draws
        self._takes_text = record.takes_text
        self._truth = truth
        self._chance = random.Random(0)

    def outcomes(self, *, thorough: bool) -> Iterator[ProbeResult]:
        """One pass shows that a formula is accurate; more, that each block is in place."""
        probes = self._truth.probes
        is_list_block = self._role in ON_LISTS
        run = self._on_list if is_list_block else self._on_each
        yield from self._with_live_values(run)
        if self._draws:
            self._target.set(self._names.training.name, 1)
            outcomes = list(run(self._some(_TRAINING_PROBES), training=True))
            if len({tuple(outcome.truth.draws.values()) for outcome in outcomes}) < 2:
                raise CheckError("does not draw afresh for each value while training")
            yield from outcomes
            self._target.set(self._names.training.name, 0)
        yield from run(probes[:1])  # an endless loop shows sooner on a small budget
        yield from run(probes)
        if self._takes_text and 0 in probes:
            yield from self._on_text(is_list_block)
        if not thorough:
            return
        if not is_list_block:
            yield from run(self._some(100), as_text=True)
            return
        # Every copy of an unrolled statement, and the loop for leftovers, must meet every piece.
        yield from run(self._some(len(probes)), as_text=True)
        for length in _SHORT_LISTS:
            yield from run(self._some(length))
        for x in probes:
            yield from run([x])

    def _on_text(self, is_list_block: bool) -> Iterator[ProbeResult]:
        """Each blank and word must give what 0 gives, in both loops of a list block."""
        run = self._on_list if is_list_block else self._on_each
        batches = [[item] for item in _NOT_NUMBERS] + [[*_NOT_NUMBERS] * 4] * is_list_block
        for items in batches:
            for item, outcome in zip(items, run([0.0] * len(items), given=items), strict=True):
                yield outcome._replace(item=item)

    def _with_live_values(
        self, run: Callable[[Sequence[float]], Iterator[ProbeResult]]
    ) -> Iterator[ProbeResult]:
        """Try each live parameter along its range, and leave all at the values built in."""
        activation = self._truth.activation
        if self._draws:
            self._target.set(self._names.training.name, 0)
        for moved, value in [(each, value) for each in activation.live for value in each.samples]:
            truth = truth_of(activation.with_settings(**{moved.name: value}), _LIVE_PROBES)
            self._set_live(truth.activation)
            yield from (outcome._replace(truth=truth) for outcome in run(truth.probes))
        self._set_live(activation)

    def _set_live(self, activation: Activation) -> None:
        for each in activation.live:
            self._target.set(
                self._names.parameter(each.name).name, activation.parameters[each.name]
            )

    def _some(self, count: int) -> list[float]:
        return self._chance.sample(self._truth.probes, min(count, len(self._truth.probes)))

    def _on_each(
        self,
        xs: Sequence[float],
        *,
        as_text: bool = False,
        training: bool = False,
        given: Sequence[Value] = (),
    ) -> Iterator[ProbeResult]:
        result = self._names.result(self._role).name
        for x, item in zip(xs, given or xs, strict=True):
            if training and self._role == "derivative":
                self._call(self._names.signature("value").proccode, x)
            self._target.set(result, "")
            self._call(self._proccode, to_text(x) if as_text else item)
            variables = (self._names.last_draw(draw, self._draws) for draw in self._draws)
            drawn = [self._target.get(variable.name) for variable in variables] if training else []
            yield ProbeResult(x, self._target.get(result), self._truth_with(drawn))

    def _on_list(
        self,
        xs: Sequence[float],
        *,
        as_text: bool = False,
        training: bool = False,
        given: Sequence[Value] = (),
    ) -> Iterator[ProbeResult]:
        names, target = self._names, self._target
        is_backward = self._role == "backward"
        written = names.written(self._role)
        # Powers of two, so that dividing them out again is exact.
        gradients = [
            self._chance.choice((-1.0, 0.5, -0.25, 1.0)) if is_backward else 1.0 for _ in xs
        ]
        target.set_list(written.name, ["left over"])
        target.set_list(names.input.name, [to_text(x) for x in xs] if as_text else given or xs)
        if is_backward:
            if self._draws or names.kept_input != names.input:
                self._call(names.signature("forward").proccode, items=len(xs))
            target.set_list(
                names.output_gradient.name, map(to_text, gradients) if as_text else gradients
            )
        self._call(self._proccode, items=len(xs))
        held = [names.draws(draw, self._draws) for draw in self._draws if training]
        columns = [self._items(each.name, len(xs)) for each in (written, *held)]
        for x, gradient, got, *drawn in zip(xs, gradients, *columns, strict=True):
            yield ProbeResult(x, got, self._truth_with(drawn), gradient)

    def _items(self, name: str, count: int) -> list[Value]:
        items = self._target.get_list(name)
        if len(items) != count:
            raise CheckError(f"leaves {len(items):,} items in '{name}' for {count:,} inputs")
        return items

    def _call(self, proccode: str, *arguments: Value, items: int = 1) -> None:
        self._target.call(proccode, *arguments, budget=_STEPS_AN_ITEM * (items + 10))

    def _truth_with(self, drawn: Sequence[Value]) -> Truth:
        if not drawn:
            return self._truth
        draws: dict[Draw, float] = dict(zip(self._draws, map(to_number, drawn), strict=True))
        for draw, value in draws.items():
            if not draw.low <= value <= draw.high:
                raise CheckError(f"draws {value:g} for {draw.name}, which is outside its range")
        return Truth(self._truth.activation, draws=draws)

"""Running one block of a list function as its users will, on every trial."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scratchgen.compiler.loops import IS_COMPILED
from scratchgen.compiler.vectors.record import ListRecord
from scratchgen.compiler.verify.replay import strict_number
from scratchgen.formula.activation import Activation
from scratchgen.formula.vectors.check_inputs import Numbers, VectorProbe, tolerance, trials_of
from scratchgen.formula.vectors.function import INPUT, VectorFunction
from scratchgen.runtime import Player, Target
from scratchgen.scratch.cast import to_text
from scratchgen.scratch.sb3.archive import Archive
from scratchgen.scratch.tree import List, Value, Variable, walk
from scratchgen.support.errors import CheckError

_STEPS_AN_ITEM = 1000
_EARLIER = 0.5  # a gradient from an earlier call, which must be added to
_RATE = 0.25


class Miss(NamedTuple):
    """How far one result is from the truth, on the scale of the tolerance."""

    error: float
    got: Value = 0
    true: float = 0.0
    where: str = ""


def as_in_turbowarp(target: Target, proccode: str) -> Target | None:
    """The sprite with `<is compiled?>` true, if this block asks."""
    sprite = target.actor.sprite
    if IS_COMPILED not in walk(sprite.procedures[proccode].script.body):
        return None
    blocks = sprite.stored.get("blocks", {})
    true = {
        key: entry | {"opcode": "operator_not", "fields": {}}
        for key, entry in blocks.items()
        if isinstance(entry, dict) and entry["opcode"] == IS_COMPILED.opcode
        if entry.get("fields", {}).get("VALUE", [""])[0] == IS_COMPILED.fields["VALUE"]
    }
    stage = [] if sprite.stage is sprite else [sprite.stage.stored]
    targets = [*stage, sprite.stored | {"blocks": blocks | true}]
    return Player(Archive({"targets": targets})).targets[-1]


class ListReplay:
    """Raises CheckError for a fault that is not about one value, such as a missing item."""

    def __init__(self, target: Target, proccode: str, record: ListRecord) -> None:
        self._target = target
        self._proccode = proccode
        self._record = record
        self._function = record.function
        self._names = record.names

    def misses(self, enough: float) -> Iterator[Miss]:
        """Each trial's worst result, up to the first that is off by more than `enough`."""
        for miss in self._all():
            yield miss
            if miss.error > enough:
                return

    def _all(self) -> Iterator[Miss]:
        trials = trials_of(self._function)
        if self._record.role == "learn":
            yield from self._learn(trials[0])
            return
        run = self._forward if self._record.role == "forward" else self._backward
        for trial in trials:
            yield from run(trial, as_text=False)
        yield from run(trials[0], as_text=True)

    def _forward(self, trial: VectorProbe, *, as_text: bool) -> Iterator[Miss]:
        written = self._record.written
        self._put(written, ["left over"])
        self._set_up(trial, as_text)
        self._call(self._proccode, trial)
        yield self._worst(written, trial.results, trial)

    def _backward(self, trial: VectorProbe, *, as_text: bool) -> Iterator[Miss]:
        record, names, role = self._record, self._names, self._record.role
        self._put(names.input_gradient, ["left over"])
        self._set_up(trial, as_text)
        if names.kept_input != names.input:
            self._call(names.signature("forward").proccode, trial)
        if not self._function.gives_number:
            self._put(names.output_gradient, trial.gradients, as_text)
        learnt = record.learnt if role != "pass back" else []
        for each in learnt:
            self._put(each.gradient, [_EARLIER] * len(trial.values[each.name]))
        self._call(self._proccode, trial, *[_RATE] * (role == "update"))
        # Where each gradient is found, what was there before, and what it was multiplied by.
        places: dict[str, tuple[Variable | List, Sequence[float], float]] = {}
        # An activation's own replay sees to its input's gradient.
        if role != "update" and not isinstance(record.subject, Activation):
            places[INPUT.name] = names.input_gradient, [0] * len(trial.values[INPUT.name]), 1
        for each in learnt:
            values = trial.values[each.name]
            added_to = each.gradient, [_EARLIER] * len(values), 1
            places[each.name] = (each.value, values, -_RATE) if role == "update" else added_to
        found = {
            name: [
                (strict_number(after) - before) / factor
                for after, before in zip(self._got(place, len(earlier)), earlier, strict=True)
            ]
            for name, (place, earlier, factor) in places.items()
        }
        directions = {name: trial.directions[name] for name in found}
        if (error := self._error_along(directions, found, trial)) is None:
            return
        if error <= tolerance(self._function):
            yield Miss(error)
            return
        name, index = self._culprit(directions, found, trial)
        alone = {name: [float(n == index) for n in range(len(found[name]))]}
        true = trial.slope_along(alone) or 0.0
        yield Miss(error, found[name][index], true, self._where(places[name][0], index, trial))

    def _error_along(self, directions: Numbers, found: Numbers, trial: VectorProbe) -> float | None:
        is_usual = directions == trial.directions
        if (true := trial.slope if is_usual else trial.slope_along(directions)) is None:
            return None
        pairs = (
            pair for name, ds in directions.items() for pair in zip(found[name], ds, strict=True)
        )
        terms = [gradient * direction for gradient, direction in pairs if direction]
        if not all(abs(term) < 1e300 for term in terms):
            return math.inf
        return abs(math.fsum(terms) - true) / self._scale([true, *terms], trial)

    def _culprit(self, directions: Numbers, found: Numbers, trial: VectorProbe) -> tuple[str, int]:
        """The list whose gradient is furthest off, and by halving, an item of it that is wrong."""

        def error(name: str, places: range) -> float:
            masked = [each * (n in places) for n, each in enumerate(directions[name])]
            return self._error_along({name: masked}, found, trial) or 0.0

        name = max(found, key=lambda each: error(each, range(len(found[each]))))
        places = range(len(found[name]))
        while middle := len(places) // 2:
            places = max(places[:middle], places[middle:], key=lambda half: error(name, half))
        return name, places[0]

    def _learn(self, trial: VectorProbe) -> Iterator[Miss]:
        learnt = self._record.learnt
        for each in learnt:
            self._put(each.value, trial.values[each.name])
            self._put(each.gradient, trial.directions[each.name])
        self._call(self._proccode, trial, _RATE)
        for each in learnt:
            pairs = list(zip(trial.values[each.name], trial.directions[each.name], strict=True))
            yield self._worst(each.value, [value - _RATE * slope for value, slope in pairs], trial)
            yield self._worst(each.gradient, [0.0] * len(pairs), trial)

    def _set_up(self, trial: VectorProbe, as_text: bool) -> None:
        self._put(self._names.input, trial.values[INPUT.name], as_text)
        for each in self._function.stored:
            self._put(self._record.place(each), trial.values[each.name], as_text)

    def _put(self, place: Variable | List, items: Sequence[Value], as_text: bool = False) -> None:
        if isinstance(place, List):
            self._target.set_list(place.name, map(to_text, items) if as_text else items)
        else:
            self._target.set(place.name, to_text(items[0]) if as_text else items[0])

    def _got(self, place: Variable | List, count: int) -> list[Value]:
        if isinstance(place, Variable):
            return [self._target.get(place.name)]
        if len(items := self._target.get_list(place.name)) != count:
            raise CheckError(f"leaves {len(items):,} items in '{place.name}', not {count:,}")
        return items

    def _call(self, proccode: str, trial: VectorProbe, *arguments: float) -> None:
        items = sum(map(len, trial.values.values()))
        self._target.call(proccode, *arguments, budget=_STEPS_AN_ITEM * (items + 10))

    def _worst(self, place: Variable | List, truths: Sequence[float], trial: VectorProbe) -> Miss:
        items = self._got(place, len(truths))
        gaps = [abs(strict_number(got) - true) for got, true in zip(items, truths, strict=True)]
        gaps = [math.inf if math.isnan(gap) else gap for gap in gaps]
        index = gaps.index(max(gaps))
        error = gaps[index] / self._scale(truths, trial)
        return Miss(error, items[index], truths[index], self._where(place, index, trial))

    def _scale(self, sizes: Sequence[float], trial: VectorProbe) -> float:
        """As for activations, someone's own formula may lose as many digits as its input has."""
        function = self._function
        is_ours = not isinstance(function, VectorFunction) or function.definition.in_catalogue
        return max(1, *map(abs, sizes), *map(abs, () if is_ours else trial.values[INPUT.name]))

    def _where(self, place: Variable | List, index: int, trial: VectorProbe) -> str:
        inputs = trial.values[INPUT.name]
        item = f"item {index + 1} of " * isinstance(place, List)
        return f"in {item}'{place.name}' for inputs from {min(inputs):.4g} to {max(inputs):.4g}"

"""The lists on which a vector function's blocks are tried, and what they must give.

A gradient is tried along one random direction, in which every item moves: its true value there is
a difference quotient, which costs three evaluations however long the lists are.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import cycle, islice
from typing import TypeAlias

from scratchgen.formula.exact import Real, Undefined
from scratchgen.formula.expand import expand
from scratchgen.formula.expected_values import USUAL_SPAN
from scratchgen.formula.nodes import Name, is_op, walk
from scratchgen.formula.vectors.dense import DenseLayer
from scratchgen.formula.vectors.exact import reals
from scratchgen.formula.vectors.function import INPUT, LIST_LIMIT, Stored, VectorFunction
from scratchgen.support.errors import InputError

ListFunction: TypeAlias = VectorFunction | DenseLayer
Numbers: TypeAlias = Mapping[str, Sequence[float]]  # by name; a number is a list of one

_STEP = 2.0**-80
_LONG = 37  # two turns of an unrolled loop, and leftovers
_LONGER = 95  # two runs that a helper block holds, and the most items that can come before them
_DIFFERENT_ITEMS = 61  # longer lists repeat these, which saves working each one out
_LARGE = 2000  # numbers; with more in a row, only the most telling trials are made
_HUGE = 1e150  # a true value past this may not survive being multiplied


class VectorProbe:
    """Raises Undefined where the function has no value, or none that fits a double."""

    def __init__(
        self,
        function: ListFunction,
        values: Numbers,
        chance: random.Random,
        period: int = _DIFFERENT_ITEMS,
    ) -> None:
        self.values = values
        self._function = function
        self._exact = {name: _shared_reals(items) for name, items in values.items()}
        self._results = function.true_results(self._exact)
        self.results = [float(each) for each in self._results]
        if not all(abs(each) < _HUGE for each in self.results):
            raise Undefined("its value is too large for Scratch")
        signed = [chance.choice((-1, 1)) * round(chance.uniform(0.5, 1), 4) for _ in range(period)]
        self.gradients = [1.0] if function.gives_number else _repeated(signed, len(self.results))
        self.directions = {
            name: _repeated(chance.sample(signed, len(signed)), len(values[name]))
            for name in (INPUT.name, *function.learnt)
        }

    @cached_property
    def slope(self) -> float | None:
        return self.slope_along(self.directions)

    def slope_along(self, directions: Numbers) -> float | None:
        """How fast the results, weighed by `gradients`, change. None at a corner or an edge."""
        try:
            right, left = (self._quotient(directions, step) for step in (_STEP, -_STEP))
        except Undefined:
            return None
        is_smooth = math.isclose(left, right, rel_tol=1e-11, abs_tol=1e-11)
        return right if is_smooth and abs(right) < _HUGE else None

    @property
    def is_at_a_jump(self) -> bool:
        """Rounding may then send the blocks either way."""
        with suppress(Undefined):
            steps = (_STEP, -_STEP) if self.slope is None else ()
            return any(abs(self._quotient(self.directions, step)) > 1e15 for step in steps)
        return False

    def _quotient(self, directions: Numbers, step: float) -> float:
        moved = dict(self._exact)
        for name, direction in directions.items():
            pairs = list(zip(self.values[name], direction, strict=True))
            distinct = dict(zip(pairs, self._exact[name], strict=True))
            known = {pair: exact + pair[1] * step for pair, exact in distinct.items()}
            moved[name] = [known[pair] for pair in pairs]
        results = self._function.true_results(moved, self._exact)
        rows = zip(self.gradients, results, self._results, strict=True)
        return math.fsum(weight * float(new - old) / step for weight, new, old in rows)


def tolerance(function: ListFunction) -> float:
    """Scratch rounds sin, cos and tan to ten decimals."""
    formulas = [expand(function.opened())] if isinstance(function, VectorFunction) else []
    return 1e-6 if any(is_op(node, "sin", "cos", "tan") for node in walk(*formulas)) else 1e-9


@lru_cache(maxsize=32)
def trials_of(function: ListFunction) -> list[VectorProbe]:
    """The first is long and ordinary. A function with no value there is refused."""
    chance = random.Random(0)
    found = []
    for items in _inputs(function, chance):
        values = {
            each.name: _values(function, each, len(items), chance) for each in function.stored
        }
        try:
            found.append(VectorProbe(function, {INPUT.name: items, **values}, chance))
        except Undefined as reason:
            if not found:
                raise InputError(
                    f"{function.label} has no value for items from {min(items):.2g} to "
                    f"{max(items):.2g}: {reason}. Give it one with a piece (… if v > 0 else 0), "
                    "or keep the items away with --range LOW HIGH."
                ) from None
    return found[:1] + [each for each in found[1:] if not each.is_at_a_jump]


def _inputs(function: ListFunction, chance: random.Random) -> Iterator[list[float]]:
    low, high = function.span or USUAL_SPAN
    unit, half_width = function.multiple, min(3, (high - low) / 2)
    widest = max(unit, function.outputs) if isinstance(function, DenseLayer) else unit
    long = unit * (min(2, LIST_LIMIT // widest) if function.size else _LONG)

    def around(*centres: float, length: int = long) -> list[float]:
        inside = [max(low + half_width, min(each, high - half_width)) for each in centres]
        drawn = (each + chance.uniform(-half_width, half_width) for each in cycle(inside))
        return _repeated(list(islice(drawn, _DIFFERENT_ITEMS)), length)

    yield around(0, length=long if function.size else unit * _LONGER)
    if isinstance(function, DenseLayer):  # nothing in it can overflow, or choose
        return
    if unit > _LARGE:
        yield around(1000, length=unit)
        return
    yield from (around(1000), around(-1000), around(1000, 0, -1000), around(high), around(low))
    yield _repeated([chance.uniform(low, high) for _ in range(_DIFFERENT_ITEMS)], long)
    yield from (around(60, length=unit * 3), around(-60, length=unit * 3))
    for count in (1,) if function.size else (1, 2, 3, 16, _LONG, 64):
        yield around(0, length=unit * count)
    for landmarks in ([0, 1, -1, 0.5, 2, -3], [0], [1.5]):  # where pieces meet, and ties
        if inside := [float(each) for each in landmarks if low <= each <= high]:
            yield _repeated(inside, function.size or 6)


def _values(
    function: ListFunction, stored: Stored, length: int, chance: random.Random
) -> list[float]:
    def drawn() -> float:
        if stored.start is not None:
            return chance.uniform(0.5, 1.5) * stored.start or chance.uniform(-0.5, 0.5)
        if isinstance(function, VectorFunction) and stored.node in _item_numbers(function):
            return chance.randint(1, max(1, (function.size or length) // 2))
        return chance.uniform(0.05, 0.95)  # as a chance would be

    return _repeated([drawn() for _ in range(_DIFFERENT_ITEMS)], function.count(stored, length))


@lru_cache(maxsize=32)
def _item_numbers(function: VectorFunction) -> set[Name]:
    indexes = (node.children[1] for node in walk(function.opened()) if is_op(node, "item"))
    return {node for node in walk(*indexes) if isinstance(node, Name)}


def _repeated(items: Sequence[float], length: int) -> list[float]:
    return list(islice(cycle(items), length))


def _shared_reals(items: Sequence[float]) -> list[Real]:
    distinct = dict.fromkeys(items)
    known = dict(zip(distinct, reals(distinct), strict=True))
    return [known[each] for each in items]

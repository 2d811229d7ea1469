"""Where a formula jumps, turns a corner or runs off to infinity, and what it does there."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

from scratchgen.formula.exact import Choices, Exact, Undefined
from scratchgen.formula.nodes import Node, Number, Op, walk

MOST_BREAKS = 200  # in one picture; more could not be told apart
_CLOSE = 1e-11  # how nearly a break is placed, as a share of its size
_SAME = 1e-7

# Which of the choices on its two sides is made at the very point. A double such as 1/3 misses it.
_AT_THE_POINT: dict[str, Callable[[Any, Any], Any]] = {
    **dict.fromkeys(("floor", "round", "mod", "<=", ">="), max),
    **dict.fromkeys(("ceil", "<", ">"), min),
    **dict.fromkeys(("sign", "abs"), lambda left, right: 0 * left),
}


@dataclass(frozen=True)
class Break:
    """`left` and `right` are the limits, infinite at a pole. NaN stands for no value."""

    x: float
    left: float
    value: float
    right: float
    left_slope: float
    right_slope: float

    @property
    def is_jump(self) -> bool:
        """True of a pole too, and of a lone point that stands off the curve."""
        heights = [y for y in (self.left, self.value, self.right) if not math.isnan(y)]
        return not all(_same(a, b) for a, b in pairwise(heights))

    @property
    def is_corner(self) -> bool:
        has_sides = not math.isnan(self.left + self.right)
        return has_sides and not self.is_jump and not _same(self.left_slope, self.right_slope)

    @property
    def owner(self) -> Literal["left", "right"] | None:
        """The side of a jump whose height the point has. For a corner, ask the derivative."""
        if _same(self.value, self.left) == _same(self.value, self.right):
            return None
        return "left" if _same(self.value, self.left) else "right"

    @property
    def open_ends(self) -> list[float]:
        """The heights that the curve comes up to here, but does not have."""
        ends = dict.fromkeys((self.left, self.right))
        return [y for y in ends if math.isfinite(y) and not _same(y, self.value)]


class Sampler:
    """A formula's true values, each worked out once, with the choices that led to it."""

    def __init__(self, formula: Node) -> None:
        self._exact = Exact(formula)
        self._has_choices = self._exact.has_choices
        self._known: dict[float, tuple[float, Choices | None]] = {}
        written = {node.value for node in walk(formula) if isinstance(node, Number)}
        self.landmarks = {0.0, *written, *(-x for x in written)}  # where a lone point may hide

    def value(self, x: float) -> float:
        """NaN where there is none."""
        return self._sample(x)[0]

    def places(self, xs: Sequence[float], most: int = MOST_BREAKS) -> list[float]:
        """Where the formula starts to choose otherwise, on a walk along `xs`, up or down."""
        found: dict[float, None] = {}
        for start, end in pairwise(xs) if self._has_choices else ():
            while len(found) < most and self._choices(start) != self._choices(end):
                before, start = self._narrowed(start, end)
                found[_roundest(before, start)] = None
        return list(found)

    def break_at(self, x: float) -> Break | None:
        """What happens at one of the `places`, or None if the curve passes smoothly."""
        step = 100 * _CLOSE * max(1.0, abs(x))
        (left, left_slope), (right, right_slope) = self._limit(x, -step), self._limit(x, step)
        before, after = self._choices(x - step) or {}, self._choices(x + step) or {}
        # The innermost choice that differs is the cause, and the others follow from it.
        cause = next((node for node in before if before[node] != after.get(node)), None)
        kept: Choices = {}
        if isinstance(cause, Op) and cause.name in _AT_THE_POINT and cause in after:
            kept[cause] = _AT_THE_POINT[cause.name](before[cause], after[cause])
        value = math.nan
        with suppress(Undefined):
            value = self._exact.value(x, kept, ample=False)
        if math.isinf(left) and math.isinf(right) and abs(value) > abs(self.value(x + step)):
            value = math.nan  # a pole that no double hits, such as tan's
        found = Break(x, left, value, right, left_slope, right_slope)
        is_edge = math.isnan(left + value + right)
        return found if found.is_jump or found.is_corner or is_edge else None

    def _limit(self, x: float, step: float) -> tuple[float, float]:
        """The height and the slope that the curve comes to, from the side of `x + step`."""
        near, choices = self._sample(x + step)
        if choices is None:
            return math.nan, math.nan
        farther, its_choices = self._sample(x + 100 * step)
        if its_choices == choices and abs(near) > 1.05 * abs(farther) + 0.01:
            return math.copysign(math.inf, near), math.nan
        try:
            height = self._exact.value(x, dict(choices), ample=False)
            return height, self._exact.slope(x, dict(choices), ample=False)
        except Undefined:
            return near, self._exact.slope(x + step, ample=False)

    def _narrowed(self, start: float, end: float) -> tuple[float, float]:
        """Two close neighbours, of which only the first chooses as `start` does."""
        choices = self._choices(start)
        close = math.copysign(_CLOSE * max(1.0, min(abs(start), abs(end))), end - start)
        # Most breaks lie on round numbers, and so at one of the ends.
        guesses = [start + close / 2, end - close / 2]
        while abs(end - start) > max(abs(close), _CLOSE * abs(end)):
            middle = guesses.pop() if guesses else (start + end) / 2
            start, end = (middle, end) if self._choices(middle) == choices else (start, middle)
        return start, end

    def _choices(self, x: float) -> Choices | None:
        return self._sample(x)[1]

    def _sample(self, x: float) -> tuple[float, Choices | None]:
        if x not in self._known:
            self._known[x] = math.nan, None
            for ample in (False, True):  # too few digits can make ln(1 - tanh(x)) seem undefined
                with suppress(Undefined):
                    choices: Choices = {}
                    self._known[x] = self._exact.value(x, choices, ample=ample), choices
                    break
        return self._known[x]


def _roundest(a: float, b: float) -> float:
    """The number with the fewest digits that lies between two close ones, or as near."""
    middle = (a + b) / 2
    return next(x for n in range(400) if abs((x := round(middle, n)) - middle) <= abs(b - a)) + 0.0


def _same(a: float, b: float) -> bool:
    return math.isfinite(a) and math.isclose(a, b, rel_tol=_SAME, abs_tol=_SAME)

"""What an activation's blocks must give at each probe, and how close is close enough."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

from scratchgen.formula.activation import Activation
from scratchgen.formula.check_inputs import probes
from scratchgen.formula.exact import Choices, Exact, Point, Undefined, constant
from scratchgen.formula.nodes import COMPARISONS, Draw, Node, Number, Op, X, is_op, walk
from scratchgen.formula.printer import number_text
from scratchgen.support.errors import InputError

PROBE_COUNT = 1000
USUAL_SPAN = (-1e4, 1e4)  # where a formula that is given no range must be accurate
_TAIL_DIGITS, _TAIL_END = 1e-6, 1e-300
_LAST_PLACES = 4
_MOST_MIXES = 36
_LEAST_SHARE = 0.25  # of the probes; e^e^e^x, which overflows from 1.9 on, has 0.7


@dataclass(frozen=True)
class Accuracy:
    """The error allowed: `tolerance` × max(1, |true|), and × |x| too if `grows_with_x`."""

    tolerance: float
    low: float
    high: float
    grows_with_x: bool = False
    keeps_tails: bool = False  # six digits even of tiny values, for those who take logarithms

    def error(self, x: float, true: float, got: float) -> float:
        """The error on the scale of `tolerance`."""
        if not math.isfinite(got):
            return math.inf
        scale = max(1.0, abs(true), abs(x) * self.grows_with_x)
        if self.keeps_tails and abs(true) >= _TAIL_END and abs(x) > 1:
            scale = min(scale, abs(true) * _TAIL_DIGITS / self.tolerance)
        return abs(got - true) / scale


def accuracy(activation: Activation) -> Accuracy:
    forms = activation.expanded(), activation.expanded(derivative=True)
    # Scratch rounds these to ten decimals.
    has_angles = any(is_op(node, "sin", "cos", "tan") for node in walk(*forms))
    is_changed = activation.settings or activation.span or activation.live
    if is_changed or not activation.definition.in_catalogue:
        low, high = activation.span or USUAL_SPAN
        return Accuracy(1e-6 if has_angles else 1e-9, low, high, grows_with_x=True)
    if has_angles:
        return Accuracy(1e-9, -1e5, 1e5)
    is_positive = all(activation.f(x) > 0 for x in (-20, -1, 0, 1, 20))
    return Accuracy(1e-12, -1e100, 1e100, keeps_tails=is_positive)


class Truth:
    """The true values of one activation, with its random parameters at `draws` or their means."""

    def __init__(
        self,
        activation: Activation,
        count: int = PROBE_COUNT,
        draws: Mapping[Draw, float] | None = None,
    ) -> None:
        self.activation = activation
        self.accuracy = accuracy(activation)
        self._count = count
        self.draws = draws or {}
        self._function = self._exact()
        self._derivative = self._exact(derivative=True)
        self._known: dict[float, Point] = {}

    @cached_property
    def probes(self) -> list[float]:
        """The inputs to try. Those that are easy to try by hand come first, for messages."""
        forms = [self._function.formula, self.activation.expanded(computed=True)]
        if self.activation.definition.derivative or self.activation.is_surrogate:
            forms.append(self.activation.expanded(derivative=True, computed=True))
        found = probes(dict.fromkeys(forms), self.accuracy.low, self.accuracy.high, self._count)
        return sorted(found, key=lambda x: (len(number_text(abs(x))), abs(x), x < 0))

    def require_defined(self) -> None:
        """Refuse a function that has no value somewhere in its range."""
        for x in self.probes:
            try:
                self._expected(x)
            except Undefined as reason:
                raise InputError(
                    f"{self.activation.label} has no value at x = {number_text(x)}: {reason}. Give "
                    "it one with a piece (… if x > 0 else 0), or keep x away with --range LOW HIGH."
                ) from None
        self._require_enough_to_check()

    def _require_enough_to_check(self) -> None:
        """Any result passes where the true one is too large, so most must not be."""
        for derivative, what in enumerate(("", "The slope of ")):
            seen = [x for x in self.probes if math.isfinite(self._expected(x)[derivative])]
            if len(seen) < _LEAST_SHARE * len(self.probes):
                fits = len(seen) > 1 and min(seen) < max(seen)
                where = f" It fits from about {min(seen):.3g} to {max(seen):.3g}." if fits else ""
                raise InputError(
                    f"{what}{self.activation.label} is too large for Scratch at "
                    f"{'most' if fits else 'nearly every' if seen else 'every'} x: only "
                    f"{len(seen):,} of {len(self.probes):,} inputs could be checked.{where} Make "
                    "its numbers smaller, or keep x away with --range LOW HIGH."
                )

    def count_checkable(self, *, derivative: bool) -> int:
        return sum(math.isfinite(self._expected(x)[derivative]) for x in self.probes)

    def rough_error(self, x: float, got: float, *, derivative: bool) -> float:
        """Quick, and too high near a jump. Where the true value is not finite, anything passes."""
        point = self._point(x)
        trues = point.slopes if derivative else filter(math.isfinite, [point.value])
        return min((self.accuracy.error(x, true, got) for true in trues), default=0.0)

    def judge(
        self, x: float, got: float, *, derivative: bool, exacting: bool = False
    ) -> tuple[float, float]:
        """The error of a result, and the true value.

        If `exacting`, a slope must be one side's. Otherwise it may lie between those of a corner,
        and beside a join it may come from pieces that only rounding puts together.
        """
        error = self.rough_error(x, got, derivative=derivative)
        if error <= self.accuracy.tolerance:
            return error, self._expected(x)[derivative]
        if derivative and not self.activation.is_surrogate:
            point = self._function.point(x)
            true, allowed = point.slope, self._fair_slopes(x, point, got, exacting)
        else:
            true = self._true(x, {}, derivative)
            allowed = [true, *self._sides(x, derivative, strict=True)]
        if not math.isfinite(true) or not allowed:
            return 0.0, true
        return min(self.accuracy.error(x, each, got) for each in allowed), true

    def _fair_slopes(self, x: float, point: Point, got: float, exacting: bool) -> list[float]:
        """Empty where anything is fair."""
        fair, mixes = point.slopes, list(self._sides(x, True, strict=True))
        if not fair or (len(fair) < 2 and not exacting and not math.isfinite(got)):
            return []
        for beside in self._beside(x) if mixes else ():  # rounding may move a corner past x
            with suppress(Undefined):
                fair += self._function.point(beside).slopes
        may_be_between = point.is_join and (self.activation.definition.derivative or not exacting)
        if may_be_between and min(fair) <= got <= max(fair):
            fair.append(got)
        if not exacting and (point.is_jump or not point.is_join):
            fair += [each for each in (*mixes, self._function.slope(x)) if math.isfinite(each)]
        return fair

    def _beside(self, x: float) -> tuple[float, float]:
        """Rounding happens in the last places of the numbers that x is added to."""
        written = (n.value for n in walk(self._function.formula) if isinstance(n, Number))
        size = max([1.0, abs(x), *(min(abs(value), 1e4) for value in written)])
        return x - _LAST_PLACES * math.ulp(size), x + _LAST_PLACES * math.ulp(size)

    def is_near_a_break(self, x: float) -> bool:
        return any(True for _ in self._sides(x, self.activation.is_surrogate, strict=False))

    def is_at_a_join(self, x: float) -> bool:
        """Whether pieces meet at x, or within rounding of it."""
        return self._function.point(x).is_join or self.is_near_a_break(x)

    def verify(self) -> None:
        """Refuse a stated derivative or a `computed as` form that disagrees with the function."""
        definition = self.activation.definition
        if definition.derivative or definition.function.computed:
            for x in self.probes:
                self.verify_at(x)

    def verify_at(self, x: float) -> None:
        definition, name = self.activation.definition, self.activation.definition.name
        try:
            value, slope = self._expected(x)
        except Undefined:
            return  # that is for `require_defined` to refuse
        at = f"at x = {number_text(x)}"
        if definition.derivative and self._misstated(x):
            stated = _value_or_nan(self._derivative, x)
            raise InputError(
                f"{definition.derivative.place}{name}' is not the derivative of {name}: {at} it "
                f"gives {_shown(stated)}, but the slope is {slope:.10g}. Correct it, leave it out "
                "to have it derived, or mark it 'surrogate' if that is what you meant."
            )
        for primed, equation in enumerate((definition.function, definition.derivative)):
            if equation and equation.computed and not (primed and self.is_near_a_break(x)):
                got = _value_or_nan(self._exact(derivative=bool(primed), computed=True), x)
                if self.judge(x, got, derivative=bool(primed))[0] > self.accuracy.tolerance:
                    owner = name + "'" * primed
                    raise InputError(
                        f"{equation.place}The 'computed as' form of {owner} is another function: "
                        f"{at} it gives {_shown(got)}, not {(value, slope)[primed]:.10g}."
                    )

    def _exact(self, *, derivative: bool = False, computed: bool = False) -> Exact:
        formula = self.activation.expanded(derivative=derivative, computed=computed)
        return Exact(formula, self.draws)

    def _expected(self, x: float) -> tuple[float, float]:
        point = self._point(x)
        return point.value, point.slope

    def _point(self, x: float) -> Point:
        if x not in self._known:
            try:
                self._known[x] = self._work_out(x, ample=False)
            except Undefined:
                self._known[x] = self._work_out(x, ample=True)
        return self._known[x]

    def _work_out(self, x: float, *, ample: bool) -> Point:
        if self.activation.is_surrogate:
            slope = self._derivative.value(x, ample=ample)
            return Point(self._function.value(x, ample=ample), slope, slope)
        return self._function.point(x, ample=ample)

    def _true(self, x: float, choices: Choices, derivative: bool) -> float:
        if not derivative:
            return self._function.value(x, choices)
        if self.activation.is_surrogate:
            return self._derivative.value(x, choices)
        return self._function.slope(x, choices)

    def _misstated(self, x: float) -> bool:
        if self.activation.is_surrogate or not math.isfinite(self._expected(x)[1]):
            return False

        def fits(slope: float, stated: float) -> bool:
            return self.accuracy.error(x, slope, stated) <= self.accuracy.tolerance

        stated = _value_or_nan(self._derivative, x, ample=False)
        if fits(self._expected(x)[1], stated):
            return False
        if self.is_at_a_join(x):
            return False  # the compiler mends a slope there, whoever wrote it
        return not fits(self._function.point(x).slope, _value_or_nan(self._derivative, x))

    def _sides(self, x: float, derivative: bool, *, strict: bool) -> Iterator[float]:
        """The values on each side of a jump or corner that is within a few last places of x.

        Under `strict`, a comparison of x itself with a double stays as it is: that has no rounding.
        """
        here: Choices = {}
        self._true(x, here, derivative)
        signs = COMPARISONS[:4] if derivative else COMPARISONS  # a lone point has no slope to own
        kept = {n: made for n, made in here.items() if strict and _compares_directly(n, signs)}
        trials: list[tuple[float, Choices]] = []
        for nudged in self._beside(x):
            with suppress(Undefined):
                self._true(nudged, there := dict(kept), derivative)
                trials.append((nudged, there))
        doubts = _doubts([here, *(there for _, there in trials)])
        # Where several corners meet, rounding may send each of them either way.
        mixes = itertools.islice(itertools.product(*doubts.values()), _MOST_MIXES)
        trials += [(x, here | dict(zip(doubts, mix, strict=True))) for mix in mixes]
        for point, choices in trials if doubts else ():
            with suppress(Undefined):
                if math.isfinite(side := self._true(point, choices, derivative)):
                    yield side


def _doubts(passes: list[Choices]) -> dict[Node, list[object]]:
    """The choices that were not made alike in all passes, with the ways that each can go."""
    ways: dict[Node, dict[object, None]] = {}
    for choices in passes:
        for node, choice in choices.items():
            ways.setdefault(node, {})[choice] = None
    return {
        node: [*(seen | {0: None} if is_op(node, "abs", "sign") else seen)]  # on the corner itself
        for node, seen in ways.items()
        if len(seen) > 1
    }


@lru_cache(maxsize=128)
def truth_of(activation: Activation, count: int = PROBE_COUNT) -> Truth:
    """Refuses an undefined function. Kept for a while, since blocks are replayed more than once."""
    truth = Truth(activation, count)
    truth.require_defined()
    return truth


def _compares_directly(node: Node, signs: tuple[str, ...]) -> bool:
    if not (isinstance(node, Op) and node.name in signs and X in node.arguments):
        return False
    other = node.arguments[node.arguments[0] is X]
    value = constant(other)
    return value is not None and constant(other - value) == 0


def _value_or_nan(exact: Exact, x: float, *, ample: bool = True) -> float:
    try:
        return exact.value(x, ample=ample)
    except Undefined:
        return math.nan


def _shown(value: float) -> str:
    return "no value" if math.isnan(value) else f"{value:.10g}"

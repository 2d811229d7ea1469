"""True values and slopes, by mpmath. Nothing here knows how formulas are rewritten or derived.

The slopes at x are limits of difference quotients of the whole function, one from each side.
For rounding and for drawing, one piece can be followed too: every choice (a branch, a floor, the
side of `abs`) then stays as it was made.
"""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from mpmath import MPContext

from scratchgen.formula.nodes import Draw, Node, Number, Op, X, is_constant, walk

Real: TypeAlias = Any  # an mpmath number
Choices: TypeAlias = dict[Node, Any]

_mp = MPContext()  # our own, so that no other user of mpmath sees its precision change
_HALF, _ZERO, _ONE = _mp.mpf(0.5), _mp.mpf(0), _mp.mpf(1)
_BASE_BITS = 192
_STEP_BITS = 72
_FINER = _mp.ldexp(1, -_STEP_BITS)
# Past this no double is near, and mpmath would spend minutes on one exp or sin.
_VAST = _mp.mpf(2) ** 1100


class Undefined(ArithmeticError):
    """A formula has no value here. The message says why, as in "it divides by zero"."""


def _exp(u: Real) -> Real:
    if _mp.mag(u) < 20:
        return _mp.exp(u)
    # mpmath would reach a large whole power by squaring e, hundreds of times slower.
    with _mp.extraprec(1100):
        doublings = max(-_VAST, min(u, _VAST)) / _mp.ln2
    return _mp.ldexp(_mp.exp((doublings - int(doublings)) * _mp.ln2), int(doublings))


def _ln(u: Real) -> Real:
    if u <= 0:
        raise Undefined("it takes the logarithm of a number that is not positive")
    return _mp.ln(u)


def _sqrt(u: Real) -> Real:
    if u < 0:
        raise Undefined("it takes the square root of a negative number")
    return _mp.sqrt(u)


def _divide(top: Real, bottom: Real) -> Real:
    if not bottom:
        raise Undefined("it divides by zero")
    return top / bottom


def _power(base: Real, exponent: Real) -> Real:
    if _mp.isint(exponent) and abs(exponent) < 2**64:
        whole = base ** abs(int(exponent))
        return _divide(_ONE, whole) if exponent < 0 else whole
    if base < 0:
        raise Undefined("it raises a negative number to a power that is not whole")
    if not base:
        return _divide(_ZERO, exponent > 0)
    return _exp(exponent * _ln(base))


def _angle(u: Real) -> Real:
    if abs(u) > _VAST:
        raise Undefined("it takes an angle that is too large to work with")
    return u


def _digits(u: Real) -> Real:
    if abs(u) < 1e21:
        return _mp.mpf(len(str(int(_mp.floor(u)))))
    return _mp.mpf(len(repr(float(u))))  # Scratch writes these with an exponent, as Python does


_SMOOTH: dict[str, Callable[..., Real]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": _divide, "^": _power,
    "neg": operator.neg, "number": operator.pos, "sqrt": _sqrt, "exp": _exp, "ln": _ln,
    "log10": lambda u: _mp.log10(u) if u > 0 else _ln(u),
    "sin": lambda u: _mp.sin(_angle(u)), "cos": lambda u: _mp.cos(_angle(u)),
    "tan": lambda u: _mp.tan(_angle(u)), "atan": _mp.atan, "erf": _mp.erf,
    "pi": lambda: +_mp.pi, "e": lambda: +_mp.e,
}  # fmt: skip
_COMPARE = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
_STEPWISE: dict[str, Callable[..., Real]] = {
    "floor": _mp.floor, "ceil": _mp.ceil, "round": lambda u: _mp.floor(u + _HALF),
    "sign": _mp.sign, "digits": _digits,
}  # fmt: skip


class _Pass:
    """One evaluation. Choices already in `choices` are kept, and new ones are added to it."""

    def __init__(self, given: Mapping[Node, Real], choices: Choices) -> None:
        self._values = dict(given)
        self._choices = choices

    def value(self, node: Node) -> Real:
        found = self._values.get(node)
        if found is None:
            assert isinstance(node, Op), f"{node} has no value"
            found = self._values[node] = self._operate(node)
        return found

    def _operate(self, node: Op) -> Real:
        name, parts = node.name, node.arguments
        match name:
            case "if":
                return self.value(parts[1] if self.value(parts[0]) else parts[2])
            case "and":
                return self.value(parts[0]) and self.value(parts[1])
            case "or":
                return self.value(parts[0]) or self.value(parts[1])
            case "not":
                return _ONE - self.value(parts[0])
            case "^" if isinstance(parts[0], Op) and parts[0].name == "e":
                return _exp(self.value(parts[1]))
            case "clamp":
                return self.value(Op("min", (Op("max", parts[:2]), parts[2])))
        values = [self.value(part) for part in parts]
        if name in _SMOOTH:
            if name in ("/", "tan"):  # no choice, but a change of sign here may be a pole
                self._choices[node] = (values[1] if name == "/" else _mp.cos(_angle(*values))) > 0
            return _SMOOTH[name](*values)
        if node not in self._choices:
            self._choices[node] = _choose(node, values)
        choice = self._choices[node]
        match name:
            case "abs":
                return values[0] * choice
            case "mod":
                return values[0] - values[1] * choice
            case "min" | "max":
                return values[choice]
        return choice


def _choose(node: Op, values: list[Real]) -> Any:
    match node.name:
        case "abs":
            return _mp.sign(*values)
        case "mod":
            return _mp.floor(_divide(*values))
        case "min" | "max":
            return int((values[1] > values[0]) == (node.name == "max"))
        case name if name in _COMPARE:
            return _ONE if _COMPARE[name](*values) else _ZERO
    return _STEPWISE[node.name](*values)


class Point(NamedTuple):
    """A value, and the slopes that the curve comes to from each side: NaN if there is none."""

    value: float
    left: float
    right: float
    is_join: bool = False  # pieces meet or end exactly here
    is_jump: bool = False

    @property
    def slopes(self) -> list[float]:
        return [each for each in (self.left, self.right) if math.isfinite(each)]

    @property
    def slope(self) -> float:
        return (*self.slopes, self.left)[0]


class Exact:
    """A formula in x with no calls left. A random parameter not in `draws` is at its mean."""

    def __init__(self, formula: Node, draws: Mapping[Draw, float] | None = None) -> None:
        self.formula = formula
        self._given: dict[Node, Real] = {}
        _mp.prec = _BASE_BITS
        for node in walk(formula):
            if isinstance(node, Number):
                self._given[node] = _mp.mpf(node.value)
            elif isinstance(node, Draw):
                self._given[node] = _mp.mpf((draws or {}).get(node, node.mean))

    @property
    def has_choices(self) -> bool:
        """Whether there may be a jump, a corner, a pole or an edge anywhere."""
        plain = ("+", "-", "*", "neg", "exp", "sin", "cos", "atan", "erf", "pi", "e")
        return any(isinstance(n, Op) and n.name not in plain for n in walk(self.formula))

    def value(self, x: float, choices: Choices | None = None, *, ample: bool = True) -> float:
        """The value at x. `choices` may hold some to keep, and receives all that were made."""
        _set_precision(x, ample)
        return float(self._at(_mp.mpf(x), {} if choices is None else choices))

    def point(self, x: float, *, ample: bool = True) -> Point:
        _set_precision(x, ample)
        at = _mp.mpf(x)
        step = _mp.ldexp(min(abs(at), _ONE) or _ONE, -_STEP_BITS)
        made: list[Choices] = [{}, {}, {}]
        value = self._at(at, made[1])
        with suppress(Undefined):
            before, after = self._at(at - step, made[0]), self._at(at + step, made[2])
            if before == after and abs(value) > _VAST:  # flat only because `_exp` has given up
                return Point(float(value), math.inf, math.inf)
            if made[0] == made[1] == made[2] and _agree(
                float((value - before) / step), float((after - value) / step)
            ):
                slope = float((after - before) / (2 * step))
                return Point(float(value), slope, slope)
        _mp.prec += 6 * _STEP_BITS
        (start, left), (end, right) = (self._limit(at, side * step) for side in (-1, 1))
        is_jump = not (_agree(start, float(value)) and _agree(end, float(value)))
        return Point(float(value), left, right, True, is_jump)

    def _limit(self, x: Real, step: Real) -> tuple[float, float]:
        """The height and the slope that the curve comes to from the side of x + step."""
        last = step * _FINER**3
        try:
            far, near = (self._quotient(x + h, x + 2 * h, {}) for h in (step * _FINER, last))
            height = float(self._at(x + last, {}))
        except Undefined:
            return math.nan, math.nan
        if abs(near) < 1e-6 * abs(far) < 1:  # it shrinks with the step
            return height, 0.0
        return height, near if _agree(near, far) else math.nan

    def slope(self, x: float, choices: Choices | None = None, *, ample: bool = True) -> float:
        """The slope of the piece that `choices` pick, or NaN where it stands upright."""
        _set_precision(x, ample)
        choices = {} if choices is None else choices
        point = _mp.mpf(x)
        if not choices or ample:
            self._at(point, choices)
        step = _mp.ldexp(min(abs(point), _ONE) or _ONE, -_STEP_BITS)
        try:
            return self._quotient(point - step, point + step, choices)
        except Undefined:
            pass
        for side in (step**2, -(step**2)):  # at the edge of where the formula is defined
            _mp.prec += 4 * _STEP_BITS
            try:
                far, near = (self._quotient(point, point + h, choices) for h in (side, side * step))
            except Undefined:
                continue
            return near if _agree(near, far) else math.nan
        return math.nan

    def _quotient(self, low: Real, high: Real, choices: Choices) -> float:
        top, bottom = self._at(high, dict(choices)), self._at(low, dict(choices))
        if top == bottom and abs(top) > _VAST:  # flat only because `_exp` has given up
            return math.inf
        return float((top - bottom) / (high - low))

    def _at(self, x: Real, choices: Choices) -> Real:
        return _Pass({**self._given, X: x}, choices).value(self.formula)


def _agree(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=1e-9, abs_tol=1e-9)


def _set_precision(x: float, ample: bool) -> None:
    """Cancellation grows with x's exponent and, where e^x stands beside 1, with x itself.

    The second is costly, so a check spends it only on the probes that seem to fail.
    """
    bits = _BASE_BITS + 3 * abs(math.frexp(x)[1])
    _mp.prec = bits + (256 + int(min(6 * abs(x), 6000)) if ample else 0)


def use_bits(bits: int) -> None:
    """Set the precision of `value_given`, and of arithmetic on what `real` gives."""
    _mp.prec = bits


def real(number: float) -> Real:
    return _mp.mpf(number)


def dot(first: Iterable[Real], second: Iterable[Real]) -> Real:
    return _mp.fdot(first, second)


def value_given(formula: Node, given: Mapping[Node, Real]) -> Real:
    """The value of a formula with no calls, given those of its names and numbers."""
    return _Pass(given, {}).value(formula)


def constant(formula: Node) -> float | None:
    """The double nearest to a formula without names, if it is one and has a finite value."""
    if not is_constant(formula):
        return None
    try:
        value = Exact(formula).value(0.0, ample=False)
    except Undefined:
        return None
    return value if math.isfinite(value) else None

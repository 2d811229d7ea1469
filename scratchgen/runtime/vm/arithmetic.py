"""JavaScript's arithmetic, which gives Infinity or NaN where Python's raises."""

import math
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal


def _or_nan(function: Callable[..., float], *operands: float) -> float:
    try:
        return function(*operands)
    except OverflowError:
        return math.inf
    except ValueError:
        return math.nan


def divide(top: float, bottom: float) -> float:
    return top / bottom if bottom else top * math.copysign(math.inf, bottom)


def remainder(top: float, bottom: float) -> float:
    """It has the sign of `top`."""
    return _or_nan(math.fmod, top, bottom)


def floor(x: float) -> float:
    return x if math.isinf(x) else x // 1


def ceiling(x: float) -> float:
    return -floor(-x)


def with_sign(size: float, sign: float) -> float:
    return math.copysign(size, sign)


def square_root(x: float) -> float:
    return _or_nan(math.sqrt, x)


def exponent(x: float) -> int:
    """Of the largest power of two that is not above it."""
    return math.frexp(x)[1] - 1


def scaled(x: float, doublings: int) -> float:
    return _or_nan(math.ldexp, x, doublings)


def power_of_ten(x: float) -> float:
    return _or_nan(math.pow, 10.0, x)


def asin(x: float) -> float:
    return _or_nan(math.asin, x)


def acos(x: float) -> float:
    return _or_nan(math.acos, x)


def rounded_sin(radians: float) -> float:
    return _ten_places(_or_nan(math.sin, radians))


def rounded_cos(radians: float) -> float:
    return _ten_places(_or_nan(math.cos, radians))


def rounded_tan(radians: float) -> float:
    return _ten_places(_or_nan(math.tan, radians))


def _ten_places(value: float) -> float:
    # Python sends a tie to the even digit, JavaScript away from zero. Only odd 2048ths tie.
    if value * 2048 % 2 == 1:
        return float(Decimal(value).quantize(Decimal("1e-10"), ROUND_HALF_UP))
    return round(value + 0.0, 10)

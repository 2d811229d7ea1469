"""JavaScript's arithmetic, which gives Infinity or NaN where Python's raises."""

import math
from decimal import ROUND_HALF_UP, Decimal


def divide(top: float, bottom: float) -> float:
    return top / bottom if bottom else top * math.copysign(math.inf, bottom)


def remainder(top: float, bottom: float) -> float:
    """It has the sign of `top`."""
    return math.fmod(top, bottom) if bottom and math.isfinite(top) else math.nan


def floor(x: float) -> float:
    return x if math.isinf(x) else x // 1


def ceiling(x: float) -> float:
    return -floor(-x)


def with_sign(size: float, sign: float) -> float:
    return math.copysign(size, sign)


def square_root(x: float) -> float:
    return math.sqrt(x) if x >= 0.0 else math.nan


def exponent(x: float) -> int:
    """Of the largest power of two that is not above it."""
    return math.frexp(x)[1] - 1


def scaled(x: float, doublings: int) -> float:
    try:
        return math.ldexp(x, doublings)
    except OverflowError:
        return math.inf


def power_of_ten(x: float) -> float:
    try:
        return math.pow(10.0, x)
    except OverflowError:
        return math.inf


def asin(x: float) -> float:
    return math.asin(x) if abs(x) <= 1.0 else math.nan


def acos(x: float) -> float:
    return math.acos(x) if abs(x) <= 1.0 else math.nan


def rounded_sin(radians: float) -> float:
    return _ten_places(math.sin(radians)) if math.isfinite(radians) else math.nan


def rounded_cos(radians: float) -> float:
    return _ten_places(math.cos(radians)) if math.isfinite(radians) else math.nan


def rounded_tan(radians: float) -> float:
    return _ten_places(math.tan(radians)) if math.isfinite(radians) else math.nan


def _ten_places(value: float) -> float:
    units = value * 1e10
    whole = (units + 0.5) // 1.0
    if whole and -1e11 < units < 1e11 and -0.4999 < units - whole < 0.4999:  # far from a tie
        return whole / 1e10
    # Python sends a tie to the even digit, JavaScript away from zero. Only odd 2048ths tie.
    if value * 2048 % 2 == 1:
        return float(Decimal(value).quantize(Decimal("1e-10"), ROUND_HALF_UP))
    return round(value + 0.0, 10)

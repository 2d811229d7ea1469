"""Arithmetic that WebAssembly has no instruction for."""

import math

from scratchgen.runtime.backends.wasm.intrinsics import (
    as_long,
    ceiling,
    exponent_bits,
    floor,
    from_exponent_bits,
    long_remainder,
    nearest,
    square_root,
    with_sign,
)
from scratchgen.runtime.vm import arithmetic

__all__ = ["ceiling", "floor", "square_root", "with_sign"]  # an instruction each

_BIAS, _INFINITY, _NAN = 1023, math.inf, math.nan
_SMALLEST, _TWO_TO_64 = 2.0**-1022, 2.0**64  # below the first, a double has no exponent of its own
_PI, _PI_REST = 3.1415926534682512, 1.2154201013012384e-10  # the first has 33 bits


def divide(top: float, bottom: float) -> float:
    return top / bottom


def exponent(x: float) -> int:
    return (
        exponent_bits(x) - _BIAS if x >= _SMALLEST else exponent_bits(x * _TWO_TO_64) - _BIAS - 64
    )


def scaled(x: float, doublings: int) -> float:
    half = doublings >> 1  # the whole power may be too large for a double
    return x * from_exponent_bits(_BIAS + half) * from_exponent_bits(_BIAS + doublings - half)


def remainder(top: float, bottom: float) -> float:
    return top if abs(top) < abs(bottom) else _remainder(top, abs(bottom))


def _remainder(top: float, divisor: float) -> float:
    rest = abs(top)
    if rest == _INFINITY or divisor == 0.0:
        return _NAN
    if rest < 9e18 and floor(rest) == rest and floor(divisor) == divisor:
        return with_sign(long_remainder(as_long(rest), as_long(divisor)), top)
    while rest >= divisor:  # long division in base 2, in which every step is exact
        multiple = scaled(scaled(divisor, -exponent(divisor)), exponent(rest))
        rest -= multiple if multiple <= rest else multiple * 0.5
    return with_sign(rest, top)


def rounded_sin(radians: float) -> float:
    value = _rounded_wave(radians, nearest(radians / _PI))
    return value if value == value else arithmetic.rounded_sin(radians)


def rounded_cos(radians: float) -> float:
    value = _rounded_wave(radians, nearest(radians / _PI + 0.5) - 0.5)
    return value if value == value else arithmetic.rounded_cos(radians)


def _rounded_wave(radians: float, half_turns: float) -> float:
    """The wave that crosses 0 at `half_turns`. NaN if the last digits could decide the rounding."""
    rest = (radians - half_turns * _PI) - half_turns * _PI_REST
    square, series, factor = rest * rest, 1.0, 21.0
    while factor > 1.0:
        series = 1.0 - series * (square / (factor * (factor - 1.0)))
        factor -= 2.0
    units = rest * series * (1e10 if int(ceiling(half_turns)) & 1 == 0 else -1e10)
    whole = nearest(units)
    if not (abs(radians) < 1e5 and abs(units - whole) < 0.4999 and abs(units) > 1e-4):
        return _NAN
    return whole / 1e10

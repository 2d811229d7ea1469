"""`e ^`, `ln` and `atan`, with the same last digit in every back end and on every system.

The method and the coefficients are those of Sun's fdlibm, which Node 20 follows too. The C
library's functions differ from system to system. The WebAssembly back end compiles these.
"""

import math

from scratchgen.runtime.vm.arithmetic import exponent, scaled, with_sign

_INFINITY, _NAN, _E = math.inf, math.nan, math.e
# ln 2 in two parts. The first is short enough that its whole multiples are exact.
_LN2, _LN2_REST = 6.93147180369123816490e-01, 1.90821492927058770002e-10
_PER_LN2 = 1.44269504088896338700
_LAST_BIT = 2.0**-20  # of the upper half of a double, by which fdlibm chooses its formulas
_SQRT2 = 1 + 0x6A09C * _LAST_BIT
_NEAR_SQRT2_FROM, _NEAR_SQRT2_TO = 1 + 0x6147A * _LAST_BIT, 1 + 0x6B852 * _LAST_BIT


def exp(x: float) -> float:
    if x > 709.782712893384:
        return _INFINITY
    if x < -745.1332191019411:
        return 0.0
    if x == 1.0:
        return _E
    if abs(x) < 3.725290298461914e-09:
        return 1.0 + x
    doublings = int(_PER_LN2 * x + with_sign(0.5, x))
    high, low = x - float(doublings) * _LN2, float(doublings) * _LN2_REST
    rest = high - low
    square = rest * rest
    series = -1.65339022054652515390e-06 + square * 4.13813679705723846039e-08
    series = -2.77777777770155933842e-03 + square * (6.61375632143793436117e-05 + square * series)
    curve = rest - square * (1.66666666666666019037e-01 + square * series)
    return scaled(1.0 - ((low - rest * curve / (2.0 - curve)) - high), doublings)


def ln(x: float) -> float:
    if not 0.0 < x < _INFINITY:
        return -_INFINITY if x == 0.0 else x if x > 0.0 else _NAN
    doublings = exponent(x)
    fraction = scaled(x, -doublings)  # from 1 up to 2
    is_far = _NEAR_SQRT2_FROM <= fraction < _NEAR_SQRT2_TO
    if fraction >= _SQRT2:
        fraction, doublings = fraction * 0.5, doublings + 1
    high, low, f = float(doublings) * _LN2, float(doublings) * _LN2_REST, fraction - 1.0
    if -_LAST_BIT <= f < _LAST_BIT:
        return high - ((f * f * (0.5 - 0.33333333333333333 * f) - low) - f)
    ratio = f / (2.0 + f)
    square = ratio * ratio
    fourth = square * square
    even = 2.222219843214978396e-01 + fourth * 1.531383769920937332e-01
    odd = 1.818357216161805012e-01 + fourth * 1.479819860511658591e-01
    odd = 6.666666666666735130e-01 + fourth * (2.857142874366239149e-01 + fourth * odd)
    series = square * odd + fourth * (3.999999999940941908e-01 + fourth * even)
    if is_far:
        half_square = 0.5 * f * f
        return high - ((half_square - (ratio * (half_square + series) + low)) - f)
    return high - ((ratio * (f - series) - low) - f)


def atan(x: float) -> float:
    """From the nearest of 0, 1/2, 1, 3/2 and Infinity, whose angles are known in two parts."""
    size = abs(x)
    if size < 0.4375:
        return x if size < 7.450580596923828e-09 else x - _atan_shortfall(x)
    if size < 0.6875:
        rest = (2.0 * size - 1.0) / (2.0 + size)
        high, low = 4.63647609000806093515e-01, 2.26987774529616870924e-17
    elif size < 1.1875:
        rest = (size - 1.0) / (size + 1.0)
        high, low = 7.85398163397448278999e-01, 3.06161699786838301793e-17
    elif size < 2.4375:
        rest = (size - 1.5) / (1.0 + 1.5 * size)
        high, low = 9.82793723247329054082e-01, 1.39033110312309984516e-17
    else:
        rest = -1.0 / size
        high, low = 1.57079632679489655800, 6.12323399573676603587e-17
    return with_sign(high - ((_atan_shortfall(rest) - low) - rest), x)


def _atan_shortfall(x: float) -> float:
    square = x * x
    fourth = square * square
    odd = 4.97687799461593236017e-02 + fourth * 1.62858201153657823623e-02
    odd = 9.09088713343650656196e-02 + fourth * (6.66107313738753120669e-02 + fourth * odd)
    odd = 3.33333333333329318027e-01 + fourth * (1.42857142725034663711e-01 + fourth * odd)
    even = -5.83357013379057348645e-02 + fourth * -3.65315727442169155270e-02
    even = -1.11111104054623557880e-01 + fourth * (-7.69187620504482999495e-02 + fourth * even)
    return x * (square * odd + fourth * (-1.99999999998764832476e-01 + fourth * even))

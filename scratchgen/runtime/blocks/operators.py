"""What the operator blocks compute, for any values at all."""

import math
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal

from scratchgen.runtime.actor import Actor
from scratchgen.runtime.registry import Kind, reporter
from scratchgen.runtime.values import number, plain, text, truth
from scratchgen.scratch import cast
from scratchgen.scratch.tree import Value


@reporter("operator_add", Kind.NUMBER)
def add(num1: Value, num2: Value) -> float:
    return number(num1) + number(num2)


@reporter("operator_subtract", Kind.NUMBER)
def subtract(num1: Value, num2: Value) -> float:
    return number(num1) - number(num2)


@reporter("operator_multiply", Kind.NUMBER)
def multiply(num1: Value, num2: Value) -> float:
    return number(num1) * number(num2)


@reporter("operator_divide", Kind.NUMBER)
def divide(num1: Value, num2: Value) -> float:
    top, bottom = number(num1), number(num2)
    return top / bottom if bottom else top * math.copysign(math.inf, bottom)


@reporter("operator_mod", Kind.NUMBER)
def modulo(num1: Value, num2: Value) -> float:
    top, bottom = number(num1), number(num2)
    if not bottom or math.isinf(top):
        return math.nan
    rest = math.fmod(top, bottom)
    return rest + bottom if rest / bottom < 0 else rest


@reporter("operator_round", Kind.NUMBER)
def rounded(num: Value) -> float:
    return cast.round_half_up(number(num))


def ten_places(value: float) -> float:
    # Python sends a tie to the even digit, JavaScript away from zero. Only odd 2048ths tie.
    if value * 2048 % 2 == 1:
        return float(Decimal(value).quantize(Decimal("1e-10"), ROUND_HALF_UP))
    return round(value + 0.0, 10)


def _tangent(degrees: float) -> float:
    degrees = math.fmod(degrees, 360)
    if degrees % 180 == 90 and degrees.is_integer():
        return math.inf if degrees % 360 == 90 else -math.inf
    return ten_places(math.tan(math.pi * degrees / 180))


def _logarithm(value: float) -> float:
    if 0.5 < value < 1e15:  # the subtraction is exact
        return math.log1p(value - 1)  # twice as fast as `log`, and more often V8's last digit
    return math.log(value) if value else -math.inf


_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "abs": abs,
    "floor": lambda x: x if math.isinf(x) else x // 1,
    "ceiling": lambda x: x if math.isinf(x) else -(-x // 1),
    "sqrt": math.sqrt,
    "sin": lambda x: ten_places(math.sin(math.pi * x / 180)),
    "cos": lambda x: ten_places(math.cos(math.pi * x / 180)),
    "tan": _tangent,
    "asin": lambda x: math.asin(x) * 180 / math.pi,
    "acos": lambda x: math.acos(x) * 180 / math.pi,
    "atan": lambda x: math.atan(x) * 180 / math.pi,
    "ln": _logarithm,
    "log": lambda x: _logarithm(x) / math.log(10),
    "e ^": math.exp,
    "10 ^": lambda x: 10.0**x,
}


@reporter("operator_mathop", Kind.NUMBER)
def mathop(operator: Value, num: Value) -> float:
    function = _FUNCTIONS.get(str(operator).lower())
    try:
        return function(number(num)) if function else 0.0
    except OverflowError:
        return math.inf
    except ValueError:
        return math.nan


@reporter("operator_lt", Kind.BOOLEAN)
def less(operand1: Value, operand2: Value) -> bool:
    return cast.compare(plain(operand1), plain(operand2)) < 0


@reporter("operator_gt", Kind.BOOLEAN)
def greater(operand1: Value, operand2: Value) -> bool:
    return cast.compare(plain(operand1), plain(operand2)) > 0


@reporter("operator_equals", Kind.BOOLEAN)
def equal(operand1: Value, operand2: Value) -> bool:
    return operand1 == operand2 or cast.compare(plain(operand1), plain(operand2)) == 0


@reporter("operator_and", Kind.BOOLEAN)
def both(operand1: Value, operand2: Value) -> bool:
    return truth(operand1) and truth(operand2)


@reporter("operator_or", Kind.BOOLEAN)
def either(operand1: Value, operand2: Value) -> bool:
    return truth(operand1) or truth(operand2)


@reporter("operator_not", Kind.BOOLEAN)
def negation(operand: Value) -> bool:
    return not truth(operand)


@reporter("operator_letter_of", Kind.TEXT)
def letter_of(letter: Value, string: Value) -> str:
    place, letters = number(letter) - 1, text(string)
    return letters[int(place)] if 0 <= place < len(letters) else ""


@reporter("operator_length", Kind.WHOLE)
def length(string: Value) -> int:
    return len(text(string))


@reporter("operator_contains", Kind.BOOLEAN)
def contains(string1: Value, string2: Value) -> bool:
    return cast.fold_case(text(string2)) in cast.fold_case(text(string1))


@reporter("operator_join", Kind.TEXT)
def join(me: Actor, string1: Value, string2: Value) -> str:
    return me.world.texts.joined([text(string1), text(string2)])


def _looks_whole(bound: Value) -> bool:
    bound = plain(bound)
    if isinstance(bound, str):
        return "." not in bound
    return bound != bound or (abs(bound) < 1e21 and bound % 1 == 0)


@reporter("operator_random", Kind.NUMBER, changeable=True)
def pick_random(me: Actor, from_: Value, to: Value) -> float:
    low, high = number(from_), number(to)
    if low == high:
        return low
    if low > high:
        low, high = high, low
    if _looks_whole(from_) and _looks_whole(to):
        offset = me.world.random() * (high + 1 - low)
        return low + (offset if math.isinf(offset) else offset // 1)
    return me.world.random() * (high - low) + low

"""What each operation of the IR means, for any values at all. Each rule is written only here.

The Python back end calls these functions, and the WebAssembly back end compiles them, so they keep
to the Python that `backends/wasm/python_subset.py` knows. Lists have a blank item in place 0.
"""

import math
from collections.abc import Callable
from typing import Any

from scratchgen.program.ir import Node, Op, Operation
from scratchgen.runtime.vm.arithmetic import (
    acos,
    asin,
    ceiling,
    divide,
    floor,
    power_of_ten,
    remainder,
    rounded_cos,
    rounded_sin,
    rounded_tan,
    square_root,
    with_sign,
)
from scratchgen.runtime.vm.elementary import atan, exp, ln
from scratchgen.runtime.vm.values import Items, held, is_text, numeric, text
from scratchgen.runtime.vm.world import World, contents, draw, joined, note_full_list
from scratchgen.scratch.cast import fold_case
from scratchgen.scratch.effects import LIST_LIMIT
from scratchgen.scratch.tree import Value

_PI, _LN_10, _INFINITY = math.pi, math.log(10), math.inf


def number(value: Value) -> float:
    amount = numeric(value)
    return amount if amount == amount else 0.0


def truth(value: Value) -> bool:
    if is_text(value):
        letters = text(value)
        return letters != "" and letters != "0" and fold_case(letters) != "false"
    return number(value) != 0.0


def add(left: float, right: float) -> float:
    return left + right


def subtract(left: float, right: float) -> float:
    return left - right


def multiply(left: float, right: float) -> float:
    return left * right


def modulo(top: float, bottom: float) -> float:
    rest = remainder(top, bottom)
    return rest + bottom if divide(rest, bottom) < 0.0 else rest


def rounded(x: float) -> float:
    below = floor(x)
    return with_sign(below + 1.0 if x - below >= 0.5 else below, x)


def absolute(x: float) -> float:
    return abs(x)


def sine(degrees: float) -> float:
    return rounded_sin(_PI * degrees / 180.0)


def cosine(degrees: float) -> float:
    return rounded_cos(_PI * degrees / 180.0)


def tangent(degrees: float) -> float:
    degrees = remainder(degrees, 360.0)
    if degrees == 90.0 or degrees == -270.0:
        return _INFINITY
    if degrees == -90.0 or degrees == 270.0:
        return -_INFINITY
    return rounded_tan(_PI * degrees / 180.0)


def arcsine(x: float) -> float:
    return asin(x) * 180.0 / _PI


def arccosine(x: float) -> float:
    return acos(x) * 180.0 / _PI


def arctangent(x: float) -> float:
    return atan(x) * 180.0 / _PI


def log(x: float) -> float:
    return ln(x) / _LN_10


def unknown_function(x: float) -> float:
    return 0.0


def pick_random(world: World, one: Value, other: Value) -> float:
    low, high = number(one), number(other)
    if low == high:
        return low
    if low > high:
        low, high = high, low
    if _looks_whole(one) and _looks_whole(other):
        return low + floor(draw(world) * (high + 1.0 - low))
    return draw(world) * (high - low) + low


def _looks_whole(bound: Value) -> bool:
    if is_text(bound):
        return "." not in text(bound)
    amount = number(bound)
    return abs(amount) < 1e21 and floor(amount) == amount


def compare(left: Value, right: Value) -> int:
    """-1, 0 or 1: as numbers when both are, else as lower-case text."""
    first, second = numeric(left), numeric(right)
    if first == first and second == second:
        return 1 if first > second else -1 if first < second else 0
    one, other = fold_case(text(left)), fold_case(text(right))
    return 0 if one == other else 1 if one > other else -1


def less(left: Value, right: Value) -> bool:
    return compare(left, right) < 0


def greater(left: Value, right: Value) -> bool:
    return compare(left, right) > 0


def equal(left: Value, right: Value) -> bool:
    return compare(left, right) == 0


def contains(letters: str, part: str) -> bool:
    return fold_case(part) in fold_case(letters)


def length(letters: str) -> float:
    return float(len(letters))


def letter(place: float, letters: str) -> str:
    return letters[int(place - 1.0)] if 0.0 <= place - 1.0 < float(len(letters)) else ""


def position(world: World, items: Items, index: Value) -> int:
    return _position_among(world, len(items) - 1, index)


def _position_among(world: World, count: int, index: Value) -> int:
    if index == "last":
        return count
    if index == "random" or index == "any":
        return 1 + int(draw(world) * float(count)) if count > 0 else 0
    place = number(index)
    return int(place) if 1.0 <= place < float(count + 1) else 0


def item(items: Items, place: int) -> Value:
    return items[place]


def count(items: Items) -> float:
    return float(len(items) - 1)


def find(items: Items, wanted: Value) -> float:
    for place in range(1, len(items)):
        if equal(items[place], wanted):
            return float(place)
    return 0.0


def append(world: World, items: Items, value: Value) -> None:
    if len(items) <= LIST_LIMIT:
        items.append(held(value))
    else:
        note_full_list(world)


def replace(items: Items, place: int, value: Value) -> None:
    if place > 0:
        items[place] = held(value)


def insert(world: World, items: Items, index: Value, value: Value) -> None:
    place = _position_among(world, len(items), index)
    if 0 < place <= LIST_LIMIT:
        items.insert(place, held(value))
    if place > 0 and (place > LIST_LIMIT or len(items) > LIST_LIMIT + 1):
        note_full_list(world)
        if place <= LIST_LIMIT:
            del items[len(items) - 1]


def delete(world: World, items: Items, index: Value) -> None:
    if index == "all":
        clear(items)
    else:
        place = position(world, items, index)
        if place > 0:
            del items[place]


def clear(items: Items) -> None:
    del items[1:]


Rule = Callable[..., Any]

# A rule's first parameters may be `world`, and `items` for the list that the node names.
_RULES: dict[Operation, Rule] = {
    Op.NUMBER: number, Op.TEXT: text, Op.TRUTH: truth, Op.POSITION: position,
    Op.ADD: add, Op.SUBTRACT: subtract, Op.MULTIPLY: multiply, Op.DIVIDE: divide,
    Op.MODULO: modulo, Op.ROUND: rounded, Op.RANDOM: pick_random,
    Op.LESS: less, Op.GREATER: greater, Op.EQUAL: equal,
    Op.JOIN: joined, Op.CONTAINS: contains, Op.LENGTH: length, Op.LETTER: letter,
    Op.ITEM: item, Op.COUNT: count, Op.FIND: find, Op.CONTENTS: contents,
    Op.APPEND: append, Op.REPLACE: replace, Op.INSERT: insert, Op.DELETE: delete, Op.CLEAR: clear,
}  # fmt: skip
_FUNCTIONS: dict[str, Rule] = {
    "abs": absolute, "floor": floor, "ceiling": ceiling, "sqrt": square_root,
    "sin": sine, "cos": cosine, "tan": tangent,
    "asin": arcsine, "acos": arccosine, "atan": arctangent,
    "ln": ln, "log": log, "e ^": exp, "10 ^": power_of_ten,
}  # fmt: skip


def rule_of(node: Node) -> Rule:
    if node.op is Op.FUNCTION:
        return _FUNCTIONS.get(node.data, unknown_function)
    return _RULES[node.op]


def parameters(function: Rule) -> tuple[str, ...]:
    return function.__code__.co_varnames[: function.__code__.co_argcount]

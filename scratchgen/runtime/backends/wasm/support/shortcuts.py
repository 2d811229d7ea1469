"""A few instructions that give a rule's result for ordinary numbers, and call it for the rest."""

from scratchgen.runtime import operation_rules
from scratchgen.runtime.backends.wasm import host_calls, layout
from scratchgen.runtime.backends.wasm.intrinsics import (
    as_list,
    floor,
    is_below,
    is_text,
    load_double,
    unboxed,
)
from scratchgen.runtime.backends.wasm.support.heap import hasten, reach_safe_point
from scratchgen.runtime.backends.wasm.support.lists import list_length
from scratchgen.runtime.backends.wasm.support.texts import numeric, start_differently
from scratchgen.runtime.vm.world import World

_LARGEST = 1e308
_EXACT = 2.0**52  # below this, no quotient of whole numbers is rounded up to a whole one
_CASELESS = ord("A") * layout.HEADER_SIZE


def spelled(value: float) -> float:
    """`numeric`, but also NaN for a text that has not been parsed yet."""
    return value if value >= value else load_double(unboxed(value) + layout.NUMBER)


def number(value: float) -> float:
    amount = spelled(value)
    return amount if amount == amount else operation_rules.number(value)


def not_nan(amount: float) -> float:
    """`number`, for what is known to be no text."""
    return amount if amount == amount else 0.0


def modulo(top: float, bottom: float) -> float:
    is_ordinary = (floor(top) == top) & (floor(bottom) == bottom) & (top > 0.0) & (bottom > 0.0)
    if is_ordinary & (top + bottom < _EXACT):
        return top - floor(top / bottom) * bottom
    return operation_rules.modulo(top, bottom)


def position(world: World, items: int, index: float) -> int:
    place = int(index)
    if is_below(place - 1, list_length(items) - 1):
        return place
    return operation_rules.position(world, as_list(items), index)


def less(left: float, right: float) -> bool:
    return left < right or (not left >= right and operation_rules.less(left, right))


def greater(left: float, right: float) -> bool:
    return left > right or (not left <= right and operation_rules.greater(left, right))


def equal(left: float, right: float) -> bool:
    if (left >= left) & (right >= right):
        return left == right
    if is_caseless_letter(left) & is_caseless_letter(right):  # as a parser's comma and digits
        return unboxed(left) == unboxed(right)
    return _equal(left, right)


def _equal(left: float, right: float) -> bool:
    if is_text(left) & is_text(right):
        if unboxed(left) == unboxed(right):
            return True
        if start_differently(unboxed(left), unboxed(right)):
            return False
    # No finite number is spelled as a word, so there is no need to ask Python for its spelling.
    amount, other = left if left == left else right, right if left == left else left
    if abs(amount) < _LARGEST and is_text(other):
        return amount == numeric(other)
    return operation_rules.equal(left, right)


def is_caseless_letter(value: float) -> bool:
    return is_text(value) & is_below(unboxed(value) - layout.LETTERS, _CASELESS)


def find(items: int, wanted: float) -> float:
    hasten(list_length(items))
    return operation_rules.find(as_list(items), wanted)


def checkpoint(values_top: int, numbers_top: int) -> None:
    reach_safe_point(values_top, numbers_top)
    host_calls.checkpoint()

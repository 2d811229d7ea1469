"""Texts, and the common cases of turning them into numbers and back."""

import math

from scratchgen.runtime.backends.wasm import host_calls, layout
from scratchgen.runtime.backends.wasm.intrinsics import (
    address,
    as_text,
    copy_bytes,
    floor,
    is_text,
    load_double,
    load_int,
    load_unit,
    store_double,
    store_int,
    store_unit,
    unboxed,
)
from scratchgen.runtime.backends.wasm.support.heap import allocate, hasten, new_buffer
from scratchgen.runtime.vm import values
from scratchgen.runtime.vm.text_limit import LONGEST_TEXT
from scratchgen.scratch import cast

__all__ = ["is_text"]

_NAN = math.nan
_ZERO, _NINE, _POINT, _MINUS, _PLUS, _A, _Z, _I = map(ord, "09.-+AZI")
_LAST_ASCII = 127


def text_length(text: int) -> int:
    return load_int(text + layout.LENGTH)


def units_of(text: int) -> int:
    return load_int(text + layout.BUFFER) + layout.UNITS


def new_text(buffer: int, length: int) -> int:
    text = allocate(layout.HEADER_SIZE)
    store_double(text + layout.NUMBER, _NAN)
    store_int(text + layout.LENGTH, length)
    store_int(text + layout.BUFFER, buffer)
    store_int(text + layout.IS_PARSED, 0)
    store_int(text + layout.MOVED_TO, 0)
    return text


def text_item(text: int, place: int) -> int:
    unit = load_unit(units_of(text) + 2 * place)
    return (
        layout.LETTERS + unit * layout.HEADER_SIZE if unit < layout.LETTER_COUNT else _letter(unit)
    )


def _letter(unit: int) -> int:
    buffer = new_buffer(1, 1)
    store_unit(buffer + layout.UNITS, unit)
    return new_text(buffer, 1)


def joined(start: int, end: int) -> int:
    """A buffer has room to spare, so adding to the end of the latest text in it copies nothing."""
    before, added = text_length(start), text_length(end)
    if before == 0 or added == 0:
        return end if before == 0 else start
    length, buffer = before + added, load_int(start + layout.BUFFER)
    if length > LONGEST_TEXT:
        host_calls.refuse_long_text()
    if load_int(buffer + layout.USED) != before or load_int(buffer + layout.ROOM) < length:
        buffer = new_buffer(before, length + 6 + (before >> 1))
        copy_units(buffer + layout.UNITS, units_of(start), before)
    copy_units(buffer + layout.UNITS + 2 * before, units_of(end), added)
    store_int(buffer + layout.USED, length)
    return new_text(buffer, length)


def copy_units(to: int, source: int, count: int) -> None:
    if count == 1:  # far the commonest
        store_unit(to, load_unit(source))
    else:
        _copy_many(to, source, count)


def _copy_many(to: int, source: int, count: int) -> None:
    if count > 8:  # a call of the engine's own copy is slow
        copy_bytes(to, source, 2 * count)
        hasten(count >> 3)
    else:
        for place in range(count):
            store_unit(to + 2 * place, load_unit(source + 2 * place))


def text_order(one: int, other: int) -> int:
    """Below, at or above 0."""
    shorter = text_length(one) if text_length(one) < text_length(other) else text_length(other)
    hasten(shorter)
    for place in range(shorter):
        difference = load_unit(units_of(one) + 2 * place) - load_unit(units_of(other) + 2 * place)
        if difference != 0:
            return difference
    return text_length(one) - text_length(other)


def start_differently(one: int, other: int) -> bool:
    """If so, a word is one of them, and they are unequal whatever their case."""
    if text_length(one) == 0 or text_length(other) == 0:
        return text_length(one) != text_length(other)
    first, second = load_unit(units_of(one)) | 32, load_unit(units_of(other)) | 32
    is_plain = first != second and first | second <= _LAST_ASCII
    return is_plain and (_is_surely_a_word(one) or _is_surely_a_word(other))


def is_same_text(value: float, other: int) -> bool:
    if not is_text(value) or text_length(unboxed(value)) != text_length(other):
        return False
    return text_order(unboxed(value), other) == 0


def text_has(whole: int, part: int) -> bool:
    length = text_length(part)
    for start in range(text_length(whole) - length + 1):
        matched, there = 0, units_of(whole) + 2 * start
        while matched < length and (
            load_unit(there + 2 * matched) == load_unit(units_of(part) + 2 * matched)
        ):
            matched += 1
        if matched == length:
            return True
    hasten(text_length(whole))
    return False


def fold_case(text: int) -> int:
    length, has_capitals = text_length(text), False
    hasten(length)
    for place in range(length):
        unit = load_unit(units_of(text) + 2 * place)
        if unit > _LAST_ASCII:
            return address(cast.fold_case(as_text(text)))
        has_capitals = has_capitals or _A <= unit <= _Z
    if not has_capitals:
        return text
    buffer = new_buffer(length, length)
    for place in range(length):
        unit = load_unit(units_of(text) + 2 * place)
        store_unit(buffer + layout.UNITS + 2 * place, unit + 32 if _A <= unit <= _Z else unit)
    return new_text(buffer, length)


def held(value: float) -> float:
    return value


def text(value: float) -> int:
    return unboxed(value) if is_text(value) else _spelling(value)


def _spelling(value: float) -> int:
    if value != value and unboxed(value) != layout.NAN:
        return address("true") if unboxed(value) == layout.TRUE else address("false")
    if not (abs(value) < 1e15 and floor(value) == value):
        return address(values.text(value))
    if 0.0 <= value <= 9.0:
        return layout.LETTERS + (_ZERO + int(value)) * layout.HEADER_SIZE
    upper = floor(abs(value) / 1e8)
    high, low = int(upper), int(abs(value) - upper * 1e8)
    length = (1 if value < 0.0 else 0) + (8 + _digits_in(high) if high > 0 else _digits_in(low))
    buffer = new_buffer(length, length)
    for place in range(length):
        low = high if place == 8 else low
        store_unit(buffer + layout.UNITS + 2 * (length - 1 - place), _ZERO + low - low // 10 * 10)
        low //= 10
    if value < 0.0:
        store_unit(buffer + layout.UNITS, _MINUS)
    return new_text(buffer, length)


def _digits_in(whole: int) -> int:
    digits, power = 1, 10
    while power <= whole:
        digits, power = digits + 1, power * 10
    return digits


def numeric(value: float) -> float:
    if value == value:
        return value
    if load_int(unboxed(value) + layout.IS_PARSED) == 0:
        _parse(value)
    return load_double(unboxed(value) + layout.NUMBER)


def _parse(value: float) -> None:
    """Up to 15 digits, divided by a power of ten, round just once and so are exact."""
    text = unboxed(value)
    first = load_unit(units_of(text)) if text_length(text) > 0 else _A
    is_negative = first == _MINUS
    start = 1 if is_negative or first == _PLUS else 0
    digits, whole, scale, is_plain = 0, 0.0, 0.0, text_length(text) <= 17
    for place in range(start, text_length(text) if is_plain else start):
        unit = load_unit(units_of(text) + 2 * place)
        if _ZERO <= unit <= _NINE:
            digits, whole, scale = digits + 1, whole * 10.0 + float(unit - _ZERO), scale * 10.0
        elif unit == _POINT and scale == 0.0:
            scale = 1.0
        else:
            is_plain = False
    if is_plain and digits <= 15:
        amount = _NAN if digits == 0 else whole / scale if scale > 0.0 else whole
        amount = -amount if is_negative else amount
    elif _is_surely_a_word(text):
        amount = _NAN
    else:
        amount = values.numeric(value)
    store_double(text + layout.NUMBER, amount)
    store_int(text + layout.IS_PARSED, 1)


def _is_surely_a_word(text: int) -> bool:
    first = load_unit(units_of(text))
    return _NINE < first <= _LAST_ASCII and (first != _I or text_length(text) < 8)

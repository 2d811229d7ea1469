"""Lists: what `len`, indexing, `append`, `insert` and `del` do in the rules."""

from scratchgen.runtime.backends.wasm import host_calls, layout
from scratchgen.runtime.backends.wasm.intrinsics import (
    copy_bytes,
    load_double,
    load_int,
    store_double,
    store_int,
)
from scratchgen.runtime.backends.wasm.support.heap import hasten
from scratchgen.scratch.effects import LIST_LIMIT


def list_length(items: int) -> int:
    return load_int(items + layout.COUNT)


def list_room(items: int) -> int:
    """How many items it can be given before it needs more room, or is full."""
    room = load_int(items + layout.CAPACITY) - 1
    return room if room < LIST_LIMIT else LIST_LIMIT


def list_item(items: int, place: int) -> float:
    return load_double(load_int(items + layout.ITEMS) + 8 * place)


def list_replace(items: int, place: int, value: float) -> None:
    store_double(load_int(items + layout.ITEMS) + 8 * place, value)


def list_append(items: int, value: float) -> None:
    count = list_length(items)
    if count == load_int(items + layout.CAPACITY):
        host_calls.more_room_in_list(items)
    list_replace(items, count, value)
    store_int(items + layout.COUNT, count + 1)


def list_insert(items: int, place: int, value: float) -> None:
    later = list_length(items) - place
    list_append(items, value)
    there = load_int(items + layout.ITEMS) + 8 * place
    copy_bytes(there + 8, there, 8 * later)
    list_replace(items, place, value)
    hasten(later >> 2)


def list_delete(items: int, place: int) -> None:
    later = list_length(items) - 1 - place
    if later > 0:
        there = load_int(items + layout.ITEMS) + 8 * place
        copy_bytes(there, there + 8, 8 * later)
        hasten(later >> 2)
    list_cut(items, place + later)


def list_cut(items: int, length: int) -> None:
    store_int(items + layout.COUNT, length)


def draw() -> float:
    ahead = load_int(layout.DICE)
    if list_length(ahead) == 1:
        host_calls.refill_dice()
    list_cut(ahead, list_length(ahead) - 1)
    return list_item(ahead, list_length(ahead))

"""Room for texts, and the collector that copies those still in use into new room."""

from scratchgen.runtime.backends.wasm import host_calls, layout
from scratchgen.runtime.backends.wasm.intrinsics import (
    boxed,
    copy_bytes,
    load_double,
    load_int,
    store_double,
    store_int,
    unboxed,
)
from scratchgen.runtime.vm.text_limit import LONG_TEXT


def allocate(size: int) -> int:
    if load_int(layout.TEXT_TOP) + size > load_int(layout.TEXT_END):
        host_calls.more_room_for_text(size)
    start = load_int(layout.TEXT_TOP)
    store_int(layout.TEXT_TOP, start + size)
    return start


def new_buffer(used: int, room: int) -> int:
    buffer = allocate((layout.UNITS + 2 * room + 3) & -4)
    store_int(buffer + layout.USED, used)
    store_int(buffer + layout.ROOM, room)
    store_int(buffer + layout.BUFFER_MOVED_TO, 0)
    return buffer


def hasten(work: int) -> None:
    """Bring the next look at the wall clock nearer, after one step that was much work."""
    if work > 64:
        limit = load_int(layout.LIMIT) - (work >> 2)
        if limit < load_int(layout.STEPS):
            limit = -1
            store_int(layout.HORIZON, -1)
        store_int(layout.LIMIT, limit)


def reach_safe_point(values_top: int, numbers_top: int) -> None:
    """Between two statements, all texts in use are in variables, lists and frames."""
    store_int(layout.VALUES_TOP, values_top)
    store_int(layout.NUMBERS_TOP, numbers_top)
    if load_int(layout.WANTS_COLLECTION) != 0:
        host_calls.begin_collection()
        _keep_all(layout.VALUE_STACK, values_top)
        _keep_all(load_int(layout.VARIABLES), load_int(layout.VARIABLES_END))
        header = load_int(layout.LISTS)
        while header < load_int(layout.LISTS_END):
            items = load_int(header + layout.ITEMS)
            _keep_all(items, items + 8 * load_int(header + layout.COUNT))
            header += layout.LIST_SIZE
        host_calls.end_collection()


def _keep_all(start: int, end: int) -> None:
    while start < end:
        value = load_double(start)
        if value != value and unboxed(value) != layout.NAN:
            store_double(start, boxed(_keep(unboxed(value))))
        start += 8


def _keep(text: int) -> int:
    if load_int(text + layout.MOVED_TO) == 0:
        buffer = load_int(text + layout.BUFFER)
        if load_int(buffer + layout.BUFFER_MOVED_TO) == 0:
            used = load_int(buffer + layout.USED)
            copy = new_buffer(used, load_int(buffer + layout.ROOM))
            copy_bytes(copy + layout.UNITS, buffer + layout.UNITS, 2 * used)
            store_int(buffer + layout.BUFFER_MOVED_TO, copy)
        length = load_int(text + layout.LENGTH)
        if length > LONG_TEXT:
            store_double(layout.LETTERS_KEPT, load_double(layout.LETTERS_KEPT) + float(length))
        header = allocate(layout.HEADER_SIZE)
        copy_bytes(header, text, layout.HEADER_SIZE)
        store_int(header + layout.BUFFER, load_int(buffer + layout.BUFFER_MOVED_TO))
        store_int(text + layout.MOVED_TO, header)
    return load_int(text + layout.MOVED_TO)

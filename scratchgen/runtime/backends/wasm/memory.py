"""A project's variables and lists, as they cross between Python and WebAssembly.

Variables are copied at each crossing. A list stays where it was last needed: while that is in
WebAssembly, its cell holds a `NativeList`.
"""

import struct
from array import array
from collections.abc import Iterable
from types import CellType
from typing import Any

from scratchgen.program.symbols import Place
from scratchgen.runtime.backends.wasm import layout
from scratchgen.runtime.backends.wasm.allocator import Allocator, block_size
from scratchgen.runtime.backends.wasm.engines import Engine
from scratchgen.runtime.backends.wasm.text_store import TextStore
from scratchgen.runtime.vm.text_limit import Texts
from scratchgen.runtime.vm.values import Items
from scratchgen.scratch.tree import Value

_LIST, _DOUBLE, _WORD = struct.Struct("<3i"), struct.Struct("<d"), struct.Struct("<Q")
_BLANK = _WORD.pack(layout.BOX | layout.BLANK)
_UNKNOWN = object()


class Memory:
    def __init__(self, engine: Engine, texts: Texts, most_places: int) -> None:
        self.engine, self._allocator = engine, Allocator(engine)
        self._variables = self._allocator.take(8 * most_places)
        self._lists = self._allocator.take(layout.LIST_SIZE * most_places)
        self.texts = TextStore(engine, self._allocator, texts)
        self.bytes_moved = 0
        self._addresses: dict[Place, int] = {}
        self._resident: dict[int, NativeList | None] = {}  # by the address of the header
        # What each variable's slot held at the last crossing: as Python's value, and as bits.
        self._values: list[object] = []
        self._words: list[int] = []

    def address(self, place: Place) -> int:
        """Of a variable's value, or of a list's header."""
        if place not in self._addresses:
            if place.is_list:
                self._addresses[place] = self._lists + layout.LIST_SIZE * len(self._resident)
                self._resident[self._addresses[place]] = None
            else:
                self._addresses[place] = self._variables + 8 * len(self._values)
                self._values.append(_UNKNOWN)
                self._words.append(-1)
            variables_end = self._variables + 8 * len(self._values)
            lists_end = self._lists + layout.LIST_SIZE * len(self._resident)
            bounds = struct.pack("<4i", self._variables, variables_end, self._lists, lists_end)
            self.engine.write(layout.VARIABLES, bounds)
        return self._addresses[place]

    def slot(self, variable: Place) -> int:
        return (self.address(variable) - self._variables) // 8

    def send_variables(self, variables: Iterable[tuple[int, CellType]]) -> None:
        known = self._values
        for slot, cell in variables:
            if (value := cell.cell_contents) is not known[slot]:
                data = _DOUBLE.pack(value) if type(value) is float else self.texts.encoded([value])
                self.engine.write(self._variables + 8 * slot, data)
                known[slot], self._words[slot] = value, int.from_bytes(data, "little")

    def fetch_variables(self, variables: Iterable[tuple[int, CellType]]) -> None:
        data, known, seen = (
            self.engine.read(self._variables, 8 * len(self._words)),
            self._values,
            self._words,
        )
        words, doubles = array("Q", data), array("d", data)
        for slot, cell in variables:
            if (word := words[slot]) != seen[slot]:
                value: Value = doubles[slot]
                if value != value:
                    value = self.texts.text(word & 0xFFFFFFFF)
                cell.cell_contents = known[slot] = value
                seen[slot] = word

    def forget_addresses(self) -> int:
        """After a collection, the same bits may be another text. Gives the bytes that it read."""
        self._words = [-1] * len(self._words)
        return 8 * sum(len(each) for each in self._resident.values() if each is not None)

    def send_lists(self, lists: Iterable[tuple[int, CellType]]) -> None:
        for header, cell in lists:
            if cell.cell_contents is not (resident := self._resident[header]):
                if resident is not None:
                    resident.move_out()
                self._write_list(header, _BLANK + self.texts.encoded(cell.cell_contents[1:]))
                cell.cell_contents = self._resident[header] = NativeList(self, header, cell)

    def list_at(self, header: int) -> "NativeList":
        resident = self._resident[header]
        assert resident is not None
        return resident

    def header(self, header: int) -> tuple[int, int, int]:
        """Where a list's items are, how many there are, and how many fit."""
        return _LIST.unpack(self.engine.read(header, layout.LIST_SIZE))

    def items(self, header: int) -> Items:
        start, count, _ = self.header(header)
        self.bytes_moved += count
        return ["", *self.texts.decoded(self.engine.read(start + 8, 8 * count - 8))]

    def enlarge(self, header: int) -> None:
        start, count, _ = self.header(header)
        self._write_list(header, self.engine.read(start, 8 * count))

    def release(self, header: int) -> None:
        self._resident[header] = None
        self.engine.write(header + layout.COUNT, bytes(4))  # so the collector passes it by

    def _write_list(self, header: int, data: bytes) -> None:
        start, _, capacity = self.header(header)
        if len(data) >= 8 * capacity:
            if capacity:
                self._allocator.give_back(start, 8 * capacity)
            capacity = block_size(len(data) + 8) // 8
            start = self._allocator.take(8 * capacity)
        self.engine.write(start, data)
        self.engine.write(header, _LIST.pack(start, len(data) // 8, capacity))
        self.bytes_moved += len(data) // 8


class NativeList:
    """Python's view of a list in WebAssembly. It moves out if Python turns out to need it more."""

    def __init__(self, memory: Memory, header: int, cell: CellType) -> None:
        self._memory, self._header, self._cell = memory, header, cell
        self._uses = 0
        self._moved: Items | None = None

    def __len__(self) -> int:
        return self._memory.header(self._header)[1] if self._moved is None else len(self._moved)

    def __getitem__(self, place: Any) -> Any:
        if self._moved is None and isinstance(place, slice):
            return self._memory.items(self._header)[place]
        if (at := self._address(place)) is None:
            return self.move_out()[place]
        return self._memory.texts.decoded(self._memory.engine.read(at, 8))[0]

    def __setitem__(self, place: Any, value: Value) -> None:
        if (at := self._address(place)) is None:
            self.move_out()[place] = value
        else:
            self._memory.engine.write(at, self._memory.texts.encoded([value]))

    def __delitem__(self, place: Any) -> None:
        del self.move_out()[place]

    def __getattr__(self, method: str) -> Any:
        return getattr(self.move_out(), method)

    def move_out(self) -> Items:
        if self._moved is None:
            is_current = self._cell.cell_contents is self
            self._moved = self._memory.items(self._header) if is_current else [""]
            self._memory.release(self._header)
            if is_current:
                self._cell.cell_contents = self._moved
        return self._moved

    def _address(self, place: Any) -> int | None:
        """None once moving it would have cost no more than all these uses."""
        if self._moved is not None:
            return None
        start, count, _ = self._memory.header(self._header)
        self._uses += 1
        return start + 8 * range(count)[place] if self._uses < count // 64 else None

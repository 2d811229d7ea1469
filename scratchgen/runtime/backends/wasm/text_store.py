"""Values to and from WebAssembly's form, and Python's part in keeping the room for texts."""

import math
import struct
from array import array
from collections.abc import Sequence

from scratchgen.runtime.backends.wasm import layout
from scratchgen.runtime.backends.wasm.allocator import Allocator, block_size
from scratchgen.runtime.backends.wasm.engines import Engine
from scratchgen.runtime.vm import values
from scratchgen.runtime.vm.text_limit import LONG_TEXT, TEXT_LIMIT, Texts, runaway_text
from scratchgen.scratch.cast import to_units
from scratchgen.scratch.tree import Value

_HEADER, _BUFFER = struct.Struct("<d4i"), struct.Struct("<3i")
_DOUBLE, _WORD, _INTS = struct.Struct("<d"), struct.Struct("<Q"), struct.Struct("<2i")
_NAN_WORD = 0x7FF8 << 48
CHUNK = 1 << 18
ALLOWANCE = 1 << 20  # bytes of new text between two collections, at least
_SPECIAL: dict[int, Value] = {
    layout.NAN: values.NAN, layout.FALSE: values.FALSE, layout.TRUE: values.TRUE, layout.BLANK: "",
}  # fmt: skip


class TextStore:
    def __init__(self, engine: Engine, allocator: Allocator, texts: Texts) -> None:
        self.bytes_moved = 0
        self._engine, self._allocator, self._texts = engine, allocator, texts
        self._chunks: list[tuple[int, int]] = []  # the start and size of each block of texts
        self._old_chunks: list[tuple[int, int]] = []
        self._allowance = ALLOWANCE
        # Texts that are never collected: those in blocks, and long ones that the user brought.
        self._lasting: dict[str, int] = {"": layout.BLANK}
        self._lasting_at = dict(_SPECIAL)
        letters = [chr(unit) for unit in range(layout.LETTER_COUNT)]
        headers, buffers = bytearray(), bytearray()
        first_buffer = layout.LETTERS + layout.LETTER_COUNT * layout.HEADER_SIZE
        for value in (*_SPECIAL.values(), *letters):
            at, buffer = len(headers), first_buffer + len(buffers)
            if at >= layout.LETTERS:
                self._lasting[str(value)], self._lasting_at[at] = at, values.held(value)
            headers += _HEADER.pack(values.numeric(value), len(values.text(value)), buffer, 1, at)
            buffers += _packed_buffer(values.text(value), buffer)
        engine.write(0, bytes(headers + buffers))

    def constant(self, text: str) -> int:
        if text not in self._lasting:
            start = self._allocator.take(layout.HEADER_SIZE + layout.UNITS + 2 * len(text) + 2)
            self._engine.write(start, _packed_text(text, start, is_lasting=True))
            self._lasting[text], self._lasting_at[start] = start, values.held(text)
        return self._lasting[text]

    def encoded(self, items: Sequence[Value]) -> bytes:
        """Eight bytes for each value, in held form or not."""
        if {*map(type, items)} <= {float}:
            return array("d", items).tobytes()  # type: ignore[type-var]
        spellings = (values.text(each) for each in items if values.is_text(each))
        new = [text for text in dict.fromkeys(spellings) if not self._is_lasting(text)]
        addresses = dict(zip(new, self._write_texts(new), strict=True))

        def word(value: Value) -> bytes:
            if values.is_text(value):
                text = values.text(value)
                return _WORD.pack(layout.BOX | (addresses.get(text) or self._lasting[text]))
            if isinstance(plain := values.plain(value), bool):
                return _WORD.pack(layout.BOX | (layout.TRUE if plain else layout.FALSE))
            return _DOUBLE.pack(plain) if plain == plain else _WORD.pack(_NAN_WORD)

        return b"".join([_DOUBLE.pack(x) if type(x) is float else word(x) for x in items])

    def decoded(self, data: bytes) -> list[Value]:
        """In held form."""
        doubles = array("d", data).tolist()
        if not math.isnan(sum(doubles)):
            return list(doubles)
        addresses = array("I", data)[::2]
        pairs = list(zip(doubles, addresses, strict=True))
        texts = {at: self.text(at) for at in {at for double, at in pairs if double != double}}
        return [double if double == double else texts[at] for double, at in pairs]

    def text(self, at: int) -> Value:
        if at in self._lasting_at:
            return self._lasting_at[at]
        length, buffer = _INTS.unpack(self._engine.read(at + layout.LENGTH, 8))
        units = self._engine.read(buffer + layout.UNITS, 2 * length)
        self.bytes_moved += 100 + length // 8
        text = to_units(units.decode("utf-16-le", "surrogatepass"))
        return values.held(self._texts.note(text) if length > LONG_TEXT else text)

    def more_room(self, needed: int) -> None:
        start = self._new_chunk(size := block_size(max(needed, CHUNK)))
        self._engine.write(layout.TEXT_TOP, _INTS.pack(start, start + size))

    def begin_collection(self) -> None:
        self._old_chunks, self._chunks = self._chunks, []
        self._engine.write(layout.TEXT_TOP, _INTS.pack(0, 0))
        self._engine.write(layout.LETTERS_KEPT, _DOUBLE.pack(0))

    def end_collection(self, bytes_of_roots: int) -> None:
        for chunk in self._old_chunks:
            self._allocator.give_back(*chunk)
        # The next comes after as much new text as it will have to look at.
        self._allowance = ALLOWANCE + bytes_of_roots + sum(size for _, size in self._chunks)
        self._engine.write(layout.WANTS_COLLECTION, bytes(4))
        if _DOUBLE.unpack(self._engine.read(layout.LETTERS_KEPT, 8))[0] > TEXT_LIMIT:
            raise runaway_text(TEXT_LIMIT)

    def _is_lasting(self, text: str) -> bool:
        if len(text) > LONG_TEXT and not self._texts.was_made(text):
            self.constant(text)
        return text in self._lasting

    def _write_texts(self, texts: list[str]) -> list[int]:
        if not texts:
            return []
        size = sum(layout.HEADER_SIZE + layout.UNITS + 2 * len(text) + 2 for text in texts)
        start, packed, addresses = self._new_chunk(block_size(size)), bytearray(), []
        for text in texts:
            addresses.append(start + len(packed))
            packed += _packed_text(text, addresses[-1], is_lasting=False)
        self._engine.write(start, bytes(packed))
        self.bytes_moved += 100 * len(texts) + size // 16
        return addresses

    def _new_chunk(self, size: int) -> int:
        self._chunks.append((start := self._allocator.take(size), size))
        self._allowance -= size
        if self._allowance < 0:  # collect at the next safe point, and bring that on
            self._engine.write(layout.WANTS_COLLECTION, b"\1")
            self._engine.write(layout.LIMIT, _INTS.pack(-1, -1))
        return start


def _packed_text(text: str, at: int, *, is_lasting: bool) -> bytes:
    buffer = at + layout.HEADER_SIZE
    is_short = len(text) <= LONG_TEXT
    number = values.numeric(text) if is_short else math.nan
    header = _HEADER.pack(number, len(text), buffer, is_short, at * is_lasting)
    return header + _packed_buffer(text, buffer * is_lasting)


def _packed_buffer(text: str, moved_to: int) -> bytes:
    units = text.encode("utf-16-le", "surrogatepass")
    return _BUFFER.pack(len(text), len(text), moved_to) + units + bytes(len(units) % 4)

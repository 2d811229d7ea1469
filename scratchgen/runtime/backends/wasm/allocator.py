"""Blocks of WebAssembly's memory, in sizes that are powers of two."""

from collections import defaultdict

from scratchgen.runtime.backends.wasm import layout
from scratchgen.runtime.backends.wasm.engines import PAGE, Engine
from scratchgen.support.errors import RunError

_MOST = 2**31 - PAGE


def block_size(needed: int) -> int:
    return max(64, 1 << (needed - 1).bit_length())


class Allocator:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._top, self._end = layout.HEAP, PAGE
        self._free: defaultdict[int, list[int]] = defaultdict(list)

    def take(self, needed: int) -> int:
        if free := self._free[size := block_size(needed)]:
            return free.pop()
        start = self._top
        if start + size > _MOST:
            raise RunError("The project's lists and texts need more than 2 GB.")
        self._top += size
        if self._top > self._end:
            pages = (min(self._top + self._top // 4, _MOST) - self._end) // PAGE + 1
            self._engine.grow(pages)
            self._end += pages * PAGE
        return start

    def give_back(self, start: int, needed: int) -> None:
        self._free[block_size(needed)].append(start)

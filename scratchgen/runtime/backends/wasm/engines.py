"""What runs the modules: wasmtime where it is installed, or in a browser its own engine."""

import atexit
import ctypes
import importlib.util
import os
import sys
import weakref
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import wasmtime

PAGE = 1 << 16
_FIRST_PROCESS = os.getpid()


class Engine(Protocol):
    """One memory, and the modules that share it."""

    def grow(self, pages: int) -> None: ...
    def read(self, address: int, size: int) -> bytes: ...
    def write(self, address: int, data: bytes) -> None: ...

    def load(self, module: bytes, host: Callable[[], None]) -> Callable[[], object]:
        """Its function `enter`, which raises whatever `host` raises."""


def available_engine() -> Callable[[], Engine] | None:
    if sys.platform == "emscripten":
        from scratchgen.runtime.backends.wasm.browser_engine import BrowserEngine

        return BrowserEngine
    return Wasmtime if importlib.util.find_spec("wasmtime") else None


class Wasmtime:
    def __init__(self) -> None:
        import wasmtime

        self._store = wasmtime.Store(_shared_engine(os.getpid()))
        self._memory = wasmtime.Memory(self._store, wasmtime.MemoryType(wasmtime.Limits(1, None)))
        weakref.finalize(self, self._store.close)
        self.grow(0)

    def grow(self, pages: int) -> None:
        self._memory.grow(self._store, pages)
        start = ctypes.addressof(self._memory.data_ptr(self._store).contents)
        whole = (ctypes.c_ubyte * self._memory.data_len(self._store)).from_address(start)
        self._view = memoryview(whole).cast("B")

    def read(self, address: int, size: int) -> bytes:
        return self._view[address : address + size].tobytes()

    def write(self, address: int, data: bytes) -> None:
        self._view[address : address + len(data)] = data

    def load(self, module: bytes, host: Callable[[], None]) -> Callable[[], object]:
        import wasmtime

        imports: list[wasmtime.Func | wasmtime.Memory] = [
            wasmtime.Func(self._store, wasmtime.FuncType([], []), host),
            self._memory,
        ]
        instance = wasmtime.Instance(self._store, _compiled(module, os.getpid()), imports)
        enter = instance.exports(self._store)["enter"]
        assert isinstance(enter, wasmtime.Func)
        return partial(enter, self._store)


@cache
def _shared_engine(process: int) -> "wasmtime.Engine":
    import wasmtime

    config = wasmtime.Config()
    # The compiler's threads do not survive a fork.
    config.parallel_compilation = process == _FIRST_PROCESS
    # Left to Python's last clearing up, these would be freed after the library, with a complaint.
    atexit.register(_shared_engine.cache_clear)
    atexit.register(_compiled.cache_clear)
    return wasmtime.Engine(config)


@lru_cache(maxsize=8)
def _compiled(module: bytes, process: int) -> "wasmtime.Module":
    import wasmtime

    return wasmtime.Module(_shared_engine(process), module)

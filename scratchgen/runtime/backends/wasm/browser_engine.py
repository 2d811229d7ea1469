"""The browser's own WebAssembly, as Python reaches it under Pyodide."""

import weakref
from collections.abc import Callable

from js import Uint8Array, WebAssembly
from pyodide.ffi import create_proxy, to_js


class BrowserEngine:
    def __init__(self) -> None:
        self._memory = WebAssembly.Memory.new(to_js({"initial": 1}))
        self.grow(0)

    def grow(self, pages: int) -> None:
        self._memory.grow(pages)
        self._part = Uint8Array.new(self._memory.buffer).subarray  # growing voids the old buffer

    def read(self, address: int, size: int) -> bytes:
        content: bytes = self._part(address, address + size).to_bytes()
        return content

    def write(self, address: int, data: bytes) -> None:
        self._part(address, address + len(data)).assign(data)

    def load(self, module: bytes, host: Callable[[], None]) -> Callable[[], object]:
        callback = create_proxy(host)  # what it raises comes out of `enter` as the same exception
        weakref.finalize(self, callback.destroy)
        imports = to_js({"env": {"memory": self._memory, "host": callback}})
        instance = WebAssembly.Instance.new(WebAssembly.Module.new(to_js(module)), imports)
        enter: Callable[[], object] = instance.exports.enter
        return enter

"""The table from opcodes to the Python functions that carry them out.

A function's parameters are the block's slots, in lower case, after any of `world`, `me` for the
sprite that runs it, and `warp` for whether that runs without screen refresh. A generator is a
block that waits: it yields a `Pause` each time that it gives way.
"""

from collections.abc import Callable
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])

IMPLEMENTATIONS: dict[str, Callable[..., Any]] = {}


def implements(opcodes: str) -> Callable[[_Function], _Function]:
    def register(function: _Function) -> _Function:
        IMPLEMENTATIONS.update(dict.fromkeys(opcodes.split(), function))
        return function

    return register

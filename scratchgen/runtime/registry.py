"""The table from opcodes to the Python functions that carry them out.

A function's parameters are the block's slots, in lower case. `me` is the sprite that runs it,
and `warp` says whether it runs without screen refresh. A generator is a block that waits: it
yields a `Pause` each time that it gives way.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Kind(Enum):
    """What a piece of translated code is known to produce."""

    NUMBER = auto()  # a plain float
    WHOLE = auto()  # a small int that is not negative
    TEXT = auto()  # a str, which may spell a number
    BOOLEAN = auto()
    HELD = auto()  # anything in held form, most likely a number
    WORDS = auto()  # anything in held form, most likely text
    COUNTER = auto()  # anything that a counter holds, most likely an int that is not negative
    SIGNED = auto()  # the same, though an int may be negative
    ANY = auto()


COUNTERS = (Kind.COUNTER, Kind.SIGNED)


@dataclass(frozen=True)
class Primitive:
    function: Callable[..., Any]
    slots: tuple[str, ...]
    kind: Kind
    waits: bool
    changeable: bool  # by chance or by time, with no help from any script

    @property
    def symbol(self) -> str:
        return f"do_{self.function.__name__}"


REPORTERS: dict[str, Primitive] = {}
COMMANDS: dict[str, Primitive] = {}


def reporter(
    opcodes: str, kind: Kind = Kind.ANY, *, changeable: bool = False
) -> Callable[[_Function], _Function]:
    return _registrar(REPORTERS, opcodes, kind, changeable)


def command(opcodes: str) -> Callable[[_Function], _Function]:
    return _registrar(COMMANDS, opcodes, Kind.ANY, False)


def _registrar(
    table: dict[str, Primitive], opcodes: str, kind: Kind, changeable: bool
) -> Callable[[_Function], _Function]:
    def register(function: _Function) -> _Function:
        parameters = function.__code__.co_varnames[: function.__code__.co_argcount]
        slots = tuple(name.rstrip("_").upper() for name in parameters)
        waits = inspect.isgeneratorfunction(function)
        table.update(
            dict.fromkeys(opcodes.split(), Primitive(function, slots, kind, waits, changeable))
        )
        return function

    return register

"""Python source under construction.

Nothing from a project is ever written into it: names and texts become numbered symbols.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any, NamedTuple

# What every function can use. `Linker` provides them.
CONTEXT = ("world", "me", "steps", "limit", "horizon")


class Compiled(NamedTuple):
    code: CodeType
    free: list[object]  # what each of its free variables stands for, or its name in `CONTEXT`


class Source:
    """One function. What it shares is in closure cells, which are as fast as locals."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._depth = 2
        self._lines: list[str] = []
        self._shared: dict[object, str] = {name: name for name in CONTEXT}
        self._locals: dict[object, str] = {}
        self._constants: dict[int, str] = {}

    def line(self, *lines: str) -> None:
        margin = " " * self._depth
        self._lines += [margin + line for line in lines]

    @contextmanager
    def under(self, heading: str) -> Iterator[None]:
        self.line(heading)
        self._depth += 1
        before = len(self._lines)
        yield
        if len(self._lines) == before:
            self.line("pass")
        self._depth -= 1

    def shared(self, thing: object) -> str:
        """The name of a cell: that of a variable, a list, a function or a region."""
        return self._shared.setdefault(thing, f"s{len(self._shared)}")

    def local(self, thing: object) -> str:
        return self._locals.setdefault(thing, f"t{len(self._locals)}")

    def constant(self, value: object) -> str:
        if type(value) is int or (type(value) is float and math.isfinite(value)):
            return repr(value) if value > 0 else f"({value!r})"
        if id(value) not in self._constants:
            symbol = self._constants[id(value)] = f"k{len(self._namespace)}"
            self._namespace[symbol] = value
        return self._constants[id(value)]

    def compile(self, parameters: Iterable[str]) -> Compiled:
        cells = ", ".join(self._shared.values())
        head = [
            f"def outer({cells}):",
            f" def script({', '.join(parameters)}):",
            f"  nonlocal {cells}",
        ]
        code = compile("\n".join(head + self._lines), "<scratch>", "exec")
        for _ in ("outer", "script"):
            code = next(inner for inner in code.co_consts if isinstance(inner, CodeType))
        things = {name: thing for thing, name in self._shared.items()}
        return Compiled(code, [things[name] for name in code.co_freevars])

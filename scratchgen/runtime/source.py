"""Python source under construction.

Nothing from a project is ever written into it: names become numbered symbols, and texts become
numbered constants.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any


class Source:
    """One function. Its variables are closure cells: as fast as locals, and shared."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.depth = 0
        self._namespace = namespace
        self._lines: list[str] = []
        self._cells = {"me", "steps", "limit", "horizon", "blocks"}
        self._constants: dict[int, str] = {}
        self._names = 0

    def line(self, *lines: str) -> None:
        margin = " " * (self.depth + 2)
        self._lines.extend([margin + line for line in lines])

    @contextmanager
    def under(self, heading: str) -> Iterator[None]:
        self.line(heading)
        self.depth += 1
        before = len(self._lines)
        yield
        if len(self._lines) == before:
            self.line("pass")
        self.depth -= 1

    def attempt(self, quick: Iterable[str], careful: Iterable[str]) -> None:
        """The quick lines must change nothing before they raise."""
        self.line("try:", *[f" {line}" for line in quick])
        self.line("except MISSES:", *[f" {line}" for line in careful])

    @contextmanager
    def statement(self) -> Iterator[None]:
        """Its temporary names are free again afterwards, which keeps each call's frame small."""
        before = self._names
        yield
        self._names = before

    def fresh(self) -> str:
        self._names += 1
        return f"t{self._names}"

    def cell(self, symbol: str) -> str:
        self._cells.add(symbol)
        return symbol

    def constant(self, value: object) -> str:
        if type(value) is int or (type(value) is float and math.isfinite(value)):
            return repr(value) if value > 0 else f"({value!r})"
        if id(value) not in self._constants:
            symbol = self._constants[id(value)] = f"k{len(self._namespace)}"
            self._namespace[symbol] = value
        return self._constants[id(value)]

    def compile(self, parameters: Iterable[str]) -> CodeType:
        cells = ", ".join(sorted(self._cells))
        head = [
            f"def outer({cells}):",
            f" def script({', '.join(parameters)}):",
            f"  nonlocal {cells}",
        ]
        code = compile("\n".join(head + self._lines), "<scratch>", "exec")
        for _ in ("outer", "script"):
            code = next(inner for inner in code.co_consts if isinstance(inner, CodeType))
        return code

"""The tape: each value that a run made, with its parents and the block that made it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from scratchgen.program import Program
from scratchgen.program.ir import Node, Op, Operation
from scratchgen.program.symbols import Place, Routine
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import RunError


@dataclass(frozen=True, eq=False, slots=True)
class Site:
    """An operation, where it stands in the project."""

    node: Node
    statement: Node  # the statement that it is part of, or is
    routine: Routine


class Entry:
    """The result of one operation. A cast is none: its entry is that of its operand.

    A load is none either: the parent is the `Store` that was read. What has no history, such as a
    literal or a loop counter, is a `CONSTANT` that is not on the tape. Its time is -1.
    """

    __slots__ = ("a", "b", "number", "op", "site", "time", "uses", "value", "within")

    op: Operation
    site: Site
    value: Value  # as the interpreter holds it
    number: float  # what it counts as in arithmetic
    a: Entry | None  # the operands
    b: Entry | None
    within: ControlContext  # the innermost call, or branch of an `if`, that ran it
    time: int  # its place on the tape
    uses: int  # how many entries have it as a parent

    def scopes(self) -> Iterator[ControlContext]:
        """The branches and calls around it, from the innermost to its script's start."""
        scope = self.within
        yield scope
        while scope.within is not scope:
            scope = scope.within
            yield scope

    def __repr__(self) -> str:
        return f"<{self.time} {self.op.name} {self.value!r}>"


class Cell:
    """A variable, or one position of a list. Each clone has its own."""

    __slots__ = ("index", "last", "place")
    last: Store

    def __init__(self, place: Place, index: int) -> None:
        self.place = place
        self.index = index  # from 1, and 0 for a variable


class Store(Entry):
    """A write to a cell. Its `op` is `SET`, for lists too.

    `a` is what was written, or None for what the cell held before: that is entered when first met.
    Where `a` is a constant, `b` is the branch that chose it, if one did.
    """

    __slots__ = ("cell", "old")
    cell: Cell
    old: Store | None  # what it overwrote


class ControlContext(Entry):
    """A `CALL` of a script, or an `IF`, whose `a` is the condition and `value` its truth.

    A script that a hat or the user started is within itself.
    """

    __slots__ = ("arguments", "blocks", "path", "routine")
    routine: Routine  # the script that runs inside it
    path: int  # equal where the same call blocks led to it
    arguments: tuple[Entry, ...]
    blocks: int  # how many blocks ran in it, outside the scopes within it


@dataclass
class Tape:
    program: Program
    entries: list[Entry] = field(default_factory=list)  # parents come before their children
    # "enough" is the caller's choice. "full" and "endless" are limits. "stopped" is all else.
    ending: Literal["finished", "stopped", "enough", "full", "endless"] = "stopped"
    error: RunError | None = None
    notes: list[str] = field(default_factory=list)  # the run's
    # The first few operations at each site whose result was Infinity or NaN.
    overflows: list[Entry] = field(default_factory=list)
    # The lists that were used, as the run left them: a blank, then values and stores.
    lists: list[tuple[Place, list[Value | Store]]] = field(default_factory=list)
    forgotten: int = 0  # entries

    def forget(self) -> None:
        """Keep only what the cells hold now, as if the project had been saved so."""
        self.forgotten += len(self.entries)
        kept: list[Entry] = []
        for entry in self.entries:
            entry.a = entry.b = None
            entry.time = -1
            if type(entry) is Store:
                entry.old, entry.uses = None, 0
                if entry.cell.last is entry:
                    entry.time = len(kept)
                    kept.append(entry)
        self.entries[:] = kept
        self.overflows.clear()


def origin(entry: Entry) -> Entry:
    """Where a value was made, before any copying."""
    while entry.op is Op.SET and entry.a is not None and entry.a.op is not Op.CONSTANT:
        entry = entry.a
    return entry

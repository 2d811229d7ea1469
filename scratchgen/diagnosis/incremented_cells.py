"""Cells that are only ever revised: each new value is the old one, or most of it, plus a change.

Weights are among them, with an optimiser's memory, counters and running totals.
"""

from collections import Counter
from typing import NamedTuple

from scratchgen.diagnosis.gradients import (
    ADD,
    DIVIDE,
    MULTIPLY,
    SET,
    SUBTRACT,
    function_of,
    only_shortens,
)
from scratchgen.program.ir import Op
from scratchgen.runtime.backends.tape import Cell, Entry, Site, Store, origin

_LEAST_KEPT = 0.45  # momentum is seldom below a half
_SEARCHED = 24  # entries, on the way from a new value to the old one
_SETTING_UP = 4  # writes that a cell may get before it is first revised


class Revision(NamedTuple):
    new: Store
    old: Store
    kept: float  # the share of the old value
    adds: bool


class Revisions:
    """Reads a tape as it grows."""

    def __init__(self) -> None:
        self._chains: dict[Cell, list[Revision]] = {}
        self._overwritten: set[Cell] = set()
        self._writes: Counter[Cell] = Counter()
        self._undone: Counter[Site] = Counter()
        self._read = 0

    def chains(self, entries: list[Entry]) -> dict[Cell, list[Revision]]:
        for entry in entries[self._read :]:
            if type(entry) is Store and entry.old and entry.cell not in self._overwritten:
                self._take(entry, entry.old)
        self._read = len(entries)
        # A block whose totals are cleared elsewhere in its list has only not got to these yet.
        standing = Counter(chain[0].new.site for chain in self._chains.values())
        return {
            cell: chain
            for cell, chain in self._chains.items()
            if self._undone[chain[0].new.site] * 4 < standing[chain[0].new.site]
        }

    def _take(self, new: Store, old: Store) -> None:
        cell = new.cell
        if revision := old.uses and _revision(new, old):
            self._chains.setdefault(cell, []).append(revision)
        elif chain := self._chains.pop(cell, None):
            self._overwritten.add(cell)
            self._undone[chain[0].new.site] += 1
        else:
            self._writes[cell] += 1
            if self._writes[cell] > _SETTING_UP:
                self._overwritten.add(cell)


def unclipped(store: Entry) -> Entry | None:
    """The `x` of `if x > 5 then set x to 5`, given that write."""
    test = store.within.a
    if test is None or test.op not in (Op.LESS, Op.GREATER) or not store.number:
        return None
    assert test.a
    assert test.b
    for tested, bound in ((test.a, test.b), (test.b, test.a)):
        is_fixed = bound.time < origin(tested).time or any(
            each is not None and each.op is Op.CONSTANT for each in (bound.a, bound.b)
        )
        if abs(bound.number) == abs(store.number) < abs(tested.number) and is_fixed:
            return tested.a if function_of(tested) == "abs" else tested
    return None


def _revision(new: Store, old: Store) -> Revision | None:
    pending: list[tuple[Entry | None, float, bool]] = [(new, 1.0, False)]
    for _ in range(_SEARCHED):
        if not pending:
            break
        entry, kept, adds = pending.pop()
        if entry is old and _LEAST_KEPT < kept < 1 + 1e-9:
            return Revision(new, old, kept, adds)
        if entry is None or entry.time <= old.time:
            continue
        op, a, b = entry.op, entry.a, entry.b
        if op is SET:
            pending.append(((entry.within.a and unclipped(entry)) or a, kept, adds))
        elif a is None or b is None:
            if only_shortens(entry):
                pending.append((a, kept, adds))
        elif op is ADD or op is SUBTRACT:
            if (a is old or (b is old and op is ADD)) and _LEAST_KEPT < kept < 1 + 1e-9:
                return Revision(new, old, kept, True)
            pending += (b, kept if op is ADD else -kept, True), (a, kept, True)
        elif op is MULTIPLY:
            pending += (b, kept * a.number, adds), (a, kept * b.number, adds)
        elif op is DIVIDE and b.number:
            pending.append((a, kept / b.number, adds))
    return None

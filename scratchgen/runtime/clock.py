"""Simulated time, which depends on the work done and never on the wall clock.

A *step* is one turn of a loop or one call of a custom block. It takes a microsecond, which is
about what it takes in Scratch.
"""

import itertools
import math
from collections.abc import Iterable, Iterator
from types import CellType

from scratchgen.runtime.values import Memo, number
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import RunError

FRAMES_A_SECOND = 30
STEPS_A_FRAME = 25_000  # Scratch works for three quarters of a frame
_STEPS_A_SECOND = 1_000_000
_INSTALMENT = 10_000  # turns that may pass between two looks at the limit
_SHORT = 200_000  # a loop that fills a list is paid for in one piece


class BudgetError(RunError):
    """A call that took more steps than it was allowed."""


class RunTimeout(RunError):
    """A run that was stopped because its wall time was up."""


class Clock:
    def __init__(self) -> None:
        # Translated code reads and writes these directly.
        self.steps = CellType(0.0)
        self.limit = CellType(math.inf)  # the step at which the run must stop
        self.horizon = CellType(-1.0)  # the step up to which a script need not give way
        self._budget: int | None = None
        self.frame = 0
        self.frame_began = 0.0  # at this step
        self.timer_began = 0  # in this frame

    @property
    def seconds(self) -> float:
        return self.frame / FRAMES_A_SECOND + self._worked()

    @property
    def frames(self) -> int:
        """Scratch's timer moves a frame at a time. A long no-refresh block spans several."""
        return self.frame + int(self._worked() * FRAMES_A_SECOND)

    @property
    def timer(self) -> float:
        return (self.frames - self.timer_began) * 1000 // FRAMES_A_SECOND / 1000

    def next_frame(self, earliest: float) -> None:
        self.frame = max(self.frames + 1, math.ceil(earliest))
        self.frame_began = self.steps.cell_contents

    def allow(self, budget: int | None) -> None:
        self._budget = budget
        self.limit.cell_contents = math.inf if budget is None else self.steps.cell_contents + budget

    def time_out(self) -> None:
        """Safe to call from another thread."""
        self.limit.cell_contents = self.horizon.cell_contents = -1.0

    def spend(self, steps: int) -> None:
        self.steps.cell_contents += steps
        if self.steps.cell_contents > self.limit.cell_contents:
            self.overrun()

    def overrun(self) -> None:
        if self.limit.cell_contents < 0:
            raise RunTimeout("The time ran out before the project finished.")
        raise BudgetError(f"The block did not finish within {self._budget:,} steps.")

    def prepaid_turns(self, times: Value) -> Iterable[None]:
        count = _count(times)
        if count > _INSTALMENT:
            return itertools.chain.from_iterable(self._instalments(count))
        self.spend(count)
        return itertools.repeat(None, count)

    def _instalments(self, count: int) -> Iterator[Iterable[None]]:
        for done in range(0, count, _INSTALMENT):
            yield self.prepaid_turns(min(count - done, _INSTALMENT))

    def _worked(self) -> float:
        return float(self.steps.cell_contents - self.frame_began) / _STEPS_A_SECOND


def turns(times: Value) -> Iterable[None]:
    return itertools.repeat(None, _count(times))


def _short_turns(times: Value) -> range | None:
    return range(count) if (count := _count(times)) <= _SHORT else None


SHORT_TURNS = Memo(_short_turns)


def _count(times: Value) -> int:
    amount = number(times)
    return 0 if amount < 0.5 else int(amount + 0.5) if amount < 2**53 else 2**53

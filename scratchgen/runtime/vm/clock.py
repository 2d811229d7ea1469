"""Simulated time, which depends on the work done and never on the wall clock.

A *step* is one turn of a loop or one call of a custom block. It takes a microsecond, which is
about what it takes in Scratch.
"""

import math
import time
from collections.abc import Callable
from types import CellType

from scratchgen.program.symbols import Place
from scratchgen.support.errors import RunError

FRAMES_A_SECOND = 30
STEPS_A_FRAME = 25_000  # Scratch works for three quarters of a frame
_STEPS_A_SECOND = 1_000_000
_BETWEEN_REVIEWS = 2_000  # steps
_BETWEEN_LOOKS = 200  # steps between two looks at the wall clock, since one step can be slow


class BudgetError(RunError):
    """A call that took more steps than it was allowed."""


class RunTimeout(RunError):
    """A run that was stopped because its wall time was up."""


class Clock:
    def __init__(self) -> None:
        # Translated code reads and writes these directly.
        self.steps = CellType(0.0)
        self.limit = CellType(0.0)  # the step after which it must call `checkpoint`
        self.horizon = CellType(-1.0)  # the step after which it must give way
        # No other script could notice if it gave way only at this step, unless it wrote to these.
        self.alone_until = -1.0
        self.awaited: frozenset[Place] = frozenset()
        self.last_step = math.inf  # of the budget
        self.review: Callable[[], None] = lambda: None  # is called now and then
        self._next_review = 0.0
        self._budget: int | None = None
        self._deadline: float | None = None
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

    @property
    def state(self) -> tuple[int, float, int]:
        """The time. Steps go on being counted, as the measure of all the work done."""
        return self.frame, self.steps.cell_contents - self.frame_began, self.timer_began

    @state.setter
    def state(self, state: tuple[int, float, int]) -> None:
        self.frame, worked, self.timer_began = state
        self.frame_began = self.steps.cell_contents - worked

    def next_frame(self, earliest: float) -> None:
        self.frame = max(self.frames + 1, math.ceil(earliest))
        self.frame_began = self.steps.cell_contents

    def allow(self, budget: int | None = None, seconds: float | None = None) -> None:
        """Limit the steps and the wall time from now on."""
        self._budget = budget
        self.last_step = math.inf if budget is None else self.steps.cell_contents + budget
        self._deadline = None if seconds is None else time.monotonic() + seconds
        self._set_limit()

    def checkpoint(self) -> None:
        self.enforce_limits()
        if self.steps.cell_contents > self._next_review:
            self._next_review = self.steps.cell_contents + _BETWEEN_REVIEWS
            self.review()
        self._set_limit()

    def enforce_limits(self) -> None:
        if self.steps.cell_contents > self.last_step:
            raise BudgetError(f"The block did not finish within {self._budget:,} steps.")
        self.enforce_deadline()

    def enforce_deadline(self) -> None:
        if self._deadline is not None and time.monotonic() > self._deadline:
            raise RunTimeout("The time ran out before the project finished.")

    def _set_limit(self) -> None:
        look = math.inf if self._deadline is None else self.steps.cell_contents + _BETWEEN_LOOKS
        self.limit.cell_contents = min(self.last_step, self._next_review, look)

    def _worked(self) -> float:
        return float(self.steps.cell_contents - self.frame_began) / _STEPS_A_SECOND

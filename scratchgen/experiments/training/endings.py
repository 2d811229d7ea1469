"""Whether a run that came to its end has learnt, stalled or diverged."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Literal, TypeAlias

from scratchgen.runtime import Player
from scratchgen.scratch.cast import to_text

Status: TypeAlias = Literal["finished", "did not learn", "diverged", "timed out", "failed"]
SCORED = ("finished", "did not learn")

# As shares of the first reading:
_FAR_WORSE = 0.2
_BETTER = 0.01


@dataclass(frozen=True)
class Measure:
    score: str  # the variable whose last value counts
    progress: str  # the variable that shows how training goes
    higher: bool = False
    accuracy: str = ""  # the variable that has the share of right answers, if there is one
    guess: float | None = None  # the score of a model that knows only how common each class is

    @property
    def is_held_out(self) -> bool:
        """As in our own models, which keep their curves in lists."""
        return self.score != self.progress


def overflow(score: float, player: Player) -> str:
    if not math.isfinite(score):
        return f"it ended at {to_text(score)}"
    # Scratch turns NaN into 0, so a model that has blown up can report a fine loss.
    # Minus Infinity is let be: it is how attention is usually masked.
    assert player.last_run is not None
    owners = {target.name: target for target in player.targets}
    for owner, name in player.last_run.lists:
        items = owners[owner].get_list(name)
        if any(isinstance(item, float) and not item < math.inf for item in items):
            return f"the list '{name}' holds Infinity or NaN"
    return ""


def trend(measure: Measure, readings: Sequence[float], score: float) -> tuple[Status, str]:
    """Readings of single samples scatter, so a tenth of them at each end has a say."""
    sign = -1 if measure.higher else 1  # so that less is better
    tenth = max(1, len(readings) // 10)
    early = [sign * each for each in readings[:tenth]]
    is_held_out = measure.is_held_out
    late = [sign * each for each in ([score] if is_held_out else readings[-tenth:])]
    first, worst = early[0], max(early)
    reason = f"it began at {readings[0]:.4g} and ended at {score:.4g}"
    if is_held_out and 2 * readings[-1] < (measure.guess or first) < score:
        advice = "It learnt its training examples by heart: use more of them, or fewer --steps"
        return "did not learn", f"{reason}. {advice}"
    if guess := measure.guess:
        # The first reading is of one small batch, so it may be lucky by far more than a fifth.
        if score > 2 * max(first, guess):
            return "diverged", reason
        if score >= (1 - _BETTER) * guess:
            return "did not learn", f"it ended at {score:.4g}, and guessing scores {guess:.4g}"
        return "finished", ""
    # What goes up by luck also comes down: a quarter of the steps fall by this much or more.
    falls = sorted(sign * (before - after) for before, after in pairwise(readings))
    usual_fall = max(0, falls[3 * len(falls) // 4])
    luck = 0 if is_held_out else min(3 * usual_fall, 100 * abs(first))
    stays_worse = min(late) - luck > first + _FAR_WORSE * abs(first)
    if stays_worse or late[-1] - luck > worst + abs(worst):
        return "diverged", reason
    start = max(first, median(early))
    if median(late) >= start - _BETTER * abs(start):
        return "did not learn", reason
    return "finished", ""

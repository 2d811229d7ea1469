"""Confidence intervals on paired differences."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean, stdev

import mpmath

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Difference:
    """One activation's score less another's, as a mean over seeds."""

    activation: str
    other: str
    mean: float
    margin: float | None  # half of the interval; None where the seeds show no spread to go by

    @property
    def interval(self) -> tuple[float, float] | None:
        return None if self.margin is None else (self.mean - self.margin, self.mean + self.margin)

    @property
    def is_detectable(self) -> bool:
        return self.margin is not None and abs(self.mean) > self.margin

    def reversed(self) -> "Difference":
        return Difference(self.other, self.activation, 0 - self.mean, self.margin)


def margin(differences: Sequence[float], family: int) -> float | None:
    """By Student's t, widened by Bonferroni's rule so that `family` intervals hold together."""
    if len(set(differences)) < 2:
        return 0.0 if len(differences) > 1 and fmean(differences) == 0 else None
    count = len(differences)
    return critical_t(count - 1, (1 - CONFIDENCE) / family) * stdev(differences) / math.sqrt(count)


def is_more_than_luck(wins: int, losses: int) -> bool:
    """The sign test, for runs that have no score to subtract. It is as strict as an interval."""
    tosses = wins + losses
    as_many = sum(math.comb(tosses, heads) for heads in range(wins, tosses + 1))
    return bool(as_many / 2**tosses <= (1 - CONFIDENCE) / 2)


@cache
def critical_t(freedom: int, chance: float) -> float:
    """The size that Student's t exceeds, on either side, with this chance."""

    def excess(share: float) -> float:
        return float(mpmath.betainc(freedom / 2, 0.5, 0, share, regularized=True)) - chance

    share = float(mpmath.findroot(excess, (0, 1), solver="bisect", verify=False, maxsteps=80))
    return math.sqrt(freedom * (1 - share) / share)

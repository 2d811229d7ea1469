"""What a search for an activation's parameters found, and whether fresh seeds bear it out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from scratchgen.experiments.results.comparison import Comparison
from scratchgen.experiments.results.intervals import CONFIDENCE, Difference, is_more_than_luck
from scratchgen.experiments.training.trials import Outcome
from scratchgen.formula.activation import Activation
from scratchgen.formula.printer import number_text
from scratchgen.support.phrases import counted

_WIDE = 20  # a range whose ends differ by this factor is searched by ratios


@dataclass(frozen=True)
class Range:
    name: str
    low: float
    high: float

    @property
    def is_logarithmic(self) -> bool:
        return 0 < _WIDE * self.low <= self.high

    def rounded(self, value: float) -> float:
        """Short enough to type. The search cannot tell closer values apart."""
        scale = value if self.is_logarithmic else (self.high - self.low) / 2
        short = round(value, 2 - math.floor(math.log10(scale))) + 0.0
        return min(max(short, self.low), self.high)


@dataclass(frozen=True)
class Candidate:
    settings: Mapping[str, float]
    learning_rate: float | None = None  # in our own models
    score: float | None = None  # the mean over the search's seeds, unless a run had none
    reason: str = ""  # why it has no score

    @property
    def label(self) -> str:
        return settings_text(self.settings) + f" at {self.learning_rate}" * bool(self.learning_rate)


@dataclass(frozen=True)
class Tuning:
    start: Activation
    ranges: Sequence[Range]
    best: dict[str, float]  # the starting settings, if no others could be scored
    trials: Sequence[Candidate] = field(repr=False)
    search_runs: Sequence[Outcome] = field(repr=False)
    test: Comparison = field(repr=False)  # of the best against the start, on fresh seeds
    unwritten: str = ""  # why a file that was asked for is missing

    @property
    def activation(self) -> Activation:
        return self.start.with_settings(**self.best)

    @property
    def start_settings(self) -> dict[str, float]:
        return {each.name: self.start.parameters[each.name] for each in self.ranges}

    @property
    def search_seeds(self) -> list[int]:
        return list(dict.fromkeys(run.seed for run in (*self.test.rate_runs, *self.search_runs)))

    @property
    def has_scores(self) -> bool:
        return any(each.score is not None for each in self.trials)

    @property
    def is_complete(self) -> bool:
        return self.has_scores and self.test.is_complete

    @property
    def difference(self) -> Difference | None:
        """The best settings' score less the starting ones', unless a run has no score."""
        return next(iter(self.test.differences), None)

    @property
    def confirmed(self) -> bool:
        """Whether the best settings beat the starting ones on seeds that the search never used."""
        return self._outcome[0]

    @property
    def verdict(self) -> list[str]:
        if not self.has_scores:
            first = f" The first, {settings_text(self.trials[0].settings)}, " if self.trials else ""
            why = f"{first}{self.trials[0].reason}." if self.trials else ""
            return [f"No settings could be scored.{why}"]
        tried, best = counted(len(self.trials), "trial"), settings_text(self.best)
        edges = [
            f"{each.name} is near an end of its range, so a better value may lie beyond it."
            for each in self.ranges
            if self.confirmed and _is_near_an_end(each, self.best[each.name])
        ]
        bad_runs = self.test.exclusions if self.test.runs else []
        return [f"The best of {tried}: {best}.", self._outcome[1], *bad_runs, *edges]

    @property
    def _outcome(self) -> tuple[bool, str]:
        test, gap = self.test, self.difference
        if not self.is_complete:
            return False, "It is not confirmed, since the test on fresh seeds did not finish."
        if self.best == self.start_settings:
            return False, "There is no detectable gain: those are the starting settings."
        where = f"{settings_text(self.start_settings)} on {counted(len(test.seeds), 'fresh seed')}"
        if gap is None:
            wins, losses = self._wins_and_losses()
            is_gain, how = is_more_than_luck(wins, losses), f"it won {wins} and lost {losses}"
        elif gap.margin is None:
            why = "One seed" if len(test.seeds) == 1 else "Every seed gave the same gap, so they"
            advice = " Let 'pick random' choose the first weights." * (len(test.seeds) > 1)
            return False, f"It is not confirmed. {why} cannot tell a gain from luck.{advice}"
        else:
            is_gain = gap.is_detectable and (gap.mean > 0) == test.measure.higher
            how = (
                f"the score changed by {gap.mean:+.3g} +/- {gap.margin:.3g}, at {CONFIDENCE:.0%} "
                "confidence"
            )
        if is_gain:
            return True, f"Confirmed: it beat {where}: {how}."
        return False, f"There is no detectable gain over {where}: {how}. Keep those settings."

    def _wins_and_losses(self) -> tuple[int, int]:
        """Seed by seed. A run that diverged loses to any that did not."""
        sign = -1 if self.test.measure.higher else 1
        start, best = (
            [math.inf if run.status == "diverged" else sign * (run.score or 0) for run in runs]
            for runs in (self.test.runs_of(each.label) for each in self.test.contenders)
        )
        pairs = list(zip(best, start, strict=True))
        return sum(b < s for b, s in pairs), sum(b > s for b, s in pairs)


def settings_text(settings: Mapping[str, float]) -> str:
    return ", ".join(f"{name}={number_text(value)}" for name, value in settings.items())


def _is_near_an_end(span: Range, value: float) -> bool:
    scale = math.log if span.is_logarithmic else float
    share = (scale(value) - scale(span.low)) / (scale(span.high) - scale(span.low))
    return not 0.05 < share < 0.95

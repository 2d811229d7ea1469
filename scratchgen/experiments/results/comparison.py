"""What a set of runs shows, and no more."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from statistics import fmean, stdev

from scratchgen.experiments.results.intervals import Difference, margin
from scratchgen.experiments.training.endings import SCORED, Measure
from scratchgen.experiments.training.trials import Outcome
from scratchgen.support.phrases import counted, listing


@dataclass(frozen=True)
class Contender:
    label: str
    formula: str
    forward_blocks: float  # run for each value
    backward_blocks: float
    is_control: bool = False
    credits: tuple[str, ...] = ()


@dataclass(frozen=True)
class Standing:
    """The score and the differences are None for an activation that is not ranked."""

    contender: Contender
    status: (
        str  # "finished", "did not learn" (in every run), "not run", or how its first bad run ended
    )
    rank: int | None = None  # one more than the number that are detectably better
    score: float | None = None
    spread: float | None = None  # the standard deviation between seeds
    against_best: Difference | None = None
    against_control: Difference | None = None
    accuracy: float | None = None  # the mean share of held-out examples that a classifier got right
    learning_rate: float | None = None  # in our own models


@dataclass(frozen=True)
class Comparison:
    subject: str  # what was trained, and what the score is
    measure: Measure
    contenders: Sequence[Contender]
    seeds: Sequence[int]  # that were asked for
    runs: Sequence[Outcome] = field(repr=False)  # their curves would fill a notebook
    rate_runs: Sequence[Outcome] = field(default=(), repr=False)  # that chose the learning rates
    notes: Sequence[str] = ()
    stopped: str = ""  # why some runs are missing
    unwritten: str = ""  # why the report that was asked for is missing

    @property
    def is_complete(self) -> bool:
        """Every run came to its end. One that diverged has."""
        return not self.stopped and all(run.status in (*SCORED, "diverged") for run in self.runs)

    @property
    def held_out(self) -> bool:
        return self.measure.is_held_out

    @property
    def rate_seeds(self) -> list[int]:
        return list(dict.fromkeys(run.seed for run in self.rate_runs))

    def runs_of(self, label: str) -> list[Outcome]:
        return [run for run in self.runs if run.activation == label]

    @cached_property
    def paired_seeds(self) -> list[int]:
        """Those that every ranked activation finished. Scores rest on these alone."""
        sound = [{run.seed for run in self.runs_of(label)} for label in self._sound]
        return sorted(set.intersection(*sound)) if sound else []

    @cached_property
    def differences(self) -> list[Difference]:
        """Every pair of activations, the better first, and then each against the control."""
        ranked, control = self._ranked, self.control
        pairs = list(combinations(ranked, 2))
        controlled = [(label, control) for label in ranked if control in self._scores]
        return [
            self._difference(*pair, len(family))
            for family in (pairs, controlled)
            for pair in family
        ]

    @cached_property
    def standings(self) -> list[Standing]:
        """From the best mean score to the worst, and then those that are not ranked."""
        by_label = {each.label: each for each in self.contenders}
        return [self._standing(by_label[label]) for label in self._scores | by_label]

    @property
    def verdict(self) -> list[str]:
        if not self._ranked:
            findings = ["Nothing can be ranked."]
        elif len(self.paired_seeds) < 2:
            findings = ["One seed cannot tell a difference from luck. It takes at least 2."]
        elif all(len(set(scores)) == 1 for scores in self._scores.values()):
            findings = [
                "Every seed gave the same scores, so these cannot tell a difference from luck. "
                "Seeds change only what 'pick random' gives, so let it choose the first weights."
            ]
        else:
            findings = [*self._among_activations(), *self._against_control()]
        return [*findings, *self.exclusions]

    @property
    def control(self) -> str:
        return next((each.label for each in self.contenders if each.is_control), "")

    @cached_property
    def _sound(self) -> list[str]:
        # Leaving out only its bad seeds would flatter an activation.
        labels = (each.label for each in self.contenders)
        return [label for label in labels if self._status(label) in SCORED]

    @cached_property
    def _scores(self) -> dict[str, list[float]]:
        """Seed by seed, best mean first."""
        found = {(run.activation, run.seed): run.score or 0.0 for run in self.runs}
        rows = [
            (label, [found[label, seed] for seed in self.paired_seeds])
            for label in self._sound
            if self.paired_seeds
        ]
        return dict(sorted(rows, key=lambda row: fmean(row[1]), reverse=self.measure.higher))

    @property
    def _ranked(self) -> list[str]:
        return [label for label in self._scores if label != self.control]

    def _status(self, label: str) -> str:
        statuses = [run.status for run in self.runs_of(label)]
        if not statuses:
            return "not run"
        bad = (status for status in statuses if status not in SCORED)
        return next(bad, "finished" if "finished" in statuses else "did not learn")

    def _difference(self, label: str, other: str, family: int) -> Difference:
        gaps = [a - b for a, b in zip(self._scores[label], self._scores[other], strict=True)]
        return Difference(label, other, fmean(gaps), margin(gaps, family))

    def between(self, label: str, other: str) -> Difference | None:
        both_ways = (way for each in self.differences for way in (each, each.reversed()))
        return next((d for d in both_ways if (d.activation, d.other) == (label, other)), None)

    def _beats(self, label: str, other: str) -> bool:
        found = self.between(label, other)
        return bool(found and found.is_detectable and (found.mean > 0) == self.measure.higher)

    def _standing(self, contender: Contender) -> Standing:
        label = contender.label
        runs = self.runs_of(label)
        rate = runs[0].learning_rate if runs else None
        if not (scores := self._scores.get(label)):
            return Standing(contender, self._status(label), learning_rate=rate)
        shares = [run.accuracy or 0.0 for run in runs if run.seed in self.paired_seeds]
        better = sum(self._beats(other, label) for other in self._ranked)
        return Standing(
            contender,
            self._status(label),
            None if contender.is_control else 1 + better,
            fmean(scores),
            stdev(scores) if len(scores) > 1 else None,
            self.between(label, self._ranked[0]) if self._ranked else None,
            self.between(label, self.control),
            fmean(shares) if self.measure.accuracy else None,
            rate,
        )

    def _among_activations(self) -> list[str]:
        ranked = self._ranked
        beaten = {a: [b for b in ranked if self._beats(a, b)] for a in ranked}
        wins = [f"{a} is better than {listing(worse)}." for a, worse in beaten.items() if worse]
        if sum(map(len, beaten.values())) == len(ranked) * (len(ranked) - 1) // 2:
            return wins
        others = "any other two" if wins else listing(ranked)
        return [*wins, f"There is no detectable difference between {others}."]

    def _against_control(self) -> list[str]:
        control = self.control
        if control not in self._scores:
            return []
        better = [label for label in self._ranked if self._beats(label, control)]
        worse = [label for label in self._ranked if self._beats(control, label)]
        level = [label for label in self._ranked if label not in better + worse]
        groups = {
            "Better than": better,
            "Worse than": worse,
            "There is no detectable difference from": level,
        }
        lines = [
            f"{how} the {control} control: {listing(who)}." for how, who in groups.items() if who
        ]
        if not better and not worse:
            lines.append("So these runs are too short or too few to show that an activation helps.")
        return lines

    @property
    def exclusions(self) -> list[str]:
        """A line for each activation with runs that went wrong, and for runs that are missing."""
        lines = []
        for label in (each.label for each in self.contenders):
            runs = self.runs_of(label)
            is_scored = self._status(label) in SCORED
            status = "did not learn" if is_scored else self._status(label)
            if bad := [run for run in runs if run.status == status]:
                lines.append(
                    f"{'' if is_scored else 'Not ranked: '}{label} {status} in {len(bad)} of "
                    f"{len(runs)} runs (seed {bad[0].seed}: {bad[0].reason})."
                )
        if self.stopped and not self.runs:
            lines.append("It was stopped before the first run that counts had ended.")
        elif self.stopped:
            lines.append(
                f"Only {len(self.runs)} of {len(self.contenders) * len(self.seeds)} runs ended. "
                f"The scores rest on the {counted(len(self.paired_seeds), 'seed')} that all share."
            )
        return lines

"""Each activation's own learning rate, so that no verdict belongs to one rate."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from scratchgen.experiments.models import Model
from scratchgen.experiments.training.endings import SCORED
from scratchgen.experiments.training.trials import Outcome
from scratchgen.experiments.training.workers import Workers
from scratchgen.networks.limits import SEED_LIMIT

_FURTHEST = 16  # times the usual rate, or that much less


def seeds_before(first: int, count: int) -> list[int]:
    """Counting down, so that they are never among the seeds that count up from `first`."""
    return [(first - n) % (SEED_LIMIT + 1) for n in range(1, count + 1)]


def mean_score(runs: Sequence[Outcome]) -> float:
    """Infinity if any run has no score that counts."""
    if any(run.status not in SCORED for run in runs):
        return math.inf
    return fmean(run.score or 0.0 for run in runs)


def _has_stalled(runs: Sequence[Outcome]) -> bool:
    return all(run.status == "did not learn" for run in runs)


class RateSearch:
    def __init__(self, model: Model, first_seed: int) -> None:
        self._model = model
        self.seeds = seeds_before(first_seed, model.rate_seeds)
        self.runs: list[Outcome] = []

    @property
    def runs_for_each(self) -> int:
        """It takes more where the best rate is at an end of the grid."""
        return len(self._model.rates) * len(self.seeds)

    def choose(self, projects: Mapping[str, bytes], workers: Workers) -> dict[str, float | None]:
        """By label. `workers` must expect `runs_for_each` runs of each project."""
        model = self._model
        if not model.rates:
            return dict.fromkeys(projects, model.given_rate)
        wanted = [(label, rate) for rate in model.rates for label in projects]
        while wanted:
            trials = [
                model.trial(label, projects[label], seed, rate)
                for label, rate in wanted
                for seed in self.seeds
            ]
            workers.run(trials, self.runs)
            wanted = [(label, rate) for label in projects if (rate := self._next(label))]
            workers.expect(len(wanted) * len(self.seeds))
        return {label: self._chosen(label) for label in projects}

    def _tried(self, label: str) -> dict[float, list[Outcome]]:
        tried: dict[float, list[Outcome]] = {}
        for run in self.runs:
            if run.activation == label and run.learning_rate:
                tried.setdefault(run.learning_rate, []).append(run)
        return tried

    def _best(self, label: str) -> float:
        tried = self._tried(label)
        scores = {rate: mean_score(runs) for rate, runs in tried.items()}
        has_diverged = any(run.status == "diverged" for run in tried[min(tried)])
        if has_diverged and min(scores.values()) == math.inf:
            return min(tried)
        return min(tried, key=lambda rate: (scores[rate], self._distance(rate)))

    def _chosen(self, label: str) -> float:
        """Where nothing learns, the lowest score is only noise, and the usual rate stands."""
        tried, best = self._tried(label), self._best(label)
        usual = min(tried, key=self._distance)
        is_level = math.isclose(mean_score(tried[usual]), mean_score(tried[best]), rel_tol=0.01)
        return usual if is_level and _has_stalled(tried[best]) else best

    def _next(self, label: str) -> float | None:
        """The rate beyond the best one, if that is at an end."""
        tried, best = self._tried(label), self._best(label)
        # On a plateau the scores point nowhere, and only a larger step can get off it.
        top = max(tried)
        if _has_stalled(tried[best] + tried[top]) and self._distance(top * 2) <= _FURTHEST:
            return top * 2
        beyond = {min(tried): best / 2, max(tried): best * 2}.get(best)
        return beyond if beyond and self._distance(beyond) <= _FURTHEST else None

    def _distance(self, rate: float) -> float:
        usual = self._model.rates[len(self._model.rates) // 2]
        return max(rate / usual, usual / rate)

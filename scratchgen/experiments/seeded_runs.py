"""Activations trained on the same seeds, each at its own learning rate."""

from collections.abc import Mapping
from functools import partial

from scratchgen.experiments.contenders import enter
from scratchgen.experiments.learning_rates import RateSearch
from scratchgen.experiments.models import Model, Trainable
from scratchgen.experiments.results.comparison import Comparison, Contender
from scratchgen.experiments.training.trials import Outcome
from scratchgen.experiments.training.workers import Workers
from scratchgen.formula.activation import Activation
from scratchgen.networks.limits import SEED_LIMIT, require_whole

_MOST_SEEDS = 1000


class Contest:
    """It keeps what has been done, so that one that is cut short still gives a comparison."""

    def __init__(self, model: Model, seeds: int, first_seed: int) -> None:
        require_whole("--seeds", seeds, 1, _MOST_SEEDS)
        require_whole("--seed", first_seed, 0, SEED_LIMIT - seeds + 1)
        self._model, self._seeds = model, range(first_seed, first_seed + seeds)
        self._rate_search = RateSearch(model, first_seed)
        self._entered: dict[Contender, Trainable] = {}
        self.rates: dict[str, float | None] = {}
        self.runs: list[Outcome] = []

    @property
    def runs_for_each(self) -> int:
        return self._rate_search.runs_for_each + len(self._seeds)

    def enter(self, activations: Mapping[str, Activation], workers: Workers, control: str) -> None:
        """Build a project for each label, and choose its learning rate."""
        jobs = [partial(enter, self._model, k, v, k == control) for k, v in activations.items()]
        entered = dict(workers.call(jobs))
        self._entered |= entered
        projects = {each.label: trainable.project for each, trainable in entered.items()}
        self.rates |= self._rate_search.choose(projects, workers)

    def score(self, workers: Workers) -> None:
        # Seed by seed, so that a contest that is cut short still has whole pairs.
        trials = [
            self._model.trial(each.label, trainable.project, seed, self.rates[each.label])
            for seed in self._seeds
            for each, trainable in self._entered.items()
        ]
        workers.run(trials, self.runs)

    def comparison(self, stopped: str = "") -> Comparison:
        built = list(self._entered.values())
        notes = [
            *(note for each in built for note in each.notes),
            *(note for run in self.runs for note in run.notes),
        ]
        return Comparison(
            built[0].subject if built else "",
            self._model.measure,
            list(self._entered),
            self._seeds,
            self.runs,
            self._rate_search.runs,
            list(dict.fromkeys(notes)),
            stopped,
        )

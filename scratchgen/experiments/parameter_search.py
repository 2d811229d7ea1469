"""The search for an activation's parameters. Optuna proposes them, and the model scores them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from scratchgen.compiler.names import Names
from scratchgen.experiments.learning_rates import mean_score, seeds_before
from scratchgen.experiments.models import Model
from scratchgen.experiments.results.tuning import Candidate, Range
from scratchgen.experiments.training.endings import SCORED
from scratchgen.experiments.training.trials import Outcome, Trial
from scratchgen.experiments.training.workers import Workers
from scratchgen.formula.activation import Activation
from scratchgen.support.errors import InputError

if TYPE_CHECKING:
    import optuna

_BATCH = 4  # proposed at a time, however many workers there are, so that results never differ
_SEEDS = 3  # the same for every candidate
# The best of many is partly the luckiest, so the leaders run again on more seeds.
_FINALISTS, _FINAL_SEEDS = 4, 6
# Other settings may suit another learning rate, so that is searched too, around the start's.
_DOUBLINGS, _MOST_DOUBLINGS = "doublings of the rate", 2


class ParameterSearch:
    """It keeps what has been done, so that one that is cut short still has a best."""

    def __init__(
        self, model: Model, start: Activation, ranges: Sequence[Range], count: int, first_seed: int
    ) -> None:
        self._model, self._start, self._ranges, self._count = model, start, ranges, count
        self._first_seed = first_seed
        self._seeds = seeds_before(first_seed, _SEEDS + _FINAL_SEEDS)
        self._live: bytes | None = None  # one project for all settings, where that can be built
        self._rate: float | None = None
        self._winner: Candidate | None = None
        self.candidates: list[Candidate] = []
        self.runs: list[Outcome] = []

    @property
    def expected_runs(self) -> int:
        return self._count * _SEEDS + _FINALISTS * _FINAL_SEEDS

    @property
    def best(self) -> dict[str, float]:
        found = self._winner or next(iter(self._leaders(self.candidates)), None)
        return dict(found.settings) if found else self._start_settings

    def run(self, rate: float | None, workers: Workers) -> None:
        self._rate = rate
        # Training would put a learnt parameter back to where its blocks start it.
        if self._model.takes_live and not self._start.learnt:
            [self._live] = workers.call([partial(_live, self._model, self._start, self._ranges)])
        with _study(self._first_seed, self._model.measure.higher) as study:
            if all(r.low <= self._start_settings[r.name] <= r.high for r in self._ranges):
                study.enqueue_trial({**self._start_settings, _DOUBLINGS: 0})
            while count := min(_BATCH, self._count - len(self.candidates)):
                self._try([study.ask() for _ in range(count)], study, workers)
        finalists = self._leaders(self.candidates)[:_FINALISTS]
        workers.expect((len(finalists) - _FINALISTS) * _FINAL_SEEDS)
        final = self._leaders(self._scored(finalists, self._seeds, workers))
        self._winner = final[0] if final else None

    def _try(self, asked: list["optuna.Trial"], study: "optuna.Study", workers: Workers) -> None:
        batch = [self._proposed(trial) for trial in asked]
        known = len(self.runs)
        try:
            scored = self._scored(batch, self._seeds[:_SEEDS], workers)
        except KeyboardInterrupt:
            whole = (each for each in batch if len(self._runs_of(each)) >= _SEEDS)
            self.candidates += (self._with_score(each, _SEEDS) for each in whole)
            raise
        workers.expect(len(self.runs) - known - len(batch) * _SEEDS)  # repeats are not run again
        self.candidates += scored
        worst = -math.inf if self._model.measure.higher else math.inf
        for trial, each in zip(asked, scored, strict=True):
            study.tell(trial, worst if each.score is None else each.score)

    def _proposed(self, trial: "optuna.Trial") -> Candidate:
        def value(span: Range) -> float:
            exact = trial.suggest_float(span.name, span.low, span.high, log=span.is_logarithmic)
            return exact if exact == self._start_settings[span.name] else span.rounded(exact)

        rate = self._rate
        if rate and self._model.rates:
            rate *= 2 ** trial.suggest_int(_DOUBLINGS, -_MOST_DOUBLINGS, _MOST_DOUBLINGS)
        return Candidate({span.name: value(span) for span in self._ranges}, rate)

    def _scored(
        self, batch: Sequence[Candidate], seeds: Sequence[int], workers: Workers
    ) -> list[Candidate]:
        new = list({e.label: e for e in batch if len(self._runs_of(e)) < len(seeds)}.values())
        refused: dict[str, Candidate] = {}
        trials: list[Trial] = []
        for each, project in zip(new, self._projects(new, workers), strict=True):
            if isinstance(project, str):
                refused[each.label] = replace(each, reason=f"cannot be built: {project}")
                continue
            live = each.settings.items() if self._live else ()
            variables = {
                Names(self._model.name_of(self._start)).parameter(k).name: v for k, v in live
            }
            trials += (
                self._model.trial(each.label, project, seed, each.learning_rate, variables)
                for seed in seeds[len(self._runs_of(each)) :]
            )
        workers.run(trials, self.runs)
        return [refused.get(each.label) or self._with_score(each, len(seeds)) for each in batch]

    def _projects(self, batch: Sequence[Candidate], workers: Workers) -> list[bytes | str]:
        if self._live:
            return [self._live] * len(batch)
        return workers.call([partial(_fixed, self._model, self._start, e.settings) for e in batch])

    def _with_score(self, candidate: Candidate, seeds: int) -> Candidate:
        runs = self._runs_of(candidate)[:seeds]
        if bad := next((run for run in runs if run.status not in SCORED), None):
            return replace(candidate, score=None, reason=f"{bad.status}: {bad.reason}")
        return replace(candidate, score=mean_score(runs))

    def _runs_of(self, candidate: Candidate) -> list[Outcome]:
        label = candidate.label
        return [run for run in self.runs if run.activation == label]

    def _leaders(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Best first, without repeats. A tie goes to the earlier, and so to the start."""
        distinct = {each.label: each for each in candidates if each.score is not None}
        higher = self._model.measure.higher
        return sorted(distinct.values(), key=lambda each: each.score or 0, reverse=higher)

    @property
    def _start_settings(self) -> dict[str, float]:
        return {each.name: self._start.parameters[each.name] for each in self._ranges}


def _live(model: Model, start: Activation, ranges: Sequence[Range]) -> bytes | None:
    """None if no one set of blocks is right for all the values, as where one divides by zero."""
    try:
        for each in ranges:
            inside = start.with_settings(**{each.name: each.low / 2 + each.high / 2})
            start = inside.with_live(each.name, (each.low, each.high))
        return model.build(start).project
    except InputError:
        return None


def _fixed(model: Model, start: Activation, settings: Mapping[str, float]) -> bytes | str:
    """The project, or why there can be none."""
    try:
        return model.build(start.with_settings(**settings)).project
    except InputError as error:
        return str(error).splitlines()[0].rstrip(".")


@contextmanager
def _study(seed: int, higher: bool) -> Iterator["optuna.Study"]:
    import optuna  # slow to import, and absent in a browser

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        sampler = optuna.samplers.TPESampler(seed=seed)
        yield optuna.create_study(sampler=sampler, direction="maximize" if higher else "minimize")
    finally:
        optuna.logging.set_verbosity(verbosity)

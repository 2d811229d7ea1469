"""One training run of a project, and how it ended."""

import math
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, pairwise
from statistics import fmean
from typing import TypeAlias

from scratchgen.experiments.training.endings import Measure, Status, overflow, trend
from scratchgen.experiments.training.score_meter import in_users_words, metered
from scratchgen.networks.progress import CURVE_LOSSES, CURVE_STEPS, LEARNING_RATE
from scratchgen.runtime import Console, Player, RunOptions, RunTimeout
from scratchgen.runtime.runs.run import KEPT_LIMIT
from scratchgen.scratch.cast import parse_number
from scratchgen.scratch.sb3.archive import read_archive
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import RunError

Curve: TypeAlias = tuple[tuple[float, float], ...]  # how many values so far, and the value there

_CURVE_POINTS = 100
_KEPT_PROJECTS = 16


@dataclass(frozen=True)
class Trial:
    """Plain data, so that it can be sent to another process."""

    activation: str
    seed: int
    project: bytes
    options: RunOptions
    measure: Measure
    is_long: bool = False  # known to repay compiling, so that it need not warm up in Python first


@dataclass(frozen=True)
class Outcome:
    activation: str
    seed: int
    status: Status
    score: float | None = None
    reason: str = ""  # unless it finished
    curve: Curve = ()
    notes: tuple[str, ...] = ()
    cpu_seconds: float = 0.0
    learning_rate: float | None = None  # in our own models
    accuracy: float | None = None


class Trainer:
    """Runs trials, and keeps their projects loaded and compiled for the next."""

    def __init__(self) -> None:
        self._loaded: dict[object, _LoadedProject] = {}

    def run(self, trial: Trial) -> Outcome:
        began = time.process_time()
        key = trial.project, trial.measure, trial.options.until, trial.options.sprite
        if key not in self._loaded:
            if len(self._loaded) == _KEPT_PROJECTS:
                # Not the oldest: projects come round in turn, so that one is needed next.
                del self._loaded[random.Random().choice(list(self._loaded))]
            self._loaded[key] = _LoadedProject(trial)
        return replace(self._loaded[key].run(trial), cpu_seconds=time.process_time() - began)


class _LoadedProject:
    def __init__(self, trial: Trial) -> None:
        archive, options, self._meter = read_archive(trial.project), trial.options, None
        self._watch: tuple[str, ...] = ()
        if not trial.measure.is_held_out:
            archive, options, self._meter = metered(archive, trial.measure.score, options)
            self._watch = (self._meter.reading.name if self._meter else trial.measure.score,)
        self._until = options.until
        self._player = Player(archive, native=trial.is_long or None)
        self._start = self._player.snapshot()

    def run(self, trial: Trial) -> Outcome:
        player, measure = self._player, trial.measure
        options = replace(trial.options, watch=self._watch, until=self._until, seed=trial.seed)
        self._start.restore()
        stopped: RunError | None = None
        try:
            player.run(options, Console(say=lambda _: None))
        except RunError as error:
            stopped = error
        score, readings, curve = self._held_out(measure) if measure.is_held_out else self._watched()
        status: Status
        if isinstance(stopped, RunTimeout):
            status, reason, score = "timed out", f"it needed more than {options.timeout:g} s", None
        elif stopped:
            status, reason, score = "failed", str(stopped).rstrip("."), None
        elif score is None:
            status, reason = "failed", f"'{measure.score}' was never set to a computed number"
        elif reason := overflow(score, player):
            status = "diverged"
        elif not 2 <= len(readings) < KEPT_LIMIT:  # its beginning is not known
            status = "finished"
        else:
            status, reason = trend(measure, readings, score)
        assert player.last_run is not None
        notes = tuple(map(in_users_words, player.last_run.notes))
        return Outcome(
            trial.activation,
            trial.seed,
            status,
            score,
            reason,
            curve,
            notes,
            learning_rate=self._number(LEARNING_RATE.name if measure.is_held_out else ""),
            accuracy=self._number(measure.accuracy),
        )

    def _held_out(self, measure: Measure) -> tuple[float | None, list[float], Curve]:
        sprite = next(e for e in self._player.targets if e.actor.sprite.own(CURVE_STEPS.name, True))
        steps, losses = (_numbers(sprite.get_list(e.name)) for e in (CURVE_STEPS, CURVE_LOSSES))
        points = zip(steps, losses, strict=False)
        return self._number(measure.score), losses, tuple(p for p in points if abs(p[1]) < 1e100)

    def _watched(self) -> tuple[float | None, list[float], Curve]:
        """With no meter, no block computes the variable."""
        values = self._meter.readings(self._player) if self._meter else self._typed_values()
        readings = _numbers(values)
        return _number(values[-1]) if values else None, readings, _curve(readings)

    def _typed_values(self) -> list[Value]:
        assert self._player.last_run is not None
        history = self._player.last_run.history[self._watch[0]]
        return [*dropwhile(lambda value: _number(value) == 0, history)]

    def _number(self, name: str) -> float | None:
        return _number(self._player.stage.get(name)) if name else None


def _numbers(values: Sequence[Value]) -> list[float]:
    return [number for number in map(_number, values) if number is not None]


def _number(value: Value) -> float | None:
    if isinstance(value, str):
        return math.nan if value == "NaN" else parse_number(value) if value.strip() else None
    return float(value)


def _curve(readings: Sequence[float]) -> Curve:
    points = min(len(readings), _CURVE_POINTS)
    ends = [0, *(len(readings) * n // points for n in range(1, points + 1))]
    stretches = ((end, readings[start:end]) for start, end in pairwise(ends))
    return tuple(
        (end, fmean(values)) for end, values in stretches if all(abs(v) < 1e100 for v in values)
    )

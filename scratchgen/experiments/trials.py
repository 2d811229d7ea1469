"""One training run of a project, and how it ended."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, pairwise
from statistics import fmean, median
from typing import Literal, TypeAlias

from scratchgen.experiments.readings import in_users_words, metered
from scratchgen.runtime import Console, Player, RunOptions, RunTimeout
from scratchgen.runtime.runs.run import KEPT_LIMIT
from scratchgen.scratch.cast import parse_number, to_text
from scratchgen.scratch.sb3.archive import read_archive
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import RunError

Status: TypeAlias = Literal["finished", "did not learn", "diverged", "timed out", "failed"]
SCORED = ("finished", "did not learn")
Curve: TypeAlias = tuple[tuple[float, float], ...]  # how many values so far, and the value there

_CURVE_POINTS = 100
# As shares of the first reading:
_FAR_WORSE = 0.2
_BETTER = 0.01


@dataclass(frozen=True)
class Measure:
    score: str  # the variable whose last value counts
    progress: str  # the variable that shows how training goes
    higher: bool = False


@dataclass(frozen=True)
class Trial:
    """Plain data, so that it can be sent to another process."""

    activation: str
    seed: int
    project: bytes
    options: RunOptions
    measure: Measure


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


def run_trial(trial: Trial) -> Outcome:
    began, measure = time.process_time(), trial.measure
    archive, options, meter = read_archive(trial.project), trial.options, None
    if measure.score == measure.progress:
        archive, options, meter = metered(archive, measure.score, options)
    watch = (meter.reading.name,) if meter else (measure.score, measure.progress)
    player = Player(archive)
    stopped: RunError | None = None
    try:
        player.run(replace(options, watch=watch, seed=trial.seed), Console(say=lambda _: None))
    except RunError as error:
        stopped = error
    assert player.last_run is not None
    if meter:
        scores = progress = meter.readings(player)
    else:
        histories = (player.last_run.history[name] for name in watch)
        scores, progress = ([*dropwhile(lambda v: _number(v) == 0, each)] for each in histories)
    readings = [number for number in map(_number, progress) if number is not None]
    score = _number(scores[-1]) if scores else None
    status: Status
    if isinstance(stopped, RunTimeout):
        status, reason, score = "timed out", f"it needed more than {options.timeout:g} s", None
    elif stopped:
        status, reason, score = "failed", str(stopped).rstrip("."), None
    elif score is None:
        status, reason = "failed", f"'{measure.score}' was never set to a computed number"
    elif reason := _overflow(score, player):
        status = "diverged"
    elif len(readings) < 2 or len(progress) >= KEPT_LIMIT:  # its beginning is not known
        status = "finished"
    else:
        status, reason = _trend(measure, readings, score)
    notes = tuple(map(in_users_words, player.last_run.notes))
    seconds = time.process_time() - began
    return Outcome(
        trial.activation, trial.seed, status, score, reason, _curve(readings), notes, seconds
    )


def _number(value: Value) -> float | None:
    if isinstance(value, str):
        return math.nan if value == "NaN" else parse_number(value) if value.strip() else None
    return float(value)


def _overflow(score: float, player: Player) -> str:
    if not math.isfinite(score):
        return f"it ended at {to_text(score)}"
    # Scratch turns NaN into 0, so a model that has blown up can report a fine loss.
    # Minus Infinity is let be: it is how attention is usually masked.
    for target in player.targets:
        for name, items in target.lists.items():
            if any(isinstance(item, float) and not item < math.inf for item in items):
                return f"the list '{name}' holds Infinity or NaN"
    return ""


def _trend(measure: Measure, readings: Sequence[float], score: float) -> tuple[Status, str]:
    """Readings of single samples scatter, so a tenth of them at each end has a say."""
    sign = -1 if measure.higher else 1  # so that less is better
    tenth = max(1, len(readings) // 10)
    early = [sign * each for each in readings[:tenth]]
    is_held_out = measure.score != measure.progress
    late = [sign * each for each in ([score] if is_held_out else readings[-tenth:])]
    first, worst = early[0], max(early)
    reason = f"it began at {readings[0]:.4g} and ended at {score:.4g}"
    if is_held_out and 2 * readings[-1] < first < score:
        reason += ". It learnt its training lines by heart: use more lines, or fewer --steps"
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


def _curve(readings: Sequence[float]) -> Curve:
    points = min(len(readings), _CURVE_POINTS)
    ends = [0, *(len(readings) * n // points for n in range(1, points + 1))]
    stretches = ((end, readings[start:end]) for start, end in pairwise(ends))
    return tuple(
        (end, fmean(values)) for end, values in stretches if all(abs(v) < 1e100 for v in values)
    )

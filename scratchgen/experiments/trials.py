"""One training run of a project, and how it ended."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean
from typing import Literal, TypeAlias

from scratchgen.runtime import Console, Player, RunOptions, RunTimeout
from scratchgen.runtime.run import KEPT_LIMIT
from scratchgen.scratch.cast import parse_number, to_text
from scratchgen.scratch.sb3.archive import read_archive
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import RunError

Status: TypeAlias = Literal["finished", "diverged", "timed out", "failed"]
Curve: TypeAlias = tuple[tuple[float, float], ...]  # how many values so far, and the value there

_CURVE_POINTS = 100
_ROUNDING = 1e-9  # a loss that has not moved can still differ by this much


@dataclass(frozen=True)
class Measure:
    score: str  # the variable whose last value counts
    progress: str  # the variable that shows how training goes
    higher: bool = False
    must_improve: bool = False  # it cannot stand still unless training has broken down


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
    player = Player(read_archive(trial.project))
    options = replace(trial.options, watch=(measure.score, measure.progress), seed=trial.seed)
    stopped: RunError | None = None
    try:
        player.run(options, Console(say=lambda _: None))
    except RunError as error:
        stopped = error
    assert player.last_run is not None
    scores, progress = (player.last_run.history[name] for name in options.watch)
    readings = _readings(progress)
    score = _number(scores[-1]) if scores else None
    status: Status
    if isinstance(stopped, RunTimeout):
        status, reason, score = "timed out", f"it needed more than {options.timeout:g} s", None
    elif stopped:
        status, reason, score = "failed", str(stopped).rstrip("."), None
    elif score is None:
        status, reason = "failed", f"'{measure.score}' was never set to a number"
    else:
        first = readings[0] if readings and len(progress) < KEPT_LIMIT else None
        reason = _divergence(measure, first, score, player)
        if first and measure.score != measure.progress and 2 * readings[-1] < first < score:
            reason += ". It learnt its training lines by heart: use more lines, or fewer --steps"
        status = "diverged" if reason else "finished"
    notes, seconds = tuple(player.last_run.notes), time.process_time() - began
    return Outcome(
        trial.activation, trial.seed, status, score, reason, _curve(readings), notes, seconds
    )


def _number(value: Value) -> float | None:
    if isinstance(value, str):
        return math.nan if value == "NaN" else parse_number(value) if value.strip() else None
    return float(value)


def _readings(history: Iterable[Value]) -> list[float]:
    """A variable's values, less the 0 that it starts from. Of a running total, only the totals."""
    numbers = [number for number in map(_number, history) if number is not None]
    if numbers[:1] != [0]:
        return numbers
    totals = [before for before, after in pairwise([*numbers, 0]) if before and not after]
    return totals if len(totals) > 1 else [number for number in numbers if number]


def _divergence(measure: Measure, first: float | None, score: float, player: Player) -> str:
    if not math.isfinite(score):
        return f"it ended at {to_text(score)}"
    # Scratch turns NaN into 0, so a model that has blown up can report a fine loss.
    # Minus Infinity is let be: it is how attention is usually masked.
    for target in player.targets:
        for name, items in target.lists.items():
            if any(isinstance(item, float) and not item < math.inf for item in items):
                return f"the list '{name}' holds Infinity or NaN"
    if first is not None:
        gain = score - first if measure.higher else first - score
        if gain < (_ROUNDING if measure.must_improve else 0):
            return f"it began at {first:.4g} and ended at {score:.4g}"
    return ""


def _curve(readings: Sequence[float]) -> Curve:
    points = min(len(readings), _CURVE_POINTS)
    ends = [0, *(len(readings) * n // points for n in range(1, points + 1))]
    stretches = ((end, readings[start:end]) for start, end in pairwise(ends))
    return tuple(
        (end, fmean(values)) for end, values in stretches if all(abs(v) < 1e100 for v in values)
    )

"""A comparison as a table, as JSON and as a page."""

import math
from collections.abc import Callable
from dataclasses import asdict

from scratchgen.experiments.reports import charts
from scratchgen.experiments.results.comparison import Comparison, Standing
from scratchgen.experiments.results.intervals import CONFIDENCE, Difference
from scratchgen.experiments.training.endings import SCORED
from scratchgen.experiments.training.trials import Outcome
from scratchgen.support.phrases import counted
from scratchgen.support.templating import rendered


def as_table(comparison: Comparison) -> list[tuple[str, ...]]:
    """The headings, and a row for each activation."""
    form = _format(comparison)

    def gap(difference: Difference | None) -> str:
        if difference is None:
            return ""
        plus_minus = "" if difference.margin is None else f" +/- {difference.margin:{form}}"
        return f"{difference.mean:+{form}}{plus_minus}"

    columns: dict[str, Callable[[Standing], str]] = {
        "rank": lambda each: "control" if each.contender.is_control else str(each.rank or ""),
        "activation": lambda each: each.contender.label,
        "score": lambda each: _score(each.score, each.status, form),
        "spread": lambda each: _number(each.spread, form),
        "against best": lambda each: "" if each.contender.is_control else gap(each.against_best),
        "against control": lambda each: gap(each.against_control),
        "accuracy": lambda each: _number(each.accuracy, ".1%"),
        "rate": lambda each: _number(each.learning_rate, ".3g"),
        "blocks": lambda each: (
            f"{each.contender.forward_blocks:.1f} + {each.contender.backward_blocks:.1f}"
        ),
    }
    if not comparison.measure.accuracy:
        del columns["accuracy"]
    if not comparison.rate_runs:
        del columns["rate"]
    rows = (tuple(cell(each) for cell in columns.values()) for each in comparison.standings)
    return [tuple(columns), *rows]


def legend(comparison: Comparison) -> str:
    others = counted(len(comparison.rate_seeds), "other seed")
    return (
        f"Scores are means over {counted(len(comparison.paired_seeds), 'seed')}, and the spread "
        f"is their standard deviation. Differences are paired by seed, with {CONFIDENCE:.0%} "
        "confidence intervals, widened for the number of comparisons. Activations share a rank "
        "unless one is detectably better. "
        + f"Each rate is the learning rate that did best on {others}. " * bool(comparison.rate_runs)
        + "Blocks are those run for each value, forward + backward."
    )


def as_json(comparison: Comparison) -> dict[str, object]:
    return {
        "subject": comparison.subject,
        "measure": comparison.measure.score,
        "held_out": comparison.held_out,
        "higher_is_better": comparison.measure.higher,
        "complete": comparison.is_complete,
        "seeds": list(comparison.seeds),
        "paired_seeds": comparison.paired_seeds,
        "confidence": CONFIDENCE,
        "activations": [_standing_json(each) for each in comparison.standings],
        "differences": [
            asdict(each) | {"interval": each.interval, "detectable": each.is_detectable}
            for each in comparison.differences
        ],
        "verdict": comparison.verdict,
        "notes": list(comparison.notes),
        "runs": [run_json(run) for run in comparison.runs],
        "rate_seeds": comparison.rate_seeds,
        "rate_runs": [run_json(run, "curve") for run in comparison.rate_runs],
    }


def run_json(run: Outcome, *left_out: str) -> dict[str, object]:
    return {k: v for k, v in asdict(run).items() if k not in ("notes", "cpu_seconds", *left_out)}


def as_html(comparison: Comparison) -> str:
    """One file, which loads nothing else."""
    return rendered("comparison.html", **page_values(comparison))


def page_values(comparison: Comparison) -> dict[str, object]:
    form = _format(comparison)
    cells = {
        (run.activation, run.seed): _score(
            run.score if run.status in SCORED else None, run.status, form
        )
        for run in comparison.runs
    }
    return {
        "comparison": comparison,
        "table": as_table(comparison),
        "legend": legend(comparison),
        "cells": cells,
        "curves": charts.curves(comparison),
        "gaps": charts.gaps(comparison),
        "intervals": charts.intervals(comparison),
        "credits": list(dict.fromkeys(c for each in comparison.contenders for c in each.credits)),
    }


def _number(value: float | None, form: str) -> str:
    return "" if value is None else f"{value:{form}}"


def _score(score: float | None, status: str, form: str) -> str:
    if score is None:
        return status
    return f"{score:{form}}" + f" ({status})" * (status != "finished")


def _standing_json(standing: Standing) -> dict[str, object]:
    contender = standing.contender
    return {
        "activation": contender.label,
        "formula": contender.formula,
        "control": contender.is_control,
        "status": standing.status,
        "rank": standing.rank,
        "score": standing.score,
        "spread": standing.spread,
        "accuracy": standing.accuracy,
        "learning_rate": standing.learning_rate,
        "blocks_per_value": {
            "forward": contender.forward_blocks,
            "backward": contender.backward_blocks,
        },
    }


def _format(comparison: Comparison) -> str:
    """The same places for all, so that they line up: five digits of the largest score, and at
    least two of the smallest."""
    sizes = [abs(each.score) for each in comparison.standings if each.score] or [1]
    if min(sizes) < 1e-4 or max(sizes) > 1e9:
        return ".4g"
    least, most = (math.floor(math.log10(size)) for size in (min(sizes), max(sizes)))
    return f".{max(4 - most, 1 - least, 0)}f"

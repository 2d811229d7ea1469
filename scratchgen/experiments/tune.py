"""`tune`: search an activation's parameters, and test the winner on fresh seeds."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from scratchgen.experiments.models import Model, ProjectModel, built_in_model
from scratchgen.experiments.parameter_search import ParameterSearch
from scratchgen.experiments.reports import tuning_report
from scratchgen.experiments.reports.act_file import act_text
from scratchgen.experiments.results.tuning import Range, Tuning, settings_text
from scratchgen.experiments.seeded_runs import Contest
from scratchgen.experiments.training.workers import Progress, Workers
from scratchgen.formula import lookup
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Spec
from scratchgen.networks.gpt.settings import GptSettings
from scratchgen.networks.limits import require_whole
from scratchgen.networks.net.settings import NetSettings
from scratchgen.runtime import RunOptions
from scratchgen.support.errors import InputError, RunError
from scratchgen.support.files import FileName, OutputFile

# {"k": (0.1, 10)}, or as it is typed: "k=0.1:10".
Vary: TypeAlias = Mapping[str, tuple[float, float]] | Iterable[str]

TRIALS, SEEDS = 60, 20
_MOST_TRIALS = 2000
_LARGEST = 1e100


def tune(
    spec: Spec,
    vary: Vary,
    *,
    text: FileName | None = None,
    task: str | None = None,
    data: FileName | None = None,
    label: str | int | None = None,
    settings: GptSettings | NetSettings | None = None,
    trials: int = TRIALS,
    seeds: int = SEEDS,
    first_seed: int = 0,
    timeout: float | None = None,
    out: FileName | None = None,
    report: FileName | None = None,
    force: bool = False,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Tuning:
    """Tune on the transformer, or for a `task` or `data` on the classifier.

    `out` is an `.act` file. `report` is a page, by default beside it. Ctrl-C gives the best so far.
    """
    model = built_in_model(
        text=text, task=task, data=data, label=label, settings=settings, timeout=timeout
    )
    return tune_on(
        model, spec, vary, trials, seeds, first_seed, out, report, force, workers, progress
    )


def tune_project(
    project: FileName,
    watch: str,
    spec: Spec,
    vary: Vary,
    *,
    higher: bool = False,
    options: RunOptions | None = None,
    blocks: Sequence[str] = (),
    backward: Sequence[str] = (),
    forward_only: bool = False,
    trials: int = TRIALS,
    seeds: int = SEEDS,
    first_seed: int = 0,
    out: FileName | None = None,
    report: FileName | None = None,
    force: bool = False,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Tuning:
    """As `tune`, with the activation swapped into a project. `watch` holds the score."""
    model = ProjectModel(project, watch, higher, options, blocks, backward, forward_only)
    return tune_on(
        model, spec, vary, trials, seeds, first_seed, out, report, force, workers, progress
    )


def tune_on(
    model: Model,
    spec: Spec,
    vary: Vary,
    trials: int,
    seeds: int,
    first_seed: int,
    out: FileName | None,
    report: FileName | None,
    force: bool,
    workers: int | None,
    progress: Progress | None,
) -> Tuning:
    require_whole("--trials", trials, 1, _MOST_TRIALS)
    start, contest = lookup.activation(spec), Contest(model, seeds, first_seed)
    ranges = _ranges(start, vary)
    recipe = ["tune", start.formula, *(each.name for each in ranges)]
    outputs: dict[OutputFile, Callable[[Tuning], str]] = {}
    if out is not None:
        outputs[OutputFile(out, [".act"], force=force, recipe=recipe)] = act_text
    if (page := report_path(out, report)) is not None:
        output = OutputFile(page, [".html", ".htm"], force=force, recipe=recipe)
        outputs[output] = tuning_report.as_html
    search, stopped = ParameterSearch(model, start, ranges, trials, first_seed), ""
    try:
        with Workers(workers, progress) as pool:
            pool.expect(search.expected_runs + 2 * contest.runs_for_each)
            _search_and_test(start, search, contest, pool)
    except KeyboardInterrupt:
        stopped = "The tuning was interrupted."
    except (RunError, InputError) as error:
        if not search.candidates:
            raise
        stopped = str(error)
    test = contest.comparison(stopped)
    tuning = Tuning(start, ranges, search.best, search.candidates, search.runs, test)
    if tuning.has_scores:  # earlier files are worth more than empty ones
        for output, text in outputs.items():
            try:
                output.write(text(tuning).encode())
            except InputError as error:  # such as a full disk, which must not cost the result too
                tuning = replace(tuning, unwritten=str(error))
    return tuning


def report_path(out: FileName | None, report: FileName | None) -> FileName | None:
    return Path(out).with_suffix(".html") if report is None and out is not None else report


def _search_and_test(
    start: Activation, search: ParameterSearch, contest: Contest, workers: Workers
) -> None:
    def label(settings: Mapping[str, float]) -> str:
        return f"{start.name}({settings_text(settings)})"

    first = search.best
    contest.enter({label(first): start}, workers, control=label(first))
    search.run(contest.rates[label(first)], workers)
    if (best := search.best) != first:
        contest.enter({label(best): start.with_settings(**best)}, workers, control=label(first))
    else:
        workers.expect(-contest.runs_for_each)
    if any(each.score is not None for each in search.candidates):
        contest.score(workers)


def _ranges(activation: Activation, vary: Vary) -> list[Range]:
    if isinstance(vary, Mapping):
        ranges = [Range(name, float(low), float(high)) for name, (low, high) in vary.items()]
    else:
        ranges = [_typed_range(each) for each in ([vary] if isinstance(vary, str) else vary)]
    if not activation.parameters:
        raise InputError(
            f"{activation.name} has no parameter to tune. Give it one, as in "
            '"f(x, a=1) = x * sigmoid(a*x)".'
        )
    if not ranges:
        raise InputError(
            f"Say what to search with --vary NAME=LOW:HIGH. For {activation.name}, "
            f"{activation.definition.parameters_phrase}."
        )
    for each in ranges:
        if each.name not in activation.parameters:
            raise InputError(activation.definition.no_such_parameter(each.name))
        if [other.name for other in ranges].count(each.name) > 1:
            raise InputError(f"--vary names '{each.name}' twice. Give it one range.")
        if not -_LARGEST < each.low < each.high < _LARGEST or math.isclose(each.low, each.high):
            raise InputError(f"The range of '{each.name}' needs two numbers, the lower one first.")
    return ranges


def _typed_range(typed: str) -> Range:
    name, _, ends = (part.strip() for part in typed.partition("="))
    low, _, high = (part.strip() for part in ends.partition(":"))
    if not (name and low and high) or ":" in high:
        raise InputError(f"--vary needs NAME=LOW:HIGH, as in k=0.1:10, not '{typed}'.")
    return Range(name, lookup.number(low), lookup.number(high))

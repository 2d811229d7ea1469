"""`compare`: train a model with each activation and seed."""

from collections.abc import Sequence
from dataclasses import replace

from scratchgen.experiments.contenders import labelled
from scratchgen.experiments.models import Model, ProjectModel, built_in_model
from scratchgen.experiments.reports import comparison_report as report
from scratchgen.experiments.results.comparison import Comparison
from scratchgen.experiments.seeded_runs import Contest
from scratchgen.experiments.training.workers import Progress, Workers
from scratchgen.formula import lookup
from scratchgen.formula.lookup import Specs
from scratchgen.networks.gpt.settings import GptSettings
from scratchgen.networks.net.settings import NetSettings
from scratchgen.runtime import RunOptions
from scratchgen.support.errors import InputError, RunError
from scratchgen.support.files import FileName, OutputFile

SEEDS = 5


def compare(
    specs: Specs = (),
    *,
    text: FileName | None = None,
    task: str | None = None,
    data: FileName | None = None,
    label: str | int | None = None,
    settings: GptSettings | NetSettings | None = None,
    seeds: int = SEEDS,
    first_seed: int = 0,
    timeout: float | None = None,
    out: FileName | None = None,
    force: bool = False,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Train the transformer, or for a `task` or `data` the classifier, with each activation.

    Unless `settings` has a learning rate, each gets its own. Ctrl-C gives the runs that have
    ended. `out` is an HTML report.
    """
    model = built_in_model(
        text=text, task=task, data=data, label=label, settings=settings, timeout=timeout
    )
    return compare_on(model, specs, seeds, first_seed, out, force, workers, progress)


def compare_project(
    project: FileName,
    watch: str,
    specs: Specs = (),
    *,
    higher: bool = False,
    options: RunOptions | None = None,
    blocks: Sequence[str] = (),
    backward: Sequence[str] = (),
    forward_only: bool = False,
    seeds: int = SEEDS,
    first_seed: int = 0,
    out: FileName | None = None,
    force: bool = False,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """As `compare`, with each activation swapped into a project. `watch` holds the score."""
    model = ProjectModel(project, watch, higher, options, blocks, backward, forward_only)
    return compare_on(model, specs, seeds, first_seed, out, force, workers, progress)


def compare_on(
    model: Model,
    specs: Specs,
    seeds: int,
    first_seed: int,
    out: FileName | None,
    force: bool,
    workers: int | None,
    progress: Progress | None,
) -> Comparison:
    contest = Contest(model, seeds, first_seed)
    output = None
    if out is not None:
        output = OutputFile(out, [".html", ".htm"], force=force, recipe=["compare"])
    activations, identity = labelled(specs), lookup.activation("identity").definition
    control = next(label for label, each in activations.items() if each.definition is identity)
    stopped = ""
    try:
        with Workers(workers, progress) as pool:
            pool.expect(len(activations) * contest.runs_for_each)
            contest.enter(activations, pool, control)
            contest.score(pool)
    except KeyboardInterrupt:
        stopped = "The comparison was interrupted."
    except RunError as error:
        if not contest.runs:
            raise
        stopped = str(error)
    comparison = contest.comparison(stopped)
    if output and comparison.runs:  # an earlier report is worth more than an empty one
        try:
            output.write(report.as_html(comparison).encode())
        except InputError as error:  # such as a full disk, which must not cost the runs too
            return replace(comparison, unwritten=str(error))
    return comparison

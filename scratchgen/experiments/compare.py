"""`compare`: train a model with each activation and seed."""

from collections.abc import Sequence
from dataclasses import replace

from scratchgen.experiments import report
from scratchgen.experiments.contenders import contender, labelled
from scratchgen.experiments.learning_rates import RateSearch
from scratchgen.experiments.models import Model, ProjectModel, built_in_model
from scratchgen.experiments.ranking import Comparison, Contender
from scratchgen.experiments.trials import Outcome
from scratchgen.experiments.workers import Progress, Workers
from scratchgen.formula.lookup import Specs
from scratchgen.networks.gpt.settings import GptSettings
from scratchgen.networks.limits import SEED_LIMIT, require_whole
from scratchgen.networks.net.settings import NetSettings
from scratchgen.runtime import RunOptions
from scratchgen.support.errors import InputError, RunError
from scratchgen.support.files import FileName, OutputFile

SEEDS = 5
_MOST_SEEDS = 1000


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
    model = ProjectModel(
        project,
        watch,
        higher=higher,
        options=options,
        blocks=blocks,
        backward=backward,
        forward_only=forward_only,
    )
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
    scoring, search = checked_seeds(seeds, first_seed), RateSearch(model, first_seed)
    output = None
    if out is not None:
        output = OutputFile(out, [".html", ".htm"], force=force, recipe=["compare"])
    activations = labelled(specs)
    entered: list[Contender] = []
    runs: list[Outcome] = []
    stopped = ""
    try:
        with Workers(workers, progress) as pool:
            pool.expect(len(activations) * (search.runs_for_each + seeds))
            projects = {label: model.project(each) for label, each in activations.items()}
            entered = [contender(label, each) for label, each in activations.items()]
            rates = search.choose(projects, pool)
            # Seed by seed, so that a comparison that is cut short still has whole pairs.
            trials = [
                model.trial(label, project, seed, rates[label])
                for seed in scoring
                for label, project in projects.items()
            ]
            pool.run(trials, runs)
    except KeyboardInterrupt:
        stopped = "The comparison was interrupted."
    except RunError as error:
        if not runs:
            raise
        stopped = str(error)
    notes = list(dict.fromkeys([*model.notes, *(note for run in runs for note in run.notes)]))
    comparison = Comparison(
        model.subject, model.measure, entered, scoring, runs, search.runs, notes, stopped
    )
    if output and runs:  # an earlier report is worth more than an empty one
        try:
            output.write(report.as_html(comparison).encode())
        except InputError as error:  # such as a full disk, which must not cost the runs too
            return replace(comparison, unwritten=str(error))
    return comparison


def checked_seeds(count: int, first: int) -> range:
    require_whole("--seeds", count, 1, _MOST_SEEDS)
    require_whole("--seed", first, 0, SEED_LIMIT - count + 1)
    return range(first, first + count)

"""What `compare` and `tune` share: the choice of a model, the workers and the progress bar."""

import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from scratchgen.cli import common
from scratchgen.cli.net_options import EXAMPLE_OPTIONS, NETWORK_OPTIONS
from scratchgen.cli.run_options import run_options
from scratchgen.cli.transformer_options import SHAPE_OPTIONS
from scratchgen.experiments.models import ClassifierModel, Model, ProjectModel, TransformerModel
from scratchgen.experiments.training.workers import Progress
from scratchgen.networks.gpt.settings import GptSettings
from scratchgen.networks.net.settings import NetSettings
from scratchgen.runtime import RunOptions
from scratchgen.support.phrases import listing

workers_option = click.option(
    "--workers", metavar="N", type=int, help="Runs at a time. [one for each core]"
)
_OPTIONS = (
    click.option(
        "--steps",
        metavar="N",
        type=int,
        help=f"Training steps. [{GptSettings.steps}, or {NetSettings.steps} for a task or data]",
    ),
    click.option(
        "--learning-rate",
        metavar="RATE",
        type=float,
        help="One rate for all. [the best for each, from a small grid]",
    ),
    *EXAMPLE_OPTIONS,
    *NETWORK_OPTIONS,
    *SHAPE_OPTIONS,
    click.option("--project", metavar="PROJECT", help="Train your project, not the transformer."),
    click.option(
        "--higher", is_flag=True, help="A higher value of the --watch variable is better."
    ),
    click.option("--block", "blocks", metavar="NAME", multiple=True, help="As for swap."),
    click.option("--backward", metavar="NAME", multiple=True, help="As for swap."),
    click.option("--forward-only", is_flag=True, help="As for swap."),
)
# Some options of other commands mean something else here.
_HELP = {
    "seed": "The first of the seeds. [0]",
    "watch": "The variable whose last value is the project's score.",
    "task": "Train the classifier of net, on points of two colours.",
    "data": "Train the classifier of net, on this table: one example a row.",
}


def model_options(function: Callable[..., None]) -> Callable[..., None]:
    """The command gets them as `model` and `first_seed`."""

    @functools.wraps(function)
    def gathered(options: RunOptions, **given: Any) -> None:
        model = _model(options, given)
        function(model=model, first_seed=options.seed or 0, **given)

    command = common.with_options(_OPTIONS, run_options(gathered))
    for option in vars(command)["__click_params__"]:
        if option.name in _HELP:
            option.help = _HELP[option.name]
    return command


def _model(options: RunOptions, given: dict[str, Any]) -> Model:
    """Takes its options out of `given`."""

    def take(*names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := given.pop(name)) is not None}

    def refuse(chosen: dict[str, Any], reason: str) -> None:
        if chosen:
            flags = listing([f"--{name.replace('_', '-')}" for name in chosen])
            raise click.UsageError(f"{flags} cannot be used {reason}.")

    training, examples = take("steps", "learning_rate"), take("task", "data")
    network = take("label", "hidden", "optimiser", "weight_scale")
    shape = take("text", "width", "heads", "layers")
    swap = take("higher", "blocks", "backward", "forward_only")
    if (project := given.pop("project")) is not None:
        refuse(training | examples | network | shape, "with --project: use --set and --until")
        if len(options.watch) != 1:
            raise click.UsageError("--project needs one --watch NAME: the variable to score it by.")
        return ProjectModel(project, options.watch[0], options=options, **swap)
    if any(swap.values()) or options != RunOptions(seed=options.seed, timeout=options.timeout):
        raise click.UsageError(
            "--watch, --higher, --block and the options of run need a --project. Only --seed "
            "and --timeout work without one."
        )
    if not examples:
        refuse(network, "on the transformer. Add --task spirals, or --data FILE.csv")
        text = shape.pop("text", None)
        return TransformerModel(text, GptSettings(**shape, **training), options.timeout)
    refuse(shape, "with --task or --data, which train the classifier and not the transformer")
    source = examples.get("task"), examples.get("data"), network.pop("label", None)
    return ClassifierModel(*source, NetSettings(**network, **training), options.timeout)


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn("line"),
        *progress.Progress.get_default_columns(),
        progress.MofNCompleteColumn(),
    )
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, speed_estimate_period=3600
    ) as bar:
        task = bar.add_task("Training", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)

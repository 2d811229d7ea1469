"""`scratchgen compare`."""

import functools
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

import click

from scratchgen.cli import common
from scratchgen.cli.run_options import run_options
from scratchgen.cli.transformer_options import transformer_options
from scratchgen.experiments import report
from scratchgen.experiments.compare import SEEDS, Progress, compare, compare_project
from scratchgen.experiments.ranking import Comparison
from scratchgen.networks.gpt.project import DEFAULTS
from scratchgen.networks.gpt.settings import GptSettings
from scratchgen.runtime import RunOptions
from scratchgen.support.errors import RunError


@click.command("compare", cls=common.TakesFormulas)
@click.argument("specs", metavar="[ACTIVATION]...", nargs=-1)
@click.option("--seeds", metavar="N", default=SEEDS, help=f"Runs for each activation. [{SEEDS}]")
@click.option("-o", "--output", metavar="REPORT.html", help="Write a page with the loss curves.")
@click.option("--force", is_flag=True, help="Replace REPORT.html if it already exists.")
@common.json_option
@click.option("--workers", metavar="N", type=int, help="Runs at a time. [one for each core]")
@transformer_options
@click.option("--project", metavar="PROJECT", help="Train your project, not the transformer.")
@click.option("--higher", is_flag=True, help="A higher value of the --watch variable is better.")
@click.option("--block", "blocks", metavar="NAME", multiple=True, help="As for swap.")
@click.option("--backward", metavar="NAME", multiple=True, help="As for swap.")
@click.option("--forward-only", is_flag=True, help="As for swap.")
@run_options
def command(
    specs: tuple[str, ...],
    seeds: int,
    output: str | None,
    force: bool,
    as_json: bool,
    workers: int | None,
    text: str | None,
    settings: GptSettings | None,
    project: str | None,
    higher: bool,
    blocks: tuple[str, ...],
    backward: tuple[str, ...],
    forward_only: bool,
    options: RunOptions,
) -> None:
    """Train with each ACTIVATION, and rank them beside a control that has none.

    With no ACTIVATION, it tries remoid, relu, leaky_relu, gelu and silu, which takes a minute
    or more. It trains the transformer of the gpt command or, with --project, your own project,
    whose score is the last value of the --watch variable. Ctrl-C keeps the runs that have ended.

    \b
    Examples:
      scratchgen compare -o report.html
      scratchgen compare "remoid(k=0.5)" "remoid(k=0.9)" --seeds 10
      scratchgen compare relu gelu --project net.sb3 --watch loss --until "epoch>=4"
    """
    if project is None:
        plain = RunOptions(seed=options.seed, timeout=options.timeout)
        if higher or blocks or backward or forward_only or options != plain:
            raise click.UsageError(
                "--watch, --higher, --block and the options of run need a --project. Only --seed "
                "and --timeout work without one."
            )
        train = functools.partial(
            compare, text=text, settings=settings or DEFAULTS, timeout=options.timeout
        )
    elif text is not None or settings:
        raise click.UsageError(
            "--text, --steps, --width, --heads, --layers and --learning-rate are for the "
            "transformer. With --project, use --set and --until."
        )
    elif len(options.watch) != 1:
        raise click.UsageError("--project needs one --watch NAME: the variable to score it by.")
    else:
        train = functools.partial(
            compare_project,
            project,
            options.watch[0],
            higher=higher,
            options=options,
            blocks=blocks,
            backward=backward,
            forward_only=forward_only,
        )
    with _progress_bar() as progress:
        comparison = train(
            specs,
            seeds=seeds,
            first_seed=options.seed or 0,
            out=output,
            force=force,
            workers=workers,
            progress=progress,
        )
    if as_json:
        common.print_json(report.as_json(comparison))
    else:
        _print(comparison)
    seconds = sum(run.cpu_seconds for run in comparison.runs)
    click.echo(f"{len(comparison.runs)} runs took {seconds:,.0f} s of processor time.", err=True)
    if comparison.unwritten:
        raise RunError(comparison.unwritten)
    if output and comparison.runs:
        click.echo(f"Wrote {output}", err=True)
    if not comparison.is_complete:
        raise RunError(comparison.stopped or "Some runs could not finish.")


# Two of the options of run mean more here.
_HELP = {
    "seed": "The first of the seeds. [0]",
    "watch": "The variable whose last value is the project's score.",
}
for _option in command.params:
    if isinstance(_option, click.Option) and _option.name in _HELP:
        _option.help = _HELP[_option.name]


def _print(comparison: Comparison) -> None:
    click.echo(textwrap.fill(comparison.subject, 79) + "\n")
    common.print_columns([report.HEADINGS, *report.as_rows(comparison)])
    click.echo("\n" + textwrap.fill(report.legend(comparison), 79) + "\n")
    for line in comparison.verdict:
        click.echo(line)
    for note in comparison.notes:
        common.note(note)


@contextmanager
def _progress_bar() -> Iterator[Progress | None]:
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

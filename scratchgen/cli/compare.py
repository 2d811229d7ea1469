"""`scratchgen compare`."""

import textwrap

import click

from scratchgen.cli import common
from scratchgen.cli.experiment_options import model_options, progress_bar, workers_option
from scratchgen.experiments.compare import SEEDS, compare_on
from scratchgen.experiments.models import Model
from scratchgen.experiments.reports import comparison_report as report
from scratchgen.experiments.results.comparison import Comparison
from scratchgen.support.errors import RunError


@click.command("compare", cls=common.TakesFormulas)
@click.argument("specs", metavar="[ACTIVATION]...", nargs=-1)
@click.option("--seeds", metavar="N", default=SEEDS, help=f"Runs for each activation. [{SEEDS}]")
@click.option("-o", "--output", metavar="REPORT.html", help="Write a page with the loss curves.")
@click.option("--force", is_flag=True, help="Replace REPORT.html if it already exists.")
@common.json_option
@workers_option
@model_options
def command(
    specs: tuple[str, ...],
    seeds: int,
    output: str | None,
    force: bool,
    as_json: bool,
    workers: int | None,
    model: Model,
    first_seed: int,
) -> None:
    """Train with each ACTIVATION, and rank them beside a control that has none.

    With no ACTIVATION, it tries remoid, relu, leaky_relu, gelu and silu. It trains the transformer
    of gpt, or with --task or --data the classifier of net. Unless you give a learning rate, each
    activation gets the one that suits it. With --project it trains your own project, whose score
    is the last value of the --watch variable. Ctrl-C keeps the runs that have ended.

    \b
    Examples:
      scratchgen compare --task spirals -o report.html
      scratchgen compare "remoid(k=0.5)" "remoid(k=0.9)" --seeds 10
      scratchgen compare relu gelu --project net.sb3 --watch loss --until "epoch>=4"
    """
    with progress_bar() as progress:
        comparison = compare_on(model, specs, seeds, first_seed, output, force, workers, progress)
    if as_json:
        common.print_json(report.as_json(comparison))
    else:
        _print(comparison)
    runs = [*comparison.rate_runs, *comparison.runs]
    seconds = sum(run.cpu_seconds for run in runs)
    click.echo(f"{len(runs)} runs took {seconds:,.0f} s of processor time.", err=True)
    if comparison.unwritten:
        raise RunError(comparison.unwritten)
    if output and comparison.runs:
        click.echo(f"Wrote {output}", err=True)
    if not comparison.is_complete:
        raise RunError(comparison.stopped or "Some runs could not finish.")


def _print(comparison: Comparison) -> None:
    click.echo(textwrap.fill(comparison.subject, 79) + "\n")
    common.print_columns(report.as_table(comparison))
    click.echo("\n" + textwrap.fill(report.legend(comparison), 79) + "\n")
    for line in comparison.verdict:
        click.echo(line)
    for note in comparison.notes:
        common.note(note)

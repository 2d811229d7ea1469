"""`scratchgen tune`."""

import textwrap

import click

from scratchgen.cli import common
from scratchgen.cli.experiment_options import model_options, progress_bar, workers_option
from scratchgen.experiments.models import Model
from scratchgen.experiments.reports import tuning_report
from scratchgen.experiments.results.tuning import Tuning
from scratchgen.experiments.tune import SEEDS, TRIALS, report_path, tune_on
from scratchgen.support.errors import RunError
from scratchgen.support.phrases import listing


@click.command("tune", cls=common.TakesFormulas)
@click.argument("spec", metavar="ACTIVATION")
@click.argument("more", metavar="--vary NAME=LOW:HIGH...", nargs=-1)
@click.option(
    "--vary",
    metavar="NAME=LOW:HIGH",
    multiple=True,
    help="A parameter to search, and its range. Can be repeated.",
)
@click.option("--trials", metavar="N", default=TRIALS, help=f"Settings to try. [{TRIALS}]")
@click.option(
    "--seeds", metavar="N", default=SEEDS, help=f"Fresh seeds to test the winner on. [{SEEDS}]"
)
@click.option("-o", "--output", metavar="BEST.act", help="Write the winner, and a report.")
@click.option("--report", metavar="REPORT.html", help="Where the report goes. [BEST.html]")
@click.option("--force", is_flag=True, help="Replace those files if they already exist.")
@common.json_option
@workers_option
@model_options
def command(
    spec: str,
    more: tuple[str, ...],
    vary: tuple[str, ...],
    trials: int,
    seeds: int,
    output: str | None,
    report: str | None,
    force: bool,
    as_json: bool,
    workers: int | None,
    model: Model,
    first_seed: int,
) -> None:
    """Search for the best parameters of ACTIVATION, and test them on fresh seeds.

    It trains what compare would: the transformer, the classifier with --task or --data, or your
    own --project. Ctrl-C keeps the best so far.

    \b
    Examples:
      scratchgen tune remoid --vary k=0.1:10 --vary leak=0:0.3 --task spirals -o best.act
      scratchgen tune "f(x, a=1) = x*sigmoid(a*x)" --vary a=0.5:4 --project net.sb3 --watch loss
    """
    if stray := next((each for each in more if ":" not in each), None):
        raise click.UsageError(f"Got an extra argument ({stray}), and tune takes one activation.")
    with progress_bar() as progress:
        files = output, report, force
        tuning = tune_on(
            model, spec, [*vary, *more], trials, seeds, first_seed, *files, workers, progress
        )
    if as_json:
        common.print_json(tuning_report.as_json(tuning))
    else:
        _print(tuning)
    if tuning.unwritten:
        raise RunError(tuning.unwritten)
    written = [str(each) for each in (output, report_path(output, report)) if each]
    if written and tuning.has_scores:
        click.echo(f"Wrote {listing(written)}", err=True)
    if not tuning.is_complete:
        raise RunError(tuning.test.stopped or "Some runs could not finish.")


def _print(tuning: Tuning) -> None:
    click.echo(textwrap.fill(tuning.test.subject, 79) + "\n")
    if tuning.test.runs:
        common.print_columns(tuning_report.as_table(tuning))
        click.echo("\n" + textwrap.fill(tuning_report.legend(tuning), 79) + "\n")
    for line in tuning.verdict:
        click.echo(line)
    for note in tuning.test.notes:
        common.note(note)

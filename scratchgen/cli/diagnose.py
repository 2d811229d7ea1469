"""`scratchgen diagnose`."""

from pathlib import Path

import click

from scratchgen.cli import common
from scratchgen.cli.run_options import run_options
from scratchgen.diagnosis.diagnose import Diagnosis, diagnose
from scratchgen.diagnosis.report import report_html
from scratchgen.runtime import Console, RunOptions
from scratchgen.scratch.cast import to_text
from scratchgen.support.files import OutputFile

_SHARES_SHOWN = 8


@click.command("diagnose")
@click.argument("project", type=click.Path(path_type=Path))
@click.option("--loss", metavar="NAME", help="The variable or list that holds the loss.")
@run_options
@click.option(
    "-o",
    "--output",
    metavar="REPORT.html",
    help="Write a page with pictures of the blocks at fault.",
)
@click.option("--force", is_flag=True, help="Replace REPORT.html if it exists.")
@common.json_option
def command(
    project: Path,
    loss: str | None,
    options: RunOptions,
    output: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Watch a few steps of PROJECT's training, and say whether it learns rightly.

    It finds the weights and the loss by itself, and changes nothing. The exit status is 1 if a
    weight is updated wrongly or never.

    \b
    Examples:
      scratchgen diagnose mine.sb3
      scratchgen diagnose mine.sb3 --key t -o report.html
    """
    recipe = ["diagnose", project.name]
    page = None if output is None else OutputFile(output, [".html"], force=force, recipe=recipe)
    console = Console(
        say=lambda _: None,
        watch=lambda name, value: click.echo(f"{name} = {to_text(value)}", err=True),
        note=common.note,
    )
    found = diagnose(project, options, loss=loss, console=console)
    if page:
        page.write(report_html(found, project.name).encode(errors="replace"))
    if as_json:
        common.print_json(found.as_json())
    else:
        _print(found)
    if not found.weights:
        common.note(
            "Start the training with --key, --click, --broadcast or --call. Give it data with "
            "--list, --set or --answer."
        )
    if page:
        click.echo(f"Wrote {page.path}. Open it in a browser.", err=True)
    if found.has_fault:
        raise SystemExit(1)


def _print(found: Diagnosis) -> None:
    if found.steps:
        click.echo(" ".join([found.summary, *found.notes]) + "\n")
    if found.weights:
        rows = [(w.sprite, w.name, f"{w.count:,}", w.verdict) for w in found.weights]
        common.print_columns([("Sprite", "List or variable", "Weights", "Updates"), *rows])
        click.echo()
    if shares := found.shares[:_SHARES_SHOWN]:
        costs = [(s.sprite, s.script_name, f"{s.blocks:,}", f"{s.share:.1%}") for s in shares]
        common.print_columns([("Sprite", "Script", "Blocks in a step", "Share"), *costs])
        click.echo()
    click.echo(found.headline)
    for number, problem in enumerate(found.problems, 1):
        click.echo(f"\n{number}. {problem.summary}\n   {problem.advice}")
        for place, spot in enumerate(problem.spots):
            click.echo(f"   {'See also' if place else 'Look at'} {spot.where}:\n     {spot.words}")

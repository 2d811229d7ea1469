"""`scratchgen handout`."""

from typing import Literal

import click

from scratchgen.cli import common
from scratchgen.formula.lookup import Span, catalogue_names


@click.command("handout", cls=common.TakesFormulas)
@click.argument("specs", metavar="ACTIVATION...", nargs=-1)
@click.option("-o", "--out", required=True, metavar="OUT", help="An .html or .pdf file.")
@click.option(
    "--lesson",
    type=click.Choice(["blocks", "compare", "network"], case_sensitive=False),
    help="Build each activation, compare them on one sheet, or train a network with them.",
)
@click.option("--answers", is_flag=True, help="Make the teacher's copy, with answers and notes.")
@click.option("--large-print", is_flag=True, help="Set it in 16-point type.")
@click.option(
    "--seed",
    type=click.IntRange(0, 10**9),
    default=1,
    metavar="N",
    help="Another set of exercises.",
)
@click.option("--title", help="A line above each lesson, such as the name of your class.")
@click.option(
    "--paper",
    type=click.Choice(["a4", "letter"], case_sensitive=False),
    help="The size of the pages. A PDF is on A4 unless you choose.",
)
@click.option("--all", "everything", is_flag=True, help="Add the whole catalogue.")
@common.name_option
@common.range_option
@common.force_option
def command(
    specs: tuple[str, ...],
    out: str,
    lesson: Literal["blocks", "compare", "network"] | None,
    answers: bool,
    large_print: bool,
    seed: int,
    title: str | None,
    paper: Literal["a4", "letter"] | None,
    everything: bool,
    name: str | None,
    span: Span | None,
    force: bool,
) -> None:
    """Make a printable lesson on an ACTIVATION, with pictures of its blocks and exercises.

    Several activations get one sheet that compares them. A PDF needs Chrome, Edge or Chromium.

    \b
    Examples:
      scratchgen handout remoid -o remoid.pdf
      scratchgen handout remoid --answers -o answers.pdf
      scratchgen handout relu "x*tanh(x)" --seed 2 -o both.html
      scratchgen handout --lesson network -o learn.pdf
    """
    wanted = [*(catalogue_names() if everything else ()), *specs]
    if not wanted and lesson != "network":
        raise click.UsageError("Name an ACTIVATION for the lesson, or add --all.")
    from scratchgen.classroom.handout.make_handout import handout  # --help need not wait for it

    path = handout(
        wanted,
        out,
        lesson=lesson,
        answers=answers,
        large_print=large_print,
        seed=seed,
        title=title,
        paper=paper,
        name=name,
        span=span,
        force=force,
        progress=lambda chosen: common.progress(chosen, "Preparing"),
    )
    copy = "teacher's" if answers else "pupil's"
    click.echo(f"Wrote {path}: the {copy} copy, with exercise set {seed}.")

"""`scratchgen plot`."""

import click

from scratchgen.cli import common
from scratchgen.formula.lookup import Span, catalogue_names


@click.command("plot", cls=common.TakesFormulas)
@click.argument("specs", metavar="ACTIVATION...", nargs=-1)
@click.option("-o", "--out", required=True, metavar="OUT", help="An .svg, .png or .pdf file.")
@click.option("--all", "everything", is_flag=True, help="Draw the whole catalogue.")
@click.option(
    "--range", "span", type=(float, float), metavar="LOW HIGH", help="The inputs to draw."
)
@click.option("--blank", is_flag=True, help="Draw only the axes and the grid, to sketch on.")
@common.name_option
@common.force_option
def command(
    specs: tuple[str, ...],
    out: str,
    everything: bool,
    span: Span | None,
    blank: bool,
    name: str | None,
    force: bool,
) -> None:
    """Draw activations and their derivatives, which are dashed.

    Up to eight are overlaid. More get a panel each.

    \b
    Examples:
      scratchgen plot remoid -o remoid.png
      scratchgen plot remoid relu gelu --range -3 3 -o three.svg
    """
    wanted = [*(catalogue_names() if everything else ()), *specs]
    if not wanted:
        raise click.UsageError("Name an ACTIVATION to draw, or add --all.")
    from scratchgen.classroom.plot import plot  # --help need not wait for it

    click.echo(f"Wrote {plot(wanted, out, name=name, span=span, blank=blank, force=force)}.")

"""`scratchgen build`."""

import click

from scratchgen.building.activation_file import build
from scratchgen.cli import common
from scratchgen.formula.lookup import Span, catalogue_names


@click.command("build")
@click.argument("out")
@common.activations_option
@click.option("--all", "everything", is_flag=True, help="Add all the catalogue's activations.")
@common.name_option
@common.range_option
@click.option(
    "--live",
    metavar="NAME[=LOW:HIGH]",
    multiple=True,
    help="Make a parameter a variable, with a slider that the graph follows. Can be repeated.",
)
@common.learn_option
@common.weights_option
@common.force_option
def command(
    out: str,
    specs: tuple[str, ...],
    everything: bool,
    name: str | None,
    span: Span | None,
    live: tuple[str, ...],
    learn: tuple[str, ...],
    weights: tuple[str, ...],
    force: bool,
) -> None:
    """Write activation blocks to OUT: a project (.sb3) or a sprite (.sprite3).

    With no -a, the name of OUT is the activation. The blocks are replayed against the
    mathematics first, and nothing is written if they differ.

    \b
    Examples:
      scratchgen build remoid.sb3
      scratchgen build remoid.sb3 --live k=0.1:2
      scratchgen build mine.sprite3 -a gelu -a "f(x) = x*tanh(x)"
      scratchgen build layers.sb3 -a "dense(inputs=4, outputs=3)" -a softmax
    """
    wanted = [*(catalogue_names() if everything else ()), *specs]
    built = build(
        out,
        wanted,
        name=name,
        span=span,
        live=live,
        learn=learn,
        weights=weights,
        force=force,
        progress=lambda chosen: common.progress(chosen, "Compiling"),
    )
    labels = [activation.label for activation in built.activations]
    held = ", ".join(labels) if len(labels) <= 6 else f"{len(labels)} activations"
    worst = max(report.error for report in built.reports)
    click.echo(f"Wrote {built.path} with {len(built.reports)} blocks for {held}.")
    click.echo(f"They match the mathematics: the worst error is {worst:.2g}.")
    is_project = built.path.suffix.lower() == ".sb3"
    click.echo(common.how_to_open(built.path) + " Click the green flag." * is_project)
    common.warn_of_size(built.document_size)

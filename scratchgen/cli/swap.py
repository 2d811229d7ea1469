"""`scratchgen swap`."""

import click

from scratchgen.cli import common
from scratchgen.cli.run_options import run_options
from scratchgen.edit.finding.catalogue import label
from scratchgen.edit.swap import swap
from scratchgen.formula.lookup import Span
from scratchgen.runtime import RunOptions


@click.command("swap", cls=common.TakesFormulas)
@click.argument("project")
@click.argument("activation")
@common.copy_option
@click.option(
    "--block", "blocks", metavar="NAME", multiple=True, help="Swap this block. Can be repeated."
)
@click.option(
    "--backward", metavar="NAME", multiple=True, help="A block for its derivative. Can be repeated."
)
@click.option(
    "--forward-only", is_flag=True, help="Also swap blocks that are not used for learning."
)
@common.range_option
@common.force_option
@run_options
def command(
    project: str,
    activation: str,
    out: str,
    blocks: tuple[str, ...],
    backward: tuple[str, ...],
    forward_only: bool,
    span: Span | None,
    force: bool,
    options: RunOptions,
) -> None:
    """Copy PROJECT to OUT, with ACTIVATION in place of the one that it has.

    Every hidden layer is changed, forward and backward, and the output layer stays as it is. A few
    steps of training are watched before and after, and if the result is not right, nothing is
    written. The options of 'run' say how to make it train. With --sprite, only that sprite's
    activations are swapped.

    \b
    Examples:
      scratchgen swap mine.sb3 remoid -o new.sb3
      scratchgen swap mine.sb3 gelu --block "squash 1" -o new.sb3
      scratchgen swap mine.sb3 gelu --list data=digits.txt --key t -o new.sb3
    """
    done = swap(
        project,
        activation,
        out,
        blocks=blocks,
        backward=backward,
        sprite=options.sprite,
        options=options,
        forward_only=forward_only,
        span=span,
        force=force,
    )
    new = label(done.activation)
    click.echo(f"Wrote {done.path}. The new blocks were tested against the mathematics.")
    for each in done.changes:
        what = {
            "forward": f"was {each.was}, and is now {new}.",
            "backward": f"now uses the derivative of {new}.",
            "caller": "helps the derivative.",
        }[each.role]
        click.echo(f"  '{each.block}' in '{each.sprite}' {what}")
        for note in each.notes:
            click.echo(f"      It {note}.")
    for each in done.left_alone:
        click.echo(f"  '{each.block}' in '{each.sprite}' is still {each.was}.")
    if done.is_confirmed:
        click.echo("It was trained for a few steps: each update that was right still is.")
    for note in done.notes:
        click.echo(note)
    common.warn_of_size(done.document_size)
    click.echo(common.how_to_open(out))
    if any(each.was not in ("", new) for each in done.changes):
        click.echo("Weights that it learned before suit the old activation, so train it again.")

"""`scratchgen add`."""

from collections.abc import Iterator
from itertools import zip_longest

import click

from scratchgen.cli import common
from scratchgen.compiler.record import Record
from scratchgen.compiler.vectors.record import purpose
from scratchgen.edit.add import Layer, add
from scratchgen.formula.lookup import Span

_Names = tuple[str, ...]


def _list_option(flag: str, name: str, about: str) -> click.Option:
    return click.Option([flag, name], metavar="LIST", multiple=True, help=about)


@click.command(
    "add",
    params=[
        _list_option("--from", "inputs", "Your list that holds a layer's sums."),
        _list_option("--to", "outputs", "Your list for the results. It may be the same one."),
        _list_option("--gradient-from", "incoming", "Your list with the gradient of the results."),
        _list_option("--gradient-to", "outgoing", "Your list for the gradient of the sums."),
    ],
)
@click.argument("project")
@common.activations_option
@click.option("--sprite", metavar="NAME", help="The sprite that gets the blocks, or Stage.")
@common.copy_option
@common.name_option
@common.range_option
@common.learn_option
@common.weights_option
@common.force_option
def command(
    project: str,
    specs: _Names,
    sprite: str | None,
    out: str,
    inputs: _Names,
    outputs: _Names,
    incoming: _Names,
    outgoing: _Names,
    name: str | None,
    span: Span | None,
    learn: _Names,
    weights: _Names,
    force: bool,
) -> None:
    """Copy PROJECT (.sb3 or .sprite3) to OUT, with an activation's blocks added.

    With no -a, the activation is remoid. The four LIST options make the list blocks work on your
    own lists. Give them once for each layer.

    \b
    Examples:
      scratchgen add mine.sb3 -o new.sb3
      scratchgen add mine.sb3 -a gelu --sprite Stage --from dot1 --to act1 -o new.sb3
      scratchgen add mine.sb3 -a softmax --from scores --to chances -o new.sb3
    """
    columns = (inputs, outputs, incoming, outgoing)
    if len({len(each) for each in columns if each}) > 1:
        raise click.UsageError(
            "Give each of --from, --to, --gradient-from and --gradient-to once a layer, or never."
        )
    layers = [Layer(*row) for row in zip_longest(*columns)]
    done = add(
        project,
        specs,
        out,
        sprite=sprite,
        layers=layers,
        name=name,
        span=span,
        learn=learn,
        weights=weights,
        force=force,
    )
    updates = sum(each.is_update for each in done.blocks)
    counts = {"added": len(done.blocks) - updates, "updated": updates}
    what = " and ".join(f"{count} blocks {verb}" for verb, count in counts.items() if count)
    click.echo(f"Wrote {done.path}, with {what} in '{done.sprite}'. They match the mathematics.")
    common.warn_of_size(done.document_size)
    click.echo(common.how_to_open(out))
    click.echo(f"Click '{done.sprite}', then My Blocks, and drag these into your scripts:")
    for each in done.blocks:
        record = each.record
        is_single = isinstance(record, Record)
        click.echo(f"\n  {each.proccode.replace('%s', '(x)' if is_single else '(rate)')}")
        for line in _advice(record) if isinstance(record, Record) else purpose(record):
            click.echo(f"      {line}")
    if any(isinstance(each.record, Record) for each in done.blocks):
        click.echo("\nIf they replace an old activation, replace its derivative too.")


def _advice(record: Record) -> Iterator[str]:
    names = record.names
    if record.role == "forward":
        yield f"Put it just after the blocks that fill '{names.input.name}'."
        yield f"It fills '{names.output.name}'."
        if record.activation.draws:
            yield f"Set '{names.training.name}' to 1 while training, to draw at random."
    elif record.role == "backward":
        yield f"Put it just after the blocks that fill '{names.output_gradient.name}'."
        yield f"It fills '{names.input_gradient.name}', for learning."
        if names.kept_input == names.input:
            yield f"'{names.input.name}' must still hold what the forward block read."
    else:
        wanted = "the activation" if record.role == "value" else "the slope"
        yield f"For {wanted} at one number. The answer is in '{names.result(record.role).name}'."

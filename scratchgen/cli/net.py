"""`scratchgen net`."""

from functools import partial
from typing import Any

import click

from scratchgen.cli import common
from scratchgen.cli.net_options import EXAMPLE_OPTIONS, NETWORK_OPTIONS
from scratchgen.networks.net.editable_activation import NAME as MINE
from scratchgen.networks.net.project import DEFAULTS, net
from scratchgen.networks.net.settings import BATCH, RATES, NetSettings
from scratchgen.support.errors import some_of
from scratchgen.support.phrases import counted, listing


@click.command("net")
@click.argument("out")
@common.activations_option
@common.learn_option
@partial(common.with_options, (*EXAMPLE_OPTIONS, *NETWORK_OPTIONS))
@click.option(
    "--steps",
    metavar="N",
    type=int,
    help=f"Training steps, of {BATCH} examples each. [{DEFAULTS.steps}]",
)
@click.option(
    "--learning-rate",
    metavar="RATE",
    type=float,
    help=f"The first step's size. [{RATES['adam']} for adam, {RATES['sgd']} for sgd]",
)
@click.option("--seed", metavar="N", default=0, help="Choose other first weights and batches.")
@common.force_option
def command(
    out: str,
    specs: tuple[str, ...],
    learn: tuple[str, ...],
    task: str | None,
    data: str | None,
    label: str | None,
    seed: int,
    force: bool,
    **given: Any,
) -> None:
    """Write OUT.sb3: a neural network that learns inside Scratch to sort examples into classes.

    \b
    Examples:
      scratchgen net spirals.sb3
      scratchgen net race.sb3 -a remoid -a relu -a identity --task circles
      scratchgen net flowers.sb3 --data flowers.csv --label species
    """
    settings = NetSettings(**{name: value for name, value in given.items() if value is not None})
    made = net(
        out,
        specs,
        task=task,
        data=data,
        label=label,
        settings=settings,
        seed=seed,
        learn=learn,
        force=force,
    )
    examples = made.examples
    for note in examples.notes:
        common.note(note)
    choices = listing([*(each.label for each in made.activations), f"'{MINE}', a block to edit"])
    click.echo(f"Wrote {out}: a network of {made.weights:,} weights, with {choices}.")
    click.echo(
        f"From {counted(len(examples.scales), 'input')}, it tells {some_of(examples.classes)} "
        f"apart. Examples of {examples.name}: {len(examples.training):,} to learn from, and "
        f"{len(examples.held_out):,} held out to score it."
    )
    click.echo(f"{common.how_to_open(out)} Click the green flag.")

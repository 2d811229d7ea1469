"""`scratchgen gpt`, and its options for any other command that trains the transformer."""

import functools
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from scratchgen.cli import common
from scratchgen.lab.generating import DEFAULTS, gpt
from scratchgen.lab.settings import GptSettings

_SIZES = {
    "steps": "Training steps, of one line each.",
    "width": "Numbers in each letter's vector.",
    "heads": "Attention heads. They share the width.",
    "layers": "Layers of attention and feed-forward.",
}
_OPTIONS = (
    click.option(
        "--text", metavar="FILE", help="Learn from this file: one example a line. [first names]"
    ),
    *(
        click.option(
            f"--{name}", metavar="N", type=int, help=f"{about} [{getattr(DEFAULTS, name)}]"
        )
        for name, about in _SIZES.items()
    ),
    click.option(
        "--learning-rate",
        metavar="RATE",
        type=float,
        help="Adam's first step size. [0.01, less for a wider model]",
    ),
)


def transformer_options(function: Callable[..., None]) -> Callable[..., None]:
    """The command gets them as `text` and `settings`, each None if nothing was given."""

    @functools.wraps(function)
    def gathered(**given: Any) -> None:
        ours = {field.name: given.pop(field.name) for field in fields(GptSettings)}
        chosen = {name: value for name, value in ours.items() if value is not None}
        function(settings=GptSettings(**chosen) if chosen else None, **given)

    return functools.reduce(lambda inner, add: add(inner), reversed(_OPTIONS), gathered)


@click.command("gpt")
@click.argument("out")
@click.option(
    "-a",
    "--activation",
    "specs",
    metavar="ACTIVATION",
    multiple=True,
    help='A name such as gelu or "remoid(k=0.5)", a formula, or an .act file. [remoid]',
)
@transformer_options
@click.option("--seed", metavar="N", default=0, help="Choose other first weights and lines.")
@common.force_option
def command(
    out: str,
    specs: tuple[str, ...],
    text: str | None,
    settings: GptSettings | None,
    seed: int,
    force: bool,
) -> None:
    """Write OUT.sb3: a small transformer that trains inside Scratch, and then writes new words.

    \b
    Examples:
      scratchgen gpt names.sb3
      scratchgen gpt pets.sb3 -a gelu --text pets.txt --steps 2000
    """
    if len(specs) > 1:
        raise click.UsageError("The transformer has one activation. To try several, use compare.")
    made = gpt(out, *specs, text=text, settings=settings or DEFAULTS, seed=seed, force=force)
    for note in made.text.notes:
        click.echo(f"Note: {note}", err=True)
    click.echo(
        f"Wrote {out}: a transformer with {made.activation.label} and {made.weights:,} weights."
    )
    click.echo(
        f"Lines of {made.text.name}: {len(made.text.training):,} to learn from, and "
        f"{len(made.text.held_out):,} held out to score it."
    )
    if made.text.credit:
        click.echo(made.text.credit)
    click.echo("In Scratch, click File, then Load from your computer, and then the green flag.")

"""`scratchgen gpt`."""

import click

from scratchgen.cli import common
from scratchgen.cli.transformer_options import transformer_options
from scratchgen.networks.gpt.project import DEFAULTS, gpt
from scratchgen.networks.gpt.settings import GptSettings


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
@common.learn_option
@transformer_options
@click.option("--seed", metavar="N", default=0, help="Choose other first weights and lines.")
@common.force_option
def command(
    out: str,
    specs: tuple[str, ...],
    learn: tuple[str, ...],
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
    made = gpt(
        out, *specs, text=text, settings=settings or DEFAULTS, seed=seed, learn=learn, force=force
    )
    for note in made.text.notes:
        common.note(note)
    click.echo(
        f"Wrote {out}: a transformer with {made.activation.label} and {made.weights:,} weights."
    )
    click.echo(
        f"Lines of {made.text.name}: {len(made.text.training):,} to learn from, and "
        f"{len(made.text.held_out):,} held out to score it."
    )
    if made.text.credit:
        click.echo(made.text.credit)
    click.echo(f"{common.how_to_open(out)} Click the green flag.")

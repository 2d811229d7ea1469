"""`scratchgen show`."""

import click

from scratchgen.cli import common
from scratchgen.compiler.driver import blocks_text
from scratchgen.formula.lookup import Span, activations, number
from scratchgen.formula.printer import number_text


@click.command("show", cls=common.TakesFormulas)
@click.argument("spec", metavar="ACTIVATION")
@click.argument("inputs", metavar="[X]...", nargs=-1)
@click.option("--lists", is_flag=True, help="Show the two list blocks too. They are long.")
@common.name_option
@common.range_option
def command(
    spec: str, inputs: tuple[str, ...], lists: bool, name: str | None, span: Span | None
) -> None:
    """Show an activation's formula, its derivative, its blocks and its values at each X.

    The blocks are in scratchblocks notation, as on the Scratch forums.

    \b
    Examples:
      scratchgen show remoid -2 0 2.1
      scratchgen show "x*tanh(x)"
    """
    xs = [number(text) for text in inputs]
    for index, each in enumerate(activations([spec], name=name, span=span)):
        blocks = blocks_text(each, lists=lists)
        rows = [(number_text(x), f"{each.f(x):.12g}", f"{each.df(x):.12g}") for x in xs]
        notes = "\n".join(filter(None, [each.definition.about, *each.credits]))
        parts = [f"{each.formula}\n{each.derivative_formula}", notes, blocks]
        click.echo("\n" * bool(index) + "\n\n".join(filter(None, parts)))
        if rows:
            click.echo()
            common.print_columns([("x", f"{each.name}(x)", f"{each.name}'(x)"), *rows])

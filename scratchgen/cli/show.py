"""`scratchgen show`."""

from itertools import zip_longest

import click

from scratchgen.cli import common
from scratchgen.compiler.driver import blocks_text
from scratchgen.compiler.pytorch import python_text
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Function, Span, functions, number, to_train
from scratchgen.formula.printer import number_text
from scratchgen.formula.vectors.dense import DenseLayer


@click.command("show", cls=common.TakesFormulas)
@click.argument("spec", metavar="ACTIVATION")
@click.argument("inputs", metavar="[X]...", nargs=-1)
@click.option("--lists", is_flag=True, help="Show the fast list blocks, as built. They are long.")
@click.option("--python", is_flag=True, help="Print it as a PyTorch function instead.")
@common.learn_option
@common.name_option
@common.range_option
def command(
    spec: str,
    inputs: tuple[str, ...],
    lists: bool,
    python: bool,
    learn: tuple[str, ...],
    name: str | None,
    span: Span | None,
) -> None:
    """Show an activation's formula, its derivative, its blocks and its values at each X.

    The blocks are in scratchblocks notation, as on the Scratch forums. For a function of a
    whole list, the numbers are that list.

    \b
    Examples:
      scratchgen show remoid -2 0 2.1
      scratchgen show "x*tanh(x)"
      scratchgen show softmax 2 1 0
      scratchgen show rmsnorm --python
    """
    if any(text.count(",") > 1 or text.endswith(",") or "[" in text for text in inputs):
        raise click.UsageError("Put only spaces between the numbers, as in 2 1 0.5")
    xs = [number(text) for text in inputs]
    if python and xs:
        raise click.UsageError("--python prints no values: leave out the numbers.")
    for index, each in enumerate(to_train(functions([spec], name=name, span=span), learn)):
        if python:
            click.echo("\n\n" * bool(index) + python_text(each), nl=False)
            continue
        blocks = blocks_text(each, lists=lists)
        rows = _values(each, xs) if xs else []
        formulas = [
            each.formula,
            *([each.derivative_formula] if isinstance(each, Activation) else []),
        ]
        notes = "\n".join(filter(None, [each.about, *each.credits]))
        parts = ["\n".join(formulas), notes, blocks]
        click.echo("\n" * bool(index) + "\n\n".join(filter(None, parts)))
        if rows:
            click.echo()
            common.print_columns(rows)


def _values(function: Function, xs: list[float]) -> list[tuple[str, ...]]:
    if isinstance(function, DenseLayer):
        raise click.UsageError(
            "A dense layer's values depend on its weights: leave out the numbers."
        )
    if isinstance(function, Activation):
        rows = ((number_text(x), f"{function.f(x):.12g}", f"{function.df(x):.12g}") for x in xs)
        return [("x", f"{function.name}(x)", f"{function.name}'(x)"), *rows]
    given = {each.name: 1 for each in function.stored if each.start is None}  # as the blocks start
    result, first = function.f(xs, **given), function.definition.variable.name
    results = (f"{each:.12g}" for each in (result if isinstance(result, list) else [result]))
    arguments = ", ".join([first, *(f"{name} = 1" for name in given)])
    heading = first, f"{function.name}({arguments})"
    return [heading, *zip_longest(map(number_text, xs), results, fillvalue="")]

"""`scratchgen list`."""

import click

from scratchgen.cli import common
from scratchgen.formula.lookup import activations, catalogue_names


@click.command("list")
@common.json_option
def command(as_json: bool) -> None:
    """List the catalogue of activations.

    \b
    Example:
      scratchgen list
    """
    catalogue = activations(catalogue_names())
    if not as_json:
        common.print_columns(
            [each.formula.replace(") = ", ")\t= ", 1).split("\t") for each in catalogue]
        )
        return
    common.print_json(
        [
            {
                "name": each.name,
                "aliases": each.definition.aliases,
                "parameters": each.parameters,
                "formula": each.formula,
                "derivative": each.derivative_formula,
                "about": each.definition.about,
                "credits": each.credits,
            }
            for each in catalogue
        ]
    )

"""`scratchgen list`."""

from typing import Any

import click

from scratchgen.cli import common
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import (
    activations,
    catalogue_names,
    vector_function,
    vector_function_names,
)
from scratchgen.formula.vectors import dense
from scratchgen.formula.vectors.function import VectorFunction


@click.command("list")
@common.json_option
def command(as_json: bool) -> None:
    """List the catalogue: the activations, and then the functions of a whole list.

    \b
    Example:
      scratchgen list
    """
    singles = [
        _entry(each, "activation", each.derivative_formula if as_json else None)
        for each in activations(catalogue_names())
    ]
    on_lists = [_entry(vector_function(name), "vector", None) for name in vector_function_names()]
    on_lists.append(
        dict.fromkeys(on_lists[0])
        | {"name": "dense", "kind": "layer", "aliases": [], "parameters": {}, "credits": []}
        | {"formula": f"{dense.HEAD} = {dense.BODY}", "about": dense.ABOUT}
    )
    if as_json:
        common.print_json([*singles, *on_lists])
        return
    for entries in (singles, on_lists):
        common.print_columns(
            [each["formula"].replace(") = ", ")\t= ", 1).split("\t") for each in entries]
        )


def _entry(
    function: Activation | VectorFunction, kind: str, derivative: str | None
) -> dict[str, Any]:
    return {
        "name": function.name,
        "kind": kind,
        "aliases": function.definition.aliases,
        "parameters": function.parameters,
        "formula": function.formula,
        "derivative": derivative,
        "about": function.about,
        "credits": function.credits,
    }

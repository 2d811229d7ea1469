"""Options and output that several commands share."""

import json
import math
import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

import click

_Item = TypeVar("_Item")

activations_option = click.option(
    "-a",
    "--activation",
    "specs",
    metavar="ACTIVATION",
    multiple=True,
    help='A name such as gelu or "remoid(k=0.5)", a formula, or an .act file. Can be repeated.',
)
name_option = click.option("--name", help="Another name for the blocks of a single activation.")
range_option = click.option(
    "--range",
    "span",
    type=(float, float),
    default=None,
    metavar="LOW HIGH",
    help="The inputs for which the blocks must be accurate.",
)
force_option = click.option("--force", is_flag=True, help="Replace OUT if it already exists.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")


def print_json(document: object) -> None:
    click.echo(json.dumps(_finite(document), indent=2))


def print_columns(rows: Sequence[Sequence[str]]) -> None:
    """Aligned plain text. Lines are never cut or folded, so they can be copied and searched."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def progress(items: Sequence[_Item], doing: str) -> Iterable[_Item]:
    """The items, behind a progress bar if there are several and stderr is a terminal."""
    if len(items) < 2 or not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, doing, console=Console(stderr=True), transient=True)


def _finite(document: object) -> object:
    """JSON has no Infinity or NaN."""
    match document:
        case float() if not math.isfinite(document):
            return None
        case dict():
            return {key: _finite(value) for key, value in document.items()}
        case list() | tuple():
            return [_finite(value) for value in document]
    return document

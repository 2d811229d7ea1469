"""Options and output that several commands share."""

import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import TypeVar

import click

from scratchgen.scratch.sb3.archive import WEBSITE_LIMIT
from scratchgen.support.files import FileName

_Item = TypeVar("_Item")
_OPTION = re.compile(r"--.*|-(?![xXeE])[A-Za-z]")  # -x and -e are formulas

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
learn_option = click.option(
    "--learn",
    metavar="NAME",
    multiple=True,
    help="Make a parameter learnt: the backward block finds its gradient too. Can be repeated.",
)
weights_option = click.option(
    "--weights",
    metavar="FILE.csv",
    multiple=True,
    help="The first weights of a dense layer: a row for each output, perhaps ending in its bias.",
)
copy_option = click.option(
    "-o", "--out", metavar="OUT", required=True, help="The new file, with another name."
)
force_option = click.option("--force", is_flag=True, help="Replace OUT if it already exists.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")


class TakesFormulas(click.Command):
    """A command whose arguments may start with a minus, as "-x*cos(x)" and -2 do.

    click would read each letter as an option. It leaves alone what starts with a space.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = (each for each in self.params if isinstance(each, click.Option))
        with_value = {flag for each in options if not each.is_flag for flag in each.opts}

        def is_formula(before: str, word: str) -> bool:
            is_option = _OPTION.fullmatch(word) or word[:2] in with_value
            return word.startswith("-") and not is_option and before not in with_value

        pairs = pairwise(["", *args])
        return super().parse_args(ctx, [" " * is_formula(*pair) + pair[1] for pair in pairs])


def with_options(options: Sequence[Callable[[_Item], _Item]], function: _Item) -> _Item:
    for add in reversed(options):
        function = add(function)
    return function


def note(text: str) -> None:
    click.echo(f"Note: {text}", err=True)


def how_to_open(path: FileName) -> str:
    if str(path).lower().endswith(".sprite3"):
        return f"In Scratch, point at Choose a Sprite, click Upload Sprite and pick {path}."
    return f"In Scratch, click File, then Load from your computer, and pick {path}."


def warn_of_size(document_size: int) -> None:
    if document_size > WEBSITE_LIMIT:
        note(
            f"Its blocks and lists take {document_size / 2**20:.2f} MB, past the "
            f"{WEBSITE_LIMIT // 2**20} MB that the Scratch website will save. It still opens and "
            "runs, and you can save it to your computer."
        )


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

"""The options that describe a run, for `run` and `compare`."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from scratchgen.cli import common
from scratchgen.runtime import RunOptions
from scratchgen.scratch.list_files import read_items


def _pairs(_: click.Context, option: click.Parameter, typed: tuple[str, ...]) -> dict[str, str]:
    pairs = {}
    for each in typed:
        name, equals, value = each.partition("=")
        if not equals:
            raise click.BadParameter(f"write it as \"{option.metavar}\", not '{each}'.")
        pairs[name.strip()] = value.strip() if name.endswith(" ") else value
    return pairs


_OPTIONS = (
    click.option(
        "--call",
        metavar="BLOCK",
        help='Run one custom block, such as "remoid 2", in place of the green flag.',
    ),
    click.option(
        "--sprite", metavar="NAME", help="The sprite whose block, variables and lists are meant."
    ),
    click.option(
        "--set",
        "variables",
        metavar="NAME=VALUE",
        multiple=True,
        callback=_pairs,
        help="Give a variable this starting value.",
    ),
    click.option(
        "--list",
        "lists",
        metavar="NAME=FILE",
        multiple=True,
        callback=_pairs,
        help="Fill a list with the lines of a file.",
    ),
    click.option(
        "--column",
        metavar="N",
        type=click.IntRange(1),
        help="Read --list files as CSV, and take this column.",
    ),
    click.option(
        "--answer",
        "answers",
        metavar="TEXT",
        multiple=True,
        help="Answer the next question that the project asks.",
    ),
    click.option(
        "--seed",
        metavar="N",
        type=click.IntRange(0),
        default=0,
        help="Choose other random numbers. The same N gives the same run.",
    ),
    click.option(
        "--until", metavar="TEST", help='Stop when a variable is set so, such as "epoch>=4".'
    ),
    click.option(
        "--timeout", metavar="SECONDS", type=float, help="Stop after this much real time."
    ),
    click.option("--watch", metavar="NAME", multiple=True, help="Follow a variable as it changes."),
)


def run_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the options that describe a run. The command gets them as `options: RunOptions`."""

    @functools.wraps(function)
    def gathered(column: int | None, lists: dict[str, str], **given: Any) -> None:
        if column and not lists:
            raise click.UsageError("--column needs a --list to read.")
        items = {name: read_items(Path(file), column, common.note) for name, file in lists.items()}
        ours = {name: given.pop(name) for name in RunOptions.__annotations__ if name in given}
        function(options=RunOptions(lists=items, **ours), **given)

    return common.with_options(_OPTIONS, gathered)

"""The options that describe a run, for every command that runs a project."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from scratchgen.cli import common
from scratchgen.runtime import Action, RunOptions
from scratchgen.scratch.list_files import read_items


def _pairs(_: click.Context, option: click.Parameter, typed: tuple[str, ...]) -> dict[str, str]:
    pairs = {}
    for each in typed:
        name, equals, value = each.partition("=")
        if not equals:
            raise click.BadParameter(f"write it as \"{option.metavar}\", not '{each}'.")
        pairs[name.strip()] = value.strip() if name.endswith(" ") else value
    return pairs


class _ActionOption(click.Option):
    """click gathers each option's values apart, and here the order among all of them counts."""

    def add_to_parser(self, parser: Any, ctx: click.Context) -> None:
        super().add_to_parser(parser, ctx)
        parse = parser.parse_args

        def parse_noting_order(args: list[str]) -> Any:
            *_, order = parsed = parse(args)
            ctx.meta[__name__] = [each.name for each in order if isinstance(each, _ActionOption)]
            return parsed

        parser.parse_args = parse_noting_order


_ACTIONS = {
    "call": ("BLOCK", 'Run a custom block, such as "remoid 2". First, it replaces the green flag.'),
    "key": ("KEY", "Press a key, such as space, once the running scripts have ended or only wait."),
    "broadcast": ("MESSAGE", "Send a message then. These options act in the order given."),
    "click": ("SPRITE", "Click a sprite, or the Stage, then."),
}
_OPTIONS = (
    *(
        click.option(f"--{kind}", cls=_ActionOption, metavar=metavar, multiple=True, help=text)
        for kind, (metavar, text) in _ACTIONS.items()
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
        typed = {kind: iter(given.pop(kind)) for kind in _ACTIONS}
        order = click.get_current_context().meta[__name__]
        given["actions"] = tuple(Action(kind, next(typed[kind])) for kind in order)
        ours = {name: given.pop(name) for name in RunOptions.__annotations__ if name in given}
        function(options=RunOptions(lists=items, **ours), **given)

    return common.with_options(_OPTIONS, gathered)

"""`scratchgen run`, and its options for any other command that runs a project."""

import functools
import json
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from scratchgen.errors import RunError
from scratchgen.files import OutputFile
from scratchgen.list_files import read_items, stray_text
from scratchgen.runtime import Console, Player, RunOptions, report
from scratchgen.scratch.archive import WEBSITE_LIMIT
from scratchgen.scratch.cast import to_text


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
        items = {name: read_items(Path(file), column) for name, file in lists.items()}
        for name, file in lists.items():
            if warning := stray_text(items[name]):
                _note(f"In {file}, {warning}")
        ours = {name: given.pop(name) for name in RunOptions.__annotations__ if name in given}
        function(options=RunOptions(lists=items, **ours), **given)

    return functools.reduce(lambda inner, add: add(inner), reversed(_OPTIONS), gathered)


def _read_answer() -> str | None:
    click.echo("> ", nl=False, err=True)
    line = sys.stdin.readline()
    return line.removesuffix("\n") if line else None


def _note(text: str) -> None:
    click.echo(f"Note: {text}", err=True)


def _save(player: Player, saving: OutputFile) -> None:
    # A second, impatient Ctrl-C must not lose a night's training.
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        saved = player.saved()
        document = saved.document_bytes()
        saving.write(saved.to_bytes(document))
    finally:
        signal.signal(signal.SIGINT, usual)
    click.echo(f"Saved {saving.path}", err=True)
    if len(document) > WEBSITE_LIMIT:
        _note("It opens in Scratch, but is over the 5 MB that the website can save.")


@click.command("run")
@click.argument("project", type=click.Path(path_type=Path))
@run_options
@click.option("-o", "--output", metavar="SAVED.sb3", help="Save the project with its new values.")
@click.option("--force", is_flag=True, help="Replace SAVED.sb3 if it exists.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print what was said, and all values, as JSON."
)
def command(
    project: Path, options: RunOptions, output: str | None, force: bool, as_json: bool
) -> None:
    """Run a Scratch project without a browser.

    \b
    Examples:
      scratchgen run remoid.sb3 --call "remoid 2"
      scratchgen run net.sb3 --set "learning rate=0.05" --until "epoch>=4" -o trained.sb3
    """
    player = Player(project)
    suffix = ".sprite3" if player.archive.is_sprite else ".sb3"
    saving = None if output is None else OutputFile(output, [suffix], force=force)
    console = Console(
        say=None if as_json else click.echo,
        watch=lambda name, value: click.echo(f"{name} = {to_text(value)}", err=as_json),
        note=_note,
        ask=_read_answer if sys.stdin and sys.stdin.isatty() else None,
    )
    stopped: RunError | None = None
    try:
        player.run(options, console)
    except RunError as error:
        stopped = error
    except (KeyboardInterrupt, BrokenPipeError):
        stopped = RunError("The run was interrupted.")
    if result := player.last_run:
        if saving:
            _save(player, saving)
        lines = (
            [json.dumps(report.as_json(player, result))]
            if as_json
            else report.summary(player, result)
        )
        for line in lines:
            click.echo(line)
    if stopped:
        raise stopped

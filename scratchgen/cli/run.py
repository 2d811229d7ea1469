"""`scratchgen run`."""

import json
import signal
import sys
from pathlib import Path

import click

from scratchgen.cli import common
from scratchgen.cli.run_options import run_options
from scratchgen.runtime import Console, Player, RunOptions, run_report
from scratchgen.scratch.cast import to_text
from scratchgen.support.errors import RunError
from scratchgen.support.files import OutputFile


def _read_answer() -> str | None:
    click.echo("> ", nl=False, err=True)
    line = sys.stdin.readline()
    return line.removesuffix("\n") if line else None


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
    common.warn_of_size(len(document))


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
        note=common.note,
        ask=_read_answer if sys.stdin and sys.stdin.isatty() else None,
    )
    stopped: RunError | None = None
    try:
        player.run(options, console)
    except RunError as error:
        stopped = error
    except (KeyboardInterrupt, BrokenPipeError):
        stopped = RunError("The run was interrupted.")
    except OSError as error:  # what was trained is still saved
        stopped = RunError(f"Cannot print: {error.strerror or error}.")
    if result := player.last_run:
        if saving:
            _save(player, saving)
        lines = (
            [json.dumps(run_report.as_json(player, result))]
            if as_json
            else run_report.summary(player, result)
        )
        for line in lines:
            click.echo(line)
    if stopped:
        raise stopped

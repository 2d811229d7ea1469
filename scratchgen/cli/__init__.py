"""The command line. Each command is the `command` of the module that bears its name."""

import gc
import importlib
import io
import re
import sys
from typing import Any

import click

from scratchgen.support.errors import ScratchgenError, did_you_mean

# Listed here so that the first help page imports none of them.
COMMANDS = {
    "studio": "Write a web page that does the main jobs, and open it.",
    "build": "Write activation blocks as a Scratch project or sprite.",
    "check": "Replay a file's activation blocks against the mathematics.",
    "list": "List the catalogue of activations.",
    "show": "Show an activation's formula, derivative, blocks and values.",
    "run": "Run a Scratch project without a browser.",
    "diagnose": "Watch a network train, and say whether it learns rightly.",
    "add": "Put activation blocks into your own project.",
    "inspect": "Find the activations that a project already computes.",
    "swap": "Replace a project's activation, forward and backward.",
    "plot": "Draw activations and their derivatives.",
    "handout": "Make a printable lesson.",
    "net": "Write a neural network that learns on the stage.",
    "gpt": "Write a small transformer that trains inside Scratch.",
    "compare": "Train with several activations, and rank them.",
    "tune": "Search for an activation's best parameters.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            ctx.fail(f"There is no command '{cmd_name}'.{did_you_mean(cmd_name, COMMANDS)}")
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            click.echo(f"Error: {_with_advice(error, error.ctx or ctx)}", err=True)
            ctx.exit(error.exit_code)
        except ScratchgenError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(error.exit_status)


def _with_advice(error: click.UsageError, ctx: click.Context) -> str:
    message = error.format_message()
    if "extra argument" in message:
        message = f"{message.rstrip('.')}. Put double quotes around anything that has a space."
    example = re.search(r"^ *(scratchgen .*)", ctx.command.help or "", re.MULTILINE)
    return f"{message}\nFor example: {example and example[1]}    More: {ctx.command_path} --help"


@click.group("scratchgen", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="scratchgen")
def scratchgen() -> None:
    """Turn activation functions into Scratch 3 blocks.

    \b
    Example:
      scratchgen build remoid.sb3
    """


def main() -> None:
    gc.set_threshold(100_000)  # commands make many small objects and keep nearly all
    if sys.argv[1:2] in (["diagnose"], ["inspect"], ["swap"]):
        gc.disable()  # their only garbage is a tape, at the very end
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # not every console prints Unicode
    if sys.stdout is None:
        sys.exit("Error: Cannot print: the standard output is closed.")
    try:
        # On Windows click would expand the * of a formula as a file pattern.
        scratchgen(prog_name="scratchgen", windows_expand_args=False)
    except OSError as error:  # those of named files have become messages before here
        sys.stdout = None  # or Python would try again as it exits
        place = f"use {error.filename}" if error.filename else "print"
        sys.exit(f"Error: Cannot {place}: {error.strerror or error}.")
    finally:
        gc.freeze()  # or Python would search all that was made for garbage, as it exits

"""`scratchgen inspect`."""

import click

from scratchgen.cli import common
from scratchgen.cli.run_options import run_options
from scratchgen.edit.inspection import Finding, inspect
from scratchgen.runtime import RunOptions
from scratchgen.support.phrases import listing


@click.command("inspect")
@click.argument("project")
@common.json_option
@run_options
def command(project: str, as_json: bool, options: RunOptions) -> None:
    """Find the activations that PROJECT computes, and their derivatives.

    They are known by what they compute, in a custom block of any name or among a layer's other
    blocks. The options of 'run' say how to make it train, so that a few steps can be watched.
    Nothing is changed.

    \b
    Example:
      scratchgen inspect mine.sb3
    """
    found = inspect(project, options)
    if as_json:
        inline = [_as_json(each) | {"script": each.block} for each in found.inline_findings]
        blocks = [*map(_as_json, found.findings)]
        common.print_json({"blocks": blocks, "inline": inline, "wrong": found.wrong})
        return
    findings = [*found.findings, *found.inline_findings]
    for each in findings:
        click.echo(f"'{each.block}' in '{each.sprite}': {_what(each)}")
        click.echo(f"    reads {' and '.join(each.reads)}, writes {each.writes}")
    if not findings:
        click.echo("No custom block computes an activation, and none was found among other blocks.")
    if found.wrong:
        names = listing([f"'{each}'" for each in found.wrong[:6]])
        click.echo(
            f"The backward pass is wrong for {names}. To see why: scratchgen diagnose --help"
        )
    if main := next((each for each in findings if each.is_main), None):
        click.echo(f"The main activation is {main.label}. To try another: scratchgen swap --help")
    else:
        click.echo("To put activation blocks into the project: scratchgen add --help")


def _what(finding: Finding) -> str:
    name = "an unknown elementwise function"
    if activation := finding.activation:
        settings = ", ".join(f"{key}={value:g}" for key, value in activation.parameters.items())
        name = activation.definition.name + f"({settings})" * bool(settings)
    words = {
        "forward": name if finding.is_exact else f"nearly {name}",
        "derivative": f"the derivative of {name}",
        "backward": f"a gradient times the derivative of {name}",
    }[finding.role]
    words += ", worked out from the layer's outputs" * (finding.given == "output")
    if finding.is_mistaken:
        words = f"a wrong derivative of {name}"
    return (
        words
        + " (inline)" * finding.is_inline
        + " (made by scratchgen)" * finding.is_generated
        + " (not used)" * (not finding.is_used)
    )


def _as_json(finding: Finding) -> dict[str, object]:
    activation = finding.activation
    return vars(finding) | {
        "activation": activation and activation.definition.name,
        "parameters": activation.parameters if activation else {},
    }

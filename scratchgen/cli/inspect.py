"""`scratchgen inspect`."""

import click

from scratchgen.cli import common
from scratchgen.edit.inspection import Finding, inspect


@click.command("inspect")
@click.argument("project")
@common.json_option
def command(project: str, as_json: bool) -> None:
    """Find the activations that PROJECT computes, and their derivatives.

    Each custom block is run on test numbers, so its name does not matter. Nothing is changed.

    \b
    Example:
      scratchgen inspect mine.sb3
    """
    found = inspect(project)
    if as_json:
        inline = [{"sprite": sprite, "script": script} for sprite, script in found.inline]
        common.print_json({"blocks": [*map(_as_json, found.findings)], "inline": inline})
        return
    for each in found.findings:
        click.echo(f"'{each.block}' in '{each.sprite}': {_what(each)}")
        click.echo(f"    reads {' and '.join(each.reads)}, writes {each.writes}")
    if not found.findings:
        click.echo("No custom block computes an activation by itself.")
    for sprite, script in found.inline:
        click.echo(
            f"'{script}' in '{sprite}' seems to have an activation or a derivative inline, among "
            "its other blocks."
        )
    if main := next((each for each in found.findings if each.is_main), None):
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
    return (
        words
        + " (made by scratchgen)" * finding.is_generated
        + " (not used)" * (not finding.is_used)
    )


def _as_json(finding: Finding) -> dict[str, object]:
    activation = finding.activation
    return vars(finding) | {
        "activation": activation and activation.definition.name,
        "parameters": activation.parameters if activation else {},
    }

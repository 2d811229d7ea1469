"""`scratchgen check`."""

from dataclasses import asdict

import click

from scratchgen.cli import common
from scratchgen.compiler.verify.whole_file import check
from scratchgen.formula.lookup import Span
from scratchgen.support.errors import CheckError


@click.command("check")
@click.argument("file")
@common.activations_option
@common.name_option
@common.range_option
@common.learn_option
@common.json_option
def command(
    file: str,
    specs: tuple[str, ...],
    name: str | None,
    span: Span | None,
    learn: tuple[str, ...],
    as_json: bool,
) -> None:
    """Replay the activation blocks in FILE as it is now, and print the worst error of each.

    Generated blocks need no -a: their comments say what they should compute.

    \b
    Example:
      scratchgen check remoid.sb3
    """
    reports = check(file, specs, name=name, span=span, learn=learn)
    wrong = [report for report in reports if not report.ok]
    if as_json:
        blocks = [asdict(report) | {"ok": report.ok} for report in reports]
        common.print_json({"ok": not wrong, "blocks": blocks})
    else:
        several = len({report.sprite for report in reports}) > 1
        common.print_columns(
            [
                ("ok" if each.ok else "WRONG", *[each.sprite] * several, each.block, each.finding)
                for each in reports
            ]
        )
    if wrong:
        count = f"{len(wrong)} of {len(reports)} blocks {'is' if len(wrong) == 1 else 'are'} wrong"
        first = f"'{wrong[0].block}': {wrong[0].finding.rstrip('.?')}."
        raise CheckError(" ".join(filter(None, (f"{count}.", first, wrong[0].advice))))

"""`scratchgen studio`."""

import sys
import webbrowser

import click

from scratchgen.cli import common


@click.command("studio")
@click.option("-o", "--out", default="studio.html", metavar="OUT", help="Another name for it.")
@click.option("--no-open", is_flag=True, help="Only write it.")
@common.force_option
def command(out: str, no_open: bool, force: bool) -> None:
    """Write the studio, one web page that does the main jobs with nothing installed, and open it.

    Writing it needs Node.js, with npm, and the internet. The page needs neither: mail it, or put
    it on a shared drive or a website.

    \b
    Example:
      scratchgen studio
    """
    from scratchgen.studio.page import studio  # --help need not wait for it

    path = studio(out, force=force, doing=lambda step: click.echo(f"{step}...", err=True))
    click.echo(f"Wrote {path} ({path.stat().st_size / 1e6:.1f} MB). Open it in any browser.")
    if not no_open and sys.stdout.isatty():  # a script has nobody to show it to
        webbrowser.open(path.resolve().as_uri())

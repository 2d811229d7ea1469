"""What `add` and `swap` share."""

import click

from scratchgen.edit.saving import Edited
from scratchgen.scratch.archive import WEBSITE_LIMIT

out_option = click.option(
    "-o", "--out", metavar="OUT", required=True, help="The new file. PROJECT stays as it is."
)


def how_to_open(edited: Edited) -> str:
    if edited.archive.is_sprite:
        return f"In Scratch, point at Choose a Sprite, click Upload Sprite and pick {edited.path}."
    return f"In Scratch, click File, then Load from your computer, and pick {edited.path}."


def warn_of_size(edited: Edited) -> None:
    if not edited.fits_website:
        click.echo(
            f"Note: its blocks and lists take {edited.document_size / 2**20:.2f} MB, past the "
            f"{WEBSITE_LIMIT // 2**20} MB that the Scratch website will save. It still opens and "
            "runs, and you can save it to your computer.",
            err=True,
        )

"""The page, put together: its first view, its scripts, and the Python that it carries."""

import base64
import gzip
from collections.abc import Callable
from pathlib import Path

from markupsafe import Markup

from scratchgen.studio.jobs import catalogue, invent, race
from scratchgen.studio.jobs.request import Request
from scratchgen.studio.jobs.views import WEB, environment
from scratchgen.studio.packing.bundle import Bundle, bundle
from scratchgen.support.files import FileName, OutputFile


def studio(
    out: FileName = "studio.html",
    *,
    force: bool = False,
    doing: Callable[[str], object] = lambda step: None,
) -> Path:
    """Write the studio as one HTML file that needs no network. Writing it needs npm and pip."""
    output = OutputFile(out, (".html",), force=force, recipe=["studio"])
    output.write(page_html(bundle(doing)).encode())
    return output.path


def page_html(carried: Bundle) -> str:
    choices = catalogue.choices()
    first = Request({"formula": choices[0].formula})
    scripts = {
        f"studio/{each.name}": "data:text/javascript;base64," + _base64(each.read_bytes())
        for each in sorted(WEB.joinpath("js").iterdir(), key=lambda each: each.name)
        if each.name.endswith(".js")
    }
    packed = {name: gzip.compress(content, 6, mtime=0) for name, content in carried.files.items()}
    return (
        environment()
        .get_template("page.html")
        .render(
            choices=choices,
            parts=invent.sketch(first).parts | invent.blocks(first).parts | race.starting_line(),
            import_map={"imports": scripts},
            files={name: Markup(_base64(content)) for name, content in packed.items()},
            licences=carried.licences,
        )
    )


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()

"""The page's templates. Whatever a visitor typed reaches the page through them, and so as text."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader
from markupsafe import Markup

from scratchgen.studio.jobs.browser_messages import without_flags
from scratchgen.support.templating import new_environment

WEB = files("scratchgen.studio").joinpath("web")


@cache
def environment() -> Environment:
    loader = FunctionLoader(lambda name: WEB.joinpath(name).read_text("utf-8"))
    made = new_environment().overlay(loader=loader, auto_reload=False)
    made.filters["without_flags"] = without_flags
    return made


def part(name: str, /, *values: object, **named: object) -> Markup:
    """A macro, filled in: `race.lanes` is in `race-parts.html`, and `notes` in `parts.html`."""
    screen, _, macro = name.rpartition(".")
    template = environment().get_template(f"{screen}-parts.html".lstrip("-"))
    return Markup(getattr(template.module, macro)(*values, **named).strip())

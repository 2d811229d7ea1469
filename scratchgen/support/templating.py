"""The files of `templates/`: as they stand, or for Jinja to fill in."""

from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment


def template_text(name: str) -> str:
    return files("scratchgen.templates").joinpath(name).read_text("utf-8")


def new_environment() -> "Environment":
    """It escapes whatever is filled in, and refuses a name that it was not given."""
    from jinja2 import Environment, FunctionLoader, StrictUndefined  # `build` need not wait for it

    return Environment(
        loader=FunctionLoader(template_text),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def rendered(name: str, /, **values: object) -> str:
    return new_environment().get_template(name).render(values) + "\n"

"""Pages and pictures from the templates. Whatever is filled in is escaped."""

from importlib.resources import files


def rendered(template: str, **values: object) -> str:
    from jinja2 import Environment, StrictUndefined

    source = files("scratchgen.templates").joinpath(template).read_text("utf-8")
    pages = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return pages.from_string(source).render(values) + "\n"

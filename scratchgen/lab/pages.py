"""Pages and pictures from the templates. Whatever is filled in is escaped."""

from importlib.resources import files


def rendered(template: str, **values: object) -> str:
    from jinja2 import StrictUndefined, Template

    source = files("scratchgen.templates").joinpath(template).read_text("utf-8")
    options = {"trim_blocks": True, "lstrip_blocks": True, "keep_trailing_newline": True}
    page = Template(source, autoescape=True, undefined=StrictUndefined, **options)
    return str(page.render(values))

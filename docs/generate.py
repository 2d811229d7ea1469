"""Writes the repository's generated files: the catalogue's gallery and the lessons' examples.

From the root: `python -m docs.generate`. The PDFs need Chrome, Edge or Chromium. With `--editor` it
also takes the screenshot of the real editor again, which needs what the tests need.
"""

import sys
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from scratchgen import (
    Activation,
    activation,
    activations,
    build,
    catalogue_names,
    handout,
    net,
    plot_svg,
    vector_function,
    vector_function_names,
)
from scratchgen.classroom.curves import graph
from scratchgen.classroom.handout.network_lesson import STRAIGHT, USUAL
from scratchgen.formula.vectors import dense

DOCS = Path(__file__).resolve().parent
EXAMPLES = [DOCS.parent / "examples" / name for name in ("remoid.sb3", "remoid.sprite3")]
PLAYGROUND = DOCS.parent / "examples" / "learn.sb3"


def gallery() -> dict[Path, str]:
    """The page and its pictures."""
    catalogue = activations(catalogue_names())
    templates = Environment(
        loader=FileSystemLoader(DOCS),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    page = templates.get_template("catalogue.md.jinja").render(
        catalogue=catalogue,
        breaks=_breaks,
        activation=activation,
        vector_functions=map(vector_function, vector_function_names()),
        dense=dense,
    )
    pictures = {
        DOCS / "images" / "catalogue" / f"{each.name}.svg": plot_svg([each], size=(3.6, 2.2))
        for each in catalogue
    }
    return {DOCS / "catalogue.md": page, **pictures}


def _breaks(chosen: Activation) -> str:
    return " ".join(
        f"At {each.x:g} it {'jumps' if each.is_jump else 'has a corner'}: "
        f"the value is {chosen.f(each.x):.5g} and the derivative {chosen.df(each.x):.5g}."
        for each in graph(chosen).function.breaks
    )


def _photograph_the_editor() -> None:
    from tests.judges.browser import launch
    from tests.judges.editor import open_editor

    with launch() as browser, open_editor(browser) as editor:
        editor.page.set_viewport_size({"width": 1500, "height": 700})
        editor.open(EXAMPLES[0])
        editor.green_flag()
        editor.page.get_by_role("treeitem", name="My Blocks").click()
        top = min(box.y for box in editor.boxes())
        editor.request("show", x=32, y=top, width=1, height=1, zoom=0.82)
        editor.page.wait_for_timeout(8000)  # the palette scrolls smoothly
        editor.screenshot(DOCS / "images" / "editor.png")


if __name__ == "__main__":
    for path, text in gallery().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8", newline="\n")
    for path in EXAMPLES:
        build(path, force=True)
    net(PLAYGROUND, [*USUAL, STRAIGHT], force=True)
    for copy, answers in (("handout", False), ("answers", True)):
        for name, specs, kind in (("remoid", ["remoid"], None), ("learn", [], "network")):
            out = DOCS.parent / "examples" / f"{name}-{copy}.pdf"
            handout(specs, out, lesson=kind, answers=answers, force=True)
    if "--editor" in sys.argv:
        _photograph_the_editor()

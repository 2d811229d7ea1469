"""The Invent screen."""

import json
from pathlib import Path

from markupsafe import Markup

from scratchgen.classroom.handout.typeset_formulas import formulas
from scratchgen.formula.activation import Activation
from scratchgen.scratch.render.scratchblocks import scratchblocks
from scratchgen.scratch.render.split_script import parts
from scratchgen.scratch.render.svg import picture
from scratchgen.scratch.tree import Script, walk
from scratchgen.studio.jobs import formula_box
from scratchgen.studio.jobs.graphs import large_graph
from scratchgen.studio.jobs.request import Answer, Request, file_name
from scratchgen.studio.jobs.views import part

_MATHS_WIDTH = 36  # ems
_BLOCK_SCALE = 0.675  # the editor's own, before zooming
_BLOCK_ROOM = (1500, 1500)  # in the editor's units; a larger script is cut into parts
_MOST_DRAWN = 600  # blocks and their inputs, in one script


def sketch(request: Request) -> Answer:
    """All that follows a keystroke at once. `slid` holds the sliders that have moved, as JSON."""
    text = request["formula"]
    for name, value in json.loads(request["slid"] or "{}").items():
        text = formula_box.with_parameter(text, name, float(value))
    *others, shown = formula_box.read(text, formula_box.span(request))
    single = shown if isinstance(shown, Activation) else None
    drawn = {
        "graph": part("invent.graph", shown, single and large_graph(single), others),
        "maths": part("invent.maths", shown, single and formulas(single, _MATHS_WIDTH)),
        "sliders": part("invent.sliders", formula_box.sliders(text, shown)),
        "chosen": part("invent.chosen", shown),
    }
    return Answer(drawn, {"formula": text})


def blocks(request: Request) -> Answer:
    """These are replayed against the mathematics before they are shown, which takes longer."""
    from scratchgen.compiler.driver import compiled, compiled_function  # `sketch` need not wait

    shown = formula_box.functions(request)[-1]
    if isinstance(shown, Activation):
        scripts = compiled(shown, lists=False).scripts()
    else:
        scripts = compiled_function(shown).scripts()
    drawn = [(scratchblocks([each]), _pictures(each)) for each in scripts]
    return Answer({"blocks": part("invent.blocks", drawn)})


def warm_up(request: Request) -> Answer:
    """Import what a download needs, while nobody is waiting for one."""
    import jsonschema  # noqa: F401

    import scratchgen.building.activation_file  # noqa: F401

    return Answer()


def project(request: Request) -> Answer:
    return _built(request, ".sb3")


def sprite(request: Request) -> Answer:
    return _built(request, ".sprite3")


def _built(request: Request, suffix: str) -> Answer:
    from scratchgen.building.activation_file import build

    request.progress("Checking the blocks against the maths")
    chosen = formula_box.functions(request)
    path = Path(file_name(chosen[-1].name) + suffix)
    build(path, chosen, span=formula_box.span(request))
    return Answer({"invent-done": part("saved", path.name)}, download=path)


def _pictures(script: Script) -> list[tuple[str, Markup]]:
    """Each with its letter. There are none for a script that is too long to take in."""
    if sum(1 for _ in walk(script.body)) > _MOST_DRAWN:
        return []
    found = parts(script, *_BLOCK_ROOM)
    return [(each.letter, Markup(picture(each.blocks).svg(_BLOCK_SCALE))) for each in found]

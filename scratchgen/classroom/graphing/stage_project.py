"""The graphing stage of a built project: its backdrops, sliders and keys.

The editor opens on a project's first sprite, so the blocks' sprite is the only one, and draws too.
"""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace

from scratchgen.classroom.curves import can_draw, default_span, rough_heights, y_range
from scratchgen.classroom.graphing.backdrop import PANEL, ROW, Window, backdrop
from scratchgen.classroom.graphing.changed_block_axes import costumes, own_axes
from scratchgen.classroom.graphing.height_scripts import SLIDER, SLOPE, VALUE, greeting, measuring
from scratchgen.classroom.graphing.pen_scripts import drawing
from scratchgen.compiler.names import Names
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Span
from scratchgen.scratch.builder import define, join, signature, when_flag_clicked
from scratchgen.scratch.cast import to_text
from scratchgen.scratch.project import Monitor, Sprite, new_project
from scratchgen.scratch.sb3.archive import Archive, Json
from scratchgen.scratch.sb3.layout import COMMENT_GAP, stack_height
from scratchgen.scratch.tree import Script, Value, Variable, block, stack

_REDRAW = signature("redraw the graph")
_DRAWN = Variable("sliders as last drawn")
_FLAG = "event_whenflagclicked"
_MOST_ROWS = 2  # of two parameters each; further sliders lie over the graph
_SLIDER_STEP = 0.01  # Scratch's own

_log = logging.getLogger("scratchgen")


def graphing_project(sprite: Sprite, activations: Sequence[Activation]) -> Archive:
    """A project whose green flag graphs these activations. The sprite holds their blocks."""
    if not all(can_draw(default_span([each])) for each in activations):
        _log.warning("Note: this range is too narrow or too wide for a graph, so there is none.")
        return new_project(sprite)
    rows = min(_MOST_ROWS, math.ceil(max(len(each.live) for each in activations) / 2))
    windows = [_window(each, rows) for each in activations]
    span = default_span(activations)
    first: dict[str, Value] = {SLIDER.name: _first_x(windows[0].xs), VALUE.name: "", SLOPE.name: ""}
    sliders = [
        Monitor(
            Names(each.name).parameter(live.name),
            6 + 236 * (place % 2),
            PANEL + 5 - ROW * (1 + place // 2),
            (live.low, live.high),
            visible=each is activations[0],
        )
        for each in activations
        for place, live in enumerate(each.live)
    ]
    parameters = [slider.shows.name for slider in sliders]
    _note_coarse(sliders)
    at_first = [first[SLIDER.name], *(sprite.variables[name] for name in parameters)]
    stage = Sprite(
        "Stage",
        _controls(sprite.name, parameters, len(activations)),
        first | {_DRAWN.name: " ".join(map(to_text, at_first))},
        costumes=[
            backdrop(each, window, number, len(windows))
            for number, (each, window) in enumerate(zip(activations, windows, strict=True), 1)
        ],
        monitors=[
            Monitor(SLIDER, 6, PANEL + 5, span),
            Monitor(VALUE, 210, PANEL + 1),
            Monitor(SLOPE, 210, PANEL + 26),
        ],
    )
    to_edit = [Names(each.name).signature("value") for each in activations]
    own = sorted(sprite.scripts, key=lambda script: script.hat.signature not in to_edit)
    scripts = [
        *(replace(s, body=greeting(s.body)) if s.hat.opcode == _FLAG else s for s in own),
        *drawing(activations, windows),
        *measuring(activations, windows),
        *own_axes(windows[0].bottom),
    ]
    looks = [*sprite.costumes, *costumes(activations, windows)]
    project = new_project(
        replace(sprite, scripts=scripts, costumes=looks, monitors=sliders, x=211, y=147),
        stage=stage,
    )
    _put_the_first_block_above_its_comment(project.targets[1])
    return project


def _put_the_first_block_above_its_comment(sprite: Json) -> None:
    """Else the formula in the comment is the first thing in view, and pupils edit that."""
    comment = next(iter(sprite["comments"].values()))
    hat = sprite["blocks"][comment["blockId"]]
    hat["y"] = comment["y"]
    comment["y"] += stack_height(sprite["blocks"], comment["blockId"]) + COMMENT_GAP // 2


def _window(activation: Activation, rows: int) -> Window:
    """It has room for each parameter at both ends of its slider, and stays still as they move."""
    span = default_span([activation])
    extremes = (
        activation.with_settings(**{live.name: end})
        for live in activation.live
        for end in (live.low, live.high)
    )
    return Window(
        span, y_range(rough_heights(each, span) for each in (activation, *extremes)), rows
    )


def _first_x(span: Span) -> float:
    return 2.0 if span[0] < 2 < span[1] else float(f"{0.3 * span[0] + 0.7 * span[1]:.12g}")


def _note_coarse(sliders: Sequence[Monitor]) -> None:
    for each in sliders:
        if each.slider and each.slider[1] - each.slider[0] < 5 * _SLIDER_STEP:
            _log.warning(
                "Note: Scratch's sliders move in steps of %g, so that of '%s' has few places. "
                "Give it a wider range with --live NAME=LOW:HIGH.",
                _SLIDER_STEP,
                each.shows.name,
            )


def _controls(sprite: str, parameters: Sequence[str], count: int) -> list[Script]:
    """The Stage's scripts. None of them loops, so a run without a screen comes to an end."""
    values = (part for name in parameters for part in (" ", block("sensing_of", name, sprite)))
    now = join(SLIDER, *values)
    # A hat starts only when its condition turns true, so it must turn false now and then
    # even while a slider keeps moving.
    is_resting = now.equals(_DRAWN) | (block("sensing_timer") % 0.1 > 0.06)
    scripts = [
        when_flag_clicked(_REDRAW()),
        Script(
            block("event_whengreaterthan", "TIMER", is_resting / 0 - 1),
            stack(_REDRAW()),
            "Follows the sliders with no forever loop. While nothing has moved, the sum is "
            "Infinity, which the timer never passes. Otherwise it is -1.",
        ),
        define(_REDRAW, _DRAWN.set(now), block("control_create_clone_of", sprite)),
    ]
    forward, back = (
        block("looks_nextbackdrop"),
        block("looks_switchbackdropto", "previous backdrop"),
    )
    steps = [
        (block("event_whenstageclicked"), forward),
        (block("event_whenkeypressed", "space"), forward),
        (block("event_whenkeypressed", "right arrow"), forward),
        (block("event_whenkeypressed", "left arrow"), back),
    ]
    return scripts + [Script(hat, stack(step, _REDRAW())) for hat, step in steps if count > 1]

"""The stage: the picture of what was learnt, the loss curves, a few numbers and the buttons."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from scratchgen.charts.canvas import STAGE, Box, Canvas, Stroke
from scratchgen.networks.buttons import Button, when_clicked
from scratchgen.networks.net.model import ACTIVATION
from scratchgen.networks.net.pen_charts import PANEL, ClassBars, DecisionMap
from scratchgen.networks.net.predictions import CLASS, CONFIDENCE, VALIDATION_ACCURACY
from scratchgen.networks.progress import (
    CURVE_LOSSES,
    CURVE_STEPS,
    FAINT_INK,
    LOSS,
    SEED,
    STEP,
    STEPS,
    LossChart,
)
from scratchgen.scratch.builder import (
    broadcast,
    define,
    if_,
    if_else,
    join,
    repeat,
    repeat_until,
    signature,
    when_flag_clicked,
    when_received,
)
from scratchgen.scratch.project import Costume, Monitor, Sprite
from scratchgen.scratch.tree import List, Script, Statements, Variable, block

ACTIVATIONS = List("activations")
ACTIVATION_NUMBER = block("data_itemnumoflist", ACTIVATION, ACTIVATIONS)

TRAIN_AGAIN, CLASSIFY, SAY_CLASS = "train again", "classify", "say the class"
NEW_RUN = signature("set the stage for a new run")

_COLOURS = ("#d42a2a", "#0b8f8f", "#3d4358", "#b8860b", "#cc5fa0", "#4c8c2b", "#0877bd", "#8c6d31")
_MY_COLOUR = "#7b52d1"
_CURVE_COLOURS, _COLOUR = List("curve colours"), Variable("curve colour")
_OLD_SHARES, _OLD_LOSSES, _OLD_COLOURS = (
    List(f"old curve {word}") for word in ("shares", "losses", "colours")
)
_AT = Variable("old curve point")
_MOST_OLD_POINTS = 700
_MOST_PARAMETERS, _ROW = 2, 29  # monitors, and the height of each
_COLUMN, _BUTTONS = 266, 320  # where the right-hand column and the row of buttons start


class Stage:
    list_lengths = (_MOST_OLD_POINTS + 200,) * 3  # of the curves

    def __init__(
        self,
        picture: DecisionMap | ClassBars,
        learnt: Mapping[str, Sequence[Variable]],
        classes: int,
    ) -> None:
        """`learnt` has an entry for each activation, with the parameters that it learns."""
        self.picture, self._names = picture, list(learnt)
        self._learnt = {name: each[:_MOST_PARAMETERS] for name, each in learnt.items()}
        self._colours = [*_COLOURS[: len(learnt) - 1], _MY_COLOUR]
        # The curve gets the height that the monitors and the key leave.
        self._monitors_top = _BUTTONS - 4 - _ROW * (2 + max(map(len, self._learnt.values())))
        self._key_columns = 2 if len(learnt) < 5 else 3
        key_height = 14 * math.ceil(len(learnt) / self._key_columns)
        self._curve = LossChart(
            Box(_COLUMN + 24, 68, 468, self._monitors_top - key_height - 28), classes
        )

    def lists(self) -> dict[str, list[str]]:
        return {_CURVE_COLOURS.name: self._colours}

    def monitors(self) -> list[Monitor]:
        top, first = self._monitors_top, self._names[0]
        return [
            Monitor(STEP, _COLUMN - 6, 8),
            Monitor(LOSS, _COLUMN + 92, 8),
            Monitor(VALIDATION_ACCURACY, _COLUMN - 6, top),
            Monitor(SEED, _COLUMN - 6, top + _ROW),
            *(
                Monitor(each, _COLUMN - 6, top + _ROW * row, visible=name == first)
                for name, parameters in self._learnt.items()
                for row, each in enumerate(parameters, 2)
            ),
        ]

    def _show_parameters(self) -> Statements:
        """Those of the chosen activation."""
        return [
            if_else(
                ACTIVATION.equals(name),
                (block("data_showvariable", each) for each in parameters),
                (block("data_hidevariable", each) for each in parameters),
            )
            for name, parameters in self._learnt.items()
            if parameters
        ]

    def backdrop(self, title: str, shape: Sequence[int]) -> Costume:
        canvas = Canvas(480, 360, STAGE)
        canvas.text((PANEL.left, 15), canvas.shortened(title, 170), size=16, bold=True)
        layers = canvas.shortened(f"neurons: {' – '.join(map(str, shape))}", 280)
        canvas.text((PANEL.left, 32), layers, size=10, colour=FAINT_INK)
        self.picture.draw_backdrop(canvas)
        self._curve.draw_frame(canvas)
        columns = self._key_columns
        room = 204 / columns
        for number, (name, colour) in enumerate(zip(self._names, self._colours, strict=True)):
            x, y = (
                _COLUMN + room * (number % columns),
                self._curve.box.bottom + 28 + 14 * (number // columns),
            )
            canvas.lines([[(x, y), (x + 14, y)]], Stroke(colour, 2.5))
            canvas.text((x + 18, y), canvas.shortened(name, room - 8), size=11)
        return Costume("playground", canvas.svg(), (240, 180))

    def sprites(self, *, can_classify: bool) -> list[Sprite]:
        widths = (172, 92, 84, 84) if can_classify else (240, 102, 98)
        lefts = [PANEL.left + sum(widths[:n]) + 8 * n for n in range(len(widths))]
        names = ("activation", TRAIN_AGAIN, "new seed", CLASSIFY)
        switch, again, seed, *classify = (
            Button(name, left, _BUTTONS, width, is_main=name == "activation")
            for name, left, width in zip(names, lefts, widths, strict=False)
        )
        sureness = block("operator_round", CONFIDENCE * 100)
        verdict = block("looks_sayforsecs", join(CLASS, " (", sureness, "% sure)"), 6)
        return [
            *self._cover(),
            self._switch(switch),
            again.sprite(),
            seed.sprite(when_clicked(SEED.change(1), broadcast(TRAIN_AGAIN))),
            *(
                each.sprite(when_clicked(broadcast(CLASSIFY)), when_received(SAY_CLASS, verdict))
                for each in classify
            ),
        ]

    def scripts(self) -> list[Script]:
        old = (_OLD_SHARES, _OLD_LOSSES, _OLD_COLOURS)
        is_new_curve = ~(_OLD_SHARES.item(_AT) > _OLD_SHARES.item(_AT - 1))
        draw_old: Statements = [
            block("pen_setPenSizeTo", 1),
            _AT.set(0),
            repeat(
                _OLD_SHARES.length(),
                _AT.change(1),
                if_(is_new_curve, block("pen_penUp")),
                block("pen_setPenColorToColor", _OLD_COLOURS.item(_AT)),
                self._curve.go_to(_OLD_SHARES.item(_AT), _OLD_LOSSES.item(_AT)),
                block("pen_penDown"),
            ),
            block("pen_penUp"),
        ]
        return [
            self._curve.script(
                block("pen_clear"), draw_old, block("pen_setPenColorToColor", _COLOUR)
            ),
            define(
                NEW_RUN,
                _AT.set(0),
                repeat(
                    CURVE_STEPS.length(),
                    _AT.change(1),
                    if_(
                        ~(CURVE_STEPS.item(_AT) > STEPS),
                        _OLD_SHARES.add(CURVE_STEPS.item(_AT) / STEPS),
                        _OLD_LOSSES.add(CURVE_LOSSES.item(_AT)),
                        _OLD_COLOURS.add(_COLOUR),
                    ),
                ),
                repeat_until(
                    _OLD_SHARES.length() < _MOST_OLD_POINTS,
                    repeat(100, (each.delete(1) for each in old)),
                ),
                _COLOUR.set(_CURVE_COLOURS.item(ACTIVATION_NUMBER)),
                self._show_parameters(),
                comment="The last few runs stay on the graph as thin lines, to compare with.",
            ),
        ]

    def _cover(self) -> list[Sprite]:
        if (canvas := self.picture.cover()) is None:
            return []
        x, y = (PANEL.left + PANEL.right) / 2 - 240, 180 - (PANEL.top + PANEL.bottom) / 2
        costume = Costume("points", canvas.svg(), (canvas.width / 2, canvas.height / 2))
        home = when_flag_clicked(block("motion_gotoxy", x, y))  # in the editor, it can be dragged
        return [Sprite("Points", [home], costumes=[costume], x=x, y=y)]

    def _switch(self, button: Button) -> Sprite:
        wear = block("looks_switchcostumeto", ACTIVATION_NUMBER)
        following = ACTIVATIONS.item(ACTIVATION_NUMBER % ACTIVATIONS.length() + 1)
        short = Canvas(0, 0, STAGE).shortened
        costumes = (
            replace(button.costume(f"Activation: {short(name, button.width - 70)}  ›"), name=name)
            for name in self._names
        )
        return button.sprite(
            when_clicked(ACTIVATION.set(following), broadcast(TRAIN_AGAIN)),
            when_flag_clicked(wear),
            when_received(TRAIN_AGAIN, wear),
            costumes=tuple(costumes),
        )

"""What shows while it trains: a graph of the loss, a few numbers and the new words."""

import math

from scratchgen.networks.gpt.optimiser import STEP, STEPS
from scratchgen.networks.gpt.training import (
    CLEAR_GRAPH,
    LINES_TO_SCORE,
    LOSS,
    PLOT,
    VALIDATION_LOSS,
)
from scratchgen.networks.gpt.words import SAMPLES
from scratchgen.scratch.builder import define, if_, if_else, mathop
from scratchgen.scratch.project import Costume, Monitor
from scratchgen.scratch.tree import Script, block
from scratchgen.support.templating import rendered

_LEFT, _BOTTOM, _WIDTH, _HEIGHT = -210, -120, 280, 210  # of the graph, in Scratch's coordinates

MONITORS = (
    Monitor(STEP, 5, 5),
    Monitor(LOSS, 115, 5),
    Monitor(VALIDATION_LOSS, 5, 33),
    Monitor(LINES_TO_SCORE, 175, 33, visible=False),
    Monitor(SAMPLES, 325, 5, size=(150, 314)),
)


class Graph:
    def __init__(self, tokens: int) -> None:
        self._guessing = math.log(tokens)  # the loss of giving every letter the same chance
        self._top = math.ceil(self._guessing + 0.2)

    def backdrop(self, credit: str) -> Costume:
        def height(loss: float) -> float:
            return round(180 - _BOTTOM - loss / self._top * _HEIGHT, 1)

        picture = rendered(
            "loss_graph.svg",
            left=240 + _LEFT,
            right=240 + _LEFT + _WIDTH,
            ticks=[height(loss) for loss in range(self._top + 1)],
            guessing=height(self._guessing),
            credit=credit,
        )
        return Costume("graph", picture, (240, 180))

    def scripts(self) -> list[Script]:
        x = _LEFT + _WIDTH * STEP / STEPS
        # Drawing ends a frame, which would hold a fast player to 30 steps a second.
        is_due = ((STEP - 1) % mathop("ceiling", STEPS / 100)).equals(0) | STEP.equals(STEPS)
        move = if_else(
            block("operator_lt", LOSS, self._top),
            block("motion_gotoxy", x, _BOTTOM + LOSS * (_HEIGHT / self._top)),
            block("motion_gotoxy", x, _BOTTOM + _HEIGHT),
        )
        return [
            define(PLOT, if_(is_due, move, block("pen_penDown"))),
            define(
                CLEAR_GRAPH,
                block("pen_penUp"),
                block("pen_clear"),
                block("pen_setPenColorToColor", "#e02b2b"),
                block("pen_setPenSizeTo", 2),
            ),
        ]

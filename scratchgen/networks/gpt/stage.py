"""What shows while it trains: a graph of the loss, a few numbers, the new words and buttons."""

import math

from scratchgen.networks.gpt.training import LINES_TO_SCORE, START_A_WORD, TRAIN_AGAIN, WRITE_WORDS
from scratchgen.networks.gpt.words import SAMPLES
from scratchgen.networks.progress import LOSS, STEP, VALIDATION_LOSS, Curve
from scratchgen.scratch.project import Costume, Monitor, Sprite
from scratchgen.scratch.tree import Script, block
from scratchgen.support.templating import rendered

MONITORS = (
    Monitor(STEP, 5, 5),
    Monitor(LOSS, 115, 5),
    Monitor(VALIDATION_LOSS, 5, 33),
    Monitor(LINES_TO_SCORE, 175, 33, visible=False),
    Monitor(SAMPLES, 325, 5, size=(150, 292)),
)


def buttons() -> list[Sprite]:
    return [
        TRAIN_AGAIN.careful_sprite("Erase it? Tap again"),
        START_A_WORD.sprite(),
        WRITE_WORDS.sprite(),
    ]


class Graph:
    def __init__(self, tokens: int) -> None:
        self._guessing = math.log(tokens)  # the loss of giving every letter the same chance
        self._curve = Curve(30, 310, 90, 280, math.ceil(self._guessing + 0.2))

    def backdrop(self, credit: str) -> Costume:
        curve = self._curve
        picture = rendered(
            "loss_graph.svg",
            left=curve.left,
            right=curve.right,
            ticks=[curve.level(loss) for loss in range(int(curve.highest) + 1)],
            guessing=curve.level(self._guessing),
            credit=credit,
        )
        return Costume("graph", picture, (240, 180))

    def script(self) -> Script:
        return self._curve.script(block("pen_clear"), block("pen_setPenColorToColor", "#e02b2b"))

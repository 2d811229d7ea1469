"""What shows while it trains: a graph of the loss, a few numbers, the new words and buttons."""

from collections.abc import Sequence
from dataclasses import replace

from scratchgen.charts.canvas import STAGE, Box, Canvas
from scratchgen.networks.buttons import when_clicked
from scratchgen.networks.gpt.tokens_and_sampling import SAMPLES
from scratchgen.networks.gpt.training import LINES_TO_SCORE, START_A_WORD, TRAIN_AGAIN, WRITE_WORDS
from scratchgen.networks.progress import LOSS, STEP, VALIDATION_LOSS, LossChart
from scratchgen.scratch.builder import broadcast
from scratchgen.scratch.project import Costume, Monitor, Sprite
from scratchgen.scratch.tree import Script, Variable, block

_MOST_PARAMETERS, _ROW = 2, 28  # monitors, and the height of each


def buttons() -> list[Sprite]:
    signpost = "To see how the model works, click the sprite Transformer. It takes a while to draw."
    return [
        WRITE_WORDS.sprite(replace(when_clicked(broadcast(WRITE_WORDS.name)), comment=signpost)),
        START_A_WORD.sprite(),
        TRAIN_AGAIN.careful_sprite("Erase it? Tap again"),
    ]


class Graph:
    def __init__(self, tokens: int, learnt: Sequence[Variable]) -> None:
        self._learnt = learnt[:_MOST_PARAMETERS]
        self._curve = LossChart(Box(32, 90 + _ROW * len(self._learnt), 312, 280), tokens)

    def monitors(self) -> list[Monitor]:
        return [
            Monitor(STEP, 5, 5),
            Monitor(LOSS, 115, 5),
            Monitor(VALIDATION_LOSS, 5, 5 + _ROW),
            Monitor(LINES_TO_SCORE, 175, 5 + _ROW, visible=False),
            *(Monitor(each, 5, 5 + _ROW * row) for row, each in enumerate(self._learnt, 2)),
            Monitor(SAMPLES, 325, 5, size=(150, 292)),
        ]

    def backdrop(self, credit: str) -> Costume:
        canvas = Canvas(480, 360, STAGE)
        self._curve.draw_frame(canvas)
        canvas.text((12, 350), credit, size=10)
        return Costume("graph", canvas.svg(), (240, 180))

    def script(self) -> Script:
        return self._curve.script(block("pen_clear"), block("pen_setPenColorToColor", "#e02b2b"))

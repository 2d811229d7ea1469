"""The Stage's variables that set and show the training of every network, and its loss curve."""

import math
from dataclasses import dataclass
from functools import partial

from scratchgen.charts.axes import Axes, Frame
from scratchgen.charts.canvas import Box, Canvas, Stroke
from scratchgen.scratch.builder import define, if_, if_else, mathop, repeat, signature
from scratchgen.scratch.tree import Expression, List, Script, Statements, Variable, block

STEP, STEPS = Variable("step"), Variable("steps")
LEARNING_RATE, SEED = Variable("learning rate"), Variable("seed")
LOSS, VALIDATION_LOSS = Variable("loss"), Variable("validation loss")

# Scratch does not save what the pen drew, so the curve is kept in lists.
CURVE_STEPS, CURVE_LOSSES = List("curve steps"), List("curve losses")
DRAW_CURVE = signature("draw the loss curve")

FAINT_INK = "#6b7288"
AVERAGED_STEPS = 50
_CURVE_POINTS = 100
_POINT = Variable("curve point")


def start() -> Statements:
    """With `step` at 0, a project that is stopped at any later block starts afresh again."""
    return [
        STEP.set(0),
        LOSS.set(0),
        VALIDATION_LOSS.set(""),
        CURVE_STEPS.clear(),
        CURVE_LOSSES.clear(),
    ]


def record(latest: Expression) -> Statements:
    """Average a step's loss into `loss`, and now and then add that to the curve."""
    averaged = STEP - (STEP - AVERAGED_STEPS) * (STEP > AVERAGED_STEPS)
    is_due = ((STEP - 1) % mathop("ceiling", STEPS / _CURVE_POINTS)).equals(0) | STEP.equals(STEPS)
    return [
        LOSS.change((latest - LOSS) / averaged),
        if_(is_due, CURVE_STEPS.add(STEP), CURVE_LOSSES.add(LOSS)),
    ]


def has_new_point() -> Expression:
    """Drawing ends a frame. At every step, that would hold a fast player to 30 steps a second."""
    return CURVE_STEPS.item(CURVE_STEPS.length()).equals(STEP)


@dataclass(frozen=True)
class LossChart:
    """The frame of the loss curve, measured from the stage's top left corner."""

    box: Box
    choices: int  # letters or classes

    @property
    def _frame(self) -> Frame:
        tick = self._tick
        return Frame(self.box, (0, 1), (0, math.ceil((math.log(self.choices) + 0.2) / tick) * tick))

    @property
    def _tick(self) -> float:
        return 0.5 if self.choices < 4 else 1

    def draw_frame(self, canvas: Canvas) -> None:
        frame, box = self._frame, self.box
        losses = (n * self._tick for n in range(round(frame.ys[1] / self._tick) + 1))
        axes = Axes(canvas, frame, {}, {loss: f"{loss:g}" for loss in losses})
        axes.draw()
        guessing = math.log(self.choices)  # the loss of giving every choice the same chance
        axes.curve([[(0, guessing), (1, guessing)]], Stroke("#9aa0b4", 1, (4, 4)))
        faint = partial(canvas.text, size=10, colour=FAINT_INK)
        faint((box.right, frame.place(1, guessing)[1] - 8), "blind guessing", "end")
        faint((box.left, box.bottom + 11), "first step")
        faint((box.right, box.bottom + 11), "last step", "end")
        canvas.text((box.left - 24, box.top - 17), "loss (lower is better)", size=11)

    def go_to(self, share: Expression, loss: Expression) -> Statements:
        """To a loss, after this share of the steps. One above the frame is drawn along its top."""
        frame, box = self._frame, self.box
        x = box.left - 240 + box.width * share
        return if_else(
            block("operator_lt", loss, frame.ys[1]),
            block("motion_gotoxy", x, 180 - box.bottom + loss * round(frame.scale[1], 2)),
            block("motion_gotoxy", x, 180 - box.top),
        )

    def script(self, *first: Statements) -> Script:
        return define(
            DRAW_CURVE,
            block("pen_penUp"),
            first,
            block("pen_setPenSizeTo", 2),
            _POINT.set(0),
            repeat(
                CURVE_STEPS.length(),
                _POINT.change(1),
                if_(
                    ~(CURVE_STEPS.item(_POINT) > STEPS),
                    self.go_to(CURVE_STEPS.item(_POINT) / STEPS, CURVE_LOSSES.item(_POINT)),
                    block("pen_penDown"),
                ),
            ),
            block("pen_penUp"),
        )

"""The Stage's variables that set and show the training of every network, and its loss curve."""

from dataclasses import dataclass

from scratchgen.scratch.builder import define, if_, mathop, repeat, signature
from scratchgen.scratch.tree import Expression, List, Script, Statements, Variable, block

STEP, STEPS = Variable("step"), Variable("steps")
LEARNING_RATE, SEED = Variable("learning rate"), Variable("seed")
LOSS, VALIDATION_LOSS = Variable("loss"), Variable("validation loss")

# Scratch does not save what the pen drew, so the curve is kept in lists.
CURVE_STEPS, CURVE_LOSSES = List("curve steps"), List("curve losses")
DRAW_CURVE = signature("draw the loss curve")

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
class Curve:
    """The frame of the loss curve, measured from the stage's top left corner."""

    left: int
    right: int
    top: int
    bottom: int
    highest: float  # the loss at the top

    def level(self, loss: float) -> float:
        return round(self.bottom - loss / self.highest * (self.bottom - self.top), 1)

    def go_to(self, share: Expression, loss: Expression) -> Statements:
        """To a loss, after this share of the steps. One above the frame is drawn along its top."""
        x = self.left - 240 + (self.right - self.left) * share
        y = 180 - self.bottom + loss * ((self.bottom - self.top) / self.highest)
        return block(
            "control_if_else",
            block("operator_lt", loss, self.highest),
            block("motion_gotoxy", x, y),
            block("motion_gotoxy", x, 180 - self.top),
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

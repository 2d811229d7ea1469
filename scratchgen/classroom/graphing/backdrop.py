"""The paper that the stage draws on: one activation's name, formula, grid and labelled axes."""

import re
import textwrap
from dataclasses import dataclass

from scratchgen.charts.axes import Axes, Frame
from scratchgen.charts.canvas import STAGE, Box, Canvas, Stroke
from scratchgen.classroom.curves import COLOURS
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Span
from scratchgen.scratch.project import Costume

# The frame of the graph, in Scratch's coordinates. The title and the verdict stand above it.
LEFT, RIGHT, TOP = -198, 222, 114
PANEL = 308  # where the slider and the values start, measured down from the top as monitors are
ROW = 46  # each row of parameters' sliders adds this much to the panel
_LETTERS = 50  # in a line of the formula
_LABELS = 20  # the room under the frame


@dataclass(frozen=True)
class Window:
    """The values of x and y that the frame shows, above a panel with so many extra rows."""

    xs: Span
    ys: Span
    rows: int

    @property
    def panel(self) -> int:
        return PANEL - ROW * self.rows

    @property
    def bottom(self) -> int:
        return 180 - self.panel + _LABELS

    @property
    def frame(self) -> Frame:
        """On the backdrop, which is measured from its top left corner."""
        return Frame(Box(240 + LEFT, 180 - TOP, 240 + RIGHT, 180 - self.bottom), self.xs, self.ys)

    @property
    def origin(self) -> tuple[float, float]:
        """In Scratch's coordinates."""
        x, y = self.frame.place(0, 0)
        return x - 240, 180 - y


def backdrop(activation: Activation, window: Window, number: int, count: int) -> Costume:
    """The backdrop of the activation that has this number, counted from 1."""
    canvas = Canvas(480, 360, STAGE)
    _title(canvas, activation.label)
    head, _, body = activation.formula.partition(") = ")
    for each in activation.live:  # its slider shows its value
        head = re.sub(rf", {each.name} = .*?(?=, \w+ [=~]|$)", f", {each.name}", head)
    formula = [f"{head}) = {body}"]
    if len(formula[0]) > _LETTERS:
        formula = [*_wrapped(f"{head}) =", 1), *_wrapped(body, 2)]
    for line, words in enumerate(formula):
        canvas.text((8, 32 + 12 * line), words, size=10)
    Axes(canvas, window.frame).draw("x")

    canvas.rectangle(Box(0, window.panel, 480, 360), "#eef2f9")
    canvas.lines([[(174, 322), (204, 322)]], Stroke(COLOURS["function"], 4))
    canvas.lines([[(174, 347), (204, 347)]], Stroke(COLOURS["derivative"], 3))
    hints = [f"{number} of {count}. For the next,", "click or press space."] if count > 1 else []
    for line, words in enumerate(hints):
        canvas.text((474, 327 + 14 * line), words, "end", size=11)
    return Costume(f"{activation.name} graph", canvas.svg(), (240, 180))


def own_sheet(activation: Activation, window: Window) -> Costume:
    """What covers the backdrop once the block has been changed. It has no y axis yet."""
    canvas = Canvas(480, window.panel, STAGE)
    _title(canvas, f"Your own {activation.name}")
    canvas.text((8, 32), "The grey line is the original.", size=11)
    canvas.text((8, 45), "The slope is measured from your block.", size=11)
    Axes(canvas, window.frame, y_ticks={}).draw("x")
    return Costume(f"your own {activation.name}", canvas.svg(), (240, 180))


def _title(canvas: Canvas, words: str) -> None:
    (title,) = _wrapped(words, 1)
    canvas.text((8, 14), title, size=min(19, 400 // len(title)), bold=True)


def _wrapped(text: str, lines: int) -> list[str]:
    found = textwrap.wrap(text, _LETTERS)
    return found if len(found) <= lines else [*found[: lines - 1], f"{found[lines - 1]} …"]

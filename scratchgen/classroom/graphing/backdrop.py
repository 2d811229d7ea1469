"""The paper that the stage draws on: one activation's name, formula, grid and labelled axes."""

import re
import textwrap
from dataclasses import dataclass
from html import escape
from string import Template

from scratchgen.classroom.curves import COLOURS, ticks, ticks_across
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Span
from scratchgen.scratch.project import Costume
from scratchgen.support.templating import template_text

# The frame of the graph, in Scratch's coordinates. The title and the verdict stand above it.
LEFT, RIGHT, TOP = -198, 222, 114
PANEL = 308  # where the slider and the values start, measured down from the top as monitors are
ROW = 46  # each row of parameters' sliders adds this much to the panel
_LETTERS = 50  # in a line of the formula
_LABELS = 20  # the room under the frame
_MIDDLE, _END = 'text-anchor="middle"', 'text-anchor="end"'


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
    def scale(self) -> tuple[float, float]:
        """Steps on the stage for each unit of x, and of y."""
        (x_low, x_high), (y_low, y_high) = self.xs, self.ys
        return (RIGHT - LEFT) / (x_high - x_low), (TOP - self.bottom) / (y_high - y_low)

    def place(self, x: float, y: float) -> tuple[float, float]:
        across, up = self.scale
        return LEFT + (x - self.xs[0]) * across, self.bottom + (y - self.ys[0]) * up


def backdrop(activation: Activation, window: Window, number: int, count: int) -> Costume:
    """The backdrop of the activation that has this number, counted from 1."""
    left, right, top, bottom = 240 + LEFT, 240 + RIGHT, 180 - TOP, 180 - window.bottom
    x_ticks, y_ticks = ticks_across(window.xs, 62), ticks(window.ys, (bottom - top) // 20)
    columns = {x: round(240 + window.place(x, 0)[0], 1) for x in x_ticks}
    rows = {y: round(180 - window.place(0, y)[1], 1) for y in y_ticks}
    uprights = {x: f"M{column} {top}V{bottom}" for x, column in columns.items()}
    levels = {y: f"M{left} {row}H{right}" for y, row in rows.items()}

    (title,) = _wrapped(activation.label, 1)
    head, _, body = activation.formula.partition(") = ")
    for each in activation.live:  # its slider shows its value
        head = re.sub(rf", {each.name} = .*?(?=, \w+ [=~]|$)", f", {each.name}", head)
    formula = [f"{head}) = {body}"]
    if len(formula[0]) > _LETTERS:
        formula = [*_wrapped(f"{head}) =", 1), *_wrapped(body, 2)]
    hints = [f"{number} of {count}. For the next,", "click or press space."] if count > 1 else []
    texts = [
        _text(8, 20, title, min(19, 400 // len(title)), 'font-weight="bold"'),
        *(_text(8, 35 + 12 * line, words, 10) for line, words in enumerate(formula)),
        *(_text(columns[x], bottom + 14, label, 12, _MIDDLE) for x, label in x_ticks.items()),
        *(_text(left - 5, rows[y] + 4, label, 12, _END) for y, label in y_ticks.items()),
        _text(right + 5, rows[0] + 4, "x", 14, 'font-style="italic"'),
        *(_text(474, 331 + 14 * line, words, 11, _END) for line, words in enumerate(hints)),
    ]
    template = Template(template_text("backdrop.svg"))
    picture = template.substitute(
        function=COLOURS["function"],
        derivative=COLOURS["derivative"],
        panel=window.panel,
        panel_height=360 - window.panel,
        grid="".join([*uprights.values(), *levels.values()]),
        axes=uprights.get(0, "") + levels[0],
        texts="\n  ".join(texts),
    )
    return Costume(f"{activation.name} graph", picture, (240, 180))


def _wrapped(text: str, lines: int) -> list[str]:
    found = textwrap.wrap(text, _LETTERS)
    return found if len(found) <= lines else [*found[: lines - 1], f"{found[lines - 1]} …"]


def _text(x: float, y: float, words: str, size: int, more: str = "") -> str:
    """Scratch supplies the font, if each text names it."""
    look = f'font-family="Sans Serif" font-size="{size}" fill="#3d4358" {more}'
    return f'<text x="{x:g}" y="{y:g}" {look}>{escape(words)}</text>'

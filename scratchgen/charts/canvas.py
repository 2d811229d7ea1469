"""Lines, shapes and words at given places. As in SVG, y runs downwards.

Nothing needs an id or a style sheet, so a picture can stand in any page, or in Scratch.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal, NamedTuple, TypeAlias

import drawsvg

from scratchgen.support.text_width import text_width

Point: TypeAlias = tuple[float, float]
Anchor: TypeAlias = Literal["start", "middle", "end"]

# After Okabe and Ito, whose colours stay apart for colour-blind readers.
PALETTE = ("#dc1f26", "#0072b2", "#e69f00", "#009e73", "#222222", "#cc79a7", "#56b4e9", "#8c6d31")
# Lengths of dashes and gaps, which stay apart in black and white.
PATTERNS: tuple[tuple[float, ...], ...] = ((), (7, 3), (1.5, 2), (7, 2, 1.5, 2))
WHITE = "#ffffff"

_SAMPLE = 2.6  # the length of a line in a key, in ems
_WIDEST_FONT = 1.15  # DejaVu Sans, against Helvetica


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top


@dataclass(frozen=True)
class Stroke:
    colour: str
    width: float = 2.0
    dashes: tuple[float, ...] = ()


@dataclass(frozen=True)
class Theme:
    """The lettering and the lines that all charts on one canvas share."""

    font: str = "Helvetica, Arial, Liberation Sans, DejaVu Sans, sans-serif"
    size: float = 9  # of words; the numbers on axes are `number_size`
    number_size: float = 8
    ink: str = "#333333"
    grid: Stroke = Stroke("#dddddd", 0.6)
    axis: Stroke = Stroke("#333333", 0.8)
    unit: str = "pt"


PRINT = Theme()
SCREEN = Theme(size=13, number_size=13, grid=Stroke("#e3e3e3", 1), unit="px")
# For a backdrop or a costume. "Sans Serif" is the name of one of Scratch's own fonts.
STAGE = Theme("Sans Serif", 12, 12, "#3d4358", Stroke("#dde1ea", 1), Stroke("#575e75", 1.5), "")


class Canvas:
    def __init__(
        self, width: float, height: float, theme: Theme = PRINT, background: str | None = WHITE
    ) -> None:
        self.width, self.height, self.theme = round(width, 2), round(height, 2), theme
        self._elements: list[drawsvg.DrawingElement] = []
        if background:
            self.rectangle(Box(0, 0, width, height), background)

    def lines(self, runs: Iterable[Sequence[Point]], stroke: Stroke) -> None:
        """No line joins one run of points to the next."""
        written = (" ".join(f"{_short(x)},{_short(y)}" for x, y in run) for run in runs)
        if path := " ".join(f"M{run}" for run in written if run):
            self._elements.append(drawsvg.Path(path, fill="none", **_paint(stroke)))

    def circle(self, centre: Point, radius: float, fill: str, rim: Stroke | None = None) -> None:
        sizes = map(_short, (*centre, radius))
        self._elements.append(drawsvg.Circle(*sizes, fill=fill, **_paint(rim)))

    def rectangle(self, box: Box, fill: str, rim: Stroke | None = None) -> None:
        sizes = map(_short, (box.left, box.top, box.width, box.height))
        self._elements.append(drawsvg.Rectangle(*sizes, fill=fill, **_paint(rim)))

    def text(
        self,
        place: Point,
        words: str,
        anchor: Anchor = "start",
        *,
        size: float | None = None,
        colour: str | None = None,
        bold: bool = False,
        italic: bool = False,
        upright: bool = False,
    ) -> None:
        """One line, with the middle of its height at `place`. `upright` reads from the bottom."""
        size = size or self.theme.size
        x, y = map(_short, place)
        self._elements.append(
            drawsvg.Text(
                "".join(letter if letter >= " " else " " for letter in words),
                round(size, 2),
                x,
                _short(place[1] + size / 3),
                font_family=self.theme.font,  # Scratch supplies a font only if each text names it
                fill=colour or self.theme.ink,
                text_anchor=None if anchor == "start" else anchor,
                font_weight="bold" if bold else None,
                font_style="italic" if italic else None,
                transform=f"rotate(-90 {x} {y})" if upright else None,
            )
        )

    def room_for(self, words: str, size: float | None = None) -> float:
        """Enough for whichever font draws them."""
        return _WIDEST_FONT * text_width(words, size or self.theme.size)

    def shortened(self, words: str, width: float) -> str:
        words = words[: max(2, int(width))]
        while len(words) > 2 and self.room_for(words) > width:
            words = words[:-2] + "…"
        return words

    def key(self, entries: Iterable[tuple[str, Stroke]], corner: Point, width: float) -> float:
        """Name some lines, in as many rows as it takes. Gives the height used."""
        em = self.theme.size
        indent = (_SAMPLE + 0.5) * em
        x, rows = 0.0, 1
        for words, stroke in entries:
            label = self.shortened(words, width - indent)
            needed = indent + self.room_for(label)
            if x and x + needed > width:
                x, rows = 0.0, rows + 1
            left, y = corner[0] + x, corner[1] + (1.6 * rows - 0.5) * em
            self.lines([[(left, y), (left + _SAMPLE * em, y)]], stroke)
            self.text((left + indent, y), label)
            x += needed + 1.4 * em
        return (1.6 * rows + 0.6) * em

    def svg(self, description: str | None = None) -> str:
        """One `<svg>` element. A screen reader gives the description in place of its contents."""
        drawing = drawsvg.Drawing(self.width, self.height, stroke_linejoin="round")
        drawing.set_render_size(*(f"{n:g}{self.theme.unit}" for n in (self.width, self.height)))
        if description:
            drawing.svg_args |= {"role": "img", "aria-label": escape(description)}
        drawing.extend(self._elements)
        text: str = drawing.as_svg(header="")
        return text


def _paint(stroke: Stroke | None) -> dict[str, str | None]:
    if stroke is None:
        return {}
    return {
        "stroke": stroke.colour,
        "stroke_width": _short(stroke.width),
        "stroke_dasharray": " ".join(map(_short, stroke.dashes)) or None,
    }


def _short(number: float) -> str:
    return f"{round(number, 2) + 0.0:.8g}"

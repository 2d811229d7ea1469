"""What the pen paints of the network: a map for two inputs, and else a bar for each class."""

import colorsys
from collections.abc import Sequence

from scratchgen.charts.axes import Frame
from scratchgen.charts.canvas import STAGE, WHITE, Box, Canvas, Stroke
from scratchgen.networks.net.examples import Examples
from scratchgen.networks.net.model import INPUTS
from scratchgen.networks.net.predictions import ANSWER, ANSWERS, CONFIDENCES, RIGHT, SCORE, TRIED
from scratchgen.scratch.builder import argument, define, if_, repeat, signature
from scratchgen.scratch.tree import Expression, List, Operand, Script, Statements, Variable, block

PANEL = Box(12, 46, 252, 286)  # from the stage's top left corner
MARGIN = 8  # of the map's cover

SKETCH = signature("sketch what it has learnt")
PAINT = signature("paint what it has learnt", warp=False)
MAP_ROW = signature("answer for map row %s of %s", "row", "rows")
SHADES = List("shades")

_COLOURS = ("#0877bd", "#f08c1a", "#009e73", "#cc5fa0", "#7b52d1", "#d42a2a", "#8c6d31", "#3d4358")
_LEVELS = 8  # shades of each class, from unsure to sure
_ROUGH_ROWS, FINE_ROWS, _ROWS_A_FRAME = 30, 80, 4  # rows of the map
_MOST_POINTS = 600
_SKETCHED_EXAMPLES = 150
_LINE, _CELL = Variable("painted row"), Variable("painted cell")
_SHADE, _PEN_SHADE = Variable("shade"), Variable("pen shade")
_UP, _DOWN = block("pen_penUp"), block("pen_penDown")


class DecisionMap:
    """Each place has the colour of the class that the network would give it."""

    def __init__(self, examples: Examples) -> None:
        self._examples, self._colours = examples, class_colours(len(examples.classes))
        scaled = examples.inputs(examples.training + examples.held_out)
        self.frame = Frame(PANEL, _span(scaled[::2]), _span(scaled[1::2]))

    def shades(self) -> list[str]:
        strengths = [0.04 + 0.38 * level / (_LEVELS - 1) for level in range(_LEVELS)]
        return [_tint(colour, strength) for colour in self._colours for strength in strengths]

    def draw_backdrop(self, canvas: Canvas) -> None:
        canvas.rectangle(PANEL, "#f5f6fa")
        x, y = PANEL.left + 4, PANEL.bottom + 16
        classes = self._examples.classes
        room = (PANEL.width - 72) / len(classes)
        for name, colour in zip(classes, self._colours, strict=True) if room > 28 else ():
            label = canvas.shortened(name, room - 10)
            canvas.circle((x, y), 3.5, colour)
            canvas.text((x + 7, y), label, size=11)
            x += min(room, canvas.room_for(label, 11) + 18)
        canvas.circle((PANEL.right - 52, y), 3, WHITE, Stroke(STAGE.ink, 1.3))
        canvas.text((PANEL.right, y), "held out", "end", size=11)

    def cover(self) -> Canvas:
        """The points, and a border that hides the ends of the pen's strokes."""
        side, examples = PANEL.width + 2 * MARGIN, self._examples
        canvas = Canvas(side, side, STAGE, background=None)
        inner = Box(MARGIN, MARGIN, side - MARGIN, side - MARGIN)
        frame = Frame(inner, self.frame.xs, self.frame.ys)
        for row in examples.training[:_MOST_POINTS]:
            colour = self._colours[row.label - 1]
            canvas.circle(frame.place(*examples.inputs([row])), 2.6, colour, Stroke(WHITE, 0.6))
        for row in examples.held_out[: _MOST_POINTS // 4]:
            colour = self._colours[row.label - 1]
            canvas.circle(frame.place(*examples.inputs([row])), 2.2, WHITE, Stroke(colour, 1.2))
        edge = MARGIN / 2
        canvas.rectangle(Box(edge, edge, side - edge, side - edge), "none", Stroke(WHITE, MARGIN))
        canvas.rectangle(inner, "none", Stroke("#c3c8d6", 1))
        return canvas

    def scripts(self) -> list[Script]:
        row, rows = argument("row"), argument("rows")
        paint_rows = signature("paint %s more map rows of %s", "count", "rows")
        (left, right), (bottom, top) = self.frame.xs, self.frame.ys
        classes = len(self._colours)
        sureness = (CONFIDENCES.item(_CELL) * classes - 1) / (classes - 1)
        level = block("operator_round", sureness * (sureness > 0) * (_LEVELS - 1))
        cell = PANEL.width / rows
        across = PANEL.left - 240 + (_CELL - 0.5) * cell
        paint_row = [
            MAP_ROW(_LINE, rows),
            block("motion_gotoxy", PANEL.left - 240, 180 - PANEL.top - (_LINE - 0.5) * cell),
            _PEN_SHADE.set(0),
            _CELL.set(0),
            repeat(
                rows,
                _CELL.change(1),
                _SHADE.set((ANSWERS.item(_CELL) - 1) * _LEVELS + level + 1),
                if_(
                    ~_SHADE.equals(_PEN_SHADE),
                    block("motion_setx", across),
                    _PEN_SHADE.set(_SHADE),
                    block("pen_setPenColorToColor", SHADES.item(_SHADE)),
                    if_(_CELL.equals(1), block("motion_setx", PANEL.left - 240), _DOWN),
                ),
            ),
            block("motion_setx", PANEL.right - 240),
            _UP,
        ]
        return [
            define(
                PAINT,
                _LINE.set(0),
                repeat(FINE_ROWS // _ROWS_A_FRAME, paint_rows(_ROWS_A_FRAME, FINE_ROWS)),
                comment="Asks the network about every place on the map. The surer its answer, "
                "the stronger the colour.",
            ),
            define(SKETCH, _LINE.set(0), paint_rows(_ROUGH_ROWS, _ROUGH_ROWS)),
            define(
                paint_rows,
                _UP,
                block("pen_setPenSizeTo", cell + 2),
                repeat(argument("count"), _LINE.change(1), paint_row),
            ),
            define(
                MAP_ROW,
                INPUTS.clear(),
                repeat(
                    rows,
                    INPUTS.add(left + (INPUTS.length() + 1) / rows * round((right - left) / 2, 4)),
                    INPUTS.add(top - (row - 0.5) / rows * round(top - bottom, 4)),
                ),
                ANSWER(),
            ),
        ]


class ClassBars:
    """For each class, the share of its held-out examples that the network gets right."""

    def __init__(self, examples: Examples) -> None:
        self._examples = examples
        self._pitch = min(72, (PANEL.height - 24) / len(examples.classes))
        self._thickness = round(max(1.5, min(20, self._pitch * 0.6)), 1)
        canvas = Canvas(0, 0, STAGE)
        self._names = [canvas.shortened(name, 100) for name in examples.classes]
        widest = max(canvas.room_for(name, 11) for name in self._names) * (self._pitch >= 8)
        self._left, self._right = round(PANEL.left + widest + 8), PANEL.right - 16
        self._top = PANEL.top + 24

    def shades(self) -> list[str]:
        return class_colours(len(self._names))

    def draw_backdrop(self, canvas: Canvas) -> None:
        canvas.text((PANEL.left, PANEL.top + 5), "right answers, on held-out rows", size=11)
        bottom = self._top + self._pitch * len(self._names)
        for share in (0, 0.5, 1):
            x = self._left + share * (self._right - self._left)
            canvas.lines([[(x, self._top), (x, bottom)]], STAGE.grid)
            canvas.text((x, bottom + 12), f"{share:.0%}", "middle", size=11)
        for number, name in enumerate(self._names if self._pitch >= 8 else ()):
            place = self._left - 8, self._top + (number + 0.5) * self._pitch
            canvas.text(place, name, "end", size=min(11, self._pitch))

    def cover(self) -> None:
        return None

    def scripts(self) -> list[Script]:
        bars = signature("draw a bar for each class")
        share = RIGHT.item(_LINE) / TRIED.item(_LINE)
        y = 180 - self._top - (_LINE - 0.5) * round(self._pitch, 3)

        def bar(colour: Operand, size: float, length: Expression | float) -> Statements:
            return [
                block("pen_setPenColorToColor", colour),
                block("pen_setPenSizeTo", size),
                block("motion_gotoxy", self._left - 240 + size / 2, y),
                _DOWN,
                block("motion_changexby", length * (self._right - self._left - size)),
                _UP,
            ]

        return [
            define(PAINT, bars()),
            define(SKETCH, SCORE(min(_SKETCHED_EXAMPLES, len(self._examples.held_out))), bars()),
            define(
                bars,
                _UP,
                _LINE.set(0),
                repeat(
                    TRIED.length(),
                    _LINE.change(1),
                    bar("#eceef4", self._thickness, 1),
                    if_(RIGHT.item(_LINE) > 0, bar(SHADES.item(_LINE), self._thickness, share)),
                ),
            ),
        ]


def class_colours(count: int) -> list[str]:
    if count <= len(_COLOURS):
        return list(_COLOURS[:count])
    return [_hex(colorsys.hls_to_rgb((0.57 + n / count) % 1, 0.45, 0.65)) for n in range(count)]


def _span(values: Sequence[float]) -> tuple[float, float]:
    margin = (max(values) - min(values)) * 0.05
    return round(min(values) - margin, 2), round(max(values) + margin, 2)


def _tint(colour: str, strength: float) -> str:
    return _hex([1 - (1 - part / 255) * strength for part in bytes.fromhex(colour[1:])])


def _hex(parts: Sequence[float]) -> str:
    return "#" + bytes(round(part * 255) for part in parts).hex()

"""A network's decision map: the examples, over the colour that it would give each place."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from markupsafe import Markup

from scratchgen.charts.canvas import Box
from scratchgen.networks.net.examples import Examples
from scratchgen.networks.net.pen_charts import DecisionMap, class_colours
from scratchgen.studio.jobs.views import part

ROWS = 40


class MapPainter:
    """For two classes."""

    def __init__(self, examples: Examples) -> None:
        stage = DecisionMap(examples)
        self._shades = stage.shades()
        frame = replace(stage.frame, box=Box(0, 0, ROWS, ROWS))
        self._dots = dict.fromkeys(colours := class_colours(2), "")
        for row in examples.training:
            x, y = frame.place(*examples.inputs([row]))
            self._dots[colours[row.label - 1]] += f"M{x:.1f} {y:.1f}h0"

    def picture(self, answers: Sequence[Sequence[tuple[int, float]]] = ()) -> Markup:
        """With no answers, only the examples."""
        strokes: dict[str, str] = defaultdict(str)
        for y, row in enumerate(answers):
            x = 0
            for shade, same in groupby(row, self._shade):
                length = len(list(same))
                strokes[shade] += f"M{x} {y}h{length}v1h-{length}z"
                x += length
        return part("race.map", ROWS, strokes, self._dots)

    def _shade(self, answer: tuple[int, float]) -> str:
        label, chance = answer
        levels = len(self._shades) // 2
        sureness = min(1.0, 2 * chance - 1) if chance > 0.5 else 0  # a network may give NaN
        return self._shades[(label == 2) * levels + round(sureness * (levels - 1))]

"""An activation as every handout presents it: its title, its graph and how its numbers look."""

from dataclasses import dataclass
from functools import cached_property

from scratchgen.classroom.breaks import Sampler
from scratchgen.classroom.curves import ActivationGraph
from scratchgen.classroom.handout.catalogue_notes import NOTES, CatalogueNote
from scratchgen.classroom.handout.number_format import places_for, rounded
from scratchgen.classroom.plot_layout import is_unnamed
from scratchgen.compiler.blocks import Blocks
from scratchgen.formula.activation import Activation
from scratchgen.formula.printer import formula_text

_LONGEST_FORMULA = 60  # in a title
_FAR = (-9999.5, -99.5, 99.5, 9999.5)  # a bend may lie outside the graph


@dataclass(frozen=True)
class Subject:
    blocks: Blocks
    graph: ActivationGraph

    @property
    def activation(self) -> Activation:
        return self.blocks.activation

    @property
    def note(self) -> CatalogueNote | None:
        definition = self.activation.definition
        return NOTES.get(definition.name) if definition.in_catalogue else None

    @property
    def title(self) -> str:
        activation = self.activation
        if is_unnamed(activation):
            return self.formula
        if not self.note or activation.name.split()[0] != activation.definition.name:
            return activation.label
        settings = activation.settings_text.replace("=", " = ")
        return self.note.title + f" with {settings}" * bool(settings)

    @property
    def formula(self) -> str:
        return _clipped(self.activation.formula)

    @property
    def rule(self) -> str:
        """The formula, less its name and its parameters."""
        return _clipped(formula_text(self.activation.definition.function.plain))

    @cached_property
    def is_straight(self) -> bool:
        """A straight line cannot do an activation's job."""
        if self.graph.function.breaks:
            return False
        points = [point for piece in self.graph.function.pieces for point in piece]
        (x0, y0), (x1, y1) = points[0], points[-1]
        if not self.activation.span:
            points += zip(_FAR, map(Sampler(self.activation.expanded()).value, _FAR), strict=True)
        slope, size = (y1 - y0) / (x1 - x0), max(abs(y0), abs(y1))
        return all(abs(y0 + slope * (x - x0) - y) <= 1e-9 * max(size, abs(y)) for x, y in points)

    @property
    def places(self) -> int:
        return places_for(self.graph.function.heights)

    def shown(self, value: float) -> str:
        return rounded(value, self.places)


def _clipped(formula: str) -> str:
    text = formula.replace("-", "−")
    return text if len(text) <= _LONGEST_FORMULA else f"{text[: _LONGEST_FORMULA - 2]} …"

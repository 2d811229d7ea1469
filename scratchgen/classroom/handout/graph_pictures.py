"""A handout's graphs. Their curves differ in pattern, and each is also given in words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from scratchgen.charts.canvas import PALETTE, PATTERNS, PRINT, Box, Canvas, Stroke
from scratchgen.charts.ticks import ticks
from scratchgen.classroom import plot_layout
from scratchgen.classroom.curves import can_share_axes, default_span, graph
from scratchgen.classroom.handout.changed_graph import ChangedGraph
from scratchgen.classroom.handout.exercises import Sketch
from scratchgen.classroom.handout.graph_in_words import description
from scratchgen.classroom.handout.number_format import written
from scratchgen.classroom.handout.subject import Subject
from scratchgen.classroom.plot_layout import FUNCTION, LabelledCurve, panel, under_key

_GRID = Stroke("#b8b8b8", 0.4)  # a copier loses a paler one
_ORIGINAL = Stroke("#666666", 1.3, (1.3, 2))
_OVERLAID = [PALETTE[n] for n in (0, 1, 4, 3)]  # the darkest


@dataclass(frozen=True)
class GraphPictures:
    """Sizes are in points."""

    lettering: float = 8

    def own(self, subject: Subject, width: float, height: float) -> Markup:
        canvas, box = self._canvas(width, height)
        lines = plot_layout.own_lines(subject.graph)
        axes = panel(canvas, under_key(canvas, box, lines), subject.graph.span, lines)
        plot_layout.magnify_a_small_jump(axes, lines)
        return Markup(canvas.svg(description(subject.title, subject.graph)))

    def small(self, subject: Subject, width: float, height: float) -> Markup:
        """With no key, and with no derivative if that would flatten the function."""
        canvas, box = self._canvas(width, height, 0.85)
        lines = plot_layout.own_lines(subject.graph)
        reach = max(1.2, *map(abs, lines[0].curve.heights))
        fitting = lines if max(map(abs, lines[1].curve.heights)) <= 4 * reach else lines[:1]
        thin = [replace(each, stroke=replace(each.stroke, width=1.3)) for each in fitting]
        panel(canvas, box._replace(top=3), subject.graph.span, thin)
        return Markup(canvas.svg(description(subject.title, subject.graph)))

    def overlaid(self, subjects: Sequence[Subject], width: float, height: float) -> Markup | None:
        """None if there are too many to tell apart, or they need different views."""
        activations = [each.activation for each in subjects]
        spans = {each.span for each in activations}
        if len(subjects) > len(PATTERNS) or len(spans) > 1 or not can_share_axes(activations):
            return None
        canvas, _ = self._canvas(width, height)
        graphs = [graph(each, default_span(activations)) for each in activations]
        lines = [
            [
                LabelledCurve(curve, subject.title, Stroke(colour, 1.7, pattern))
                for curve in (each.function, each.derivative)
            ]
            for subject, each, colour, pattern in zip(
                subjects, graphs, _OVERLAID, PATTERNS, strict=False
            )
        ]
        plot_layout.overlay(canvas, graphs[0].span, *zip(*lines, strict=True))
        words = (description(s.title, g) for s, g in zip(subjects, graphs, strict=True))
        return Markup(canvas.svg(" ".join(words)))

    def sketch(
        self, subject: Subject, sketch: Sketch, width: float, height: float, *, answered: bool
    ) -> Markup:
        canvas, box = self._canvas(width, height)
        span = subject.graph.span
        lines = [self._original(subject)]
        low, high = map(written, span)
        words = f"Axes to sketch on, from x = {low} to {high}. The original curve is dotted."
        if answered:
            lines += plot_layout.own_lines(answer := graph(sketch.activation, span))
            words = description("the new block", answer)
        levels = ticks(sketch.heights, int(height / self.lettering / 1.3))  # to count squares on
        panel(canvas, under_key(canvas, box, lines), span, lines, sketch.heights, levels)
        return Markup(canvas.svg(words))

    def varied(self, subject: Subject, new: ChangedGraph, width: float, height: float) -> Markup:
        canvas, box = self._canvas(width, height)
        lines = [LabelledCurve(new.curve, "changed", FUNCTION), self._original(subject)]
        panel(canvas, under_key(canvas, box, lines), subject.graph.span, lines)
        return Markup(canvas.svg(f"Graph of the changed block. {new.in_words}"))

    def _original(self, subject: Subject) -> LabelledCurve:
        return LabelledCurve(replace(subject.graph.function, breaks=()), "original", _ORIGINAL)

    def _canvas(self, width: float, height: float, share: float = 1) -> tuple[Canvas, Box]:
        size = share * self.lettering
        theme = replace(PRINT, size=max(9, size), number_size=size, ink="#111111", grid=_GRID)
        return Canvas(width, height, theme), Box(0, 0, width, height)

"""Pictures of activations and their derivatives, as SVG, PNG or PDF."""

import logging
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from scratchgen.charts.canvas import Canvas
from scratchgen.charts.convert import converted, has_fonts_for
from scratchgen.classroom.curves import can_share_axes, default_span, graph
from scratchgen.classroom.plot_layout import MOST_OVERLAID, laid_out
from scratchgen.formula import lookup
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Span, Specs
from scratchgen.support.errors import InputError
from scratchgen.support.files import FileName, OutputFile

Size: TypeAlias = tuple[float, float]  # width and height, in inches

SUFFIXES = (".svg", ".png", ".pdf")
ACTIVATION_LIMIT = 100  # in one picture

_log = logging.getLogger("scratchgen")


def plot(
    specs: Specs,
    out: FileName,
    *,
    name: str | None = None,
    span: Span | None = None,
    size: Size | None = None,
    blank: bool = False,
    force: bool = False,
) -> Path:
    """Write a picture, in the format that the suffix of `out` names. See `plot_svg`."""
    output = OutputFile(out, SUFFIXES, force=force, recipe=["plot"])
    chosen = lookup.activations(specs, name=name, span=span)
    if output.suffix == ".svg":
        output.write(plot_svg(chosen, span=span, size=size, blank=blank).encode())
    else:
        canvas = _drawn(chosen, span, size, blank)
        dots_per_inch = min(200, 72 * 4e3 / math.sqrt(canvas.width * canvas.height))
        kind: Literal["png", "pdf"] = "png" if output.suffix == ".png" else "pdf"
        output.write(converted(canvas.svg(), kind, canvas.width, dots_per_inch))
        names = " ".join(each.label for each in chosen)
        if not (blank or names.isascii() or has_fonts_for(names)):
            _log.warning("Note: no font here has all the letters of the names. Try an .svg.")
    return output.path


def plot_svg(
    activations: Sequence[Activation],
    *,
    span: Span | None = None,
    size: Size | None = None,
    blank: bool = False,
) -> str:
    """One `<svg>` element, with no id or style sheet that could disturb the page it stands in.

    One activation shares its axes with its derivative. Up to eight are overlaid, beside their
    derivatives, and more get a panel each. `blank` leaves only the axes and the grid.
    """
    about = "Empty axes" if blank else f"Graph of {', '.join(each.label for each in activations)}"
    return _drawn(activations, span, size, blank).svg(about)


def _drawn(
    activations: Sequence[Activation], span: Span | None, size: Size | None, blank: bool
) -> Canvas:
    if not 0 < len(activations) <= ACTIVATION_LIMIT:
        raise InputError(
            f"A picture holds 1 to {ACTIVATION_LIMIT} activations, not {len(activations)}."
        )
    if len(activations) <= MOST_OVERLAID and can_share_axes(activations):
        span = span or default_span(activations)
    graphs = [graph(each, span) for each in activations]
    for each in graphs:
        if not each.function.pieces:
            low, high = each.span
            raise InputError(
                f"{each.activation.label} has no value that can be drawn between {low:g} and "
                f"{high:g}. Choose other inputs with --range LOW HIGH."
            )
    return laid_out(graphs, size, blank=blank)

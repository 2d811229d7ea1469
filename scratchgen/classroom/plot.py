"""Pictures of activations and their derivatives, as SVG, PNG or PDF."""

import io
import logging
import math
import re
import warnings
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import TypeAlias

from matplotlib import style
from matplotlib.font_manager import fontManager

from scratchgen.classroom.curves import default_span, graph
from scratchgen.classroom.figures import MOST_OVERLAID, figure
from scratchgen.formula import lookup
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Span, Specs
from scratchgen.support.errors import InputError
from scratchgen.support.files import FileName, OutputFile

Size: TypeAlias = tuple[float, float]  # width and height, in inches

SUFFIXES = (".svg", ".png", ".pdf")
ACTIVATION_LIMIT = 100  # in one picture

# matplotlib's own font has no Chinese, Japanese or Korean. These come with the usual systems.
_MORE_FONTS = (
    *("Yu Gothic", "Microsoft YaHei", "Malgun Gothic", "Hiragino Sans", "Arial Unicode MS"),
    *("Noto Sans CJK JP", "IPAGothic", "WenQuanYi Zen Hei"),
)
# Dates and versions would make the same arguments give other bytes.
_NO_METADATA = {
    "svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
    "png": dict.fromkeys(("Software",)),
    "pdf": dict.fromkeys(("Creator", "Producer", "CreationDate")),
}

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
        output.write(_rendered(chosen, span, size, blank, output.suffix[1:]))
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
    drawn = _rendered(activations, span, size, blank, "svg").decode()
    # Users' text has no bare < left in it, so these patterns meet matplotlib's own markup only.
    drawn = re.sub(r'(?s)<defs>.*?</defs>|(?<=<g) id="[^"]*"', "", drawn[drawn.index("<svg") :])
    drawn = re.sub(r'<path d="[^"]*"', lambda path: _shortened(path[0]), drawn)
    about = "Empty axes" if blank else f"Graph of {', '.join(each.label for each in activations)}"
    start = f'<svg role="img" aria-label="{escape(about)}" stroke-linejoin="round"'
    return re.sub(r">\s+<", "><", drawn).replace("<g>", "\n<g>").replace("<svg", start, 1)


def _shortened(path: str) -> str:
    return " ".join(re.sub(r"(\.\d\d)\d+", r"\1", path).split())


def _rendered(
    activations: Sequence[Activation], span: Span | None, size: Size | None, blank: bool, kind: str
) -> bytes:
    if not 0 < len(activations) <= ACTIVATION_LIMIT:
        raise InputError(
            f"A picture holds 1 to {ACTIVATION_LIMIT} activations, not {len(activations)}."
        )
    if len(activations) <= MOST_OVERLAID:
        span = span or default_span(activations)
    graphs = [graph(each, span) for each in activations]
    for each in graphs:
        if not each.function.pieces:
            low, high = each.span
            raise InputError(
                f"{each.activation.label} has no value that can be drawn between {low:g} and "
                f"{high:g}. Choose other inputs with --range LOW HIGH."
            )
    installed = {font.name for font in fontManager.ttflist}
    more = ["sans-serif"] if kind == "svg" else [name for name in _MORE_FONTS if name in installed]
    settings = {
        "font.family": ["DejaVu Sans", *more],
        "font.size": 9,
        "svg.fonttype": "none",
        "text.parse_math": False,
    }
    buffer = io.BytesIO()
    with style.context(["default", settings]), warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        drawn = figure(graphs, size, blank=blank)
        dots_per_inch = min(200, 4e3 / math.sqrt(math.prod(drawn.get_size_inches())))
        drawn.savefig(buffer, format=kind, dpi=dots_per_inch, metadata=_NO_METADATA[kind])
    if kind != "svg" and any("Glyph" in str(each.message) for each in raised):
        _log.warning("Note: no font here has all the letters of the names. An .svg will show them.")
    return buffer.getvalue()

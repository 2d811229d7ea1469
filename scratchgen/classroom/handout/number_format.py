"""Numbers as a pupil would write them, and round ones to try."""

import math
from decimal import ROUND_HALF_UP, Decimal

from scratchgen.charts.ticks import ticks
from scratchgen.formula.lookup import Span

_LARGEST_IN_FULL = 1e9


def written(number: float) -> str:
    """A round number, such as an input."""
    return f"{number + 0.0:.12g}".replace("-", "−")


def rounded(number: float, places: int) -> str:
    """Halves go up, as at school. Zeros at the end are kept only where rounding made them."""
    if not math.isfinite(number):
        return "no value" if math.isnan(number) else "too large"
    if abs(number) >= _LARGEST_IN_FULL or places > 12:
        return f"{number + 0.0:.4g}".replace("-", "−")
    exact = Decimal(f"{number:.12g}")  # 0.1 + 0.2 is 0.3
    near = exact.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP) + 0
    return f"{near.normalize() if near == exact else near:f}".replace("-", "−")


def places_for(heights: Span) -> int:
    """Three decimal places, or more for a function whose values are all tiny."""
    size = heights[1] - heights[0]
    return max(3, 2 - math.floor(math.log10(size))) if size else 3


def round_numbers(span: Span, most: int) -> list[float]:
    """Evenly spaced round numbers, with at most `most` gaps between them."""
    near = (float(f"{x:.12g}") for x in ticks(span, most))  # 3 × 0.2 is not quite 0.6
    return [x for x in near if span[0] <= x <= span[1]]


def round_step(span: Span, most: int) -> float:
    """The gap between those."""
    first, second, *_ = ticks(span, most)
    return float(f"{second - first:.1g}")

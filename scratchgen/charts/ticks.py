"""The range of an axis, and the round numbers along it."""

import math
from collections.abc import Iterable
from typing import TypeAlias

Span: TypeAlias = tuple[float, float]


def around(values: Iterable[float], margin: float = 0.04) -> Span:
    """A range that holds them all, with this share of its length to spare at each end."""
    low, *_, high = sorted([*values] * 2)
    spare = max(margin * (high - low), 1e-6 * abs(high))
    spare = spare if spare > 1e-102 else 1.0
    return low - spare, high + spare


def evenly(span: Span, intervals: int) -> list[float]:
    low, high = span
    return [low + (high - low) * n / intervals for n in range(intervals)] + [high]


def ticks(span: Span, most: int) -> dict[float, str]:
    """Round numbers that cut the span into `most` parts or fewer, with their labels."""
    rough = (span[1] - span[0]) / max(3, most)
    steps = (float(f"{lead}e{math.floor(math.log10(rough))}") for lead in (1, 2, 5, 10))
    step = next(step for step in steps if step >= rough * (1 - 1e-9))
    counts = range(math.ceil(span[0] / step - 1e-9), math.floor(span[1] / step + 1e-9) + 1)
    digits = len(str(max(abs(counts[0]), abs(counts[-1])))) + 1
    return {n * step: f"{n * step:.{max(6, digits)}g}".replace("-", "−") for n in counts}


def ticks_across(span: Span, letters: float) -> dict[float, str]:
    """As many as fit side by side in a line that holds so many letters."""
    return ticks(span, int(letters / (1.5 + max(map(len, ticks(span, 10).values())))))

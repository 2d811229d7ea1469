"""What can be said about any activation from its graph alone."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from scratchgen.classroom.breaks import Break
from scratchgen.classroom.curves import ActivationGraph, Curve
from scratchgen.classroom.handout.number_format import places_for, rounded, written
from scratchgen.formula.lookup import Span
from scratchgen.support.phrases import listing

_MOST_NAMED = 4


def facts(graph: ActivationGraph) -> list[str]:
    """Sentences about the part of the function that the graph shows."""
    curve = graph.function
    places = places_for(curve.heights)
    lone = (each.value for each in curve.jumps if math.isfinite(each.value))  # on no piece
    heights = [*curve.heights, *lone]
    low, high = (rounded(y, places - 1) for y in (min(heights), max(heights)))
    poles = [each for each in curve.jumps if math.isinf(each.left) or math.isinf(each.right)]
    jumps = [each for each in curve.jumps if each not in poles]
    shown = f"From x = {written(graph.span[0])} to {written(graph.span[1])}"
    if poles:
        found = [f"{shown}, it shoots off the graph {where(poles)}."]
    elif low == high:
        found = [f"{shown}, its results stay at about {low}."]
    else:
        found = [
            f"{shown}, its results go from about {low} at the lowest to {high} at the highest."
        ]
        found.append(_direction(curve))
    if len(jumps) == 1 and jumps[0].owner and math.isfinite(jumps[0].left + jumps[0].right):
        sides = [rounded(y, places) for y in (jumps[0].left, jumps[0].right)]
        found.append(f"It jumps {where(jumps)}, from {sides[0]} to {sides[1]}.")
    elif jumps:
        found.append(f"It jumps {where(jumps)}.")
    if curve.corners:
        found.append(f"It turns a sharp corner {where(curve.corners)}.")
    if not curve.jumps and not curve.corners:
        found.append("It is smooth there, with no corner and no jump.")
    if flats := [f"from {place(a)} to {place(b)}" for a, b in flat_parts(curve)]:
        stretches = listing(flats) if flats[_MOST_NAMED:] == [] else "in many places"
        found.append(f"It is flat {stretches}: there, a small change in x makes no difference.")
    if graph.activation.is_surrogate:
        found.append("Its derivative is a stand-in, chosen to help learning, not the true slope.")
    return found


def description(title: str, graph: ActivationGraph) -> str:
    """For a reader who cannot see the picture."""
    low, high = (
        rounded(y, places_for(graph.derivative.heights) - 1) for y in graph.derivative.heights
    )
    slope = f"is {low} all along" if low == high else f"lies between about {low} and {high}"
    return f"Graph of {title}. {' '.join(facts(graph))} Its derivative {slope}."


def where(breaks: Sequence[Break]) -> str:
    if len(breaks) > _MOST_NAMED:
        return f"again and again, as at x = {place(breaks[len(breaks) // 2].x)}"
    return f"at x = {listing([place(each.x) for each in breaks])}"


def flat_parts(curve: Curve) -> Iterator[Span]:
    for piece in curve.pieces:
        for _, run in groupby(piece, key=lambda point: point[1]):
            xs = [x for x, _ in run]
            if len(xs) > 2:  # two can be the sides of a peak
                yield xs[0], xs[-1]


def place(x: float) -> str:
    return written(float(f"{x:.{max(4, len(str(round(abs(x)))) + 2)}g}"))


def _direction(curve: Curve) -> str:
    noise = 1e-9 * (curve.heights[1] - curve.heights[0])
    changes = [b - a for a, b in pairwise(y for piece in curve.pieces for _, y in piece)]
    steps = (pairwise((each.left, each.value, each.right)) for each in curve.jumps)
    changes += [b - a for step in steps for a, b in step if math.isfinite(b - a)]
    if min(changes) >= -noise:
        return "As x grows, the result never goes down."
    if max(changes) <= noise:
        return "As x grows, the result never goes up."
    return "As x grows, the result goes up in some places and down in others."

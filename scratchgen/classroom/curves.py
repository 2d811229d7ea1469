"""An activation's true graph: continuous pieces, the breaks between them, and a window on it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise

from scratchgen.charts.canvas import Point
from scratchgen.charts.ticks import around, evenly
from scratchgen.classroom.breaks import Break, Sampler
from scratchgen.formula.activation import Activation
from scratchgen.formula.expected_values import USUAL_SPAN
from scratchgen.formula.lookup import Span
from scratchgen.formula.nodes import Node, Op, is_op, walk
from scratchgen.support.errors import InputError

# The colours of rml-neural's plots, dark enough to print.
COLOURS = {"function": "#dc1f26", "derivative": "#00a8b0", "original": "#c9c9c9"}

SPAN_LIMIT = 1e100
_GRID = 100  # intervals at first; each is halved where the curve bends
_HALVINGS = 5
_STRAIGHT = 0.001  # a bend smaller than this share of the height is not seen
_WIDEST_WHOLE = 100  # an activation's own range is shown whole up to this width
# The length of one repeat, and how many can be told apart in a picture.
_REPEATS = {
    **dict.fromkeys(("sin", "cos"), (math.tau, 13)),
    **dict.fromkeys(("floor", "ceil", "round", "mod"), (1.0, 60)),
    "tan": (math.pi, 13),
}
_PATTERN = 4  # so many breaks near zero repeat for ever, and the next one says nothing new


@dataclass(frozen=True)
class Curve:
    """A function or a derivative. No line joins one piece to the next."""

    pieces: tuple[tuple[Point, ...], ...]
    breaks: tuple[Break, ...]  # its jumps, corners and poles, from left to right
    heights: Span  # its lowest and highest values, less those that run off towards a pole

    @property
    def jumps(self) -> list[Break]:
        return [each for each in self.breaks if each.is_jump]

    @property
    def corners(self) -> list[Break]:
        return [each for each in self.breaks if each.is_corner]


@dataclass(frozen=True)
class ActivationGraph:
    activation: Activation
    span: Span
    function: Curve
    derivative: Curve


@lru_cache(maxsize=128)
def graph(activation: Activation, span: Span | None = None) -> ActivationGraph:
    """Both curves over `span`. Where there is no finite value, they have a gap."""
    low, high = span = span or default_span([activation])
    if not can_draw(span):
        raise InputError(
            f"The range from {low:.15g} to {high:.15g} is too narrow or too wide to draw."
        )
    function = activation.expanded()
    # Written so that it has no value where the function has none: 1/x is not ln's slope at -1.
    derivative = activation.expanded(derivative=True) + 0 * function
    return ActivationGraph(
        activation, span, *(_curve(Sampler(f), span) for f in (function, derivative))
    )


def can_draw(span: Span) -> bool:
    low, high = span
    reach = max(-low, high)
    return reach <= SPAN_LIMIT and high - low >= max(reach * 1e-6, 1 / SPAN_LIMIT)


def default_span(activations: Iterable[Activation]) -> Span:
    """A range of x that shows what matters in each of them."""
    lows, highs = zip(*map(_own_span, activations), strict=True)
    return min(lows), max(highs)


@lru_cache(maxsize=128)
def _own_span(activation: Activation) -> Span:
    """Five each side of zero, ten for a wave, and on past the next jump or corner."""
    least, most = activation.span or USUAL_SPAN
    formula = activation.expanded()
    reach = 10.0 if any(is_op(node, "sin", "cos") for node in walk(formula)) else 5.0
    if most - least <= _WIDEST_WHOLE or least >= reach or most <= -reach:
        return least, most
    if (close_up := _close_up(formula, reach)) < reach and least < close_up and most > -close_up:
        return max(-close_up, least), min(close_up, most)
    sampler = Sampler(formula)
    low, high = -reach, reach
    if len(sampler.places(evenly((low, high), 10), _PATTERN)) < _PATTERN:
        for side in (-1, 1):
            outwards = [side * reach * step for step in (0.9, 2, 4, 20, 200, 2000)]
            for x in sampler.places(outwards, 1):
                if least < x < most and sampler.break_at(x):
                    end = side * math.ceil(abs(x) * 1.2)
                    low, high = min(low, end, -abs(end) // 4), max(high, end, abs(end) // 4)
    return float(max(low, least)), float(min(high, most))


def _close_up(formula: Node, reach: float) -> float:
    """How far each side of zero can be shown before waves or steps blur into one."""
    repeats = [
        (Sampler(node.arguments[0] / (node.arguments[1] if node.name == "mod" else length)), most)
        for node in walk(formula)
        if isinstance(node, Op) and node.name in _REPEATS
        for length, most in [_REPEATS[node.name]]
    ]

    def crowding(end: float) -> float:
        shares = [0.0]
        for count, most in repeats:
            counts = filter(math.isfinite, map(count.value, evenly((-end, end), 8)))
            shares.append(sum(abs(b - a) for a, b in pairwise(counts)) / most)
        return max(shares)

    if crowding(reach) <= 1:
        return reach
    ends = (float(f"{lead}e{-power}") for power in range(12) for lead in (5, 2, 1))
    return next((end for end in ends if crowding(end) <= 0.6), reach)


def shared_y_range(curves: Sequence[Curve], span: Span) -> Span:
    """For curves on the same axes. One that would flatten the others runs off the edge."""
    reaches = [max(map(abs, each.heights)) for each in curves]
    limit = max(4 * sorted(reaches)[(len(reaches) - 1) // 2], 1.5 * max(map(abs, span)))
    return y_range(
        each.heights if reach <= limit else (min(max(0, each.heights[0]), each.heights[1]),) * 2
        for each, reach in zip(curves, reaches, strict=True)
    )


def can_share_axes(activations: Sequence[Activation]) -> bool:
    """False if one needs so close a view that the others' would blur it."""
    low, high = default_span(activations)
    widths = (end - start for each in activations for start, end in [_own_span(each)])
    return min(widths) >= min(10, (high - low) / 4)


def y_range(heights: Iterable[Span]) -> Span:
    """For a picture of these: it holds zero, and leaves a margin."""
    return around([0.0, *(end for span in heights for end in span)], 0.07)


def rough_heights(activation: Activation, span: Span) -> Span:
    """About the lowest and highest values of both curves, at a fraction of the cost of `graph`."""
    samplers = [Sampler(activation.expanded(derivative=each)) for each in (False, True)]
    marks = {*evenly(span, 40), *(x for x in samplers[0].landmarks if span[0] < x < span[1])}
    return _extent(sampler.value(x) for sampler in samplers for x in marks)


def _curve(sampler: Sampler, span: Span) -> Curve:
    low, high = span
    grid = evenly(span, _GRID)
    marks = sorted({*grid, *(x for x in sampler.landmarks if low < x < high)})
    breaks = [found for x in sampler.places(marks) if (found := sampler.break_at(x))]
    poles = [each.x for each in breaks if math.isinf(each.left) or math.isinf(each.right)]
    calm = [x for x in marks if all(abs(x - pole) > (high - low) / 40 for pole in poles)]
    tolerance = _STRAIGHT * math.dist(*zip(_extent(map(sampler.value, calm or marks))))

    stops = {x: (sampler.value(x),) * 2 for x in marks}  # the heights on arriving and on leaving
    stops |= {each.x: (each.left, each.right) for each in breaks}
    cuts = {each.x for each in breaks if each.is_jump or math.isnan(each.value)}
    xs = sorted(x for x in stops if low <= x <= high)
    points: list[Point] = []
    for a, b in pairwise(xs):
        start, end = (a, stops[a][1]), (b, stops[b][0])
        if a in cuts or not points:
            points += [(a, math.nan), start]
        points += _onwards(sampler, start, end, tolerance, _HALVINGS)
    runs = groupby(points, key=lambda point: abs(point[1]) <= SPAN_LIMIT)
    pieces = tuple(tuple(run) for is_drawn, run in runs if is_drawn)
    seen = map(sampler.value, calm) if poles else (y for piece in pieces for _, y in piece)
    return Curve(pieces, tuple(breaks), _extent(seen))


def _onwards(
    sampler: Sampler, start: Point, end: Point, tolerance: float, halvings: int
) -> Iterator[Point]:
    """The points after `start`, as many as it takes for straight lines to look like the curve."""
    x = (start[0] + end[0]) / 2
    middle = x, sampler.value(x)
    if halvings and abs(middle[1] - (start[1] + end[1]) / 2) > tolerance:
        yield from _onwards(sampler, start, middle, tolerance, halvings - 1)
        yield from _onwards(sampler, middle, end, tolerance, halvings - 1)
    else:
        yield from (middle, end)


def _extent(values: Iterable[float]) -> Span:
    drawn: Sequence[float] = [value for value in values if abs(value) <= SPAN_LIMIT] or [0.0]
    return min(drawn), max(drawn)

"""The inputs at which a formula is checked: the same ones on every run."""

import heapq
import itertools
import math
import random
from collections.abc import Iterable

from scratchgen.formula.exact import Choices, Exact, Undefined
from scratchgen.formula.nodes import Node, Number, walk

_MOST_BRANCH_POINTS = 40  # found by bisection, nearest to 0 first; floor(x) has thousands
_FARTHEST_SEARCH = 1e16
_TINY = (5e-324, 1e-300, 1e-200, 1e-100, 1e-50, 1e-30)
_OVERFLOWS = (37.0, 300.0, 356.0, 600.0, 690.0, 709.0, 711.0, 746.0)  # where e^x meets its limits


def probes(formulas: Iterable[Node], low: float, high: float, count: int) -> list[float]:
    """At least `count` inputs: a grid, random points, and the places where formulas go wrong."""
    exacts = [Exact(formula) for formula in formulas]
    written = {n.value for n in walk(*(e.formula for e in exacts)) if isinstance(n, Number)}
    reach = max(-low, high)
    powers = [float(f"1e{n}") for n in range(-16, math.floor(math.log10(reach)) + 1)]
    landmarks = [0.0, *written, *powers]
    wanted = [
        *(
            near
            for point in landmarks
            for sign in (1, -1)
            for near in _and_neighbours(sign * point)
        ),
        *(sign * point for point in (*_TINY, *_OVERFLOWS) for sign in (1, -1)),
        *(n / 8 for n in range(-count // 12, count // 12)),
        *(low * (1 - n / 20) + high * (n / 20) for n in range(21)),
    ]
    points = {x + 0.0 for x in wanted if low <= x <= high}
    coarse = sorted(x for x in points if abs(x) <= _FARTHEST_SEARCH)
    chance = random.Random(0)
    for turn in range(20 * count):
        if turn >= count // 2 and len(points) >= count:
            break
        share = chance.random()
        everyday = 16 * share - 8
        any_size = chance.choice((1, -1)) * 2 ** chance.randint(-12, 12) * (1 + share)
        x = everyday if turn % 2 else any_size
        points.add(x if low <= x <= high else low * (1 - share) + high * share)
    for exact in exacts:
        points |= _branch_points(exact, coarse)
    return sorted(x for x in points if low <= x <= high)


def possible_joins(exact: Exact) -> list[float]:
    """Where pieces may meet, nearest to 0 first: a quicker search than that for probes."""
    written = {n.value for n in walk(exact.formula) if isinstance(n, Number)}
    landmarks = {sign * x + 0.0 for x in (0.0, *written) for sign in (1, -1)}
    grid = sorted({*landmarks, *(n / 4 for n in range(-32, 33))})
    return sorted({*grid, *_branch_points(exact, grid)}, key=lambda x: (abs(x), x))


def _and_neighbours(x: float) -> tuple[float, float, float]:
    return math.nextafter(x, -math.inf), x, math.nextafter(x, math.inf)


def _branch_points(exact: Exact, points: list[float]) -> set[float]:
    """The doubles on both sides of each place where the formula starts to choose otherwise."""
    if not exact.has_choices:
        return set()

    def choices_at(x: float) -> Choices | None:
        choices: Choices = {}
        try:
            exact.value(x, choices, ample=False)
        except Undefined:
            return None
        return choices

    made = {x: choices_at(x) for x in points}
    gaps = [(min(abs(a), abs(b)), a, b) for a, b in itertools.pairwise(made) if made[a] != made[b]]
    gaps = [gap for gap in gaps if math.nextafter(gap[1], math.inf) < gap[2]]
    heapq.heapify(gaps)
    found: set[float] = set()
    for _ in range(_MOST_BRANCH_POINTS):
        if not gaps:
            break
        distance, left, end = heapq.heappop(gaps)
        right = end
        while left < (middle := left / 2 + right / 2) < right and right - left > 1e-40:
            made[middle] = choices_at(middle)
            left, right = (middle, right) if made[middle] == made[left] else (left, middle)
        found.update(_and_neighbours(left), _and_neighbours(right), [right / 2 + end / 2])
        if made[right] != made[end]:
            heapq.heappush(gaps, (distance, right, end))
    return found

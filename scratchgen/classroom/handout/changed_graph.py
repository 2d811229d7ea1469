"""The graph of a changed script: whether it has one everywhere, and how it differs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from scratchgen.charts.canvas import Point
from scratchgen.classroom.curves import ActivationGraph, Curve
from scratchgen.classroom.handout.graph_in_words import place
from scratchgen.classroom.handout.number_format import round_numbers
from scratchgen.classroom.handout.script_runs import EvaluatedBlock, results, runner, way
from scratchgen.compiler.blocks import Blocks
from scratchgen.scratch.cast import to_number
from scratchgen.scratch.tree import Literal, Script
from scratchgen.support.phrases import listing

_POINTS = 200
_MOST_STRETCHES = 4


@dataclass(frozen=True)
class ChangedGraph:
    curve: Curve
    in_words: str


def troubles(ways: Sequence[Sequence[EvaluatedBlock]]) -> int:
    """How many of a script's sums have no value at some of these inputs, or between two of them."""
    signs: dict[object, set[bool]] = {}
    broken = set()
    for steps in ways:
        for number, step in enumerate(steps):
            if isinstance(step.value, float) and not math.isfinite(step.value):
                broken.add((way(steps), number))
            divisor = step.block.inputs.get("NUM2")
            if step.block.opcode == "operator_divide" and isinstance(divisor, Literal):
                signs.setdefault((way(steps), number), set()).add(to_number(divisor.value) > 0)
    return len(broken) + sum(len(each) > 1 for each in signs.values())


def changed_graph(
    blocks: Blocks, graph: ActivationGraph, before: Script, after: Script
) -> ChangedGraph:
    xs = round_numbers(graph.span, _POINTS)
    old, new = (results(blocks, xs, script=script) for script in (before, after))
    points = list(zip(xs, new, strict=True))
    jumps = dict(_jumps(blocks, after, points))
    starts = [0, *jumps, len(points)]
    pieces = tuple(tuple(points[start:end]) for start, end in pairwise(starts))
    finite = [y for y in new if math.isfinite(y)]
    gap = xs[1] - xs[0]
    fresh = [x for x in jumps.values() if all(abs(x - j.x) > gap for j in graph.function.jumps)]
    words = _moves(xs, old, new)
    if 0 < len(fresh) <= _MOST_STRETCHES:
        words += f" It now jumps at x = {listing([place(x) for x in fresh])}."
    return ChangedGraph(Curve(pieces, (), (min(finite), max(finite))), words)


def _moves(xs: Sequence[float], old: Sequence[float], new: Sequence[float]) -> str:
    noise = 1e-4 * max(abs(b - a) for a, b in zip(old, new, strict=True))
    moves = [(b - a > noise) - (a - b > noise) for a, b in zip(old, new, strict=True)]
    for n in range(1, len(xs) - 1):  # a point where the two curves only touch parts no stretches
        moves[n] = moves[n - 1] if moves[n - 1] == moves[n + 1] else moves[n]
    runs = [(move, [*run]) for move, run in groupby(range(len(xs)), moves.__getitem__)]
    if len(runs) == 1:
        return f"The curve moves {'up' if runs[0][0] > 0 else 'down'} all along."
    if sum(bool(move) for move, _ in runs) > _MOST_STRETCHES:
        ways = [word for move, word in ((1, "up"), (-1, "down")) if move in moves]
        return f"The curve moves {' and '.join(ways)} in many places."

    def end(inside: int, outside: int) -> str:
        """Where a stretch ends: the rounder of the two points that it ends between."""
        return min((place(xs[outside]), place(xs[inside])), key=len)

    told = []
    for move, (first, *_, last) in ((move, run * 2) for move, run in runs if move):
        if first == 0:
            stretch = f"for x below about {end(last, last + 1)}"
        elif last == len(xs) - 1:
            stretch = f"for x above about {end(first, first - 1)}"
        else:
            stretch = f"for x from about {end(first, first - 1)} to {end(last, last + 1)}"
        told.append(f"{'up' if move > 0 else 'down'} {stretch}")
    rest = " Elsewhere it stays where it was." * any(not move and run[2:] for move, run in runs)
    return f"The curve moves {listing(told)}.{rest}"


def _jumps(blocks: Blocks, script: Script, points: Sequence[Point]) -> Iterator[tuple[int, float]]:
    """The first point after each jump, and where it is: a step that halving does not shrink."""
    value = runner(blocks, "value", script)
    steps = [0.0, *(abs(b[1] - a[1]) for a, b in pairwise(points)), 0.0]
    for n in range(1, len(points)):
        if steps[n] <= 1.2 * min(steps[n - 1], steps[n + 1]):
            continue
        left, right = points[n - 1], points[n]
        for _ in range(24):
            middle = (x := (left[0] + right[0]) / 2), value(x)
            is_left = abs(middle[1] - left[1]) > abs(right[1] - middle[1])
            left, right = (left, middle) if is_left else (middle, right)
            if abs(right[1] - left[1]) <= steps[n] / 5:
                break
        else:
            yield n, round(left[0], 6 - math.ceil(math.log10(points[-1][0] - points[0][0]) + 1))

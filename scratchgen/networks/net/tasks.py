"""Points of two colours that no straight line can part."""

import math
import random
from collections.abc import Callable

from scratchgen.networks.net.examples import Examples, Row, split
from scratchgen.support.errors import InputError, did_you_mean

_POINTS = 300  # of each colour

Between = Callable[[float, float], float]  # draws a number


def _spirals(side: int, between: Between) -> tuple[float, float]:
    along = between(0.06, 1)
    angle = 3.5 * math.pi * along
    x, y = side * along * math.sin(angle), side * along * math.cos(angle)
    return x + between(-0.04, 0.04), y + between(-0.04, 0.04)


def _circles(side: int, between: Between) -> tuple[float, float]:
    radius = 0.5 * math.sqrt(between(0, 1)) if side > 0 else between(0.65, 1)
    angle = between(0, math.tau)
    return radius * math.cos(angle), radius * math.sin(angle)


def _xor(side: int, between: Between) -> tuple[float, float]:
    sign = 1 if between(0, 1) < 0.5 else -1
    return sign * between(0.05, 1), sign * side * between(0.05, 1)


TASKS = {"spirals": _spirals, "circles": _circles, "xor": _xor}


def task_examples(name: str) -> Examples:
    if name not in TASKS:
        advice = did_you_mean(name, TASKS) or f" Choose one of {', '.join(TASKS)}."
        raise InputError(f"There is no task called '{name}'.{advice}")
    between = random.Random(0).uniform
    rows = [
        Row(tuple(round(value, 3) for value in TASKS[name](side, between)), label)
        for label, side in ((1, 1), (2, -1))
        for _ in range(_POINTS)
    ]
    return split(name, ("x", "y"), ("blue", "orange"), rows)

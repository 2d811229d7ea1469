"""Reverse-mode differentiation of a tape."""

import heapq
import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping

from scratchgen.program.ir import Op
from scratchgen.runtime.backends.tape import Entry

ADD, SUBTRACT, MULTIPLY, DIVIDE, SET = Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE, Op.SET
_DEGREE = math.pi / 180
_FINE = 100  # rounding to hundredths or finer keeps a number short, and is no step function

# Each is given the operand and the result.
_SLOPES: dict[str, Callable[[float, float], float]] = {
    "abs": lambda x, _: (x > 0) - (x < 0),
    "sqrt": lambda _, y: 0.5 / y,
    "e ^": lambda _, y: y,
    "10 ^": lambda _, y: y * math.log(10),
    "ln": lambda x, _: 1 / x,
    "log": lambda x, _: 1 / (x * math.log(10)),
    "sin": lambda x, _: math.cos(x * _DEGREE) * _DEGREE,
    "cos": lambda x, _: -math.sin(x * _DEGREE) * _DEGREE,
    "tan": lambda _, y: (1 + y * y) * _DEGREE,
    "asin": lambda x, _: 1 / (math.sqrt(1 - x * x) * _DEGREE),
    "acos": lambda x, _: -1 / (math.sqrt(1 - x * x) * _DEGREE),
    "atan": lambda x, _: 1 / ((1 + x * x) * _DEGREE),
}


def function_of(entry: Entry) -> str:
    """The menu's choice, such as `sqrt`, or nothing for another kind of block."""
    return str(entry.site.node.data) if entry.op is Op.FUNCTION else ""


def only_shortens(entry: Entry) -> bool:
    """Whether it is the rounding in `round (x * 1000) / 1000`."""
    scaled = entry.a
    return (
        (entry.op is Op.ROUND or function_of(entry) in ("floor", "ceiling"))
        and scaled is not None
        and scaled.op is MULTIPLY
        and any(each.number >= _FINE and each.number % 10 == 0 for each in parents(scaled))
    )


def is_literal(entry: Entry) -> bool:
    """Whether it is typed into its block."""
    return entry.op is Op.CONSTANT and entry.site.node.op is Op.CONSTANT


def parents(entry: Entry) -> list[Entry]:
    return [each for each in (entry.a, entry.b) if each is not None]


def partials(entry: Entry) -> tuple[float, float]:
    """How fast an entry's number changes with each of its parents'."""
    op, a, b = entry.op, entry.a, entry.b
    if a is None or (not entry.number and is_nan(entry)):  # Scratch goes on with 0 for NaN
        return 0.0, 0.0
    if op is SET:
        return 1.0, 0.0
    try:
        if b is None:
            if slope := _SLOPES.get(function_of(entry)):
                return slope(a.number, entry.number), 0.0
            return float(only_shortens(entry)), 0.0
        if op is ADD or op is SUBTRACT:
            return 1.0, 1.0 if op is ADD else -1.0
        if op is MULTIPLY:
            return b.number, a.number
        if op is DIVIDE:
            return 1 / b.number, -entry.number / b.number
        if op is Op.MODULO and entry.number != b.number:  # else `a` was lost in the rounding
            return 1.0, (entry.number - a.number) / b.number
    except (ArithmeticError, ValueError):
        return 0.0, 0.0
    return (float(b.value == ""), float(a.value == "")) if op is Op.JOIN else (0.0, 0.0)


def is_nan(entry: Entry) -> bool:
    return entry.value == "NaN" or entry.value != entry.value


def sweep(
    entries: list[Entry], seeds: Mapping[Entry, float], start: int, stops: Container[Entry]
) -> dict[Entry, float]:
    """The gradient, with respect to each ancestor, of the seeds' weighted sum.

    It goes back to the time `start`, and never past a stop. A seed that is part of a later one,
    as a running total is, counts once.
    """
    gradient: dict[Entry, float] = {}
    get = gradient.get
    waiting = sorted(seeds, key=lambda seed: seed.time)
    due = waiting.pop() if waiting else None
    for entry in reversed(entries[start : due.time + 1] if due else []):
        if entry is due:
            gradient.setdefault(entry, seeds[entry])
            due = waiting.pop() if waiting else None
        own = get(entry)
        if own is None or (a := entry.a) is None or entry in stops:
            continue
        b, op = entry.b, entry.op
        if b is None and op is SET:
            gradient[a] = get(a, 0.0) + own
            continue
        by_a, by_b = (1.0, 1.0) if op is ADD and entry.number else partials(entry)
        # Zero times Infinity is zero here: a harmless overflow inside a sigmoid must not spread.
        gradient[a] = get(a, 0.0) + (own * by_a if own and by_a else 0.0)
        if b is not None:
            gradient[b] = get(b, 0.0) + (own * by_b if own and by_b else 0.0)
    return gradient


def slope_between(result: Entry, source: Entry) -> float:
    """The derivative of one entry with respect to a near ancestor."""
    gradient = {result: 1.0}
    for entry in ancestors([result], source.time + 1):
        for parent, partial in zip(parents(entry), partials(entry), strict=False):
            if partial and gradient.get(entry):
                gradient[parent] = gradient.get(parent, 0.0) + gradient[entry] * partial
    return gradient.get(source, 0.0)


def ancestors(
    roots: Iterable[Entry], start: int, stops: Container[Entry] | Callable[[Entry], bool] = ()
) -> Iterator[Entry]:
    """The roots and their ancestors since `start`, latest first. A stop is given, not entered."""
    is_stop = stops if callable(stops) else stops.__contains__
    found = {root.time: root for root in roots if root.time >= start}
    times = sorted(-time for time in found)
    while times:
        entry = found[-heapq.heappop(times)]
        yield entry
        for parent in () if is_stop(entry) else (entry.a, entry.b):
            if parent is not None and parent.time >= start and parent.time not in found:
                found[parent.time] = parent
                heapq.heappush(times, -parent.time)

"""A block that tries each list function on one input, against stored true values.

Its lists are filled by a rule, so that it stays short however long they are. What has been learnt
is put aside for the test, and then put back.
"""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress

from scratchgen.compiler.vectors.record import ListRecord
from scratchgen.formula.exact import Undefined
from scratchgen.formula.expected_values import USUAL_SPAN
from scratchgen.formula.vectors.check_inputs import ListFunction, VectorProbe, tolerance, trials_of
from scratchgen.formula.vectors.function import INPUT
from scratchgen.scratch.builder import define, if_, if_else, join, mathop, repeat, say, signature
from scratchgen.scratch.tree import Block, List, Script, Stack, Statements, Variable, stack

LIST_TEST = signature("test the list blocks")
LIST_MISMATCH = Variable("first mismatch in a list")

_SHOWN = 4  # items, where the function leaves the length open
_PATTERN = 5  # a longer list repeats this many


def list_test(functions: Sequence[ListFunction]) -> Script:
    return define(
        LIST_TEST,
        LIST_MISMATCH.set(""),
        map(_tried, functions),
        if_else(
            LIST_MISMATCH.equals(""),
            say("All blocks match the true values."),
            say(join("Mismatch: ", LIST_MISMATCH)),
        ),
        comment="Tries each block on one list, and says whether it gives the true values. "
        "Anything that has been learnt is kept.",
    )


def keeping(places: Sequence[Variable | List], body: Statements) -> Stack:
    """The statements, after which these hold what they held before."""
    saved = [type(each)(f"kept for the test {n}") for n, each in enumerate(places, 1)]
    pairs = list(zip(places, saved, strict=True))
    return stack(
        (_copy(place, copy) for place, copy in pairs),
        body,
        (_copy(copy, place) for place, copy in pairs),
        (copy.clear() for copy in saved if isinstance(copy, List)),
    )


def _tried(function: ListFunction) -> Statements:
    trial = _trial(function)
    forward, backward = ListRecord(function, "forward"), ListRecord(function, "backward")
    inputs = trial.values[INPUT.name]
    places = {each.name: forward.place(each) for each in function.stored}
    body: list[Statements] = [
        (_filled(place, trial.values[name]) for name, place in places.items()),
        _filled(forward.names.input, inputs),
        forward.signature(),
        (_expect(forward, at, trial.results[at], trial) for at in _ends(trial.results)),
        () if function.gives_number else _filled(forward.names.output_gradient, trial.gradients),
        backward.signature(),
        (
            _expect(backward, at, slope, trial)
            for at in _ends(inputs)
            for alone in [[float(n == at) for n in range(len(inputs))]]
            if (slope := trial.slope_along({INPUT.name: alone})) is not None
        ),
    ]
    learnt = (place for each in forward.learnt for place in (each.value, each.gradient))
    held = (places[each.name] for each in function.stored if each.start is not None)
    return keeping(list(dict.fromkeys([*held, *learnt])), body)


def _trial(function: ListFunction) -> VectorProbe:
    """On numbers that are easy to read, if the function has a value there."""
    usual = trials_of(function)[0]
    length = function.size or _SHOWN
    counts = {INPUT.name: length} | {e.name: function.count(e, length) for e in function.stored}
    low, high = function.span or USUAL_SPAN
    tidy = {name: [round(each, 2) for each in items] for name, items in usual.values.items()}
    tidy |= {each.name: [each.start] for each in function.stored if each.start}
    tidy |= {e.name: [1] for e in function.stored if e.start is None and not e.is_vector}
    tidy[INPUT.name] = (
        [2, 1, 0.1, -1, 0.5] if low <= -1 and high >= 2 else [*usual.values[INPUT.name]]
    )
    values = {name: _repeated(tidy[name], count) for name, count in counts.items()}
    with suppress(Undefined):
        if not (trial := VectorProbe(function, values, random.Random(0), _PATTERN)).is_at_a_jump:
            return trial
    return usual


def _repeated(items: Sequence[float], count: int) -> list[float]:
    pattern = items[:_PATTERN]
    return [pattern[n % len(pattern)] for n in range(count)]


def _ends(items: Sequence[float]) -> list[int]:
    return sorted({0, len(items) - 1})


def _filled(place: Variable | List, items: Sequence[float]) -> Iterator[Block]:
    if isinstance(place, Variable):
        yield place.set(items[0])
        return
    period = next(n for n in range(1, len(items) + 1) if items[n:] == items[:-n])
    yield place.clear()
    yield from map(place.add, items[:period])
    if period < len(items):
        yield repeat(len(items) - period, place.add(place.item(place.length() - (period - 1))))


def _expect(record: ListRecord, at: int, true: float, trial: VectorProbe) -> Block:
    place = record.written
    got = place.item(at + 1) if isinstance(place, List) else place
    scale = max(1, abs(true), *map(abs, trial.values[INPUT.name]))
    margin = float(f"{10 * tolerance(record.function) * scale:.1g}")
    # NaN and a blank would count as 0 in the subtraction, but not in the last comparison.
    is_near = (mathop("abs", got - true) < margin) & (got * 1).equals(got)
    message = join(f"{record.proccode} gives ", got, f", not {true:.12g}")
    return if_(LIST_MISMATCH.equals("") & ~is_near, LIST_MISMATCH.set(message))


def _copy(source: Variable | List, target: Variable | List) -> Statements:
    if isinstance(source, List) and isinstance(target, List):
        return target.clear(), repeat(source.length(), target.add(source.item(target.length() + 1)))
    assert isinstance(target, Variable)
    return target.set(source)

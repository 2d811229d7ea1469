"""Where the items of one row are, and the loops that visit them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from scratchgen.compiler.loops import count_blocks, items_a_turn
from scratchgen.compiler.names import Names
from scratchgen.scratch.builder import if_, if_else, mathop, repeat
from scratchgen.scratch.tree import Expression, List, Stack, Variable, stack, walk

Count: TypeAlias = int | Expression
_MOST_BLOCKS_WRITTEN_OUT, _MOST_WHEN_TUNED = 400, 900  # in one pass
SHORT, _GROUP = 32, 4  # items
_HEAD = SHORT - _GROUP


@dataclass(frozen=True)
class Slice:
    """The items of a list that follow item `start`."""

    items: List
    start: Count = 0


Items: TypeAlias = Slice | Sequence[Expression]


@dataclass(frozen=True)
class Row:
    """What a vector function reads. Items that are no `Slice` need a length that is an int."""

    length: Count
    input: Items | None
    gradient: Items | Expression | float | None = None  # of the output, or of a result
    output: Items | None = None  # what forward gave, if backward may read that for the input
    parameters: Mapping[str, Items | Expression] = field(default_factory=dict)
    unroll: bool = True  # without, a turn does one item, which suits short lists
    is_tuned: bool = False  # for the official VM, at the price of many more blocks


# The index of one item, given how many items come before its vector's first.
Index: TypeAlias = Callable[[Count], Count]
Visit: TypeAlias = Callable[[list[Index]], Stack]  # the statements for some items in a row


def plus(first: Count, second: Count) -> Count:
    if isinstance(second, int) and second < 0:
        return first - -second
    return first if second == 0 else second if first == 0 else first + second


def halved(count: Count) -> Count:
    return count // 2 if isinstance(count, int) else count / 2


def written_out(count: int) -> list[Index]:
    def index(number: int) -> Index:
        return lambda start: plus(start, number)

    return [index(number) for number in range(1, count + 1)]


def is_short(count: Count, visit: Visit, *, is_tuned: bool) -> bool:
    """Whether every item can have blocks of its own."""
    most = _MOST_WHEN_TUNED if is_tuned else _MOST_BLOCKS_WRITTEN_OUT
    return isinstance(count, int) and count * count_blocks(visit(written_out(1))) <= most


def head(count: Count, visit: Visit, done: Variable | None = None) -> Stack:
    """The first items of a list of any length, four at a time, by indexes that cost nothing."""
    if isinstance(count, int) or not is_short(_HEAD, visit, is_tuned=True):
        return ()
    items, body = written_out(_HEAD), stack([done.set(_HEAD)] if done else ())
    for first in reversed(range(0, _HEAD, _GROUP)):
        has_them, group = count > first + _GROUP - 1, [visit(items[first : first + _GROUP]), body]
        body = stack(if_else(has_them, group, done.set(first)) if done else if_(has_them, group))
    return body


def short_loop(count: Expression, visit: Visit, names: Names) -> Stack:
    """For fewer than `SHORT` items."""
    at = names.variable("index 1")
    others = repeat(count % _GROUP, at.change(1), visit([lambda start: plus(start, at)]))
    start = head(count, visit, at)
    return stack(start, others) if start else loop(count, visit, names, unroll=False)


def headed_loop(count: Count, first: Visit, rest: Visit, names: Names) -> Stack:
    """A `head`, and then a `loop` for the other items."""
    done = names.variable("items done")
    if not (start := head(count, first, done)):
        return loop(count, rest, names, unroll=True)

    def later(index: Index) -> Index:
        return lambda start: index(plus(done, start))

    return stack(
        start, loop(count - done, lambda some: rest([*map(later, some)]), names, unroll=True)
    )


def loop(count: Count, visit: Visit, names: Names, *, unroll: bool) -> Stack:
    """Visit `count` items, many a turn and then the leftovers. Each start has its own counter."""
    starts: list[Count] = []

    def counter(start: Count) -> Variable:
        if start not in starts:
            starts.append(start)
        return names.variable(f"index {starts.index(start) + 1}")

    def some(items: int) -> Stack:
        def index(step: int) -> Index:
            return lambda start: plus(counter(start), step)

        return visit([index(step) for step in range(items)]) if items else ()

    one = some(1)
    # A position is always offered, and not always read.
    read = [node for node in walk(one) if isinstance(node, Variable)]
    counters = [(counter(start), start) for start in starts if counter(start) in read]

    def turns(times: Count, items: int) -> Stack:
        body = stack(some(items), (each.change(items) for each, _ in counters))
        if isinstance(times, int | Variable):
            return stack(repeat(times, body)) if times else ()
        left = names.turns  # `repeat` works its count out on every turn
        return stack(left.set(times), repeat(left, body))

    items = items_a_turn(one) if unroll else 1
    first = (each.set(plus(start, 1)) for each, start in counters)
    if items == 1:
        return stack(first, turns(count, 1))
    if isinstance(count, int):
        return stack(first, turns(count // items, items), some(count % items))
    return stack(first, turns(mathop("floor", count / items), items), turns(count % items, 1))

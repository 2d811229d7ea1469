"""Where the items of one row are, and the loops that visit them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from scratchgen.compiler.loops import count_blocks, items_a_turn
from scratchgen.compiler.names import Names
from scratchgen.scratch.builder import if_, mathop, repeat
from scratchgen.scratch.tree import Block, Expression, List, Stack, Variable, stack, walk

Count: TypeAlias = int | Expression
_MOST_BLOCKS_WRITTEN_OUT, _MOST_WHEN_TUNED = 400, 900  # in one pass
_HEAD = 64  # items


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


def head(count: Count, visit: Visit, *after: Block) -> Stack:
    """The first items of a list of any length, if it has them, by indexes that cost nothing."""
    if isinstance(count, int) or not is_short(_HEAD, visit, is_tuned=True):
        return ()
    return stack(if_(count > _HEAD - 1, visit(written_out(_HEAD)), after))


def headed_loop(count: Count, first: Visit, rest: Visit, names: Names) -> Stack:
    """A `head`, and then a `loop` for the other items."""
    done = names.variable("items done")
    if not (start := head(count, first, done.set(_HEAD))):
        return loop(count, rest, names, unroll=True)

    def later(index: Index) -> Index:
        return lambda start: index(plus(done, start))

    others = loop(count - done, lambda some: rest([*map(later, some)]), names, unroll=True)
    return stack(done.set(0), start, others)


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

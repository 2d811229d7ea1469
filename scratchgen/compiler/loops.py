"""The loop of a list block: fill one list with a value for each item of another."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import add

from scratchgen.scratch.builder import if_, mathop, repeat
from scratchgen.scratch.tree import Block, Expression, List, Stack, Variable, block, stack, walk

# A longer turn no longer fits the processor's caches, and is slower again. It also fills the file.
_MOST_ITEMS_A_TURN = 16
_MOST_BLOCKS_A_TURN = 200
_CHAIN = 16  # terms
# TurboWarp's JavaScript for a longer block is optimised late or never, so it gets plain loops.
MOST_BLOCKS_FOR_TURBOWARP = 150

# To Scratch this is an argument that nobody passes, and so false. TurboWarp makes it true.
IS_COMPILED = block("argument_reporter_boolean", "is compiled?")

AddItem = Callable[[Expression], Stack]  # given an index, adds that item's result


def fill(
    target: List,
    count: Expression,
    turns: Variable,
    add_item: AddItem,
    in_turbowarp: AddItem | None = None,
    *,
    head: Stack = (),
) -> Stack:
    """Empty `target`, then add `count` items: many a turn, and then the leftovers.

    The index is the length of `target`, so no counter needs a statement of its own. A placeholder
    at the front makes that length one more. Should it push the last item past Scratch's limit of
    200,000, the second loop adds that item with the other leftovers. Counts go through `turns`,
    because `repeat` works its count out again on every turn.

    Where TurboWarp is better served by other statements, the second loop has those, and TurboWarp
    leaves it the whole list. `head` may add some of the first items in a faster way.
    """
    one_item = add_item(target.length())
    items = items_a_turn(one_item)
    leftovers = stack(
        turns.set(count - target.length()),
        repeat(turns, (in_turbowarp or add_item)(target.length() + 1)),
    )
    if items == 1 and not in_turbowarp:
        return stack(target.clear(), leftovers)
    is_worth_it = count > items - 1
    unrolled = if_(
        is_worth_it & ~IS_COMPILED if in_turbowarp else is_worth_it,
        head,
        turns.set(mathop("floor", (count - target.length() if head else count) / items)),
        block("data_insertatlist", 0, 1, target) if head else target.add(0),
        repeat(turns, [one_item] * items),
        target.delete(1),
    )
    return stack(target.clear(), unrolled, leftovers)


def total(terms: Iterable[Expression]) -> Expression:
    """Added one by one, in chains that keep a long sum from nesting deeply.

    The VM then runs the same few blocks over and over, which the processor foresees. A sum added
    in halves has the same blocks in no such order, and is up to a sixth slower.
    """
    parts = list(terms)
    chains = [reduce(add, parts[n : n + _CHAIN]) for n in range(0, len(parts), _CHAIN)]
    return total(chains) if chains[1:] else chains[0]


def count_blocks(statements: Stack) -> int:
    return sum(isinstance(node, Block) for node in walk(statements))


def items_a_turn(one_item: Stack) -> int:
    blocks, items = count_blocks(one_item), _MOST_ITEMS_A_TURN
    while items * blocks > _MOST_BLOCKS_A_TURN and items > 1:
        items //= 2
    return items


def copy(target: List, source: List, turns: Variable) -> Stack:
    return fill(target, source.length(), turns, lambda at: stack(target.add(source.item(at))))

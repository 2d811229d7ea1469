"""The loop of a list block: fill one list with a value for each item of another."""

from collections.abc import Callable

from scratchgen.scratch.builder import mathop, repeat
from scratchgen.scratch.tree import Block, Expression, List, Stack, stack, walk

# A longer turn no longer fits the processor's caches, and is slower again. It also fills the file.
_MOST_ITEMS_A_TURN = 16
_MOST_BLOCKS_A_TURN = 200


def fill(target: List, source: List, add_item: Callable[[Expression], Stack]) -> Stack:
    """Empty `target`, then run `add_item(index)`, which adds one item, for each item of `source`.

    The index is the length of `target`, so no counter needs a statement of its own. A placeholder
    at the front makes that length one more. Should it push the last item past Scratch's limit of
    200,000, the second loop adds that item with the other leftovers.
    """
    one_item = add_item(target.length())
    blocks = sum(isinstance(node, Block) for node in walk(one_item))
    items = _MOST_ITEMS_A_TURN
    while items * blocks > _MOST_BLOCKS_A_TURN and items > 1:
        items //= 2
    leftovers = repeat(source.length() - target.length(), add_item(target.length() + 1))
    if items == 1:
        return stack(target.clear(), leftovers)
    return stack(
        target.clear(),
        target.add(0),
        repeat(mathop("floor", source.length() / items), [one_item] * items),
        target.delete(1),
        leftovers,
    )


def copy(target: List, source: List) -> Stack:
    return fill(target, source, lambda index: stack(target.add(source.item(index))))

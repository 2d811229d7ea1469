"""How long each vector in a formula is, and the formula with those lengths written in.

A formula is a few stretches of item-by-item arithmetic, joined by reductions. All the vectors of
one stretch have one length: the input's, or half of it.
"""

from collections.abc import Callable, Iterator
from functools import cache

from scratchgen.formula.nodes import (
    HALVES,
    REDUCTIONS,
    Name,
    Node,
    Op,
    Vector,
    is_op,
    op,
    rewrite,
    substitute,
    walk,
)
from scratchgen.support.errors import InputError

# No formula can hold these names.
LENGTH, HALF_LENGTH = Name("the length"), Name("half the length")
POSITION = Vector("the position")  # 1, 2, 3, …


def sources(formula: Node, *others: str) -> Iterator[Node]:
    """What the topmost stretch reads: names, halves, reductions and any other operators named."""
    seen: set[Node] = set()
    pending = [formula]
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            if isinstance(node, Name) or is_op(node, *REDUCTIONS, *HALVES, *others):
                yield node
            else:
                pending += reversed(node.children)


def source_names(formula: Node) -> dict[Node, Node]:
    return {source: Name(f"source {number}") for number, source in enumerate(sources(formula))}


def in_stretch(formula: Node, change: Callable[[Node], Node]) -> Node:
    """Apply a rewrite for formulas of numbers to the topmost stretch, whose sources it sees as
    plain names."""
    names = source_names(formula)
    changed = change(substitute(formula, names))
    return substitute(changed, {name: source for source, name in names.items()})


def in_each_stretch(formula: Node, change: Callable[[Node], Node]) -> Node:
    def inside(node: Node) -> Node:
        if not is_op(node, *REDUCTIONS):
            return node
        return node.with_children(tuple(in_stretch(child, change) for child in node.children))

    return in_stretch(rewrite(formula, inside), change)


def half_of(formula: Node, half: str) -> Node:
    """The same items, from halves of the vectors that the formula reads."""
    if any(map(_is_half, sources(formula))):
        raise InputError("A half cannot be halved again.")
    return _of_each_vector(formula, lambda vector: op(half, vector))


def _of_each_vector(formula: Node, part: Callable[[Node], Node]) -> Node:
    parts = {each: part(each) if each.is_vector else each for each in sources(formula)}
    return substitute(formula, parts)


class Shaped:
    """A formula with its halves and items taken of names alone, and a length as the last
    argument of each reduction. `mean` has become a sum."""

    def __init__(self, formula: Node, variable: Name) -> None:
        halved = rewrite(formula, _halved)
        self.lengths: dict[Node, Node] = {variable: LENGTH}
        self.lengths |= {node.children[0]: LENGTH for node in walk(halved) if _is_half(node)}
        self.has_halves = any(map(_is_half, walk(halved)))
        operands = (node.children[0] for node in walk(halved) if is_op(node, *REDUCTIONS))
        stretches = [each for each in (halved, *operands) if each.is_vector]
        # A parameter is as long as what it is combined with, or else as the input.
        while stretches:
            stretch = max(stretches, key=lambda each: bool(self._known_lengths(each)))
            stretches.remove(stretch)
            length = self._length(stretch)
            self.lengths |= {each: length for each in sources(stretch) if isinstance(each, Vector)}
        self.length = self._length(halved) if halved.is_vector else None

        @cache
        def counted(node: Node) -> Node:
            children = tuple(map(counted, node.children))
            if not (isinstance(node, Op) and node.name in REDUCTIONS):
                return node.with_children(children)
            length = self._length(node.children[0])
            match node.name, children:
                case "mean", (u,):
                    return op("sum", u, length) / length
                # In these the exponential comes outside, where it can be kept from overflowing.
                case "item", (u, number):
                    return _of_each_vector(u, lambda vector: op("item", vector, number, length))
                case name, (Op("exp", (u,)) | Op("^", (Op("e"), u)),) if name != "sum":
                    return op("exp", op(name, u, length))
            return op(node.name, *children, length)

        self.formula = counted(halved)

    def _known_lengths(self, stretch: Node) -> set[Node]:
        halves = {HALF_LENGTH for each in sources(stretch) if _is_half(each)}
        return {self.lengths[each] for each in sources(stretch) if each in self.lengths} | halves

    def _length(self, stretch: Node) -> Node:
        if len(lengths := self._known_lengths(stretch)) > 1:
            raise InputError(
                "This formula combines vectors of unequal length: a whole one and a half."
            )
        return lengths.pop() if lengths else LENGTH


def _is_half(node: Node) -> bool:
    return is_op(node, *HALVES)


def _halved(node: Node) -> Node:
    if isinstance(node, Op) and node.name in HALVES:
        return half_of(node.children[0], node.name)
    return node

"""What blocks cost in the official VM, and so which values are worth a variable.

The unit is one arithmetic block. A block that touches a variable or a list costs about three,
whatever it does there, so reading x from a list (an item and its index) costs more than five.
"""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

from scratchgen.formula.nodes import Node, Number, Op, is_op, walk

_ARITHMETIC = ("+", "-", "*", "/", "neg", "number")
_FUNCTION = 1.4
_BLOCKS_IN = {"digits": 3, "min": 2, "max": 2, "sin": 4, "cos": 4, "tan": 4, "atan": 2}
_BRANCH = 10.0
_OUTCOMES = 256
_HALVES = [sum(1 << n for n in range(_OUTCOMES) if n >> bit & 1) for bit in range(8)]


@dataclass(frozen=True)
class Costs:
    read_input: float
    read_variable: float
    set_variable: float

    def own(self, node: Node) -> float:
        """The cost of a node, less its children."""
        if not isinstance(node, Op):
            return 0 if isinstance(node, Number) else self.read_input
        if node.name == "if":
            return _BRANCH
        return 1 if node.name in _ARITHMETIC else _FUNCTION * _BLOCKS_IN.get(node.name, 1)

    def unshared(self, root: Node) -> float:
        """The cost with nothing kept in a variable: a quick way to compare small rewrites."""
        return self._each(list(walk(root)), set())[root]

    def total(self, root: Node) -> float:
        """The mean cost of one evaluation, if every branch is taken half of the time."""
        nodes, kept = list(walk(root)), self.worth_keeping(root)
        reach = _reach(nodes)
        uses = _uses(nodes, kept, reach)
        return sum(
            reach[node] * (self.own(node) + self.set_variable) + uses[node] * self.read_variable
            if node in kept
            else uses[node] * self.own(node)
            for node in nodes
        )

    def worth_keeping(self, root: Node) -> set[Node]:
        """The parts to compute once, into variables. A choice inside a sum has no other way."""
        nodes = list(walk(root))
        operands = [node.children[:1] if is_op(node, "if") else node.children for node in nodes]
        kept = {child for children in operands for child in children if is_op(child, "if")}
        branches = [child for node in nodes if is_op(node, "if") for child in node.children[1:]]
        kept |= {child for child in branches if is_op(child, "if") and branches.count(child) > 1}
        reach = _reach(nodes)
        while True:
            uses, each = _uses(nodes, kept, reach), self._each(nodes, kept)
            savings = {
                node: (uses[node] - reach[node]) * each[node]
                - uses[node] * self.read_variable
                - reach[node] * self.set_variable
                for node in nodes
                if node not in kept and uses[node] > reach[node] and not _must_stay_in_place(node)
            }
            best = max(savings, key=savings.__getitem__, default=None)
            if best is None or savings[best] <= 0:
                return kept
            kept.add(best)

    def _each(self, nodes: list[Node], kept: set[Node]) -> dict[Node, float]:
        each: dict[Node, float] = {}
        for node in nodes:
            each[node] = self.own(node) + sum(
                share * (self.read_variable if child in kept else each[child])
                for child, share in _shares(node)
            )
        return each


FAST = Costs(read_input=5.5, read_variable=3, set_variable=4.5)
# A reader would rather see a name than the same three blocks twice.
READABLE = Costs(read_input=0.5, read_variable=0.5, set_variable=1.5)


def _must_stay_in_place(node: Node) -> bool:
    """A variable is round, and does not fit a pointed slot."""
    return is_op(node, "<", ">", "==", "and", "or", "not")


def _shares(node: Node) -> Iterable[tuple[Node, float]]:
    shares = (1.0, 0.5, 0.5) if is_op(node, "if") else (1.0, 1.0, 1.0)
    return zip(node.children, shares, strict=False)


def _reach(nodes: list[Node]) -> dict[Node, float]:
    """The share of evaluations that need each node at all. Each bit of a mask is one outcome."""
    conditions = dict.fromkeys(node.children[0] for node in nodes if is_op(node, "if"))
    holds = dict(zip(conditions, itertools.cycle(_HALVES)))
    masks = dict.fromkeys(nodes, 0) | {nodes[-1]: 2**_OUTCOMES - 1}
    for node in reversed(nodes):
        first = holds[node.children[0]] if is_op(node, "if") else None
        ways = (-1, -1, -1) if first is None else (-1, first, ~first)
        for child, way in zip(node.children, ways, strict=False):
            masks[child] |= masks[node] & way
    return {node: mask.bit_count() / _OUTCOMES for node, mask in masks.items()}


def _uses(nodes: list[Node], kept: set[Node], reach: dict[Node, float]) -> dict[Node, float]:
    """How many times each node's value is asked for, in the mean."""
    uses = dict.fromkeys(nodes, 0.0) | {nodes[-1]: 1.0}
    for node in reversed(nodes):
        times = reach[node] if node in kept else uses[node]
        for child, share in _shares(node):
            uses[child] += times * share
    return uses

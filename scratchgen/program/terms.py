"""A value as a formula in the values that a script cannot work out for itself: its unknowns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from scratchgen.program.calls import reachable
from scratchgen.program.ir import Node, Op, Operation
from scratchgen.program.symbols import Place

_UNKNOWNS = (Op.READ, Op.ITEM, Op.COUNT, Op.BLOCK)
CASTS = (Op.NUMBER, Op.TEXT, Op.TRUTH, Op.POSITION)


class Term:
    """Equal formulas are one object. `IF` chooses its second operand or its third.

    A `CONSTANT` that a variable holds has that `place`, as have a `READ` and an `ITEM`.
    """

    __slots__ = ("args", "cause", "data", "is_straight", "op", "place", "root")

    def __init__(
        self,
        op: Operation,
        args: tuple[Term, ...] = (),
        data: Any = None,
        place: Place | None = None,
        cause: Node | None = None,
    ) -> None:
        self.op, self.args, self.data, self.place = op, args, data, place
        self.cause = cause  # the loop or call that left an unknown, if it is in the same script
        varying = [each for each in args if each.root]
        roots = {each.root for each in varying}
        is_own_root = op in _UNKNOWNS or len(roots) > 1
        # The innermost term that it is a function of alone. A constant has none.
        self.root: Term | None = self if is_own_root else next(iter(roots), None)
        # Whether it only scales and shifts its root.
        self.is_straight: bool = is_own_root or (
            all(each.is_straight for each in varying)
            and (
                op in (Op.ADD, Op.SUBTRACT)
                or (op is Op.MULTIPLY and len(varying) < 2)
                or (op is Op.DIVIDE and not args[1].root)
            )
        )

    def parts(self) -> list[Term]:
        """Itself and all that it is computed from, but for the indexes of items."""
        return reachable([self], lambda term: () if term.place else term.args)

    def beside(self, root: Term) -> list[Term]:
        """The roots of the largest parts that vary, and that do not hold `root`."""
        holds = {root: True}

        def search(term: Term) -> Iterator[Term]:
            if term not in holds:
                inner = [] if term.place else [e for arg in term.args for e in search(arg)]
                holds[term] = not term.place and any(holds[arg] for arg in term.args)
                yield from inner if holds[term] else filter(None, [term.root])

        return list(dict.fromkeys(search(self)))


class Terms:
    """Makes each term once."""

    def __init__(self) -> None:
        self._made: dict[tuple[object, ...], Term] = {}

    def __call__(
        self, op: Operation, *args: Term, data: Any = None, place: Place | None = None
    ) -> Term:
        key = op, args, data, type(data), place
        if (term := self._made.get(key)) is None:
            term = self._made[key] = Term(op, args, data, place)
        return term

    def substituted(self, term: Term, changed: dict[Term, Term]) -> Term:
        """With other terms in the place of some of its parts."""
        if term not in changed:
            if term.place or not term.args:
                return term
            operands = (self.substituted(each, changed) for each in term.args)
            changed[term] = self(term.op, *operands, data=term.data)
        return changed[term]


def uncast(node: Node) -> Node:
    while node.op in CASTS:
        node = node.args[0]
    return node

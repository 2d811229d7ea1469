"""Keeping sums of exponentials in range, in anyone's formula.

As for one number, each part is written as mantissa × e^scale. A sum takes its largest scale out
as a `shift`, which cancels in a ratio, or comes out of a logarithm, before anything is computed.
"""

from functools import cache

from scratchgen.compiler.overflow import Scale, Scaled, Scaling, combined
from scratchgen.formula.nodes import ZERO, Node, Op, op
from scratchgen.formula.simplify import simplify

_SCALE_OF_ZERO = -1e300


def with_shifts(formula: Node, *, everywhere: bool) -> Node:
    """`everywhere` also follows scales through each item's own sums and choices, at a price."""
    return _Shifting(everywhere).whole(formula)


class _Shifting(Scaling):
    def __init__(self, everywhere: bool) -> None:
        super().__init__(cache(self._inside))
        self._everywhere = everywhere
        self._finished: set[Node] = set()  # terms of scales that were made here

    def _inside(self, node: Node) -> Node:
        return node.with_children(tuple(map(self.whole, node.children)))

    def _written(self, scale: Scale) -> Node:
        return sum((factor * self.whole(term) for term, factor in scale.items()), start=ZERO)

    def _term(self, node: Node) -> Scale:
        self._finished.add(node)
        return {node: 1}

    def _larger(self, first: Scale, second: Scale) -> Scale:
        if first == second:
            return first
        if not self._everywhere and any(term.is_vector for term in first | second):
            return {}
        return self._term(op("max", self._written(first), self._written(second)))

    def _split_anew(self, node: Node) -> Scaled:
        match node:
            case _ if node in self._finished:
                return Scaled(node, {})
            case Op("sum", (u, length)):
                mantissa, scale = self._split(u)
                varying = {term: factor for term, factor in scale.items() if term.is_vector}
                if not varying:
                    return Scaled(op("sum", mantissa, length), scale)
                shift = self._term(op("shift", simplify(self._written(varying)), length))
                outer = combined(combined(scale, varying, -1), shift, 1)
                return Scaled(op("sum", self._over(Scaled(mantissa, scale), outer), length), outer)
            case Op("abs", (u,)):
                return Scaled(op("abs", self._split(u).mantissa), self._split(u).scale)
            case Op("if", (holds, *pieces)) if self._everywhere:
                parts, holds = [self._split(piece) for piece in pieces], self.whole(holds)
                if any(part.scale for part in parts):
                    scales = (
                        _SCALE_OF_ZERO if part.mantissa is ZERO else self._written(part.scale)
                        for part in parts
                    )
                    mantissa = op("if", holds, *(part.mantissa for part in parts))
                    return Scaled(mantissa, self._term(op("if", holds, *scales)))
        return super()._split_anew(node)

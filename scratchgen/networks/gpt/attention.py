"""Causal attention with several heads, forward and backward."""

import math
from collections.abc import Iterator

from scratchgen.compiler.dense import after, gradient_of
from scratchgen.compiler.driver import compiled_vector
from scratchgen.compiler.loops import total
from scratchgen.compiler.vectors.rows import Row, Slice
from scratchgen.formula import lookup
from scratchgen.networks.gpt.current_line import POSITION, TOKENS, each_position
from scratchgen.networks.layers import Layer
from scratchgen.scratch.builder import define, repeat, signature
from scratchgen.scratch.tree import Block, Expression, List, Statements, Variable

MADE, MIX = List("queries keys and values"), List("mix")
SHARES = List("attention shares")

_MATCHES, _SHARE_GRADIENTS = List("matches"), List("share gradients")
# Each is the item at which one head's numbers start, in a list.
_HEAD, _QUERY, _KEY, _VALUE, _MIX = (
    Variable(f"{name} item") for name in ("head", "query", "key", "value", "mix")
)
_SHARE, _SHARE_ITEM = Variable("share"), Variable("share item")
_MATCH_GRADIENT, _EARLIER = Variable("match gradient"), Variable("earlier shares")


class Attention:
    def __init__(self, width: int, heads: int) -> None:
        self._width, self._heads, self._size = width, heads, width // heads
        self._softmax = compiled_vector(lookup.vector_function("softmax"))

    def layer(self, positions: int) -> Layer:
        forward, backward = signature("mix the values"), signature("mix the values backward")
        about = (
            f"Each of the {self._heads} heads has its own {self._size} numbers of a query, key and "
            "value. Softmax turns the matches of a query with the keys into shares that add up to "
            "1. A position never looks at later ones."
        )
        scripts = (
            define(forward, self._forward(), comment=about),
            define(backward, self._backward()),
        )
        widths = {
            MIX: self._width,
            gradient_of(MADE): 3 * self._width,
            SHARES: math.ceil(self._heads * (positions + 1) / 2),
        }
        return Layer(forward, backward, scripts, widths=widths)

    def _forward(self) -> Statements:
        parts = [Variable(f"mix {n + 1}") for n in range(self._size)]
        values = zip(parts, self._items(_VALUE), strict=True)
        match = self._dot(MADE, _QUERY, MADE, _KEY) / math.sqrt(self._size)
        matches = Row(POSITION, Slice(_MATCHES), unroll=False)
        return [
            MIX.clear(),
            SHARES.clear(),
            _SHARE_ITEM.set(0),
            self._each_head(
                _MATCHES.clear(),
                repeat(POSITION, _MATCHES.add(match), _KEY.change(3 * self._width)),
                self._softmax.forward(matches, lambda share, _: SHARES.add(share)),
                (part.set(0) for part in parts),
                repeat(
                    POSITION,
                    self._next_share(),
                    (part.change(_SHARE * MADE.item(at)) for part, at in values),
                    _VALUE.change(3 * self._width),
                ),
                (MIX.add(part) for part in parts),
            ),
        ]

    def _backward(self) -> Statements:
        gradient, mix_gradient = gradient_of(MADE), gradient_of(MIX)

        def add(target: Variable, amount: Variable, items: List, source: Variable) -> list[Block]:
            return [
                gradient.replace(to, gradient.item(to) + amount * items.item(at))
                for to, at in zip(self._items(target), self._items(source), strict=True)
            ]

        def pass_on(match_gradient: Expression, _: object) -> Statements:
            return [
                _MATCH_GRADIENT.set(match_gradient / math.sqrt(self._size)),
                add(_QUERY, _MATCH_GRADIENT, MADE, _KEY),
                add(_KEY, _MATCH_GRADIENT, MADE, _QUERY),
                _KEY.change(3 * self._width),
            ]

        shares = Row(POSITION, None, Slice(_SHARE_GRADIENTS), Slice(SHARES, _EARLIER), unroll=False)
        return [
            gradient.clear(),
            repeat(TOKENS.length() * self._heads, [gradient.add(0)] * 3 * self._size),
            _SHARE_ITEM.set(0),
            _MIX.set(1),
            self._each_head(
                _EARLIER.set(_SHARE_ITEM),
                _SHARE_GRADIENTS.clear(),
                repeat(
                    POSITION,
                    self._next_share(),
                    _SHARE_GRADIENTS.add(self._dot(mix_gradient, _MIX, MADE, _VALUE)),
                    add(_VALUE, _SHARE, mix_gradient, _MIX),
                    _VALUE.change(3 * self._width),
                ),
                self._softmax.backward(shares, pass_on),
                _MIX.change(self._size),
            ),
        ]

    def _next_share(self) -> Statements:
        return [_SHARE_ITEM.change(1), _SHARE.set(SHARES.item(_SHARE_ITEM))]

    def _each_head(self, *body: Statements) -> Statements:
        """The key and the value start as the first position's."""
        return each_position(
            _HEAD.set(1),
            repeat(
                self._heads,
                _QUERY.set((POSITION - 1) * (3 * self._width) + _HEAD),
                _KEY.set(_HEAD + self._width),
                _VALUE.set(_HEAD + 2 * self._width),
                body,
                _HEAD.change(self._size),
            ),
        )

    def _items(self, first: Variable) -> Iterator[Expression]:
        return (after(first, n) for n in range(self._size))

    def _dot(self, left: List, left_at: Variable, right: List, right_at: Variable) -> Expression:
        places = zip(self._items(left_at), self._items(right_at), strict=True)
        return total(left.item(one) * right.item(other) for one, other in places)

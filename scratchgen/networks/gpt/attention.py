"""Causal attention with several heads, forward and backward."""

import math
from collections.abc import Iterator

from scratchgen.networks.gpt.matrices import Projection
from scratchgen.networks.gpt.softmax import CHOICE, SCORES, SOFTMAX, chance, each_choice
from scratchgen.networks.gpt.table import POSITION, TOKENS, Table, each_position, total
from scratchgen.scratch.builder import define, repeat, signature
from scratchgen.scratch.tree import Block, Expression, List, Script, Statements, Variable

# Each is the item at which one head's numbers start, in a list.
_HEAD, _QUERY, _KEY, _VALUE, _MIX = (
    Variable(f"{name} item") for name in ("head", "query", "key", "value", "mix")
)
_SHARE, _SHARE_ITEM = Variable("share"), Variable("share item")
_MEAN, _SCORE_GRADIENT = Variable("mean gradient"), Variable("score gradient")


class Attention:
    title = "attention"
    about = (
        "Each position makes a query, a key and a value. It gathers the values of the positions "
        "up to itself, most from those whose keys match its query, and adds them to its vector."
    )

    def __init__(self, table: Table, layer: str, heads: int) -> None:
        self._width, self._heads, self._size = table.width, heads, table.width // heads
        self._parts = table.vector[: self._size]
        self.widening = Projection(table, f"{layer} query key value", 3 * table.width)
        self.narrowing = Projection(table, f"{layer} mix", table.width)
        self.forward = signature(f"{layer} mix the values")
        self.backward = signature(f"{layer} mix the values backward")
        self._shares = List(f"{layer} attention shares")

    def scripts(self) -> list[Script]:
        return [
            define(
                self.forward,
                self._forward(),
                comment=f"Each of the {self._heads} heads has its own {self._size} numbers of a "
                "query, key and value. A position never looks at later ones.",
            ),
            define(self.backward, self._backward()),
        ]

    def _forward(self) -> Statements:
        made, mix = self.widening.values.items, self.narrowing.values.items
        values = zip(self._parts, self._items(_VALUE), strict=True)
        match = self._dot(made, _QUERY, made, _KEY) / math.sqrt(self._size)
        return [
            mix.clear(),
            self._shares.clear(),
            self._each_head(
                SCORES.clear(),
                repeat(POSITION, SCORES.add(match), _KEY.change(3 * self._width)),
                SOFTMAX(),
                (part.set(0) for part in self._parts),
                each_choice(
                    _SHARE.set(chance(CHOICE)),
                    self._shares.add(_SHARE),
                    (part.change(_SHARE * made.item(at)) for part, at in values),
                    _VALUE.change(3 * self._width),
                ),
                (mix.add(part) for part in self._parts),
            ),
        ]

    def _backward(self) -> Statements:
        made, gradient = self.widening.values.items, self.widening.gradient.items
        mix, mix_gradient = self.narrowing.values.items, self.narrowing.gradient.items

        def add(target: Variable, amount: Variable, items: List, source: Variable) -> list[Block]:
            return [
                gradient.replace(to, gradient.item(to) + amount * items.item(at))
                for to, at in zip(self._items(target), self._items(source), strict=True)
            ]

        share_gradient = self._dot(mix_gradient, _MIX, made, _VALUE)
        return [
            gradient.clear(),
            repeat(TOKENS.length() * (3 * self._width), gradient.add(0)),
            _SHARE_ITEM.set(0),
            _MIX.set(1),
            self._each_head(
                # Softmax needs the shares' mean gradient, and the mix is the values' mean already.
                _MEAN.set(self._dot(mix_gradient, _MIX, mix, _MIX)),
                repeat(
                    POSITION,
                    _SHARE_ITEM.change(1),
                    _SHARE.set(self._shares.item(_SHARE_ITEM)),
                    _SCORE_GRADIENT.set(_SHARE * (share_gradient - _MEAN) / math.sqrt(self._size)),
                    add(_VALUE, _SHARE, mix_gradient, _MIX),
                    add(_QUERY, _SCORE_GRADIENT, made, _KEY),
                    add(_KEY, _SCORE_GRADIENT, made, _QUERY),
                    _KEY.change(3 * self._width),
                    _VALUE.change(3 * self._width),
                ),
                _MIX.change(self._size),
            ),
        ]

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
        return (first + n if n else first for n in range(self._size))

    def _dot(self, left: List, left_at: Variable, right: List, right_at: Variable) -> Expression:
        places = zip(self._items(left_at), self._items(right_at), strict=True)
        return total(left.item(one) * right.item(other) for one, other in places)

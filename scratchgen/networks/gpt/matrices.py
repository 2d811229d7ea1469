"""Products of a weight matrix, between the table's rows and a plain list, and their gradients.

Attention, the feed-forward layer and the letter scores all widen each position's vector into a
list, and the first two narrow a list into vectors again. Each is the other's backward pass, so
both keep their matrix as rows of the table, and no matrix is ever transposed.
"""

from dataclasses import dataclass

from scratchgen.networks.gpt.table import (
    ADD_FOUR_ROWS,
    ADD_ROW,
    CLEAR,
    LOAD,
    POSITION,
    ROW,
    STORE,
    TOKENS,
    WEIGHT_ROWS,
    Table,
    each_position,
)
from scratchgen.scratch.builder import argument, define, mathop, repeat, signature
from scratchgen.scratch.tree import List, Script, Signature, Statements, Variable

_ITEM, _NEURON = Variable("item"), Variable("neuron")


@dataclass(frozen=True)
class Wide:
    """A list with `size` numbers for each position, and the blocks that fill it and read it."""

    items: List
    size: int

    @classmethod
    def pair(cls, name: str, size: int) -> tuple["Wide", "Wide"]:
        """A list, and one for its gradient."""
        return cls(List(name), size), cls(List(f"{name} gradient"), size)

    @property
    def fill(self) -> Signature:
        return signature(f"{self.items.name} = %s times %s", "vectors", "weights")

    @property
    def add_product(self) -> Signature:
        return signature(f"%s = %s + {self.items.name} times %s", "result", "start", "weights")

    @property
    def product(self) -> Signature:
        return signature(f"%s = {self.items.name} times %s", "result", "weights")

    @property
    def weight_gradient(self) -> Signature:
        return signature(f"gradient of %s = {self.items.name} times %s", "weights", "vectors")

    @property
    def _add_rows(self) -> Signature:
        proccode = f"add %s rows after %s times {self.items.name} from item %s in steps of %s"
        return signature(proccode, "count", "start", "first", "stride")

    def fill_script(self, table: Table) -> Script:
        return define(
            self.fill,
            self.items.clear(),
            each_position(
                LOAD(argument("vectors") + POSITION),
                ROW.set(argument("weights")),
                repeat(self.size, ROW.change(1), self.items.add(table.dot(ROW))),
            ),
        )

    def reading_scripts(self, *, adding: bool) -> list[Script]:
        """`add_product` or else `product`, with `weight_gradient` and the loop that they share."""
        weights = argument("weights")
        first = (POSITION - 1) * self.size + 1
        return [
            define(
                self.add_product if adding else self.product,
                each_position(
                    LOAD(argument("start") + POSITION) if adding else CLEAR(),
                    self._add_rows(self.size, weights, first, 1),
                    STORE(argument("result") + POSITION),
                ),
            ),
            define(
                self.weight_gradient,
                _NEURON.set(0),
                repeat(
                    self.size,
                    _NEURON.change(1),
                    CLEAR(),
                    self._add_rows(TOKENS.length(), argument("vectors"), _NEURON, self.size),
                    STORE(WEIGHT_ROWS + weights + _NEURON),
                ),
            ),
            define(self._add_rows, self._weighted_rows()),
        ]

    def _weighted_rows(self) -> Statements:
        count, stride = argument("count"), argument("stride")
        places = (_ITEM, _ITEM + stride, _ITEM + stride * 2, _ITEM + stride * 3)
        four = (each for n, at in enumerate(places, 1) for each in (self.items.item(at), ROW + n))
        return [
            ROW.set(argument("start")),
            _ITEM.set(argument("first")),
            repeat(
                mathop("floor", count / 4),
                ADD_FOUR_ROWS(*four),
                ROW.change(4),
                _ITEM.change(stride * 4),
            ),
            repeat(
                count % 4, ROW.change(1), ADD_ROW(self.items.item(_ITEM), ROW), _ITEM.change(stride)
            ),
        ]


class Projection:
    """A matrix that widens vectors into `values`, and its backward pass from `gradient`."""

    def __init__(self, table: Table, name: str, size: int) -> None:
        self._table = table
        self.weights = table.weights(f"{name} weights", size)
        self.values, self.gradient = Wide.pair(name, size)

    def widen(self, vectors: Variable) -> Statements:
        return self.values.fill(vectors, self.weights)

    def widen_backward(self, vectors: Variable, result: Variable) -> Statements:
        return [
            self.gradient.weight_gradient(self.weights, vectors),
            self.gradient.product(result, self.weights),
        ]

    def widening_scripts(self) -> list[Script]:
        return [self.values.fill_script(self._table), *self.gradient.reading_scripts(adding=False)]

    def narrow(self, start: Variable, result: Variable) -> Statements:
        """The residual connection comes free: the sum starts from the sublayer's input."""
        return self.values.add_product(result, start, self.weights)

    def narrow_backward(self, gradient: Variable) -> Statements:
        return [
            self.values.weight_gradient(self.weights, gradient),
            self.gradient.fill(gradient, self.weights),
        ]

    def narrowing_scripts(self) -> list[Script]:
        return [*self.values.reading_scripts(adding=True), self.gradient.fill_script(self._table)]

"""The table that holds every vector of the model, and the blocks that work on one vector.

A Scratch block cannot be handed a list, but it can be handed a row number. So each weight matrix
and each stage of the computation is a run of rows in one table, which has a list for each column.
The vector in hand is a variable for each column. A product then needs no index arithmetic, and
one set of blocks, whose size grows only with the width, serves every matrix.
"""

from collections.abc import Iterable, Iterator

from scratchgen.scratch.builder import argument, define, mathop, repeat, signature
from scratchgen.scratch.tree import Expression, List, Script, Statements, Variable

EPSILON = 1e-5  # keeps a vector of zeros from being divided by 0
COPIES = 4  # of the weights' rows: the weights, their gradients, and Adam's two averages

WEIGHT_ROWS = Variable("weight rows")
TOKENS = List("tokens")
POSITION, ROW = Variable("position"), Variable("row")
_SCALE, _OVERLAP = Variable("scale"), Variable("overlap")

CLEAR = signature("clear vector")
LOAD = signature("load vector from row %s", "row")
STORE = signature("store vector in row %s", "row")
MULTIPLY = signature("multiply vector by %s", "amount")
ADD_ROW = signature("add %s times row %s", "amount", "row")
ADD_FOUR_ROWS = signature(
    "add" + " +".join([" %s times row %s"] * 4),
    *(f"{name} {n}" for n in range(1, 5) for name in ("amount", "row")),
)
NORMALISE = signature("normalise %s into %s", "input", "output")
NORMALISE_BACKWARD = signature(
    "normalise backward %s from %s into %s keeping %s", "input", "gradient", "result", "share"
)


def total(terms: Iterable[Expression]) -> Expression:
    """Added in halves, so that a long sum does not nest deeply."""
    parts = list(terms)
    half = len(parts) // 2
    return total(parts[:half]) + total(parts[half:]) if half else parts[0]


def each_position(*body: Statements) -> Statements:
    return [POSITION.set(0), repeat(TOKENS.length(), POSITION.change(1), body)]


class Table:
    """A run of rows is known by a variable that holds the number of the row before its first."""

    def __init__(self, width: int, positions: int) -> None:
        self.width = width
        self.positions = positions
        self.columns = [List(f"column {n}") for n in range(1, width + 1)]
        self.vector = [Variable(f"vector {n}") for n in range(1, width + 1)]
        self.weight_rows = 0
        self._weights: dict[str, int] = {}
        self._working: list[str] = []

    def weights(self, name: str, rows: int) -> Variable:
        self._weights[name] = self.weight_rows
        self.weight_rows += rows
        return Variable(name)

    def working(self, name: str) -> Variable:
        """A row for each position of a line."""
        self._working.append(name)
        return Variable(name)

    @property
    def rows(self) -> int:
        return COPIES * self.weight_rows + len(self._working) * self.positions

    @property
    def starts(self) -> dict[str, int]:
        rows = range(COPIES * self.weight_rows, self.rows, self.positions)
        working = dict(zip(self._working, rows, strict=True))
        return {WEIGHT_ROWS.name: self.weight_rows, **self._weights, **working}

    def cells(self) -> Iterator[tuple[Variable, List]]:
        return zip(self.vector, self.columns, strict=True)

    def dot(self, row: Expression) -> Expression:
        return total(part * column.item(row) for part, column in self.cells())

    def scripts(self) -> list[Script]:
        row, amount = argument("row"), argument("amount")
        four = [(argument(f"amount {n}"), argument(f"row {n}")) for n in range(1, 5)]
        return [
            *self._normalising(),
            define(
                LOAD,
                (part.set(column.item(row)) for part, column in self.cells()),
                comment="The 'column' lists are one table, and each of its rows is a vector. "
                "A variable such as 'token embeddings' says where its rows start: add 1 for the "
                "first. The 'vector' variables hold the vector that is being worked on.",
            ),
            define(STORE, (column.replace(row, part) for part, column in self.cells())),
            define(CLEAR, (part.set(0) for part in self.vector)),
            define(MULTIPLY, (part.set(part * amount) for part in self.vector)),
            define(
                ADD_ROW, (part.change(amount * column.item(row)) for part, column in self.cells())
            ),
            # In the official VM a product costs 520 ns a row at a time, and 360 ns in fours.
            define(
                ADD_FOUR_ROWS,
                (
                    part.change(total(times * column.item(at) for times, at in four))
                    for part, column in self.cells()
                ),
                comment="The same as the block above, four rows at once, which is faster.",
            ),
        ]

    def _normalising(self) -> list[Script]:
        squares = total(part * part for part in self.vector)
        measure = [
            LOAD(argument("input") + POSITION),
            _SCALE.set(1 / mathop("sqrt", squares / self.width + EPSILON)),
        ]
        result = argument("result") + POSITION
        return [
            define(
                NORMALISE,
                each_position(measure, MULTIPLY(_SCALE), STORE(argument("output") + POSITION)),
                comment="Scales each position's vector so that the mean of its squares is 1.",
            ),
            define(
                NORMALISE_BACKWARD,
                each_position(
                    measure,
                    ROW.set(argument("gradient") + POSITION),
                    _OVERLAP.set(self.dot(ROW)),
                    MULTIPLY(_OVERLAP * _SCALE * _SCALE * _SCALE / -self.width),
                    ADD_ROW(_SCALE, ROW),
                    ADD_ROW(argument("share"), result),
                    STORE(result),
                ),
                comment="Making the input longer changes nothing, so that part of the gradient "
                "is taken out. Keeping 1 adds to what 'result' holds, and keeping 0 replaces it.",
            ),
        ]

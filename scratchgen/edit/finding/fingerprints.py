"""A term's results on test numbers, by which functions are told apart."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from scratchgen.program.ir import Node, Op
from scratchgen.program.terms import Term
from scratchgen.runtime import operation_rules
from scratchgen.runtime.vm.values import held, imported, text

# None is at a corner of a usual activation, where authors differ over the slope.
XS = (
    0.83, -0.83, 2.63, -3.37, 0.37, -0.41, 1.37, -1.61, 0.061, -0.073, 4.3, -5.1, 1.9, -2.3,
    0.19, -0.23, 7.7, -8.9, 12.7, -14.3, 123.4, -31.7,
)  # fmt: skip
USUAL = 16  # so many of them are short of where people clamp
ROUGHLY = 2e-3  # lets a sigmoid with e = 2.718 pass

Table = tuple[float, ...]

_ON_VALUES = (Op.LESS, Op.GREATER, Op.EQUAL)
_ON_TEXTS = (Op.CONTAINS, Op.LENGTH)


def table_of(term: Term, given: Mapping[Term, Sequence[float]]) -> Table:
    """A result for each row of `given`, or NaN where nothing is stored."""
    rows = len(next(iter(given.values())))
    columns: dict[Term, Sequence[Any]] = dict(given)

    def column(part: Term) -> Sequence[Any]:
        if part not in columns:
            if part.op is Op.CONSTANT:
                columns[part] = [None if part.data is None else imported(part.data)] * rows
            elif part.root is part and (part.place or not part.args):
                columns[part] = [None] * rows
            else:
                operands = zip(*map(column, part.args), strict=True)
                columns[part] = [_result(part, each) for each in operands]
        return columns[part]

    return tuple(
        math.nan if each is None else operation_rules.number(each) for each in column(term)
    )


def _result(term: Term, operands: tuple[Any, ...]) -> Any:
    op = term.op
    if op is Op.IF:
        return (
            None
            if operands[0] is None
            else operands[1 if operation_rules.truth(operands[0]) else 2]
        )
    if None in operands or op is Op.COUNT:
        return None
    if op in (Op.AND, Op.OR, Op.NOT):
        truths = [*map(operation_rules.truth, operands)]
        return held(all(truths) if op is Op.AND else any(truths) == (op is Op.OR))
    if op is Op.JOIN:
        return held("".join(map(text, operands)))
    rule = operation_rules.rule_of(Node(op, (), term.data))
    if op is Op.LETTER:
        return held(rule(operation_rules.number(operands[0]), text(operands[1])))
    cast = held if op in _ON_VALUES else text if op in _ON_TEXTS else operation_rules.number
    return held(rule(*map(cast, operands)))


def close(one: float, other: float, tolerance: float = 1e-9) -> bool:
    return math.isclose(one, other, rel_tol=tolerance, abs_tol=tolerance)


def ratio(table: Sequence[float], other: Sequence[float]) -> float | None:
    """The number, not 0, by which one is roughly a multiple of the other."""
    pairs = list(zip(table[:USUAL], other, strict=False))
    top, bottom = max(pairs, key=lambda pair: abs(pair[1]))
    if not (bottom and top and math.isfinite(factor := top / bottom)):
        return None
    if not all(close(one / factor, each, ROUGHLY) for one, each in pairs):
        return None
    return 1.0 if close(factor, 1.0, ROUGHLY) else float(f"{factor:.12g}")

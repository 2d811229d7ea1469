"""Whether the cases of a piecewise formula leave nothing out, so that the last needs no test."""

import operator
from collections.abc import Sequence

from scratchgen.formula.exact import constant
from scratchgen.formula.expand import expand
from scratchgen.formula.nodes import Node, is_constant, is_op

_TESTS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip


def cover_everything(conditions: Sequence[Node]) -> bool:
    """True only where that is plain: one thing is compared, with numbers or with one other."""
    sides = dict.fromkeys(side for each in conditions for side in _sides(each))
    marks = {side: constant(expand(side)) or 0.0 for side in sides if is_constant(side)}
    unknown = [side for side in sides if side not in marks]
    if len(unknown) == 2 and not marks:
        marks[unknown.pop()] = 0.0
    if len(unknown) != 1 or not marks:
        return False
    # Only the order matters: marks stand at the odd places, and the gaps at the even ones.
    order = sorted(set(marks.values()))
    places = {side: 2 * order.index(value) + 1 for side, value in marks.items()}
    return all(
        any(_holds(each, places | {unknown[0]: place}) for each in conditions)
        for place in range(2 * len(order) + 1)
    )


def _sides(condition: Node) -> list[Node]:
    if is_op(condition, *_TESTS):
        return list(condition.children)
    return [side for each in condition.children for side in _sides(each)]


def _holds(condition: Node, places: dict[Node, int]) -> bool:
    for sign, test in _TESTS.items():
        if is_op(condition, sign):
            return bool(test(*(places[side] for side in condition.children)))
    parts = [_holds(each, places) for each in condition.children]
    if is_op(condition, "not"):
        return not parts[0]
    return all(parts) if is_op(condition, "and") else any(parts)

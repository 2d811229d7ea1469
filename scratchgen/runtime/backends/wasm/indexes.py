"""An index as a sum of terms and a constant, so that neighbouring items share their work."""

from typing import NamedTuple, TypeAlias

from scratchgen.program.ir import Node, Op
from scratchgen.runtime.vm import values

# Terms start below 2**31, and counters are looked at again long before they have been stepped
# 2**31 times. So within these two limits, no sum reaches 2**53 and doubles would give the same.
_LARGEST_OFFSET, _MOST_TERMS = 2**16, 16

Terms: TypeAlias = tuple[tuple[Node, bool], ...]  # each with whether it is added


class Sum(NamedTuple):
    terms: Terms
    offset: int


def as_sum(node: Node) -> Sum:
    """It has the node's value if all its terms are whole numbers."""
    kind = node.op
    if kind is Op.NUMBER:
        return as_sum(node.args[0])
    if kind is Op.CONSTANT:
        amount = values.numeric(node.data)
        if abs(amount) <= _LARGEST_OFFSET and amount.is_integer() and repr(amount) != "-0.0":
            return Sum((), int(amount))
    elif kind is Op.ADD or kind is Op.SUBTRACT:
        (first, start), (second, more) = as_sum(node.args[0]), as_sum(node.args[1])
        if kind is Op.SUBTRACT:
            second, more = tuple((term, not is_added) for term, is_added in second), -more
        if len(first + second) <= _MOST_TERMS and abs(start + more) <= _LARGEST_OFFSET:
            return Sum(first + second, start + more)
    return Sum(((node, True),), 0)


def place_in_list(position: Node) -> Sum:
    (index,) = position.args
    if index.op is Op.CONSTANT and index.data == "last":
        return as_sum(Node(Op.COUNT, (), position.data))
    return as_sum(index)

"""Sums and products of counters in Python's ints, which index a list with no conversion."""

from collections.abc import Mapping
from dataclasses import dataclass

from scratchgen.runtime import values
from scratchgen.runtime.analysis import SUMS_AND_PRODUCTS
from scratchgen.runtime.forms import Code, Ready
from scratchgen.runtime.registry import COUNTERS, Kind
from scratchgen.scratch.tree import Block, Expression, Literal


@dataclass(frozen=True, slots=True)
class Whole:
    """Code that gives Scratch's value as an int, or gives something else, or raises."""

    text: str
    most: int = values.COUNTER_LIMIT
    signed: bool = False
    loses_zero_sign: bool = False  # it may give 0 where Scratch has -0
    counters: tuple[tuple[str, Kind], ...] = ()
    is_literal: bool = False


def whole(node: Expression, lengths: Mapping[str, str]) -> Whole | None:
    """`lengths` names the local that follows a list's length, for each list that has one."""
    match node:
        case Literal(value):
            amount = values.imported(value)
            if isinstance(amount, float) and type(count := values.signed(+amount)) is int:
                return Whole(f"({count})", abs(count), count < 0, is_literal=True)
        case Ready(Code(text, kind)) if kind in COUNTERS:
            return Whole(text, signed=kind is Kind.SIGNED, counters=((text, kind),))
        case Block("data_lengthoflist", {"LIST": Ready(Code(items))}):
            return Whole(lengths.get(items, f"(len({items}) - 1)"))
        case Block(opcode, inputs) if sign := SUMS_AND_PRODUCTS.get(opcode):
            left, right = (whole(each, lengths) for each in inputs.values())
            if left and right:
                return _combined(left, sign, right)
    return None


def _combined(left: Whole, sign: str, right: Whole) -> Whole | None:
    signed = left.signed or right.signed or sign == "-"
    loses_zero_sign = left.loses_zero_sign or right.loses_zero_sign
    most, texts = left.most + right.most, [left.text, right.text]
    if sign == "*":
        most = left.most * right.most
        scales = any(side.is_literal and side.most and not side.signed for side in (left, right))
        loses_zero_sign |= signed and not scales
        # Python would repeat a text. A leading plus makes it raise.
        texts = [side.text if side.is_literal else f"+{side.text}" for side in (left, right)]
    if signed and most >= 2**53:
        return None  # large parts could cancel, and show that doubles had rounded them
    text = f"({texts[0]} {sign} {texts[1]})"
    return Whole(text, most, signed, loses_zero_sign, left.counters + right.counters)

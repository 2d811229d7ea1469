"""What can be read two ways, such as `1/2x`, and the two ways to write it."""

import itertools
import re
from collections.abc import Callable
from typing import Any

from lark import ParseTree

from scratchgen.formula import missing_brackets
from scratchgen.formula.dialects import latex
from scratchgen.formula.nodes import Node
from scratchgen.formula.printer import part_text
from scratchgen.formula.statements import Statement
from scratchgen.support.errors import InputError

_MIXED_NUMBER = re.compile(r"(\d+) +(\d+) */ *(\d+)(?![\d.])")


class AmbiguityChecker:
    def __init__(self, statement: Statement, read: Callable[[ParseTree], Node]) -> None:
        self._statement = statement
        self._node = read

    def refuse_unclear_factors(self, factors: list[Any]) -> None:
        for left, right in itertools.pairwise(factors):
            between = self._statement.text[left.meta.end_pos : right.meta.start_pos]
            if "\n" in between or _first_atom(right).data == "number":
                raise self._missing_sign(left, right)
            if left.data == "binary" and not self._ends_plainly(left, right):
                base, exponent = self._part(left.children[0], "^"), self._part(left.children[2])
                rest = self._part(right)
                power = f"{base}^{exponent}"
                if left.children[2].data not in ("number", "name"):
                    power = self._part(left)
                readings = f"{base}^({exponent}*{rest})", f"({power})*{rest}"
                raise self._two_ways(left, right, *readings)

    def _ends_plainly(self, power: Any, after: ParseTree) -> bool:
        """Whether it is clear that what follows a power is no part of its exponent."""
        exponent = power.children[2].data
        typeset = latex.is_latex(self._statement) and after.data != "name"
        return exponent == "group" or (typeset and exponent in ("number", "name"))

    def _missing_sign(self, left: ParseTree, right: ParseTree) -> InputError:
        start = left.meta.start_pos
        if mixed := _MIXED_NUMBER.match(self._statement.text, start):
            return self._statement.mixed_number(start, mixed.end(), *mixed.groups())
        return self._statement.error(
            right.meta.start_pos, "A sign such as * or + is missing before this."
        )

    def slip(
        self, left: Any, sign: str, right: Any, first: Node, second: Node
    ) -> InputError | None:
        """Both readings of `x^1/2` or `1/1+e^-x`. Brackets anywhere in it settle the matter."""
        if sign == "/":
            power = _last_factor(left)
            is_bare = power.data == "binary" and power.children[2].data != "group"
            if is_bare and missing_brackets.cuts_exponent_short(self._node(power)):
                base, exponent = self._part(power.children[0], "^"), self._part(power.children[2])
                divisor = self._part(right, "^")
                readings = f"{base}^({exponent}/{divisor})", f"({self._part(power)})/{divisor}"
                return self._two_ways(power, right, *readings)
        if sign not in ("+", "-") or left.data != "binary":
            return None
        is_sum = left.children[1] in ("+", "-")
        written, quotient = (left.children[2], first.children[1]) if is_sum else (left, first)
        if written.data != "binary" or written.children[1] != "/":
            return None
        if written.children[2].data == "group":
            return None
        top, bottom = part_text(quotient.children[0], before="/"), self._part(written.children[2])
        if is_sum and missing_brackets.cuts_both_short(first.children[0], quotient, second):
            start, top = left, f"({bottom}{left.children[1]}{top})"
            as_written = f"{bottom}{left.children[1]}({part_text(quotient, before='*')})"
        elif missing_brackets.cuts_divisor_short(quotient, second):
            start, as_written = written, f"({part_text(quotient, before='*')})"
        else:
            return None
        added = sign + self._part(right)
        return self._two_ways(start, right, f"{top}/({bottom}{added})", as_written + added)

    def refuse_run_after_slash(self, left: ParseTree, right: Any) -> None:
        run, sign = right, ""
        while run.data == "unary":
            sign, run = sign + run.children[0], run.children[1]
        if run.data == "run":
            top, first = self._part(left, "/"), sign + self._part(run.children[0], "/")
            rest = "*".join(map(self._part, run.children[1:]))
            raise self._two_ways(left, right, f"{top}/({first}*{rest})", f"({top}/{first})*{rest}")

    def _part(self, tree: Any, before: str = "*") -> str:
        """A part of a suggestion. It is printed, not copied, so that it is sure to read back."""
        return part_text(self._node(tree), before=before)

    def _two_ways(self, start: ParseTree, end: ParseTree, first: str, second: str) -> InputError:
        return self._statement.two_ways(start.meta.start_pos, end.meta.end_pos, first, second)


def _first_atom(tree: Any) -> Any:
    while tree.data in ("binary", "raised", "method"):
        tree = tree.children[0]
    return tree


def _last_factor(tree: Any) -> Any:
    while tree.data in ("run", "unary") or (
        tree.data == "binary" and tree.children[1].type == "TIMES"
    ):
        tree = tree.children[-1]
    return tree

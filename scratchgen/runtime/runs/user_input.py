"""The two little things that users type: a call, as "remoid 2", and a condition, as "epoch>=4"."""

import difflib
import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scratchgen.runtime import operation_rules
from scratchgen.runtime.target import Target, only_owner
from scratchgen.scratch import cast
from scratchgen.scratch.opcodes import ARGUMENT_MARK
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import InputError, unknown

_WORD = re.compile(r""""[^"]*"|'[^']*'|%[snb]|[()]|(?:(?!%[snb])[^\s()])+""")
_SIGNS: dict[str, Callable[[int, int], bool]] = {
    ">=": operator.ge, "≥": operator.ge, "<=": operator.le, "≤": operator.le,
    "!=": operator.ne, "≠": operator.ne, "==": operator.eq, "=": operator.eq,
    ">": operator.gt, "<": operator.lt,
}  # fmt: skip
_MISTYPED_NUMBER = re.compile(r"\s*(-?[\d.]+[,/][\d.]*|−[\d.]+)\s*")
_COMPARISON = re.compile(rf"(.*?[^<>=!])({'|'.join(_SIGNS)})([^<>=]+)", re.DOTALL)


@dataclass(frozen=True)
class Condition:
    name: str
    holds: Callable[[Value], bool]


def read_condition(typed: str) -> Condition:
    if not (match := _COMPARISON.fullmatch(typed.strip())):
        raise InputError(
            f"--until needs a variable, a sign and a value, such as \"epoch>=4\", not '{typed}'."
        )
    test, goal = _SIGNS[match[2]], match[3].strip()
    ordered = test not in (operator.eq, operator.ne)
    amount = cast.parse_number(goal)
    if ordered and amount is None:
        raise InputError(f"--until compares with a number, such as 4 or 0.5, and '{goal}' is not.")

    def holds(value: Value) -> bool:
        # Scratch would order these as text, and find a blank loss less than 0.1.
        if ordered and (
            cast.parse_number(value) is None if isinstance(value, str) else value != value
        ):
            return False
        return test(operation_rules.compare(value, goal if amount is None else amount), 0)

    return Condition(match[1].strip(), holds)


def read_call(typed: str, targets: Sequence[Target]) -> tuple[Target, str, list[Value]]:
    """The block's sprite, proccode and arguments. Of blocks that fit, the wordiest is meant."""
    words = _WORD.findall(typed)
    labels = {
        each: ARGUMENT_MARK.sub("()", each) for target in targets for each in target.custom_blocks
    }
    fits = {each: found for each in labels if (found := _arguments(each, words)) is not None}
    if not fits:
        raise unknown("custom block", typed, labels.values(), verb="that fits")
    proccode = min(
        fits, key=lambda each: (len(fits[each]), not typed.startswith(each.split("%")[0]))
    )
    bare = [each for each in fits[proccode] if each in words]
    for each in bare:
        refuse_mistyped_number(each)
    # "remoid foward" fits `remoid ()`, and would quietly give the value at 0.
    if any(cast.parse_number(str(each)) is None for each in bare):
        others = [label for each, label in labels.items() if each != proccode]
        if near := difflib.get_close_matches(typed, others, n=1, cutoff=0.85):
            raise InputError(
                f"Did you mean '{near[0]}'? To give text to '{labels[proccode]}', put it in quotes."
            )
    owners = [target for target in targets if proccode in target.custom_blocks]
    return only_owner(owners, f"the block '{labels[proccode]}'"), proccode, fits[proccode]


def _arguments(proccode: str, words: list[str]) -> list[Value] | None:
    arguments: list[Value] = []
    for wanted in _WORD.findall(proccode):
        if not words:
            return None
        word, *words = words
        if not ARGUMENT_MARK.fullmatch(wanted):
            if word.lower() != wanted.lower():
                return None
            continue
        if word == "(" and ")" in words:
            end = words.index(")")
            word, words = " ".join(words[:end]), words[end + 1 :]
        if len(word) > 1 and word[0] == word[-1] and word[0] in "\"'":
            word = word[1:-1]
        arguments.append(operation_rules.truth(word) if wanted == "%b" else word)
    return None if words else arguments


def is_mistyped_number(value: Value) -> bool:
    """Scratch would take these for text, which counts as 0."""
    return isinstance(value, str) and bool(_MISTYPED_NUMBER.fullmatch(value))


def refuse_mistyped_number(value: Value) -> None:
    if is_mistyped_number(value):
        raise InputError(f"Scratch does not read '{value}' as a number. Write it as in -0.5.")

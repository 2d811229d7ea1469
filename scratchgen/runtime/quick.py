"""Reporters as bare Python operators, which are right for ordinary values and raise for others.

Scratch turns NaN into 0 between any two blocks. Here NaN is left to spread through the arithmetic,
and is looked for once, at the end.
"""

import math
from collections.abc import Callable

from scratchgen.runtime import values
from scratchgen.runtime.blocks.operators import ten_places
from scratchgen.runtime.forms import Attempt, Code
from scratchgen.runtime.registry import COUNTERS, Kind
from scratchgen.runtime.texts import LONG_TEXT
from scratchgen.scratch import cast
from scratchgen.scratch.tree import Value

# From an attempt and the slots. None leaves the block to the careful way.
Rule = Callable[..., Code | None]

_NUMERIC = (Kind.NUMBER, Kind.WHOLE, Kind.BOOLEAN)
_ROUNDER = 1.5 * 2**52  # doubles of this size are whole numbers
_LOGARITHM = "(log1p({0} - 1.0) if 0.5 < {0} < 1e15 else log({0}))"  # as in `operators`
_FUNCTIONS = {
    "abs": "abs({})",
    "floor": "({} // 1.0)",
    "ceiling": "(-(-{} // 1.0))",
    "sqrt": "sqrt({})",
    "atan": f"(atan({{}}) * 180.0 / {math.pi})",
    "ln": _LOGARITHM,
    "log": f"({_LOGARITHM} / {math.log(10)})",
    "e ^": "exp({})",
    "10 ^": "(10.0 ** {})",
}


def _is_finite_literal(code: Code) -> bool:
    return isinstance(code.literal, float) and math.isfinite(code.literal)


def _arithmetic(sign: str) -> Rule:
    def rule(attempt: Attempt, left: Code, right: Code) -> Code:
        left, right = attempt.operand(left), attempt.operand(right)
        attempt.may_raise |= sign == "/"
        harmless = any(
            _is_finite_literal(side) and (sign in "+-" or side.literal != 0)
            for side in (left, right)
        )
        # Python would add two texts. A leading plus makes it raise.
        guard = "+" if sign == "+" and left.kind is right.kind is Kind.HELD else ""
        text = f"({guard}{left.text} {sign} {right.text})"
        return Code(text, Kind.NUMBER, left.nan or right.nan or not harmless)

    return rule


def _wave(attempt: Attempt, function: str, degrees: Code) -> Code:
    """Rounded to ten places, in arithmetic unless that gives a tie, or a zero with no sign."""
    attempt.may_raise = True
    degrees = attempt.operand(degrees)
    angle = attempt.name(f"{math.pi} * {degrees.text} / 180.0")
    scaled = attempt.name(f"{function}({angle}) * 1e10")
    near = attempt.name(f"{scaled} + {_ROUNDER} - {_ROUNDER}")
    safe = f"{near} and -0.5 < {scaled} - {near} < 0.5"
    text = f"({near} / 1e10 if {safe} else ten_places({function}({angle})))"
    return Code(text, Kind.NUMBER, degrees.nan)


def _mathop(attempt: Attempt, operator: Code, argument: Code) -> Code | None:
    if operator.literal in ("sin", "cos"):
        return _wave(attempt, "sin" if operator.literal == "sin" else "cos", argument)
    if (template := _FUNCTIONS.get(str(operator.literal))) is None:
        return None
    attempt.may_raise = True
    argument = attempt.operand(argument)
    return Code(
        template.format(attempt.name(argument.text)), Kind.NUMBER, argument.nan or "//" in template
    )


def _modulo(attempt: Attempt, left: Code, right: Code) -> Code:
    """Python's differs in the sign of a zero, and where Scratch's test of signs underflows."""
    right = attempt.operand(right)
    top, bottom = attempt.name(attempt.exact(attempt.operand(left))), attempt.exact(right)
    if isinstance(right.literal, float) and 1 <= right.literal < math.inf:
        below = f"({top} % {bottom} or -0.0) if {top} < {right.literal * -1e-280}"
        text = f"{top} % {bottom} if {top} > 0.0 else {below}"
    else:
        bottom = attempt.name(bottom)
        text = f"{top} % {bottom} if {top} > 0.0 < {bottom}"
    return Code(f"({text} else do_modulo({top}, {bottom}))", Kind.NUMBER, nan=True)


def is_huge(literal: Value) -> bool:
    return 1e30 < abs(values.number(literal)) < math.inf


def one_side(attempt: Attempt, code: Code, huge: float) -> Code:
    """`(x mod huge) mod huge`, which is x where x has the sign of `huge`, and else 0."""
    attempt.may_raise = True
    code = attempt.operand(code)
    x, sign = attempt.name(code.text), ">" if huge > 0 else "<"
    kept = f"{x} {sign}= 0.0 and {huge} {sign} {x}"  # faster than a chained comparison
    dropped = f"{huge * -1e-320} {sign} {x} and {x} {sign} {huge * -1e-17}"
    bare = x if code.kind is Kind.NUMBER else f"+{x}"
    return Code(f"({bare} if {kept} else {huge * 0} if {dropped} else 1 / 0)", Kind.NUMBER)


def _round(attempt: Attempt, argument: Code) -> Code:
    name = attempt.name(attempt.operand(argument).text)
    text = f"(({name} + 0.5) // 1.0 if 0.5 <= {name} < 1e15 else do_rounded({name}))"
    attempt.exact(Code(name, Kind.NUMBER, argument.nan))
    return Code(text, Kind.NUMBER)


def _comparand(attempt: Attempt, code: Code, other: Code) -> str:
    if isinstance(code.literal, float):
        amount = values.number(code.literal)
        whole = other.kind in (Kind.WHOLE, *COUNTERS)
        return attempt.source.constant(values.signed(amount) if whole else amount)
    return attempt.exact(code)


def _is_numeric(code: Code) -> bool:
    return code.kind in _NUMERIC or isinstance(code.literal, float)


def _order(sign: str) -> Rule:
    def rule(attempt: Attempt, left: Code, right: Code) -> Code | None:
        if {left.kind, right.kind} & {Kind.TEXT, Kind.WORDS, Kind.ANY}:
            return None
        attempt.may_raise |= not (_is_numeric(left) and _is_numeric(right))
        guard = "" if _is_numeric(left) or _is_numeric(right) else "+"
        first, second = _comparand(attempt, left, right), _comparand(attempt, right, left)
        return Code(f"({guard}{first} {sign} {second})", Kind.BOOLEAN)

    return rule


def _equals(attempt: Attempt, left: Code, right: Code) -> Code | None:
    for word, other in ((left.literal, right), (right.literal, left)):
        if isinstance(word, str) and cast.parse_number(word) is None:
            if word.isascii() and word.lower() == word.upper():  # no number or capital matches it
                text = f"({attempt.exact(other)} == {attempt.source.constant(word)})"
            else:
                folded = attempt.source.constant(cast.fold_case(word))
                text = f"(fold_case({attempt.text(other)}) == {folded})"
            return Code(text, Kind.BOOLEAN)
    if {left.kind, right.kind} & {Kind.TEXT, Kind.ANY}:
        return None
    sides, doubts = [], []
    for side, other in ((left, right), (right, left)):
        text = _comparand(attempt, side, other)
        if not _is_numeric(side):
            text = attempt.name(text)
            doubts.append(f"type({text}) is str")
        sides.append(text)
    text = " == ".join(sides)
    if doubts:
        careful = f"do_equal({attempt.exact(left)}, {attempt.exact(right)})"
        text = f"{careful} if {' or '.join(doubts)} else {text}"
    return Code(f"({text})", Kind.BOOLEAN)


def _logic(word: str) -> Rule:
    return lambda attempt, left, right: Code(
        f"({attempt.truth(left)} {word} {attempt.truth(right)})", Kind.BOOLEAN
    )


def _join(attempt: Attempt, _me: Code, left: Code, right: Code) -> Code:
    name = attempt.name(f"{attempt.text(left)} + {attempt.text(right)}")
    attempt.lines.append(f"if len({name}) > {LONG_TEXT}: me.world.texts.note({name})")
    return Code(name, Kind.TEXT)


def _length(attempt: Attempt, string: Code) -> Code:
    if string.kind is Kind.NUMBER:
        return Code(f"LENGTHS[{attempt.exact(string)}]", Kind.WHOLE)
    return Code(f"len({attempt.text(string)})", Kind.WHOLE)


RULES: dict[str, Rule] = {
    "operator_add": _arithmetic("+"),
    "operator_subtract": _arithmetic("-"),
    "operator_multiply": _arithmetic("*"),
    "operator_divide": _arithmetic("/"),
    "operator_mathop": _mathop,
    "operator_round": _round,
    "operator_mod": _modulo,
    "operator_lt": _order("<"),
    "operator_gt": _order(">"),
    "operator_equals": _equals,
    "operator_and": _logic("and"),
    "operator_or": _logic("or"),
    "operator_not": lambda attempt, operand: Code(f"(not {attempt.truth(operand)})", Kind.BOOLEAN),
    "operator_join": _join,
    "operator_length": _length,
    "data_lengthoflist": lambda _, items: Code(f"(len({items.text}) - 1)", Kind.WHOLE),
}

# The names that these rules use.
NAMES = {
    "LENGTHS": values.Memo(lambda amount: len(values.text(amount))),
    "ten_places": ten_places,
    "fold_case": cast.fold_case,
    **{
        name: getattr(math, name)
        for name in ("atan", "cos", "exp", "floor", "log", "log1p", "sin", "sqrt")
    },
}

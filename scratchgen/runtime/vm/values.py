"""Values as Python holds them in a run, in forms chosen so that its own operators are right.

- A number is a float, and never NaN: that is `NAN`, on which arithmetic raises.
- Text that spells a number, and a boolean, is a `Spelled`: a float that remembers its text.
- Other text is a str of UTF-16 units, on which arithmetic raises.
- A list has a blank item in place 0, so that Scratch's indexes are Python's.

The functions here accept any value, whether or not it is in this held form.
"""

import math
from collections.abc import Callable, Iterable
from typing import TypeAlias, TypeVar

from scratchgen.scratch import cast
from scratchgen.scratch.tree import Value

Items: TypeAlias = list[Value]

_LONGEST_SPELLED = 32  # longer runs of digits are data, to be read letter by letter
_Key = TypeVar("_Key")
_Result = TypeVar("_Result")


class Spelled(float):
    __slots__ = ("text",)
    text: str


class _NotANumber(str):
    __slots__ = ()


class Memo(dict[_Key, _Result]):
    """A function's recent results. A hit costs a third of what a call would."""

    def __init__(self, function: Callable[[_Key], _Result]) -> None:
        self._function = function

    def __missing__(self, key: _Key) -> _Result:
        result = self._function(key)
        if not isinstance(key, str) or len(key) <= _LONGEST_SPELLED:
            if len(self) > 200_000:
                self.clear()
            self[key] = result
        return result


def _spelled(amount: float, spelling: str) -> Spelled:
    value = Spelled(amount)
    value.text = spelling
    return value


def _spell(spelling: str) -> Value:
    amount = cast.parse_number(spelling) if len(spelling) <= _LONGEST_SPELLED else None
    # As a key `NAN` equals the text "NaN", which must not be remembered as the number.
    return str(spelling) if amount is None else _spelled(amount, spelling)


NAN = _NotANumber("NaN")
TRUE, FALSE = _spelled(1, "true"), _spelled(0, "false")
SPELLINGS = Memo(_spell)
_DOUBLES = Memo(cast.to_double)


def held(value: Value) -> Value:
    """In the form for a list or a variable."""
    if type(value) is str:
        return SPELLINGS[value]
    if type(value) is float:
        return value if value == value else NAN
    if type(value) is bool:
        return TRUE if value else FALSE
    return value


def numeric(value: Value) -> float:
    """The number that it is or spells, and otherwise NaN."""
    if type(value) is float:
        return value
    if not isinstance(value, str):
        return value * 1.0
    if len(value) > _LONGEST_SPELLED:
        amount = cast.parse_number(value)
        return math.nan if amount is None else amount
    spelled = SPELLINGS[value]
    return math.nan if isinstance(spelled, str) else +spelled


def text(value: Value) -> str:
    if type(value) is Spelled:
        return value.text
    return "NaN" if value is NAN else cast.to_text(value)


def is_text(value: Value) -> bool:
    return type(value) is str or (
        type(value) is Spelled and value is not TRUE and value is not FALSE
    )


def plain(value: Value) -> Value:
    """As JavaScript would hold it, though text stays in UTF-16 units."""
    if type(value) is not Spelled:
        return math.nan if value is NAN else value
    return value is TRUE if value is TRUE or value is FALSE else value.text


def imported(value: Value) -> Value:
    """A value from a file or from Python, in held form."""
    if isinstance(value, str):
        return SPELLINGS[cast.to_units(str(value))]
    return held(value if isinstance(value, bool) else cast.to_double(value))


def exported(value: Value) -> Value:
    value = plain(value)
    return cast.from_units(value) if isinstance(value, str) else value


def imported_list(items: Iterable[Value]) -> Items:
    converted: Items = [
        item
        if type(item) is float and item == item
        else _DOUBLES[item]  # a million zeros share one float
        if type(item) is int
        else imported(item)
        for item in items
    ]
    converted.insert(0, "")
    return converted


def exported_list(items: Items) -> list[Value]:
    return [item if type(item) is float else exported(item) for item in items[1:]]

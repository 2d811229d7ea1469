"""Values as a running project holds them, in forms chosen so that Python's operators are right.

- A number is a float, and never NaN: that is `NAN`, on which arithmetic raises.
- Text that spells a number, and a boolean, is a `Spelled`: a float that remembers its text.
- Other text is a str of UTF-16 units, on which arithmetic raises.
- A variable that indexes lists (a *counter*) may also hold an int: a negative one only if
  the counter is *signed*.
- A list has a blank item in place 0, so that Scratch's indexes are Python's.

So translated code can try bare Python arithmetic, and turn to the careful functions here and
in `blocks` when that raises. These accept any value, whether or not it is in held form.
"""

import math
from collections.abc import Callable, Iterable
from typing import TypeAlias, TypeVar

from scratchgen.runtime.registry import Kind
from scratchgen.scratch import cast
from scratchgen.scratch.tree import Value
from scratchgen.support.python_limits import collector_paused

Items: TypeAlias = list[Value]

COUNTER_LIMIT = 2**24
_LONGEST_SPELLED = 32  # longer runs of digits are data, to be read letter by letter
_Key = TypeVar("_Key")
_Result = TypeVar("_Result")


class Spelled(float):
    __slots__ = ("text",)
    text: str


class SpelledCount(int):
    """A `Spelled` in a counter."""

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


def _spell_count(spelling: str) -> Value:
    value = SpelledCount(number(spelling))
    value.text = spelling
    return value


NAN = _NotANumber("NaN")
TRUE, FALSE = _spelled(1, "true"), _spelled(0, "false")
SPELLINGS = Memo(_spell)
_COUNT_SPELLINGS = Memo(_spell_count)
_DOUBLES = Memo(cast.to_double)


def held(value: Value) -> Value:
    """Any value, in the form for a list or an ordinary variable."""
    if type(value) is str:
        return SPELLINGS[value]
    if type(value) is float:
        return value if value == value else NAN
    if type(value) is bool:
        return TRUE if value else FALSE
    if type(value) is SpelledCount:
        return SPELLINGS[value.text]
    return float(value) if type(value) is int else value


def counted(value: Value, above: int = 0) -> Value:
    """Any value, in the form for a counter."""
    if type(value) is not float:
        value = held(value)
        if isinstance(value, str) or value is TRUE or value is FALSE:
            return value
    assert isinstance(value, float)
    fits = above < value < COUNTER_LIMIT if value else math.copysign(1, value) > 0
    if fits and value.is_integer():
        return _COUNT_SPELLINGS[value.text] if type(value) is Spelled else int(value)
    return value if value == value else NAN


def signed(value: Value) -> Value:
    return counted(value, -COUNTER_LIMIT)


def form_for(kind: Kind) -> Callable[[Value], Value]:
    """What turns any value into a condition, or into the form for a variable of that kind."""
    forms: dict[Kind, Callable[[Value], Value]]
    forms = {Kind.BOOLEAN: truth, Kind.COUNTER: counted, Kind.SIGNED: signed}
    return forms.get(kind, held)


def number(value: Value) -> float:
    if isinstance(value, str):
        spelled = SPELLINGS[value]
        if not isinstance(spelled, str):
            return +spelled
        return cast.to_number(value) if len(value) > _LONGEST_SPELLED else 0.0
    return value * 1.0 if value == value else 0.0


def text(value: Value) -> str:
    if isinstance(value, Spelled | SpelledCount):
        return value.text
    return "NaN" if value is NAN else cast.to_text(value)


def plain(value: Value) -> Value:
    """As JavaScript would hold it, though text stays in UTF-16 units."""
    if type(value) is float or type(value) is str or type(value) is bool:
        return value
    if value is TRUE or value is FALSE:
        return value is TRUE
    if value is NAN:
        return math.nan
    return float(value) if type(value) is int else text(value)


def truth(value: Value) -> bool:
    return value is TRUE or (value is not FALSE and cast.to_boolean(plain(value)))


def imported(value: Value) -> Value:
    """A value from a file or from Python, in held form."""
    if isinstance(value, str):
        return SPELLINGS[cast.to_units(str(value))]
    return held(value if isinstance(value, bool) else cast.to_double(value))


def exported(value: Value) -> Value:
    value = plain(value)
    return cast.from_units(value) if isinstance(value, str) else value


@collector_paused()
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

"""Bare Python operators that give a rule's result for ordinary values, and raise for all others.

Scratch turns NaN into 0 between any two blocks. Here NaN is left to spread through the arithmetic,
and is looked for once, at the end. Nothing is changed before the last operator has succeeded.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

from scratchgen.program.ir import Node, Op, Operation
from scratchgen.program.kinds import Kinds, kind_of
from scratchgen.program.symbols import Place
from scratchgen.runtime import operation_rules
from scratchgen.runtime.passes.plan import Flow
from scratchgen.runtime.vm import values
from scratchgen.runtime.vm.clock import Clock
from scratchgen.runtime.vm.text_limit import LONG_TEXT
from scratchgen.scratch import cast
from scratchgen.scratch.effects import LIST_LIMIT, Kind
from scratchgen.scratch.tree import Value

MISSES = (ArithmeticError, IndexError, TypeError, ValueError)


@dataclass(eq=False, slots=True)
class Shortcut:
    """`template` has a numbered field for each part, or is a node whose rule takes the parts."""

    template: str | Node
    parts: tuple["Part", ...]
    raises: bool
    nan: bool = False  # a NaN here may be one that Scratch would have turned into 0 on the way


@dataclass(eq=False, slots=True)
class Constant:
    value: object


Part: TypeAlias = Shortcut | Place | Constant

_SIGNS: dict[Operation, str] = {
    Op.ADD: "+", Op.SUBTRACT: "-", Op.MULTIPLY: "*", Op.DIVIDE: "/", Op.LESS: "<", Op.GREATER: ">",
}  # fmt: skip
_FUNCTIONS = {
    "abs": "abs({0})",
    "floor": "({0} // 1.0)",
    "ceiling": "(-(-{0} // 1.0))",
    "sqrt": "sqrt({0})",
}
_AS_THEY_ARE: dict[Operation, str] = {
    Op.AND: "({0} and {1})",
    Op.OR: "({0} or {1})",
    Op.NOT: "(not {0})",
    Op.LENGTH: "(len({0}) * 1.0)",
    Op.TEXT: "({0} if type({0}) is str else text({0}))",
    Op.ROUND: "(({0} + 0.5) // 1.0 if 0.5 <= {0} < 1e15 else rounded({0}))",
    # Python's differs in the sign of a zero, and where Scratch's test of signs underflows.
    Op.MODULO: "({0} % {1} if {0} > 0.0 < {1} else modulo({0}, {1}))",
    Op.LETTER: "({1}[floor({0}) - 1] if {0} >= 1.0 else '')",
}
_LONG_LIST = 1000
_READS = (Op.READ, Op.ITEM)
_ORDINARY = Kind.DOUBLE | Kind.BOOLEAN


def _miss() -> None:
    raise ArithmeticError


def find(clock: Clock, items: values.Items, wanted: Value) -> float:
    if len(items) > _LONG_LIST:  # the next look at the wall clock may be many searches away
        clock.enforce_deadline()
    wanted = values.held(wanted)
    for place, found in enumerate(items[1:], 1):
        are_numbers = isinstance(found, float) and isinstance(wanted, float)
        if found == wanted if are_numbers else operation_rules.equal(found, wanted):
            return float(place)
    return 0.0


# The names that the templates use, but for `find`, which needs a clock.
NAMES: dict[str, Any] = {
    "MISSES": MISSES,
    "miss": _miss,
    "fold_case": cast.fold_case,
    **{name: getattr(math, name) for name in ("floor", "sqrt")},
    **{name: getattr(operation_rules, name) for name in ("equal", "modulo", "number", "rounded")},
    **{name: getattr(values, name) for name in ("FALSE", "SPELLINGS", "TRUE", "held", "text")},
}


class Shortcuts:
    """For one statement. `guesses` only chooses among forms that all give the same result."""

    def __init__(self, guesses: Kinds) -> None:
        self._guesses = guesses
        self._made: dict[tuple[object, ...], Shortcut] = {}
        self.may_draw = False  # a rule could draw a random number, so this must not be tried twice

    def command(self, node: Node) -> Shortcut | None:
        place, args = node.data, node.args
        if node.op is Op.SET:
            return self._make("{0} = {1}", place, self.stored(args[0], place))
        if node.op is Op.APPEND:
            template = f"{{0}}.append({{1}}) if len({{0}}) <= {LIST_LIMIT} else miss()"
            return self._make(template, place, self.stored(args[0]), raises=True)
        if node.op is Op.REPLACE:
            parts = place, self.exact(args[0]), self.stored(args[1])
            return self._make("{0}[{1} or None] = {2}", *parts, raises=True)
        return self._make("del {0}[1:]", place) if node.op is Op.CLEAR else None

    def stored(self, node: Node, place: Place | None = None) -> Part:
        """In held form. Text that is still being put together is not looked at for a number."""
        if node.op is Op.CONSTANT:
            return Constant(values.imported(node.data))
        part, kind = self.exact(node), kind_of(node)
        if kind in Kind.DOUBLE:
            return part
        if kind is Kind.BOOLEAN:
            return self._make("(TRUE if {0} else FALSE)", part)
        if kind is Kind.TEXT:
            return part if place else self._make("SPELLINGS[{0}]", part)
        if node.op is Op.ITEM or (node.op is Op.READ and (place or not self._is_wordy(node))):
            return part
        return self._make("held({0})", part)

    def exact(self, node: Node) -> Part:
        """The value itself: held if it was read, and otherwise a plain float, str or bool."""
        part = self._part(node)
        if isinstance(part, Shortcut) and part.nan:
            return self._make("({0} if {0} == {0} else miss())", part, raises=True)
        if node.op is Op.NUMBER and node.args[0].op in _READS:
            return self._make("(+{0})", part, raises=True)
        return part

    def _part(self, node: Node) -> Part:
        op, args = node.op, node.args
        if op is Op.READ:
            place: Place = node.data
            return place
        if op is Op.CONSTANT:
            is_text = isinstance(node.data, str)
            return Constant(cast.to_units(node.data) if is_text else node.data)
        if (choose := self._CHOOSERS.get(op)) and (part := choose(self, node)):
            return part
        return self._make(
            _AS_THEY_ARE.get(op, node), *map(self.exact, args), raises=op is Op.LETTER
        )

    def _number(self, node: Node) -> Part | None:
        """A value that was read stays as it is: arithmetic on it is right, or raises."""
        (value,) = node.args
        kind = kind_of(value)
        if value.op is Op.READ and self._is_wordy(value):
            return self._make("({0} if type({0}) is float else number({0}))", value.data)
        if value.op in _READS or kind is Kind.DOUBLE:
            return self._part(value)
        return (
            self._make("(1.0 if {0} else 0.0)", self.exact(value)) if kind is Kind.BOOLEAN else None
        )

    def _arithmetic(self, node: Node) -> Part:
        # Python would add two texts. A leading plus makes it raise.
        guard = "+" * (node.op is Op.ADD and all(each.op is Op.NUMBER for each in node.args))
        return self._numeric(f"({guard}{{0}} {_SIGNS[node.op]} {{1}})", node)

    def _function(self, node: Node) -> Part:
        if template := _FUNCTIONS.get(node.data):
            return self._numeric(template, node, nan=node.data in ("floor", "ceiling"))
        return self._may_be_nan(node)

    def _numeric(self, template: str, node: Node, *, nan: bool = False) -> Shortcut:
        parts = [self._part(each) for each in node.args]
        nan |= kind_of(node) is Kind.DOUBLE or any(getattr(each, "nan", False) for each in parts)
        raises = node.op in (Op.DIVIDE, Op.FUNCTION) or any(a.op is Op.NUMBER for a in node.args)
        return self._make(template, *parts, raises=raises, nan=nan)

    def _may_be_nan(self, node: Node) -> Part:
        return self._make(_AS_THEY_ARE.get(node.op, node), *map(self.exact, node.args), nan=True)

    def _order(self, node: Node) -> Part | None:
        if any(map(self._is_wordy, node.args)):
            return None
        are_read = [each.op in _READS and kind_of(each) is Kind.ANY for each in node.args]
        template = f"({'+' * all(are_read)}{{0}} {_SIGNS[node.op]} {{1}})"
        return self._make(template, *map(self._compared, node.args), raises=any(are_read))

    def _equal(self, node: Node) -> Part | None:
        for word, other in (node.args, node.args[::-1]):
            if word.op is Op.CONSTANT and kind_of(word) in Kind.WORD | Kind.BLANK:
                letters = cast.fold_case(cast.to_units(word.data))
                if letters.isascii() and letters == letters.upper():  # only this text matches it
                    return self._make("({0} == {1})", self.exact(other), Constant(letters))
                template = "(fold_case(text({0})) == {1})"
                return self._make(template, self.exact(other), Constant(letters))
        doubts = [
            f"type({{{place}}}) is str"
            for place, each in enumerate(node.args)
            if (self._is_wordy(each) if each.op is Op.CONSTANT else kind_of(each) not in _ORDINARY)
        ]
        if not doubts:
            return self._make("({0} == {1})", *map(self._compared, node.args))
        template = f"(equal({{0}}, {{1}}) if {' or '.join(doubts)} else {{0}} == {{1}})"
        return self._make(template, *map(self._compared, node.args))

    def _compared(self, node: Node) -> Part:
        return self.stored(node) if node.op is Op.CONSTANT else self.exact(node)

    def _position(self, node: Node) -> Part | None:
        (index,) = node.args
        if self._is_wordy(index):
            self.may_draw = True
            return None
        if index.op is Op.CONSTANT:
            amount = cast.to_number(index.data)
            return Constant(int(amount) if 1 <= amount < 2**31 else 0)
        whole = self._make("floor({0})", self._part(index), raises=True)
        return self._make("({0} if {0} > 0 else 0)", whole)

    def _item(self, node: Node) -> Part:
        return self._make("{0}[{1}]", node.data, self._part(node.args[0]), raises=True)

    def _count(self, node: Node) -> Part:
        return self._make("(len({0}) - 1.0)", node.data)

    def _search(self, node: Node) -> Part:
        return self._make("find({0}, {1})", node.data, self.exact(node.args[0]))

    def _join(self, node: Node) -> Part:
        whole = self._make("({0} + {1})", *map(self.exact, node.args))
        return self._make(
            f"({{0}} if len({{0}}) <= {LONG_TEXT} else world.texts.note({{0}}))", whole
        )

    def _is_wordy(self, node: Node) -> bool:
        if node.op is Op.CONSTANT:
            return isinstance(values.imported(node.data), str)
        return Kind.WORD in self._guesses.of(node)

    def _make(
        self, template: str | Node, *parts: Part, raises: bool = False, nan: bool = False
    ) -> Shortcut:
        """Equal shortcuts are one object, so that the printer works each out once."""
        key = (template, *(repr(each.value) if type(each) is Constant else each for each in parts))
        if key not in self._made:
            raises = raises or any(type(each) is Shortcut and each.raises for each in parts)
            self._made[key] = Shortcut(template, parts, raises, nan)
        return self._made[key]

    _CHOOSERS: ClassVar[dict[Operation, Callable[["Shortcuts", Node], Part | None]]] = {
        **dict.fromkeys((Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE), _arithmetic),
        **dict.fromkeys((Op.LESS, Op.GREATER), _order),
        Op.NUMBER: _number,
        Op.FUNCTION: _function,
        Op.MODULO: _may_be_nan,
        Op.EQUAL: _equal,
        Op.POSITION: _position,
        Op.ITEM: _item,
        Op.COUNT: _count,
        Op.FIND: _search,
        Op.JOIN: _join,
    }


def has_shortcut(node: Node) -> bool:
    """A primitive or a draw is always the whole of a value, and must run exactly once."""
    return node.op not in (Flow.PRIMITIVE, Flow.MARK, Flow.IS_MARK, Op.RANDOM)

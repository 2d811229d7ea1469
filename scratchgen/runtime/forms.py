"""Pieces of translated code, and how each is turned into the form that its use needs."""

import re
from collections import Counter
from dataclasses import dataclass

from scratchgen.runtime import values
from scratchgen.runtime.registry import COUNTERS, Kind
from scratchgen.runtime.source import Source
from scratchgen.scratch.tree import Expression, Value

_TEMPORARY = re.compile(r"\bt\d+\b")


@dataclass(slots=True)
class Code:
    """A Python expression that gives the block's value, or raises, or gives NaN if marked so."""

    text: str
    kind: Kind
    nan: bool = False  # a NaN here may be one that Scratch would have turned into 0 on the way
    literal: Value | None = None  # in held form


@dataclass(frozen=True, slots=True)
class Ready(Expression):
    """Code that is already translated, and cannot raise."""

    code: Code


class Attempt:
    """The quick way to work out one statement's values: the lines that come before its result."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.lines: list[str] = []
        self.may_raise = False
        self.counters: dict[str, Kind] = {}  # those used as indexes
        self._names: dict[str, str] = {}

    def name(self, text: str) -> str:
        """A name for the value, which is worked out once however often it is needed."""
        if text.isidentifier():
            return text
        if text not in self._names:
            self._names[text] = self.source.fresh()
            self.lines.append(f"{self._names[text]} = {text}")
        return self._names[text]

    def finish(self, last: str) -> list[str]:
        """All the lines, with each name that is used only once put back where it is used."""
        lines = [*self.lines, last]
        uses = Counter(_TEMPORARY.findall(" ".join(lines)))
        single = {name for name in self._names.values() if uses[name] == 2}
        texts: dict[str, str] = {}
        finished = []
        for line in lines:
            name, _, text = line.partition(" = ")
            if name in single:
                texts[name] = f"({_TEMPORARY.sub(lambda use: texts.get(use[0], use[0]), text)})"
            else:
                finished.append(_TEMPORARY.sub(lambda use: texts.get(use[0], use[0]), line))
        return finished

    def literal(self, value: Value) -> Code:
        value = values.imported(value)
        kind = Kind.WORDS if isinstance(value, str) else Kind.HELD
        return Code(self.source.constant(value), kind, literal=value)

    def exact(self, code: Code) -> str:
        """The value itself, in whatever form it has."""
        if not code.nan:
            return code.text
        name = self.name(code.text)
        if (check := f"if {name} != {name}: raise ArithmeticError") not in self.lines:
            self.lines.append(check)
        self.may_raise = True
        return name

    def operand(self, code: Code) -> Code:
        """For arithmetic: a NUMBER, or something HELD, on which arithmetic is right or raises."""
        if code.literal is not None:
            amount = values.number(code.literal)
            return Code(self.source.constant(amount), Kind.NUMBER, literal=amount)
        match code.kind:
            case Kind.NUMBER:
                return code
            case Kind.HELD:
                self.may_raise = True
                return code
            case Kind.WHOLE | Kind.COUNTER | Kind.SIGNED:
                self.may_raise |= code.kind in COUNTERS
                return Code(f"({code.text} * 1.0)", Kind.NUMBER)
            case Kind.BOOLEAN:
                return Code(f"(1.0 if {code.text} else 0.0)", Kind.NUMBER)
        name = self.name(code.text)
        return Code(f"({name} if type({name}) is float else number({name}))", Kind.NUMBER)

    def truth(self, code: Code) -> str:
        return code.text if code.kind is Kind.BOOLEAN else f"truth({self.exact(code)})"

    def text(self, code: Code) -> str:
        if code.literal is not None:
            return self.source.constant(values.text(code.literal))
        if code.kind is Kind.TEXT:
            return code.text
        name = self.name(self.exact(code))
        return f"({name} if type({name}) is str else text({name}))"

    def form(self, code: Code, wanted: Kind) -> str:
        """The value as a condition, or as a list or a variable of that kind holds it."""
        if wanted is Kind.BOOLEAN:
            return self.truth(code)
        convert = values.form_for(wanted)
        if code.literal is not None:
            return self.source.constant(convert(code.literal))
        text = self.exact(code)
        if wanted is Kind.ANY or wanted is code.kind:
            return text
        match wanted, code.kind:
            case (Kind.COUNTER | Kind.SIGNED, Kind.WHOLE | Kind.COUNTER) | (Kind.WORDS, Kind.TEXT):
                return text
            case Kind.COUNTER | Kind.SIGNED, _:
                return f"{convert.__name__}({text})"
            case _, Kind.NUMBER | Kind.HELD:
                return text
            case _, Kind.WHOLE:
                return f"({text} * 1.0)"
            case _, Kind.COUNTER | Kind.SIGNED:
                return f"({text} * 1.0 if type({text}) is int else held({text}))"
            case _, Kind.BOOLEAN:
                return f"(TRUE if {text} else FALSE)"
            case _, Kind.TEXT:
                return f"SPELLINGS[{text}]"
        return f"held({text})"

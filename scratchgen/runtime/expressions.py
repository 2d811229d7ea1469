"""Reporters to Python. Each is written a quick way, and a careful way for when that raises."""

from dataclasses import dataclass

from scratchgen.errors import RunError
from scratchgen.runtime import values
from scratchgen.runtime.analysis import SUMS_AND_PRODUCTS, place_of
from scratchgen.runtime.forms import CONVERTERS, Attempt, Code
from scratchgen.runtime.program import Place, Routine, describe
from scratchgen.runtime.quick import RULES
from scratchgen.runtime.registry import REPORTERS, Kind
from scratchgen.runtime.source import Source
from scratchgen.scratch.tree import Block, Expression, List, Literal, Message, Variable

_DEEPEST = 24  # Python's parser stops at 200 brackets, so deeper reporters are worked out apart
_BOOLEAN_SLOTS = ("operator_and", "operator_or", "operator_not")


@dataclass(frozen=True, slots=True)
class Ready(Expression):
    """Code that is already translated, and cannot raise."""

    code: Code


@dataclass(frozen=True, slots=True)
class _Whole:
    """Code that gives the exact value as an int, or gives something that is not an int."""

    text: str
    most: int
    signed: bool = False


class Expressions:
    def __init__(self, source: Source, routine: Routine) -> None:
        self.source = source
        self.routine = routine

    def symbol(self, place: Place) -> str:
        return place.symbol if place in self.routine.parameters else self.source.cell(place.symbol)

    def value(self, node: Expression, wanted: Kind = Kind.ANY, into: str | None = None) -> str:
        """Write whatever lines the value needs, and return code for it that cannot raise."""
        node = self.prepare(node)
        attempt = Attempt(self.source)
        if wanted is Kind.COUNTER and (whole := self._whole(node)) and isinstance(node, Block):
            result = self._count(attempt, node, whole)
        else:
            result = attempt.form(self._quick(attempt, node), wanted)
        if not attempt.may_raise:
            self.source.line(*attempt.lines, *([f"{into} = {result}"] if into else []))
            return into or result
        into = into or self.source.fresh()
        careful = f"{into} = {CONVERTERS[wanted]}({self.careful(node)})"
        self.source.attempt([*attempt.lines, f"{into} = {result}"], [*self.mend(attempt), careful])
        return into

    def slot(self, block: Block, name: str) -> Expression:
        if name == "ME":
            return Ready(Code("me", Kind.ANY))
        if name == "LIST" and name not in block.inputs:
            return Ready(Code(self.symbol(self.place(block, name)), Kind.ANY))
        if (content := block.inputs.get(name, block.fields.get(name))) is None:
            empty = name == "CONDITION" or block.opcode in _BOOLEAN_SLOTS
            return Literal(False if empty else "undefined")
        return Literal(content) if isinstance(content, str) else content

    def place(self, block: Block, name: str) -> Place:
        if place := place_of(self.routine, block.fields.get(name)):
            return place
        raise DamagedBlock(block)

    def refuse(self, block: Block) -> None:
        """Stop the run here, if it ever gets here."""
        error = RunError(
            f"Cannot run the block '{describe(block)}', under {self.routine}: "
            "it needs the screen, a device or an extension. Run this part in Scratch."
        )
        self.source.line(f"raise {self.source.constant(error)}")

    def prepare(self, node: Expression, depth: int = 0) -> Expression:
        """Resolve names, and work out beforehand what must not be worked out twice."""
        match node:
            case Literal() | Ready():
                return node
            case Message():
                return Literal(self.routine.sprite.message(node))
            case List():
                return self.prepare(Block("data_listcontents", fields={"LIST": node}))
            case Variable():
                return self._read(self.routine.sprite.place(node))
        assert isinstance(node, Block)
        if node.opcode.startswith("argument_reporter_"):
            place = place_of(self.routine, node)
            return self._read(place) if place else Literal(0.0)
        if (primitive := REPORTERS.get(node.opcode)) is None:
            self.refuse(node)
            return Literal("")
        if depth > _DEEPEST:
            return Ready(Code(self.value(node, Kind.HELD, self.source.fresh()), Kind.HELD))
        inputs = {name: self.prepare(self.slot(node, name), depth + 1) for name in primitive.slots}
        if primitive.changeable or self._may_be_word(inputs.get("INDEX")):  # such as "random"
            arguments = ", ".join([self.value(each) for each in inputs.values()])
            self.source.line(
                f"{(name := self.source.fresh())} = held({primitive.symbol}({arguments}))"
            )
            return Ready(Code(name, Kind.HELD))
        return Block(node.opcode, inputs)

    def careful(self, node: Expression) -> str:
        if isinstance(node, Block):
            arguments = ", ".join([self.careful(each) for each in node.inputs.values()])
            return f"{REPORTERS[node.opcode].symbol}({arguments})"
        return self._quick(Attempt(self.source), node).text

    def index(self, attempt: Attempt, node: Expression) -> str:
        """Code for an index that is not negative. Using it raises unless it is an int."""
        attempt.may_raise = True
        if whole := self._whole(node, attempt):
            if not whole.signed:
                return whole.text
            name = attempt.name(whole.text)
        else:
            code = self._quick(attempt, node)
            if code.kind is Kind.TEXT or code.kind is Kind.WORDS:
                return "None"
            name = attempt.name(f"floor({attempt.operand(code).text})")
        return attempt.name(f"{name} if {name} > 0 else 0")

    def mend(self, attempt: Attempt) -> list[str]:
        """A counter that was once negative is a float, and would make every later use raise."""
        return [f"{symbol} = counted({symbol})" for symbol in attempt.counters]

    def _read(self, place: Place) -> Ready:
        return Ready(Code(self.symbol(place), place.kind))

    def _may_be_word(self, index: Expression | None) -> bool:
        match index:
            case Literal(value):
                return isinstance(values.imported(value), str)
            case Ready(code):
                return code.kind is Kind.WORDS
            case Block(opcode):
                return REPORTERS[opcode].kind in (Kind.TEXT, Kind.ANY)
        return False

    def _quick(self, attempt: Attempt, node: Expression) -> Code:
        if isinstance(node, Ready):
            return node.code
        if isinstance(node, Literal):
            return attempt.literal(node.value)
        assert isinstance(node, Block)
        inputs = node.inputs
        if node.opcode == "data_itemoflist":
            item = f"{self.careful(inputs['LIST'])}[{self.index(attempt, inputs['INDEX'])}]"
            return Code(attempt.name(item), Kind.HELD)
        if node.opcode == "operator_letter_of" and self._whole(inputs["LETTER"]):
            place = attempt.name(self.index(attempt, inputs["LETTER"]))
            letters = attempt.text(self._quick(attempt, inputs["STRING"]))
            return Code(attempt.name(f"{letters}[{place} - 1] if {place} else ''"), Kind.TEXT)
        codes = [self._quick(attempt, each) for each in inputs.values()]
        if (rule := RULES.get(node.opcode)) and (code := rule(attempt, *codes)):
            return code
        primitive = REPORTERS[node.opcode]
        call = f"{primitive.symbol}({', '.join([attempt.exact(code) for code in codes])})"
        return Code(call, primitive.kind, nan=primitive.kind is Kind.NUMBER)

    def _whole(self, node: Expression, attempt: Attempt | None = None) -> _Whole | None:
        """Sums and products of counters, in Python's ints, where those agree with doubles."""
        match node:
            case Literal(value):
                amount = values.imported(value)
                if isinstance(amount, float) and isinstance(count := values.counted(+amount), int):
                    return _Whole(str(count), count)
            case Ready(Code(text, Kind.COUNTER)):
                if attempt:
                    attempt.counters[text] = None
                return _Whole(text, values.COUNTER_LIMIT)
            case Block("data_lengthoflist", inputs):
                return _Whole(f"(len({self.careful(inputs['LIST'])}) - 1)", values.COUNTER_LIMIT)
            case Block(opcode, inputs) if sign := SUMS_AND_PRODUCTS.get(opcode):
                left, right = (self._whole(each, attempt) for each in inputs.values())
                if not (left and right):
                    return None
                most = left.most * right.most if sign == "*" else left.most + right.most
                signed = left.signed or right.signed or sign == "-"
                guard = "+" if sign == "*" else ""  # Python would repeat a text
                if not signed or most < 2**53:
                    return _Whole(f"({guard}{left.text} {sign} {guard}{right.text})", most, signed)
        return None

    def _count(self, attempt: Attempt, node: Block, whole: _Whole) -> str:
        attempt.may_raise = True
        if node.opcode == "operator_add":
            left, right = node.inputs.values()
            if isinstance(left, Ready) and isinstance(right, Literal):
                return whole.text  # small steps never leave the range in which doubles are exact
        name = attempt.name(whole.text)
        # A signed product can be 0 here where Scratch has -0.
        least = "0 < " if whole.signed else ""
        fits = f"type({name}) is int and {least}{name} < {values.COUNTER_LIMIT}"
        return f"{name} if {fits} else counted({self.careful(node)})"


class DamagedBlock(Exception):
    """A block without the variable or list that it works on."""

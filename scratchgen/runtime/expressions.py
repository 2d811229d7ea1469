"""Reporters to Python. Each is written a quick way, and a careful way for when that raises."""

from scratchgen.runtime import values
from scratchgen.runtime.analysis import place_of
from scratchgen.runtime.forms import Attempt, Code, Ready
from scratchgen.runtime.indexes import Whole, whole
from scratchgen.runtime.loops import Reading, reading
from scratchgen.runtime.program import Place, Routine, describe
from scratchgen.runtime.quick import RULES, is_huge, one_side
from scratchgen.runtime.registry import COUNTERS, REPORTERS, Kind
from scratchgen.runtime.source import Source
from scratchgen.scratch.tree import Block, Expression, List, Literal, Message, Variable
from scratchgen.support.errors import RunError

_DEEPEST = 24  # Python's parser stops at 200 brackets, so deeper reporters are worked out apart
_BOOLEAN_SLOTS = ("operator_and", "operator_or", "operator_not")


class Expressions:
    def __init__(self, source: Source, routine: Routine) -> None:
        self.source = source
        self.routine = routine
        self.lengths: dict[str, str] = {}  # locals that follow lists' lengths, in the present loop
        self.readings: dict[Reading | None, str] = {}  # items that the present loop fetches itself

    def symbol(self, place: Place) -> str:
        return place.symbol if place in self.routine.parameters else self.source.cell(place.symbol)

    def value(self, node: Expression, wanted: Kind = Kind.ANY, use: str | None = None) -> str:
        """Write whatever lines the value needs, and return code for it that cannot raise.

        `use` is a statement to write as well, with `{}` for the value. It must not raise.
        """
        node = self.prepare(node)
        attempt = Attempt(self.source)
        if wanted in COUNTERS and isinstance(node, Block) and (sum_ := whole(node, {})):
            result = self._count(attempt, node, sum_, wanted)
        else:
            result = attempt.form(self._quick(attempt, node), wanted)
        if use is None:
            if not attempt.lines and not attempt.may_raise:
                return result
            if wanted is Kind.BOOLEAN:
                result = f"True if {result} else False"  # Python compares fastest before a jump
            use = f"{self.source.fresh()} = {{}}"
        lines = attempt.finish(use.format(result))
        if attempt.may_raise:
            careful = f"{values.form_for(wanted).__name__}({self.careful(node)})"
            self.source.attempt(lines, [*self.mend(attempt), use.format(careful)])
        else:
            self.source.line(*lines)
        return use.partition(" ")[0]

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
        if self.readings and (fetched := self.readings.get(reading(self.routine, node))):
            return Ready(Code(fetched, Kind.HELD))
        if (primitive := REPORTERS.get(node.opcode)) is None:
            self.refuse(node)
            return Literal("")
        if depth > _DEEPEST:
            return Ready(
                Code(self.value(node, Kind.HELD, f"{self.source.fresh()} = {{}}"), Kind.HELD)
            )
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
        if sum_ := whole(node, self.lengths):
            attempt.counters.update(sum_.counters)
            name = attempt.name(sum_.text)
            if not sum_.signed:
                return name
        else:
            code = self._quick(attempt, node)
            if code.kind is Kind.TEXT or code.kind is Kind.WORDS:
                return "None"
            name = attempt.name(f"floor({attempt.operand(code).text})")
        return attempt.name(f"{name} if {name} > 0 else 0")

    def mend(self, attempt: Attempt) -> list[str]:
        """A whole number that came into a counter as a float would make every later use raise."""
        return [
            f"{symbol} = {values.form_for(kind).__name__}({symbol})"
            for symbol, kind in attempt.counters.items()
        ]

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
        if node.opcode == "operator_letter_of" and whole(inputs["LETTER"], {}):
            place = attempt.name(self.index(attempt, inputs["LETTER"]))
            letters = attempt.text(self._quick(attempt, inputs["STRING"]))
            return Code(attempt.name(f"{letters}[{place} - 1] if {place} else ''"), Kind.TEXT)
        match node:
            case Block(
                "operator_mod",
                {
                    "NUM1": Block("operator_mod", {"NUM1": inner, "NUM2": Literal(first)}),
                    "NUM2": Literal(second),
                },
            ) if first == second and is_huge(first):
                return one_side(attempt, self._quick(attempt, inner), values.number(first))
        codes = [self._quick(attempt, each) for each in inputs.values()]
        if (rule := RULES.get(node.opcode)) and (code := rule(attempt, *codes)):
            code.text = attempt.name(code.text) if code.kind is Kind.NUMBER else code.text
            return code
        primitive = REPORTERS[node.opcode]
        call = f"{primitive.symbol}({', '.join([attempt.exact(code) for code in codes])})"
        return Code(call, primitive.kind, nan=primitive.kind is Kind.NUMBER)

    def _count(self, attempt: Attempt, node: Block, sum_: Whole, wanted: Kind) -> str:
        attempt.may_raise = True
        left, right = [*node.inputs.values(), None][:2]
        stepping = node.opcode == "operator_add" and isinstance(left, Ready)
        if stepping and isinstance(right, Literal) and (wanted is Kind.SIGNED or not sum_.signed):
            return sum_.text  # small steps never leave the range in which doubles are exact
        name = attempt.name(sum_.text)
        tests = [f"type({name}) is int", f"{name} < {values.COUNTER_LIMIT}"]
        if sum_.signed:
            tests.append(f"{name} >= {-values.COUNTER_LIMIT if wanted is Kind.SIGNED else 0}")
        if sum_.loses_zero_sign:
            tests.append(name)
        careful = f"{values.form_for(wanted).__name__}({self.careful(node)})"
        return f"{name} if {' and '.join(tests)} else {careful}"


class DamagedBlock(Exception):
    """A block without the variable or list that it works on."""

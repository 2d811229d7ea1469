"""What a stretch of quick code keeps in locals, and how it leaves when a guess fails.

A variable's *view* is the number that it is or spells, and otherwise NaN. That of a variable which
is part of an index is a whole number. Every change is written to memory too, so leaving is free.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from scratchgen.program.calls import reachable
from scratchgen.program.ir import Node, Op
from scratchgen.program.symbols import Place
from scratchgen.runtime.backends.wasm import layout
from scratchgen.runtime.backends.wasm.binary import F64, I32, I64, Locals, f64, i64, load, op, when
from scratchgen.runtime.backends.wasm.indexes import Sum, as_sum, place_in_list
from scratchgen.runtime.backends.wasm.python_subset import Code
from scratchgen.runtime.backends.wasm.rule_printer import RulePrinter
from scratchgen.scratch.effects import Kind

_SPELLS = Kind.NUMERAL | Kind.BOOLEAN
# Adding this leaves a whole number in the low bits, which is quicker than the instruction for it.
_LOW_BITS = f64(1.5 * 2**52) + op("f64.add i64.reinterpret_f64 i64.extend32_s")
_LESS_THE_BLANK = op("i64.extend_i32_u") + i64(1) + op("i64.sub")


class Views:
    """`guess` says what a place probably holds. It only chooses among forms that are all right."""

    def __init__(
        self,
        all_nodes: Iterable[Node],
        rules: RulePrinter,
        locals_: Locals,
        guess: Callable[[Place], Kind],
    ) -> None:
        self.rules, self.guess, self._locals = rules, guess, locals_
        self.depth = 0  # how many labels lie between the code and that of a miss
        self.misses = 0
        self.assigned: set[Place] = set()  # on every way to the code that is being printed
        self._numeric_reads: Counter[Place] = Counter()
        self._needed: dict[Place, None] = {}
        self._lists: dict[Place, None] = {}
        self._indexes: dict[tuple[object, bytes], int] = {}
        self._taken: Counter[bytes] = Counter()
        indexes: list[Place] = []
        sources: defaultdict[Place, list[Place]] = defaultdict(list)
        for node in all_nodes:
            if node.op is Op.READ:
                self._numeric_reads[node.data] += 1
            elif node.op is Op.TEXT and node.args[0].op is Op.READ:
                self._numeric_reads[node.args[0].data] -= 1
            elif node.op is Op.POSITION:
                indexes += _variables(place_in_list(node))
            elif node.op is Op.SET:
                sources[node.data] += _variables(as_sum(node.args[0]))
        self.wholes = set(reachable(indexes, sources.__getitem__))

    def local(self, key: object, type_: bytes) -> int:
        if (key, type_) not in self._indexes:
            self._indexes[key, type_] = self._locals.index(type_, self._taken[type_])
            self._taken[type_] += 1
        return self._indexes[key, type_]

    def miss_if(self, condition: bytes) -> bytes:
        self.misses += 1
        return condition + op("br_if", self.depth)

    def checked(self, double: bytes) -> bytes:
        """It misses on NaN."""
        get = op("local.get", held := self.local("checked", F64))
        is_number = double + op("local.tee", held) + get + op("f64.ge")  # `ne` takes two jumps
        self.misses += 1
        return when(is_number, b"", op("br", self.depth + 1)) + get

    def whole(self, double: bytes) -> bytes:
        """It misses on a fraction, NaN, -0 and anything past 32 bits."""
        held, result = self.local("checked", F64), self.local("whole", I64)
        back = op("local.tee", result) + op("f64.convert_i64_s i64.reinterpret_f64")
        given = op("local.get", held) + op("i64.reinterpret_f64")
        differs = double + op("local.tee", held) + _LOW_BITS + back + given + op("i64.ne")
        return self.miss_if(differs) + op("local.get", result)

    def within_32_bits(self, whole: bytes) -> bytes:
        get = op("local.get", held := self.local("whole", I64))
        return self.miss_if(whole + op("local.tee", held) + get + op("i64.extend32_s i64.ne")) + get

    def spelled(self, value: bytes, kind: Kind) -> bytes:
        """The view of a value of about that kind."""
        if not kind & _SPELLS:
            return value
        return self.rules.library.named("spelled", 0)(Code(value, "Value")).code

    def has_view(self, variable: Place) -> bool:
        return self._numeric_reads[variable] > 0 or variable.holds is Kind.NUMBER

    def get(self, variable: Place) -> bytes:
        if variable not in self.assigned:
            self._needed[variable] = None
        return op("local.get", self._view(variable))

    def set(self, variable: Place) -> bytes:
        self.assigned.add(variable)
        return op("local.set", self._view(variable))

    def length(self, items: Place) -> int:
        """The local that holds it."""
        self._lists[items] = None
        return self.local(items, I64)

    def start(self, items: Place) -> bytes:
        self._lists[items] = None
        return op("local.get", self.local(items, I32))

    def load_list(self, items: Place) -> bytes:
        header = self.rules.memory.address(items)
        length = load(header + layout.COUNT, "i32") + _LESS_THE_BLANK
        start = load(header + layout.ITEMS, "i32") + op("local.set", self.local(items, I32))
        return start + length + op("local.set", self.local(items, I64))

    def load_all(self) -> bytes:
        """What must come before the code that has been printed."""
        code = [self.load_list(items) for items in self._lists]
        for variable in self._needed:
            view = self.spelled(self.rules.read(variable), self.guess(variable))
            code += self.whole(view) if variable in self.wholes else view, self.set(variable)
        return b"".join(code)

    def _view(self, variable: Place) -> int:
        return self.local(variable, I64 if variable in self.wholes else F64)


def _variables(whole: Sum) -> list[Place]:
    return [term.data for term, _ in whole.terms if term.op is Op.READ]

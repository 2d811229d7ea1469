"""Plans as one module, with a function for each region.

A function takes its two frames, and returns how it ended. All that it keeps is in those frames. To
give way it notes there which of its *sites* it has reached, and returns. To resume, it is called
again and skips to that site.
"""

from collections.abc import Callable, Mapping
from itertools import count

from scratchgen.program.ir import Node, Op
from scratchgen.program.symbols import Place
from scratchgen.runtime import operation_rules
from scratchgen.runtime.backends.wasm import layout
from scratchgen.runtime.backends.wasm.binary import (
    I32,
    NO_RESULT,
    Module,
    access,
    f64,
    i32,
    load,
    op,
    store,
    when,
)
from scratchgen.runtime.backends.wasm.call_linking import HostCall, Library
from scratchgen.runtime.backends.wasm.frames import CallFrame
from scratchgen.runtime.backends.wasm.memory import Memory
from scratchgen.runtime.backends.wasm.python_subset import Code, Signature, logic
from scratchgen.runtime.backends.wasm.speculation import ARITHMETIC, Speculation
from scratchgen.runtime.passes.plan import Flow, Invocation, Plan, Region, can_give_way
from scratchgen.scratch.cast import to_units

_VALUES, _NUMBERS = op("local.get", 0), op("local.get", 1)
_SITE, _STATUS, _TURNS = 2, 3, 4  # locals
_AT_SITE = op("local.get", _SITE)  # 0 unless it is on its way back to one
_ARRIVED = i32(0) + op("local.set", _SITE)


def _end(status: int) -> bytes:
    return i32(status) + op("return")


class ModulePrinter:
    """`enter` runs the region whose place among `regions` is in `layout.REGION`."""

    def __init__(
        self, regions: Mapping[Region, Node], memory: Memory, host_calls: list[HostCall]
    ) -> None:
        self.module, self.memory, self._regions = Module(), memory, regions
        self.library = Library(self.module, host_calls, memory.texts.constant)
        self.numbers = {region: number for number, region in enumerate(regions, 1)}
        self.calls = {
            region: op("call", self.module.declare([I32, I32], [I32])) for region in regions
        }
        self.frames = {
            plan: CallFrame(plan) for plan in dict.fromkeys(each.plan for each in regions)
        }

    def to_bytes(self) -> bytes:
        stacks = i32(layout.VALUE_STACK) + i32(layout.NUMBER_STACK)
        choices = []
        for region, body in self._regions.items():
            number = self.numbers[region]
            self.module.define(number, _FunctionPrinter(self, region).function(body))
            run = store(layout.STATUS, stacks + self.calls[region], "i32") + op("return")
            choices.append(when(load(layout.REGION, "i32") + i32(number) + op("i32.eq"), run))
        enter = self.module.declare([], [])
        tops = load(layout.VALUES_TOP, "i32") + load(layout.NUMBERS_TOP, "i32")
        safe_point = tops + self.library.named("reach_safe_point", 0).code
        self.module.define(enter, safe_point + b"".join(choices))
        return self.module.to_bytes(enter)


class _FunctionPrinter:
    def __init__(self, whole: ModulePrinter, region: Region) -> None:
        self._whole, self._library, self._region = whole, whole.library, region
        self._frame = whole.frames[region.plan]
        self._speculation = Speculation(self._read, whole.memory.address)
        self._sites = count(1)
        self._last_site = 0
        self._site_slot = self._frame.sites[region]
        self._tops = b"".join(
            base + i32(size) + op("i32.add")
            for base, size in (
                (_VALUES, self._frame.values_size),
                (_NUMBERS, self._frame.numbers_size),
            )
        )

    def function(self, body: Node) -> bytes:
        if body.op is Flow.LOOP:
            is_outermost = _NUMBERS + i32(layout.NUMBER_STACK) + op("i32.eq")
            number = i32(self._whole.numbers[self._region])
            is_asked = load(layout.LEAVING, "i32") + number + op("i32.eq")
            may_leave = is_outermost + _AT_SITE + op("i32.eqz i32.and")
            turn = when(is_asked, when(may_leave, _end(layout.HANDED_BACK)))
            turn += self._statement(body.args[0])
            code = op("loop") + NO_RESULT + turn + op("br", 0) + op("end")
        else:
            # The collector looks at every value of a frame.
            clearing = (
                _VALUES + f64(0.0) + access("f64.store", offset)
                for offset in self._frame.temporaries
            )
            code = when(_AT_SITE + op("i32.eqz"), b"".join(clearing)) + self._statement(body)
        if self._last_site:
            saved = _NUMBERS + access("i32.load", self._site_slot) + op("local.set", _SITE)
            code = when(load(layout.IS_RESUMING, "i32"), saved) + code
        return code + op("unreachable")

    def _statement(self, node: Node) -> bytes:
        match node:
            case Node(Op.SEQUENCE, statements):
                return self._sequence(statements)
            case Node(Op.SET, (value,), place):
                base, offset = self._slot(place)
                return base + self._value(value).converted("Value") + access("f64.store", offset)
            case Node(Op.IF, (condition, then, otherwise)):
                test, before = self._value(condition).converted("bool"), self._last_site
                first, last_in_first = self._statement(then), self._last_site
                second = self._statement(otherwise)
                if self._last_site > before:
                    test = when(_AT_SITE, _site_is_at_most(last_in_first), test, I32)
                return when(test, first, second)
            case Node(Flow.TIMES, (turns, body)):
                left = self._value(turns).code + op("i32.trunc_sat_f64_s local.set", _TURNS)
                again = op("local.get", _TURNS) + i32(1) + op("i32.sub local.tee", _TURNS)
                turn = self._statement(body) + again + op("br_if", 0)
                return left + op("loop") + NO_RESULT + turn + op("end")
            case Node(Flow.LOOP, _, region):
                return self._loop(node, region)
            case Node(Flow.BREAK):
                return _end(layout.BROKE)
            case Node(Op.RETURN, (value,)):
                result = self._value(value).converted("Value")
                return store(layout.RESULT, result) + _end(layout.RETURNED)
            case Node(Flow.SPEND, (steps,)):
                checkpoint = self._tops + self._library.named("checkpoint", 0).code
                return when(_spent_past(self._value(steps).code, layout.LIMIT), checkpoint)
            case Node(Flow.TURN):
                safe_point = self._tops + self._library.named("reach_safe_point", 0).code
                give_way = when(_spent_past(f64(1.0), layout.HORIZON), safe_point + self._suspend())
                return when(_AT_SITE, _ARRIVED + store(layout.IS_RESUMING, i32(0), "i32"), give_way)
            case Node(Flow.INVOKE, arguments, invocation):
                return self._invoke(invocation, arguments)
        code, type_ = self._value(node)
        return code + op("drop") * (type_ != "None")

    def _sequence(self, statements: tuple[Node, ...]) -> bytes:
        """On its way back to a site, it skips all that comes before."""
        done, plain = [], []
        for statement in statements:
            before = self._last_site
            code = self._statement(statement)
            if self._last_site == before:
                plain.append(code)
                continue
            if plain:
                done.append(when(_AT_SITE + op("i32.eqz"), b"".join(plain)))
            done.append(when(_site_is_at_most(self._last_site), code))
            plain = []
        return b"".join(done + plain)

    def _suspend(self) -> bytes:
        self._last_site = next(self._sites)
        note = _NUMBERS + i32(self._last_site) + access("i32.store", self._site_slot)
        return note + _end(layout.SUSPENDED)

    def _loop(self, loop: Node, region: Region) -> bytes:
        code = _VALUES + _NUMBERS + self._whole.calls[region] + op("local.tee", _STATUS)
        if not (region.plan.gives_way and can_give_way(loop)):
            return when(code, _end(layout.RETURNED))
        is_suspended = op("local.get", _STATUS) + i32(layout.SUSPENDED) + op("i32.eq")
        return _ARRIVED + when(code, when(is_suspended, self._suspend()) + _end(layout.RETURNED))

    def _invoke(self, invocation: Invocation, arguments: tuple[Node, ...]) -> bytes:
        plan, start = invocation.plan, self._frame.values_size
        code = b"".join(
            _VALUES + self._value(each).converted("Value") + access("f64.store", start + 8 * place)
            for place, each in enumerate(arguments)
        )
        call = self._tops + self._whole.calls[plan.region]
        if plan.gives_way:
            code = when(_AT_SITE + op("i32.eqz"), code) + _ARRIVED
            code += when(call + i32(layout.SUSPENDED) + op("i32.eq"), self._suspend())
        else:
            has_room = _NUMBERS + i32(layout.DEEPEST) + op("i32.lt_u")
            code += when(has_room, call + op("drop"), self._call_in_python(plan))
        if invocation.result:
            base, offset = self._slot(invocation.result)
            code += base + load(layout.RESULT) + access("f64.store", offset)
        return code

    def _call_in_python(self, plan: Plan) -> bytes:
        arguments = Code(_VALUES + i32(self._frame.values_size) + op("i32.add"), "int")
        call = self._library.host(plan, Signature(("int",), "Value"))(arguments)
        return store(layout.RESULT, call.code)

    def _value(self, node: Node) -> Code:
        def careful() -> bytes:
            return self._careful(node).code

        if node.op is Op.POSITION and (code := self._speculation.position(node, careful)):
            return Code(code, "int")
        is_cast = node.op is Op.NUMBER and node.args[0].op is not Op.READ
        if (is_cast or node.op in ARITHMETIC) and (code := self._speculation.number(node, careful)):
            return Code(code, "float")
        return self._by_rule(node, self._value)

    def _careful(self, node: Node) -> Code:
        if node.op is Op.POSITION:  # a call is far less to compile
            header = Code(i32(self._whole.memory.address(node.data)), "Items")
            return self._library.named("position", None)(header, self._careful(node.args[0]))
        if node.op is Op.NUMBER:
            return self._library.named("number", None)(self._careful(node.args[0]))
        return self._by_rule(node, self._careful)

    def _read(self, place: Place) -> bytes:
        base, offset = self._slot(place)
        return base + access("f64.load", offset)

    def _by_rule(self, node: Node, operand: Callable[[Node], Code]) -> Code:
        kind = node.op
        if kind is Op.READ:
            return Code(self._read(node.data), "Value")
        if kind is Op.CONSTANT:
            return self._constant(node.data)
        operands = [operand(each) for each in node.args]
        if kind is Op.AND or kind is Op.OR:
            return logic(kind is Op.AND, operands)
        if kind is Op.NOT:
            return Code(operands[0].converted("bool") + op("i32.eqz"), "bool")
        if kind is Op.NUMBER and operands[0].type == "float":
            return self._library.named("not_nan", 0)(*operands)
        if kind is Flow.PRIMITIVE:
            signature = Signature(("Value",) * len(operands), "Value")
            return self._library.host(node.data, signature)(*operands)
        if isinstance(node.data, Place):
            operands.insert(0, Code(i32(self._whole.memory.address(node.data)), "Items"))
        return self._library.rule(operation_rules.rule_of(node))(*operands)

    def _constant(self, value: object) -> Code:
        if isinstance(value, str):
            return Code(i32(self._library.text_at(to_units(value))), "str")
        assert isinstance(value, float | bool)
        return Code(i32(value), "bool") if isinstance(value, bool) else Code(f64(value), "float")

    def _slot(self, place: Place) -> tuple[bytes, int]:
        if not place.is_local:
            return i32(0), self._whole.memory.address(place)
        if place in self._frame.numbers:
            return _NUMBERS, self._frame.numbers[place]
        return _VALUES, self._frame.values[place]


def _site_is_at_most(site: int) -> bytes:
    return _AT_SITE + i32(site) + op("i32.le_u")


def _spent_past(steps: bytes, bound: int) -> bytes:
    spend = store(layout.STEPS, load(layout.STEPS) + steps + op("f64.add"))
    return spend + load(layout.STEPS) + load(bound) + op("f64.gt")

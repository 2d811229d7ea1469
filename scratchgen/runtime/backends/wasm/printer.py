"""Plans as one module, with a function for each region.

A function takes its two frames, and returns how it ended. All that it keeps is in those frames. To
give way it notes there which of its *sites* it has reached, and returns. To resume, it is called
again and skips to that site.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count

from scratchgen.program.ir import Node, Op, assign, nodes
from scratchgen.program.symbols import Place
from scratchgen.runtime.backends.wasm import layout
from scratchgen.runtime.backends.wasm.binary import (
    I32,
    NO_RESULT,
    Locals,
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
from scratchgen.runtime.backends.wasm.python_subset import Code, Signature
from scratchgen.runtime.backends.wasm.rule_printer import (
    NUMBERS,
    VALUES,
    RulePrinter,
    end,
    returning,
)
from scratchgen.runtime.backends.wasm.stretches import (
    MOST_NODES,
    TURNS,
    Stretch,
    next_turn,
    quick_size,
)
from scratchgen.runtime.backends.wasm.views import Views
from scratchgen.runtime.passes.plan import Flow, Invocation, Plan, Region, can_give_way
from scratchgen.scratch.effects import Kind

_SITE, _STATUS = 2, 3  # locals
_AT_SITE = op("local.get", _SITE)  # 0 unless it is on its way back to one
_ARRIVED = i32(0) + op("local.set", _SITE)


class ModulePrinter:
    """`enter` runs the region whose place among `regions` is in `layout.REGION`."""

    def __init__(
        self,
        regions: Mapping[Region, Node],
        memory: Memory,
        host_calls: list[HostCall],
        guess: Callable[[Place], Kind],
    ) -> None:
        self.module, self.memory, self._regions = Module(), memory, regions
        self.guess = guess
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
            printer = _FunctionPrinter(self, region)
            self.module.define(number, printer.function(body), printer.locals.types)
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
        self._rules = RulePrinter(whole.library, whole.memory, self._frame)
        self.locals = Locals()
        self._sites = count(1)
        self._last_site = 0
        self._site_slot = self._frame.sites[region]
        self._tops = b"".join(
            base + i32(size) + op("i32.add")
            for base, size in (
                (VALUES, self._frame.values_size),
                (NUMBERS, self._frame.numbers_size),
            )
        )

    def function(self, body: Node) -> bytes:
        if body.op is Flow.LOOP:
            is_outermost = NUMBERS + i32(layout.NUMBER_STACK) + op("i32.eq")
            number = i32(self._whole.numbers[self._region])
            is_asked = load(layout.LEAVING, "i32") + number + op("i32.eq")
            may_leave = is_outermost + _AT_SITE + op("i32.eqz i32.and")
            turn = when(is_asked, when(may_leave, end(layout.HANDED_BACK)))
            *statements, ending = body.args[0].args
            turn += self._turn(statements, ending)
            code = op("loop") + NO_RESULT + turn + op("br", 0) + op("end")
        else:
            # The collector looks at every value of a frame.
            clearing = (
                VALUES + f64(0.0) + access("f64.store", offset)
                for offset in self._frame.temporaries
            )
            code = when(_AT_SITE + op("i32.eqz"), b"".join(clearing)) + self._statement(body)
        if self._last_site:
            saved = NUMBERS + access("i32.load", self._site_slot) + op("local.set", _SITE)
            code = when(load(layout.IS_RESUMING, "i32"), saved) + code
        return code + op("unreachable")

    def _statement(self, node: Node) -> bytes:
        match node:
            case Node(Op.SEQUENCE, statements):
                return self._sequence(statements)
            case Node(Op.IF, (condition, then, otherwise)):
                test, before = self._rules.value(condition).converted("bool"), self._last_site
                first, last_in_first = self._statement(then), self._last_site
                second = self._statement(otherwise)
                if self._last_site > before:
                    test = when(_AT_SITE, _site_is_at_most(last_in_first), test, I32)
                return when(test, first, second)
            case Node(Flow.TIMES, (turns, body)):
                left = self._rules.count(turns) + op("local.set", TURNS)
                turn = self._whole_turn(body.args, node) or self._statement(body)
                return left + op("loop") + NO_RESULT + turn + next_turn()
            case Node(Flow.LOOP, _, region):
                return self._loop(node, region)
            case Node(Flow.TURN):
                safe_point = self._tops + self._library.named("reach_safe_point", 0).code
                give_way = when(_spent_past(i32(1), layout.HORIZON), safe_point + self._suspend())
                return when(_AT_SITE, _ARRIVED + store(layout.IS_RESUMING, i32(0), "i32"), give_way)
            case Node(Flow.INVOKE, _, invocation):
                return self._invoke(invocation)
        return self._by_rules(node)

    def _by_rules(self, node: Node) -> bytes:
        match node:
            case Node(Flow.BREAK):
                return end(layout.BROKE)
            case Node(Op.RETURN, (value,)):
                return returning(self._rules.compact(value))
            case Node(Flow.SPEND, (steps,)):
                checkpoint = self._tops + self._library.named("checkpoint", None).code
                return when(_spent_past(self._rules.count(steps), layout.LIMIT), checkpoint)
        return self._rules.command(node)

    def _turn(self, statements: Sequence[Node], ending: Node) -> bytes:
        ends_turn = ending.op is Flow.TURN or ending.op is Flow.SPEND
        if ends_turn and (turns := self._whole_turn(statements, ending)):
            return when(_AT_SITE + op("i32.eqz"), turns) + self._statement(ending)
        return self._sequence([*statements, ending])

    def _whole_turn(self, statements: Sequence[Node], ending: Node) -> bytes | None:
        is_one_stretch = sum(map(quick_size, statements)) <= MOST_NODES
        return self._stretch(statements, ending) if is_one_stretch else None

    def _stretch(self, statements: Sequence[Node], ending: Node | None = None) -> bytes:
        found = (node for statement in statements for node in nodes(statement))
        views = Views(found, self._rules, self.locals, self._whole.guess)
        return Stretch(views, self._by_rules).code(statements, ending)

    def _sequence(self, statements: Sequence[Node]) -> bytes:
        """On its way back to a site, it skips all that comes before."""
        done, plain = [], []
        for piece in self._pieces(statements):
            before = self._last_site
            code = self._stretch(piece) if isinstance(piece, list) else self._statement(piece)
            if self._last_site == before:
                plain.append(code)
                continue
            if plain:
                done.append(when(_AT_SITE + op("i32.eqz"), b"".join(plain)))
            done.append(when(_site_is_at_most(self._last_site), code))
            plain = []
        return b"".join(done + plain)

    def _pieces(self, statements: Sequence[Node]) -> Iterator[list[Node] | Node]:
        """Stretches, and the statements between them. Setting a call's arguments is part of one."""
        stretch: list[Node] = []
        total = 0
        for statement in statements:
            given = statement.args if statement.op is Flow.INVOKE else ()
            for node in (*map(assign, self._frame.outgoing, given), statement):
                size = quick_size(node)
                if stretch and total + size > MOST_NODES:
                    yield stretch
                    stretch, total = [], 0
                if size > MOST_NODES:
                    yield node
                else:
                    stretch.append(node)
                    total += size
        if stretch:
            yield stretch

    def _suspend(self) -> bytes:
        self._last_site = next(self._sites)
        note = NUMBERS + i32(self._last_site) + access("i32.store", self._site_slot)
        return note + end(layout.SUSPENDED)

    def _loop(self, loop: Node, region: Region) -> bytes:
        code = VALUES + NUMBERS + self._whole.calls[region] + op("local.tee", _STATUS)
        if not (region.plan.gives_way and can_give_way(loop)):
            return when(code, end(layout.RETURNED))
        is_suspended = op("local.get", _STATUS) + i32(layout.SUSPENDED) + op("i32.eq")
        return _ARRIVED + when(code, when(is_suspended, self._suspend()) + end(layout.RETURNED))

    def _invoke(self, invocation: Invocation) -> bytes:
        plan = invocation.plan
        call = self._tops + self._whole.calls[plan.region]
        if plan.gives_way:
            code = _ARRIVED + when(call + i32(layout.SUSPENDED) + op("i32.eq"), self._suspend())
        else:
            has_room = NUMBERS + i32(layout.DEEPEST) + op("i32.lt_u")
            code = when(has_room, call + op("drop"), self._call_in_python(plan))
        if invocation.result:
            code += self._rules.write(invocation.result, load(layout.RESULT))
        return code

    def _call_in_python(self, plan: Plan) -> bytes:
        arguments = Code(VALUES + i32(self._frame.values_size) + op("i32.add"), "int")
        call = self._library.host(plan, Signature(("int",), "Value"))(arguments)
        return store(layout.RESULT, call.code)


def _site_is_at_most(site: int) -> bytes:
    return _AT_SITE + i32(site) + op("i32.le_u")


def _spent_past(steps: bytes, bound: int) -> bytes:
    spend = store(layout.STEPS, load(layout.STEPS, "i32") + steps + op("i32.add"), "i32")
    return spend + load(layout.STEPS, "i32") + load(bound, "i32") + op("i32.gt_s")

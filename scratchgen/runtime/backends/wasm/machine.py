"""Runs regions in WebAssembly, and answers what they ask of Python."""

import struct
from collections.abc import Callable, Generator, Mapping
from typing import Any, TypeAlias
from weakref import WeakMethod

from scratchgen.program.ir import Node
from scratchgen.program.symbols import Place
from scratchgen.runtime import operation_rules
from scratchgen.runtime.backends.wasm import layout
from scratchgen.runtime.backends.wasm.call_linking import HostCall
from scratchgen.runtime.backends.wasm.engines import Engine
from scratchgen.runtime.backends.wasm.host_calls import HostFunction
from scratchgen.runtime.backends.wasm.interrupts import Interrupts
from scratchgen.runtime.backends.wasm.memory import Memory
from scratchgen.runtime.backends.wasm.printer import ModulePrinter
from scratchgen.runtime.backends.wasm.units import DICE, CellAddresses, Unit
from scratchgen.runtime.passes.plan import Plan, Primitive, Region, RegionExit
from scratchgen.runtime.vm import values
from scratchgen.runtime.vm.actor import Actor
from scratchgen.runtime.vm.text_limit import LONGEST_TEXT, runaway_text
from scratchgen.runtime.vm.world import World
from scratchgen.scratch.effects import Kind
from scratchgen.scratch.tree import Value

STEPS_BETWEEN_CHECKS = 500_000  # for Ctrl-C and the deadline: a few milliseconds
_CALLS_BETWEEN_CHECKS = 64
_ENTRY = struct.Struct("<9i")  # from `layout.STEPS` to `layout.NUMBERS_TOP`
_DOUBLE, _INT, _TIMES = struct.Struct("<d"), struct.Struct("<i"), struct.Struct("<3i")

Ending: TypeAlias = tuple[RegionExit, Any]
CallInPython: TypeAlias = Callable[[Actor, Plan, list[Value]], Value]


class Machine:
    def __init__(self, engine: Engine, world: World, call_in_python: CallInPython) -> None:
        self.steps_run = 0.0
        self.interrupts = Interrupts()
        self._world, self._clock, self._call_in_python = world, world.clock, call_in_python
        # Each place that a script names, a flag for each, the count of blocks and the dice.
        most_places = 2 * sum(len(actor.sprite.places) for actor in world.originals) + 2
        self._memory = Memory(engine, world.texts, most_places)
        self._read, self._write = engine.read, engine.write
        self._write(layout.DICE, _INT.pack(self._memory.address(DICE)))
        self._host_calls: list[HostCall] = []
        self._is_free = False  # whether the running unit need not give way at each turn
        self._calls_answered = 0
        self._first_step = 0.0  # from which `layout.STEPS` counts
        self._settled = 0.0, 0  # the steps and the bytes moved that units have been told of
        self._running: tuple[Unit, Actor, CellAddresses]

    def compile(self, regions: Mapping[Region, Node], guess: Callable[[Place], Kind]) -> list[Unit]:
        printer = ModulePrinter(regions, self._memory, self._host_calls, guess)
        # The engine's tables hold the callback, and must not keep this machine alive for ever.
        answer = WeakMethod(self._answer)
        enter = self._memory.engine.load(printer.to_bytes(), lambda: answer()())  # type: ignore[misc]
        return [
            Unit(region, body, printer.numbers[region], printer.frames[region.plan], enter)
            for region, body in regions.items()
        ]

    def run(self, unit: Unit, actor: Actor, counter: Value, *arguments: Value) -> Ending:
        frames = _first_frames(unit, counter, arguments)
        return self._ending(unit, self._enter(unit, actor, *frames, is_resuming=False))

    def run_giving_way(
        self, unit: Unit, actor: Actor, counter: Value, *arguments: Value
    ) -> Generator[None, None, Ending]:
        if unit.gives_way and not self._is_unseen(unit):  # it would be back after one turn
            unit.account.refused()
            return RegionExit.HANDED_BACK, counter
        frames = _first_frames(unit, counter, arguments)
        status = self._enter(unit, actor, *frames, is_resuming=False)
        while status == layout.SUSPENDED:
            values_top, numbers_top = struct.unpack("<2i", self._read(layout.VALUES_TOP, 8))
            kept = self._values(layout.VALUE_STACK, (values_top - layout.VALUE_STACK) // 8)
            numbers = self._read(layout.NUMBER_STACK, numbers_top - layout.NUMBER_STACK)
            yield
            status = self._enter(unit, actor, kept, numbers, is_resuming=True)
        return self._ending(unit, status)

    def _enter(
        self, unit: Unit, actor: Actor, kept: list[Value], numbers: bytes, *, is_resuming: bool
    ) -> int:
        memory, clock = self._memory, self._clock
        binding = unit.binding(actor, memory, self._world.dice.ahead)
        self._running = unit, actor, binding
        # What is awaited may have been written before this entry, so the first turn gives way.
        self._is_free = self._is_unseen(unit) and (is_resuming or not clock.awaited)
        self._settled = clock.steps.cell_contents, memory.bytes_moved + memory.texts.bytes_moved
        self.interrupts.hold()
        try:
            self._send(binding)
            if kept:
                self._write(layout.VALUE_STACK, memory.texts.encoded(kept))
            self._write(layout.NUMBER_STACK, numbers)
            leaving = unit.number if is_resuming and unit.account.is_losing else 0
            tops = layout.VALUE_STACK + 8 * len(kept), layout.NUMBER_STACK
            entry = *self._times(), unit.number, is_resuming, leaving, 0, *tops
            self._write(layout.STEPS, _ENTRY.pack(*entry))
            try:
                unit.enter()
            finally:
                self._fetch_steps()
                memory.fetch_variables(binding.written)
                self._settle(crossings=1)
        finally:
            self.interrupts.release()
        return self._int(layout.STATUS)

    def _ending(self, unit: Unit, status: int) -> Ending:
        if self._clock.steps.cell_contents > self._clock.limit.cell_contents:
            self._clock.checkpoint()
        if status == layout.RETURNED:
            return RegionExit.RETURNED, self._values(layout.RESULT, 1)[0]
        if status == layout.BROKE or not (counter := unit.region.counter):
            return RegionExit.BROKE if status == layout.BROKE else RegionExit.HANDED_BACK, None
        left = self._values(layout.NUMBER_STACK + unit.frame.numbers[counter], 1)[0]
        return RegionExit.HANDED_BACK, left

    def _is_unseen(self, unit: Unit) -> bool:
        return self._clock.alone_until >= 0 and unit.writes.isdisjoint(self._clock.awaited)

    def _send(self, binding: CellAddresses) -> None:
        self._memory.send_variables(binding.variables)
        self._memory.send_lists(binding.lists)

    def _times(self) -> tuple[int, int, int]:
        steps = self._first_step = self._clock.steps.cell_contents
        limit = min(self._clock.last_step - steps, STEPS_BETWEEN_CHECKS)
        horizon = min(self._clock.alone_until - steps, limit) if self._is_free else -1
        return 0, int(max(limit, -1)), int(max(horizon, -1))

    def _fetch_steps(self) -> None:
        self._clock.steps.cell_contents = self._first_step + self._int(layout.STEPS)

    def _settle(self, crossings: int = 0) -> None:
        """Tell the running unit what it has saved and cost since it was last told."""
        memory, (steps, moved) = self._memory, self._settled
        self._settled = (
            self._clock.steps.cell_contents,
            memory.bytes_moved + memory.texts.bytes_moved,
        )
        steps, moved = self._settled[0] - steps, self._settled[1] - moved
        self.steps_run += steps
        self._running[0].account.settle(steps, crossings, self._calls_answered, moved)
        self._calls_answered = 0

    def _answer(self) -> None:
        what, (types, _) = self._host_calls[self._int(layout.REQUEST)]
        operands = [self._operand(layout.OPERANDS + 8 * n, type_) for n, type_ in enumerate(types)]
        if isinstance(what, HostFunction):
            getattr(self, what.name)(*operands)
            return
        if isinstance(what, Primitive):
            answer = self._run_primitive(what, operands)
        elif isinstance(what, Plan):
            answer = self._run_plan(what, *operands)
        else:
            assert callable(what)
            answer = what(*[self._world] * ("world" in operation_rules.parameters(what)), *operands)
        if isinstance(answer, str | float | bool):
            # A text's address is the low half of its value.
            self._write(layout.OPERANDS, self._memory.texts.encoded([_as_result(answer)]))
        self._calls_answered += 1
        if self._calls_answered >= _CALLS_BETWEEN_CHECKS:
            self._check()

    def _run_primitive(self, primitive: Primitive, operands: list[Value]) -> Any:
        _, actor, binding = self._running
        self._fetch_steps()
        if needs_data := primitive.needs_data:
            self._memory.fetch_variables(binding.written)
        context = [self._world if name == "world" else actor for name in primitive.context]
        answer = primitive.function(*context, *operands)
        if needs_data:
            self._send(binding)
        if self._clock.alone_until < 0:
            self._write(layout.HORIZON, _INT.pack(-1))
        return answer

    def _run_plan(self, plan: Plan, frame: int) -> Value:
        """For a call that is too deep for WebAssembly's stack."""
        _, actor, binding = self._running
        self._fetch_steps()
        self._memory.fetch_variables(binding.written)
        self._settle(crossings=1)
        self.interrupts.release()
        try:
            return self._call_in_python(actor, plan, self._values(frame, len(plan.parameters)))
        finally:
            self.interrupts.hold()
            self._send(binding)
            self._settled = self._clock.steps.cell_contents, self._settled[1]
            self._write(layout.STEPS, _TIMES.pack(*self._times()))

    def _check(self) -> None:
        self._fetch_steps()
        self.interrupts.deliver()
        self._clock.enforce_limits()
        self._settle()
        if (unit := self._running[0]).account.is_losing:
            self._write(layout.LEAVING, _INT.pack(unit.number))
            self._write(layout.LIMIT, _INT.pack(-1) * 2)  # a quick loop looks only at these

    def _operand(self, at: int, type_: str) -> Any:
        if type_ == "float":
            return _DOUBLE.unpack(self._read(at, 8))[0]
        if type_ == "Value":
            (double,) = _DOUBLE.unpack(self._read(at, 8))
            return double if double == double else self._memory.texts.text(self._int(at))
        if type_ == "str":
            return values.text(self._memory.texts.text(self._int(at)))
        return self._memory.list_at(self._int(at)) if type_ == "Items" else self._int(at)

    def _int(self, at: int) -> int:
        return int.from_bytes(self._read(at, 4), "little")

    def _values(self, at: int, count: int) -> list[Value]:
        return self._memory.texts.decoded(self._read(at, 8 * count))

    # The methods below are those that `host_calls` names.

    def checkpoint(self) -> None:
        self._check()
        self._write(layout.STEPS, _TIMES.pack(*self._times()))

    def more_room_for_text(self, size: int) -> None:
        self._memory.texts.more_room(size)

    def more_room_in_list(self, header: int) -> None:
        self._memory.enlarge(header)

    def begin_collection(self) -> None:
        self._memory.texts.begin_collection()

    def end_collection(self) -> None:
        self._memory.texts.end_collection(self._memory.forget_addresses())

    def refill_dice(self) -> None:
        self._world.dice.refill()
        self._memory.send_lists(self._running[2].lists)

    def refuse_long_text(self) -> None:
        raise runaway_text(LONGEST_TEXT)


def _as_result(answer: Value) -> Value:
    return values.NAN if answer != answer else answer


def _first_frames(
    unit: Unit, counter: Value | None, arguments: tuple[Value, ...]
) -> tuple[list[Value], bytes]:
    frame, place = unit.frame, unit.region.counter
    kept: list[Value] = [*arguments, *[0.0] * len(frame.temporaries)]
    return kept, bytes(frame.numbers[place]) + _DOUBLE.pack(counter) if place else b""

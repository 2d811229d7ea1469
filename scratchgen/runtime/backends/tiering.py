"""Decides when regions move from Python to WebAssembly, and when one moves back.

It counts steps and never reads a clock. Both back ends give the same results.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

from scratchgen.program import Program
from scratchgen.program.kinds import Kinds, kind_of_value
from scratchgen.program.symbols import Place
from scratchgen.runtime.backends.python.linker import Linker
from scratchgen.runtime.passes.plan import Plan, work_per_step
from scratchgen.runtime.vm import values
from scratchgen.runtime.vm.actor import Actor
from scratchgen.runtime.vm.world import World
from scratchgen.scratch.effects import Kind
from scratchgen.scratch.tree import Value
from scratchgen.support.python_limits import collector_paused

if TYPE_CHECKING:  # a short run never imports the WebAssembly back end
    from scratchgen.runtime.backends.wasm.machine import Machine
    from scratchgen.runtime.backends.wasm.units import Unit

# Python runs about half as long as compiling would take, counted in nodes of plans.
_WARM_UP, _WARM_UP_PER_NODE = 2_500_000, 500
_SAMPLES = 16
_FIRST_REST = 200_000  # steps, for a region that was not worth its crossings. Each rest doubles.


class Tiering:
    """With `eager`, all that can run in WebAssembly does so at once, and stays there."""

    def __init__(
        self,
        program: Program,
        world: World,
        linker: Linker,
        flows: Callable[[], Kinds],
        *,
        eager: bool,
    ) -> None:
        self.eager, self._flows = eager, flows
        self._program, self._world, self._linker = program, world, linker
        self._machine: Machine | None = None
        self._units: list[Unit] = []
        self._resting: dict[Unit, float] = {}  # until this step
        self._rests: dict[Unit, float] = {}
        self._plans_done = 0  # how many of the linker's
        self._python_steps_then = 0.0
        self._due = 0, 0.0  # for this many plans, after this many more steps in Python
        self._is_paused = False

    @property
    def steps_in_wasm(self) -> float:
        return self._machine.steps_run if self._machine else 0.0

    def review(self) -> None:
        if self._is_paused:
            return
        steps, count = self._world.clock.steps.cell_contents, len(self._linker.compiled)
        for unit in [unit for unit, until in self._resting.items() if until < steps]:
            del self._resting[unit]
            unit.account.reopen()
            self._claim(unit)
        if count > self._plans_done:
            if self._due[0] != count:
                pending = [node for plan in self._pending() for node in plan.nodes]
                self._due = (
                    count,
                    (_WARM_UP + _WARM_UP_PER_NODE * len(pending)) / work_per_step(pending),
                )
            if self.eager or steps - self.steps_in_wasm - self._python_steps_then > self._due[1]:
                self._compile()
                self._plans_done, self._python_steps_then = count, steps - self.steps_in_wasm

    def end_run(self) -> None:
        if self._machine:
            self._machine.interrupts.uninstall()

    def _pending(self) -> list[Plan]:
        return list(self._linker.compiled)[self._plans_done :]

    @collector_paused()
    def _compile(self) -> None:
        from scratchgen.runtime.backends.wasm.eligibility import native_regions
        from scratchgen.runtime.backends.wasm.engines import available_engine
        from scratchgen.runtime.backends.wasm.machine import Machine

        regions, worthwhile = native_regions(
            self._pending(), self._program.calls, choosy=not self.eager
        )
        if not worthwhile or not (engine := available_engine()):
            return
        self._machine = self._machine or Machine(engine(), self._world, self._call_in_python)
        known = {unit.region for unit in self._units}
        for unit in self._machine.compile(regions, cache(self._guess)):
            if unit.region in worthwhile and unit.region not in known:
                self._units.append(unit)
                unit.on_losing = partial(self._rest, unit)
                self._claim(unit)

    def _guess(self, place: Place) -> Kind:
        """What scripts can put there, and a sample of what is there now."""
        kind = self._flows().held_by(place)
        for actor in self._world.originals:
            if cell := actor.cells.get(place):
                held = cell.cell_contents
                for value in held[1 :: len(held) // _SAMPLES + 1] if place.is_list else [held]:
                    kind |= kind_of_value(values.plain(value))
        return kind

    def _claim(self, unit: "Unit") -> None:
        assert self._machine
        run = self._machine.run_giving_way if unit.region.plan.gives_way else self._machine.run
        unit.region.entry.cell_contents = partial(run, unit)

    def _rest(self, unit: "Unit") -> None:
        if self.eager:
            unit.account.reopen()
        elif unit not in self._resting:
            rest = self._rests[unit] = 2 * self._rests.get(unit, _FIRST_REST / 2)
            self._resting[unit] = self._world.clock.steps.cell_contents + rest
            unit.region.entry.cell_contents = None

    def _call_in_python(self, actor: Actor, plan: Plan, arguments: list[Value]) -> Value:
        """WebAssembly is in the middle of a call, so nothing may enter it until this one ends."""
        self._is_paused = True
        for unit in self._units:
            unit.region.entry.cell_contents = None
        try:
            result: Value = self._linker.function(actor, plan)(*arguments)
            return result
        finally:
            self._is_paused = False
            for unit in self._units:
                if unit not in self._resting:
                    self._claim(unit)

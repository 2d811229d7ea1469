"""Prints each plan when it is first needed, and binds it to one sprite's variables."""

from collections.abc import Callable
from functools import partial
from types import CellType, FunctionType
from typing import Any, TypeAlias

from scratchgen.program.calls import reachable
from scratchgen.program.symbols import Place
from scratchgen.runtime.backends.python import shortcuts
from scratchgen.runtime.backends.python.printer import Printer
from scratchgen.runtime.backends.python.source import Compiled
from scratchgen.runtime.passes.plan import Plan, Region
from scratchgen.runtime.vm.actor import Actor
from scratchgen.runtime.vm.world import World
from scratchgen.support.python_limits import collector_paused

MakePrinter: TypeAlias = Callable[[Plan, dict[str, Any]], Printer]

_BUILTINS = {each.__name__: each for each in (abs, float, int, len, str, type)}


class Linker:
    def __init__(self, world: World, printer: MakePrinter) -> None:
        self.compiled: dict[Plan, Compiled] = {}
        self._world, self._printer = world, printer
        self._namespace: dict[str, Any] = {"__builtins__": _BUILTINS, **shortcuts.NAMES}
        self._namespace["find"] = partial(shortcuts.find, world.clock)

    def function(self, actor: Actor, plan: Plan) -> Callable[..., Any]:
        if plan not in actor.bindings:
            with collector_paused():
                self._link(actor, plan)
        function: Callable[..., Any] = actor.bindings[plan].cell_contents
        return function

    def _link(self, actor: Actor, first: Plan) -> None:
        """Bind a plan and all that it can call, so that a call in Scratch is one in Python."""
        clock = self._world.clock

        def unbound_callees(plan: Plan) -> list[Plan]:
            if plan not in self.compiled:
                clock.enforce_limits()  # a huge project can time out while being translated
                self.compiled[plan] = self._printer(plan, self._namespace).function()
            return [each for each in plan.callees if each not in actor.bindings]

        fresh = {plan: CellType() for plan in reachable([first], unbound_callees)}
        known: dict[object, CellType] = {
            "world": CellType(self._world),
            "me": CellType(actor),
            "steps": clock.steps,
            "limit": clock.limit,
            "horizon": clock.horizon,
        }

        def cell(thing: object) -> CellType:
            if isinstance(thing, Place):
                return actor.cell(thing)
            if isinstance(thing, Plan):
                return fresh.get(thing) or actor.bindings[thing]
            return thing.entry if isinstance(thing, Region) else known[thing]

        for plan, holder in fresh.items():
            code, free = self.compiled[plan]
            holder.cell_contents = FunctionType(code, self._namespace, closure=(*map(cell, free),))
        actor.bindings.update(fresh.items())

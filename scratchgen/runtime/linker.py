"""Translates each script when it is first needed, and binds it to one sprite's variables."""

from collections.abc import Callable
from types import CellType, CodeType, FunctionType
from typing import Any

from scratchgen.runtime import blocks, quick, values
from scratchgen.runtime.actor import Actor
from scratchgen.runtime.clock import SHORT_TURNS, turns
from scratchgen.runtime.expressions import DamagedBlock
from scratchgen.runtime.loops import along
from scratchgen.runtime.probes import Probes
from scratchgen.runtime.program import Routine
from scratchgen.runtime.registry import COMMANDS, REPORTERS, Kind
from scratchgen.runtime.statements import Part, translate
from scratchgen.runtime.threads import Pause, Running
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import InputError

_NAMES = {
    "__builtins__": {
        each.__name__: each for each in (ArithmeticError, abs, float, int, len, range, str, type)
    },
    "MISSES": (ArithmeticError, IndexError, TypeError, ValueError),
    "Pause": Pause,
    "FullList": blocks.lists.FullList,
    "SHORT_TURNS": SHORT_TURNS,
    "along": along,
    "turns": turns,
    **quick.NAMES,
    **{name: getattr(values, name) for name in ("FALSE", "SPELLINGS", "TRUE", "number", "text")},
    **{form.__name__: form for form in map(values.form_for, Kind)},
    **{each.symbol: each.function for each in (*REPORTERS.values(), *COMMANDS.values())},
}


class Linker:
    def __init__(self, probes: Probes) -> None:
        self.probes = probes
        self._namespace: dict[str, Any] = dict(_NAMES)
        self._translated: dict[str, tuple[CodeType, list[Part]]] = {}

    def function(self, actor: Actor, part: Part) -> Callable[..., Any]:
        if part.symbol not in actor.functions:
            self._link(actor, part)
        function: Callable[..., Any] = actor.functions[part.symbol].cell_contents
        return function

    def launch(self, actor: Actor, routine: Routine, *arguments: Value) -> Running:
        """The script, ready to take its first turn."""
        part = Part.called(routine)
        result = self.function(actor, part)(*arguments)
        if part.gives_way:
            yield result, -1 if part.warp else routine.number, 0

    def _link(self, actor: Actor, first: Part) -> None:
        """Bind a part and all that it can call, so that a call in Scratch is one in Python."""
        fresh: dict[str, CellType] = {}
        pending = [first]
        while pending:
            part = pending.pop()
            if part.symbol not in fresh and part.symbol not in actor.functions:
                actor.world.clock.spend(0)  # a huge project can time out while being translated
                fresh[part.symbol] = CellType()
                pending.extend(self._translate(part)[1])
        world, clock = actor.world, actor.world.clock
        shared = {
            "me": CellType(actor),
            "steps": clock.steps,
            "limit": clock.limit,
            "horizon": clock.horizon,
            "blocks": world.blocks,
        }
        scopes = (actor.cells, world.stage.cells, shared, fresh, actor.functions)
        for symbol, cell in fresh.items():
            code = self._translated[symbol][0]
            closure = tuple(
                next(scope[name] for scope in scopes if name in scope) for name in code.co_freevars
            )
            cell.cell_contents = FunctionType(code, self._namespace, closure=closure)
        actor.functions.update(fresh)

    def _translate(self, part: Part) -> tuple[CodeType, list[Part]]:
        if part.symbol not in self._translated:
            try:
                self._translated[part.symbol] = translate(part, self._namespace, self.probes)
            except DamagedBlock as error:
                raise InputError(
                    f"A block under {part.routine} is damaged: it names no variable or list."
                ) from error
        return self._translated[part.symbol]

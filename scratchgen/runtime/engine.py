"""Runs a project's scripts, frame after frame."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from types import CellType
from typing import Any

from scratchgen.program import Program
from scratchgen.program.kinds import Kinds
from scratchgen.program.symbols import Place, Routine
from scratchgen.runtime.backends.python.fast_printer import FastPrinter
from scratchgen.runtime.backends.python.linker import Linker, MakePrinter
from scratchgen.runtime.backends.tiering import Tiering
from scratchgen.runtime.idleness import Idleness
from scratchgen.runtime.passes.observe import BLOCKS_RUN, Probes
from scratchgen.runtime.passes.plan import Plan
from scratchgen.runtime.passes.planner import Planner
from scratchgen.runtime.vm.actor import Actor
from scratchgen.runtime.vm.threads import RECURSION_LIMIT, Running, StopScript, Thread
from scratchgen.runtime.vm.world import World
from scratchgen.scratch.effects import Kind
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import RunError
from scratchgen.support.python_limits import RecursionRoom

_TIMER_HAT = ("event_whengreaterthan", "TIMER")


class Engine:
    def __init__(
        self,
        program: Program,
        seed: int,
        probes: Probes,
        printer: MakePrinter | None,
        native: bool | None,
    ) -> None:
        self.program = program
        self.probes = probes  # a run may change these; each setting gets plans of its own
        self.world = World(program.sprites, seed, self._launch)
        self.world.stage.cells[BLOCKS_RUN] = CellType(0.0)
        self._linker = Linker(self.world, printer or self._fast_printer)
        self.tiering = Tiering(
            program, self.world, self._linker, lambda: self._guesses, eager=bool(native)
        )
        if printer is None and native is not False:
            self.world.clock.review = self.tiering.review
        self._planners: dict[Probes, Planner] = {}
        self._flags: dict[Place, Place] = {}
        self._is_prepared = False
        self._is_timed = False

    def prepare(self) -> None:
        """Read the scripts, the first time that any is needed."""
        if not self._is_prepared:
            self.program.effects  # noqa: B018 - reading them declares the missing variables
            self.world.stage.declare_places()
            self._is_prepared = True

    def unread_flag(self, place: Place) -> Place:
        """For `Probes.given`. It is the same in every run, so that plans can be used again."""
        flag = self._flags.setdefault(place, Place("unread", holds=Kind.NUMBER))
        self.world.stage.cells.setdefault(flag, CellType()).cell_contents = 1.0
        return flag

    def running(self) -> "_Running":
        return _Running(self)

    def end_run(self) -> None:
        self.tiering.end_run()
        self.world.scheduler.forget_all()
        self.world.key, self._is_timed = None, False

    def click_green_flag(self) -> None:
        world = self.world
        world.stop_all()
        world.answer = ""
        world.clock.timer_began = world.clock.frames
        for actor in world.layers:
            actor.past_threshold.clear()
        world.start_hats("event_whenflagclicked")
        self._is_timed = any(_TIMER_HAT in sprite.hats for sprite in self.program.sprites)

    def start_call(self, actor: Actor, routine: Routine, arguments: list[Value]) -> Thread:
        running = self._launch(actor, routine, *arguments)
        return self.world.scheduler.start(Thread(actor, (actor, routine), running))

    def call(self, actor: Actor, routine: Routine, arguments: list[Value]) -> bool:
        """Run a custom block to its end. False if it waits for what will never happen."""
        with self.running():
            if (plan := self._planner.plan(routine)).gives_way:
                return self.run_frames(until=self.start_call(actor, routine, arguments))
            with suppress(StopScript):
                self._function(actor, plan)(*arguments)
            return True

    def run_frames(self, *, until: Thread | None = None, only_work: bool = False) -> bool:
        """Run until no script is left. False if some are, but none of them can ever go on.

        With `only_work`, it also ends once the scripts that are left do nothing but pass the time.
        """
        world, scheduler, clock = self.world, self.world.scheduler, self.world.clock
        world.stopped, timed = False, self._is_timed
        idleness = Idleness(self.program, world) if only_work else None
        if timed:
            self._start_timer_hats()
        while True:
            moved = scheduler.run_frame(until)
            was_pressed, world.key = world.key is not None, None
            # Scratch tests these hats before it moves the clock.
            due = timed and not world.stopped and self._start_timer_hats()
            clock.next_frame(0 if moved or timed else scheduler.next_waking())
            clock.checkpoint()
            moved = moved or was_pressed or scheduler.expects_change
            if until and not scheduler.is_listed(until):
                return True
            if not scheduler.threads and (world.stopped or not (timed and (moved or due))):
                return True
            if not (moved or due):
                return False
            if idleness and idleness.has_come():
                return False

    def _start_timer_hats(self) -> bool:
        """Start those whose time has come. True if any has started, or is still to."""
        world, due = self.world, False
        for actor in reversed(world.layers):
            for routine in actor.sprite.hats.get(_TIMER_HAT, ()):
                if world.scheduler.is_running((actor, routine)):
                    continue
                plan = self._planner.threshold(routine)
                threshold = math.inf if plan.gives_way else self._function(actor, plan)()
                if world.clock.timer <= threshold:
                    actor.past_threshold.discard(routine)
                    due |= threshold < math.inf
                elif routine not in actor.past_threshold:
                    actor.past_threshold.add(routine)
                    world.start(actor, routine)
                    due = True
        return due

    def _launch(self, actor: Actor, routine: Routine, *arguments: Value) -> Running:
        """The script, ready to take its first turn."""
        plan = self._planner.plan(routine)
        result = self._function(actor, plan)(*arguments)
        if plan.gives_way:
            yield result, plan.call_number, 0

    def _function(self, actor: Actor, plan: Plan) -> Callable[..., Any]:
        function = self._linker.function(actor, plan)
        if self.tiering.eager:
            self.tiering.review()
        return function

    @property
    def _planner(self) -> Planner:
        if self.probes not in self._planners:
            self._planners[self.probes] = Planner(self.program, self.probes)
        return self._planners[self.probes]

    def _fast_printer(self, plan: Plan, namespace: dict[str, Any]) -> FastPrinter:
        return FastPrinter(plan, namespace, self._guesses)

    @cached_property
    def _guesses(self) -> Kinds:
        """People can put anything into a variable, so these are only good for choosing forms."""
        return Kinds(self.program.bodies, lambda _: Kind.NUMBER)


class _Running(RecursionRoom):
    """Gives custom blocks room to recurse, and leaves no script running afterwards."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(RECURSION_LIMIT)
        self._engine = engine

    def __exit__(self, kind: object = None, *_: object) -> None:
        super().__exit__()
        self._engine.end_run()
        if kind is RecursionError:
            raise RunError(
                f"A custom block called itself {RECURSION_LIMIT:,} times without ending. "
                "Look for recursion that never stops."
            ) from None

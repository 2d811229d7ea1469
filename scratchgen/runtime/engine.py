"""Runs a project's scripts, frame after frame."""

import math
from contextlib import suppress

from scratchgen.runtime.actor import Actor
from scratchgen.runtime.analysis import analyse
from scratchgen.runtime.linker import Linker
from scratchgen.runtime.probes import Probes
from scratchgen.runtime.program import Routine, Sprite
from scratchgen.runtime.statements import Part
from scratchgen.runtime.threads import RECURSION_LIMIT, StopScript, Thread
from scratchgen.runtime.values import form_for
from scratchgen.runtime.world import World
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import RunError
from scratchgen.support.python_limits import RecursionRoom, collector_paused

_TIMER_HAT = ("event_whengreaterthan", "TIMER")


class Engine:
    def __init__(self, sprites: list[Sprite], seed: int, probes: Probes) -> None:
        self.linker = Linker(probes)
        self.world = World(sprites, seed, lambda actor, routine: self.linker.launch(actor, routine))
        self._sprites = sprites
        self._analysed = False

    def prepare(self) -> None:
        """Read the scripts, the first time that any is needed."""
        if not self._analysed:
            with collector_paused():
                analyse(self._sprites)
            self.world.stage.declare_places()
            # A counter that no script sets would otherwise miss the quick path at every use.
            for actor in self.world.originals:
                for place in actor.sprite.places:
                    if not place.is_list:
                        cell = actor.cell(place)
                        cell.cell_contents = form_for(place.kind)(cell.cell_contents)
            self._analysed = True

    def use(self, probes: Probes) -> None:
        if probes != self.linker.probes:
            self.linker = Linker(probes)
            for actor in self.world.layers:
                actor.functions = {}

    def green_flag(self) -> bool:
        """Run until no script is left. False if some are, but none of them can ever go on."""
        world = self.world
        world.stop_all()
        world.answer = ""
        world.clock.timer_began = world.clock.frames
        for actor in world.layers:
            actor.past_threshold.clear()
        world.start_hats("event_whenflagclicked")
        timed = any(_TIMER_HAT in sprite.hats for sprite in self._sprites)
        with _Running(self):
            return self._frames(timed=timed)

    def call(self, actor: Actor, routine: Routine, arguments: list[Value], whole: bool) -> bool:
        """Run a custom block to its end and, if `whole`, the scripts that it starts to theirs."""
        part = Part.called(routine)
        with _Running(self):
            if not (whole or part.gives_way):
                with suppress(StopScript):
                    self.linker.function(actor, part)(*arguments)
                return True
            running = self.linker.launch(actor, routine, *arguments)
            thread = self.world.scheduler.start(Thread(actor, (actor, routine), running))
            return self._frames(until=None if whole else thread)

    def _frames(self, *, timed: bool = False, until: Thread | None = None) -> bool:
        world, scheduler = self.world, self.world.scheduler
        world.stopped = False
        while True:
            due = timed and self._start_timer_hats()
            moved = scheduler.run_frame(until)
            idle = not (moved or timed)
            world.clock.next_frame(scheduler.next_waking() if idle else 0)
            moved = moved or scheduler.expects_change
            world.clock.spend(0)
            if until and not scheduler.is_listed(until):
                return True
            if not scheduler.threads and (world.stopped or not (timed and (moved or due))):
                return True
            if not (moved or due):
                return False

    def _start_timer_hats(self) -> bool:
        """Start those whose time has come, and tell whether any other's is still to come."""
        world, due = self.world, False
        for actor in reversed(world.layers):
            for routine in actor.sprite.hats.get(_TIMER_HAT, ()):
                if world.scheduler.is_running((actor, routine)):
                    continue
                threshold = self.linker.function(actor, Part(routine, True, is_hat_value=True))()
                if world.clock.timer <= threshold:
                    actor.past_threshold.discard(routine)
                    due |= threshold < math.inf
                elif routine not in actor.past_threshold:
                    actor.past_threshold.add(routine)
                    world.start(actor, routine)
        return due


class _Running(RecursionRoom):
    """Gives custom blocks room to recurse, and leaves no script running afterwards."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(RECURSION_LIMIT)
        self._scheduler = engine.world.scheduler

    def __exit__(self, kind: object = None, *_: object) -> None:
        super().__exit__()
        self._scheduler.forget_all()
        if kind is RecursionError:
            raise RunError(
                f"A custom block called itself {RECURSION_LIMIT:,} times without ending. "
                "Look for recursion that never stops."
            ) from None

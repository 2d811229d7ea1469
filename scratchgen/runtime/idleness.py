"""When the next key, message or call is due, in a project whose scripts never all end."""

from functools import cache

from scratchgen.program import Program
from scratchgen.program.ir import TRUE, Node, Op, nodes
from scratchgen.program.symbols import Routine
from scratchgen.runtime.vm.threads import Pause, Thread
from scratchgen.runtime.vm.world import World
from scratchgen.scratch.effects import State

# In simulated seconds.
_PATIENCE = 10.0  # with an animation
_LAST_START = 300.0  # scripts that still begin after this may be starting each other for ever

_HELD_UP = (Pause.CONDITION, Pause.CHANGEABLE, Pause.INPUT)


class Idleness:
    """Make one as the waiting begins, and ask it after each frame."""

    def __init__(self, program: Program, world: World) -> None:
        self._program, self._effects = program, program.effects
        self._scheduler, self._clock = world.scheduler, world.clock
        self._began = world.clock.seconds
        self._early: set[Thread] = set()
        self._has_end, self._only_copies = cache(self._find_end), cache(self._find_copying)

    def has_come(self) -> bool:
        waited, threads = self._clock.seconds - self._began, self._scheduler.threads
        if waited <= _PATIENCE:
            return False
        if waited <= _LAST_START or not self._early:
            self._early = set(threads)
        if any(self._matters(each) and self._will_end(each) for each in threads):
            return False
        routines = [thread.key[1] for thread in self._scheduler.working]
        return not any(
            self._effects.of_routine(each).writes and not self._only_copies(each)
            for each in routines
        )

    def _matters(self, thread: Thread) -> bool:
        effects = self._effects.of_routine(thread.key[1])
        return thread in self._early and bool(effects.writes or State.SCRIPTS in effects.changes)

    def _will_end(self, thread: Thread) -> bool:
        awaited = filter(self._scheduler.is_live, thread.waits_for)
        is_free = not thread.done and thread.pause not in _HELD_UP
        return is_free and self._has_end(thread.key[1]) and all(map(self._will_end, awaited))

    def _find_end(self, routine: Routine) -> bool:
        bodies = (self._program.bodies[each] for each in self._program.calls.reachable(routine))
        return all(self._counts(n) for body in bodies for n in nodes(body) if n.op is Op.WHILE)

    def _counts(self, loop: Node) -> bool:
        """Whether it moves on by itself what its condition looks at."""
        condition, body = map(self._effects.of, loop.args)
        moved = condition.reads if State.SCRIPTS in body.changes else condition.reads & body.writes
        if loop.block and loop.block.opcode == "control_for_each":
            return True
        return bool(moved) and State.INPUT not in body.senses

    def _find_copying(self, routine: Routine) -> bool:
        """Whether it is a `forever` that reads nothing that it writes, as to show the timer."""
        *before, last = self._program.bodies[routine].args
        if last.op is not Op.WHILE or last.args[0] != TRUE:
            return False
        loop = self._effects.of(last)
        is_there = not any(self._effects.of(each).takes_turns for each in before)
        return is_there and not loop.reads & loop.writes

"""When the next key, message or call is due, in a project whose scripts never all end."""

from functools import cache

from scratchgen.program import Program
from scratchgen.program.calls import reachable
from scratchgen.program.ir import TRUE, Node, Op, nodes
from scratchgen.program.symbols import Routine
from scratchgen.runtime.vm.threads import Pause, Thread
from scratchgen.runtime.vm.world import World
from scratchgen.scratch.effects import State

# In simulated seconds.
_PATIENCE = 10.0  # with an animation
_LAST_START = 300.0  # scripts that still begin after this may be starting each other for ever
_INTERRUPTED = (
    "A loop was working until it was told to stop, so it was given ten simulated seconds. To "
    "choose how long it works, use --until."
)

_HELD_UP = (Pause.CONDITION, Pause.CHANGEABLE, Pause.INPUT)


class Idleness:
    """Make one as the waiting begins, and ask it after each frame."""

    def __init__(self, program: Program, world: World) -> None:
        self._program, self._effects = program, program.effects
        self._scheduler, self._clock = world.scheduler, world.clock
        self._began = world.clock.seconds
        self._early: set[Thread] = set()
        self._has_end, self._main_loop = cache(self._find_end), cache(self._find_main_loop)
        self._world, self._loop_effects = world, cache(self._effects.of)

    def has_come(self) -> bool:
        waited, threads = self._clock.seconds - self._began, self._scheduler.threads
        if waited <= _PATIENCE:
            return False
        if waited <= _LAST_START or not self._early:
            self._early = set(threads)
        watchers = self._world.key_watchers
        excused = reachable(watchers.looking_for(_PATIENCE), lambda thread: thread.waits_for)
        if any(self._matters(e) and self._will_end(e) for e in threads if e not in excused):
            return False
        busy = [each for each in self._scheduler.working if self._is_work(each.key[1])]
        if not all(each in excused or self._is_endless(each) for each in busy):
            return False
        if busy or any(
            e.pause not in _HELD_UP and self._matters(e) for e in watchers.looking_for(0)
        ):
            self._world.note(_INTERRUPTED)
        return True

    def _is_work(self, routine: Routine) -> bool:
        """A `forever` that reads nothing that it writes only copies, as to show the timer."""
        loop, effects = self._main_loop(routine), self._effects.of_routine(routine)
        if loop and loop.args[0] == TRUE:
            inside = self._loop_effects(loop)
            return bool(inside.reads & inside.writes)
        return bool(effects.writes)

    def _is_endless(self, thread: Thread) -> bool:
        """Whether it is in a loop that nothing can end, but for a script that is yet to start."""
        if not (loop := self._main_loop(thread.key[1])):
            return False
        others = (e for e in self._scheduler.threads if e is not thread and e.pause != Pause.INPUT)
        effects = [self._loop_effects(loop), *(self._effects.of_routine(e.key[1]) for e in others)]
        test = self._loop_effects(loop.args[0])
        may_end = any(State.SCRIPTS in e.changes or e.writes & test.reads for e in effects)
        return not (may_end or test.senses or any(e.op is Op.RETURN for e in nodes(loop)))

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

    def _find_main_loop(self, routine: Routine) -> Node | None:
        """A loop with no count that it goes straight to, with nothing slow before."""
        for each in self._program.bodies[routine].args:
            if self._effects.of(each).takes_turns:
                if each.op is Op.CALL and not self._program.calls.is_recursive(each.data):
                    return self._find_main_loop(each.data)
                return each if each.op is Op.WHILE else None
        return None

"""A project with its IR and its analyses, each worked out when it is first asked for."""

from functools import cached_property

from scratchgen.program.calls import Calls
from scratchgen.program.effects import EffectAnalysis
from scratchgen.program.ir import Node
from scratchgen.program.liveness import Liveness
from scratchgen.program.lowering import DamagedBlock, Lowering
from scratchgen.program.symbols import Routine, read_sprites
from scratchgen.scratch.sb3.archive import Archive
from scratchgen.scratch.sb3.decode import NESTING_LIMIT
from scratchgen.support.errors import InputError
from scratchgen.support.python_limits import RecursionRoom, collector_paused

TREE_DEPTH = 20 * NESTING_LIMIT  # Python frames that a walk down the deepest script may need


class Program:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.sprites = read_sprites(archive)  # the Stage first

    @cached_property
    def bodies(self) -> dict[Routine, Node]:
        """Every script that starts with a hat or a definition. This declares missing variables."""
        with RecursionRoom(TREE_DEPTH), collector_paused():
            return {each: _lower(each) for sprite in self.sprites for each in sprite.routines}

    @cached_property
    def calls(self) -> Calls:
        return Calls(self.bodies)

    @cached_property
    def effects(self) -> EffectAnalysis:
        return EffectAnalysis(self.sprites, self.bodies, self.calls)

    @cached_property
    def liveness(self) -> Liveness:
        with RecursionRoom(TREE_DEPTH):
            return Liveness(self.bodies, self.calls, self.effects)


def _lower(routine: Routine) -> Node:
    try:
        return Lowering(routine).stack(routine.script.body)
    except DamagedBlock as error:
        raise InputError(
            f"A block under {routine} is damaged: it names no variable or list."
        ) from error

"""A project's whole state between two runs, to go back to."""

from copy import copy

from scratchgen.runtime.vm.actor import copied
from scratchgen.runtime.vm.world import World

_SHARED = ("layers", "answer", "counter", "tempo", "monitors")


class Snapshot:
    def __init__(self, world: World) -> None:
        self._world = world
        self._shared = {name: copy(getattr(world, name)) for name in _SHARED}
        self._actors = [(actor, actor.contents(), copy(actor.pose)) for actor in world.layers]
        self._dice, self._time = world.dice.state, world.clock.state

    def restore(self) -> None:
        """It can be restored any number of times."""
        world = self._world
        for name, value in self._shared.items():
            setattr(world, name, copy(value))
        for actor, contents, pose in self._actors:
            actor.pose = copy(pose)
            for place, content in contents.items():
                actor.cells[place].cell_contents = copied(place, content)
        world.dice.state, world.clock.state = self._dice, self._time

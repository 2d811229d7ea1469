"""What is known about a `repeat` that only computes, and so can skip checks on each turn."""

from collections import Counter

from scratchgen.runtime.analysis import place_of
from scratchgen.runtime.program import Place, Routine
from scratchgen.scratch.tree import Block, Stack, walk

# One of these can take long, so a loop that has one looks at the time limit on every turn.
_SEARCHES = ("data_itemnumoflist", "data_listcontainsitem", "operator_contains")
_COMPUTING = ("data_", "operator_", "argument_", "control_if")
_RESIZING = ("data_deleteoflist", "data_deletealloflist", "data_insertatlist")


class LoopBody:
    def __init__(self, routine: Routine, body: Stack) -> None:
        self._routine = routine
        self._blocks = [node for node in walk(body) if isinstance(node, Block)]

    @property
    def only_computes(self) -> bool:
        """It has no loop, call, wait or stop, so its turns can be paid for at the start."""
        opcodes = {block.opcode for block in self._blocks}
        return all(each.startswith(_COMPUTING) and each not in _SEARCHES for each in opcodes)

    def growing(self) -> dict[Place, int]:
        """The lists that it only ever lengthens, with the most that one turn adds."""
        resized = self._lists(*_RESIZING)
        added = self._lists("data_addtolist")
        return {place: most for place, most in added.items() if place not in resized}

    def measures(self, place: Place) -> bool:
        return place in self._lists("data_lengthoflist")

    def _lists(self, *opcodes: str) -> Counter[Place]:
        named = (block.fields.get("LIST") for block in self._blocks if block.opcode in opcodes)
        return Counter(filter(None, (place_of(self._routine, each) for each in named)))

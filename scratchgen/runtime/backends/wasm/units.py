"""A compiled region: what it needs sent, and whether running it has been worth the crossings."""

from collections.abc import Callable
from functools import cached_property
from types import CellType
from typing import NamedTuple

from scratchgen.program.calls import reachable
from scratchgen.program.effects import WRITING
from scratchgen.program.ir import Node, nodes
from scratchgen.program.symbols import Place
from scratchgen.runtime.backends.wasm.frames import CallFrame
from scratchgen.runtime.backends.wasm.memory import Memory
from scratchgen.runtime.passes.plan import Region, can_give_way, invoked, work_per_step
from scratchgen.runtime.vm.actor import Actor

DICE = Place("dice", is_list=True)  # stands for `Dice.ahead`

# Costs, in the time that Python takes for one node of a plan. No clock is read, so that a run
# always crosses at the same places.
_CROSSING, _HOST_CALL, _REFUSAL, _ITEM_MOVED = 2_000, 500, 30, 2
_MOST_CREDIT = 100_000


class Account:
    def __init__(self, work_per_step: float, on_losing: Callable[[], None]) -> None:
        self._work_per_step, self._on_losing = work_per_step, on_losing
        self._balance: float = _MOST_CREDIT / 4

    @property
    def is_losing(self) -> bool:
        return self._balance < 0

    def settle(self, steps: float, crossings: int, host_calls: int, moved: int) -> None:
        cost = crossings * _CROSSING + host_calls * _HOST_CALL + moved * _ITEM_MOVED
        self._change(steps * self._work_per_step - cost)

    def refused(self) -> None:
        self._change(-_REFUSAL)

    def reopen(self) -> None:
        self._balance = _MOST_CREDIT / 4

    def _change(self, gain: float) -> None:
        self._balance = max(-_MOST_CREDIT, min(self._balance + gain, _MOST_CREDIT))
        if self.is_losing:
            self._on_losing()


class CellAddresses(NamedTuple):
    """One sprite's cells, each with its slot or the address of its header."""

    variables: list[tuple[int, CellType]]
    written: list[tuple[int, CellType]]
    lists: list[tuple[int, CellType]]


class Unit:
    def __init__(
        self, region: Region, body: Node, number: int, frame: CallFrame, enter: Callable[[], object]
    ) -> None:
        self.region, self.number, self.frame, self.enter = region, number, frame, enter
        self.on_losing: Callable[[], None] = lambda: None
        self._body = body

    @cached_property
    def account(self) -> Account:
        return Account(work_per_step(self._nodes), self.on_losing)

    @cached_property
    def gives_way(self) -> bool:
        return can_give_way(self._body)

    @cached_property
    def writes(self) -> frozenset[Place]:
        return frozenset(each.data for each in self._nodes if each.op in WRITING)

    def binding(self, actor: Actor, memory: Memory, dice: CellType) -> CellAddresses:
        if self not in actor.bindings:
            named = dict.fromkeys(each.data for each in self._nodes if type(each.data) is Place)
            cells = {place: actor.cell(place) for place in named if not place.is_local}
            variables = [place for place in cells if not place.is_list]
            lists = {place: cells[place] for place in cells if place.is_list} | {DICE: dice}
            actor.bindings[self] = CellAddresses(
                [(memory.slot(place), cells[place]) for place in variables],
                [(memory.slot(place), cells[place]) for place in variables if place in self.writes],
                [(memory.address(place), cell) for place, cell in lists.items()],
            )
        binding: CellAddresses = actor.bindings[self]
        return binding

    @cached_property
    def _nodes(self) -> list[Node]:
        """Its own, and those of all that it calls."""
        callees = reachable(invoked(self._body), lambda plan: plan.callees)
        return [*nodes(self._body), *(node for plan in callees for node in plan.nodes)]

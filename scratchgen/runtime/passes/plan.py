"""What the passes make of a script: one function, in the IR with a few more operations."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from types import CellType
from typing import Any, NamedTuple

from scratchgen.program.ir import Node, Op, Operation, nodes
from scratchgen.program.symbols import Place, Routine
from scratchgen.runtime.operation_rules import parameters
from scratchgen.scratch.effects import BlockEffects, State

_SLOW: dict[Operation, int] = {
    Op.FUNCTION: 30, Op.RANDOM: 50, Op.MODULO: 10, Op.JOIN: 20, Op.FIND: 5_000,
}  # fmt: skip


class Flow(Operation):
    """These replace `Op`'s loops, waits, calls and opaque blocks. The comments read as there."""

    LOOP = auto()  # a sequence; a `Region`, or None. It ends only at a BREAK or a RETURN.
    BREAK = auto()
    CONTINUE = auto()
    TIMES = auto()  # a small whole number, a sequence that only computes
    SPEND = auto()  # a number of steps. Past the clock's limit, it calls the checkpoint.
    TURN = auto()  # spends one step. Past the clock's horizon, it gives way.
    PAUSE = auto()  # ; a `Pause`, an `Awaiting` or None. It gives way.
    INVOKE = auto()  # the arguments; an `Invocation`. Always a statement.
    PRIMITIVE = auto()  # its slots; a `Primitive`
    MARK = auto()  # ; a `Mark`
    IS_MARK = auto()  # a value; a `Mark`


class Mark(Enum):
    """What a function can return in place of a value."""

    ENDED_IN_PROMISE = auto()
    WENT_ON = auto()  # a piece of a script reached its end, and so its caller goes on


class RegionExit(Enum):
    """How a region ends that a faster back end has taken over."""

    BROKE = auto()
    RETURNED = auto()
    HANDED_BACK = auto()  # Python goes on from the region's start


@dataclass(frozen=True)
class Primitive:
    """A Python function, of `world` and `me` where it asks for them, and then of the operands."""

    function: Callable[..., Any]
    effects: BlockEffects = field(default_factory=BlockEffects)
    is_heard: bool = False  # by whoever listens to the run, who may then look at any variable

    @cached_property
    def needs_data(self) -> bool:
        """Variables, lists or the random numbers that are drawn ahead."""
        return self.is_heard or bool(self.effects.reads & (State.DATA | State.CHANCE))

    @cached_property
    def context(self) -> tuple[str, ...]:
        return tuple(name for name in parameters(self.function) if name in ("world", "me"))


@dataclass(eq=False)
class Region:
    """A function or a loop, at whose start a faster back end can take over.

    `entry` holds None, or a function of the sprite, `counter` and the plan's parameters. That gives
    a `RegionExit` with the value returned or the new counter, as a generator if the plan gives way.
    """

    plan: "Plan"
    counter: Place | None = None  # all that a loop carries from one turn to the next
    entry: CellType = field(default_factory=lambda: CellType(None))


class Plan:
    """A script, with or without screen refresh, or a piece of one that is nested too deep."""

    def __init__(
        self,
        routine: Routine,
        parameters: list[Place],
        make_body: Callable[["Plan"], Node],
        *,
        warp: bool,
        gives_way: bool,
    ) -> None:
        self.routine, self.parameters = routine, parameters
        self.warp, self.gives_way = warp, gives_way
        self.region = Region(self)
        self._make_body = make_body

    @cached_property
    def body(self) -> Node:
        """It always ends in a RETURN."""
        return self._make_body(self)

    @cached_property
    def nodes(self) -> list[Node]:
        return list(nodes(self.body))

    @cached_property
    def callees(self) -> list["Plan"]:
        return list(dict.fromkeys(each.data.plan for each in self.nodes if each.op is Flow.INVOKE))

    @cached_property
    def locals(self) -> list[Place]:
        named = (each.data.result if each.op is Flow.INVOKE else each.data for each in self.nodes)
        return list(dict.fromkeys(each for each in named if type(each) is Place and each.is_local))

    @property
    def call_number(self) -> int:
        """By this the scheduler notices recursion, which gives way only with screen refresh."""
        return -1 if self.warp else self.routine.number


class Invocation(NamedTuple):
    plan: Plan
    result: Place | None
    nesting: int | None  # how many C blocks are around the call; None for a piece of the script


def invoked(root: Node) -> Iterator[Plan]:
    return (node.data.plan for node in nodes(root) if node.op is Flow.INVOKE)


def can_give_way(root: Node) -> bool:
    """At the end of a turn, here or in a block that it calls."""
    return any(
        node.op is Flow.TURN or (node.op is Flow.INVOKE and node.data.plan.gives_way)
        for node in nodes(root)
    )


def work_per_step(all_nodes: list[Node]) -> float:
    """About how many nodes run for each step, where a slow operation counts as many."""
    steps = sum(node.op is Flow.SPEND or node.op is Flow.TURN for node in all_nodes)
    work = sum(_SLOW.get(node.op, 1) for node in all_nodes)
    return max(10.0, work / (2 * steps + 1))

"""Questions about the order in which a project reads and writes one variable or list.

They follow calls and broadcasts through every branch, and take each loop to run at least once.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from scratchgen.edit.code import Cell, Code, Site, statements
from scratchgen.program.symbols import Routine
from scratchgen.scratch.effects import LOOPS
from scratchgen.scratch.tree import Block, Literal, Stack

_State = Site | str
_States = frozenset[_State]
# The state after a statement, or None to look inside it.
_Step = Callable[[Routine, Block, _State], _State | None]


def reader_of_leftover(code: Code, routine: Routine, variable: Cell) -> Routine | None:
    """A script that may read what `routine` leaves in a variable."""
    readers: list[Routine] = []

    def step(within: Routine, block: Block, state: _State) -> _State | None:
        if state == "left" and variable in code.reads(within, block):
            readers.append(within)
        if block.opcode == "procedures_call" and within.sprite.callee(block) is routine:
            flow.through(routine, state)  # it may read what it left there last time
            return "left"
        return "other" if code.written(within, block) == variable and not block.branches else None

    if variable.name in code.index.sensed:
        return routine
    flow = _Flow(code, step, {routine, *code.index.mentions[variable]})
    if "left" in flow.everywhere("other") or not code.index.calls[routine]:
        flow.everywhere("left")
    return readers[0] if readers else None


def overwriter(
    code: Code, cell: Cell, forward: Collection[Site], backward: Collection[Site], *, flat: bool
) -> Routine | None:
    """A script that may change `cell` after a `forward` statement and before a `backward` one.

    Other parts of a `flat` list are written all the time, so there only masking counts.
    """
    starts, ends = ({id(site.block) for site in sites} for sites in (forward, backward))
    at_backward: list[_State] = []

    def step(within: Routine, block: Block, state: _State) -> _State | None:
        if id(block) in starts:
            return "fresh"
        if id(block) in ends:
            at_backward.append(state)
            return state
        if state == "fresh" and code.written(within, block) == cell:
            harmless = block.opcode == "data_addtolist" or (flat and not _masks(within, block))
            return None if harmless else Site(within, block)
        return None

    involved = {site.routine for site in (*forward, *backward, *code.index.writes[cell])}
    endings = _Flow(code, step, involved).everywhere("before")
    suspects = [*at_backward, *(endings if "before" in at_backward else ())]
    writers = [each.routine for each in suspects if isinstance(each, Site)]
    return min(writers, key=lambda each: each.number, default=None)


def runs_between(
    code: Code, cell: Cell, forward: Collection[Site], sites: Collection[Site]
) -> bool:
    """Whether the `sites` only ever run once `cell` is refilled, and before `forward` is next."""
    starts, ends = ({id(site.block) for site in each} for each in (forward, sites))
    seen: set[_State] = set()

    def step(within: Routine, block: Block, state: _State) -> _State | None:
        if id(block) in starts:
            return "stale"
        if id(block) in ends:
            seen.add(state)
        return "refilled" if code.written(within, block) == cell else None

    involved = {site.routine for site in (*forward, *sites, *code.index.writes[cell])}
    _Flow(code, step, involved).everywhere("stale")
    return seen == {"refilled"}


def _masks(routine: Routine, block: Block) -> bool:
    """Whether a statement scales an item where it stands, or zeroes it under a condition."""
    index, item = block.inputs.get("INDEX"), block.inputs.get("ITEM")
    if isinstance(item, Literal):
        ifs = (each for each in statements(routine.script.body) if "_if" in each.opcode)
        return any(block in branch for each in ifs for branch in each.branches.values())
    old = Block("data_itemoflist", {"INDEX": index} if index else {}, block.fields)
    scales = isinstance(item, Block) and item.opcode in ("operator_multiply", "operator_divide")
    return isinstance(item, Block) and scales and old in item.inputs.values()


class _Flow:
    def __init__(self, code: Code, step: _Step, involved: Iterable[Routine]) -> None:
        self._code = code
        self._step = step
        self._involved = code.with_callers(involved)
        self._known: dict[tuple[int, _State], _States] = {}
        self._stops: defaultdict[Routine, set[_State]] = defaultdict(set)

    def everywhere(self, state: _State) -> _States:
        """The states in which the scripts that nothing else starts can end."""
        roots = [each for each in self._involved if not self._code.index.calls[each]]
        roots.sort(key=lambda each: each.number)
        return frozenset().union(*(self.through(each, state) for each in roots))

    def through(self, routine: Routine, state: _State) -> _States:
        if (key := (id(routine), state)) not in self._known:
            self._known[key] = frozenset([state])  # for recursion
            ends = self._stack(routine, routine.script.body, frozenset([state]))
            self._known[key] = ends | self._stops[routine]
        return self._known[key]

    def _stack(self, routine: Routine, body: Stack, states: _States) -> _States:
        for block in body:
            for state in states:
                if (id(block), state) not in self._known:
                    self._known[id(block), state] = self._statement(routine, block, state)
            states = frozenset().union(*(self._known[id(block), state] for state in states))
        return states

    def _statement(self, routine: Routine, block: Block, state: _State) -> _States:
        if (after := self._step(routine, block, state)) is not None:
            return frozenset([after])
        states = frozenset([state])
        if block.opcode == "control_stop":
            self._stops[routine].add(state)
        for other in self._code.started(routine, block):
            if other in self._involved:
                states = frozenset().union(*(self.through(other, each) for each in states))
        if block.opcode in LOOPS:
            body = block.branches.get("SUBSTACK", ())
            states = self._stack(routine, body, states)
            while not (more := self._stack(routine, body, states)) <= states:
                states |= more
            for each in states:
                self._step(routine, block, each)  # its condition is read again
            return states
        ways = [self._stack(routine, branch, states) for branch in block.branches.values()]
        return frozenset().union(*ways, *([states] if len(ways) < 2 else []))

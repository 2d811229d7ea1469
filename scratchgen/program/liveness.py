"""Which variables and lists hold a value that a script may still read."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import TypeAlias

from scratchgen.program.calls import Calls
from scratchgen.program.effects import EffectAnalysis
from scratchgen.program.ir import Node, Op, inputs, nodes
from scratchgen.program.symbols import Place, Routine
from scratchgen.scratch.tree import Block

Places: TypeAlias = frozenset[Place]
_NONE: Places = frozenset()


class Liveness:
    """Any script under a hat may start at any time. What only people look at does not count."""

    def __init__(
        self, bodies: Mapping[Routine, Node], calls: Calls, effects: EffectAnalysis
    ) -> None:
        self._effects = effects
        self._needs: dict[Routine, Places] = {}  # what it may read before it writes it
        self._keeps: dict[Routine, Places] = {}  # what it may leave as it was
        self._after: dict[tuple[Routine, str | None], Places] = {}
        self._around: dict[Routine, tuple[Places, Places]] = {}
        self._on_return: defaultdict[Routine, Places] = defaultdict(frozenset)
        for group in calls.groups:
            for routine in group:
                self._needs[routine] = effects.of_routine(routine).reads
                self._keeps[routine] = effects.places
            if not calls.is_recursive(routine := group[0]):
                self._needs[routine] = self._before(bodies[routine], _NONE, _NONE)
                self._keeps[routine] = self._before(bodies[routine], effects.places, effects.places)
        starting = _NONE.union(*(self._needs[each] for each in bodies if not each.is_custom_block))
        for group in reversed(calls.groups):
            on_return = _NONE.union(*(self._on_return[each] for each in group))
            if calls.is_recursive(group[0]):
                on_return |= effects.of_routine(group[0]).reads
            for routine in group:
                self._record(routine, bodies[routine], on_return, starting)

    def after(self, routine: Routine, statement: Block) -> Places:
        """What may be read, before it is next replaced, once the statement has run."""
        return self._after[routine, statement.id]

    def at_start(self, routine: Routine) -> Places:
        """What it may read before it writes it."""
        return self._needs[routine]

    def with_body(self, routine: Routine, body: Node) -> dict[str | None, Places]:
        """`after` for each block id, if one routine had this body and all else stayed as it is."""
        on_return, always = self._around[routine]
        found: dict[str | None, Places] = {}

        def note(statement: Node, after: Places, _: Places) -> None:
            if statement.block:
                found[statement.block.id] = after | always

        self._before(body, on_return, on_return, note)
        return found

    def _record(self, routine: Routine, body: Node, on_return: Places, starting: Places) -> None:
        # Even a block without screen refresh gives way when it takes long, and can be stopped.
        always = starting | self._effects.of_other_scripts(routine).reads
        self._around[routine] = on_return, always

        def note(statement: Node, after: Places, within: Places) -> None:
            if statement.block:
                self._after[routine, statement.block.id] = after | always
            if statement.op is Op.CALL:
                self._on_return[statement.data] |= after
            for call in (each for operand in inputs(statement) for each in nodes(operand)):
                if call.op is Op.CALL:
                    self._on_return[call.data] |= within

        self._before(body, on_return, on_return, note)

    def _before(
        self,
        stack: Node,
        live: Places,
        on_return: Places,
        note: Callable[[Node, Places, Places], None] | None = None,
    ) -> Places:
        """`note` hears what is live after each statement, and while its inputs are worked out."""
        for statement in reversed(stack.args):
            after = live
            reads = _NONE.union(*(self._effects.of(each).reads for each in inputs(statement)))
            match statement:
                case Node(Op.SET | Op.CLEAR, _, place):
                    live -= {place}
                case Node(Op.RETURN):
                    live = on_return
                case Node(Op.CALL, _, callee):
                    live = self._needs[callee] | (live & self._keeps[callee])
                case Node(Op.IF, (_, then, otherwise)):
                    live = self._before(then, after, on_return, note)
                    live |= self._before(otherwise, after, on_return, note)
                case Node(Op.REPEAT | Op.WHILE, (_, body)):
                    live |= self._before(body, _NONE, on_return)  # it may also run no turn at all
                    if note:
                        again = reads if statement.op is Op.WHILE else _NONE
                        self._before(body, live | again, on_return, note)
                case _:
                    live |= self._effects.of(statement).reads
            live |= reads
            if note:
                note(statement, after, live)
        return live

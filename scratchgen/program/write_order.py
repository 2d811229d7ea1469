"""Which of a project's writes to some variables can follow which, as its scripts read."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from scratchgen.program.calls import reachable, started
from scratchgen.program.ir import Node, Op, nodes, read
from scratchgen.program.loaded import Program
from scratchgen.program.symbols import Place, Routine
from scratchgen.support.python_limits import RecursionRoom

_DEPTH = 50_000  # frames, for blocks nested and calls chained as deep as the reader allows


@dataclass(frozen=True, eq=False)
class Write:
    routine: Routine
    node: Node
    is_optional: bool  # it stands in an `if`, with no loop between

    @property
    def place(self) -> Place:
        place: Place = self.node.data
        return place

    @property
    def builds_on_last(self) -> bool:
        return read(self.place) in nodes(self.node)

    @property
    def is_reset(self) -> bool:
        """It sets a typed-in value. Within an `if`, any but 0 is a result, such as a cap."""
        value = self.node.args[0]
        is_zero = value.data in (0, "0", "0.0", "")
        return value.op is Op.CONSTANT and (is_zero or not self.is_optional)

    @property
    def is_count(self) -> bool:
        """It always adds the same, as for a row or an epoch."""
        others = (node for node in nodes(self.node.args[0]) if node != read(self.place))
        is_steady = all(node.op in (Op.CONSTANT, Op.NUMBER, Op.ADD) for node in others)
        return self.builds_on_last and is_steady and not self.is_optional


_Ends = tuple[Write, Write] | None  # the first and the last write of some blocks


class WriteOrder:
    """`after[write]` holds the writes that can come next, and None for the end of the run."""

    def __init__(self, program: Program, places: Collection[Place]) -> None:
        self.after: dict[Write, set[Write | None]] = {}
        self._program, self._places = program, places
        self._ends: dict[Routine, _Ends] = {}
        self._running: dict[Routine, bool] = {}  # and whether it has started itself
        # Receivers come last, if nothing has started them: a message's name can be computed.
        hats = (each for each in program.bodies if not each.is_custom_block)
        with RecursionRoom(_DEPTH):
            for routine in sorted(hats, key=lambda each: "broadcast" in each.script.hat.opcode):
                if routine not in self._ends and (ends := self._routine(routine, False)):
                    self.after[ends[1]].add(None)

    def reached_from(self, writes: Iterable[Write]) -> set[Write]:
        """All that can come some time after one of these."""

        def following(write: Write) -> Iterable[Write]:
            return filter(None, self.after[write])

        return set(reachable((each for write in writes for each in following(write)), following))

    def _routine(self, routine: Routine, is_optional: bool) -> _Ends:
        if routine in self._running:
            self._running[routine] = True
            return None
        if routine not in self._ends:
            self._running[routine] = False
            ends = self._statement(routine, self._program.bodies[routine], is_optional)
            self._ends[routine] = self._looped(ends) if self._running.pop(routine) else ends
        return self._ends[routine]

    def _statement(self, routine: Routine, node: Node, is_optional: bool) -> _Ends:
        if node.op is Op.SET and node.data in self._places:
            write = Write(routine, node, is_optional)
            self.after[write] = set()
            return write, write
        if others := started(self._program.sprites, node):
            return self._joined([self._routine(each, is_optional) for each in others])
        if node.op is Op.SEQUENCE:
            return self._joined([self._statement(routine, each, is_optional) for each in node.args])
        branches = (each for each in node.args if each.op is Op.SEQUENCE)
        ends = self._joined([self._statement(routine, each, node.op is Op.IF) for each in branches])
        return ends if node.op is Op.IF else self._looped(ends)

    def _joined(self, parts: Sequence[_Ends]) -> _Ends:
        whole: _Ends = None
        for first, last in filter(None, parts):
            if whole:
                self.after[whole[1]].add(first)
            whole = (whole[0] if whole else first), last
        return whole

    def _looped(self, ends: _Ends) -> _Ends:
        if ends:
            self.after[ends[1]].add(ends[0])
        return ends

"""What a piece of a script may read and write, with all the custom blocks that it calls."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from scratchgen.program.calls import Calls
from scratchgen.program.ir import Node, Op, nodes
from scratchgen.program.kinds import kind_of
from scratchgen.program.symbols import Place, Routine, Sprite
from scratchgen.scratch.effects import EFFECTS, BlockEffects, GivesWay, Kind, State, effects_of

_ROWS = {op: EFFECTS[op.value] for op in Op if op.value in EFFECTS}
_READING = frozenset(op for op, row in _ROWS.items() if State.NAMED in row.reads)
WRITING = frozenset(op for op, row in _ROWS.items() if State.NAMED in row.writes)
_INDEXING = frozenset({Op.POSITION, Op.INSERT, Op.DELETE})
_CONTROL = frozenset({Op.RANDOM, Op.REPEAT, Op.WHILE, Op.WAIT_UNTIL})


@dataclass(frozen=True)
class Effects:
    """Arguments and temporaries are left out, and so are the scripts that it starts."""

    reads: frozenset[Place] = frozenset()
    writes: frozenset[Place] = frozenset()
    senses: State = State.NOTHING  # what else it may read
    changes: State = State.NOTHING
    waits: bool = False  # it can give way even without screen refresh
    takes_turns: bool = False  # it can give way when the screen refreshes

    def __or__(self, other: "Effects") -> "Effects":
        return Effects(
            self.reads | other.reads,
            self.writes | other.writes,
            self.senses | other.senses,
            self.changes | other.changes,
            self.waits or other.waits,
            self.takes_turns or other.takes_turns,
        )

    def gives_way(self, warp: bool) -> bool:
        return self.waits or (self.takes_turns and not warp)


class EffectAnalysis:
    def __init__(self, sprites: list[Sprite], bodies: Mapping[Routine, Node], calls: Calls) -> None:
        self._sprites, self._calls = sprites, calls
        self._of_routine: dict[Routine, Effects] = {}
        for group in calls.groups:
            # Until a group is done, calls within it count for nothing.
            self._of_routine.update(dict.fromkeys(group, Effects()))
            shared = _union(self.of(bodies[each]) for each in group)
            if calls.is_recursive(group[0]):  # a call of a running block gives way as a loop does
                shared = replace(shared, takes_turns=True)
            self._of_routine.update(dict.fromkeys(group, shared))

    def of_routine(self, routine: Routine) -> Effects:
        return self._of_routine[routine]

    def of(self, root: Node) -> Effects:
        reads, writes = set(), set()
        rows: set[BlockEffects] = set()
        callees = set()
        for node in nodes(root):
            op = node.op
            if op in _READING and not node.data.is_local:
                reads.add(node.data)
            if op in WRITING and not node.data.is_local:
                writes.add(node.data)
            if op in _INDEXING and _may_draw(node.args[0]):
                rows.add(_ROWS[Op.RANDOM])
            elif op in _CONTROL:
                rows.add(effects_of(op.value))
            elif op is Op.CALL:
                callees.add(node.data)
            elif op is Op.BLOCK:
                rows.add(row := effects_of(node.data.opcode))
                if State.DATA in row.reads:
                    reads.update(self._reached_by(node))
                if State.DATA in row.writes:
                    writes.update(self.places)
        own = Effects(frozenset(reads), frozenset(writes))
        return _union([own, *map(_of_row, rows), *map(self._of_call, callees)])

    def of_other_scripts(self, routine: Routine) -> Effects:
        """What can happen while it gives way, or between two of its runs."""
        own = self._calls.hats(routine)
        runs_once = len(own) == 1 and not self._has_clones
        hats = (each for each in self._of_routine if not each.is_custom_block)
        return _union(self._of_routine[each] for each in hats if not (runs_once and each in own))

    @cached_property
    def places(self) -> frozenset[Place]:
        return frozenset(place for sprite in self._sprites for place in sprite.places)

    @cached_property
    def _has_clones(self) -> bool:
        # Only making a clone, or an unknown block, both reads any data and starts scripts.
        return any(
            State.DATA in each.senses and State.SCRIPTS in each.changes
            for each in self._of_routine.values()
        )

    def _of_call(self, callee: Routine) -> Effects:
        effects = self._of_routine[callee]
        return replace(effects, takes_turns=False) if callee.signature.warp else effects

    def _reached_by(self, node: Node) -> Iterable[Place]:
        if node.block and node.block.opcode == "sensing_of":
            name = node.block.fields.get("PROPERTY")
            return (each for each in self.places if each.name == name and not each.is_list)
        return self.places


def _may_draw(index: Node) -> bool:
    if index.op is Op.CONSTANT:
        return index.data in ("random", "any")
    return Kind.WORD in kind_of(index)


def _of_row(row: BlockEffects) -> Effects:
    waits = row.gives_way in (GivesWay.WAITS, GivesWay.PROMISE)
    turns = row.gives_way is GivesWay.EACH_TURN
    return Effects(senses=row.reads, changes=row.writes, waits=waits, takes_turns=turns)


def _union(all_effects: Iterable[Effects]) -> Effects:
    total = Effects()
    for each in all_effects:
        total |= each
    return total

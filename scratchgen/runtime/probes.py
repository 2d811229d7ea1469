"""Extra lines in translated code, for a run that is being observed. Other runs pay nothing."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from scratchgen.runtime.analysis import place_of
from scratchgen.runtime.expressions import Expressions
from scratchgen.runtime.forms import Code, Ready
from scratchgen.runtime.program import Place, Routine
from scratchgen.runtime.registry import Kind
from scratchgen.scratch.tree import Block, Expression, List, Literal, Value, Variable

_READS_ITEMS = ("data_itemoflist", "data_itemnumoflist", "data_listcontainsitem")


class Guard(Protocol):
    """A value that the user gave, which the project should read before it overwrites it."""

    unread: bool

    def instead_of(self, literal: Value, routine: Routine, block: Block) -> Value: ...
    def overwrite(self, routine: Routine, block: Block, index: Value | None) -> None: ...


@dataclass(frozen=True)
class Probes:
    counting: bool = False
    watchers: Mapping[Place, Sequence[Callable[[Value], None]]] = field(default_factory=dict)
    presets: Mapping[Place, Guard] = field(default_factory=dict)


class ProbeWriter:
    def __init__(self, probes: Probes, reporters: Expressions) -> None:
        self.counting = probes.counting
        self._probes = probes
        self._reporters = reporters
        self._routine = reporters.routine
        self._source = reporters.source

    def before(self, block: Block) -> Block:
        """The statement to run in the block's place."""
        self._count(block)
        return self._guard_presets(block) if self._probes.presets else block

    def turn(self, loop: Block) -> None:
        self._count(loop)

    def after(self, block: Block) -> None:
        if block.opcode in ("data_setvariableto", "data_changevariableby"):
            self.written(block)

    def written(self, block: Block) -> None:
        place = self._reporters.place(block, "VARIABLE")
        for watcher in self._probes.watchers.get(place, ()):
            self._source.line(f"{self._source.constant(watcher)}({self._reporters.symbol(place)})")

    def _count(self, block: Block) -> None:
        """As Scratch does: a statement and its reporters, and a loop's again on each turn."""
        if self.counting:
            nodes = list(_reporters_in(block))
            self._source.line(f"blocks += {1 + len(nodes)}")

    def _guard_presets(self, block: Block) -> Block:
        constant, line = self._source.constant, self._source.line
        for place in dict.fromkeys(self._reads(block)):
            if place and (read := self._probes.presets.get(place)):
                line(f"{constant(read)}.unread = False")
        place = place_of(self._routine, block.fields.get("VARIABLE") or block.fields.get("LIST"))
        if not place or not (preset := self._probes.presets.get(place)):
            return block
        symbol, where = constant(preset), f"{constant(self._routine)}, {constant(block)}"
        match block.opcode, block.inputs.get("VALUE"):
            case "data_setvariableto", Literal(value):
                chosen = Ready(Code(f"{symbol}.instead_of({constant(value)}, {where})", Kind.ANY))
                return Block(block.opcode, {"VALUE": chosen}, block.fields)
            case "data_setvariableto" | "data_deletealloflist" | "control_for_each", _:
                line(f"if {symbol}.unread: {symbol}.overwrite({where}, None)")
            case "data_deleteoflist" | "data_replaceitemoflist", _:
                with self._source.under(f"if {symbol}.unread:"):
                    index = self._reporters.value(self._reporters.slot(block, "INDEX"))
                    line(f"{symbol}.overwrite({where}, {index})")
        return block

    def _reads(self, block: Block) -> Iterator[Place | None]:
        if block.opcode == "data_changevariableby":
            yield self._reporters.place(block, "VARIABLE")
        for node in _reporters_in(block):
            match node:
                case Block(opcode) if opcode in _READS_ITEMS:
                    yield self._reporters.place(node, "LIST")
                case Block("sensing_of", fields=fields):
                    name = fields.get("PROPERTY")
                    yield from (place for place in self._probes.presets if place.name == name)
                case Variable() | List():
                    yield place_of(self._routine, node)


def _reporters_in(block: Block) -> Iterator[Expression]:
    pending = list(block.inputs.values())
    while pending:
        node = pending.pop()
        if isinstance(node, Block):
            pending.extend(node.inputs.values())
        if isinstance(node, Block | Variable | List):
            yield node

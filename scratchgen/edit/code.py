"""A project's scripts, indexed by what they read, write and call."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal as OneOf

from scratchgen.program.symbols import Place, Routine, Sprite, describe, read_sprites, started_by
from scratchgen.scratch.cast import to_text
from scratchgen.scratch.opcodes import ARGUMENT_MARK
from scratchgen.scratch.sb3.archive import Archive
from scratchgen.scratch.sb3.decode import read_value
from scratchgen.scratch.tree import (
    Block,
    Expression,
    List,
    Literal,
    Message,
    Stack,
    Value,
    Variable,
    walk,
)
from scratchgen.support.errors import unknown

# The slot that holds what a statement stores.
STORES = {
    "data_setvariableto": "VALUE", "data_changevariableby": "VALUE", "data_addtolist": "ITEM",
    "data_insertatlist": "ITEM", "data_replaceitemoflist": "ITEM",
}  # fmt: skip
_WRITERS = {*STORES, "data_deleteoflist", "data_deletealloflist", "control_for_each"}


@dataclass(frozen=True)
class Cell:
    """A variable, list or argument. It stays equal to itself when an edited file is read again."""

    kind: OneOf["variable", "list", "argument"]
    name: str
    id: str | None
    owner: str  # a sprite's name; empty for the Stage; an argument's custom block

    @property
    def is_list(self) -> bool:
        return self.kind == "list"

    @property
    def as_list(self) -> List:
        return List(self.name, self.id)

    def __str__(self) -> str:
        return f"{'input' if self.kind == 'argument' else self.kind} '{self.name}'"


@dataclass(frozen=True, eq=False)
class Site:
    """A statement, and the script that it is in."""

    routine: Routine
    block: Block


@dataclass
class _Index:
    mentions: defaultdict[Cell, set[Routine]] = field(default_factory=lambda: defaultdict(set))
    writes: defaultdict[Cell, list[Site]] = field(default_factory=lambda: defaultdict(list))
    calls: defaultdict[Routine, list[Site]] = field(default_factory=lambda: defaultdict(list))
    starts: defaultdict[Routine, list[Routine]] = field(default_factory=lambda: defaultdict(list))
    sensed: set[str] = field(default_factory=set)  # names in `() of (sprite)` blocks


class Code:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.sprites = read_sprites(archive)
        self.stage = self.sprites[0]
        # Those that the file holds, with the Stage last.
        self.targets = [
            each
            for each in (*self.sprites[1:], self.stage)
            if any(each.stored is held for held in archive.targets)
        ]
        self._constants: dict[tuple[Routine | None, Cell], Value | None] = {}
        self._cells: dict[Place, Cell] = {}

    def cell(self, routine: Routine, node: object) -> Cell | None:
        """What a reporter or a field names, if anything."""
        if (place := routine.place(node)) is None:
            return None
        if isinstance(node, Block):
            return argument_cell(routine, place)
        return self._cell(routine.sprite, place)

    def named(self, sprite: Sprite, name: str, *, is_list: bool) -> Cell | None:
        place = sprite.own(name, is_list) or self.stage.own(name, is_list)
        return self._cell(sprite, place) if place else None

    def free_name(self, stem: str) -> str:
        """`stem`, or it with a number, that no variable or list has, alone or before `step`."""
        taken = {
            place.name.partition(" step ")[0] for each in self.sprites for place in each.places
        }
        taken |= {place.name for each in self.sprites for place in each.places}
        names = (stem if n == 1 else f"{stem} {n}" for n in itertools.count(1))
        return next(name for name in names if name not in taken)

    def sprite(self, name: str) -> Sprite:
        alike = [each for each in self.targets if each.name.casefold() == name.casefold()]
        if alike:
            return next((each for each in alike if each.name == name), alike[0])
        raise unknown("sprite", name, (target["name"] for target in self.archive.targets))

    def written(self, routine: Routine, block: Block) -> Cell | None:
        if block.opcode not in _WRITERS:
            return None
        return self.cell(routine, block.fields.get("VARIABLE") or block.fields.get("LIST"))

    def item_of(self, routine: Routine, node: object) -> Cell | None:
        """The list, if this is an `item of` block."""
        if isinstance(node, Block) and node.opcode == "data_itemoflist":
            return self.cell(routine, node.fields.get("LIST"))
        return None

    def reads(self, routine: Routine, block: Block) -> list[Cell]:
        """What a statement reads by itself, branches and called blocks apart."""
        nodes: list[object] = list(walk(block.inputs.values()))
        if block.opcode == "data_changevariableby":
            nodes.append(block.fields.get("VARIABLE"))
        return [cell for node in nodes if (cell := self.cell(routine, node))]

    def started(self, routine: Routine, block: Block) -> list[Routine]:
        """The custom block that a statement calls, or the scripts that get its broadcast."""
        if block.opcode == "procedures_call":
            return [callee] if (callee := routine.sprite.callee(block)) else []
        if isinstance(message := block.inputs.get("BROADCAST_INPUT"), Message):
            name = self.stage.message(message)
            return started_by(self.sprites, "event_whenbroadcastreceived", name)
        return []

    @cached_property
    def index(self) -> _Index:
        index = _Index()
        for routine in self.routines:
            for node in walk(routine.script.body):
                if isinstance(node, Variable | List):
                    place = routine.sprite.place(node)
                    index.mentions[self._cell(routine.sprite, place)].add(routine)
                elif not isinstance(node, Block):
                    continue
                elif cell := self.written(routine, node):
                    index.writes[cell].append(Site(routine, node))
                elif node.opcode == "sensing_of":
                    index.sensed.add(str(node.fields.get("PROPERTY")))
                else:
                    for other in self.started(routine, node):
                        index.calls[other].append(Site(routine, node))
                        index.starts[routine].append(other)
        return index

    @cached_property
    def routines(self) -> list[Routine]:
        return [routine for sprite in self.sprites for routine in sprite.routines]

    @cached_property
    def running(self) -> dict[Routine, int]:
        """The scripts that an event can reach, numbered in the order in which they first run."""
        order: dict[Routine, int] = {}
        hats = [each for each in self.routines if not each.script.hat.signature]
        pending = sorted(hats, key=lambda each: each.script.hat.opcode == "event_whenflagclicked")
        while pending:
            if (routine := pending.pop()) not in order:
                order[routine] = len(order)
                pending += reversed(self.index.starts[routine])
        return order

    def with_callers(self, routines: Iterable[Routine]) -> set[Routine]:
        found = set(routines)
        pending = list(found)
        while pending:
            fresh = {site.routine for site in self.index.calls[pending.pop()]} - found
            found |= fresh
            pending += fresh
        return found

    def constant(self, routine: Routine, cell: Cell) -> Value | None:
        """The one value that the project ever gives a variable, or an argument of `routine`."""
        key = routine if cell.kind == "argument" else None, cell
        if key not in self._constants:
            self._constants[key] = self._constant(routine, cell)
        return self._constants[key]

    def _constant(self, routine: Routine, cell: Cell) -> Value | None:
        given: list[Expression | None]
        if cell.kind == "argument":
            given = [site.block.inputs.get(cell.id or "") for site in self.index.calls[routine]]
        else:
            given = [
                site.block.inputs.get("VALUE") if site.block.opcode.endswith("to") else None
                for site in self.index.writes[cell]
            ] or [Literal(self.saved(routine.sprite, cell))]
        texts = {to_text(each.value) if isinstance(each, Literal) else None for each in given}
        return texts.pop() if len(texts) == 1 else None

    def saved(self, sprite: Sprite, cell: Cell) -> Value:
        stored = (sprite if cell.owner else self.stage).stored.get("variables", {})
        return read_value(stored.get(cell.id, ("", 0))[1])

    def borrowed(self) -> list[Variable | List]:
        """What the scripts use that the file does not hold."""
        return [
            cell.as_list if cell.is_list else Variable(cell.name, cell.id)
            for cell in self.index.mentions
            if cell.id
            and not cell.owner
            and cell.id not in self.stage.stored.get(f"{cell.kind}s", ())
        ]

    def _cell(self, sprite: Sprite, place: Place) -> Cell:
        if place not in self._cells:
            kind: OneOf["list", "variable"] = "list" if place.is_list else "variable"
            is_own = sprite is not self.stage and place.id in sprite.stored.get(f"{kind}s", ())
            self._cells[place] = Cell(kind, place.name, place.id, sprite.name * is_own)
        return self._cells[place]


def argument_cell(routine: Routine, place: Place) -> Cell:
    return Cell("argument", place.name, place.id, routine.signature.proccode)


def title(routine: Routine) -> str:
    """A script as the editor shows its top: `relu (x)`, or `when green flag clicked`."""
    if not routine.script.hat.signature:
        return describe(routine.script.hat)
    first, *rest = ARGUMENT_MARK.split(routine.signature.proccode)[::2]
    names = (*routine.signature.argument_names, *[""] * len(rest))
    return first + "".join(f"({name}){words}" for name, words in zip(names, rest, strict=False))


def bare_words(name: str) -> str:
    """A block's name less its inputs and capitals, for telling whether two look alike."""
    return " ".join(re.sub(r"%[snb]|\(\w*\)", " ", name).casefold().split())


def stored_by(block: Block) -> Expression | None:
    """What a statement puts in a variable or a list, if anything."""
    return block.inputs.get(STORES[block.opcode]) if block.opcode in STORES else None


def statements(body: Stack) -> Iterator[Block]:
    """Every statement, in the order of reading."""
    pending = list(reversed(body))
    while pending:
        yield (block := pending.pop())
        for branch in reversed(list(block.branches.values())):
            pending += reversed(branch)


def mapped(node: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """A copy in which `change` has had its way with every part, the innermost first."""
    if isinstance(node, Block):
        node = replace(
            node,
            inputs={slot: mapped(each, change) for slot, each in node.inputs.items()},
            fields={
                slot: new if isinstance(new := _field(each, change), Variable | List) else each
                for slot, each in node.fields.items()
            },
            branches={slot: mapped_stack(each, change) for slot, each in node.branches.items()},
        )
    return change(node)


def mapped_stack(body: Stack, change: Callable[[Expression], Expression]) -> Stack:
    """A statement that `change` turns into anything but a block is left out."""
    return tuple(new for each in body if isinstance(new := mapped(each, change), Block))


def _field(content: object, change: Callable[[Expression], Expression]) -> object:
    return change(content) if isinstance(content, Variable | List) else content

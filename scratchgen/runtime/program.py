"""A project's scripts, with each name resolved to the thing that it means."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from scratchgen.runtime.registry import Kind
from scratchgen.scratch.opcodes import OPCODES, Slot
from scratchgen.scratch.sb3.archive import Archive, Json
from scratchgen.scratch.sb3.decode import javascript_order, read_scripts
from scratchgen.scratch.tree import Block, List, Message, Script, Signature, Variable


@dataclass(eq=False)
class Place:
    """A variable, a list or a custom block's argument."""

    name: str
    symbol: str  # its name in translated code
    id: str | None = None
    is_list: bool = False
    kind: Kind = Kind.HELD


@dataclass(eq=False)
class Routine:
    """A script. `analysis` fills in what it needs in order to run."""

    sprite: "Sprite"
    script: Script
    number: int
    parameters: list[Place] = field(default_factory=list)
    waits: bool = False  # it can give way even without screen refresh
    takes_turns: bool = False  # it can give way when the screen refreshes

    @property
    def signature(self) -> Signature:
        return self.script.hat.signature or Signature("", warp=False)

    def parameter(self, name: object) -> Place | None:
        return next((place for place in reversed(self.parameters) if place.name == name), None)

    def gives_way(self, warp: bool) -> bool:
        return self.waits or (self.takes_turns and not warp)

    def __str__(self) -> str:
        return f"'{describe(self.script.hat)}' in '{self.sprite.name}'"


class Sprite:
    """What a sprite, or the Stage, shares with its clones."""

    def __init__(self, stored: Json, stage: "Sprite | None", numbers: Iterator[int]) -> None:
        self.stored = stored
        self.name: str = stored["name"]
        self.stage = stage or self
        self.costumes = [str(costume.get("name", "")) for costume in stored.get("costumes", [])]
        self.places: list[Place] = []
        self._numbers = numbers
        self._by_id: dict[tuple[str | None, bool], Place] = {}
        self._by_name: dict[tuple[str, bool], Place] = {}
        for section in ("variables", "lists"):
            for key in javascript_order(stored.get(section, {})):
                self._declare(str(stored[section][key][0]), key, section == "lists")

    @cached_property
    def routines(self) -> list[Routine]:
        routines = []
        for script in read_scripts(self.stored):
            routine = Routine(self, script, next(self._numbers))
            pairs = zip(
                routine.signature.argument_names, routine.signature.argument_ids, strict=False
            )
            routine.parameters = [Place(name, f"a{n}", key) for n, (name, key) in enumerate(pairs)]
            routines.append(routine)
        return routines

    @cached_property
    def procedures(self) -> dict[str, Routine]:
        """The custom blocks by proccode. Of two with one name, the first counts."""
        found: dict[str, Routine] = {}
        for routine in self.routines:
            if routine.script.hat.signature:
                found.setdefault(routine.signature.proccode, routine)
        return found

    @cached_property
    def hats(self) -> dict[tuple[str, str], list[Routine]]:
        """The scripts by their hat's opcode and its menu's choice, in capitals."""
        found: dict[tuple[str, str], list[Routine]] = {}
        for routine in self.routines:
            choice = next(iter(routine.script.hat.fields.values()), "")
            name = (
                choice if isinstance(choice, str) else self.message(Message(choice.name, choice.id))
            )
            found.setdefault((routine.script.hat.opcode, name.upper()), []).append(routine)
        return found

    def callee(self, call: Block) -> Routine | None:
        return self.procedures.get(call.signature.proccode) if call.signature else None

    def message(self, message: Message) -> str:
        return str(self.stage.stored.get("broadcasts", {}).get(message.id, message.name))

    def own(self, name: str, is_list: bool) -> Place | None:
        return self._by_name.get((name, is_list))

    def place(self, named: Variable | List) -> Place:
        """As Scratch repairs a project: by id, else by name on the Stage, else newly made there."""
        is_list, stage = isinstance(named, List), self.stage
        key = (named.id, is_list)
        return (
            self._by_id.get(key)
            or stage._by_id.get(key)
            or (self.own(named.name, is_list) if named.id is None else None)
            or stage.own(named.name, is_list)
            or stage._declare(named.name, named.id, is_list)
        )

    def _declare(self, name: str, key: str | None, is_list: bool) -> Place:
        place = Place(name, f"v{next(self._numbers)}", key, is_list)
        self.places.append(place)
        self._by_name.setdefault((name, is_list), place)
        if key is not None:
            self._by_id[key, is_list] = place
        return place


def read_sprites(archive: Archive) -> list[Sprite]:
    """The Stage, then the sprites. A sprite file is given an empty Stage."""
    numbers = count()
    stored = archive.stage or {"name": "Stage"}
    stage = Sprite(stored, None, numbers)
    return [
        stage,
        *(Sprite(each, stage, numbers) for each in archive.targets if each is not stored),
    ]


def started_by(sprites: Iterable[Sprite], opcode: str, choice: str = "") -> list[Routine]:
    """The scripts under one kind of hat, such as those that get one message."""
    hat = opcode, choice.upper()
    return [routine for sprite in sprites for routine in sprite.hats.get(hat, ())]


def describe(block: Block) -> str:
    """A block in the editor's words, for a message."""
    if block.signature:
        return f"define {block.signature.proccode}"
    if block.opcode not in OPCODES:
        return block.opcode

    def word(part: str | Slot) -> str:
        if isinstance(part, str):
            return part
        choice = block.fields.get(part.name, "()")
        return choice if isinstance(choice, str) else choice.name

    return " ".join(map(word, OPCODES[block.opcode].parts))

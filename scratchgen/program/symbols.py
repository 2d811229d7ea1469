"""A project's scripts, with each name resolved to the thing that it means."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from scratchgen.scratch.effects import Kind
from scratchgen.scratch.opcodes import OPCODES, Slot
from scratchgen.scratch.sb3.archive import Archive, Json
from scratchgen.scratch.sb3.decode import (
    javascript_order,
    named_in_fields,
    read_scripts,
    read_value,
    read_values,
)
from scratchgen.scratch.tree import Block, List, Message, Script, Signature, Value, Variable

_ARGUMENTS = ("argument_reporter_string_number", "argument_reporter_boolean")


@dataclass(eq=False)
class Place:
    """A variable, a list, a custom block's argument, or a value that a script keeps for itself."""

    name: str
    id: str | None = None
    is_list: bool = False
    is_local: bool = False  # each call or start of its script has one of its own
    holds: Kind = Kind.ANY  # whatever scripts and people do


@dataclass(eq=False, repr=False)
class Routine:
    """A script, in its sprite."""

    sprite: "Sprite"
    script: Script
    number: int
    parameters: list[Place] = field(default_factory=list)

    @property
    def signature(self) -> Signature:
        return self.script.hat.signature or Signature("", warp=False)

    @property
    def is_custom_block(self) -> bool:
        return self.script.hat.opcode == "procedures_definition"

    @property
    def choice(self) -> str:
        """What the menu in its hat says, if it has one."""
        choice = next(iter(self.script.hat.fields.values()), "")
        return (
            choice
            if isinstance(choice, str)
            else self.sprite.message(Message(choice.name, choice.id))
        )

    def parameter(self, name: object) -> Place | None:
        return next((place for place in reversed(self.parameters) if place.name == name), None)

    def place(self, node: object) -> Place | None:
        """The variable, list or argument that a node of the script's tree names."""
        if isinstance(node, Variable | List):
            return self.sprite.place(node)
        if isinstance(node, Block) and node.opcode in _ARGUMENTS:
            return self.parameter(node.fields.get("VALUE"))
        return None

    def __repr__(self) -> str:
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
            routine.parameters = [Place(name, key, is_local=True) for name, key in pairs]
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
            key = routine.script.hat.opcode, routine.choice.upper()
            found.setdefault(key, []).append(routine)
        return found

    def callee(self, call: Block) -> Routine | None:
        return self.procedures.get(call.signature.proccode) if call.signature else None

    def message(self, message: Message) -> str:
        return str(self.stage.stored.get("broadcasts", {}).get(message.id, message.name))

    def own(self, name: str, is_list: bool) -> Place | None:
        return self._by_name.get((name, is_list))

    def saved(self, place: Place) -> Iterable[Value]:
        """What the file holds for one of its own: a list's items, or a variable's one value."""
        entry = self.stored.get("lists" if place.is_list else "variables", {}).get(place.id)
        if place.is_list:
            return read_values(entry[1]) if entry else []
        return [read_value(entry[1]) if entry else 0.0]

    def place(self, named: Variable | List) -> Place:
        key = named.id, isinstance(named, List)
        return self._by_id.get(key) or self.stage._by_id.get(key) or self._repair(named)

    def _repair(self, named: Variable | List) -> Place:
        """As Scratch loads a project: the first block with an unknown id names it for them all.

        That name is looked for on the Stage, and is otherwise made there.
        """
        is_list, stage = isinstance(named, List), self.stage
        name = self._first_names.get((named.id, is_list))
        if name is None and named.id is None and (own := self.own(named.name, is_list)):
            return own  # the tree was built here, and not read from the file
        name = named.name if name is None else name
        return stage.own(name, is_list) or stage._declare(name, named.id, is_list)

    @cached_property
    def _first_names(self) -> dict[tuple[str | None, bool], str]:
        names: dict[tuple[str | None, bool], str] = {}
        for named in named_in_fields(self.stored):
            names.setdefault((named.id, isinstance(named, List)), named.name)
        return names

    def _declare(self, name: str, key: str | None, is_list: bool) -> Place:
        place = Place(name, key, is_list)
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

"""A sprite or the Stage, as Python code sees it."""

import math
from collections.abc import Iterable, Sequence

from scratchgen.program.symbols import Place, Routine
from scratchgen.runtime.engine import Engine
from scratchgen.runtime.vm import values
from scratchgen.runtime.vm.actor import Actor
from scratchgen.runtime.vm.world import Unanswered
from scratchgen.scratch.sb3.saved_state import TargetState
from scratchgen.scratch.tree import List, Value, Variable
from scratchgen.support.errors import InputError, RunError, some_of, unknown


class Target:
    """A sprite or the Stage. It sees its own variables and lists, and then the Stage's."""

    def __init__(self, engine: Engine, actor: Actor) -> None:
        self.name = actor.sprite.name
        self.actor = actor
        self._engine = engine

    @property
    def variables(self) -> dict[str, Value]:
        """Its own variables, as they are now."""
        return {name: self.get(name) for name in self._names(is_list=False)}

    @property
    def lists(self) -> dict[str, list[Value]]:
        return {name: self.get_list(name) for name in self._names(is_list=True)}

    @property
    def custom_blocks(self) -> list[str]:
        """Their proccodes, such as `remoid %s`."""
        return list(self.actor.sprite.procedures)

    def get(self, name: str) -> Value:
        return values.exported(self.actor.cell(self.place(name)).cell_contents)

    def set(self, name: str, value: Value) -> None:
        self.actor.cell(self.place(name)).cell_contents = values.imported(value)

    def get_list(self, name: str) -> list[Value]:
        return values.exported_list(self.actor.cell(self.place(name, is_list=True)).cell_contents)

    def set_list(self, name: str, items: Iterable[Value]) -> None:
        self.actor.cell(self.place(name, is_list=True)).cell_contents = values.imported_list(items)

    def call(self, proccode: str, *arguments: Value, budget: int | None = None) -> None:
        """Run a custom block to its end, within `budget` loop turns and calls.

        Scripts that it starts take their turns while it runs, and are dropped when it ends.
        """
        routine, held = self.bind(proccode, arguments)
        self._engine.world.clock.allow(budget)
        try:
            finished = self._engine.call(self.actor, routine, held)
        except Unanswered as question:
            raise RunError(f"{routine} asks '{question}', and there is no answer.") from None
        if not finished:
            raise RunError(f"{routine} waits for something that will never happen.")

    def bind(self, proccode: str, arguments: Sequence[Value]) -> tuple[Routine, list[Value]]:
        self._engine.prepare()
        procedures = self.actor.sprite.procedures
        if (routine := procedures.get(proccode)) is None:
            raise unknown("custom block", proccode, procedures, f"'{self.name}'")
        if len(arguments) != len(routine.parameters):
            raise InputError(
                f"'{proccode}' takes {len(routine.parameters)} input(s), not {len(arguments)}."
            )
        return routine, [values.imported(each) for each in arguments]

    def place(self, name: str, *, is_list: bool = False) -> Place:
        sprite = self.actor.sprite
        if place := sprite.own(name, is_list) or sprite.stage.own(name, is_list):
            return place
        known = (
            each.name for each in sprite.places + sprite.stage.places if each.is_list == is_list
        )
        raise unknown("list" if is_list else "variable", name, known, f"'{self.name}'")

    def state(self) -> TargetState:
        actor, pose = self.actor, self.actor.pose
        held = [(place, actor.cell(place).cell_contents) for place in actor.sprite.places]
        variables = [(Variable(p.name, p.id), values.exported(v)) for p, v in held if not p.is_list]
        lists = [(List(p.name, p.id), values.exported_list(v)) for p, v in held if p.is_list]
        sprites = [each for each in self._engine.world.layers if not each.is_clone]
        lengths = {"x": pose.x, "y": pose.y, "size": pose.size}
        properties: dict[str, Value] = {
            key: value for key, value in lengths.items() if math.isfinite(value)
        }
        properties |= {
            "direction": pose.direction,
            "currentCostume": pose.costume,
            "visible": pose.visible,
            "volume": pose.volume,
            "rotationStyle": pose.rotation_style,
            "draggable": pose.draggable,
            "tempo": self._engine.world.tempo,
            "layerOrder": sprites.index(actor),
        }
        return TargetState(actor.sprite.stored, variables, lists, properties)

    def _names(self, *, is_list: bool) -> list[str]:
        return [place.name for place in self.actor.sprite.places if place.is_list == is_list]


def find_place(
    targets: Sequence[Target], name: str, sprite: Target | None, *, is_list: bool = False
) -> tuple[Target, Place]:
    """The chosen sprite's, else the Stage's, else that of the only sprite that has one."""
    noun = "list" if is_list else "variable"
    owners = {each: place for each in targets if (place := each.actor.sprite.own(name, is_list))}
    if not owners:
        if any(each.actor.sprite.own(name, not is_list) for each in targets):
            raise InputError(f"'{name}' is a {'variable' if is_list else 'list'}, not a {noun}.")
        places = (place for each in targets for place in each.actor.sprite.places)
        raise unknown(noun, name, (place.name for place in places if place.is_list == is_list))
    owner = next((each for each in (sprite, targets[0]) if each and each in owners), None)
    owner = owner or only_owner(list(owners), f"a {noun} named '{name}'")
    return owner, owners[owner]


def only_owner(owners: Sequence[Target], what: str) -> Target:
    if len(owners) > 1:
        names = some_of([owner.name for owner in owners])
        raise InputError(f"Several sprites have {what}: {names}. Choose one with --sprite.")
    return owners[0]

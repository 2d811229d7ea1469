"""A loaded project, for Python to set values in, call blocks of, and read results from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from scratchgen.errors import InputError, RunError, did_you_mean
from scratchgen.runtime import values
from scratchgen.runtime.actor import Actor
from scratchgen.runtime.engine import Engine
from scratchgen.runtime.probes import Probes
from scratchgen.runtime.program import Place, Routine, read_sprites
from scratchgen.runtime.registry import Kind
from scratchgen.runtime.world import Unanswered
from scratchgen.scratch.archive import Archive, read_archive
from scratchgen.scratch.tree import Value


@dataclass(frozen=True)
class Snapshot:
    """A moment to go back to, with `Player.restore`."""

    undo: tuple[Callable[[], None], ...]


class Player:
    """A project or a sprite file in the interpreter. The archive itself is never changed."""

    def __init__(
        self, project: Archive | str | PathLike[str], seed: int = 0, *, counting: bool = False
    ) -> None:
        self.archive = project if isinstance(project, Archive) else read_archive(Path(project))
        self.engine = Engine(read_sprites(self.archive), seed, Probes(counting))
        self.targets = [Target(self.engine, actor) for actor in self.engine.world.originals]

    @property
    def stage(self) -> "Target":
        return self.targets[0]

    @property
    def blocks_run(self) -> int:
        """Statements and reporters run so far. It stays 0 unless the player is `counting`."""
        return int(self.engine.world.blocks.cell_contents)

    def target(self, name: str) -> "Target":
        """A sprite, or the Stage."""
        for target in (*self.targets[1:], self.stage):
            if target.name == name:
                return target
        names = [target.name for target in self.targets]
        raise unknown("sprite", name, names)

    def snapshot(self) -> Snapshot:
        """Variables, lists, poses, layers and the random numbers to come. Clones are left out."""
        self.engine.prepare()
        return Snapshot((self.engine.world.save(), *(each.actor.save() for each in self.targets)))

    def restore(self, snapshot: Snapshot) -> None:
        for undo in snapshot.undo:
            undo()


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
            finished = self._engine.call(self.actor, routine, held, whole=False)
        except Unanswered as question:
            raise RunError(f"{routine} asks '{question}', and there is no answer.") from None
        if not finished:
            raise RunError(f"{routine} waits for something that will never happen.")

    def bind(self, proccode: str, arguments: tuple[Value, ...]) -> tuple[Routine, list[Value]]:
        self._engine.prepare()
        procedures = self.actor.sprite.procedures
        if (routine := procedures.get(proccode)) is None:
            raise unknown("custom block", proccode, procedures, f"'{self.name}'")
        if len(arguments) != len(routine.parameters):
            raise InputError(
                f"'{proccode}' takes {len(routine.parameters)} input(s), not {len(arguments)}."
            )
        held = [
            values.counted(value) if place.kind is Kind.COUNTER else value
            for place, value in zip(
                routine.parameters, map(values.imported, arguments), strict=True
            )
        ]
        return routine, held

    def place(self, name: str, *, is_list: bool = False) -> Place:
        sprite = self.actor.sprite
        if place := sprite.own(name, is_list) or sprite.stage.own(name, is_list):
            return place
        known = (
            each.name for each in sprite.places + sprite.stage.places if each.is_list == is_list
        )
        raise unknown("list" if is_list else "variable", name, known, f"'{self.name}'")

    def _names(self, *, is_list: bool) -> list[str]:
        return [place.name for place in self.actor.sprite.places if place.is_list == is_list]


def unknown(noun: str, name: str, known: Iterable[str], owner: str = "The project") -> InputError:
    known = list(dict.fromkeys(known))
    some = ", ".join(f"'{each}'" for each in known[:8]) + ", ..." * (len(known) > 8)
    hint = did_you_mean(name, known, most=3) or (f" It has {some}." if known else "")
    return InputError(f"{owner} has no {noun} named '{name}'.{hint}")

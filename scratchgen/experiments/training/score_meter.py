"""Telling a project's scores from the resets and the half-made totals in the same variable.

A loss is often set to 0 and then added up, again and again. Blocks put into a copy of the project
pass each finished value to a variable of its own, and that is the one to watch and to stop by.
"""

from dataclasses import dataclass, replace

from scratchgen.program import Program
from scratchgen.program.symbols import Place
from scratchgen.program.write_order import Write, WriteOrder
from scratchgen.runtime import Player, RunOptions
from scratchgen.runtime.runs.user_input import read_condition
from scratchgen.scratch.builder import if_
from scratchgen.scratch.sb3.archive import Archive, Json
from scratchgen.scratch.sb3.editing import editable
from scratchgen.scratch.sb3.encode import ScriptWriter
from scratchgen.scratch.tree import Stack, Value, Variable, stack

# What is to become of the latest value.
_IGNORED, _KEPT, _KEPT_IF_ANOTHER_FOLLOWS = 0, 1, 2


@dataclass(frozen=True)
class Meter:
    """The Stage's variables by which one of the project's is read."""

    name: str
    is_whole_at_stop: bool = False  # --until stops between two totals, not within one

    @property
    def reading(self) -> Variable:
        return Variable(f"{self.name} (for compare)")

    @property
    def latest(self) -> Variable:
        return Variable(f"{self.name} (latest, for compare)")

    @property
    def fate(self) -> Variable:
        return Variable(f"{self.name} (fate, for compare)")

    def readings(self, player: Player) -> list[Value]:
        """Those of the last run, with the total that no reset has come to pass on."""
        assert player.last_run is not None
        values = list(player.last_run.history[self.reading.name])
        is_cut = player.last_run.ending == "until" and not self.is_whole_at_stop
        if player.stage.get(self.fate.name) == _KEPT and not (is_cut and values):
            values.append(player.stage.get(self.latest.name))
        return values


def metered(
    archive: Archive, watch: str, options: RunOptions
) -> tuple[Archive, RunOptions, Meter | None]:
    """The project and the options to run in place of these. With no meter, `watch` is as it is."""
    if archive.stage is None:
        return archive, options, None
    project = _Project(editable(archive), options.sprite)
    until = options.until and read_condition(options.until).name
    meter = None
    if project.add_meter(watch, project.order(watch)):
        meter = Meter(watch, until not in (None, watch) and project.is_whole_at(watch, until or ""))
    if until and until != watch:
        order = project.order(until)
        is_plain = all(write.is_reset or write.is_count for write in order.after)
        is_metered = not is_plain and project.add_meter(until, order)
    else:
        is_metered = meter is not None
    if options.until and until and is_metered:
        options = replace(options, until=options.until.replace(until, Meter(until).reading.name, 1))
    return project.archive, options, meter


def in_users_words(note: str) -> str:
    return note.replace(Meter("").reading.name, "")


class _Project:
    def __init__(self, archive: Archive, sprite: str | None) -> None:
        self.archive = archive
        self._sprite = sprite
        self._program = Program(archive)
        self._program.bodies  # noqa: B018 - read before any meter is put in

    def order(self, *names: str) -> WriteOrder:
        return WriteOrder(self._program, [place for name in names for place in self._meant(name)])

    def add_meter(self, name: str, order: WriteOrder) -> bool:
        """False for a variable that no block computes."""
        if all(write.is_reset for write in order.after):
            return False
        meter, starts = Meter(name), _starts(order)
        stage = self.archive.stage or {}
        for variable in meter.reading, meter.latest, meter.fate:
            stage.setdefault("variables", {})[variable.name] = [variable.name, _IGNORED]
        sprites = {write.routine.sprite for write in order.after}
        writers = {sprite: ScriptWriter(self.archive, sprite.stored) for sprite in sprites}
        for write, following in order.after.items():
            if starts:
                blocks = _for_totals(meter, write, following, write in starts)
            else:
                blocks = () if write.is_reset else (meter.reading.set(_variable(write)),)
            assert write.node.block
            sprite = write.routine.sprite
            _insert(writers[sprite], sprite.stored, str(write.node.block.id), blocks)
        return True

    def is_whole_at(self, watch: str, until: str) -> bool:
        """Whether `until` changes only where the next total of `watch` is yet to start."""
        after = self.order(watch, until).after
        following = {
            other
            for write, others in after.items()
            if write.place.name == until and not write.is_reset
            for other in others
            if other and other.place.name == watch
        }
        return bool(following) and not any(
            write.builds_on_last or write.is_optional for write in following
        )

    def _meant(self, name: str) -> list[Place]:
        """The variable that `run` would watch. With none, the run will say what is wrong."""
        sprites = self._program.sprites
        owned = {sprite: place for sprite in sprites if (place := sprite.own(name, False))}
        chosen = [each for each in owned if each.name == self._sprite]
        chosen = chosen or [each for each in owned if each is each.stage] or list(owned)
        return [owned[chosen[0]]] if len(chosen) == 1 else []


def _variable(write: Write) -> Variable:
    return Variable(write.place.name, write.place.id)


def _starts(order: WriteOrder) -> set[Write]:
    """The writes that begin a value anew, if values are built up in steps again and again."""
    starts = {
        write
        for write in order.after
        if write.is_reset or not (write.builds_on_last or write.is_optional)
    }
    later = order.reached_from(set(order.after) - starts)
    is_built_on = (
        other and other.builds_on_last for write in starts & later for other in order.after[write]
    )
    return starts if any(is_built_on) else set()


def _for_totals(meter: Meter, write: Write, following: set[Write | None], is_start: bool) -> Stack:
    fate = _KEPT
    if write.is_reset:
        # A count of mistakes that stays at 0 is a true score.
        counts = [other.is_optional and other.builds_on_last for other in following if other]
        may_stand = bool(counts) and all(counts)
        fate = (
            _IGNORED if not may_stand else _KEPT_IF_ANOTHER_FOLLOWS if None in following else _KEPT
        )
    pass_on = if_(meter.fate > _IGNORED, meter.reading.set(meter.latest))
    return stack([pass_on] * is_start, meter.latest.set(_variable(write)), meter.fate.set(fate))


def _insert(writer: ScriptWriter, target: Json, key: str, statements: Stack) -> None:
    """Put statements after a block."""
    blocks = target["blocks"]
    if first := writer.write_stack(statements, key):
        last = first
        while blocks[last]["next"]:
            last = blocks[last]["next"]
        if following := blocks[key].get("next"):
            blocks[last]["next"] = following
            blocks[following] = blocks[following] | {"parent": last}
        blocks[key] = blocks[key] | {"next": first}

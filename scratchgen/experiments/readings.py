"""Telling a project's scores from the resets and the half-made totals in the same variable.

A loss is often set to 0 and then added up, again and again. Blocks put into a copy of the project
pass each finished value to a variable of its own, and that is the one to watch and to stop by.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scratchgen.experiments.write_order import Write, WriteOrder
from scratchgen.runtime import Player, RunOptions
from scratchgen.runtime.runs.user_input import read_condition
from scratchgen.scratch.builder import if_
from scratchgen.scratch.sb3.archive import Archive, Json
from scratchgen.scratch.sb3.decode import read_scripts
from scratchgen.scratch.sb3.editing import editable
from scratchgen.scratch.sb3.encode import ScriptWriter
from scratchgen.scratch.tree import Script, Stack, Value, Variable, stack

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
        self._scripts: list[Sequence[Script]] = [*map(read_scripts, archive.targets)]

    def order(self, *names: str) -> WriteOrder:
        users = {name: self._users(name) for name in names}
        return WriteOrder(self._scripts, lambda at, variable: at in users.get(variable.name, ()))

    def add_meter(self, name: str, order: WriteOrder) -> bool:
        """False for a variable that no block computes."""
        if all(write.is_reset for write in order.after):
            return False
        meter, starts = Meter(name), _starts(order)
        stage = self.archive.stage or {}
        for variable in meter.reading, meter.latest, meter.fate:
            stage.setdefault("variables", {})[variable.name] = [variable.name, _IGNORED]
        targets = self.archive.targets
        writers = {at: ScriptWriter(self.archive, targets[at]) for at in self._users(name)}
        for write, following in order.after.items():
            if starts:
                blocks = _for_totals(meter, write, following, write in starts)
            else:
                blocks = () if write.is_reset else (meter.reading.set(write.variable),)
            _insert(writers[write.target], targets[write.target], str(write.block.id), blocks)
        return True

    def is_whole_at(self, watch: str, until: str) -> bool:
        """Whether `until` changes only where the next total of `watch` is yet to start."""
        after = self.order(watch, until).after
        following = {
            other
            for write, others in after.items()
            if write.variable.name == until and not write.is_reset
            for other in others
            if other and other.variable.name == watch
        }
        return bool(following) and not any(
            write.builds_on_last or write.is_optional for write in following
        )

    def _users(self, name: str) -> list[int]:
        """The targets in which the name means the variable that `run` would watch."""
        targets = self.archive.targets
        owners = [
            at
            for at, target in enumerate(targets)
            if any(entry[0] == name for entry in target.get("variables", {}).values())
        ]
        chosen = [at for at in owners if targets[at]["name"] == self._sprite]
        chosen = chosen or [at for at in owners if targets[at].get("isStage")] or owners
        if len(chosen) != 1:
            return []  # the run will say what is wrong with the name
        if not targets[chosen[0]].get("isStage"):
            return chosen
        return [at for at in range(len(targets)) if at in chosen or at not in owners]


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
    return stack([pass_on] * is_start, meter.latest.set(write.variable), meter.fate.set(fate))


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

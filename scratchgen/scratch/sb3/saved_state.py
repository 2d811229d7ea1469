"""A copy of a project with the values that a run left in it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from scratchgen.scratch.sb3.archive import Archive, Json
from scratchgen.scratch.sb3.encode import stored
from scratchgen.scratch.tree import List, Value, Variable


@dataclass(frozen=True)
class TargetState:
    target: Json  # as it is in the archive
    variables: Sequence[tuple[Variable, Value]]
    lists: Sequence[tuple[List, Sequence[Value]]]
    properties: Mapping[str, Value]  # by their keys in the file, such as `direction`


def with_state(
    archive: Archive, states: Iterable[TargetState], shown: Mapping[str, bool]
) -> Archive:
    """All that the states do not mention is shared with the original, which is not changed.

    `shown` has the ids of the variables and lists that a block has shown or hidden.
    """
    updated = {id(state.target): _updated(state) for state in states}
    saved = archive.with_targets([updated.get(id(target), target) for target in archive.targets])
    if shown and not saved.is_sprite:
        monitors = [dict(each) for each in saved.document.get("monitors", [])]
        monitored = [each.get("id") for each in monitors]
        wanted = (key for key, visible in shown.items() if visible and key not in monitored)
        monitors += filter(None, (monitor_entry(saved, key) for key in wanted))
        for monitor in monitors:
            if (key := str(monitor.get("id"))) in shown:
                monitor["visible"] = shown[key]
        saved.document = saved.document | {"monitors": monitors}
    return saved


def monitor_entry(archive: Archive, key: str) -> Json | None:
    """For the variable or list of this id, as Scratch makes it: hidden, and not yet placed."""
    for owner in archive.targets:
        common = {
            "id": key, "spriteName": None if owner.get("isStage") else owner["name"],
            "width": 0, "height": 0, "x": None, "y": None, "visible": False,
        }  # fmt: skip
        if entry := owner.get("lists", {}).get(key):
            kind = {"mode": "list", "opcode": "data_listcontents", "params": {"LIST": entry[0]}}
            return common | kind | {"value": entry[1]}
        if entry := owner.get("variables", {}).get(key):
            return common | {
                "mode": "default", "opcode": "data_variable", "params": {"VARIABLE": entry[0]},
                "value": entry[1], "sliderMin": 0, "sliderMax": 100, "isDiscrete": True,
            }  # fmt: skip
    return None


def _updated(state: TargetState) -> Json:
    target: Json = state.target | {
        key: stored(value) for key, value in state.properties.items() if key in state.target
    }
    variables = [(named, stored(value)) for named, value in state.variables]
    lists = [(named, [*map(stored, items)]) for named, items in state.lists]
    for table, contents in (("variables", variables), ("lists", lists)):
        entries = target[table] = dict(target.get(table, {}))
        for named, content in contents:
            key = named.name if named.id is None else named.id
            entries[key] = [named.name, content, *entries.get(key, ())[2:]]  # keeps a cloud mark
    return target

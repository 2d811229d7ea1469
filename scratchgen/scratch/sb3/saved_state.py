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


def with_state(archive: Archive, states: Iterable[TargetState]) -> Archive:
    """All that the states do not mention is shared with the original, which is not changed."""
    updated = {id(state.target): _updated(state) for state in states}
    return archive.with_targets([updated.get(id(target), target) for target in archive.targets])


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

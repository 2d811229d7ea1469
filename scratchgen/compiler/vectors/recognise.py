"""Knowing the blocks of list functions again, under the names that their lists have now."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from scratchgen.compiler.vectors.record import ListRecord, read_list_comment
from scratchgen.scratch.sb3.archive import Json
from scratchgen.scratch.tree import List, Script, Variable, walk
from scratchgen.support.errors import InputError

_SLOTS = ("input", "output", "output_gradient", "input_gradient")


def list_blocks(
    scripts: Mapping[str, Script], target: Json, *, skip_damaged: bool = False
) -> dict[str, ListRecord]:
    """By proccode, those of one sprite's definitions that have our comment."""
    records = {}
    for proccode, script in scripts.items():
        with suppress(*[InputError] * skip_damaged):
            if record := read_list_comment(script.comment):
                records[proccode] = record
    own = {entry[0] for kind in ("variables", "lists") for entry in target.get(kind, {}).values()}

    def current(record: ListRecord) -> ListRecord:
        pair = record.subject.name, record.binding.label
        partners = [c for c, r in records.items() if (r.subject.name, r.binding.label) == pair]
        used = walk(block for proccode in partners for block in scripts[proccode].body)
        named = list(dict.fromkeys(each for each in used if isinstance(each, Variable | List)))
        renamed = dict(_renamed(record, named, own))
        bound = {slot: getattr(record.binding, slot) for slot in _SLOTS}
        moved: dict[str, Any] = {slot: renamed.get(name, name) for slot, name in bound.items()}
        return replace(
            record, binding=replace(record.binding, **moved), renamed=(*renamed.items(),)
        )

    return {proccode: current(record) for proccode, record in records.items()}


def _renamed(
    record: ListRecord, used: Sequence[Variable | List], own: set[str]
) -> Iterable[tuple[str, str]]:
    """Upload Sprite puts the sprite's name first. Of other new names, one of a kind is known."""
    prefix = f"{record.subject.name} "
    uploaded = {
        each.name[at + 2 :]: each.name for each in used if (at := each.name.find(f": {prefix}")) > 0
    }
    yield from uploaded.items()
    for kind in (Variable, List):
        expected = [each.name for each in record.places if isinstance(each, kind)]
        present = [each.name for each in used if isinstance(each, kind)]
        gone = [name for name in expected if name not in (*present, *own, *uploaded)]
        known = (*expected, *uploaded.values())
        new = [name for name in present if name not in known and not name.startswith(prefix)]
        if len(gone) == len(new) == 1:
            yield gone[0], new[0]

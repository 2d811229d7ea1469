"""The last look at generated JSON: its schema, and everything that it refers to.

Much of what this refuses would load and run, and then be dropped by the editor without a word.
"""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from scratchgen.scratch.opcodes import OPCODES
from scratchgen.scratch.sb3.archive import Archive, Json
from scratchgen.scratch.sb3.references import BY_CODE, BY_FIELD, TABLES, Named
from scratchgen.support.errors import CheckError

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator


def validate(archive: Archive) -> None:
    """Refuse a generated file that Scratch would not load and draw whole."""
    _refuse(_schema_faults("sprite" if archive.is_sprite else "project", archive.document))
    for target in archive.targets:
        _refuse(
            f"the picture of costume '{costume['name']}' is missing"
            for costume in target["costumes"]
            if costume["md5ext"] not in archive.assets
        )
        validate_blocks(archive, target, target["blocks"])


def validate_blocks(archive: Archive, target: Json, keys: Iterable[str]) -> None:
    """The same for some blocks of a target, such as those just added to someone's project."""
    entries = {key: target["blocks"][key] for key in keys}
    shapes = {(entry.get("opcode"), _shape(entry)): entry for entry in entries.values()}
    _refuse(fault for entry in shapes.values() for fault in _schema_faults("block", entry))
    references = _References(archive, target)
    _refuse(
        f"block {key} ({entry['opcode']}) of '{target['name']}' {fault}"
        for key, entry in entries.items()
        for fault in references.faults(key, entry)
    )


def _shape(part: Any) -> object:
    """All that the schema can tell of a block, but its opcode. Thousands share a few dozen."""
    kind = type(part)
    if kind is str:
        return kind if part.isprintable() else part
    if kind is list:
        return (*part[:1] * (type(part[0]) is int), *map(_shape, part)) if part else ()
    return (kind, *part, *map(_shape, part.values())) if kind is dict else kind


def _refuse(faults: Iterator[str]) -> None:
    for fault in faults:
        raise CheckError(f"Scratch could not open these blocks, so nothing was written: {fault}")


@cache
def _validator(part: str) -> "Draft202012Validator":
    from jsonschema import Draft202012Validator  # slow to import, and only writers need it

    schema = json.loads(files(__package__).joinpath("schema.json").read_bytes())
    return Draft202012Validator(schema | schema["$defs"][part])


def _schema_faults(part: str, instance: Json) -> Iterator[str]:
    for error in _validator(part).iter_errors(instance):
        yield f"{error.json_path} breaks the rule '{error.validator}': {error.message[:120]}"


class _References:
    """What the blocks of one target may point at."""

    def __init__(self, archive: Archive, target: Json) -> None:
        self._target = target
        self._owners = [target, archive.stage or target]
        self._proccodes = {
            entry.get("mutation", {}).get("proccode")
            for entry in target["blocks"].values()
            if isinstance(entry, dict) and entry["opcode"] == "procedures_prototype"
        }

    def faults(self, key: str, entry: Json) -> Iterator[str]:
        blocks = self._target["blocks"]
        held = [content for contents in entry["inputs"].values() for content in contents[1:]]
        for child in [entry["next"], *held]:
            if isinstance(child, str) and blocks.get(child, {}).get("parent") != key:
                yield f"holds {child}, which is missing or hangs elsewhere"
            elif isinstance(child, list) and child[0] in BY_CODE:
                yield from self._missing(BY_CODE[child[0]], *child[1:3])
        for name in entry["fields"].keys() & BY_FIELD:
            yield from self._missing(BY_FIELD[name], *entry["fields"][name])
        if not entry["topLevel"] and entry["parent"] not in blocks:
            yield "hangs from nothing"
        if "comment" in entry and entry["comment"] not in self._target["comments"]:
            yield "has lost its comment"
        if entry["opcode"] == "procedures_call" and (
            entry["mutation"]["proccode"] not in self._proccodes
        ):
            yield f"calls '{entry['mutation']['proccode']}', which is not defined"
        for slot in OPCODES[entry["opcode"]].slots if entry["opcode"] in OPCODES else ():
            if slot.kind == "boolean" and slot.name in entry["inputs"]:
                content = entry["inputs"][slot.name][1]
                opcode = isinstance(content, str) and OPCODES.get(blocks[content]["opcode"])
                if not opcode or opcode.shape != "boolean":
                    yield "has a round block in a pointed slot"

    def _missing(self, kind: Named, name: str, key: str) -> Iterator[str]:
        table = TABLES[kind]
        if not any(key in owner.get(table, ()) for owner in self._owners):
            yield f"uses '{name}', which is not among the {table}"

"""From the script tree to a target's JSON, beside whatever the target already holds."""

import hashlib
import itertools
import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

from scratchgen.scratch.opcodes import ARGUMENT_MARK, LITERAL_CODES, OPCODES
from scratchgen.scratch.sb3 import layout
from scratchgen.scratch.sb3.archive import Archive, Json
from scratchgen.scratch.sb3.references import CODES, TABLES
from scratchgen.scratch.tree import (
    Block,
    Expression,
    List,
    Literal,
    Message,
    Script,
    Signature,
    Stack,
    Value,
    Variable,
)

COMMENT_LIMIT = 8000  # Scratch refuses to load a longer comment

# An input holds its own shadow, a block with no shadow, or a block that covers a shadow.
SHADOW, BARE, COVERED = 1, 2, 3


def stored(value: Value) -> Value:
    """A value as project.json can hold it. Numbers stay numbers, which the VM reads fastest."""
    if isinstance(value, str | bool):
        return value
    if not math.isfinite(value):
        return json.dumps(value)
    if value == 0 and math.copysign(1, value) < 0:
        return "-0"
    return int(value) if abs(value) < 2**53 and value == int(value) else value


class ScriptWriter:
    """Adds scripts, variables and lists to one target of an archive, with ids that are free.

    A name means the target's variable, else the Stage's, else a new one of the target's own.
    """

    def __init__(self, archive: Archive, target: Json) -> None:
        self._archive = archive
        self._target = target
        self._stage = archive.stage or target
        self._blocks: Json = target.setdefault("blocks", {})
        self._taken = {
            key
            for other in archive.targets
            for table in ("blocks", "comments", *TABLES.values())
            for key in other.get(table, ())
        }
        # The VM finds a block fastest by a small whole number.
        self._numbers = (key for key in map(str, itertools.count(1)) if key not in self._blocks)
        self._ids: dict[tuple[str, str], str] = {
            (table, entry if table == "broadcasts" else entry[0]): key
            for owner in (self._stage, target)
            for table in TABLES.values()
            for key, entry in reversed(owner.get(table, {}).items())
        }
        self.written: list[str] = []  # ids of the blocks that this writer made

    def declare(
        self, named: Variable | List | Message, content: Value | Sequence[Value] | None = None
    ) -> str:
        """The id of a variable, list or message. A new one starts with `content`."""
        table = TABLES[type(named)]
        if named.id and any(named.id in own.get(table, ()) for own in (self._target, self._stage)):
            return named.id
        if (table, named.name) not in self._ids:
            key = self._ids[table, named.name] = self._free_id(f"{table} {named.name}")
            if isinstance(named, Message):
                self._stage.setdefault(table, {})[key] = named.name
            elif isinstance(content, str | int | float):
                self._target.setdefault(table, {})[key] = [named.name, stored(content)]
            else:
                start = [*map(stored, content or ())] if isinstance(named, List) else 0
                self._target.setdefault(table, {})[key] = [named.name, start]
        return self._ids[table, named.name]

    def add(self, scripts: Iterable[Script]) -> list[str]:
        """Write the scripts in a column below all that is there, and return their hats' ids."""
        left, top = layout.free_corner(self._target)
        hats = []
        for script in scripts:
            signature = script.hat.signature
            hat = self._free_id(f"script {signature.proccode if signature else script.hat.opcode}")
            entry = self._block(script.hat, None, hat)
            entry["next"] = self.write_stack(script.body, hat)
            if script.comment:
                top += self._comment(hat, script.comment, left, top) + layout.COMMENT_GAP
            entry.update(topLevel=True, x=left, y=top)
            top += layout.stack_height(self._blocks, hat) + layout.SCRIPT_GAP
            hats.append(hat)
        return hats

    def write_stack(self, body: Stack, parent: str) -> str | None:
        """Write statements that hang from `parent`, which the caller points at the id returned."""
        keys: list[str] = []
        for statement in body:
            keys.append(next(self._numbers))
            self._block(statement, keys[-2] if len(keys) > 1 else parent, keys[-1])
        for key, following in itertools.pairwise(keys):
            self._blocks[key]["next"] = following
        return keys[0] if keys else None

    def _free_id(self, purpose: str) -> str:
        """An id that no sprite has, nor is likely to have in a project that this one joins."""
        candidates = (
            "s" + hashlib.sha256(ascii((self._target["name"], purpose, n)).encode()).hexdigest()[:8]
            for n in itertools.count()
        )
        key = next(candidate for candidate in candidates if candidate not in self._taken)
        self._taken.add(key)
        return key

    def _entry(self, key: str, opcode: str, parent: str | None, *, shadow: bool = False) -> Json:
        self.written.append(key)
        entry: Json = {
            "opcode": opcode, "next": None, "parent": parent, "inputs": {}, "fields": {},
            "shadow": shadow, "topLevel": False,
        }  # fmt: skip
        self._blocks[key] = entry
        return entry

    def _block(self, node: Block, parent: str | None, key: str) -> Json:
        entry = self._entry(key, node.opcode, parent)
        kinds = {slot.name: slot.kind for slot in OPCODES[node.opcode].slots}
        if node.signature and node.opcode == "procedures_definition":
            entry["inputs"]["custom_block"] = [SHADOW, self._prototype(node.signature, key)]
        elif node.signature:
            entry["mutation"] = _mutation(node.signature)
            kinds = dict(zip(node.signature.argument_ids, slot_kinds(node.signature), strict=True))
        elif node.opcode == "control_stop":
            goes_on = str(node.fields["STOP_OPTION"]).startswith("other")
            entry["mutation"] = _empty_mutation() | {"hasnext": json.dumps(goes_on)}
        elif node.opcode.startswith("pen_") and not self._archive.is_sprite:
            extensions = self._archive.document.setdefault("extensions", [])
            extensions += {"pen"}.difference(extensions)
        for name, content in node.inputs.items():
            entry["inputs"][name] = self._input(content, name, kinds[name], key)
        for name, body in node.branches.items():
            entry["inputs"][name] = [BARE, self.write_stack(body, key)]
        for name, field in node.fields.items():
            entry["fields"][name] = (
                [field, None] if isinstance(field, str) else [field.name, self.declare(field)]
            )
        return entry

    def _input(self, content: Expression, name: str, kind: str, parent: str) -> list[Any]:
        reporter: str | list[Any]
        match content:
            case Literal(value):
                return [SHADOW, self._shadow(value, name, kind, parent)]
            case Message():
                return [SHADOW, self._named(content)]
            case Variable() | List():
                reporter = self._named(content)
            case Block():
                reporter = next(self._numbers)
                entry = self._block(content, parent, reporter)
                if content.signature:  # one of TurboWarp's custom reporters
                    entry["mutation"]["return"] = "2" if kind == "boolean" else "1"
        if kind == "boolean":
            return [BARE, reporter]
        return [COVERED, reporter, self._shadow("", name, kind, parent)]

    def _named(self, named: Variable | List | Message) -> list[Any]:
        return [CODES[type(named)], named.name, self.declare(named)]

    def _shadow(self, value: Value, name: str, kind: str, parent: str) -> str | list[Any]:
        if kind in LITERAL_CODES:
            typed = json.dumps(value) if isinstance(value, bool) else stored(value)
            return [LITERAL_CODES[kind], typed or "#000000" if kind == "colour" else typed]
        if kind == "broadcast":
            return self._named(Message(str(value or "message1")))
        key = next(self._numbers)
        self._entry(key, kind, parent, shadow=True)["fields"][name] = [str(value), None]
        return key

    def _prototype(self, signature: Signature, parent: str) -> str:
        key = next(self._numbers)
        entry = self._entry(key, "procedures_prototype", parent, shadow=True)
        entry["mutation"] = _mutation(signature) | {
            "argumentnames": json.dumps(signature.argument_names),
            "argumentdefaults": json.dumps([str(value) for value in signature.argument_defaults]),
        }
        arguments = signature.argument_ids, signature.argument_names, slot_kinds(signature)
        for argument_id, name, kind in zip(*arguments, strict=True):
            opcode = f"argument_reporter_{'boolean' if kind == 'boolean' else 'string_number'}"
            reporter = next(self._numbers)
            self._entry(reporter, opcode, key, shadow=True)["fields"]["VALUE"] = [name, None]
            entry["inputs"][argument_id] = [SHADOW, reporter]
        return key

    def _comment(self, hat: str, text: str, left: int, top: int) -> int:
        """Attach a comment to a hat, and return its height."""
        key = self._blocks[hat]["comment"] = f"{hat}_comment"
        width, height = layout.comment_size(text)
        self._target.setdefault("comments", {})[key] = {
            "blockId": hat, "x": left, "y": top, "width": width,
            "height": height, "minimized": False, "text": text,
        }  # fmt: skip
        return height


def slot_kinds(signature: Signature) -> list[str]:
    """The kind of slot that each argument of a custom block has."""
    marks = ARGUMENT_MARK.findall(signature.proccode)
    return ["boolean" if mark == "%b" else "text" for mark in marks]


def _empty_mutation() -> Json:
    return {"tagName": "mutation", "children": []}


def _mutation(signature: Signature) -> Json:
    return _empty_mutation() | {
        "proccode": signature.proccode,
        "argumentids": json.dumps(signature.argument_ids),
        "warp": json.dumps(signature.warp),
    }

"""A target's JSON as trees of blocks."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from scratchgen.scratch.cast import to_double, to_text
from scratchgen.scratch.opcodes import OPCODES
from scratchgen.scratch.sb3.archive import Json
from scratchgen.scratch.sb3.references import BY_CODE, BY_FIELD, Named
from scratchgen.scratch.tree import (
    Block,
    Expression,
    Field,
    List,
    Literal,
    Message,
    Script,
    Signature,
    Stack,
    Value,
    Variable,
)
from scratchgen.support.errors import InputError
from scratchgen.support.python_limits import RecursionRoom, collector_paused

NESTING_LIMIT = 2_000  # blocks inside blocks; the editor gives up well before

_HOLDERS = (
    "math_", "text", "colour_picker", "data_variable", "data_listcontents", "looks_costume",
    "looks_backdrops", "sensing_keyoptions",
)  # fmt: skip


def read_scripts(target: Json) -> list[Script]:
    """The scripts that start with a hat, in the order that Scratch starts them."""
    try:
        with RecursionRoom(5 * NESTING_LIMIT), collector_paused():
            return _Reader(target).scripts()
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f"The blocks of '{target.get('name')}' are damaged: one is not in Scratch 3's format."
        ) from error


def named_in_fields(target: Json) -> Iterator[Variable | List]:
    """What the menus of all its blocks name, loose ones too, in the order that Scratch looks."""
    blocks = target.get("blocks", {})
    for key in javascript_order(blocks):
        with suppress(AttributeError, LookupError, TypeError):  # a loose block may be anything
            fields = _fields(blocks[key]).values()
            yield from (each for each in fields if isinstance(each, Variable | List))


def read_value(stored: object) -> Value:
    """A literal, a variable's value or a list's item."""
    if isinstance(stored, str | float | bool):
        return stored
    return to_double(stored) if isinstance(stored, int) else json.dumps(stored)


def read_values(stored: list[Any]) -> Iterable[Value]:
    """A list's items, of which there may be millions. Whole numbers may stay ints."""
    return stored if {*map(type, stored)} <= {str, float, int, bool} else map(read_value, stored)


def javascript_order(keys: Iterable[str]) -> list[str]:
    """JavaScript visits an object's keys that are whole numbers first, ascending."""

    def rank(key: str) -> int:
        plain = len(key) <= 10 and key.isascii() and key.isdigit() and str(int(key)) == key
        return min(int(key), 2**32 - 1) if plain else 2**32 - 1

    return sorted(keys, key=rank)


class _Reader:
    def __init__(self, target: Json) -> None:
        self._target = target
        self._blocks: Json = target.get("blocks", {})
        self._seen: set[str] = set()
        self._first: dict[str, Signature] = {}
        self._defined: dict[str, Signature] = {}

    def scripts(self) -> list[Script]:
        # By the comment's own link, since some versions save a block's link under a stale id.
        comments = {
            str(comment.get("blockId")): str(comment.get("text", ""))
            for comment in self._target.get("comments", {}).values()
        }
        hats = [key for key, stored in self._blocks.items() if _starts_script(stored)]
        hats = javascript_order(hats)
        # Scratch takes the arguments from a name's first prototype, even one that was left loose.
        for key in javascript_order(filter(self._is_prototype, self._blocks)):
            signature = _signature(self._blocks[key]["mutation"])
            self._first.setdefault(signature.proccode, signature)
        for key in hats:
            if defined := self._prototype(self._blocks[key]):
                self._defined.setdefault(defined.proccode, defined)
        scripts = []
        for key in hats:
            hat, *body = self._stack(key, 0)
            scripts.append(Script(hat, tuple(body), comments.get(key, "")))
        return scripts

    def _is_prototype(self, key: str) -> bool:
        stored = self._blocks[key]
        return "mutation" in stored and stored["opcode"] == "procedures_prototype"

    def _prototype(self, definition: Json) -> Signature | None:
        link = definition.get("inputs", {}).get("custom_block")
        prototype = self._blocks.get(str(link[1]), {}) if link else {}
        if "mutation" not in prototype:
            return None
        own = _signature(prototype["mutation"])
        return replace(self._first.get(own.proccode, own), warp=own.warp)

    def _stack(self, first: object, depth: int) -> Stack:
        blocks = []
        key = str(first)
        while isinstance(stored := self._blocks.get(key), dict):
            blocks.append(self._block(key, stored, depth))
            if stored.get("next") is None:
                break
            key = str(stored["next"])
        return tuple(blocks)

    def _block(self, key: str, stored: Json, depth: int) -> Block:
        name = self._target.get("name")
        if key in self._seen:
            raise InputError(
                f"The blocks of '{name}' are damaged: block '{key}' is part of a cycle, "
                "or is in two places at once."
            )
        if depth > NESTING_LIMIT:
            raise InputError(f"'{name}' nests blocks more than {NESTING_LIMIT:,} deep.")
        self._seen.add(key)
        opcode, signature = stored["opcode"], None
        if not isinstance(opcode, str):
            raise TypeError(opcode)
        inputs: dict[str, Expression] = {}
        branches: dict[str, Stack] = {}
        for slot, content in stored.get("inputs", {}).items():
            if slot == "custom_block":
                signature = self._prototype(stored)
            elif slot.startswith("SUBSTACK"):
                if body := self._stack(content[1], depth + 1):
                    branches[slot] = body
            elif (filling := self._input(content[1], depth + 1)) is not None:
                inputs[slot] = filling
        if opcode == "procedures_call":
            signature = _signature(stored["mutation"])
            # A call does not store its arguments' names.
            defined = self._defined.get(signature.proccode, signature)
            signature = defined if defined.argument_ids == signature.argument_ids else signature
        return Block(opcode, inputs, _fields(stored), branches, signature, key)

    def _input(self, content: Any, depth: int) -> Expression | None:
        if isinstance(content, list):
            if named := BY_CODE.get(content[0]):
                return _named(named, content[1:])
            return Literal(read_value(content[1]))
        if content is None or not isinstance(stored := self._blocks.get(str(content)), dict):
            return None
        if not _is_menu(stored):
            return self._block(str(content), stored, depth)
        ((slot, choice),) = stored["fields"].items()
        if named := BY_FIELD.get(slot):
            return _named(named, choice)
        return Literal(read_value(choice[0]))


def _starts_script(stored: Any) -> bool:
    if not isinstance(stored, dict) or not stored.get("topLevel") or stored.get("shadow"):
        return False
    known = OPCODES.get(stored["opcode"])
    return known.shape == "hat" if known else "_when" in stored["opcode"]


def _is_menu(stored: Json) -> bool:
    """Whether a block only holds a value or a name."""
    opcode = stored["opcode"]
    if opcode in OPCODES or stored.get("inputs") or len(stored.get("fields", ())) != 1:
        return False
    return bool(stored.get("shadow") or "menu" in opcode or opcode.startswith(_HOLDERS))


def _fields(stored: Json) -> dict[str, Field]:
    return {
        slot: _named(BY_FIELD[slot], choice) if slot in BY_FIELD else _text(choice[0])
        for slot, choice in stored.get("fields", {}).items()
    }


def _named(kind: Named, stored: list[Any]) -> Variable | List | Message:
    key = stored[1] if len(stored) > 1 else None
    return kind(_text(stored[0]), None if key is None else _text(key))


def _text(stored: object) -> str:
    return stored if isinstance(stored, str) else to_text(read_value(stored))


def _signature(mutation: Json) -> Signature:
    def listed(key: str) -> list[object]:
        stored = mutation.get(key, [])
        if str(stored).count("[") > 500:  # the JSON parser recurses on C's stack
            raise ValueError(stored)
        return list(json.loads(stored) if isinstance(stored, str) else stored)

    return Signature(
        _text(mutation["proccode"]),
        tuple(map(_text, listed("argumentnames"))),
        tuple(map(_text, listed("argumentids"))),
        tuple(map(read_value, listed("argumentdefaults"))),
        mutation.get("warp") in (True, "true"),
    )

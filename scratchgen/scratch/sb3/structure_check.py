"""A quick look at a file's JSON, so that all later code can rely on its outline.

It asks far less than the schema for files that we write: real projects are often a little odd.
"""

from collections.abc import Callable
from typing import Any


def _is_block(entry: Any) -> bool:
    if isinstance(entry, list):  # a loose variable or list reporter
        return len(entry) >= 2
    return (
        isinstance(entry, dict)
        and isinstance(entry.get("opcode"), str)
        and isinstance(entry.get("inputs", {}), dict)
        and isinstance(entry.get("fields", {}), dict)
        and isinstance(entry.get("mutation", {}), dict)
    )


def _is_variable(entry: Any) -> bool:
    return isinstance(entry, list) and len(entry) >= 2 and isinstance(entry[0], str)


_TABLES: dict[str, Callable[[Any], bool]] = {
    "blocks": _is_block,
    "variables": _is_variable,
    "lists": lambda entry: _is_variable(entry) and isinstance(entry[1], list),
    "broadcasts": lambda entry: isinstance(entry, str),
    "comments": lambda entry: isinstance(entry, dict),
}


def _are_objects(entries: Any) -> bool:
    return isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)


def find_fault(document: dict[str, Any], *, is_sprite: bool) -> str | None:
    """What is wrong, as the end of a sentence."""
    if is_sprite == ("targets" in document):
        return "it does not describe a " + ("sprite" if is_sprite else "project")
    targets = [document] if is_sprite else document["targets"]
    if not _are_objects(targets) or not all(isinstance(each.get("name"), str) for each in targets):
        return "its list of sprites cannot be read"
    if not is_sprite and sum(bool(target.get("isStage")) for target in targets) != 1:
        return "it does not have exactly one Stage"
    if not _are_objects(document.get("monitors", [])):
        return "its monitors cannot be read"
    if not isinstance(document.get("extensions", []), list):
        return "its extensions cannot be read"
    for target in targets:
        for table, is_entry in _TABLES.items():
            entries = target.get(table, {})
            if not isinstance(entries, dict) or not all(map(is_entry, entries.values())):
                return f"the {table} of '{target['name']}' cannot be read"
        for table in ("costumes", "sounds"):
            if not _are_objects(target.get(table, [])):
                return f"the {table} of '{target['name']}' cannot be read"
    return None

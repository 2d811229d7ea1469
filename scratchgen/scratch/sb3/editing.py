"""Changing the scripts that a project already has, and nothing else in it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from scratchgen.scratch.sb3 import layout
from scratchgen.scratch.sb3.archive import Archive, Json
from scratchgen.scratch.sb3.decode import read_value
from scratchgen.scratch.sb3.encode import BARE, COVERED, SHADOW, ScriptWriter
from scratchgen.scratch.sb3.references import TABLES
from scratchgen.scratch.sb3.validate import validate_blocks
from scratchgen.scratch.tree import Block, Expression, List, Literal, Message, Stack, Variable

_TABLES = ("blocks", "comments", *TABLES.values())


def editable(archive: Archive) -> Archive:
    """A copy for a `ScriptEditor` to change. It shares the entries of its tables, for speed."""
    targets = [
        target | {table: dict(target[table]) for table in _TABLES if table in target}
        for target in archive.targets
    ]
    copy = archive.with_targets(targets)
    if "extensions" in copy.document:
        copy.document["extensions"] = list(copy.document["extensions"])
    return copy


def count_calls(target: Json, proccode: str) -> int:
    """How often a custom block is used, in loose stacks too."""
    entries = (entry for entry in target.get("blocks", {}).values() if isinstance(entry, dict))
    calls = (entry for entry in entries if entry["opcode"] == "procedures_call")
    return sum(entry.get("mutation", {}).get("proccode") == proccode for entry in calls)


def count_definitions(target: Json) -> int:
    entries = (entry for entry in target.get("blocks", {}).values() if isinstance(entry, dict))
    return sum(entry["opcode"] == "procedures_definition" for entry in entries)


def excerpt(stages: Iterable[Json], target: Json, hats: Iterable[str]) -> Archive:
    """Some of a target's scripts by themselves, with empty lists: quick to load and to run."""

    def bare(owner: Json) -> Json:
        lists: Json = {key: [entry[0], []] for key, entry in owner.get("lists", {}).items()}
        return owner | {"blocks": {}, "lists": lists}

    blocks = target["blocks"]
    kept = bare(target) | {"blocks": {key: blocks[key] for key in _family(blocks, hats)}}
    return Archive({"targets": [*map(bare, stages), kept]})


class ScriptEditor(ScriptWriter):
    """Also replaces scripts. It never changes an entry that it did not write, but swaps in a copy.

    A block that was read from the file is written as it was stored, whatever its opcode, with the
    inputs that its tree now has.

    `borrowed` are things that blocks use and the file lacks, as a sprite file lacks the Stage's.
    """

    def __init__(
        self, archive: Archive, target: Json, borrowed: Sequence[Variable | List] = ()
    ) -> None:
        self._whole = archive
        if borrowed:
            stage = archive.stage or target
            lender = stage | {"isStage": True, "broadcasts": stage.setdefault("broadcasts", {})}
            for table, kind in (("variables", Variable), ("lists", List)):
                lent = {each.id: [each.name, 0] for each in borrowed if isinstance(each, kind)}
                lender[table] = stage.get(table, {}) | lent
            archive = Archive(archive.document | {"targets": [lender, *archive.targets]})
            self._whole = archive if self._whole.is_sprite else self._whole
        super().__init__(archive, target)
        self._free: tuple[int, int] | None = None
        self._stored = dict(self._blocks)
        self._comments = {
            each.get("blockId"): key for key, each in target.get("comments", {}).items()
        }

    def replace_body(self, hat: str, body: Stack, comment: str | None) -> None:
        """Give a script other statements, and any new comment. One that has grown is moved."""
        blocks, comments = self._blocks, self._target.setdefault("comments", {})
        height = layout.stack_height(blocks, hat)
        entry = blocks[hat] = dict(blocks[hat])
        own = [key for key, each in comments.items() if each.get("blockId") == hat]
        self._remove(_family(blocks, [entry.get("next")]))
        entry["next"] = self.write_stack(body, hat)
        new_height = layout.stack_height(blocks, hat)
        if comment is None:
            if new_height > height:
                self.move_to_free_space(hat)
            return
        room = layout.comment_size(str(comments[own[-1]].get("text")))[1] if own else 0
        if new_height <= height and layout.comment_size(comment)[1] <= room:
            comments[own[-1]] = comments[own[-1]] | {"text": comment}
            return
        for key in own[-1:]:
            del comments[key]
        self.move_to_free_space(hat, comment)

    def move_to_free_space(self, hat: str, comment: str = "") -> None:
        """Put a script below all the others, with the comments that it has, and any new one."""
        left, top = self._free or layout.free_corner(self._target)
        comments, family = self._target.get("comments", {}), set(_family(self._blocks, [hat]))
        entry = self._blocks[hat] = dict(self._blocks[hat])
        for key, each in comments.items():
            if each.get("blockId") in family:
                comments[key] = each | {"x": left, "y": top}
                top += round(each.get("height") or 0) + layout.COMMENT_GAP
        if comment:
            top += self._comment(hat, comment, left, top) + layout.COMMENT_GAP
        entry.update(x=left, y=top)
        self._free = left, top + layout.stack_height(self._blocks, hat) + layout.SCRIPT_GAP

    def excerpt(self, hats: Iterable[str]) -> Archive:
        stages = [each for each in self._whole.targets if each.get("isStage")]
        return excerpt([] if self._target.get("isStage") else stages[-1:], self._target, hats)

    def validate(self) -> None:
        """Refuse what was written, unless Scratch will load and draw it."""
        kept = [key for key in self.written if key in self._blocks]
        validate_blocks(self._archive, self._target, kept)

    def _block(self, node: Block, parent: str | None, key: str) -> Json:
        if not isinstance(old := self._stored.get(node.id or ""), dict):
            return super()._block(node, parent, key)
        entry = self._entry(key, node.opcode, parent)
        entry["fields"] = old.get("fields", {})
        if "mutation" in old:
            called = {"proccode": node.signature.proccode} if node.signature else {}
            entry["mutation"] = old["mutation"] | called
        comments, own = self._target.get("comments", {}), self._comments.get(node.id, "")
        if own in comments and comments[own].get("blockId") is None:
            comments[own], entry["comment"] = comments[own] | {"blockId": key}, own
        for name, content in node.inputs.items():
            entry["inputs"][name] = self._refilled(old.get("inputs", {}).get(name), content, key)
        for name, body in node.branches.items():
            entry["inputs"][name] = [BARE, self.write_stack(body, key)]
        return entry

    def _refilled(self, held: list[Any] | None, content: Expression, parent: str) -> list[Any]:
        """An input that keeps what was typed or chosen in it, if need be under a reporter."""
        is_reporter = not isinstance(content, Literal | Message)
        if held and held[0] == SHADOW and not is_reporter and _holds(held[1], content):
            return [SHADOW, self._shadow_copy(held[1], parent)]
        if not (held and is_reporter):
            return self._input(content, "", "text", parent)
        bare = self._input(content, "", "boolean", parent)
        shadow = held[0] != BARE and self._shadow_copy(held[-1], parent)
        return [COVERED, bare[1], shadow] if shadow else bare

    def _shadow_copy(self, held: object, parent: str) -> object:
        """Of what was typed or chosen in a slot."""
        if not isinstance(held, str):
            return held
        if not isinstance(old := self._stored.get(held), dict):
            return None
        self._blocks[key := next(self._numbers)] = old | {"parent": parent}
        return key

    def _remove(self, keys: Iterable[str]) -> None:
        """Comments on these blocks stay in the workspace."""
        gone = set(keys)
        for key in gone:
            del self._blocks[key]
        comments = self._target.get("comments", {})
        for key, comment in comments.items():
            if comment.get("blockId") in gone:
                comments[key] = comment | {"blockId": None}


def _holds(shadow: object, content: Expression) -> bool:
    """Menus and messages are never changed, and what is typed may be."""
    if isinstance(shadow, list) and isinstance(content, Literal):
        return Literal(read_value(shadow[1])) == content
    return True


def _family(blocks: Json, tops: Iterable[object]) -> Iterator[str]:
    """These blocks, and all that they hold or that follow them."""
    pending, seen = list(tops), set()
    while pending:
        key = pending.pop()
        if isinstance(key, str) and key not in seen and isinstance(blocks.get(key), dict):
            seen.add(key)
            yield key
            pending.append(blocks[key].get("next"))
            pending += (each for held in blocks[key].get("inputs", {}).values() for each in held)

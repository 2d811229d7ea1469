"""Changing the scripts that a project already has, and nothing else in it."""

from collections.abc import Iterable, Iterator, Sequence

from scratchgen.scratch.sb3 import layout
from scratchgen.scratch.sb3.archive import Archive, Json
from scratchgen.scratch.sb3.encode import ScriptWriter
from scratchgen.scratch.sb3.references import TABLES
from scratchgen.scratch.sb3.validate import validate_blocks
from scratchgen.scratch.tree import List, Stack, Variable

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


class ScriptEditor(ScriptWriter):
    """Also replaces scripts. It never changes an entry that it did not write, but swaps in a copy.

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

    def replace_body(self, hat: str, body: Stack, comment: str) -> None:
        """Give a script other statements and another comment. One that has grown is moved."""
        blocks, comments = self._blocks, self._target.setdefault("comments", {})
        height = layout.stack_height(blocks, hat)
        entry = blocks[hat] = dict(blocks[hat])
        own = [key for key, each in comments.items() if each.get("blockId") == hat]
        self._remove(_family(blocks, [entry.get("next")]))
        entry["next"] = self.write_stack(body, hat)
        new_height = layout.stack_height(blocks, hat)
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

    def replace_statement(self, key: str, statements: Stack) -> None:
        """Put statements in the place of one that has no branches."""
        blocks, old = self._blocks, self._blocks[key]
        first = last = self.write_stack(statements, old["parent"]) or key
        while blocks[last]["next"]:
            last = blocks[last]["next"]
        if following := old.get("next"):
            blocks[last]["next"] = following
            blocks[following] = blocks[following] | {"parent": last}
        parent = blocks[old["parent"]] = dict(blocks[old["parent"]])
        if parent.get("next") == key:
            parent["next"] = first
        parent["inputs"] = {
            slot: [first if each == key else each for each in held]
            for slot, held in parent.get("inputs", {}).items()
        }
        blocks[key] = old | {"next": None}
        self._remove(_family(blocks, [key]))

    def excerpt(self, hats: Iterable[str]) -> Archive:
        """Some of the scripts by themselves, with empty lists: quick to load and to run."""

        def bare(owner: Json) -> Json:
            lists: Json = {key: [entry[0], []] for key, entry in owner.get("lists", {}).items()}
            return owner | {"blocks": {}, "lists": lists}

        target, blocks = self._target, self._blocks
        kept = bare(target) | {"blocks": {key: blocks[key] for key in _family(blocks, hats)}}
        stages = [bare(each) for each in self._whole.targets if each.get("isStage")]
        return Archive({"targets": [kept] if target.get("isStage") else [*stages[-1:], kept]})

    def validate(self) -> None:
        """Refuse what was written, unless Scratch will load and draw it."""
        kept = [key for key in self.written if key in self._blocks]
        validate_blocks(self._archive, self._target, kept)

    def _remove(self, keys: Iterable[str]) -> None:
        """Comments on these blocks stay in the workspace."""
        gone = set(keys)
        for key in gone:
            del self._blocks[key]
        comments = self._target.get("comments", {})
        for key, comment in comments.items():
            if comment.get("blockId") in gone:
                comments[key] = comment | {"blockId": None}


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

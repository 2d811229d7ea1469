"""`add` for the blocks that have a `ListRecord`: those of list functions, and `learn` blocks."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from scratchgen.compiler.blocks import Blocks
from scratchgen.compiler.names import Binding
from scratchgen.compiler.recognise import definitions
from scratchgen.compiler.vectors.blocks import DenseBlocks, ListBlocks
from scratchgen.compiler.vectors.recognise import list_blocks
from scratchgen.compiler.vectors.record import ListRecord
from scratchgen.compiler.verify.verdict import examine
from scratchgen.formula.vectors.dense import DenseLayer
from scratchgen.program.symbols import Sprite
from scratchgen.runtime import Player
from scratchgen.scratch.sb3.archive import Archive
from scratchgen.scratch.sb3.editing import ScriptEditor
from scratchgen.scratch.tree import List, Script, Value, Variable, walk
from scratchgen.support.errors import CheckError, InputError

_log = logging.getLogger("scratchgen")


@dataclass(frozen=True)
class _Group:
    """Blocks that go together, with the helpers after them."""

    records: Sequence[ListRecord]
    scripts: Sequence[Script]
    state: Mapping[Variable | List, Value | Sequence[Value]]


class ListAdder:
    """Plans first, so that every refusal comes before any change. What is learnt is never reset."""

    def __init__(self, archive: Archive, sprite: Sprite) -> None:
        self._archive = archive
        self._target = target = sprite.stored
        self._theirs = definitions(sprite)
        self._ours = list_blocks(self._theirs, target, skip_damaged=True)
        self._groups: list[_Group] = []

    def bindings(self, name: str) -> dict[str, Binding]:
        """Those of the function's blocks that are there, by label."""
        records = (each for each in self._ours.values() if each.subject.name == name)
        return {each.binding.label: each.binding for each in records}

    @property
    def planned(self) -> list[tuple[ListRecord, bool]]:
        """Each block, and whether it updates one that is there."""
        records = (record for group in self._groups for record in group.records)
        return [(each, each.proccode in self._theirs) for each in records]

    def plan_learning(self, blocks: Blocks) -> None:
        if scripts := blocks.learn_scripts():
            self._groups.append(group := _Group([blocks.learn_record], scripts, {}))
            self._refuse_their_blocks(group)

    def plan(self, blocks: ListBlocks, bindings: Sequence[Binding]) -> None:
        for number, binding in enumerate(bindings):
            if isinstance(blocks, DenseBlocks) and number:  # each layer has weights of its own
                blocks = DenseBlocks(replace(blocks.function, seed=blocks.function.seed + 1))
            forward = blocks.record("forward", binding)
            self._refuse_misfits(forward)
            old = self._ours.get(forward.proccode)
            named = blocks.with_names(old.renamed) if old else blocks
            state: dict[Variable | List, Value | Sequence[Value]] = {}
            state |= {Variable(name): value for name, value in named.variables(binding).items()}
            state |= {List(name): items for name, items in named.first_lists(binding).items()}
            scripts = named.scripts(binding, on_stage=bool(self._target.get("isStage")))
            self._groups.append(group := _Group(named.records(binding), scripts, state))
            self._refuse_their_blocks(group)
            self._refuse_their_names(group)

    def write(self, editor: ScriptEditor) -> None:
        hats = []
        for group in self._groups:
            for named, content in group.state.items():
                editor.declare(named, content)
            for script in group.scripts:
                if old := self._theirs.get(_proccode(script)):
                    hats.append(old.hat.id or "")
                    editor.replace_body(hats[-1], script.body, script.comment)
            hats += editor.add(s for s in group.scripts if _proccode(s) not in self._theirs)
        if not hats:
            return
        editor.validate()
        sprite = Player(editor.excerpt(hats)).targets[-1]
        for record, _ in self.planned:
            if not (report := examine(sprite, record.proccode, record)).ok:
                raise CheckError(f"'{report.block}' {report.finding}, so nothing was written.")

    def _refuse_misfits(self, forward: ListRecord) -> None:
        function, binding = forward.function, forward.binding
        if function.gives_number and (binding.output or binding.output_gradient):
            raise InputError(
                f"{function.name} gives one number, in the variable '{forward.result.name}'. "
                "Leave out --to and --gradient-from."
            )
        owners = (self._archive.stage or self._target, self._target)
        saved = {each[0]: each[1] for owner in owners for each in owner.get("lists", {}).values()}
        if (length := len(saved.get(binding.input, ()))) % function.multiple:
            _log.warning(
                "Note: '%s' has %s items now, which %s cannot divide into %s.",
                *(binding.input, f"{length:,}", function.label),
                f"rows of {function.size}" if function.size else "two halves",
            )

    def _refuse_their_blocks(self, group: _Group) -> None:
        subject = group.records[0].subject
        other_name = f'give the new blocks another name, as in --name "new {subject.name}"'
        is_update = group.records[0].proccode in self._ours
        for script in group.scripts:
            if (proccode := _proccode(script)) not in self._theirs:
                continue
            has = f"'{self._target['name']}' already has a block '{proccode.partition(' %')[0]}'"
            if (old := self._ours.get(proccode)) is None:
                if script.comment or not is_update:
                    raise InputError(f"{has} of another kind. Delete it, or {other_name}.")
            elif not _fits(old, subject):
                raise InputError(f"{has}, whose weights would be lost. To keep both, {other_name}.")
            elif not self._is_unchanged(proccode, old):
                raise InputError(f"{has} that has been changed. Delete it, or {other_name}.")

    def _is_unchanged(self, proccode: str, record: ListRecord) -> bool:
        """It must compute what it did, and touch nothing else."""
        script, prefix = self._theirs[proccode], f"{record.subject.name} "
        ours = {*(each.name for each in record.places), *dict(record.renamed).values()}
        if not all(each.name in ours or each.name.startswith(prefix) for each in _named([script])):
            return False
        return examine(Player(self._archive).target(self._target["name"]), proccode, record).ok

    def _refuse_their_names(self, group: _Group) -> None:
        first = group.records[0]
        name, binding = first.subject.name, first.binding
        bound = (binding.input, binding.output, binding.output_gradient, binding.input_gradient)
        earlier = [each for each in self._ours.values() if each.subject.name == name]
        # The working variables are shared with any earlier blocks of this name.
        needed = {*group.state, *(() if earlier else _named(group.scripts))}
        needed -= {List(each) for each in bound if each}
        needed -= {place for record in earlier for place in record.places}
        # A new variable on the Stage would clash with any sprite's.
        is_stage = self._target.get("isStage")
        owners = self._archive.targets if is_stage else [self._target, self._archive.stage or {}]
        for owner in owners:
            for table, kind in (("variables", Variable), ("lists", List)):
                for entry in owner.get(table, {}).values():
                    if kind(entry[0]) in needed:
                        raise InputError(
                            f"'{owner['name']}' already has a {table[:-1]} '{entry[0]}', and the "
                            f"blocks of {name} need that name. Rename it in Scratch, or give the "
                            f'blocks another name, as in --name "new {name}".'
                        )


def _fits(old: ListRecord, new: object) -> bool:
    """Whether the new blocks can carry on with the weights that are there."""
    layers = [each for each in (old.subject, new) if isinstance(each, DenseLayer)]
    if len(layers) != 2:
        return not layers
    before, after = layers
    is_alike = (before.inputs, before.outputs) == (after.inputs, after.outputs)
    return is_alike and not after.weights and not old.renamed


def _named(scripts: Sequence[Script]) -> set[Variable | List]:
    nodes = walk(block for script in scripts for block in script.body)
    return {each for each in nodes if isinstance(each, Variable | List)}


def _proccode(script: Script) -> str:
    assert script.hat.signature
    return script.hat.signature.proccode

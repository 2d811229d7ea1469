"""Keeping the self-test of a built file true when its blocks get another activation."""

from collections.abc import Iterable

from scratchgen.compiler.record import Record
from scratchgen.compiler.self_test import SELF_TEST, self_test
from scratchgen.edit.finding.generated_blocks import record_of
from scratchgen.formula.expected_values import truth_of
from scratchgen.program.symbols import Sprite
from scratchgen.scratch.sb3.editing import ScriptEditor
from scratchgen.scratch.tree import Block, Stack, walk


def renew_self_test(editor: ScriptEditor, sprite: Sprite, renewed: Iterable[Record]) -> bool:
    """Whether there was a test of the renewed blocks. One that someone has changed is left."""
    new = {each.activation.name: each.activation for each in renewed if each.role == "value"}
    if not (new and (test := sprite.procedures.get(SELF_TEST.proccode))):
        return False
    called = dict.fromkeys(map(sprite.callee, _blocks(test.script.body)))
    records = [record_of(routine) for routine in called if routine]
    renamed = tuple(pair for each in records if each for pair in each.changed_names)
    old = [each.activation for each in records if each and each.role == "value"]
    if new.keys().isdisjoint(each.name for each in old):
        return False
    built = self_test([truth_of(each) for each in old])[0]
    if [b.opcode for b in _blocks(built.body)] == [b.opcode for b in _blocks(test.script.body)]:
        fresh = self_test([truth_of(new.get(each.name, each)) for each in old], renamed)[0]
        editor.replace_body(test.script.hat.id or "", fresh.body, fresh.comment)
    return True


def _blocks(body: Stack) -> list[Block]:
    return [node for node in walk(body) if isinstance(node, Block)]

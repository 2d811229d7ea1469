"""Carrying out a swap: new bodies, written into a copy of the project and replayed from there."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from scratchgen.compiler.blocks import Blocks
from scratchgen.compiler.driver import compiled
from scratchgen.compiler.names import ON_LISTS, Role
from scratchgen.compiler.record import Record, comment
from scratchgen.edit import generated
from scratchgen.edit.bench import Bench
from scratchgen.edit.code import Cell, Code
from scratchgen.edit.flow import reader_of_leftover
from scratchgen.edit.footprint import footprint
from scratchgen.edit.kernels import XS, Kernel, all_close
from scratchgen.edit.naming import true_value
from scratchgen.edit.pairing import Plan
from scratchgen.edit.proof import differences
from scratchgen.edit.refusal import Refusal, quoted
from scratchgen.edit.rewrite import Job, drafts
from scratchgen.edit.self_test import renew_self_test
from scratchgen.edit.survey import Survey, label
from scratchgen.edit.wiring import Wiring
from scratchgen.formula.activation import Activation
from scratchgen.formula.nodes import X
from scratchgen.program.symbols import Routine, Sprite
from scratchgen.scratch.opcodes import OPCODES
from scratchgen.scratch.sb3.archive import Archive, Json
from scratchgen.scratch.sb3.editing import ScriptEditor, editable
from scratchgen.scratch.sb3.encode import COMMENT_LIMIT
from scratchgen.scratch.tree import Block, Stack, walk
from scratchgen.support.errors import CheckError

_OLD_GRAPH = "A graph's backdrop keeps its old formula. For a new one, use 'scratchgen build'."
_HEADING = "Swapped by scratchgen"
_OUR_TEXT = re.compile(rf"\s*^{_HEADING}.*", re.MULTILINE | re.DOTALL)


class Surgery:
    def __init__(self, survey: Survey, plan: Plan, activation: Activation) -> None:
        self._survey = survey
        self._code = code = survey.code
        self._activation = activation
        self._roles: dict[Kernel, Role] = dict.fromkeys(plan.forwards, "value")
        self._roles |= dict.fromkeys(plan.slopes, "derivative")
        self._wiring = Wiring(code)
        for rewiring in plan.rewirings:
            self._wiring.connect(rewiring)
        self._bodies: dict[Routine, Stack] = {}
        self._records: dict[Routine, Record] = {}
        self._archive = editable(code.archive)
        pairs = zip(code.archive.targets, self._archive.targets, strict=True)
        self._targets = {id(old): new for old, new in pairs}
        self._editors: dict[Sprite, ScriptEditor] = {}
        self.notes = self._wiring.notes
        self.remarks: list[str] = []

    def perform(self) -> Archive:
        by_hand = [each for each in self._roles if not each.record]
        if by_hand and self._activation.draws:
            raise Refusal(
                f"{self._activation.label} draws random numbers that its backward pass must use "
                f"again, and '{by_hand[0].title}' has nowhere to keep them."
            )
        for kernel in self._roles:
            if kernel.record:
                self._regenerate(kernel.routine, kernel.record)
        if by_hand:
            blocks = compiled(self._activation, lists=False)
            blocks = _renamed(blocks, self._code.free_name("activation"))  # names its variables
            for kernel in sorted(by_hand, key=lambda each: len(each.footprint.routines)):
                self._rewrite(kernel, blocks)
        self._write()
        self._replay()
        return self._archive

    def _regenerate(self, routine: Routine, old: Record) -> None:
        """Under its old name, so that its variables and lists keep theirs."""
        on_lists = old.role in ON_LISTS
        blocks = _renamed(compiled(self._activation, lists=on_lists), old.activation.name)
        blocks = generated.as_named_in(routine.sprite, blocks)
        record = self._records[routine] = replace(
            old, activation=blocks.activation, takes_text=True, is_read_back=False
        )
        generated.refuse_clashes(self._code, routine.sprite, blocks, [record])
        generated.declare_state(self._editor(routine.sprite), blocks, [record])
        self._bodies[routine] = generated.body_for(routine, blocks.script(old.role, old.binding))
        remark = f"Set '{record.names.training.name}' to 1 while training, to draw at random."
        if self._activation.draws and remark not in self.remarks:
            self.remarks.append(remark)

    def _rewrite(self, kernel: Kernel, blocks: Blocks) -> None:
        code, routine, wiring = self._code, kernel.routine, self._wiring
        role = self._roles[kernel]
        job = Job(
            kernel,
            lambda x, finish: blocks.statements(role, {X: x}, finish),
            wiring.reads.get(kernel),
            wiring.saves.get(kernel),
        )
        bodies = {
            each: self._bodies.get(each, each.script.body) for each in kernel.footprint.routines
        }
        # The results of the other blocks that are swapped are meant to change.
        results = {each.sink for each in self._roles if each.routine in bodies}
        if routine in self._bodies and self._compare(kernel, code, routine, bodies) is not None:
            return  # it stores one result in two lists
        refusals: list[Refusal] = []
        for draft in drafts(code, job, bodies[routine], refusals):
            changed = self._compare(kernel, code, routine, bodies | {routine: draft.body})
            if changed is None:
                continue
            lost = sorted((changed - results - draft.follows) | draft.dropped, key=str)
            if any(cell.is_list for cell in lost):
                continue
            readers = ((cell, reader_of_leftover(code, routine, cell)) for cell in lost)
            cell, reader = next((pair for pair in readers if pair[1]), (None, None))
            if reader:
                reason = f"also sets {cell}, and {quoted(reader)} may rely on what it leaves there"
                refusals.append(Refusal(f"'{kernel.title}' {reason}."))
                continue
            if draft.body != routine.script.body or len(bodies) == 1:
                self._bodies[routine] = draft.body
            return
        unsafe = Refusal(f"'{kernel.title}' is built in a way that cannot be rewritten safely.")
        raise next(iter(refusals), unsafe)

    def _compare(
        self, kernel: Kernel, code: Code, routine: Routine, bodies: Mapping[Routine, Stack]
    ) -> set[Cell] | None:
        is_slope = self._roles[kernel] == "derivative"
        table = {x: true_value(self._activation, x, is_slope) for x in XS}
        wired = (self._wiring.reads.get(kernel), self._wiring.saves.get(kernel))
        reads, saves = map(partial(code.cell, routine), wired)
        return differences(kernel, Bench(code, bodies), table, reads, saves)

    def _write(self) -> None:
        code, wiring = self._code, self._wiring
        for outputs, inputs in wiring.new.items():
            owner = code.sprite(outputs.owner) if outputs.owner else code.stage
            self._editor(code.sprites[1] if code.archive.is_sprite else owner).declare(inputs)
        self._editors.clear()  # one knows only the names that were there when it was made
        for (routine, key), statements in wiring.statements.items():
            if routine in self._bodies:
                raise Refusal(f"{quoted(routine)} would have to change in two ways at once.")
            self._editor(routine.sprite).replace_statement(key, _writable(routine, statements))
        for routine in dict.fromkeys(r for (r, _), new in wiring.statements.items() if new[1:]):
            self._editor(routine.sprite).move_to_free_space(routine.script.hat.id or "")
        for routine in sorted(self._bodies, key=lambda each: each.number):
            body, hat = _writable(routine, self._bodies[routine]), routine.script.hat.id or ""
            self._editor(routine.sprite).replace_body(hat, body, self._comment(routine))
        for sprite, editor in self._editors.items():
            records = (record for each, record in self._records.items() if each.sprite is sprite)
            if renew_self_test(editor, sprite, records) and not code.archive.is_sprite:
                self.remarks.append(_OLD_GRAPH)
            editor.validate()

    def _comment(self, routine: Routine) -> str:
        if record := self._records.get(routine):
            return comment(record)
        activation, theirs = self._activation, routine.script.comment
        roles = {role for kernel, role in self._roles.items() if kernel.routine is routine}
        formulas = {"value": activation.formula, "derivative": activation.derivative_formula}
        lines = [f"{_HEADING} to {label(activation)}.", *(formulas[each] for each in sorted(roles))]
        # A comment of ours on a block that was changed by hand would now mislead `check`.
        kept = "" if generated.record_of(routine) else _OUR_TEXT.sub("", theirs)
        return "\n".join([kept, "", *lines, *activation.credits]).strip()[: COMMENT_LIMIT // 2]

    def _replay(self) -> None:
        """From the edited file, as Scratch will find it."""
        for sprite, editor in self._editors.items():
            ours = {
                r.script.hat.id or "": v for r, v in self._records.items() if r.sprite is sprite
            }
            if ours:
                generated.replay(editor, ours)
            kernels = [
                each
                for each in self._survey.kernels
                if each.routine.sprite is sprite
                and each.routine not in self._records
                and not self._bodies.keys().isdisjoint(each.footprint.routines)
            ]
            hats = {r.script.hat.id or "" for each in kernels for r in each.footprint.routines}
            code = Code(editor.excerpt(hats))
            for kernel in kernels:
                self._replay_one(kernel, code)

    def _replay_one(self, kernel: Kernel, code: Code) -> None:
        routine = code.sprites[-1].procedures[kernel.routine.signature.proccode]
        found = footprint(code, routine)
        bodies = {each: each.script.body for each in (found.routines if found else [routine])}
        if kernel in self._roles:
            if self._compare(kernel, code, routine, bodies) is None:
                raise CheckError(f"'{kernel.title}' came out wrong, so nothing was written.")
        elif not all_close(replace(kernel, bench=Bench(code, bodies)).table, kernel.table):
            helper = next(each for each in kernel.footprint.routines if each in self._bodies)
            raise Refusal(f"'{kernel.title}' would change too, since it uses {quoted(helper)}.")

    def _target(self, sprite: Sprite) -> Json:
        return self._targets[id(sprite.stored)]

    def _editor(self, sprite: Sprite) -> ScriptEditor:
        if sprite not in self._editors:
            target = self._target(sprite)
            self._editors[sprite] = ScriptEditor(self._archive, target, self._code.borrowed())
        return self._editors[sprite]


def _renamed(blocks: Blocks, name: str) -> Blocks:
    return replace(blocks, activation=replace(blocks.activation, name=name))


def _writable(routine: Routine, body: Stack) -> Stack:
    for node in walk(body):
        if isinstance(node, Block) and node.opcode not in OPCODES:
            raise Refusal(
                f"{quoted(routine)} holds a block that cannot be rewritten: {node.opcode}."
            )
    return body

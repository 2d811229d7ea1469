"""A plan, carried out in a copy of the project."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from scratchgen.compiler.blocks import Blocks
from scratchgen.compiler.driver import compiled
from scratchgen.compiler.names import ON_LISTS, ONE_VALUE
from scratchgen.compiler.record import Record, comment
from scratchgen.edit import generated_blocks
from scratchgen.edit.display_names import borrowed, free_name, quoted, tree_of
from scratchgen.edit.finding.catalogue import label
from scratchgen.edit.finding.generated_blocks import record_of
from scratchgen.edit.finding.survey import Role
from scratchgen.edit.planning import Plan
from scratchgen.edit.refusal import Refusal
from scratchgen.edit.rewriting.draft import Draft
from scratchgen.edit.rewriting.inputs import Inputs
from scratchgen.edit.rewriting.leftovers import without_leftovers
from scratchgen.edit.rewriting.parameter_variables import settings_for
from scratchgen.edit.rewriting.replacements import replace_parts
from scratchgen.edit.rewriting.sharing import copies_needed
from scratchgen.edit.self_test import renew_self_test
from scratchgen.formula.activation import Activation
from scratchgen.formula.nodes import X
from scratchgen.program.ir import Op
from scratchgen.program.symbols import Routine, Sprite
from scratchgen.scratch.builder import define
from scratchgen.scratch.cast import to_text
from scratchgen.scratch.sb3.archive import Archive
from scratchgen.scratch.sb3.editing import ScriptEditor, editable
from scratchgen.scratch.sb3.encode import COMMENT_LIMIT
from scratchgen.scratch.tree import (
    Block,
    Expression,
    List,
    Signature,
    Stack,
    Variable,
    substituted,
    walk,
)

_OLD_GRAPH = "A graph's backdrop keeps its old formula. For a new one, use 'scratchgen build'."
_HEADING = "Swapped by scratchgen"
_OUR_TEXT = re.compile(rf"\s*^{_HEADING}.*", re.MULTILINE | re.DOTALL)


@dataclass
class Rewritten:
    archive: Archive
    notes: dict[Routine, dict[str, None]]  # of what else each script now does
    remarks: list[str] = field(default_factory=list)
    has_borrowed: bool = False  # it reads the inputs from lists that the project had


def rewritten(plan: Plan, activation: Activation, *, is_thrifty: bool = True) -> Rewritten:
    return _Writer(plan, activation).write(is_thrifty)


class _Writer:
    def __init__(self, plan: Plan, activation: Activation) -> None:
        self._plan, self._activation = plan, activation
        self._scripts = scripts = plan.survey.scripts
        self._draft = Draft(scripts)
        self._result = Rewritten(editable(scripts.program.archive), self._draft.notes)
        self._borrowed = borrowed(scripts.program)
        self._editors: dict[Sprite, ScriptEditor] = {}
        self._records: dict[Sprite, dict[str, Record]] = {}
        self._helpers: dict[Sprite, None] = {}  # those that need blocks for the formulas
        self._settings = settings_for(plan, activation)
        self._copies = copies_needed(plan)
        taken = [each for sprite in scripts.program.sprites for each in sprite.procedures]
        self._signatures: dict[Routine, Signature] = {
            each: replace(
                each.signature, proccode=f"{free_name('hidden', taken)} {each.signature.proccode}"
            )
            for each in self._copies
        }

    def write(self, is_thrifty: bool) -> Rewritten:
        plan, draft, result = self._plan, self._draft, self._result
        inputs = Inputs(plan, draft, is_thrifty=is_thrifty)
        replace_parts(plan, draft, inputs)
        result.has_borrowed = inputs.has_borrowed
        result.remarks += self._settings.notes
        self._set_settings()
        renewed = [each for each in plan.choice.generated if each not in self._copies]
        callers = [routine for calls in self._copies.values() for routine, _ in calls]
        routines = [e for e in dict.fromkeys([*draft.routines, *callers]) if e not in renewed]
        bodies = {e: without_leftovers(self._scripts, e, draft.body(e)) for e in routines}
        self._declare()
        for routine in renewed:
            self._regenerate(routine, self._scripts.records[routine])
        for routine, body in bodies.items():
            self._write(routine, body)
        for sprite in self._helpers:
            self._add_helpers(sprite, self._blocks)
        for sprite, editor in self._editors.items():
            records = self._records.get(sprite, {})
            if renew_self_test(editor, sprite, records.values()) and not result.archive.is_sprite:
                result.remarks.append(_OLD_GRAPH)
            editor.validate()
            if records:
                generated_blocks.replay(editor, records)
        return result

    @property
    def _blocks(self) -> Blocks:
        activation, stem = self._activation, self._draft.stem
        for name in self._settings.places:
            activation = activation.with_live(name)
        renamed = tuple((f"{stem} {k}", v.name) for k, v in self._settings.places.items())
        return replace(_named(compiled(activation, lists=False), stem), renamed=renamed)

    def _add_helpers(self, sprite: Sprite, blocks: Blocks) -> None:
        hats = self._editor(sprite).add(map(blocks.script, ONE_VALUE))
        records = (Record(blocks.activation, role, renamed=blocks.renamed) for role in ONE_VALUE)
        self._records.setdefault(sprite, {}).update(zip(hats, records, strict=True))

    def _set_settings(self) -> None:
        for place, value in self._settings.values.items():
            variable = tree_of(place)
            assert isinstance(variable, Variable)
            for line in self._scripts.writes[place]:
                if line.node.args[0].op is Op.CONSTANT:
                    self._draft.swapped[line] = variable.set(to_text(value))
            for target in self._result.archive.targets:
                if place.id in target.get("variables", ()):
                    name, _, *cloud = target["variables"][place.id]
                    target["variables"][place.id] = [name, value, *cloud]

    def _declare(self) -> None:
        """A twin belongs to the sprite of the list that it is beside, and is as long."""
        sprites = self._scripts.program.sprites
        for named, beside in self._draft.new.items():
            if beside:
                owner = next(each for each in sprites if beside in each.places)
                zeros = [0.0 for _ in owner.saved(beside)] if isinstance(named, List) else None
                self._editor(sprites[-1] if self._result.archive.is_sprite else owner).declare(
                    named, zeros
                )
        self._editors.clear()  # one knows only the names that were there when it was made

    def _regenerate(self, routine: Routine, old: Record) -> None:
        """Under its old name, so that its variables and lists keep theirs."""
        sprite, activation, remarks = routine.sprite, self._activation, self._result.remarks
        for live in (each for each in old.activation.live if each.name in self._settings.places):
            keep = activation.with_learnt if live.is_learnt else activation.with_live
            activation = keep(live.name)
        blocks = _named(compiled(activation, lists=old.role in ON_LISTS), old.activation.name)
        blocks = generated_blocks.as_named_in(sprite, blocks)
        record = replace(old, activation=blocks.activation, takes_text=True, is_read_back=False)
        generated_blocks.refuse_clashes(self._scripts.program, sprite, blocks, [record])
        generated_blocks.declare_state(self._editor(sprite), blocks, [record])
        hat, body = routine.script.hat.id or "", blocks.script(old.role, old.binding)
        self._editor(sprite).replace_body(
            hat, generated_blocks.body_for(routine, body), comment(record)
        )
        self._records.setdefault(sprite, {})[hat] = record
        remark = f"Set '{record.names.training.name}' to 1 while training, to draw at random."
        if activation.draws and remark not in remarks:
            remarks.append(remark)

    def _write(self, routine: Routine, body: Stack) -> None:
        formulas = self._draft.formulas
        roles = Counter(
            formulas[e.id].role for e in walk(body) if isinstance(e, Block) and e.id in formulas
        )
        if roles and self._activation.draws:
            raise Refusal(
                f"{self._activation.label} draws random numbers that its backward pass must use "
                f"again, and {quoted(routine)} has nowhere to keep them."
            )
        # A block that is nothing but the activation holds the formula. Others call a new block.
        holds = bool(roles) and max(roles.values()) == 1 and self._scripts.is_dedicated(routine)
        body = self._expanded(routine, body, holds)
        editor, text = (
            self._editor(routine.sprite),
            self._comment(routine, [*roles]) if holds else None,
        )
        if signature := self._signatures.get(routine):
            editor.add([define(signature, body, comment=text or "")])
        else:
            editor.replace_body(routine.script.hat.id or "", body, text)

    def _expanded(self, routine: Routine, body: Stack, holds: bool) -> Stack:
        """With the formulas written out, and calls of shared blocks sent to their copies."""
        done: list[Block] = []
        for block in reversed(body):
            branches = {k: self._expanded(routine, v, holds) for k, v in block.branches.items()}
            block = self._redirected(routine, replace(block, branches={}))
            if (formula := self._draft.formulas.get(block.id)) is None:
                done.insert(0, replace(block, branches=branches))
            elif holds:
                done = self._in_place(formula.role, block.inputs["VALUE"], formula.result, done)
            else:
                self._helpers[routine.sprite] = None
                names = self._blocks.names()
                usual = names.result(formula.role)
                copy = [formula.result.set(usual)] * (formula.result != usual)
                done[:0] = [names.signature(formula.role)(block.inputs["VALUE"]), *copy]
        return tuple(done)

    def _in_place(
        self, role: Role, x: Expression, result: Variable, rest: list[Block]
    ) -> list[Block]:
        first: list[Block] = []
        if isinstance(x, Block) and x.opcode.startswith("operator_"):
            first, x = [(kept := Variable(f"{self._draft.stem} input")).set(x)], kept
        uses = [each for each in walk(rest) if each == result]
        if len(uses) != 1 or rest[0].branches or result not in walk(rest[:1]):
            return [*first, *self._blocks.statements(role, {X: x}, result.set), *rest]

        def finish(value: Expression) -> Block:
            return substituted(rest[0], lambda each: value if each == result else each)

        return [*first, *self._blocks.statements(role, {X: x}, finish), *rest[1:]]

    def _redirected(self, routine: Routine, statement: Block) -> Block:
        def redirect(tree: Expression) -> Expression:
            callee = routine.sprite.callee(tree) if isinstance(tree, Block) else None
            if callee and (routine, statement.id) in self._copies.get(callee, ()):
                assert isinstance(tree, Block)
                return replace(tree, signature=self._signatures[callee])
            return tree

        changed = redirect(substituted(statement, redirect))
        assert isinstance(changed, Block)
        return changed

    def _comment(self, routine: Routine, roles: list[Role]) -> str:
        activation = self._activation
        formulas = {"value": activation.formula, "derivative": activation.derivative_formula}
        lines = [f"{_HEADING} to {label(activation)}.", *map(formulas.__getitem__, roles)]
        ours = "\n".join([*lines, *activation.credits])[: COMMENT_LIMIT // 2]
        # A comment of ours on a block that was changed by hand would now mislead `check`.
        theirs = "" if record_of(routine) else _OUR_TEXT.sub("", routine.script.comment)
        both = f"{theirs}\n\n{ours}" if theirs else ours
        return both if len(both.encode("utf-16-le", "replace")) <= 2 * COMMENT_LIMIT else theirs

    def _editor(self, sprite: Sprite) -> ScriptEditor:
        if sprite not in self._editors:
            archive = self._result.archive
            pairs = zip(self._scripts.program.archive.targets, archive.targets, strict=True)
            target = next(new for old, new in pairs if old is sprite.stored)
            self._editors[sprite] = ScriptEditor(archive, target, self._borrowed)
        return self._editors[sprite]


def _named(blocks: Blocks, name: str) -> Blocks:
    return replace(blocks, activation=replace(blocks.activation, name=name))

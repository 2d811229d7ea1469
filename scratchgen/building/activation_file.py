"""From activations to a project or a sprite file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from scratchgen.classroom.graphing.project import graphing_project
from scratchgen.classroom.ranges import range_where_needed
from scratchgen.compiler.blocks import Blocks
from scratchgen.compiler.driver import Progress, compile_all, compiled, sprite_with
from scratchgen.compiler.names import ROLES, Names
from scratchgen.compiler.record import Record
from scratchgen.compiler.self_test import SELF_TEST, self_test
from scratchgen.compiler.verify.verdict import BlockReport, examine
from scratchgen.formula import lookup
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Span, Specs
from scratchgen.formula.truth import truth_of
from scratchgen.runtime import Player
from scratchgen.scratch.builder import when_flag_clicked
from scratchgen.scratch.project import Costume, new_sprite_file
from scratchgen.scratch.sb3.archive import Archive, read_archive
from scratchgen.scratch.sb3.validate import validate
from scratchgen.support.errors import CheckError, InputError
from scratchgen.support.files import SCRATCH_SUFFIXES, FileName, OutputFile
from scratchgen.support.templating import template_text

ACTIVATION_LIMIT = 100  # in one file; the website's limit is met at about sixty


@dataclass(frozen=True)
class Built:
    path: Path
    activations: list[Activation]
    reports: list[BlockReport]  # one for each block, from the file as it was written
    document_size: int  # bytes of project.json


def build(
    out: FileName,
    specs: Specs = (),
    *,
    name: str | None = None,
    span: Span | None = None,
    live: str | Iterable[str] = (),
    force: bool = False,
    progress: Progress = iter,
) -> Built:
    """Write an `.sb3` or a `.sprite3`, once its blocks have been replayed and found right.

    With no specs, the stem of `out` names the activation. Each of `live`, written `NAME` or
    `NAME=LOW:HIGH`, makes a parameter a variable, which has a slider in a project.
    """
    specs = lookup.listed(specs)
    recipe = ["build", *lookup.recipe(specs or [Path(out).stem.lower()]), name or ""]
    output = OutputFile(out, SCRATCH_SUFFIXES, force=force, recipe=recipe)
    wanted = specs or [lookup.for_file_name(output.path)]
    chosen = lookup.activations(wanted, name=name, span=span, next_step=compiled)
    if len(chosen) > ACTIVATION_LIMIT:
        raise InputError(
            f"One file holds {ACTIVATION_LIMIT} activations at most, not {len(chosen)}."
        )
    for setting in [live] if isinstance(live, str) else live:
        chosen = lookup.made_live(chosen, setting)
    chosen = range_where_needed(chosen, lists=True) if span else chosen
    archive = _assembled(compile_all(progress(chosen)), output.suffix == ".sprite3")
    validate(archive)
    document = archive.document_bytes()
    content = archive.to_bytes(document)
    target = Player(read_archive(content)).targets[-1]
    records = (Record(activation, role) for activation in chosen for role in ROLES)
    reports = [examine(target, record.proccode, record) for record in records]
    if wrong := next((report for report in reports if not report.ok), None):
        raise CheckError(f"'{wrong.block}' {wrong.finding}, so nothing was written.")
    output.write(content)
    return Built(output.path, chosen, reports, len(document))


def compile_archive(specs: Specs, *, sprite: bool = False) -> Archive:
    """What `build` would write, in memory: a project, or a sprite file."""
    return _assembled(compile_all(lookup.activations(specs)), sprite)


def _assembled(all_blocks: Sequence[Blocks], as_sprite: bool) -> Archive:
    _refuse_clashes([blocks.activation for blocks in all_blocks])
    picture = template_text("sprite.svg")
    sprite = replace(sprite_with(all_blocks), costumes=[Costume("curve", picture, (24, 24))])
    tests = self_test([truth_of(blocks.activation) for blocks in all_blocks])
    if as_sprite:  # with no green flag, which would run in someone's own project
        return new_sprite_file(replace(sprite, scripts=[*sprite.scripts, *tests]))
    start = when_flag_clicked(SELF_TEST(), comment="Click the green flag to test the blocks.")
    tested = replace(sprite, scripts=[*sprite.scripts, start, *tests])
    return graphing_project(tested, [blocks.activation for blocks in all_blocks])


def _refuse_clashes(activations: Sequence[Activation]) -> None:
    proccodes = [
        Names(each.name).signature(role).proccode for each in activations for role in ROLES
    ]
    if twice := next((code for code in proccodes if proccodes.count(code) > 1), None):
        raise InputError(f"Two activations would both have a block '{twice}'. Rename one of them.")

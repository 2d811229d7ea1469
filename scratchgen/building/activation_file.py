"""From activations to a project or a sprite file."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from scratchgen.building.list_test import LIST_MISMATCH, LIST_TEST, keeping, list_test
from scratchgen.classroom.graphing.stage_project import graphing_project
from scratchgen.classroom.range_option import range_where_needed
from scratchgen.compiler.blocks import Blocks
from scratchgen.compiler.driver import Progress, compile_functions, compiled_function
from scratchgen.compiler.names import ROLES
from scratchgen.compiler.record import Record
from scratchgen.compiler.self_test import SELF_TEST, self_test
from scratchgen.compiler.vectors.blocks import ListBlocks
from scratchgen.compiler.vectors.record import ListRecord
from scratchgen.compiler.verify.verdict import BlockReport, examine
from scratchgen.formula import lookup
from scratchgen.formula.activation import Activation
from scratchgen.formula.expected_values import truth_of
from scratchgen.formula.lookup import Function, Span, Specs
from scratchgen.runtime import Player
from scratchgen.scratch.builder import if_, when_flag_clicked
from scratchgen.scratch.project import Costume, Monitor, Sprite, new_project, new_sprite_file
from scratchgen.scratch.sb3.archive import Archive, read_archive
from scratchgen.scratch.sb3.validate import validate
from scratchgen.scratch.tree import Script
from scratchgen.support.errors import CheckError, InputError
from scratchgen.support.files import SCRATCH_SUFFIXES, FileName, OutputFile
from scratchgen.support.templating import template_text

ACTIVATION_LIMIT = 100  # in one file; the website's limit is met at about sixty


@dataclass(frozen=True)
class Built:
    path: Path
    activations: list[Function]
    reports: list[BlockReport]  # one for each block, from the file as it was written
    document_size: int  # bytes of project.json


def build(
    out: FileName,
    specs: Specs = (),
    *,
    name: str | None = None,
    span: Span | None = None,
    live: str | Iterable[str] = (),
    learn: str | Iterable[str] = (),
    weights: FileName | Sequence[FileName] = (),
    force: bool = False,
    progress: Progress = iter,
) -> Built:
    """Write an `.sb3` or a `.sprite3`, once its blocks have been replayed and found right.

    With no specs, the stem of `out` names the activation. Each of `live`, written `NAME` or
    `NAME=LOW:HIGH`, makes a parameter a variable, which has a slider in a project. Each of
    `learn` makes a parameter learnt, and each of `weights` is the CSV file of one dense layer.
    """
    specs = lookup.listed(specs)
    recipe = ["build", *lookup.recipe(specs or [Path(out).stem.lower()]), name or ""]
    output = OutputFile(out, SCRATCH_SUFFIXES, force=force, recipe=recipe)
    wanted = specs or [lookup.for_file_name(output.path)]
    chosen = lookup.functions(wanted, name=name, span=span, next_step=compiled_function)
    if len(chosen) > ACTIVATION_LIMIT:
        raise InputError(
            f"One file holds {ACTIVATION_LIMIT} activations at most, not {len(chosen)}."
        )
    for setting in [live] if isinstance(live, str) else live:
        chosen = lookup.made_live(chosen, setting)
    chosen = lookup.to_train(chosen, learn, weights)
    if span:
        singles = [each for each in chosen if isinstance(each, Activation)]
        ranged = dict(zip(singles, range_where_needed(singles, lists=True), strict=True))
        chosen = [ranged[each] if isinstance(each, Activation) else each for each in chosen]
    compiled = compile_functions(progress(chosen))
    archive = _assembled(compiled, output.suffix == ".sprite3")
    validate(archive)
    document = archive.document_bytes()
    content = archive.to_bytes(document)
    target = Player(read_archive(content)).targets[-1]
    records = (record for blocks in compiled for record in _records(blocks))
    reports = [examine(target, record.proccode, record) for record in records]
    if wrong := next((report for report in reports if not report.ok), None):
        raise CheckError(f"'{wrong.block}' {wrong.finding}, so nothing was written.")
    output.write(content)
    return Built(output.path, chosen, reports, len(document))


def compile_archive(specs: Specs, *, sprite: bool = False) -> Archive:
    """What `build` would write, in memory: a project, or a sprite file."""
    return _assembled(compile_functions(lookup.functions(specs)), sprite)


def _assembled(compiled: Sequence[Blocks | ListBlocks], as_sprite: bool) -> Archive:
    activations = [each.activation for each in compiled if isinstance(each, Blocks)]
    on_lists = [each.function for each in compiled if isinstance(each, ListBlocks)]
    names = [each.name for each in (*activations, *on_lists)]
    sprite = Sprite(
        names[0] if len(names) == 1 else "activations",
        [script for blocks in compiled for script in blocks.scripts()],
        {name: value for blocks in compiled for name, value in blocks.variables().items()},
        {name: items for blocks in compiled for name, items in blocks.first_lists().items()},
        costumes=[Costume("curve", template_text("sprite.svg"), (24, 24))],
    )
    _refuse_clashes(sprite.scripts)
    tests = _self_test(compiled) if activations else []
    tests += [list_test(on_lists)] if on_lists else []
    if as_sprite:  # with no green flag, which would run in someone's own project
        return new_sprite_file(replace(sprite, scripts=[*sprite.scripts, *tests]))
    testing = [SELF_TEST()] if activations else []
    if on_lists:
        testing = [LIST_TEST(), *(if_(LIST_MISMATCH.equals(""), each) for each in testing)]
    start = when_flag_clicked(testing, comment="Click the green flag to test the blocks.")
    tested = replace(sprite, scripts=[*sprite.scripts, start, *tests])
    if activations:
        return graphing_project(tested, activations)
    record = ListRecord(on_lists[0], "forward")
    shown = [
        Monitor(record.names.input, 5, 5, size=(170, 220)),
        Monitor(record.written, 185, 5, size=(0, 0) if on_lists[0].gives_number else (220, 220)),
    ]
    return new_project(replace(tested, monitors=shown, x=-60, y=-145))


def _self_test(compiled: Sequence[Blocks | ListBlocks]) -> list[Script]:
    all_blocks = [each for each in compiled if isinstance(each, Blocks)]
    test, *helpers = self_test([truth_of(blocks.activation) for blocks in all_blocks])
    learnt = (each for blocks in all_blocks for each in blocks.learnt())
    places = [place for each in learnt for place in (each.value, each.gradient)]
    return [replace(test, body=keeping(places, test.body)), *helpers]


def _records(blocks: Blocks | ListBlocks) -> Sequence[Record | ListRecord]:
    if isinstance(blocks, ListBlocks):
        return blocks.records()
    learning = [blocks.learn_record] if blocks.learning else []
    return [*(Record(blocks.activation, role) for role in ROLES), *learning]


def _refuse_clashes(scripts: Sequence[Script]) -> None:
    proccodes = Counter(each.hat.signature.proccode for each in scripts if each.hat.signature)
    if twice := next((code for code, count in proccodes.items() if count > 1), None):
        raise InputError(f"Two activations would both have a block '{twice}'. Rename one of them.")

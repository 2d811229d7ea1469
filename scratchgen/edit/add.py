"""`add`: an activation's blocks in one of a project's own sprites."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from scratchgen.compiler.blocks import Blocks
from scratchgen.compiler.driver import compile_functions
from scratchgen.compiler.names import ON_LISTS, ONE_VALUE, Binding
from scratchgen.compiler.record import Record
from scratchgen.compiler.vectors.blocks import ListBlocks
from scratchgen.compiler.vectors.record import ListRecord
from scratchgen.edit import generated_blocks
from scratchgen.edit.add_lists import ListAdder
from scratchgen.edit.display_names import (
    bare_words,
    borrowed,
    in_file,
    place_named,
    sprite_named,
    title,
)
from scratchgen.edit.finding.generated_blocks import intact_record, record_of
from scratchgen.edit.saving import Edited, studying, written
from scratchgen.edit.self_test import renew_self_test
from scratchgen.formula import lookup
from scratchgen.formula.lookup import Span, Specs
from scratchgen.program import Program
from scratchgen.program.symbols import Routine, Sprite
from scratchgen.scratch.sb3.archive import Archive, Project
from scratchgen.scratch.sb3.editing import ScriptEditor, count_definitions, editable
from scratchgen.support.errors import InputError, unknown
from scratchgen.support.files import FileName


@dataclass(frozen=True)
class Layer:
    """The project's own lists, for one pair of list blocks. Those left out are made new."""

    input: str | None = None
    output: str | None = None
    output_gradient: str | None = None  # what the backward pass is given
    input_gradient: str | None = None  # what it passes on


@dataclass(frozen=True)
class AddedBlock:
    record: Record | ListRecord
    is_update: bool

    @property
    def proccode(self) -> str:
        return self.record.proccode


@dataclass(frozen=True, kw_only=True)
class Added(Edited):
    sprite: str
    blocks: list[AddedBlock]


def add(
    project: Project,
    specs: Specs,
    out: FileName,
    *,
    sprite: str | None = None,
    layers: Sequence[Layer] = (),
    name: str | None = None,
    span: Span | None = None,
    learn: str | Iterable[str] = (),
    weights: FileName | Sequence[FileName] = (),
    force: bool = False,
) -> Added:
    """Write what `added` makes."""

    def edit(archive: Archive) -> Added:
        return added(
            archive,
            specs,
            sprite=sprite,
            layers=layers,
            name=name,
            span=span,
            learn=learn,
            weights=weights,
        )

    return written(project, out, edit, force=force)


def added(
    project: Project,
    specs: Specs = "remoid",
    *,
    sprite: str | None = None,
    layers: Sequence[Layer] = (),
    name: str | None = None,
    span: Span | None = None,
    learn: str | Iterable[str] = (),
    weights: FileName | Sequence[FileName] = (),
) -> Added:
    """A copy of the project with these activations' blocks, and a pair for each of `layers`."""
    named = lookup.functions(lookup.listed(specs) or "remoid", name=name, span=span)
    functions = lookup.to_train(named, learn, weights)

    def edit(archive: Archive) -> Added:
        program = Program(editable(archive))
        owner = _only_sprite(program) if sprite is None else sprite_named(program, sprite)
        for layer in layers:
            for each in filter(None, asdict(layer).values()):
                _require_list(program, owner, each)
        return _write(program, owner, compile_functions(functions), layers)

    return studying(project, edit)


def _write(
    program: Program, sprite: Sprite, compiled: list[Blocks | ListBlocks], layers: Sequence[Layer]
) -> Added:
    singles = [generated_blocks.as_named_in(sprite, b) for b in compiled if isinstance(b, Blocks)]
    plans = [(blocks, list(_records(sprite, blocks, layers))) for blocks in singles]
    on_lists = ListAdder(program.archive, sprite)
    for blocks in singles:
        on_lists.plan_learning(blocks)
    for other in (each for each in compiled if isinstance(each, ListBlocks)):
        on_lists.plan(other, list(_bindings(layers, on_lists.bindings(other.function.name))))
    report = [
        AddedBlock(record, _earlier(program, sprite, record) is not None)
        for _, records in plans
        for record in records
    ]
    report += (AddedBlock(*each) for each in on_lists.planned)
    proccodes = [each.proccode for each in report]
    if twice := next((each for each in proccodes if proccodes.count(each) > 1), None):
        raise InputError(f"There would be two blocks called '{twice}'. Ask for each only once.")
    for blocks, records in plans:
        generated_blocks.refuse_clashes(program, sprite, blocks, records)
    lent = borrowed(program) if program.archive.is_sprite else []
    editor = ScriptEditor(program.archive, sprite.stored, lent)
    hats: dict[str, Record] = {}
    fresh = []
    for blocks, records in plans:
        generated_blocks.declare_state(editor, blocks, records)
        for record in records:
            script = blocks.script(record.role, record.binding)
            if old := _namesake(sprite, record):
                hats[hat := old.script.hat.id or ""] = record
                editor.replace_body(hat, generated_blocks.body_for(old, script), script.comment)
            else:
                fresh.append((script, record))
    keys = editor.add(script for script, _ in fresh)
    hats.update(zip(keys, (record for _, record in fresh), strict=True))
    renew_self_test(editor, sprite, hats.values())
    editor.validate()
    generated_blocks.replay(editor, hats)
    on_lists.write(editor)
    return Added(archive=program.archive, sprite=sprite.name, blocks=report)


def _only_sprite(program: Program) -> Sprite:
    """With a single sprite, it or the Stage: whichever has more custom blocks."""
    if program.sprites[2:]:
        names = "".join(f'\n  --sprite "{each.name}"' for each in in_file(program))
        raise InputError(f"Which sprite should get the blocks? Add one of these:{names}")
    return max(in_file(program), key=lambda each: count_definitions(each.stored))


def _require_list(program: Program, sprite: Sprite, name: str) -> None:
    if program.archive.is_sprite:
        borrowed(program)  # the Stage's lists are known only from the blocks that use them
    if place_named(sprite, name, True):
        return
    if owner := next((each for each in program.sprites if each.own(name, True)), None):
        raise InputError(
            f"The list '{name}' is for the sprite '{owner.name}' only, so blocks in "
            f"'{sprite.name}' cannot use it. Try --sprite \"{owner.name}\"."
        )
    lists = (each.name for each in (*sprite.places, *sprite.stage.places) if each.is_list)
    raise unknown("list", name, lists, f"'{sprite.name}'")


def _records(sprite: Sprite, blocks: Blocks, layers: Sequence[Layer]) -> Iterator[Record]:
    """Binding a layer adds the blocks for one value if they are missing, and never changes them."""
    activation = blocks.activation
    singles = [Record(activation, role, renamed=blocks.renamed) for role in ONE_VALUE]
    theirs = [_namesake(sprite, each) for each in singles]
    if not (layers and all(each and record_of(each) for each in theirs)):
        yield from singles
    records = map(record_of, sprite.procedures.values())
    known = {
        r.binding.label: r.binding for r in records if r and r.names.activation == activation.name
    }
    for binding in _bindings(layers, known):
        yield from (Record(activation, role, binding, renamed=blocks.renamed) for role in ON_LISTS)


def _bindings(layers: Sequence[Layer], known: dict[str, Binding]) -> Iterator[Binding]:
    for layer in layers or [Layer()]:
        binding = _binding(layer, known)
        known[binding.label] = binding
        yield binding


def _binding(layer: Layer, known: dict[str, Binding]) -> Binding:
    """A pair is named after its first list. One that fills another list is another pair."""
    given = {key: name for key, name in asdict(layer).items() if name}
    first = next(iter(given.values()), "")
    for words in (first, f"{first} to {layer.output}"):
        # In a block's name, Scratch reads % as an argument and a backslash as its escape.
        label = " ".join(
            "".join(c if c.isprintable() and c not in "%\\" else "_" for c in words).split()
        )
        old = known.get(label := label or "_" * bool(given), Binding(label))
        new = replace(old, **given)
        if old.input in (None, new.input) and old.output in (None, new.output):
            return new
    raise InputError(f"There are blocks for a list named like '{first}'. Choose another --name.")


def _namesake(sprite: Sprite, record: Record) -> Routine | None:
    return sprite.procedures.get(record.proccode)


def _earlier(program: Program, sprite: Sprite, record: Record) -> Routine | None:
    """The block that this one updates. Any other block that looks like it is the user's."""
    words = bare_words(record.proccode)
    old = _namesake(sprite, record)
    alike = (each for proccode, each in sprite.procedures.items() if bare_words(proccode) == words)
    if (routine := old or next(alike, None)) is None:
        return None
    if not (old and record_of(old)):
        whose = "of its own"
    elif intact_record(program, old):
        return old
    else:
        whose = "that has been changed in Scratch"
    raise InputError(
        f"'{sprite.name}' already has a block '{title(routine)}' {whose}. To change what that "
        "block computes, use 'scratchgen swap'. To keep it and add the new blocks too, give them "
        f'another name, as in --name "new {record.activation.name}".'
    )

"""Finding the activation blocks in a file, and checking them all."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from scratchgen.compiler.names import ROLES
from scratchgen.compiler.recognise import definitions, generated_blocks
from scratchgen.compiler.record import Record
from scratchgen.compiler.vectors.recognise import list_blocks
from scratchgen.compiler.vectors.record import ListRecord, roles_of
from scratchgen.compiler.verify.verdict import BlockReport, examine
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Function, Span, Specs, functions, to_train
from scratchgen.formula.vectors.dense import DenseLayer
from scratchgen.program.symbols import Sprite
from scratchgen.runtime import Player
from scratchgen.scratch.sb3.archive import Archive, Project, as_archive
from scratchgen.support.errors import InputError

_OTHERS = "To see what blocks of your own compute, use 'scratchgen inspect'."


def check(
    file: Project,
    specs: Specs = (),
    *,
    name: str | None = None,
    span: Span | None = None,
    learn: str | Iterable[str] = (),
) -> list[BlockReport]:
    """Check every generated block of a file or, given activations, the blocks with their names."""
    archive = as_archive(file)
    wanted = functions(specs, name=name, span=span)
    wanted = to_train(wanted, learn) if wanted else wanted
    player = Player(archive)
    found = [
        (sprite.name, proccode, record)
        for sprite in player.program.sprites
        for proccode, record in _all_records(archive, sprite, wanted, span).items()
    ]
    present = {record.names.activation for *_, record in found}
    if missing := next((each.name for each in wanted if each.name not in present), None):
        raise InputError(
            f"There is nothing to check: no block is called '{missing} (x)' or "
            f"'{missing} forward', with scratchgen's names for its variables or lists. If the "
            f"blocks have another name, give it with --name. {_OTHERS}"
        )
    if not found:
        raise InputError(
            "There is nothing to check: no block has scratchgen's comment. "
            f"Duplicating a sprite drops it: name the activation with -a. {_OTHERS}"
        )
    return [examine(player.target(sprite), proccode, record) for sprite, proccode, record in found]


def _data_names(sprite: Sprite) -> set[str]:
    return {place.name for place in (*sprite.places, *sprite.stage.places)}


def _all_records(
    archive: Archive, sprite: Sprite, wanted: Sequence[Function], span: Span | None
) -> dict[str, Record | ListRecord]:
    scripts, data_names = definitions(sprite), _data_names(sprite)
    on_lists = list_blocks(scripts, sprite.stored)
    records: dict[str, Record | ListRecord] = {}
    for proccode, record in on_lists.items():
        subjects = wanted or [record.subject]
        if subject := next((each for each in subjects if each.name == record.subject.name), None):
            subject = _as_built(subject, record.subject, span)
            if record.role in roles_of(subject):
                records[proccode] = replace(record, subject=subject)
    for guess in (ListRecord(each, role) for each in wanted for role in roles_of(each)):
        if guess.places[-1].name in data_names:  # else it only shares the name
            records.setdefault(guess.proccode, guess)
    activations = [each for each in wanted if isinstance(each, Activation)]
    if activations or not wanted:
        records = _records(archive, sprite, activations, span) | records
    return {proccode: records[proccode] for proccode in scripts if proccode in records}


def _as_built(named: Function, recorded: Function, span: Span | None) -> Function:
    """`-a` says what a block computes, and need not repeat what it was told to learn."""
    named = replace(named, span=span or named.span)
    for parameter in recorded.learnt:
        if not isinstance(named, DenseLayer) and parameter in named.parameters:
            named = named.with_learnt(parameter)
    return named


def _records(
    archive: Archive, sprite: Sprite, wanted: Sequence[Activation], span: Span | None
) -> dict[str, Record]:
    """By proccode: what each block is known to be or, failing that, what its name says."""
    records = generated_blocks(sprite, archive.targets)
    if not wanted:
        records = {code: each for code, each in records.items() if not each.is_read_back}
    data_names = _data_names(sprite)
    recorded = (each.activation for each in records.values())
    by_name = {each.name: replace(each, span=span or each.span) for each in wanted or recorded}
    if wanted or span:
        records = {
            proccode: replace(record, activation=by_name[record.activation.name])
            for proccode, record in records.items()
            if record.activation.name in by_name
        }
    for guess in (
        Record(each, role, takes_text=False) for each in by_name.values() for role in ROLES
    ):
        if guess.names.written(guess.role).name in data_names:  # else it only shares the name
            records.setdefault(guess.proccode, guess)
    return {proccode: records[proccode] for proccode in sprite.procedures if proccode in records}

"""Finding the activation blocks in a file, and checking them all."""

from collections.abc import Sequence
from dataclasses import replace

from scratchgen.compiler.names import ROLES
from scratchgen.compiler.recognise import definitions, generated_blocks
from scratchgen.compiler.record import Record
from scratchgen.compiler.verify.verdict import BlockReport, examine
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Span, Specs, activations
from scratchgen.runtime import Player
from scratchgen.scratch.sb3.archive import Archive, Json, Project, as_archive
from scratchgen.support.errors import InputError

_OTHERS = "To see what blocks of your own compute, use 'scratchgen inspect'."


def check(
    file: Project,
    specs: Specs = (),
    *,
    name: str | None = None,
    span: Span | None = None,
) -> list[BlockReport]:
    """Check every generated block of a file or, given activations, the blocks with their names."""
    archive = as_archive(file)
    wanted = activations(specs, name=name, span=span)
    found = [
        (target["name"], proccode, record)
        for target in archive.targets
        for proccode, record in _records(archive, target, wanted, span).items()
    ]
    present = {record.activation.name for *_, record in found}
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
    player = Player(archive)
    return [examine(player.target(sprite), proccode, record) for sprite, proccode, record in found]


def _data_names(archive: Archive, target: Json) -> set[str]:
    owners = (target, archive.stage or target)
    tables = (owner.get(table, {}) for owner in owners for table in ("variables", "lists"))
    return {entry[0] for table in tables for entry in table.values()}


def _records(
    archive: Archive, target: Json, wanted: Sequence[Activation], span: Span | None
) -> dict[str, Record]:
    """By proccode: what each block is known to be or, failing that, what its name says."""
    records = generated_blocks(target, archive.targets)
    if not wanted:
        records = {code: each for code, each in records.items() if not each.is_read_back}
    data_names = _data_names(archive, target)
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
    return {proccode: records[proccode] for proccode in definitions(target) if proccode in records}

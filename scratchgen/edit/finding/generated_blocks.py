"""scratchgen's own blocks in someone's project, known by their records."""

from weakref import WeakKeyDictionary

from scratchgen.compiler.names import ON_LISTS, SLOPES
from scratchgen.compiler.recognise import generated_blocks
from scratchgen.compiler.record import Record
from scratchgen.edit.display_names import tree_of
from scratchgen.edit.finding.catalogue import fits
from scratchgen.edit.finding.fingerprints import XS
from scratchgen.program import Program
from scratchgen.program.symbols import Routine, Sprite
from scratchgen.runtime import Player
from scratchgen.scratch.cast import to_number
from scratchgen.scratch.effects import State
from scratchgen.scratch.sb3.editing import excerpt
from scratchgen.scratch.tree import (
    Value,
)
from scratchgen.support.errors import ScratchgenError

_TOLERANCE, _BUDGET = 1e-3, 10_000
_INTACT: WeakKeyDictionary[Routine, bool] = WeakKeyDictionary()
_RECORDS: WeakKeyDictionary[Sprite, dict[str, Record]] = WeakKeyDictionary()


def record_of(routine: Routine) -> Record | None:
    sprite = routine.sprite
    if sprite not in _RECORDS:  # a block with a damaged comment is known as one with none
        _RECORDS[sprite] = generated_blocks(sprite, skip_damaged=True)
    signature = routine.script.hat.signature
    if signature and sprite.procedures.get(signature.proccode) is routine:
        return _RECORDS[sprite].get(signature.proccode)
    return None


def intact_record(program: Program, routine: Routine) -> Record | None:
    """Its record, unless someone has made the block do more, or compute something else."""
    if not (record := record_of(routine)):
        return None
    if routine not in _INTACT:
        _INTACT[routine] = _keeps_to_itself(program, routine, record) and _is_right(routine, record)
    return record if _INTACT[routine] else None


def _keeps_to_itself(program: Program, routine: Routine, record: Record) -> bool:
    names, effects = record.names, program.effects.of_routine(routine)
    bound = {names.input, names.output, names.output_gradient, names.input_gradient}
    return not (program.calls.callees(routine) or effects.changes & ~State.CHANCE) and all(
        place.name.startswith(f"{names.activation} ")
        or place.name in dict(record.renamed).values()
        or tree_of(place) in bound
        for place in effects.reads | effects.writes
    )


def _is_right(routine: Routine, record: Record) -> bool:
    """On a few numbers, which is enough to see that it is still that function."""
    activation, names, sprite = record.activation, record.names, routine.sprite
    if activation.span:
        return True
    tables = {  # with what a sprite file only borrows from the Stage
        table: {e.id: [e.name, empty] for e in sprite.stage.places if e.id and e.is_list is is_list}
        for table, is_list, empty in (("variables", False, 0), ("lists", True, ()))
    }
    stage = [] if sprite is sprite.stage else [sprite.stage.stored | tables | {"isStage": True}]
    player = Player(excerpt(stage, sprite.stored, [routine.script.hat.id or ""]))
    target = player.targets[-1]
    given: dict[str, Value] = {
        names.parameter(each.name).name: activation.parameters[each.name]
        for each in activation.live
    }
    if activation.draws:
        given[names.training.name] = 0
    results: list[Value] = []
    try:
        for name, value in given.items():
            target.set(name, value)
        if record.role in ON_LISTS:
            if record.role == "backward":
                target.set_list(names.output_gradient.name, [1.0] * len(XS))
            target.set_list(
                (names.input if record.role == "forward" else names.kept_input).name, XS
            )
            target.call(routine.signature.proccode, budget=_BUDGET)
            results += target.get_list(names.written(record.role).name)
        for x in () if record.role in ON_LISTS else XS:
            target.call(routine.signature.proccode, x, budget=_BUDGET)
            results.append(target.get(names.result(record.role).name))
    except ScratchgenError:
        return False
    table = [*map(to_number, results)]
    return len(table) == len(XS) and fits(activation, table, record.role in SLOPES, _TOLERANCE)

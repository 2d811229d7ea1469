"""scratchgen's own blocks in someone's project: renewing and replaying them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, replace

from scratchgen.compiler.blocks import Blocks
from scratchgen.compiler.names import ON_LISTS
from scratchgen.compiler.record import Record
from scratchgen.compiler.verify.verdict import examine
from scratchgen.edit.display_names import described, place_named
from scratchgen.edit.finding.generated_blocks import record_of
from scratchgen.program import Program
from scratchgen.program.symbols import Routine, Sprite
from scratchgen.runtime import Player
from scratchgen.scratch.builder import argument
from scratchgen.scratch.sb3.editing import ScriptEditor
from scratchgen.scratch.tree import (
    Expression,
    List,
    Script,
    Stack,
    Variable,
    substituted,
    walk,
)
from scratchgen.support.errors import CheckError, InputError


def as_named_in(sprite: Sprite, blocks: Blocks) -> Blocks:
    """The blocks, with the names that their variables and lists have come to have there."""
    records = filter(None, map(record_of, sprite.procedures.values()))
    ours = (each for each in records if each.activation.name == blocks.activation.name)
    return replace(blocks, renamed=next((each.renamed for each in ours), ()))


def body_for(routine: Routine, script: Script) -> Stack:
    """A generated body for a block that is there already, whose input may have been renamed."""

    def own_input(node: Expression) -> Expression:
        return argument(routine.parameters[0].name) if node == argument("x") else node

    return tuple(substituted(each, own_input) for each in script.body)


def refuse_clashes(
    program: Program, sprite: Sprite, blocks: Blocks, records: Sequence[Record]
) -> None:
    """Refuse to let new blocks take over a variable or list that is the user's."""
    name = blocks.activation.name
    bodies = (each for r in records for each in blocks.script(r.role, r.binding).body)
    needed = {node for node in walk(bodies) if isinstance(node, Variable | List)}
    needed |= {*map(Variable, blocks.variables()), *_lists(blocks, records)}
    bound = {List(each) for record in records for each in astuple(record.binding)[1:] if each}
    # A new variable on the Stage would clash with any sprite's.
    owners = program.sprites if sprite is sprite.stage else [sprite]

    def is_ours(routine: Routine) -> bool:
        return bool((record := record_of(routine)) and record.activation.name == name)

    for named in sorted(needed - bound, key=lambda each: each.name):
        for owner in owners:
            if not (place := place_named(owner, named.name, isinstance(named, List))):
                continue
            holder = owner if place in owner.places else owner.stage
            effects = {each: program.effects.of_routine(each) for each in program.bodies}
            users = [each for each, e in effects.items() if place in e.reads or place in e.writes]
            if holder not in (sprite, sprite.stage) or not any(
                map(is_ours, users or owner.routines)
            ):
                raise InputError(
                    f"'{holder.name}' already has a {described(place)}, and the blocks of "
                    f"{name} need that name. Rename it in Scratch or, with 'add', give the blocks "
                    f'another name, as in --name "new {name}".'
                )


def _lists(blocks: Blocks, records: Iterable[Record]) -> list[List]:
    on_lists = (record for record in records if record.role in ON_LISTS)
    return [each for record in on_lists for each in blocks.lists(record.binding)]


def declare_state(editor: ScriptEditor, blocks: Blocks, records: Iterable[Record]) -> None:
    """Make the variables and lists that people read or fill, whether or not the blocks use them."""
    for name, value in blocks.variables().items():
        editor.declare(Variable(name), value)
    for each in _lists(blocks, records):
        editor.declare(each)


def replay(editor: ScriptEditor, records: Mapping[str, Record]) -> None:
    """Refuse generated blocks, given by their hats' ids, that are wrong as the file holds them."""
    player = Player(editor.excerpt(records))
    sprite = player.targets[-1]
    for routine in sprite.actor.sprite.routines:
        report = examine(sprite, routine.signature.proccode, records[routine.script.hat.id or ""])
        if not report.ok:
            raise CheckError(f"'{report.block}' {report.finding}, so nothing was written.")

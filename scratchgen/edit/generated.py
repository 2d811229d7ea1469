"""scratchgen's own blocks in someone's project: knowing them again, renewing and replaying them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, replace
from weakref import WeakKeyDictionary

from scratchgen.compiler.blocks import Blocks
from scratchgen.compiler.names import ON_LISTS, SLOPES
from scratchgen.compiler.recognise import generated_blocks
from scratchgen.compiler.record import Record
from scratchgen.compiler.verify.verdict import examine
from scratchgen.edit.bench import Bench
from scratchgen.edit.code import Cell, Code, argument_cell, mapped_stack
from scratchgen.edit.footprint import Footprint
from scratchgen.edit.kernels import Kernel
from scratchgen.edit.naming import fits
from scratchgen.program.symbols import Routine, Sprite
from scratchgen.runtime import Player
from scratchgen.scratch.builder import argument
from scratchgen.scratch.sb3.editing import ScriptEditor
from scratchgen.scratch.tree import Expression, List, Script, Stack, Value, Variable, walk
from scratchgen.support.errors import CheckError, InputError

_SPAN_TOLERANCE = 1e-3  # enough to see that it is still that function, at any x
_RECORDS: WeakKeyDictionary[Sprite, dict[str, Record]] = WeakKeyDictionary()


def record_of(routine: Routine) -> Record | None:
    sprite = routine.sprite
    if sprite not in _RECORDS:  # a block with a damaged comment is known as one with none
        _RECORDS[sprite] = generated_blocks(sprite.stored, skip_damaged=True)
    signature = routine.script.hat.signature
    if signature and sprite.procedures.get(signature.proccode) is routine:
        return _RECORDS[sprite].get(signature.proccode)
    return None


def keeps_to_itself(record: Record, footprint: Footprint) -> bool:
    """Whether nobody has made a generated block do more, or work on other things."""
    names = record.names
    bound = {names.input, names.output, names.output_gradient, names.input_gradient}
    return (len(footprint.routines) == 1 and not footprint.effects) and all(
        cell.kind == "argument"
        or cell.name.startswith(f"{names.activation} ")
        or cell.name in dict(record.renamed).values()
        or (cell.is_list and cell.as_list in bound)
        for cell in footprint.cells
    )


def generated_kernel(code: Code, footprint: Footprint) -> Kernel | None:
    """The kernel that a block's comment describes, if running the block bears the comment out."""
    routine = footprint.routines[0]
    if not (record := record_of(routine)) or not keeps_to_itself(record, footprint):
        return None
    names, activation = record.names, record.activation

    def cells(*named: str, is_list: bool = True) -> list[Cell | None]:
        return [code.named(routine.sprite, name, is_list=is_list) for name in named]

    gradient = kept = None
    if record.role == "forward":
        source, sink, kept = cells(names.input.name, names.output.name, names.kept_input.name)
    elif record.role == "backward":
        source, sink, gradient = cells(
            names.kept_input.name, names.input_gradient.name, names.output_gradient.name
        )
    else:
        (sink,) = cells(names.result(record.role).name, is_list=False)
        source = argument_cell(routine, routine.parameters[0]) if routine.parameters else None
    if not source or not sink or len(routine.parameters) != (not source.is_list):
        return None
    scene: dict[Cell, list[Value]] = {cell: [0.0] for cell in (source, gradient) if cell}
    for each in activation.live:
        for cell in filter(None, cells(names.parameter(each.name).name, is_list=False)):
            scene[cell] = [activation.parameters[each.name]]
    bench = Bench(code, {routine: routine.script.body})
    kernel = Kernel(routine, footprint, bench, scene, source, sink, gradient, record=record)
    is_slope = record.role in SLOPES
    if not activation.span and not fits(activation, kernel.table, is_slope, _SPAN_TOLERANCE):
        return None
    return replace(kernel, copies=(kept,)) if kept and kept != source else kernel


def as_named_in(sprite: Sprite, blocks: Blocks) -> Blocks:
    """The blocks, with the names that their variables and lists have come to have there."""
    records = filter(None, map(record_of, sprite.procedures.values()))
    ours = (each for each in records if each.activation.name == blocks.activation.name)
    return replace(blocks, renamed=next((each.renamed for each in ours), ()))


def body_for(routine: Routine, script: Script) -> Stack:
    """A generated body for a block that is there already, whose input may have been renamed."""

    def own_input(node: Expression) -> Expression:
        return argument(routine.parameters[0].name) if node == argument("x") else node

    return mapped_stack(script.body, own_input)


def refuse_clashes(code: Code, sprite: Sprite, blocks: Blocks, records: Sequence[Record]) -> None:
    """Refuse to let new blocks take over a variable or list that is the user's."""
    name = blocks.activation.name
    bodies = (each for r in records for each in blocks.script(r.role, r.binding).body)
    needed = {node for node in walk(bodies) if isinstance(node, Variable | List)}
    needed |= {*map(Variable, blocks.variables()), *_lists(blocks, records)}
    bound = {List(each) for record in records for each in astuple(record.binding)[1:] if each}
    # A new variable on the Stage would clash with any sprite's.
    owners = code.sprites if sprite is code.stage else [sprite]

    def is_ours(routine: Routine) -> bool:
        return bool((record := record_of(routine)) and record.activation.name == name)

    for named in sorted(needed - bound, key=lambda each: each.name):
        for owner in owners:
            if not (cell := code.named(owner, named.name, is_list=isinstance(named, List))):
                continue
            is_elsewhere = cell.owner not in ("", sprite.name)
            if is_elsewhere or not any(map(is_ours, code.index.mentions[cell] or owner.routines)):
                raise InputError(
                    f"'{cell.owner or code.stage.name}' already has a {cell}, and the blocks of "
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

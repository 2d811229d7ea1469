"""From an activation to blocks that have been replayed and found right."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TypeAlias

from scratchgen.compiler.blocks import Blocks
from scratchgen.compiler.candidates import list_forms, readable_forms
from scratchgen.compiler.names import ON_LISTS, ONE_VALUE, ROLES, Names, Role
from scratchgen.compiler.record import Record
from scratchgen.compiler.verify.verdict import examine
from scratchgen.formula.activation import Activation
from scratchgen.formula.nodes import Node
from scratchgen.formula.truth import truth_of
from scratchgen.runtime import Player
from scratchgen.scratch.project import Sprite, new_sprite_file
from scratchgen.scratch.render.scratchblocks import scratchblocks
from scratchgen.support.errors import InputError

# Hands out the activations as they are compiled, and so can show how far that has got.
Progress: TypeAlias = Callable[[Sequence[Activation]], Iterable[Activation]]


def blocks_text(activation: Activation, *, lists: bool = False) -> str:
    """The two blocks for one value, or all four, in scratchblocks notation."""
    return scratchblocks(compiled(activation, lists=lists).scripts())


def compile_all(activations: Iterable[Activation], *, lists: bool = True) -> list[Blocks]:
    """Compile them all, and report all that cannot be compiled in one error."""
    done, faults = [], []
    for activation in activations:
        try:
            done.append(compiled(activation, lists=lists))
        except InputError as error:
            faults.append(error.at(activation.definition.function.place))
    if faults:
        raise InputError("\n".join(faults))
    return done


def compiled(activation: Activation, *, lists: bool = True) -> Blocks:
    """An activation's blocks, each in the first of its forms that replays right."""
    return _with_list_blocks(activation) if lists else _value_blocks(activation)


@lru_cache(maxsize=128)
def _value_blocks(activation: Activation) -> Blocks:
    truth_of(activation)  # a formula with no value somewhere is refused before all else
    blocks = Blocks(activation, {})
    for role in ONE_VALUE:
        blocks = _first_right(blocks, role, readable_forms(activation, derivative=role != "value"))
    return blocks


@lru_cache(maxsize=128)
def _with_list_blocks(activation: Activation) -> Blocks:
    blocks = _value_blocks(activation)
    for plain, role in zip(ONE_VALUE, ON_LISTS, strict=True):
        forms = list_forms(blocks.forms[plain], activation, backward=role == "backward")
        blocks = _first_right(blocks, role, forms)
    return blocks


def _first_right(blocks: Blocks, role: Role, forms: Sequence[Node]) -> Blocks:
    activation = blocks.activation
    proccode = Names(activation.name).signature(role).proccode
    for form in forms:
        trial = replace(blocks, forms={**blocks.forms, role: form})
        # While training, the derivative's blocks take their draws from the function's.
        partners = ROLES[: ROLES.index(role)] if activation.draws else ()
        sprite = sprite_with([trial], (*partners, role))
        target = Player(new_sprite_file(sprite)).targets[-1]
        report = examine(target, proccode, Record(activation, role), thorough=False)
        if report.ok:
            return trial
    if report.x is None:
        raise InputError(report.finding)
    truth_of(activation).verify_at(report.x)  # the fault may be in what the user stated
    raise InputError(
        f"{report.activation} cannot be made accurate in Scratch: '{report.block}' "
        f"{report.finding}. Add a 'computed as' form that is safe there, or keep x away with "
        "--range LOW HIGH."
    )


def sprite_with(all_blocks: Sequence[Blocks], roles: Sequence[Role] = ROLES) -> Sprite:
    """A bare sprite that holds these blocks, with their variables and lists."""
    return Sprite(
        all_blocks[0].activation.name if len(all_blocks) == 1 else "activations",
        [blocks.script(role) for blocks in all_blocks for role in roles],
        {name: value for blocks in all_blocks for name, value in blocks.variables().items()},
        {each.name: () for blocks in all_blocks for each in blocks.lists()},
    )

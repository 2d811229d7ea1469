"""The names that people see and type for sprites, custom blocks, variables and lists."""

import itertools
import re
from collections.abc import Sequence

from scratchgen.program import Program
from scratchgen.program.symbols import Place, Routine, Sprite, describe
from scratchgen.scratch.opcodes import ARGUMENT_MARK
from scratchgen.scratch.tree import List, Variable
from scratchgen.support.errors import unknown


def title(routine: Routine) -> str:
    """A script as the editor shows its top: `relu (x)`, or `when green flag clicked`."""
    if not routine.script.hat.signature:
        return describe(routine.script.hat)
    first, *rest = ARGUMENT_MARK.split(routine.signature.proccode)[::2]
    names = (*routine.signature.argument_names, *[""] * len(rest))
    return first + "".join(f"({name}){words}" for name, words in zip(names, rest, strict=False))


def quoted(routine: Routine) -> str:
    return f"'{title(routine)}'"


def described(place: Place) -> str:
    kind = "input" if place.is_local else "list" if place.is_list else "variable"
    return f"{kind} '{place.name}'"


def bare_words(name: str) -> str:
    """A block's name less its inputs and capitals, for telling whether two look alike."""
    return " ".join(re.sub(r"%[snb]|\(\w*\)", " ", name).casefold().split())


def in_file(program: Program) -> list[Sprite]:
    """With the Stage last. A sprite file has none."""
    stage, *sprites = program.sprites
    return [*sprites, stage] if "isStage" in stage.stored else sprites


def sprite_named(program: Program, name: str) -> Sprite:
    sprites = in_file(program)
    if alike := [each for each in sprites if each.name.casefold() == name.casefold()]:
        return next((each for each in alike if each.name == name), alike[0])
    raise unknown("sprite", name, (each.name for each in sprites))


def place_named(sprite: Sprite, name: str, is_list: bool) -> Place | None:
    return sprite.own(name, is_list) or sprite.stage.own(name, is_list)


def blocks_named(sprites: Sequence[Sprite], name: str) -> list[Routine]:
    """A block may be named with or without its inputs: `relu`, `relu (x)` or `relu %s`."""
    spellings = {
        each: (title(each), each.signature.proccode)
        for sprite in sprites
        for each in sprite.procedures.values()
    }
    exact = [each for each, names in spellings.items() if name in names]
    alike = [e for e, names in spellings.items() if bare_words(name) in map(bare_words, names)]
    if not (exact or alike):
        raise unknown("custom block", name, map(title, spellings))
    return exact or alike


def free_name(stem: str, taken: Sequence[str]) -> str:
    """`stem`, or it with a number, that none of those names is or starts with."""
    names = (stem if n == 1 else f"{stem} {n}" for n in itertools.count(1))
    return next(n for n in names if not any(f"{each} ".startswith(f"{n} ") for each in taken))


def tree_of(place: Place) -> Variable | List:
    return List(place.name, place.id) if place.is_list else Variable(place.name, place.id)


def borrowed(program: Program) -> list[Variable | List]:
    """What the scripts use that the file does not hold, as a sprite file lacks the Stage's."""
    stage = program.sprites[0]
    program.bodies  # noqa: B018 - reading them declares the missing variables
    return [
        tree_of(each)
        for each in stage.places
        if each.id and each.id not in stage.stored.get("lists" if each.is_list else "variables", ())
    ]

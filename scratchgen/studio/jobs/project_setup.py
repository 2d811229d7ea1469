"""How a visitor's project is run: what starts it, and which lists its data files fill."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scratchgen.program import Program
from scratchgen.runtime import Action, RunOptions
from scratchgen.scratch.list_files import read_items
from scratchgen.studio.jobs.request import Request
from scratchgen.support.errors import InputError

_TIMEOUT = 60  # seconds, for a project that never trains and never ends
_MOST_CHOICES = 200  # in one menu
_HATS = {
    "event_whenkeypressed": ("key", "then the {} key"),
    "event_whenbroadcastreceived": ("broadcast", "then the message “{}”"),
}
_CLICKS = ("event_whenthisspriteclicked", "event_whenstageclicked")


@dataclass(frozen=True)
class DataFile:
    field: str
    name: str
    list_name: str  # empty until it is known
    column: str


@dataclass(frozen=True)
class Setup:
    starts: dict[str, str]  # the words for each `kind:what`
    lists: list[str]
    sprites: list[str]  # the one with most blocks first
    data: list[DataFile]


def setup(program: Program, request: Request) -> Setup:
    """The choices that a project offers, and a guess at the list for each new data file."""
    lists = [place for sprite in program.sprites for place in sprite.places if place.is_list]
    names = list(dict.fromkeys(place.name for place in lists))
    effects = [program.effects.of_routine(routine) for routine in program.bodies]
    read = {place for each in effects for place in each.reads}
    written = {place for each in effects for place in each.writes}
    filled = {
        name for each in program.sprites for name, items, *_ in _stored_lists(each.stored) if items
    }
    waiting = [p.name for p in lists if p in read and p not in written and p.name not in filled]
    files = {field: each.name for field, each in request.uploads.items() if field != "project"}

    def guess(file: str) -> str:
        same = [name for name in names if name.lower() == Path(file).stem.lower()]
        return next(iter(same or (waiting if len(waiting) == len(files) == 1 else [])), "")

    data = [
        DataFile(field, name, request[f"{field} list"] or guess(name), request[f"{field} column"])
        for field, name in files.items()
    ]
    by_size = sorted(program.sprites, key=lambda each: -len(each.stored.get("blocks", ())))
    starts = dict(list(dict(_starts(program)).items())[:_MOST_CHOICES])
    return Setup(starts, names, [each.name for each in by_size], data)


def run_options(found: Setup, request: Request) -> RunOptions:
    lists = {}
    for each in found.data:
        if not each.list_name:
            raise InputError(f"Choose the list that {each.name} goes into, and check again.")
        if each.list_name in lists:
            raise InputError(f"Two files go into '{each.list_name}'. Choose a list for each.")
        column = request.whole_number(f"{each.field} column", "A column")
        lists[each.list_name] = read_items(request.file(each.field), column, request.note)
    kind: Any
    kind, _, what = request["start"].partition(":")
    return RunOptions(
        lists=lists,
        answers=request["answers"].splitlines(),
        actions=[Action(kind, what)] if request["start"] in found.starts else [],
        seed=0,
        timeout=_TIMEOUT,
    )


def _stored_lists(target: dict[str, Any]) -> list[Any]:
    return list(target.get("lists", {}).values())


def _starts(program: Program) -> Iterator[tuple[str, str]]:
    routines = [routine for sprite in program.sprites for routine in sprite.routines]
    for routine in routines:
        if (opcode := routine.script.hat.opcode) in _HATS:
            kind, words = _HATS[opcode]
            yield f"{kind}:{routine.choice}", "The green flag, " + words.format(routine.choice)
        elif opcode in _CLICKS:
            name = routine.sprite.name
            yield f"click:{name}", f"The green flag, then a click on {name}"
    for routine in routines:
        if routine.is_custom_block and not routine.parameters:
            name = routine.signature.proccode
            yield f"call:{name}", f"Only the block “{name}”"

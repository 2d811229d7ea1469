"""What a diagnosis tells the owner, as data and plain words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from scratchgen.program.ir import Op
from scratchgen.program.symbols import Place, Routine, describe
from scratchgen.runtime.backends.tape import Entry
from scratchgen.scratch.opcodes import ARGUMENT_MARK, OPCODES
from scratchgen.scratch.render.scratchblocks import scratchblocks
from scratchgen.scratch.tree import Block, Script, walk
from scratchgen.support.phrases import listing

Kind = Literal[
    # Slips, which make an update wrong.
    "flipped sign", "missing slope", "wrong slope", "outputs for sums", "sums for outputs",
    "another neuron's slope", "crossed lists", "changed too early", "wrong input", "wrong weights",
    "wrong gradient", "total not cleared", "left over", "samples lost", "skipped", "overwritten",
    "never updated", "no change", "wrong error",
    # Why right updates may still teach nothing.
    "dead", "saturated", "fading", "alike", "overflow", "diverging", "other loss", "no training",
    "no data",
]  # fmt: skip

_NAMED, _LONGEST_QUOTE = 4, 160


@dataclass(frozen=True)
class Spot:
    """A statement of the project."""

    sprite: str
    script_name: str  # a custom block's, or the words of a hat
    callers: tuple[str, ...]  # the custom blocks that led to it, nearest first
    script: Script = field(repr=False)
    block: Block = field(repr=False)

    @property
    def words(self) -> str:
        """The block as it reads in the editor."""
        if not is_drawable(self.block):
            return describe(self.block)
        line = scratchblocks([Script(self.block, ())]).partition("\n")[0]
        line = re.sub(r" :: [\w-]+| v(?=[])])|\\(?=\W)", "", line)
        return line if len(line) <= _LONGEST_QUOTE else line[:_LONGEST_QUOTE] + "..."

    @property
    def where(self) -> str:
        called = f", called from '{self.callers[0]}'" if self.callers else ""
        return f"'{self.script_name}' of '{self.sprite}'{called}"


@dataclass(frozen=True)
class Problem:
    kind: Kind
    summary: str
    advice: str
    spots: tuple[Spot, ...] = ()  # the first is the one at fault
    weights: tuple[str, ...] = ()  # the lists and variables whose updates it makes wrong

    @property
    def text(self) -> str:
        places = (
            f"{'See also' if n else 'Look at'} {spot.where}: {spot.words}."
            for n, spot in enumerate(self.spots)
        )
        return " ".join([self.summary, self.advice, *places])


def spots(*entries: Entry | None) -> tuple[Spot, ...]:
    """The statements that made the entries, each once. A scope stands for its call or its `if`."""
    found: dict[int, Spot] = {}
    for entry in filter(None, entries):
        routine, block = entry.site.routine, entry.site.statement.block
        calls = [each.routine for each in entry.scopes() if each.op is Op.CALL][1:]
        if block:
            callers = tuple(dict.fromkeys(title(each) for each in calls if each.is_custom_block))
            spot = Spot(routine.sprite.name, title(routine), callers, routine.script, block)
            found.setdefault(id(block), spot)
    return tuple(found.values())


def title(routine: Routine) -> str:
    if routine.is_custom_block:
        return " ".join(ARGUMENT_MARK.sub("", routine.signature.proccode).split())
    return describe(routine.script.hat)


def is_drawable(block: Block) -> bool:
    """Those of extensions are not."""
    blocks = (each for each in walk([block]) if isinstance(each, Block))
    return all(each.opcode in OPCODES or each.signature for each in blocks)


def named(places: Iterable[Place]) -> str:
    names = [f"'{name}'" for name in dict.fromkeys(place.name for place in places)]
    if len(names) > _NAMED + 1:
        names[_NAMED:] = [f"{len(names) - _NAMED:,} more"]
    return listing(names)


def rounded(number: float, figures: int = 3) -> str:
    """As it can be typed into a block."""
    return f"{float(f'{number:.{figures}g}') + 0:g}"

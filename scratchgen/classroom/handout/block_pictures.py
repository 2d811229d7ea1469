"""Block pictures at the size of the page."""

from dataclasses import dataclass, replace

from markupsafe import Markup

from scratchgen.classroom.handout.script_changes import CHANGED, ScriptChange
from scratchgen.scratch.opcodes import OPCODES
from scratchgen.scratch.render.split_script import ScriptPart, parts
from scratchgen.scratch.render.svg import picture
from scratchgen.scratch.tree import Block, Literal, Script, walk

SCALE = 0.58  # pixels for each of the editor's units: its letters come out at 7 points
_WIDTH, _HEIGHT = 655 / SCALE, 620 / SCALE
_MOST_BLOCKS = 300  # in a script that is printed


@dataclass(frozen=True)
class Figure:
    letter: str  # of a part that was cut out of a large script
    svg: Markup


def block_count(script: Script) -> int:
    """Those that someone building it takes from the palette, less variables."""
    return sum(isinstance(node, Block) and bool(node.inputs) for node in walk(script.body))


def page_parts(script: Script) -> list[ScriptPart]:
    """None for a script that is too long to be worth printing."""
    return parts(script, _WIDTH, _HEIGHT) if block_count(script) <= _MOST_BLOCKS else []


def figures(shown: list[ScriptPart], *, marked: bool = False) -> list[Figure]:
    drawn = ((part.letter, picture(part.blocks, CHANGED * marked)) for part in shown)
    return [Figure(letter, Markup(each.svg(SCALE))) for letter, each in drawn]


def alone(block: Block) -> Markup:
    is_statement = OPCODES[block.opcode].shape == "stack"
    return Markup(picture([block] if is_statement else block).svg(SCALE))


def changed_block(change: ScriptChange) -> Markup:
    """Just the block that was changed, with dots for anything large inside it."""
    block = next(n for n in walk(change.script.body) if isinstance(n, Block) and n.id == CHANGED)
    large = (name for name, held in block.inputs.items() if picture(held).width > _WIDTH / 4)
    return alone(replace(block, inputs={**block.inputs, **dict.fromkeys(large, Literal("…"))}))

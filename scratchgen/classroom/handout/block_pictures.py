"""Block pictures at the size of the page, outlined so that they survive a copier."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from scratchgen.classroom.handout.script_changes import CHANGED, ScriptChange
from scratchgen.scratch.opcodes import OPCODES
from scratchgen.scratch.render.plain_text import plain_text
from scratchgen.scratch.render.split_script import ScriptPart, parts
from scratchgen.scratch.render.svg import picture
from scratchgen.scratch.tree import Block, Expression, Literal, Script, walk


@dataclass(frozen=True)
class Figure:
    letter: str  # of a part that was cut out of a large script
    svg: Markup


@dataclass(frozen=True)
class BlockPictures:
    scale: float = 0.58  # pixels for each of the editor's units: letters come out at 7 points
    column: float = 655  # pixels

    def script(self, script: Script, *, hat: bool = True, marked: bool = False) -> list[Figure]:
        """Without its hat, a script leaves room for two more lines to write on."""
        main, *others = self._parts(script)
        if not hat and isinstance(main.blocks, tuple):
            main = ScriptPart("", main.blocks[1:])
        return [Figure(part.letter, self._svg(part.blocks, marked)) for part in (main, *others)]

    def height(self, script: Script) -> float:
        return sum(self.scale * picture(part.blocks).height + 10 for part in self._parts(script))

    def alone(self, block: Block) -> Markup:
        is_statement = block.opcode == "procedures_call" or OPCODES[block.opcode].shape == "stack"
        return self._svg([block] if is_statement else block)

    def changed_block(self, change: ScriptChange) -> Markup:
        """Just the block that was changed, with dots for anything large inside it."""
        block = next(
            n for n in walk(change.script.body) if isinstance(n, Block) and n.id == CHANGED
        )
        room = self.column / self.scale / 2.5
        large = (name for name, held in block.inputs.items() if picture(held).width > room)
        dots = dict.fromkeys(large, Literal("…"))
        return self.alone(replace(block, inputs={**block.inputs, **dots}))

    def _parts(self, script: Script) -> list[ScriptPart]:
        return parts(script, self.column / self.scale, 520 / self.scale)

    def _svg(self, blocks: Expression | Sequence[Block], marked: bool = False) -> Markup:
        drawn = picture(blocks, CHANGED * marked, outlined=True)
        return Markup(drawn.svg(self.scale, f"Scratch blocks: {plain_text(blocks)}"))


def block_count(script: Script) -> int:
    """Those that someone building it takes from the palette, less variables."""
    return sum(isinstance(node, Block) and bool(node.inputs) for node in walk(script.body))

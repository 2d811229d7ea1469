"""One custom block on a bench: run by itself, on values of our choosing, under a step budget."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from scratchgen.edit.code import Cell, Code, argument_cell, mapped_stack
from scratchgen.edit.footprint import is_quiet
from scratchgen.program.symbols import Routine
from scratchgen.runtime import Player
from scratchgen.scratch.opcodes import OPCODES
from scratchgen.scratch.project import Sprite, new_sprite_file
from scratchgen.scratch.tree import Block, Expression, List, Literal, Script, Stack, Value, Variable

# What each cell holds. A variable or an argument is a list of one item.
Scene: TypeAlias = Mapping[Cell, Sequence[Value]]

_STEPS_AN_ITEM = 8  # loop turns and calls: room for a few passes over a list
# Room to sum a series for each item. A block with more lists than a backward pass has gets none:
# it is far more likely a matrix product, which would be tried at length on each of them.
_SERIES_STEPS, _SPARE_STEPS, _FEW_LISTS = 60, 2_000, 4


class Bench:
    """Runs the first of `bodies`, which may call the others. What does more than compute is cut."""

    def __init__(self, code: Code, bodies: Mapping[Routine, Stack]) -> None:
        self._code = code
        self._routine = next(iter(bodies))
        self._symbols: dict[Cell, str] = {}  # two cells can have one name
        self.written: dict[Cell, None] = {}
        scripts = [self._script(routine, body) for routine, body in bodies.items()]
        self._target = Player(new_sprite_file(Sprite("bench", scripts))).targets[-1]

    def run(self, scene: Scene) -> Scene:
        """What the block can write to, after one call. Raises RunError if it does not finish."""
        target, routine = self._target, self._routine
        for cell, symbol in self._symbols.items():
            if cell.is_list:
                target.set_list(symbol, scene.get(cell, ()))
            else:
                target.set(symbol, scene.get(cell, [0.0])[0])
        arguments = (scene[argument_cell(routine, each)][0] for each in routine.parameters)
        target.call(routine.signature.proccode, *arguments, budget=_budget(scene))
        return {cell: self._held(cell) for cell in self.written}

    def _held(self, cell: Cell) -> Sequence[Value]:
        symbol = self._symbols[cell]
        return self._target.get_list(symbol) if cell.is_list else [self._target.get(symbol)]

    def _script(self, routine: Routine, body: Stack) -> Script:
        def without_effects(node: Expression) -> Expression:
            if not isinstance(node, Block):
                return node
            known = OPCODES.get(node.opcode)
            if not known or (known.shape in ("stack", "cap") and not is_quiet(node)):
                return Literal("")
            if cell := self._code.written(routine, node):
                self.written[cell] = None
            slots = {slot.name for slot in known.slots}
            if callee := routine.sprite.callee(node):
                node, slots = (
                    replace(node, signature=callee.signature),
                    {*callee.signature.argument_ids},
                )
            return replace(node, inputs={k: v for k, v in node.inputs.items() if k in slots})

        def renamed(node: Expression) -> Expression:
            if isinstance(node, Variable | List) and (cell := self._code.cell(routine, node)):
                return type(node)(self._symbols.setdefault(cell, f"v{len(self._symbols)}"))
            return node

        hat = Block("procedures_definition", signature=replace(routine.signature, warp=True))
        return Script(hat, mapped_stack(mapped_stack(body, without_effects), renamed))


def _budget(scene: Scene) -> int:
    lengths = [len(items) for cell, items in scene.items() if cell.is_list]
    if len(lengths) > _FEW_LISTS:
        return _STEPS_AN_ITEM * max(lengths)
    return _SPARE_STEPS + _SERIES_STEPS * max(lengths, default=1)

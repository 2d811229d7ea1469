"""A script as pupils get it: with short numbers, or not at all if it is too large to teach."""

import math
from collections.abc import Sequence
from dataclasses import replace

from scratchgen.classroom.handout.block_pictures import BlockPictures, block_count
from scratchgen.classroom.handout.script_runs import results
from scratchgen.compiler.blocks import Blocks
from scratchgen.compiler.names import Role
from scratchgen.scratch.tree import Block, Expression, Literal, Script

_MOST_BLOCKS = 16
_TALLEST = 345  # pixels: it is printed twice, on the two sides of one sheet
_TALLEST_IN_PARTS = 240  # so wide a script leaves no room for words beside it
_DIGITS = range(5, 11)


def taught_script(blocks: Blocks, role: Role, xs: Sequence[float], places: int) -> Script | None:
    """Its numbers keep as many digits as it takes to give, at these x, results that are right to
    one more place than is printed."""

    def is_close(short: Script) -> bool:
        pairs = zip(true, results(blocks, xs, role, short), strict=True)
        return all(math.isclose(a, b, rel_tol=1e-8, abs_tol=0.1 ** (places + 1)) for a, b in pairs)

    script = blocks.script(role)
    if block_count(script) > _MOST_BLOCKS:
        return None
    if _shortened(script, _DIGITS[0]) != script:
        true = results(blocks, xs, role)
        shorter = (_shortened(script, digits) for digits in _DIGITS)
        script = next(filter(is_close, shorter), script)
    pictures = BlockPictures()
    tallest = _TALLEST_IN_PARTS if pictures.script(script)[1:] else _TALLEST
    return script if pictures.height(script) <= tallest else None


def _shortened(script: Script, digits: int) -> Script:
    def held(node: Expression) -> Expression:
        if isinstance(node, Literal) and isinstance(node.value, float) and node.value % 1:
            # Only what the compiler worked out is this long. What someone typed stays.
            is_long = float(f"{node.value:.{_DIGITS[-1]}g}") != node.value
            return Literal(float(f"{node.value:.{digits}g}")) if is_long else node
        return whole(node) if isinstance(node, Block) else node

    def whole(block: Block) -> Block:
        return replace(
            block,
            inputs={name: held(node) for name, node in block.inputs.items()},
            branches={name: tuple(map(whole, body)) for name, body in block.branches.items()},
        )

    return replace(script, body=tuple(map(whole, script.body)))

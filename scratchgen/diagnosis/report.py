"""A diagnosis as one web page, with a picture of each block at fault."""

from collections.abc import Iterator
from dataclasses import replace

from scratchgen.diagnosis.diagnose import Diagnosis
from scratchgen.diagnosis.problems import Spot, is_drawable
from scratchgen.scratch.render.svg import picture
from scratchgen.scratch.tree import Block, Stack, walk
from scratchgen.support.templating import rendered

_AROUND = 2  # statements shown before and after, in each stack on the way to the block
_MOST_BLOCKS = 400
_SCALE = 0.68


def report_html(diagnosis: Diagnosis, project_name: str) -> str:
    return rendered("diagnosis.html", diagnosis=diagnosis, name=project_name, drawing=spot_svg)


def spot_svg(spot: Spot) -> str:
    """The block with a ring round it, among its neighbours. Empty if it cannot be drawn."""
    script = spot.script
    for blocks in (script.hat, *_excerpt(script.body, spot.block)), (spot.block,):
        if all(map(is_drawable, blocks)) and sum(1 for _ in walk(blocks)) <= _MOST_BLOCKS:
            return picture(blocks, spot.block.id or "").svg(_SCALE)
    return ""


def _excerpt(stack: Stack, marked: Block) -> Iterator[Block]:
    holders = (n for n, each in enumerate(stack) if any(at is marked for at in walk([each])))
    middle = next(holders, 0)
    for block in stack[max(middle - _AROUND, 0) : middle + _AROUND + 1]:
        branches = {name: tuple(_excerpt(inner, marked)) for name, inner in block.branches.items()}
        yield replace(block, branches=branches)

"""Running a block before and after a swap, side by side."""

import math
from collections.abc import Iterator, Mapping, Sequence

from scratchgen.edit.bench import Bench, Scene
from scratchgen.edit.code import Cell
from scratchgen.edit.kernels import Kernel, close
from scratchgen.scratch.cast import to_number, to_text
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import RunError

_TOLERANCE = 1e-6  # for the wiring only: the calculation was checked closely when it was compiled


def differences(
    kernel: Kernel,
    after: Bench,
    table: Mapping[float, float],
    reads: Cell | None = None,
    saves: Cell | None = None,
) -> set[Cell] | None:
    """The other cells that `after` leaves otherwise than the kernel did.

    None unless it puts the function in `table` in the very same places, from `reads` if that is
    given, and leaves its inputs at those places in `saves`.
    """
    changed: set[Cell] = set()
    for numbers, scene in _scenes(kernel, reads):
        try:
            old, new = kernel.bench.run(scene), after.run(scene)
        except RunError:
            return None
        wanted, results = list(old[kernel.sink]), new.get(kernel.sink, ())
        if len(results) != len(wanted):
            return None
        for place, x, true in kernel.expected(numbers, table, reads):
            if not (math.isnan(true) or close(to_number(results[place]), true, _TOLERANCE)):
                return None
            if saves and not _same(new.get(saves, ())[place : place + 1], [x]):
                return None
            wanted[place] = results[place]
        for place in _overshoot(kernel, wanted):
            wanted[place] = results[place]
        if not _same(results, wanted):
            return None
        changed.update(
            cell
            for cell in {*old, *new} - {kernel.sink, saves}
            if cell in scene and not _same(old.get(cell, scene[cell]), new.get(cell, scene[cell]))
        )
    return changed


def _overshoot(kernel: Kernel, results: Sequence[Value]) -> list[int]:
    """The results made of no item, where our choice of start took the loop past its list's end."""
    first = kernel.filled[-1] + 1
    if not kernel.source.is_list or first + kernel.source_shift < len(kernel.scene[kernel.source]):
        return []
    rest = range(first, len(results))
    return [place for place in rest if close(to_number(results[place]), kernel.at(0.0))]


def _scenes(kernel: Kernel, reads: Cell | None) -> Iterator[tuple[Scene, Scene]]:
    """Each mixture, and how it is to be given: the last as text, as imported lists hold it."""
    for scene in kernel.mixtures(*filter(None, [reads])):
        yield scene, scene
    yield scene, {cell: [*map(to_text, held)] for cell, held in scene.items()}


def _same(ones: Sequence[Value], others: Sequence[Value]) -> bool:
    return ones == others or [*map(to_text, ones)] == [*map(to_text, others)]

"""Where the blocks go: each script's share of a step."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from scratchgen.diagnosis.problems import title
from scratchgen.diagnosis.steps import Step
from scratchgen.program.symbols import Routine
from scratchgen.runtime.backends.tape import ControlContext, Tape


class Share(NamedTuple):
    sprite: str
    script_name: str
    blocks: int  # of its own in one step, without those of the custom blocks that it calls
    share: float  # from 0 to 1


def find_shares(tape: Tape, steps: Sequence[Step]) -> list[Share]:
    """The largest first."""
    steps = steps[1:] or steps  # the first begins part of the way in
    start, end = steps[0].start, steps[-1].end
    counts: Counter[Routine] = Counter()
    for entry in tape.entries[start:end]:
        if type(entry) is ControlContext:
            counts[entry.routine] += entry.blocks
    # The loop around the steps began before them, and its blocks are spread over all its turns.
    for scope in {*tape.entries[start].scopes()} & {*tape.entries[end - 1].scopes()}:
        if scope.time < start:
            counts[scope.routine] += (
                scope.blocks * (end - start) // (len(tape.entries) - scope.time)
            )
    return [
        Share(
            routine.sprite.name, title(routine), round(count / len(steps)), count / counts.total()
        )
        for routine, count in counts.most_common()
        if count
    ]

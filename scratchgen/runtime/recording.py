"""A run of a project, recorded on a tape."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from scratchgen.runtime.backends.tape import Tape
from scratchgen.runtime.backends.tape.printer import Printing, TapePrinter
from scratchgen.runtime.backends.tape.recorder import Recorder
from scratchgen.runtime.passes.plan import Plan
from scratchgen.runtime.player import Player
from scratchgen.runtime.runs.options import Console, RunOptions
from scratchgen.runtime.vm.world import World
from scratchgen.scratch.sb3.archive import Project
from scratchgen.support.errors import RunError
from scratchgen.support.python_limits import collector_paused

TAPE_LIMIT = 1_500_000  # entries
TURN_LIMIT = 3_000_000  # turns of loops, and calls: a parser's leave nothing on the tape
_FRAME_LIMIT = 54_000  # half an hour


class _Stop(Exception):
    pass


@collector_paused()
def record(
    project: Project,
    options: RunOptions | None = None,
    enough: Callable[[Tape], int] = lambda _: TAPE_LIMIT,
    console: Console | None = None,
) -> Tape:
    """Run until the project ends or the tape is full. A `RunError` ends the tape, and is on it.

    `enough` gives the length at which to ask it again, or 0 to stop.
    """

    def review(tape: Tape) -> int:
        is_full = len(tape.entries) >= TAPE_LIMIT
        if is_full or not (length := enough(tape)):
            tape.ending = "full" if is_full else "enough"
            raise _Stop
        return min(length, TAPE_LIMIT)

    def check_time(world: World) -> None:
        clock = world.clock
        if clock.steps.cell_contents > TURN_LIMIT or clock.frame > _FRAME_LIMIT:
            tape.ending = "endless"
            raise _Stop

    @cache
    def printing() -> Printing:
        return Printing(player.program, recorder, check_time)

    def printer(plan: Plan, namespace: dict[str, Any]) -> TapePrinter:
        return TapePrinter(plan, namespace, printing())

    player = Player(project, counting=True, printer=printer)
    recorder = Recorder(player.program, review)
    tape = recorder.tape
    try:
        with suppress(_Stop):
            if player.run(options, console or Console(say=lambda _: None)).ending == "finished":
                tape.ending = "finished"
    except RunError as error:
        tape.error = error
    tape.notes = player.last_run.notes if player.last_run else []
    return tape

"""A survey of a project, with a few steps of its training if it can be made to take them."""

from collections.abc import Sequence
from contextlib import suppress

from scratchgen.diagnosis.training import TapeFull, Training, watch_training
from scratchgen.edit.finding.recorded import Recorded
from scratchgen.edit.finding.scripts import Scripts
from scratchgen.edit.finding.survey import Survey
from scratchgen.edit.names import blocks_named
from scratchgen.program import Program
from scratchgen.runtime import RunOptions
from scratchgen.scratch.sb3.archive import Archive

_EFFORT = 0.25


def watched(archive: Archive, options: RunOptions | None) -> Training:
    return watch_training(archive, options, effort=_EFFORT)


def surveyed(archive: Archive, options: RunOptions | None, blocks: Sequence[str] = ()) -> Survey:
    scripts, recorded = Scripts(Program(archive), {}), None
    with suppress(TapeFull):  # too large a step to watch is as good as none
        training = watched(archive, options) if _needs_watching(scripts) else None
        if training and any(step.neurons for step in training.steps):
            recorded = Recorded(training)
            scripts = Scripts(training.tape.program, recorded.settings)
    named = [each for name in blocks for each in blocks_named(scripts.program.sprites, name)]
    return Survey(scripts, recorded, named)


def _needs_watching(scripts: Scripts) -> bool:
    """Where scratchgen made every activation, its blocks say all that there is to know."""
    if not scripts.has_products:
        return False
    if scripts.in_use.isdisjoint(scripts.records):
        return True
    survey = Survey(scripts, None)
    return any(
        survey.labels_of(each)
        for each in scripts.all_fragments
        if each.routine in scripts.in_use and each.routine not in scripts.records
    )

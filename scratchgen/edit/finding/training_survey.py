"""A survey of a project, with a few steps of its training if it can be made to take them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import permutations

from scratchgen.diagnosis.training import TapeFull, Training, watch_training
from scratchgen.edit.display_names import blocks_named
from scratchgen.edit.finding.data_flow import Scripts
from scratchgen.edit.finding.survey import Survey
from scratchgen.edit.finding.value_histories import Recorded
from scratchgen.program import Program
from scratchgen.program.symbols import Place, Routine
from scratchgen.program.terms import Term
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
    survey = Survey(scripts, recorded, named)
    if recorded and (links := dict(_links(survey))):
        return Survey(Scripts(scripts.program, recorded.settings, links), recorded, named)
    return survey


def _links(survey: Survey) -> Iterator[tuple[tuple[Routine | None, Place], tuple[Place, Term]]]:
    """Where one formula reads both a neuron's input and its output, as SiLU's slope does."""
    scripts, recorded = survey.scripts, survey.recorded
    assert recorded
    for line in (
        e for each in scripts.in_use if each in scripts.fragments for e in scripts.lines(each)
    ):
        if line.key not in recorded.touched:
            continue
        unknowns = [e for e in dict.fromkeys(line.values.values()) if e.place and e.root]
        labels = {each: [e for e in survey.labels((line,), each) if e.seen] for each in unknowns}
        for x, y in permutations(filter(labels.__getitem__, unknowns), 2):
            inputs, outputs = (
                {e.seen.neuron for e in labels[term] if e.seen and e.kind == kind}
                for term, kind in ((x, "input"), (y, "output"))
            )
            curves = {each.curve for each in labels[y]}
            is_aligned = x.op is y.op and x.args[1:] == y.args[1:] and x.place is not y.place
            is_one_formula = any({x, y} <= set(each.parts()) for each in line.operands)
            if inputs & outputs and is_aligned and is_one_formula and len(curves) == 1:
                curve = curves.pop()
                if curve and curve.term and x.place and y.place:
                    yield (line.routine, y.place), (x.place, curve.term)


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

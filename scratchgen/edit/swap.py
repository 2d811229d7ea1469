"""`swap`: another activation in the blocks that a project already has, forward and backward."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from scratchgen.compiler.names import SLOPES
from scratchgen.diagnosis.training import Training
from scratchgen.edit.choosing import SwapFilter, activations, blocks_around, choose
from scratchgen.edit.confirming import MoreLayers, cannot_be_judged, faults, old_faults, stalling
from scratchgen.edit.display_names import blocks_named, quoted, sprite_named, title
from scratchgen.edit.finding.catalogue import fits, label
from scratchgen.edit.finding.survey import Survey
from scratchgen.edit.finding.training_survey import surveyed, watched
from scratchgen.edit.finding.value_histories import Recorded
from scratchgen.edit.planning import Part, Plan, plan
from scratchgen.edit.refusal import Refusal
from scratchgen.edit.rewriting.apply_plan import Rewritten, rewritten
from scratchgen.edit.rewriting.guards import guards
from scratchgen.edit.saving import Edited, studying, written
from scratchgen.edit.unconfirmed_uses import UNWATCHED, doubts
from scratchgen.formula import lookup
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Span, Spec
from scratchgen.program import Program
from scratchgen.program.ir import Op
from scratchgen.program.symbols import Routine
from scratchgen.runtime import RunOptions
from scratchgen.scratch.sb3.archive import Archive, Project
from scratchgen.support.errors import InputError
from scratchgen.support.files import FileName

_SMOOTH = "silu"


@dataclass(frozen=True)
class Change:
    sprite: str
    block: str
    role: Literal["forward", "backward", "caller"]
    was: str  # the activation that it had; empty for a caller
    notes: tuple[str, ...] = ()  # such as where it now saves its inputs


@dataclass(frozen=True, kw_only=True)
class Swapped(Edited):
    activation: Activation
    changes: list[Change]
    left_alone: list[Change]  # the forward blocks of other functions
    notes: list[str]
    is_confirmed: bool = False  # by recording some steps of training, before and after


def swap(
    project: Project,
    activation: Spec,
    out: FileName,
    *,
    blocks: Sequence[str] = (),
    backward: Sequence[str] = (),
    sprite: str | None = None,
    forward_only: bool = False,
    span: Span | None = None,
    options: RunOptions | None = None,
    force: bool = False,
) -> Swapped:
    """Write what `swapped` makes."""

    def edit(archive: Archive) -> Swapped:
        new = lookup.activation(activation, span=span)
        return _swapped(archive, new, blocks, backward, sprite, forward_only, options)

    return written(project, out, edit, force=force)


def swapped(
    project: Project,
    activation: Spec,
    *,
    blocks: Sequence[str] = (),
    backward: Sequence[str] = (),
    sprite: str | None = None,
    forward_only: bool = False,
    span: Span | None = None,
    options: RunOptions | None = None,
) -> Swapped:
    """A copy of the project with its hidden layers' activation, or the `blocks` named, replaced.

    `options` say how to make it train. Raises InputError, with the reason, unless the whole job
    can be done.
    """
    new = lookup.activation(activation, span=span)
    return studying(
        project, lambda it: _swapped(it, new, blocks, backward, sprite, forward_only, options)
    )


def _swapped(
    archive: Archive,
    activation: Activation,
    blocks: Sequence[str],
    backward: Sequence[str],
    sprite: str | None,
    forward_only: bool,
    options: RunOptions | None,
) -> Swapped:
    blocks, backward = ([each] if isinstance(each, str) else each for each in (blocks, backward))
    if options and options.sprite:
        options = replace(options, sprite=sprite_named(Program(archive), options.sprite).name)
    survey = surveyed(archive, options, blocks)
    program = survey.scripts.program
    owner = None if sprite is None else sprite_named(program, sprite)
    forwards, slopes = (
        [
            each
            for name in names
            for each in blocks_named([owner] if owner else program.sprites, name)
        ]
        for names in (blocks, backward)
    )
    _require_activations(survey, forwards)
    wishes = SwapFilter(forwards, slopes, owner, forward_only)
    try:
        return _carried_out(survey, wishes, activation, options)
    except MoreLayers as found:
        assert survey.recorded
        recorded = Recorded(survey.recorded.training, found.depths)
        return _carried_out(Survey(survey.scripts, recorded, forwards), wishes, activation, options)


def _carried_out(
    survey: Survey, wishes: SwapFilter, activation: Activation, options: RunOptions | None
) -> Swapped:
    whole = plan(survey, choose(survey, wishes))
    if not (whole.parts or whole.choice.generated):
        raise _nothing_found(survey)
    if not whole.choice.neurons and (doubt := next(doubts(whole), None)):
        raise Refusal(f"{doubt}\n{UNWATCHED}")
    whole.guards = guards(whole, options) if whole.choice.neurons else {}
    needed = _without_what_is_right(whole, activation)
    result, notes = rewritten(needed, activation), list(_leftovers(whole))
    before = survey.recorded if whole.choice.neurons else None
    if before:
        result, after = _confirmed(whole, before, result, activation, options)
        notes += [
            *old_faults(before.training, after),
            *stalling(before.training, after, activation),
        ]
    elif any(each.fragment.routine not in survey.scripts.records for each in whole.parts):
        notes.append(
            "No step of training could be watched, so this rests on reading the blocks. To "
            "confirm it, run 'scratchgen diagnose' on the new project, with --list or whatever "
            "else makes it train."
        )
    changes = _changes(whole, result)
    return Swapped(
        archive=result.archive,
        activation=activation,
        changes=changes,
        left_alone=_left_alone(whole),
        notes=[*result.remarks, *notes],
        is_confirmed=before is not None,
    )


def _confirmed(
    whole: Plan, before: Recorded, result: Rewritten, new: Activation, options: RunOptions | None
) -> tuple[Rewritten, Training]:
    first = ""
    for is_thrifty in (True, False)[: 1 + result.has_borrowed]:
        result = result if is_thrifty else rewritten(whole, new, is_thrifty=False)
        after = watched(result.archive, options)
        fault = next(faults(whole, before, after, new), None)
        if fault and cannot_be_judged(before, after, new):
            # The same edits with a smooth function show whether those edits are right.
            smooth = lookup.activation(_SMOOTH)
            trial = watched(rewritten(whole, smooth, is_thrifty=is_thrifty).archive, options)
            fault = next(faults(whole, before, trial, smooth), None)
        if fault is None:
            return result, after
        first = first or fault
    raise Refusal(first)


def _without_what_is_right(whole: Plan, new: Activation) -> Plan:
    """Swapping a function for itself keeps the author's blocks, and their slope at a corner."""

    def is_right(part: Part) -> bool:
        curves = {each.curve for each in part.ours}
        is_same = all(each and fits(new, each.table, False) for each in curves)
        return is_same and not part.is_mistaken and bool(part.match or not part.fragment.term)

    return replace(whole, parts=[]) if all(map(is_right, whole.parts)) else whole


def _require_activations(survey: Survey, named: Sequence[Routine]) -> None:
    found = {routine for each in activations(survey) for routine in blocks_around(*each)}
    for routine in named:
        record = survey.scripts.records.get(routine)
        if routine in found or (record and record.role not in SLOPES):
            continue
        fragments = survey.scripts.fragments.get(routine, ())
        if record or any(
            survey.match(f, label) for f in fragments for label in survey.labels_of(f)
        ):
            raise InputError(f"{quoted(routine)} is a derivative. Name it with --backward.")
        raise Refusal(
            f"{quoted(routine)} does not simply apply one function to each value, so it cannot be "
            "swapped."
        )


def _nothing_found(survey: Survey) -> InputError:
    if unknown := [each.routine for each, _ in activations(survey)]:
        return InputError(
            "No block computes an activation of the catalogue. To swap another function, name "
            f'its block, as in --block "{title(unknown[0])}".'
        )
    may_be_hidden = survey.scripts.has_products and not survey.recorded
    return Refusal(
        "No custom block computes an activation, and there is none among other blocks."
        + f"\n{UNWATCHED}" * may_be_hidden
    )


def _leftovers(whole: Plan) -> Iterator[str]:
    for routine in dict.fromkeys(each.routine for each in whole.left if each.is_gate):
        yield f"{quoted(routine)} tests the layer's values, but not for learning. That test stays."


def _changes(whole: Plan, result: Rewritten) -> list[Change]:
    records = whole.survey.scripts.records
    found: dict[tuple[Routine, bool], str] = {
        (each, records[each].role in SLOPES): label(records[each].activation)
        for each in whole.choice.generated
    }
    for part in whole.parts:
        curve = part.ours[0].curve
        found[part.fragment.routine, part.role == "derivative"] = curve.label if curve else ""
    notes = {routine: tuple(each) for routine, each in result.notes.items()}
    changes = [
        Change(
            each.sprite.name,
            title(each),
            "backward" if is_slope else "forward",
            found[each, is_slope],
            notes.pop(each, ()),
        )
        for each, is_slope in sorted(found, key=lambda pair: (pair[1], pair[0].number))
    ]
    return changes + [Change(e.sprite.name, title(e), "caller", "", n) for e, n in notes.items()]


def _left_alone(whole: Plan) -> list[Change]:
    scripts, changed = (
        whole.survey.scripts,
        {each.fragment for each in whole.parts if not each.theirs},
    )
    found = [
        (fragment.routine, each.curve.activation)
        for fragment, each in activations(whole.survey)
        if each.curve and not whole.choice.has(each) and fragment not in changed
        if fragment.routine not in whole.choice.generated
        if fragment.lines[0].node.op is not Op.CALL
        and (each.layers or scripts.is_dedicated(fragment.routine))
    ] + [
        (routine, record.activation)
        for routine, record in scripts.records.items()
        if record.role not in SLOPES and routine not in whole.choice.generated
    ]
    changes = (Change(e.sprite.name, title(e), "forward", label(was)) for e, was in found if was)
    return list(dict.fromkeys(changes))

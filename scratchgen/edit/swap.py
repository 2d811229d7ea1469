"""`swap`: another activation in the blocks that a project already has, forward and backward."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from scratchgen.edit.choosing import kernels_named, main_function, refuse_inline_layers
from scratchgen.edit.code import Code, title
from scratchgen.edit.kernels import Kernel, close
from scratchgen.edit.naming import fits, true_value
from scratchgen.edit.pairing import Plan, layer_lists, pair
from scratchgen.edit.refusal import Refusal
from scratchgen.edit.saving import Edited, studying, written
from scratchgen.edit.surgery import Surgery
from scratchgen.edit.survey import Survey
from scratchgen.formula import lookup
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Span, Spec
from scratchgen.scratch.sb3.archive import Archive, Project
from scratchgen.support.errors import InputError
from scratchgen.support.files import FileName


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
    force: bool = False,
) -> Swapped:
    """Write what `swapped` makes."""

    def edit(archive: Archive) -> Swapped:
        new = lookup.activation(activation, span=span)
        return _swapped(archive, new, blocks, backward, sprite, forward_only)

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
) -> Swapped:
    """A copy of the project with its main activation, or the `blocks` named, replaced.

    Raises InputError, with the reason, unless the whole job can be done.
    """
    new = lookup.activation(activation, span=span)
    return studying(project, lambda it: _swapped(it, new, blocks, backward, sprite, forward_only))


def _swapped(
    archive: Archive,
    activation: Activation,
    blocks: Sequence[str],
    backward: Sequence[str],
    sprite: str | None,
    forward_only: bool,
) -> Swapped:
    survey = Survey(Code(archive))
    slopes = kernels_named(survey, _listed(backward), sprite)
    chosen = _forwards(survey, _listed(blocks), sprite, slopes)
    plan = pair(survey, chosen, slopes, forward_only=forward_only)
    if not blocks:
        main = next(iter(plan.forwards.values()))
        refuse_inline_layers(survey, main, layer_lists(survey, plan.forwards))
    _keep_corners(plan, activation)
    surgery = Surgery(survey, plan, activation)
    edited = surgery.perform()

    def change(kernel: Kernel, role: Literal["forward", "backward"], was: str) -> Change:
        notes = tuple(surgery.notes.get(kernel.routine, ()))
        return Change(kernel.routine.sprite.name, kernel.title, role, was, notes)

    changes = [change(k, "forward", function.label) for k, function in plan.forwards.items()]
    changes += [change(k, "backward", function.label) for k, function in plan.slopes.items()]
    kernels = {each.routine for each in (*plan.forwards, *plan.slopes)}
    changes += [
        Change(routine.sprite.name, title(routine), "caller", "", tuple(notes))
        for routine, notes in surgery.notes.items()
        if routine not in kernels
    ]
    left = [
        change(kernel, "forward", function.label)
        for function in survey.functions
        for kernel in function.forwards
        if kernel.routine not in kernels and function.activation
    ]
    return Swapped(
        archive=edited,
        activation=activation,
        changes=list(dict.fromkeys(changes)),
        left_alone=left,
        notes=[*surgery.remarks, *(f"{each} It is unchanged." for each in plan.doubts)],
    )


def _keep_corners(plan: Plan, activation: Activation) -> None:
    """Authors differ over the slope at 0. Swapping a function for itself keeps their choice."""
    for kernel, function in list(plan.slopes.items()):
        is_same = not kernel.record and fits(activation, function.forwards[0].table, False)
        is_right = is_same and fits(activation, kernel.table, True)
        if is_right and not close(kernel.at(0.0), true_value(activation, 0.0, True)):
            del plan.slopes[kernel]
            plan.rewirings = [each for each in plan.rewirings if each.slope.kernel is not kernel]


def _listed(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _forwards(
    survey: Survey, names: Sequence[str], sprite: str | None, slopes: Sequence[Kernel]
) -> list[Kernel]:
    forwards = [kernel for function in survey.functions for kernel in function.forwards]
    if names:
        named = kernels_named(survey, names, sprite)
        routines = {each.routine for each in named if each in forwards}
        if wrong := next((each for each in named if each.routine not in routines), None):
            raise InputError(f"'{wrong.title}' is a derivative. Name it with --backward.")
        return named
    owner = None if sprite is None else survey.code.sprite(sprite)
    if main := main_function(survey, owner):
        return [each for each in main.forwards if owner in (None, each.routine.sprite)]
    if forwards and not owner:
        raise InputError(
            "No block computes an activation of the catalogue. To swap another function, name "
            f'its block, as in --block "{forwards[0].title}".'
        )
    raise Refusal(
        "No custom block computes an activation by itself. It may be written inline, among the "
        "other blocks of a layer."
    )

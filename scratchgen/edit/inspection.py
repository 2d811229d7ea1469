"""`inspect`: the activations that a project already computes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from scratchgen.edit.choosing import main_function
from scratchgen.edit.code import Code, title
from scratchgen.edit.kernels import XS, Kernel, close
from scratchgen.edit.links import Link, links_of
from scratchgen.edit.naming import ROUGHLY, fits, known, true_value
from scratchgen.edit.refusal import Refusal
from scratchgen.edit.saving import studying
from scratchgen.edit.survey import Function, Survey, label, named
from scratchgen.formula.activation import Activation
from scratchgen.scratch.sb3.archive import Archive, Project


@dataclass(frozen=True)
class Finding:
    sprite: str
    block: str
    role: Literal["forward", "derivative", "backward"]  # backward: times an incoming gradient
    activation: Activation | None  # None for a function that is not in the catalogue
    reads: tuple[str, ...]  # such as "list 'dot1'"; the gradient comes second
    writes: str
    given: Link  # whether a derivative works from the layer's inputs or from its outputs
    is_exact: bool  # not so with, say, 2.718 for e
    is_generated: bool
    is_used: bool
    is_main: bool  # `swap` would choose it

    @property
    def label(self) -> str:
        return label(self.activation)


@dataclass(frozen=True)
class Inspection:
    findings: list[Finding]
    inline: list[tuple[str, str]]  # sprites and scripts that seem to have one among other blocks


def inspect(project: Project) -> Inspection:
    """Find activations and their derivatives by running each custom block, whatever its name."""
    return studying(project, _inspect)


def _inspect(archive: Archive) -> Inspection:
    survey = Survey(Code(archive))
    order = {kernel: number for number, kernel in enumerate(survey.kernels)}
    found = sorted(_findings(survey), key=lambda pair: order[pair[0]])
    scripts = dict.fromkeys(bend.routine for bend in survey.inline)
    inline = [(each.sprite.name, title(each)) for each in scripts]
    return Inspection([finding for _, finding in found], inline)


def _findings(survey: Survey) -> Iterator[tuple[Kernel, Finding]]:
    main = main_function(survey)
    owners = {k: function for function in survey.functions for k in function.forwards}
    # ReLU's slope is also that of other functions, so the one that it shares a list with wins.
    for function in sorted(survey.functions, key=lambda each: each is main):
        for kernel in function.slopes:
            if kernel not in owners or _given(survey, function, kernel):
                owners[kernel] = function
    for kernel in survey.kernels:
        owner = owners.get(kernel)
        activation = owner.activation if owner else None
        is_slope = not owner or kernel in owner.slopes
        given: Link = "input"
        if owner and is_slope:
            takes = owner.slopes[kernel]
            given = takes if takes != "either" else _given(survey, owner, kernel) or "input"
        elif not activation and not (owner and owner.slopes):
            activation, given = _lone_slope(kernel)
            is_slope |= activation is not None
            source = kernel.source
            if not (activation or source.is_list) and source in kernel.footprint.written:
                continue  # it steps a state of its own, as a maker of random numbers does
        yield (
            kernel,
            Finding(
                kernel.routine.sprite.name,
                kernel.title,
                "backward" if kernel.gradient else "derivative" if is_slope else "forward",
                activation,
                tuple(str(cell) for cell in (kernel.source, kernel.gradient) if cell),
                str(kernel.sink),
                given,
                bool(
                    kernel.record
                    or not activation
                    or is_slope
                    or fits(activation, kernel.table, False, 1e-7)
                ),
                kernel.record is not None,
                kernel.routine in survey.code.running,
                main is not None and owner is main,
            ),
        )


def _given(survey: Survey, function: Function, slope: Kernel) -> Link | None:
    forwards = [use for each in function.forwards for use in survey.uses[each]]
    links: set[Link] = set()
    with suppress(Refusal):
        for use in survey.uses[slope]:
            links.update(links_of(survey.code, forwards, use, function.slopes[slope]).values())
    return "output" if "output" in links else next(iter(links), None)


def _lone_slope(kernel: Kernel) -> tuple[Activation | None, Link]:
    """What a block is the derivative of, where no block computes that."""
    if kernel.record:
        return kernel.record.activation, "input"
    if activation := named(kernel, derivative=True):
        return activation, "input"
    for each in (each for each in known() if each.name in ("sigmoid", "tanh")):
        pairs = ((true_value(each, x), true_value(each, x, True)) for x in XS)
        if all(close(kernel.at(y), slope, ROUGHLY) for y, slope in pairs):
            return each, "output"
    return None, "input"

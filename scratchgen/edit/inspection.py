"""`inspect`: the activations that a project already computes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from scratchgen.compiler.names import ON_LISTS
from scratchgen.edit.choosing import Choice, SwapFilter, choose
from scratchgen.edit.confirming import wrongly_updated
from scratchgen.edit.display_names import described, title
from scratchgen.edit.finding.catalogue import fits, label
from scratchgen.edit.finding.fragments import Fragment
from scratchgen.edit.finding.neuron_roles import Label
from scratchgen.edit.finding.survey import Match, Survey, lone_slope
from scratchgen.edit.finding.training_survey import surveyed
from scratchgen.edit.planning import Part, parts_of
from scratchgen.edit.refusal import Refusal
from scratchgen.edit.saving import studying
from scratchgen.formula.activation import Activation
from scratchgen.program.symbols import Place, Routine
from scratchgen.program.terms import Term
from scratchgen.runtime import RunOptions
from scratchgen.scratch.sb3.archive import Archive, Project

Given = Literal["input", "output"]


@dataclass(frozen=True)
class Finding:
    sprite: str
    block: str
    role: Literal["forward", "derivative", "backward"]  # backward: times an incoming gradient
    activation: Activation | None  # None for a function that is not in the catalogue
    reads: tuple[str, ...]  # such as "list 'dot1'"; the gradient comes second
    writes: str
    given: Given  # whether a derivative works from the layer's inputs or from its outputs
    is_exact: bool  # not so with, say, 2.718 for e
    is_generated: bool
    is_used: bool
    is_main: bool  # `swap` would choose it
    is_inline: bool = False  # it is among a layer's other blocks
    is_mistaken: bool = False  # it stands for the derivative, and computes something else
    layers: tuple[int, ...] = ()  # from 1, where training was watched

    @property
    def label(self) -> str:
        return label(self.activation)


@dataclass(frozen=True)
class Inspection:
    findings: list[Finding]  # custom blocks that do little else
    inline_findings: list[Finding]  # those among a layer's other blocks
    wrong: list[str]  # the lists and variables of weights whose updates are not right
    is_watched: bool  # some steps of training were recorded

    @property
    def inline(self) -> list[tuple[str, str]]:
        """The sprites and scripts of the inline findings."""
        return list(dict.fromkeys((each.sprite, each.block) for each in self.inline_findings))


def inspect(project: Project, options: RunOptions | None = None) -> Inspection:
    """Find activations and derivatives by what they compute. `options` say how to make it train."""
    return studying(project, lambda archive: _inspect(archive, options))


def _inspect(archive: Archive, options: RunOptions | None) -> Inspection:
    survey, main = surveyed(archive, options), Choice(SwapFilter())
    with suppress(Refusal):
        main = choose(survey, SwapFilter())
    found = [*_generated(survey, main), *_by_hand(survey, main)]
    found.sort(key=lambda pair: pair[0].number)
    findings = list(dict.fromkeys(finding for _, finding in found))
    blocks, inline = ([e for e in findings if e.is_inline is side] for side in (False, True))
    wrong = wrongly_updated(survey.recorded.training) if survey.recorded else []
    return Inspection(blocks, inline, [name for _, name in wrong], survey.recorded is not None)


def _generated(survey: Survey, main: Choice) -> Iterator[tuple[Routine, Finding]]:
    for routine, record in survey.scripts.records.items():
        names, role = record.names, record.role
        lists = [names.kept_input, names.output_gradient] if role == "backward" else [names.input]
        reads = [f"list '{each.name}'" for each in lists]
        yield (
            routine,
            Finding(
                routine.sprite.name,
                title(routine),
                "forward" if role == "value" else role,
                record.activation,
                tuple(reads if role in ON_LISTS else map(described, routine.parameters)),
                f"{'list' if role in ON_LISTS else 'variable'} '{names.written(role).name}'",
                given="input",
                is_exact=True,
                is_generated=True,
                is_used=routine in survey.scripts.in_use,
                is_main=routine in main.generated,
            ),
        )


def _by_hand(survey: Survey, main: Choice) -> Iterator[tuple[Routine, Finding]]:
    scripts, parts = survey.scripts, parts_of(survey)
    with_slopes = {e.curve for each in parts if each.role == "derivative" for e in each.ours}
    explained = {each.fragment.routine for each in parts}
    for part in (*parts, *_lone(survey, explained)):
        fragment, routine = part.fragment, part.fragment.routine
        is_inline = not scripts.is_dedicated(routine)
        if routine in scripts.records or not (part.match or part.is_mistaken):
            continue
        for curve in dict.fromkeys(each.curve for each in part.ours if each.curve):
            labels = [each for each in part.ours if each.curve == curve]
            layers = sorted({depth for each in labels for depth in each.layers})
            if is_inline and not layers and curve not in with_slopes:
                continue  # a game also keeps its numbers above 0
            is_slope, activation = part.role == "derivative", curve.activation
            gradient = [fragment.gradient] if is_slope and fragment.gradient else []
            yield (
                routine,
                Finding(
                    routine.sprite.name,
                    title(routine),
                    "backward" if gradient else "derivative" if is_slope else "forward",
                    activation,
                    tuple(_kept_in(survey, fragment, each) for each in (fragment.root, *gradient)),
                    _written(fragment),
                    given="output" if any(each.kind == "output" for each in labels) else "input",
                    is_exact=is_slope
                    or not activation
                    or fits(activation, curve.table, False, 1e-7),
                    is_generated=False,
                    is_used=routine in scripts.in_use,
                    is_main=any(map(main.has, labels)),
                    is_inline=is_inline,
                    is_mistaken=part.is_mistaken,
                    layers=tuple(layers),
                ),
            )


def _lone(survey: Survey, explained: set[Routine]) -> Iterator[Part]:
    """Blocks that are only a step or a clamp, or the slope of a function that no block computes."""
    for routine, fragments in survey.scripts.fragments.items():
        whole = [each for each in fragments if each.is_whole]
        if routine in explained or not whole or not survey.scripts.is_dedicated(routine):
            continue
        fragment, curve = whole[-1], survey.curve(whole[-1])
        if fragment.gradient or not curve.activation:
            if slope := lone_slope(fragment):
                yield Part(fragment, Match("derivative"), [slope], [])
        elif not whole[1:] and routine.parameters in ([], [fragment.root.place]):
            yield Part(fragment, Match("value"), [Label("input", curve, frozenset())], [])


def _kept_in(survey: Survey, fragment: Fragment, term: Term) -> str:
    reads = survey.scripts.reads(fragment.routine, term)
    holders = [term.place, *(node.data for _, node in reads), *(e.place for e in term.parts())]
    return next((described(each) for each in holders if isinstance(each, Place)), "a formula")


def _written(fragment: Fragment) -> str:
    node = fragment.writers[-1].node
    place = fragment.target if isinstance(fragment.target, Place) else node.data
    if isinstance(place, Routine):
        return f"an input of '{title(place)}'"
    return described(place) if place else "its result"

"""Holds each step's updates to the true gradient of a loss, or of what the last layer implies."""

import math
import operator
import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from scratchgen.diagnosis import last_layer
from scratchgen.diagnosis.flow import Dependencies
from scratchgen.diagnosis.frozen_weights import unlearnt_weights
from scratchgen.diagnosis.gradients import ancestors, is_nan, parents, slope_between, sweep
from scratchgen.diagnosis.incremented_cells import unclipped
from scratchgen.diagnosis.last_layer import Seed, UsualLoss
from scratchgen.diagnosis.neurons import find_neurons, forward_terms, mark_early_outputs
from scratchgen.diagnosis.optimiser import Changes
from scratchgen.diagnosis.steps import Step, often_revised
from scratchgen.diagnosis.update_fit import (
    EXACT,
    Fit,
    Group,
    UpdateSample,
    compare_rates,
    excuse_drift,
    fit,
)
from scratchgen.program.ir import Op
from scratchgen.program.symbols import Place
from scratchgen.runtime.backends.tape import Cell, Entry, Site, Store

LOSS_NAME = re.compile(r"loss|cost|err|mse|entropy", re.IGNORECASE)
_CANDIDATES = 6
_HUGE = 1e9
_NO_ROLE = 0, False  # a depth, and whether it is a bias
_PARALLEL = 1 - 1e-7

Gradient = dict[Entry, float]


@dataclass
class Judgement:
    gradients: list[Gradient]  # for each step
    fits: list[Fit]
    is_steady: bool  # the rates are the same in every step

    @cached_property
    def wrong(self) -> list[Fit]:
        return [each for each in self.fits if each.wrong]


@dataclass
class Judge:
    flow: Dependencies
    loss: Place | None = None
    # The loss that the updates follow, where that is not the project's own or it has none.
    followed: UsualLoss | None = None
    unlearnt: dict[Entry, Store] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.changes = [Changes(self.flow, step) for step in self.flow.steps]
        self.often = often_revised(self.flow.learners)
        self._sites = {
            cell: next((each for each in revisions if each.adds), revisions[0]).new.site
            for cell, revisions in self.flow.learners.weights.items()
        }

    def judge(self) -> Judgement:
        flow, steps = self.flow, self.flow.steps
        self.loss = self.loss or self._choose_loss()
        for number, step in enumerate(steps):
            step.losses = list(flow.results[self.loss][number]) if self.loss else []
            step.gradient = self._sweep(step, dict.fromkeys(step.losses, 1.0))
        self._find_neurons()
        own = self._held_to([step.gradient for step in steps]) if self.loss else None
        has_one_output = all(sum(each.is_last for each in step.neurons) == 1 for step in steps)
        if own is None or own.wrong or (has_one_output and not own.is_steady):
            own = self._with_last_layer(own)
        for step, gradient in zip(steps, own.gradients, strict=True):
            step.gradient = gradient
        self.unlearnt = unlearnt_weights(flow)
        if self.unlearnt:
            self._find_neurons()
        return own

    def too_new(self, step: Step, cells: Collection[Cell]) -> Iterator[tuple[Entry, Store]]:
        """Where these weights' updates read another that this step had already changed."""
        versions = self.flow.versions
        roots = [step.updates[cell].after for cell in cells if cell in step.updates]
        for entry in ancestors((each.a for each in roots if each.a), step.start, versions):
            for version in (versions.get(each) for each in parents(entry) if entry not in versions):
                if version and version.cell in step.updates and version.cell not in cells:
                    before = step.updates[version.cell].before
                    if version.time > max(before.time, step.start):
                        yield entry, version

    def _choose_loss(self) -> Place | None:
        """The result that the most updates follow. A name only settles a tie."""
        flow = self.flow
        named = {place for place in flow.results if LOSS_NAME.search(place.name)}
        ranked = sorted(
            (place for place in flow.results if place in named or place in flow.measures),
            key=lambda place: (
                place not in flow.measures,
                place not in named,
                -len(flow.results[place].keys() & range(len(flow.steps))),
                place.name.lower() != "loss",
                place.is_list,
            ),
        )
        number = max(len(flow.steps) - 2, 0)
        step, scores = flow.steps[number], {}
        for place in ranked[:_CANDIDATES]:
            gradient = self._sweep(step, dict.fromkeys(flow.results[place].get(number, ()), 1.0))
            slopes = self._by_cell(gradient)
            reached = {self._sites[cell] for cell in slopes}
            if slopes and (place in named or len(reached) > 0.8 * len({*self._sites.values()})):
                fits = list(self._fits(number, slopes, {}, ()))
                scores[place] = (
                    sum(len(each.points) for each in fits if not each.wrong),
                    len(reached),
                )
        return max(scores, key=scores.__getitem__, default=None)

    def _with_last_layer(self, own: Judgement | None) -> Judgement:
        """Many networks show one loss and follow another, which is no fault if that is a loss."""
        flow, found = self.flow, []
        for step, changes in zip(flow.steps, self.changes, strict=True):
            sums = dict.fromkeys((each.sum for each in step.neurons if each.is_last), 1.0)
            found.append(list(last_layer.seeds(flow, step, changes, self._sweep(step, sums))))
        followed, goes_down = last_layer.usual_loss(flow, chain(*found)) or (None, True)
        sign = 1 if goes_down else -1
        if own:
            cosines = [sign * each for each in map(_cosine, found, own.gradients) if each]
            if len(found[0]) > 1 and min((sign * each for each in cosines), default=1) > _PARALLEL:
                return own
            if not followed or sum(each > 0 for each in cosines) < 0.95 * len(cosines):
                # The two pull towards different targets, unless the variable is minus the loss.
                if not (followed and max(cosines) < -_PARALLEL):
                    return self._blame_outputs(own, found)
            elif min(cosines, default=1) > _PARALLEL:
                return own
        self.followed = followed
        return self._held_to([
            self._sweep(step, {seed.neuron.sum: sign * seed.gradient for seed in seeds})
            for step, seeds in zip(flow.steps, found, strict=True)
        ])  # fmt: skip

    def _blame_outputs(self, own: Judgement, found: list[list[Seed]]) -> Judgement:
        """One output's wrong slope only makes the rate wander, as a schedule would."""
        rates = []
        for seeds, gradient in zip(found, own.gradients, strict=True):
            for seed in seeds:
                claimed = math.prod(each.number for each in seed.factors)
                if seed.factors and abs(true := gradient.get(seed.neuron.sum, 0.0)) > 1e-9:
                    rates.append(abs(claimed / true))
        is_smoothed = any(  # a running mean weighs each step differently
            slope_between(revisions[-1].new, revisions[-1].old) != 1
            for cell, revisions in self.flow.learners.others.items()
            if cell.place is self.loss
        )
        if not own.wrong and not is_smoothed and rates and max(rates) > 1.1 * min(rates):
            for each in own.fits:
                each.condemn()
            return Judgement(own.gradients, own.fits, own.is_steady)
        return own

    def _find_neurons(self) -> None:
        flow, weights = self.flow, {**self.flow.versions, **self.unlearnt}
        for step in flow.steps:
            terms = forward_terms(flow, step, step.gradient or None, self.unlearnt)
            step.neurons, step.local = find_neurons(flow, step, terms, weights)
        mark_early_outputs(flow, lambda cell: any(each.of(cell) for each in self.changes))

    def _sweep(self, step: Step, seeds: Mapping[Entry, float]) -> Gradient:
        return sweep(self.flow.entries, seeds, step.start, self.flow.versions)

    def _by_cell(self, gradient: Gradient) -> dict[Cell, float]:
        versions, slopes = self.flow.versions, defaultdict[Cell, float](float)
        for entry in gradient.keys() & versions.keys():
            slopes[versions[entry].cell] += gradient[entry]
        return slopes

    def _held_to(self, gradients: list[Gradient]) -> Judgement:
        flow, fits = self.flow, list[Fit]()
        roles: dict[Cell, tuple[int, bool]] = {}
        for neuron in (each for step in flow.steps for each in step.neurons):
            for weight, given, _ in neuron.terms:
                if neuron.depth > roles.get(weight.cell, _NO_ROLE)[0]:
                    roles[weight.cell] = neuron.depth, given is None
        for number, (step, gradient) in enumerate(zip(flow.steps, gradients, strict=True)):
            if gradient and not self._is_lost(step, gradient):
                unsure, slopes = self._below_kinks(step), self._by_cell(gradient)
                found = list(self._fits(number, slopes, roles, unsure))
                if any(e.wrong for e in found) and (clipped := self._below_clips(step, gradient)):
                    found = list(self._fits(number, slopes, roles, unsure | clipped))
                fits += found
        for each in fits:
            if each.error > EXACT and not each.wrong and not self._drifts:
                self._look_closer(each)
        if self._drifts:
            excuse_drift(fits)
        return Judgement(gradients, fits, compare_rates(fits, roughly=self._drifts))

    @cached_property
    def _drifts(self) -> bool:
        """Whether a parameter that neurons share moves while the backward pass still reads it.

        That is the usual way to learn one, and leaves the gradients only nearly true.
        """
        return bool(self.often) and any(
            version.cell.place in self.often
            for step in self.flow.steps
            for _, version in self.too_new(
                step, {c for c in step.updates if c.place not in self.often}
            )
        )

    def _below_kinks(self, step: Step) -> set[Cell]:
        """Where a sum falls exactly on a kink, either slope is right."""
        versions = self.flow.versions
        kinks = (each.sum for each in step.neurons if each.at_kink)
        below = ancestors(kinks, 0, lambda each: each in versions or each.time < step.start)
        return {versions[each].cell for each in below if each in versions}

    def _below_clips(self, step: Step, forward: Gradient) -> set[Cell]:
        """Where a neuron's gradient was cut down to a limit, what follows is meant to be off."""
        changes, after = self.changes[self.flow.steps.index(step)], set[Entry | None]()
        for entry in self.flow.entries[step.start : step.end]:
            is_clip = entry.op is Op.SET and entry.within.a and unclipped(entry)
            if (
                (is_clip and entry not in forward and not changes.is_private(entry))
                or entry.a in after
                or entry.b in after
            ):
                after.add(entry)
        return {cell for cell, update in step.updates.items() if update.after in after}

    def _is_lost(self, step: Step, gradient: Gradient) -> bool:
        """Whether its numbers have overflowed, or nearly, so that no gradient is the true one."""
        weights = [each.before for each in step.updates.values()]
        numbers = chain(
            (each.number for each in (*step.losses, *weights)), map(gradient.get, weights)
        )
        return any(number and abs(number) > _HUGE for number in numbers) or any(
            is_nan(each) and any(math.isinf(parent.number) for parent in parents(each))
            for each in gradient
            if not each.number and each.op is not Op.MODULO
        )

    def _look_closer(self, found: Fit) -> None:
        """A weight that is changed before it is read spoils the gradient only slightly."""
        rate = found.rate or 0.0
        worst = max(found.points, key=lambda point: abs(point.change + rate * point.gradient))
        if any(self.too_new(self.flow.steps[found.step], [worst.cell])):
            found.wrong = [worst]

    def _fits(
        self,
        number: int,
        slopes: Mapping[Cell, float],
        roles: Mapping[Cell, tuple[int, bool]],
        unsure: Container[Cell],
    ) -> Iterator[Fit]:
        changes, updates = self.changes[number], self.flow.steps[number].updates
        groups: dict[tuple[Site, tuple[int, bool]], list[UpdateSample]] = defaultdict(list)
        for cell, site in self._sites.items():
            if (cell in slopes or cell in updates) and cell not in unsure:
                point = UpdateSample(cell, slopes.get(cell, 0.0), _finite(changes.of(cell)))
                if math.isfinite(point.gradient):
                    groups[site, roles.get(cell, _NO_ROLE)].append(point)
        largest = max(filter(math.isfinite, map(abs, slopes.values())), default=0.0)
        for (site, role), points in groups.items():
            found = fit(Group(site, *role), number, points, largest)
            if found.wrong:  # the loss may have the weights' decay in it
                whole = [each._replace(change=_finite(changes.plain(each.cell))) for each in points]
                second = fit(found.group, number, whole, largest)
                found = found if second.wrong or len(points) == 1 else second
            yield found


def _finite(change: float) -> float:
    """An overflow must compare as a very wrong number."""
    return change if abs(change) < _HUGE**2 else _HUGE**2


def _cosine(seeds: list[Seed], gradient: Gradient) -> float:
    """Between the last layer's gradient as its updates imply it, and as the loss has it."""
    claimed = [seed.gradient for seed in seeds]
    true = [gradient.get(seed.neuron.sum, 0.0) for seed in seeds]
    size = math.hypot(*claimed) * math.hypot(*true)
    return sum(map(operator.mul, claimed, true)) / size if 0 < size < math.inf else 0.0

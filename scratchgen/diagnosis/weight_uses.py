"""Each use of a wrongly updated weight, beside the product that the backward pass made for it."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from scratchgen.diagnosis.flow import Dependencies
from scratchgen.diagnosis.gradients import SET, ancestors, parents
from scratchgen.diagnosis.last_layer import Shares, uses_by_weight, without_input
from scratchgen.diagnosis.optimiser import Changes, Product
from scratchgen.diagnosis.steps import Neuron, Step, WeightedInput
from scratchgen.diagnosis.update_check import Judge
from scratchgen.diagnosis.update_fit import Fit, is_near
from scratchgen.runtime.backends.tape import Entry, Store

_FOR_A_NEURON, _MOST = 3, 600


@dataclass(eq=False)
class Case:
    flow: Dependencies
    step: Step
    changes: Changes
    neuron: Neuron
    term: WeightedInput
    product: Product
    is_wrong: bool

    @property
    def update(self) -> Store:
        return self.step.updates[self.term.weight.cell].after

    @cached_property
    def factors(self) -> tuple[Entry, ...]:
        """Those of the neuron's gradient, but for constants."""
        return without_input(filter(self.flow.is_active, self.product.factors), self.term)

    @cached_property
    def slopes(self) -> list[Entry]:
        return [each for each in self.factors if self.step.local.get(each) is self.neuron]

    @cached_property
    def incoming(self) -> list[Entry]:
        """The factors that came back from the layer above."""
        return [each for each in self.factors if each not in self.slopes]

    @property
    def gradient(self) -> float:
        """Of the neuron's sum, as the project has it, times minus the rate."""
        return self.product.value / (self.term.input.number if self.term.input else 1)

    @property
    def true_gradient(self) -> float:
        return self.step.gradient.get(self.neuron.sum, 0.0)

    @cached_property
    def output(self) -> Entry | None:
        """The neuron's, before any copying."""
        output = self.neuron.output
        while output and output.op is SET and output.a in self.step.local:
            if output.a is self.neuron.sum or output.b:
                break
            output = output.a
        return output

    @property
    def true_incoming(self) -> float:
        return self.step.gradient.get(self.output, 0.0) if self.output else 0.0

    @cached_property
    def _own_part(self) -> list[Entry]:
        """What was computed for this weight alone, latest first, and the values that it took."""
        update, is_private = self.update, self.changes.is_private
        return list(
            ancestors([update], self.step.start, lambda e: not (e is update or is_private(e)))
        )

    @property
    def gathering(self) -> Entry:
        """Where the neuron's gradient first becomes this weight's."""
        is_private, is_active = self.changes.is_private, self.flow.is_active
        takers = (
            entry
            for entry in reversed(self._own_part)
            if is_private(entry) and entry not in self.flow.versions
            if any(is_active(each) and each not in self.flow.versions for each in parents(entry))
        )
        return next(takers, self.update)

    @property
    def stored_gradient(self) -> Entry | None:
        """The neuron's gradient, where the project keeps one."""
        stores = (
            entry
            for entry in self._own_part
            if entry.op is SET and not self.changes.is_private(entry)
            if self.flow.is_active(entry) and entry not in self.flow.versions
            if entry not in self.step.gradient
            if entry.b or self.neuron.is_last or entry not in self.step.local
        )
        return next(stores, None)


def cases_of(judge: Judge, fits: Iterable[Fit]) -> list[Case]:
    """A few weights of each neuron are enough, and the wrong ones come first."""
    by_step: dict[int, list[Fit]] = defaultdict(list)
    for each in fits:
        by_step[each.step].append(each)
    wrong_first = sorted(by_step, key=lambda n: not any(each.wrong for each in by_step[n]))
    return list(islice((case for n in wrong_first for case in _cases(judge, n, by_step[n])), _MOST))


def _cases(judge: Judge, number: int, fits: list[Fit]) -> Iterator[Case]:
    flow, changes = judge.flow, judge.changes[number]
    step = flow.steps[number]
    cells = {point.cell for each in fits for point in each.points}
    wrong = {point.cell for each in fits for point in each.wrong}
    uses, shares = uses_by_weight(flow, step.neurons), Shares(step, changes, step.gradient)
    for neuron in step.neurons:
        terms = [
            term
            for term in neuron.terms
            if term.weight.cell in cells and term in uses[term.weight.cell]
            if term.input is None or term.input.number
        ]
        for term in sorted(terms, key=lambda term: term.weight.cell not in wrong)[:_FOR_A_NEURON]:
            products = shares.of(uses[term.weight.cell], term)
            if len(products) == 1:
                yield Case(
                    flow, step, changes, neuron, term, products[0], term.weight.cell in wrong
                )


def are_proportional(
    cases: Sequence[Case], claimed: Callable[[Case], float], true: Callable[[Case], float]
) -> bool:
    """Within each step where steps have several neurons, else from step to step."""
    has_several = len({case.neuron for case in cases}) > len({case.step for case in cases})
    ratios: dict[Hashable, list[float]] = defaultdict(list)
    for case in cases:
        one, other = claimed(case), true(case)
        if one or other:
            ratios[has_several and case.step].append(one / other if one and other else math.nan)
    odd = sum(not is_near(each, found[0]) for found in ratios.values() for each in found)
    return bool(ratios) and odd <= 0.05 * sum(map(len, ratios.values()))


def most(cases: Sequence[Case], test: Callable[[Case], object]) -> bool:
    return 2 * sum(bool(test(case)) for case in cases) > len(cases)


def product_of(entries: Iterable[Entry]) -> float:
    return math.prod(each.number for each in entries)

"""The gradient that the last layer's own updates imply, and which loss would have that gradient."""

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from statistics import median
from typing import Literal, NamedTuple

from scratchgen.diagnosis.flow import Dependencies
from scratchgen.diagnosis.gradients import ADD, SUBTRACT, is_literal, parents, slope_between
from scratchgen.diagnosis.optimiser import Changes, Product
from scratchgen.diagnosis.steps import Neuron, Step, WeightedInput
from scratchgen.diagnosis.update_fit import is_near
from scratchgen.runtime.backends.tape import Cell, Entry, origin

UsualLoss = Literal["squared error", "cross-entropy"]


class Seed(NamedTuple):
    neuron: Neuron
    gradient: float  # of its sum, times the rate
    factors: tuple[Entry, ...]  # of that gradient, but for constants


class Shares:
    """Tells which part of a weight's change came from which use of that weight."""

    def __init__(self, step: Step, changes: Changes, forward: Container[Entry]) -> None:
        self._step, self._changes, self._forward = step, changes, forward
        self._products: dict[Cell, list[Product]] = {}

    def of(self, uses: list[WeightedInput], use: WeightedInput) -> list[Product]:
        cell = use.weight.cell
        if cell not in self._products:
            update = self._step.updates.get(cell)
            self._products[cell] = self._changes.products(update, self._forward) if update else []
        products = self._products[cell]
        if len(products) == len(uses):
            return [products[uses.index(use)]]
        times = [each.entry.time for each in uses]
        return [
            each
            for each in products
            if uses[max(bisect(times, max(f.time for f in each.factors)) - 1, 0)] is use
        ]


def uses_by_weight(
    flow: Dependencies, neurons: Iterable[Neuron]
) -> dict[Cell, list[WeightedInput]]:
    uses: dict[Cell, list[WeightedInput]] = defaultdict(list)
    for neuron in neurons:
        for term in neuron.terms if flow.feeds[neuron.sum.time] else ():
            uses[term.weight.cell].append(term)
    return uses


def without_input(factors: Iterable[Entry], term: WeightedInput) -> tuple[Entry, ...]:
    rest = list(factors)
    source = term.input and origin(term.input)
    if same := [each for each in rest if origin(each) is source]:
        rest.remove(same[0])
    return tuple(rest)


def seeds(
    flow: Dependencies, step: Step, changes: Changes, forward: Container[Entry]
) -> Iterator[Seed]:
    last = [each for each in step.neurons if each.is_last]
    uses, shares = uses_by_weight(flow, last), Shares(step, changes, forward)
    for neuron in last:
        updated = (term for term in neuron.terms if term.weight.cell in flow.learners.weights)
        telling = sorted(updated, key=lambda term: -abs(_input(term)))[:3]
        guesses, factors = [], tuple[Entry, ...]()
        for term in filter(_input, reversed(telling)):
            if products := shares.of(uses[term.weight.cell], term):
                guesses.append(-sum(each.value for each in products) / _input(term))
                factors = without_input(filter(flow.is_active, products[0].factors), term)
                factors = factors if len(products) == 1 else ()
        yield Seed(neuron, median(guesses or [0.0]), factors)


def _input(term: WeightedInput) -> float:
    sign = -1 if term.entry.op is SUBTRACT else 1
    return term.input.number if term.input else sign


def usual_loss(flow: Dependencies, found: Iterable[Seed]) -> tuple[UsualLoss, bool] | None:
    """The well-known loss that all the seeds are the gradient of, and whether they go down it."""
    readings = [
        {loss: sign for _, loss, sign in sorted(_readings(flow, seed), reverse=True)}
        for seed in found
        if seed.factors
        and 1e-9 < abs(seed.gradient) < math.inf
        and abs(seed.neuron.sum.number) < 20
    ]
    loss: UsualLoss
    for loss in ("squared error", "cross-entropy"):
        # An output that is nearly 1 has lost the digits of its slope.
        signs = Counter(each[loss] for each in readings if loss in each)
        if signs and max(signs.values()) >= 0.9 * len(readings):
            return loss, signs[1] > signs[-1]
    return None


def _readings(flow: Dependencies, seed: Seed) -> Iterator[tuple[float, UsualLoss, float]]:
    """Each way to see it as an error times a slope: how far-fetched, and 1 if down that loss.

    Near a half, each factor of `(y - 0) * y * (1 - y)` could pass for the error.
    """
    for n, error in enumerate(seed.factors):
        source, others = origin(error), seed.factors[:n] + seed.factors[n + 1 :]
        outputs = [each for each in parents(source) if flow.is_active(each)]
        is_difference = source.op in (ADD, SUBTRACT) and len(outputs) == 1
        if not (slope := slope_between(error, seed.neuron.sum)):
            continue
        sign = math.copysign(1, seed.gradient * error.number * slope)
        rest = abs(math.prod(each.number for each in others) / slope)
        output = outputs[0].number if is_difference else error.number
        if not others and is_near(abs(slope), output * (1 - output)):
            yield 0, "cross-entropy", sign
        if is_near(rest, 1):
            has_target = is_difference and not any(map(is_literal, parents(source)))
            yield abs(rest - 1) + 1e-9 * (not has_target), "squared error", sign

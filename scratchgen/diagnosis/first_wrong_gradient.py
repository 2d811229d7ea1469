"""Where a backward pass of any shape leaves the true gradients, told by its values alone."""

import math
from bisect import bisect
from collections import Counter
from itertools import islice

from scratchgen.diagnosis.flow import Dependencies
from scratchgen.diagnosis.gradients import SET, ancestors, parents
from scratchgen.diagnosis.steps import Step
from scratchgen.runtime.backends.tape import Entry, Site, Store

_NAMED = 3


def first_untrue(flow: Dependencies, step: Step, update: Entry) -> list[Entry]:
    """On the way to an update: the first few values stored after the last true gradient.

    The very first may only be a right step on the way to the wrong one.
    """

    def is_forward(entry: Entry) -> bool:
        return entry in step.gradient or entry in flow.versions

    backward = ancestors(parents(update), step.start, is_forward)
    stores = [each for each in backward if type(each) is Store and not is_forward(each)]
    sizes = sorted({abs(each) for each in step.gradient.values() if each} | {0.0, math.inf})

    def is_true(entry: Entry, scale: float) -> bool:
        size = abs(entry.number) * scale
        at = min(bisect(sizes, size), len(sizes) - 1)
        return size > 0 and any(math.isclose(size, sizes[at + n], rel_tol=1e-9) for n in (-1, 0))

    scale = max(_scales(step, stores), key=lambda by: sum(is_true(e, by) for e in stores[-500:]))
    # A block is trusted if nine in ten of its results are true. Unfinished totals are no results.
    unfinished = {each.old for each in stores if each.old and each.old.uses == 1}
    votes: Counter[object] = Counter()
    for each in stores:
        if each.number and each not in unfinished:
            votes[each.site, each.within.path] += 1 if is_true(each, scale) else -9
    trusted = {each for each in stores if votes[each.site, each.within.path] > 0}
    since = ancestors(parents(update), step.start, lambda e: e in trusted or is_forward(e))
    after: set[Entry] = set(trusted)
    firsts: dict[Site, Entry] = {}
    for entry in reversed(list(since)):
        if entry not in trusted and not after.isdisjoint(parents(entry)):
            after.add(entry)
            if entry.op is SET and votes[entry.site, entry.within.path] < 0:
                firsts.setdefault(entry.site, entry)
    return [*firsts.values()][:_NAMED]


def _scales(step: Step, stores: list[Store]) -> list[float]:
    """The loss may be a mean, or twice or half of what the backward pass goes by."""
    near = islice(ancestors(step.losses, step.start), 40)
    shares = {1.0, *(abs(step.gradient.get(each, 0.0)) for each in near if each.op is SET)}
    outputs = [step.gradient.get(each.sum, 0.0) for each in step.neurons if each.is_last][-3:]
    return [
        *sorted(share * factor for share in shares for factor in (1, 2, 0.5)),
        *(abs(true / each.number) for true in outputs for each in stores[-12:] if each.number),
    ]

"""A tape cut into training steps. Each ends with its last update."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from scratchgen.diagnosis.gradients import SET
from scratchgen.diagnosis.incremented_cells import Revision
from scratchgen.diagnosis.weights import Learners
from scratchgen.program.symbols import Place
from scratchgen.runtime.backends.tape import Cell, Entry, Store


class Update(NamedTuple):
    before: Store
    after: Store


class WeightedInput(NamedTuple):
    weight: Store
    input: Entry | None  # None for a bias
    entry: Entry  # the product, or the sum that the bias went into


@dataclass(eq=False, slots=True)
class Neuron:
    """One weighted sum, for one sample."""

    terms: list[WeightedInput]
    sum: Entry
    depth: int  # 1 in the first layer
    output: Entry | None = None  # what a later layer multiplied by a weight
    slope: float | None = None  # of the output, with respect to the sum
    is_last: bool = False
    is_early_output: bool = False  # it is last too, with fewer layers before it than others have
    at_kink: bool = False  # its sum fell just where the activation has two slopes


@dataclass(eq=False)
class Step:
    start: int
    end: int
    updates: dict[Cell, Update]
    losses: list[Entry] = field(default_factory=list)
    # The true gradient. Its keys are the forward pass.
    gradient: dict[Entry, float] = field(default_factory=dict)
    neurons: list[Neuron] = field(default_factory=list)
    # What is computed from one neuron's sum alone: its activation, and that activation's slope.
    local: dict[Entry, Neuron] = field(default_factory=dict)


def split_steps(entries: list[Entry], learners: Learners, *, is_whole: bool) -> list[Step]:
    """Only finished steps. In a tape that `is_whole`, so is the last."""
    revisions = sorted(
        (each for chain in learners.weights.values() for each in chain),
        key=lambda each: each.new.time,
    )
    if not revisions:
        return []
    reads = _reads_between(entries, learners, revisions)
    often = often_revised(learners)
    usual = median(sorted(reads)[-_usual_count(learners) :])
    number = {each.new: n for n, each in enumerate(revisions)}
    cuts = [0]
    for n, (new, old, _, _) in enumerate(revisions):
        # A weight is revised again, having been used. The forward pass lies between, and is
        # the stretch without updates in which most weights are read.
        if number.get(old, -1) >= cuts[-1] and old.uses > 1 and learners.was_used(old):
            cut = max(range(number[old] + 1, n + 1), key=reads.__getitem__)
            if new.cell.place not in often or reads[cut] > 0.6 * usual:
                cuts.append(cut)
    # The last is over too if the next forward pass has begun.
    is_complete = len(cuts) == 1 or len(revisions) - cuts[-1] >= cuts[-1] - cuts[-2]
    if is_whole or (is_complete and reads[-1] > max(0.9 * usual, 1)):
        cuts.append(len(revisions))
    steps = []
    for first, last in pairwise(cuts):
        updates: dict[Cell, Update] = {}
        for new, old, _, _ in revisions[first:last]:
            known = updates.get(new.cell)
            updates[new.cell] = Update(known.before if known else old, new)
        # Scaling the first random weights looks like a step, but nothing has used them.
        if any(
            each.before.uses > 1 and learners.was_used(each.before) for each in updates.values()
        ):
            start = revisions[first - 1].new.time + 1 if first else 0
            steps.append(Step(start, revisions[last - 1].new.time + 1, updates))
    return steps


def often_revised(learners: Learners) -> set[Place]:
    """Those revised several times in a step, as a parameter that a layer's neurons share is."""
    usual = _usual_count(learners)
    return {place for place, count in _counts(learners).items() if count > 1.5 * usual + 1}


def _counts(learners: Learners) -> dict[Place, int]:
    counts: dict[Place, int] = {}
    for cell, chain in learners.weights.items():
        if len(chain) > counts.get(cell.place, 0):
            used = sum(each.old.uses > 1 and learners.was_used(each.old) for each in chain)
            counts[cell.place] = max(used, counts.get(cell.place, 0))
    return counts


def _usual_count(learners: Learners) -> int:
    return max(1, int(median(_counts(learners).values() or [1])))


def _reads_between(
    entries: list[Entry], learners: Learners, revisions: list[Revision]
) -> list[int]:
    """How many weights are read before each revision and since the one before, then to the end."""
    versions, revised = learners.versions, {each.new for each in revisions}
    counts, read = [], set()
    for entry in entries:
        if entry.op is not SET:
            if entry.a in versions:
                read.add(versions[entry.a])
            if entry.b in versions:
                read.add(versions[entry.b])
        elif entry in revised:
            counts.append(len(read))
            read.clear()
    return [*counts, len(read)]

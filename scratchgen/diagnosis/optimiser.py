"""The gradient that an update acted on, with the optimiser taken away.

The update is worked out again as if the weight and all memory of earlier steps were zero, and as
if Adam's square root were 1. What is left is the project's gradient, times a rate.
"""

from collections.abc import Container
from typing import NamedTuple

from scratchgen.diagnosis.flow import Dependencies
from scratchgen.diagnosis.gradients import (
    ADD,
    DIVIDE,
    MULTIPLY,
    SET,
    SUBTRACT,
    function_of,
    only_shortens,
)
from scratchgen.diagnosis.incremented_cells import unclipped
from scratchgen.diagnosis.steps import Step, Update
from scratchgen.diagnosis.weights import MANY
from scratchgen.program.ir import Op
from scratchgen.runtime.backends.tape import Cell, Entry
from scratchgen.support.python_limits import RecursionRoom

_MOST_PRODUCTS = 10_000


class Product(NamedTuple):
    """One sample's part in a change."""

    value: float
    factors: tuple[Entry, ...]


class Changes:
    def __init__(self, flow: Dependencies, step: Step) -> None:
        self._flow, self._step = flow, step
        self._forgotten: set[Entry] = {update.before for update in step.updates.values()}
        self._again: dict[Entry | None, float] = dict.fromkeys(self._forgotten, 0.0)
        self._divisors: set[Entry | None] = set()
        if flow.learners.enough == MANY:  # with fewer weights, the forward pass too is private
            self._forget_memory()
            self._work_again()

    def of(self, cell: Cell) -> float:
        update = self._step.updates.get(cell)
        return self._again.get(update.after, self.plain(cell)) if update else 0.0

    def plain(self, cell: Cell) -> float:
        """The change as it was made."""
        update = self._step.updates.get(cell)
        return update.after.number - update.before.number if update else 0.0

    def products(self, update: Update, forward: Container[Entry]) -> list[Product]:
        """A change as a sum of products. It leaves the forward pass's values whole."""
        with RecursionRoom(10 * _MOST_PRODUCTS):
            found = self._expand(update.after, update, forward)
        return [each for each in found if any(map(self._flow.is_active, each.factors))]

    def is_private(self, entry: Entry) -> bool:
        """Whether it serves one weight: only its update, or its momentum and its squares."""
        return 0 < len(self._flow.learners.reach[entry.time]) < MANY

    def _forget_memory(self) -> None:
        step = self._step
        for chain in self._flow.learners.others.values():
            within = [each for each in chain if step.start <= each.new.time < step.end]
            if within and self.is_private(old := within[0].old):
                if any(each.kept < 1 for each in within):
                    self._again[old] = 0.0
                    self._forgotten.add(old)
                else:  # a total that never fades is a slip, unless it goes under the root
                    self._again[old] = old.number

    def _work_again(self) -> None:
        again, flow = self._again, self._flow
        step_of, number = flow.step_of, flow.steps.index(self._step)
        for entry in flow.entries[self._step.start : self._step.end]:
            a, b = entry.a, entry.b
            if entry.op is MULTIPLY and a and b:  # momentum may keep just the last change
                if 0 <= step_of[a.time] < number:
                    self._forget_last_change(a)
                if 0 <= step_of[b.time] < number:
                    self._forget_last_change(b)
            if entry.op is SET:
                if entry.within.a and (whole := unclipped(entry)) and self.is_private(whole):
                    again[entry] = again.get(whole, whole.number)
                elif a in again and (flow.versions.get(entry) is entry or self.is_private(entry)):
                    again.setdefault(entry, again[a])
                    if a in self._divisors:
                        self._divisors.add(entry)
            elif (a in again or b in again) and a and self.is_private(entry):
                value = self._unary(entry, a) if b is None else self._binary(entry, a, b)
                if value is not None:
                    again[entry] = value

    def _forget_last_change(self, kept: Entry) -> None:
        if kept not in self._again and kept not in self._flow.versions and self.is_private(kept):
            self._again[kept] = 0.0
            self._forgotten.add(kept)

    def _unary(self, entry: Entry, a: Entry) -> float | None:
        if function_of(entry) == "abs" and a in self._forgotten:  # decay by w / |w|
            return 1.0
        if function_of(entry) == "sqrt":
            self._divisors.add(entry)
            return 1.0
        return self._again[a] if only_shortens(entry) else None

    def _binary(self, entry: Entry, a: Entry, b: Entry) -> float | None:
        again, divisors, op = self._again, self._divisors, entry.op
        x, y = again.get(a, a.number), again.get(b, b.number)
        if op is ADD and (a in divisors or b in divisors):
            divisors.add(entry)
            return x if a in divisors else y
        if op is ADD or op is SUBTRACT:
            return x + y if op is ADD else x - y
        if op in (Op.LESS, Op.GREATER) and not self._forgotten.isdisjoint((a, b)):
            return 0.0  # decay by the weight's sign
        if op is not MULTIPLY and not (op is DIVIDE and y):
            return None
        versions, is_active = self._flow.versions, self._flow.is_active
        for one, other in (a, b), (b, a):
            if one in versions and is_active(other) and other.a is not one:
                return None  # the backward pass, through a weight
            if one in divisors and not is_active(other):
                divisors.add(entry)
        return x * y if op is MULTIPLY else x / y

    def _expand(self, entry: Entry, update: Update, forward: Container[Entry]) -> list[Product]:
        op, a, b = entry.op, entry.a, entry.b
        whole = [Product(entry.number, (entry,))]
        version = self._flow.versions.get(entry)
        if entry in self._divisors:
            return [Product(self._again[entry], ())]
        if version is update.before or (version is None and entry in self._forgotten):
            return []
        is_other_weight = version is not None and version.cell is not update.after.cell
        if a is None or is_other_weight or entry in forward or entry.time < self._step.start:
            return whole
        if op is SET or only_shortens(entry):
            a = (entry in self._again and unclipped(entry)) or a
            is_leaf = a.op is Op.CONSTANT or not self._flow.is_active(entry)
            return whole if is_leaf else self._expand(a, update, forward)
        is_sum = op in (ADD, SUBTRACT) and self.is_private(entry)
        is_share = op is DIVIDE and b and (b in self._divisors or not self._flow.is_active(b))
        if b is None or not (is_sum or is_share or op is MULTIPLY):
            return whole
        left, right = self._expand(a, update, forward), self._expand(b, update, forward)
        if is_sum:
            return left + [
                Product(each.value if op is ADD else -each.value, each.factors) for each in right
            ]
        if is_share:
            divisor = self._again.get(b, b.number)
            return [Product(each.value / divisor, each.factors) for each in left if divisor]
        if len(left) * len(right) > _MOST_PRODUCTS:
            return whole
        return [Product(x.value * y.value, x.factors + y.factors) for x in left for y in right]

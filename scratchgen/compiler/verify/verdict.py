"""The verdict on one block."""

import math
from dataclasses import dataclass, replace

from scratchgen.compiler.names import SLOPES, Role
from scratchgen.compiler.record import Record
from scratchgen.compiler.vectors.record import ListRecord, ListRole
from scratchgen.compiler.verify.list_replay import ListReplay, as_in_turbowarp
from scratchgen.compiler.verify.replay import ProbeResult, Replay, strict_number
from scratchgen.formula.expected_values import truth_of
from scratchgen.formula.printer import number_text
from scratchgen.formula.vectors.check_inputs import tolerance, trials_of
from scratchgen.runtime import Target
from scratchgen.scratch.cast import to_text
from scratchgen.support.errors import ScratchgenError

_OLD_SLOPE = (
    "Pieces of the formula meet there. If scratchgen 0.1.0 made this block, the mistake is its "
    "own: build the file again, or renew the blocks with 'scratchgen swap'."
)


@dataclass(frozen=True)
class BlockReport:
    """The worst that one block did. `error` is relative to the size of the true value."""

    sprite: str
    block: str
    activation: str
    role: Role | ListRole
    tolerance: float
    probes: int = 0
    error: float = 0.0
    x: float | None = None
    got: str | None = None
    true: float | None = None
    problem: str | None = None  # a failure that is not about one value
    item: str | None = None  # the blank or the word that stood for x = 0
    advice: str | None = None
    where: str | None = None  # in place of x, for what depends on a whole list

    @property
    def ok(self) -> bool:
        return self.problem is None and self.error <= self.tolerance

    @property
    def finding(self) -> str:
        if self.where is not None and self.ok:
            return f"worst error {self.error:.2g}"
        if self.true is None:
            return self.problem or ""
        at = self.where or f"at x = {number_text(self.x or 0)}"
        if self.item is not None and not self.ok:
            at = f"for '{self.item}', which counts as 0" if self.item else "for a blank"
        if self.ok:
            return f"worst error {self.error:.2g} {at}"
        return f"gives {self.got or 'nothing'} {at}, not {number_text(self.true)}"


def examine(target: Target, proccode: str, record: Record | ListRecord) -> BlockReport:
    """Run one block on every probe or trial, and find its worst result."""
    if isinstance(record, ListRecord):
        return _on_trials(target, proccode, record)
    report = examine_values(target, proccode, record, thorough=True)
    if not (report.ok and record.role == "backward" and record.activation.learnt):
        return report
    learning = ListRecord(record.activation, "backward", record.binding, record.renamed)
    return report if (other := _on_trials(target, proccode, learning)).ok else other


def _on_trials(target: Target, proccode: str, record: ListRecord) -> BlockReport:
    function, block = record.function, proccode.replace("%s", "(rate)")
    probes = sum(len(trial.results) for trial in trials_of(function))
    label = record.subject.label
    report = BlockReport(target.name, block, label, record.role, tolerance(function), probes)
    try:
        misses = [
            miss
            for each in filter(None, (target, as_in_turbowarp(target, proccode)))
            for miss in ListReplay(each, proccode, record).misses(report.tolerance)
        ]
    except ScratchgenError as failure:
        return replace(report, problem=str(failure))
    if not misses:
        return replace(report, problem="cannot be checked: no trial has a gradient")
    error, got, true, where = max(misses, key=lambda miss: miss.error)
    return replace(report, error=error, got=to_text(got), true=true, where=where)


def examine_values(
    target: Target, proccode: str, record: Record, *, thorough: bool, exacting: bool = False
) -> BlockReport:
    """As `examine`, for what an activation gives at each x. `Truth.judge` has `exacting`."""
    truth = truth_of(record.activation)
    label, block = record.activation.label, proccode.replace("%s", "(x)")
    report = BlockReport(target.name, block, label, record.role, truth.accuracy.tolerance)
    try:
        outcomes = list(
            dict.fromkeys(Replay(target, proccode, record, truth).outcomes(thorough=thorough))
        )
    except ScratchgenError as failure:
        return replace(report, problem=str(failure))
    derivative = record.role in SLOPES

    def estimate(outcome: ProbeResult) -> float:
        return outcome.truth.rough_error(outcome.x, _result(outcome), derivative=derivative)

    # A verdict on a doubtful result is costly, and can only lower the estimate: go from the top.
    report = replace(report, probes=truth.count_checkable(derivative=derivative))
    for rough, outcome in sorted(((estimate(o), o) for o in outcomes), key=lambda pair: -pair[0]):
        if report.x is not None and rough <= report.error:
            break
        error, true = outcome.truth.judge(
            outcome.x, _result(outcome), derivative=derivative, exacting=exacting
        )
        if (report.x is None or error > report.error) and math.isfinite(true):
            got, true = to_text(outcome.got), true * outcome.gradient
            label = outcome.truth.activation.label  # it differs where a live parameter was moved
            report = replace(report, activation=label, error=error, x=outcome.x, got=got, true=true)
            report, worst = replace(report, item=outcome.item), outcome
    if not report.ok and derivative and not record.takes_text and worst.truth.is_at_a_join(worst.x):
        return replace(report, advice=_OLD_SLOPE)
    return report


def _result(outcome: ProbeResult) -> float:
    return strict_number(outcome.got) / outcome.gradient

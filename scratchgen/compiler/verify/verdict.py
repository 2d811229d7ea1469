"""The verdict on one block."""

import math
from dataclasses import dataclass, replace

from scratchgen.compiler.names import SLOPES, Role
from scratchgen.compiler.record import Record
from scratchgen.compiler.verify.replay import Outcome, Replay
from scratchgen.formula.printer import number_text
from scratchgen.formula.truth import truth_of
from scratchgen.runtime import Target
from scratchgen.scratch.cast import is_blank, parse_number, to_text
from scratchgen.scratch.tree import Value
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
    role: Role
    tolerance: float
    probes: int = 0
    error: float = 0.0
    x: float | None = None
    got: str | None = None
    true: float | None = None
    problem: str | None = None  # a failure that is not about one value
    item: str | None = None  # the blank or the word that stood for x = 0
    advice: str | None = None

    @property
    def ok(self) -> bool:
        return self.problem is None and self.error <= self.tolerance

    @property
    def finding(self) -> str:
        if self.x is None or self.true is None:
            return self.problem or ""
        at = f"at x = {number_text(self.x)}"
        if self.item is not None and not self.ok:
            at = f"for '{self.item}', which counts as 0" if self.item else "for a blank"
        if self.ok:
            return f"worst error {self.error:.2g} {at}"
        return f"gives {self.got or 'nothing'} {at}, not {number_text(self.true)}"


def examine(
    target: Target, proccode: str, record: Record, *, thorough: bool = True, exacting: bool = False
) -> BlockReport:
    """Run one block on every probe, and find its worst result. `Truth.judge` has `exacting`."""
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

    def estimate(outcome: Outcome) -> float:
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


def _result(outcome: Outcome) -> float:
    return _as_number(outcome.got) / outcome.gradient


def _as_number(value: Value) -> float:
    """Strictly: Scratch would count `true`, a blank and NaN as numbers, but they are no results."""
    if isinstance(value, bool) or (isinstance(value, str) and is_blank(value)):
        return math.nan
    number = parse_number(value) if isinstance(value, str) else value
    return math.nan if number is None else number

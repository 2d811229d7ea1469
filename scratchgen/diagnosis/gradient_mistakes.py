"""Slips in a neuron's gradient, which is what comes back from above times the neuron's slope."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from scratchgen.diagnosis.first_wrong_gradient import first_untrue
from scratchgen.diagnosis.gradients import (
    ADD,
    DIVIDE,
    MULTIPLY,
    SET,
    SUBTRACT,
    ancestors,
    parents,
    slope_between,
)
from scratchgen.diagnosis.problems import Kind, named, rounded
from scratchgen.diagnosis.update_check import Judge
from scratchgen.diagnosis.update_fit import is_near
from scratchgen.diagnosis.weight_uses import Case, are_proportional, most, product_of
from scratchgen.program.ir import Op
from scratchgen.runtime import operation_rules
from scratchgen.runtime.backends.tape import Cell, Entry, Store, origin


class Blame(NamedTuple):
    kind: Kind
    summary: str
    advice: str
    entries: tuple[Entry, ...]  # made by the blocks to look at
    is_general: bool = False  # it explains every wrong update


def _bell(x: float) -> float:
    return 0.25 / math.cosh(min(abs(x) / 2, 300)) ** 2


# Of a sum and an output.
_KNOWN_SLOPES: dict[str, tuple[Callable[[float, float], float], ...]] = {
    "a sigmoid": (lambda z, _: _bell(z), lambda _, y: y * (1 - y), lambda z, _: z * (1 - z)),
    "tanh": (lambda z, _: 4 * _bell(2 * z), lambda _, y: 1 - y * y, lambda z, _: 1 - z * z),
    "ReLU": (lambda z, _: float(z > 0), lambda _, y: float(y > 0)),
}
_REWORKED = (ADD, SUBTRACT, MULTIPLY, DIVIDE, Op.FUNCTION)


def backward_slip(judge: Judge, cases: list[Case], updates: Sequence[tuple[int, Store]]) -> Blame:
    wrong = [case for case in cases if case.is_wrong]
    hidden = [case for case in cases if case.output]
    found = _left_over(wrong) or _in_the_update(cases)
    if not found and wrong and most(wrong, lambda case: case.neuron.is_last):
        found = _at_the_outputs(wrong)
    elif not found and most(wrong, lambda case: case.output):
        found = _of_another_neuron(hidden) or _passed_back(hidden) or _in_the_slope(hidden)
    if found:
        return found
    number, update = updates[-1]
    firsts = first_untrue(judge.flow, judge.flow.steps[number], update)
    for case in wrong[: not firsts]:
        sums = [each for each in case.incoming if each.op is ADD and not case.neuron.is_last]
        firsts = [*sums[:1], case.stored_gradient or case.gathering]
    return Blame(
        "wrong gradient",
        "The backward pass leaves the true gradient at this block, or just after it.",
        "Compare it with the part of the forward pass that it works back through.",
        (*map(origin, firsts), update)[:3],
    )


def flipped_in_backward_pass(flipped: list[Case], right: list[Case]) -> Blame | None:
    """Where the gradient had the other sign before the update took it."""

    def signs(cases: list[Case]) -> Iterator[tuple[Case, bool]]:
        for case in cases:
            if (kept := case.stored_gradient) and kept.number * case.true_gradient:
                yield case, kept.number * case.true_gradient > 0

    usual, own = next(signs(right), None), next(signs(flipped), None)
    if not usual or not own or usual[1] == own[1]:
        return None
    case = own[0]
    sums = [each for each in case.incoming if each.op in (ADD, SUBTRACT)]
    came_right = (product_of(case.incoming) * case.true_incoming > 0) == usual[1]
    if product_of(case.slopes) * (case.neuron.slope or 0) < 0:
        place = case.slopes[0]
    else:
        place = sums[0] if sums and not came_right else case.stored_gradient or case.gathering
    return Blame(
        "flipped sign",
        "A sign is flipped in the backward pass, so they move the way that makes the loss larger.",
        "Take out the minus, or turn the subtraction round.",
        (place,),
    )


def _left_over(cases: list[Case]) -> Blame | None:
    def stale(case: Case) -> Store | None:
        for factor in case.factors:
            if factor.time < case.step.start and factor not in case.flow.versions:
                return factor if type(factor) is Store else None
        return None

    if not most(cases, stale) or not (old := next(filter(None, map(stale, cases)))):
        return None
    return Blame(
        "left over",
        f"The update reads a value that an earlier step left in {named([old.cell.place])}.",
        "Empty that list before it is filled again, and fill it before the update reads it.",
        (old, cases[0].gathering),
    )


def _in_the_update(cases: list[Case]) -> Blame | None:
    def stored(case: Case) -> float:
        return case.stored_gradient.number if case.stored_gradient else math.nan

    wrong = [case for case in cases if case.is_wrong]
    if not wrong or not are_proportional(cases, stored, lambda case: case.true_gradient):
        return None
    return Blame(
        "wrong gradient",
        "The neuron's own gradient is right, so the slip comes after it.",
        "A weight's gradient is its neuron's gradient times its input, and a bias's is the "
        "neuron's alone. Subtract the rate times that.",
        (wrong[0].gathering, wrong[0].update),
    )


def _at_the_outputs(cases: list[Case]) -> Blame:
    def error_of(case: Case) -> Entry | None:
        """The factor whose own slope the others are, so that they are right."""
        for error in case.factors:
            others = product_of(each for each in case.factors if each is not error)
            slope = abs(slope_between(error, case.neuron.sum))
            is_chance = len(case.factors) == 1 and any(
                is_near(slope, each.number * (1 - each.number)) for each in (error, *parents(error))
            )
            if error.op in (ADD, SUBTRACT) and (is_chance or is_near(abs(others), slope)):
                return error
        return None

    case = max(cases, key=lambda case: len(case.factors))
    if most(cases, error_of):
        return Blame(
            "wrong error",
            "The error that starts the backward pass is not the one that the loss measures.",
            "Use the same outputs and targets in both.",
            (next(filter(None, map(error_of, cases))),),
        )
    if len(case.factors) < 2:
        return Blame(
            "missing slope",
            "The error at the outputs is not multiplied by the slope of their activation.",
            "Multiply it by that slope.",
            (case.stored_gradient or case.gathering,),
        )
    return Blame(
        "wrong slope",
        "The error at the outputs is multiplied by something that is not their activation's slope.",
        "Use the slope of the function that the last layer applies.",
        (max(case.factors, key=lambda each: each.time), case.stored_gradient or case.gathering),
    )


def _of_another_neuron(cases: list[Case]) -> Blame | None:
    def foreign(case: Case) -> Iterator[Entry]:
        for factor in case.incoming:
            other = case.step.local.get(factor)
            if (
                other
                and not other.is_last
                and (other.depth <= case.neuron.depth or len(case.incoming) == 2)
            ):
                yield factor

    wrong = [case for case in cases if case.is_wrong]
    if any(case.slopes for case in wrong) or not (
        found := [f for each in wrong for f in foreign(each)]
    ):
        return None
    return Blame(
        "another neuron's slope",
        "Their gradient is multiplied by the slope of another neuron.",
        "Check which layer's list the slope reads, and which item.",
        (found[0],),
    )


def _passed_back(cases: list[Case]) -> Blame | None:
    cases = [case for case in cases if case.incoming and case.true_incoming]
    if not cases or are_proportional(
        cases, lambda case: product_of(case.incoming), lambda case: case.true_incoming
    ):
        return None
    sums = [
        (case, each)
        for case in cases
        for each in case.incoming
        if case.is_wrong and each.op is ADD and each not in case.step.local
    ] or [(case, each) for case in cases for each in case.incoming if each in case.flow.versions]
    differences = [(_read_by(case, total), _fed_by(case), case, total) for case, total in sums[:40]]
    for read, fed, case, total in differences:
        place = (case.stored_gradient or case.gathering) if total in case.flow.versions else total
        if not read or read == fed:
            continue
        if read > fed:
            return Blame(
                "total not cleared",
                "The gradient that is passed back to a neuron has other neurons' mixed into it.",
                "Set the total back to 0 before each neuron's sum.",
                (place,),
            )
        slip = "leaves out some" if read < fed else "reads other weights than those"
        return Blame(
            "wrong weights",
            f"Passing the gradient back, this block {slip}{' of the weights' * (read < fed)} that "
            "the neuron's output was multiplied by on the way forward.",
            "Check how many times its loop repeats."
            if read < fed
            else "Check the list and the index: rows and columns are easily swapped here.",
            (place,),
        )
    for read, _, case, total in differences:
        if read and total not in case.flow.versions and _takes_untrue(case, total):
            return Blame(
                "wrong gradient",
                "This block passes back something that is not the gradient of the sums above.",
                "Multiply each weight by the gradient of the neuron that it feeds, after that "
                "neuron's slope has gone into it.",
                (total,),
            )
    return None


def _products_in(case: Case, total: Entry) -> Iterator[tuple[Cell, Entry]]:
    """Each weight in a sum of products, with what it was multiplied by."""
    versions, pending = case.flow.versions, [total]
    while pending:
        entry = pending.pop()
        if entry.op is MULTIPLY and entry.a and entry.b:
            for weight, other in (entry.a, entry.b), (entry.b, entry.a):
                if weight in versions:
                    yield versions[weight].cell, other
        elif (
            entry.op in (ADD, SUBTRACT, SET)
            and entry not in versions
            and entry not in case.step.gradient
        ):
            pending += parents(entry) if entry.time >= case.step.start else []


def _read_by(case: Case, total: Entry) -> set[Cell]:
    if total in case.flow.versions:
        return {case.flow.versions[total].cell}
    return {cell for cell, _ in _products_in(case, total)}


def _fed_by(case: Case) -> set[Cell]:
    local = case.step.local
    return {
        term.weight.cell
        for above in case.step.neurons
        if above.depth > case.neuron.depth
        for term in above.terms
        if term.input and local.get(term.input) is case.neuron
    }


def _takes_untrue(case: Case, total: Entry) -> bool:
    true = {
        term.weight.cell: case.step.gradient.get(term.entry, 0.0)
        for above in case.step.neurons
        if above.depth > case.neuron.depth
        for term in above.terms
        if term.input and case.step.local.get(term.input) is case.neuron
    }
    pairs = [(other.number, true[cell]) for cell, other in _products_in(case, total)]
    return not all(is_near(one * pairs[0][1], other * pairs[0][0]) for one, other in pairs)


def _in_the_slope(cases: list[Case]) -> Blame | None:
    cases = [case for case in cases if case.true_incoming and case.neuron.slope is not None]
    wrong = [case for case in cases if case.is_wrong]
    carried = [case for case in cases if case.incoming]
    if not wrong or (
        carried
        and not are_proportional(
            carried, lambda c: product_of(c.incoming), lambda c: c.true_incoming
        )
    ):
        return None
    if are_proportional(cases, lambda case: case.gradient, lambda case: case.true_incoming):
        case = wrong[0]
        return Blame(
            "missing slope",
            "Their gradient is not multiplied by the slope of their layer's activation.",
            "Multiply what comes back from the layer above by that slope, neuron by neuron.",
            (case.stored_gradient or case.gathering,),
        )
    if found := _mixed_up(wrong):
        return found
    case = max(wrong, key=_slope_error)
    guess = next(
        (
            f" That is the slope of {name}."
            for name, forms in _KNOWN_SLOPES.items()
            if any(_has_slope(cases, form) for form in forms)
        ),
        "",
    )
    used = f"uses {rounded(product_of(case.slopes))}" if case.slopes else "uses another"
    return Blame(
        "wrong slope",
        f"The slope does not belong to the activation. At {rounded(case.neuron.sum.number)} the "
        f"activation's slope is {rounded(case.neuron.slope or 0)}, but the backward pass "
        f"{used}.{guess}",
        "Use the derivative of the function that the forward pass applies.",
        (max(case.slopes, key=lambda e: e.time, default=case.stored_gradient or case.gathering),),
    )


def _slope_error(case: Case) -> float:
    used, true = product_of(case.slopes), case.neuron.slope or 0.0
    return abs(used - true) / (abs(used) + abs(true) + 1e-3) if case.slopes else 0.0


def _has_slope(cases: list[Case], form: Callable[[float, float], float]) -> bool:
    def expected(case: Case) -> float:
        assert case.output
        return case.true_incoming * form(case.neuron.sum.number, case.output.number)

    return are_proportional(cases, lambda case: case.gradient, expected)


def _mixed_up(cases: list[Case]) -> Blame | None:
    """Whether the slope's formula would be right, were it given the other of sum and output."""
    for kind, given, wanted in (
        ("outputs for sums", "output", "sum"),
        ("sums for outputs", "sum", "output"),
    ):
        mended = [found for case in cases if (found := _reworked(case, given == "output"))]
        if 2 * len(mended) > len(cases):
            return Blame(
                kind,  # type: ignore[arg-type]
                f"The slope's formula needs the neuron's {wanted}, but is given its {given}. "
                "The sum is what goes into the activation, and the output is what comes out.",
                f"Give it the list of {wanted}s.",
                mended[0],
            )
    return None


def _reworked(case: Case, is_given_output: bool) -> tuple[Entry, ...]:
    """The blocks that took the one, if the slope comes out right with the other."""
    total, output = case.neuron.sum, case.output
    assert output
    given, wanted = (output, total) if is_given_output else (total, output)
    again: dict[Entry, float] = {given: wanted.number}
    takers = []
    for entry in reversed(list(ancestors(case.slopes, given.time + 1))):
        taken = parents(entry)[: 1 if entry.op is SET else 2]
        if entry in case.step.gradient and entry.op is not SET:
            continue
        if entry.op in (SET, *_REWORKED) and any(each in again for each in taken):
            operands = [again.get(each, each.number) for each in taken]
            rule = float if entry.op is SET else operation_rules.rule_of(entry.site.node)
            again[entry] = rule(*operands)
            takers += [] if entry in case.step.gradient else [entry]
    slope = math.prod(again.get(each, each.number) for each in case.slopes)
    if not takers or not is_near(slope, case.neuron.slope or 0):
        return ()
    calls = [each for each in takers[0].scopes() if any(at in again for at in each.arguments)]
    return (*calls[-1:], takers[0])

"""The ways to compute a vector function and its gradients, best first."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

from scratchgen.compiler.candidates import guarded
from scratchgen.compiler.derivative_joins import mended_at_joins
from scratchgen.compiler.overflow import repaired
from scratchgen.compiler.primitives import with_exponentials, with_primitives
from scratchgen.compiler.vectors.hoisting import plain_factors, product, split, tidied
from scratchgen.compiler.vectors.overflow import with_shifts
from scratchgen.formula.expand import expand, slope_of
from scratchgen.formula.nodes import (
    HALVES,
    ZERO,
    Draw,
    Name,
    Node,
    Number,
    Vector,
    X,
    is_op,
    op,
    rewrite,
    substitute,
    walk,
)
from scratchgen.formula.simplify import simplify
from scratchgen.formula.vectors.function import INPUT, VectorFunction
from scratchgen.formula.vectors.gradients import gradients
from scratchgen.formula.vectors.shapes import half_of, in_each_stretch
from scratchgen.support.errors import InputError

# No formula can hold these names.
GRADIENTS, LOSS_GRADIENT = Vector("the output gradient"), Name("the gradient of the result")
OUTPUT = Vector("the output")
_MOST_MENDS = 4


@dataclass(frozen=True)
class Form:
    """Formulas of primitives: one for each result, or two for the halves of a result."""

    results: Mapping[Node, tuple[Node, ...]]  # for OUTPUT, or for the gradient of each name
    is_fast: bool  # whether they may be rearranged, which can round or overflow differently


def forward_forms(function: VectorFunction) -> Iterator[Form]:
    return _forms({OUTPUT: (function.shaped.formula,)}, shifts=True)


def backward_forms(function: VectorFunction, *, of_input: bool = True) -> Iterator[Form]:
    forward = primitives(function.shaped.formula, shifts=True, everywhere=False)
    shifts = any(is_op(node, "shift") for node in walk(forward))
    yield from _forms(_gradients(function, slope_of, of_input), shifts=shifts)
    with suppress(InputError):  # they may be too deep
        for number in range(_MOST_MENDS):
            mended = _gradients(function, partial(_mended_slope, number), of_input)
            yield from islice(_forms(mended, shifts=shifts), 2)


def from_output(forward: Form, backward: Form) -> Form | None:
    """The gradients with the forward results in place of the input, if that can be done."""
    varying, fixed = split(plain_factors(tidied(unshifted(forward.results[OUTPUT][0]))))
    if list(varying.values()) != [1]:
        return None
    known = {each: each for each in fixed} | {next(iter(varying)): OUTPUT / product(fixed)}
    results = {
        name: tuple(tidied(substitute(tidied(unshifted(each)), known)) for each in formulas)
        for name, formulas in backward.results.items()
    }
    reads_input = INPUT in walk(*(each for formulas in results.values() for each in formulas))
    return None if reads_input else Form(results, is_fast=True)


def unshifted(formula: Node) -> Node:
    return simplify(rewrite(formula, lambda node: ZERO if is_op(node, "shift") else node))


def _gradients(
    function: VectorFunction, slope: Callable[[Node, Node], Node], of_input: bool
) -> dict[Node, tuple[Node, ...]]:
    shaped = function.shaped
    wanted = [*[INPUT] * of_input, *(each.node for each in function.stored if each.is_learnt)]
    seed = GRADIENTS if shaped.length else LOSS_GRADIENT
    found = gradients(shaped.formula, shaped.length, seed, wanted, slope)

    def parts(name: Node) -> tuple[Node, ...]:
        whole = found.get(name, ZERO)
        if not any(op(half, name) in found for half in HALVES):
            return (whole,)
        return tuple(found.get(op(half, name), ZERO) + half_of(whole, half) for half in HALVES)

    return {name: parts(name) for name in wanted}


def _mended_slope(number: int, formula: Node, name: Node) -> Node:
    slope = primitives(substitute(slope_of(formula, name), {name: X}), shifts=False)
    return substitute(next(islice(mended_at_joins(slope), number, None), slope), {X: name})


def _forms(results: Mapping[Node, tuple[Node, ...]], *, shifts: bool) -> Iterator[Form]:
    def each(change: Callable[[Node], Node]) -> dict[Node, tuple[Node, ...]]:
        return {name: tuple(map(change, formulas)) for name, formulas in results.items()}

    def careful(formula: Node, everywhere: bool) -> Node:
        plain = primitives(formula, shifts=shifts or everywhere, everywhere=everywhere)
        return in_each_stretch(plain, guarded)

    yield Form(each(partial(primitives, shifts=shifts)), is_fast=True)
    yield Form(each(partial(careful, everywhere=False)), is_fast=False)
    with suppress(InputError):  # it may be too deep
        yield Form(each(partial(careful, everywhere=True)), is_fast=False)


def primitives(formula: Node, *, shifts: bool = True, everywhere: bool = False) -> Node:
    formula = rewrite(
        expand(formula, computed=True),
        lambda node: Number(node.mean) if isinstance(node, Draw) else node,
    )
    formula = simplify(with_exponentials(simplify(formula)))
    if not everywhere:
        formula = simplify(in_each_stretch(formula, repaired))
    if shifts:
        shifted = simplify(with_shifts(formula, everywhere=everywhere))
        if everywhere or any(is_op(node, "shift") for node in walk(shifted)):
            formula = shifted
    return simplify(with_primitives(formula))

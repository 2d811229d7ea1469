"""The ways to compute each block of an activation, best first."""

from collections.abc import Iterator, Mapping

from scratchgen.compiler.derivative_joins import mended_at_joins
from scratchgen.compiler.optimise import fast_forms
from scratchgen.compiler.overflow import repaired
from scratchgen.compiler.primitives import with_exponentials, with_primitives
from scratchgen.formula.activation import Activation
from scratchgen.formula.nodes import Name, Node, Number, is_op, op, rewrite, substitute
from scratchgen.formula.simplify import simplify

GRADIENT = Name("output gradient")  # no formula can hold this name


def readable_forms(activation: Activation, *, derivative: bool) -> list[Node]:
    """The formula as it is written, repaired; then with a guard that turns NaN into 0.

    The guard is the cure for 0 × Infinity, which the chain rule makes wherever a function has
    gone flat while its argument overflows.
    """
    formula = activation.expanded(derivative=derivative, computed=True, live=True)
    for stage in (with_exponentials, repaired, with_primitives):
        formula = stage(simplify(formula))
    formula = simplify(formula)
    return list(dict.fromkeys([formula, guarded(formula)]))


def mended_forms(slope: Node) -> Iterator[Node]:
    """For a derivative that is wrong as it stands: forms that take one side where pieces meet."""
    for form in mended_at_joins(slope):
        yield from dict.fromkeys([form, guarded(form)])


def list_forms(readable: Node, activation: Activation, *, backward: bool) -> list[Node]:
    return fast_forms(plain_list_form(readable, activation, backward=backward))


def plain_list_form(readable: Node, activation: Activation, *, backward: bool) -> Node:
    """For a list block, with any random parameters at their means."""
    means: Mapping[Node, Node] = {draw: Number(draw.mean) for draw in activation.draws}
    return per_item(simplify(substitute(readable, means)), backward=backward)


def per_item(readable: Node, *, backward: bool) -> Node:
    return simplify(readable * GRADIENT) if backward else readable


def guarded(formula: Node) -> Node:
    def guard(node: Node) -> Node:
        return op("number", node) if is_op(node, "*", "/") else node

    def guard_pieces(node: Node) -> Node:
        if is_op(node, "if"):
            return op("if", node.children[0], *map(guard, node.children[1:]))
        return node

    return guard(rewrite(formula, guard_pieces))

"""Which of several activations a `--range` is meant for."""

from collections.abc import Sequence
from dataclasses import replace

from scratchgen.compiler.driver import compiled
from scratchgen.formula.activation import Activation
from scratchgen.formula.expected_values import USUAL_SPAN
from scratchgen.support.errors import InputError


def range_where_needed(ranged: Sequence[Activation], *, lists: bool) -> list[Activation]:
    """If some cannot do without the range, it is theirs alone, and the others keep their view."""

    def freed(activation: Activation) -> Activation:
        low, high = activation.span or USUAL_SPAN
        if low < USUAL_SPAN[0] or high > USUAL_SPAN[1]:  # only the range has it checked out there
            return activation
        try:
            return compiled(replace(activation, span=None), lists=lists).activation
        except InputError:
            return activation

    found = [*map(freed, ranged)] if len(ranged) > 1 else []
    return found if any(each.span for each in found) else list(ranged)

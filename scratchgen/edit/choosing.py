"""Which of a project's functions is its activation, and which blocks a user's words mean."""

import math
import re
from collections.abc import Sequence

from scratchgen.edit.code import title
from scratchgen.edit.kernels import Kernel
from scratchgen.edit.refusal import Refusal
from scratchgen.edit.survey import Function, Survey
from scratchgen.runtime.program import Routine, Sprite
from scratchgen.runtime.target import unknown

# With no derivative beside them, these are more likely to clip or threshold something else.
_DOUBTFUL = ("hardtanh", "binary_step", "binary_perceptron", "sinusoid", "gaussian")


def main_function(survey: Survey, sprite: Sprite | None = None) -> Function | None:
    """The one that most layers use. Of two, the earlier: the later is on the output."""
    order = survey.code.running

    def rank(function: Function) -> tuple[float, ...]:
        calls = [c for each in function.forwards for use in survey.uses[each] for c in use.calls]
        first = min(order.get(each.routine, math.inf) for each in function.forwards)
        name = function.activation.definition.name if function.activation else ""
        is_likely = bool(function.slopes) or name not in _DOUBTFUL
        in_use = first < math.inf and bool(calls)
        return is_likely and in_use, is_likely, len(calls), -first, name != "sigmoid"

    known = [each for each in survey.functions if each.slopes or each.activation]
    there = (f for f in known if any(sprite in (None, k.routine.sprite) for k in f.forwards))
    return max(there, key=rank, default=None)


def kernels_named(survey: Survey, names: Sequence[str], sprite: str | None) -> list[Kernel]:
    """A block may be named with or without its inputs: `relu`, `relu (x)` or `relu %s`."""
    code = survey.code
    sprites = code.sprites if sprite is None else [code.sprite(sprite)]
    blocks = [each for owner in sprites for each in owner.procedures.values()]
    found: list[Kernel] = []
    for name in names:
        exact = [each for each in blocks if name in (title(each), each.signature.proccode)]
        meant = exact or [each for each in blocks if _words(name) in _spellings(each)]
        if not meant:
            raise unknown("custom block", name, map(title, blocks))
        if not (kernels := [each for each in survey.kernels if each.routine in meant]):
            raise Refusal(
                f"'{title(meant[0])}' does not simply apply one function to each value, "
                "so it cannot be swapped."
            )
        found += kernels
    return found


def _spellings(routine: Routine) -> set[str]:
    return {_words(title(routine)), _words(routine.signature.proccode)}


def _words(name: str) -> str:
    return " ".join(re.sub(r"%[snb]|\(\w*\)", " ", name).casefold().split())

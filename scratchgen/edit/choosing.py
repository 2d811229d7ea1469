"""Which of a project's functions is its activation, and which blocks a user's words mean."""

import math
from collections.abc import Collection, Sequence

from scratchgen.edit.code import Cell, bare_words, title
from scratchgen.edit.inline import feeds_a_layer
from scratchgen.edit.kernels import Kernel
from scratchgen.edit.refusal import Refusal, quoted
from scratchgen.edit.survey import Function, Survey
from scratchgen.program.symbols import Routine, Sprite
from scratchgen.support.errors import unknown

# With no derivative beside them, these are more likely to clip or threshold something else.
_DOUBTFUL = ("hardtanh", "binary_step", "binary_perceptron", "sinusoid", "gaussian")


def main_function(survey: Survey, sprite: Sprite | None = None) -> Function | None:
    """The one that most layers use, an output's apart. Of two, the earlier."""
    order = survey.code.running
    known = [each for each in survey.functions if each.slopes or each.activation]
    starts = {f: min(order.get(each.routine, math.inf) for each in f.forwards) for f in known}
    likely = [each for each in known if each.slopes or each.name not in _DOUBTFUL]
    in_use = [each for each in likely if starts[each] < math.inf]
    last = max(in_use or likely, key=lambda f: (starts[f], f.name == "sigmoid"), default=None)

    def rank(function: Function) -> tuple[float, ...]:
        calls = sum(len(use.calls) for each in function.forwards for use in survey.uses[each])
        is_output = function is last and function.squashes
        is_known = function.activation is not None
        return (
            function in in_use,
            function in likely,
            not is_output,
            is_known,
            calls,
            -starts[function],
        )

    there = (f for f in known if any(sprite in (None, k.routine.sprite) for k in f.forwards))
    return max(there, key=rank, default=None)


def refuse_inline_layers(survey: Survey, main: Function, ours: Collection[Cell]) -> None:
    """With a layer's activation inline, the blocks are half the job, or only the output's."""
    for bend in survey.inline:
        is_hidden_layer = bend.mark == "corner" and feeds_a_layer(survey.code, bend)
        if bend.origin not in ours and (is_hidden_layer or main.squashes):
            raise Refusal(
                f"{quoted(bend.routine)} seems to have an activation inline, among its other "
                f"blocks, where it cannot be swapped. To swap only the {main.label} blocks, name "
                f'each one, as in --block "{main.forwards[0].title}".'
            )


def kernels_named(survey: Survey, names: Sequence[str], sprite: str | None) -> list[Kernel]:
    """A block may be named with or without its inputs: `relu`, `relu (x)` or `relu %s`."""
    code = survey.code
    sprites = code.sprites if sprite is None else [code.sprite(sprite)]
    blocks = [each for owner in sprites for each in owner.procedures.values()]
    found: list[Kernel] = []
    for name in names:
        exact = [each for each in blocks if name in (title(each), each.signature.proccode)]
        meant = exact or [each for each in blocks if bare_words(name) in _spellings(each)]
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
    return {bare_words(title(routine)), bare_words(routine.signature.proccode)}

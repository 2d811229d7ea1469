"""All the activations and derivatives that a project's custom blocks compute."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

from scratchgen.edit.code import Code
from scratchgen.edit.footprint import footprint
from scratchgen.edit.generated import generated_kernel
from scratchgen.edit.inline import Bend, bends_of_sums, with_sums_and_copies
from scratchgen.edit.kernels import XS, Kernel, all_close, close, discover
from scratchgen.edit.naming import ROUGHLY, identify, true_value
from scratchgen.edit.uses import Use, uses_of
from scratchgen.formula.activation import Activation
from scratchgen.program.symbols import Routine
from scratchgen.scratch.cast import to_number
from scratchgen.support.errors import ScratchgenError

# What a derivative wants to be given. ReLU's is right on either, which is what makes it a trap.
Takes: TypeAlias = Literal["input", "output", "either"]

_STEP = 1e-4


@dataclass(eq=False)
class Function:
    """One function, the kernels that compute it, and those that compute its slope."""

    forwards: list[Kernel]
    slopes: dict[Kernel, Takes] = field(default_factory=dict)

    @cached_property
    def activation(self) -> Activation | None:
        records = (each.record for each in self.forwards if each.record)
        return next((each.activation for each in records), None) or named(self.forwards[0])

    @property
    def label(self) -> str:
        return label(self.activation)

    @property
    def name(self) -> str:
        return self.activation.definition.name if self.activation else ""

    @property
    def squashes(self) -> bool:
        """Whether it is of the kind that an output layer has."""
        return self.name in ("sigmoid", "tanh", "hardsigmoid", "softsign")

    def is_scaled_by(self, kernel: Kernel) -> bool:
        """Whether a kernel gives this function's slope times something, such as a rate."""
        slopes = self._slopes
        for table in (kernel.table, [*map(kernel.at, self.forwards[0].table)]):
            if table[0] and all_close([y / table[0] * slopes[0] for y in table], slopes, ROUGHLY):
                return True
        return False

    def taken_by(self, kernel: Kernel) -> Takes | None:
        """Whether a kernel gives this function's slope, and from what."""
        on_input = all_close(kernel.table, self._slopes, ROUGHLY)
        pairs = zip(self.forwards[0].table, self._slopes, strict=True)
        # This takes runs, which every pair of a game's many functions would add up.
        on_output = bool(on_input or self.activation) and all(
            close(kernel.at(y), slope, ROUGHLY) for y, slope in pairs
        )
        if on_input:
            return "either" if on_output else "input"
        return "output" if on_output else None

    @cached_property
    def _slopes(self) -> list[float]:
        forward = self.forwards[0]
        if forward.record:
            return [true_value(forward.record.activation, x, True) for x in XS]
        return [(forward.at(x + _STEP) - forward.at(x - _STEP)) / (2 * _STEP) for x in XS]


class Survey:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.kernels = _kernels(code)
        inner = {kernel.routine for kernel in self.kernels}
        self.uses: dict[Kernel, list[Use]] = {k: uses_of(code, k, inner) for k in self.kernels}
        self.functions = self._functions()

    @cached_property
    def routines(self) -> set[Routine]:
        """The kernels' scripts, with those that they call."""
        return {each for kernel in self.kernels for each in kernel.footprint.routines}

    @cached_property
    def inline(self) -> list[Bend]:
        return bends_of_sums(self.code, self.routines)

    def _functions(self) -> list[Function]:
        by_table: dict[tuple[str, ...], Function] = {}
        slopes = [each for each in self.kernels if _is_surely_a_slope(each)]
        for kernel in self.kernels:
            if kernel not in slopes:
                key = tuple(f"{round(y, 9) + 0.0:.6g}" for y in kernel.table)
                by_table.setdefault(key, Function([])).forwards.append(kernel)
        functions = list(by_table.values())
        for function in sorted(functions, key=lambda each: _is_step(each.forwards[0])):
            others = [each for each in functions if each is not function and each.forwards]
            for kernel in [*slopes, *(k for each in others for k in each.forwards)]:
                if not function.forwards or not (takes := function.taken_by(kernel)):
                    continue
                if kernel in slopes or self._serves_as_slope(kernel, function):
                    function.slopes[kernel] = takes
            for other in others if function.slopes else ():
                other.forwards = [each for each in other.forwards if each not in function.slopes]
        return [function for function in functions if function.forwards]

    def _serves_as_slope(self, kernel: Kernel, function: Function) -> bool:
        """A sigmoid is the slope of softplus, yet may be a layer of its own."""
        if kernel.record:
            return False
        if _is_step(kernel):
            return not self._reads_other_data(kernel, function)
        if named(kernel) is None:
            return True
        theirs = {c for each in function.forwards for use in self.uses[each] for c in use.inputs}
        return all(use.origin in theirs for use in self.uses[kernel])

    def _reads_other_data(self, step: Kernel, function: Function) -> bool:
        """Turning pixels to black or white is the same function as the slope of ReLU."""
        forwards = (use for each in function.forwards for use in self.uses[each])
        theirs = {cell for use in forwards for cell in use.inputs | use.outputs if cell.is_list}
        read = {use.origin for use in self.uses[step] if use.calls}
        if not (read and all(cell and cell.is_list and cell not in theirs for cell in read)):
            return False
        return read.isdisjoint(with_sums_and_copies(self.code, theirs, self.routines))


def named(kernel: Kernel, *, derivative: bool = False) -> Activation | None:
    given = (to_number(held[0]) for cell, held in kernel.scene.items() if not cell.is_list)
    return identify(kernel.table, [*kernel.footprint.numbers, *given], derivative=derivative)


def label(activation: Activation | None) -> str:
    """By its definition: generated blocks keep their names when they are swapped."""
    if activation is None:
        return "an unknown function"
    settings = activation.settings_text
    return activation.definition.name + f"({settings})" * bool(settings)


def _is_surely_a_slope(kernel: Kernel) -> bool:
    return bool(kernel.gradient or (kernel.record and kernel.record.role == "derivative"))


def _is_step(kernel: Kernel) -> bool:
    return len({round(y, 9) for y in kernel.table}) <= 2


def _kernels(code: Code) -> list[Kernel]:
    """A block that calls one which works on lists is only its caller, so callees go first."""
    blocks = (each for sprite in code.sprites for each in sprite.procedures.values())
    prints = [found for each in blocks if (found := footprint(code, each))]
    on_lists: set[Routine] = set()
    kernels: list[Kernel] = []
    for found in sorted(prints, key=lambda each: len(each.routines)):
        if not on_lists.isdisjoint(found.routines):
            continue
        try:
            ours = generated_kernel(code, found)
            fresh = [ours] if ours else discover(code, found)
        except (ScratchgenError, LookupError):  # blocks with slots that Scratch does not have
            continue
        on_lists.update(each.routine for each in fresh if each.source.is_list and each.sink.is_list)
        kernels += fresh
    return sorted(kernels, key=lambda kernel: kernel.routine.number)

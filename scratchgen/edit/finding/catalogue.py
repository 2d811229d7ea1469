"""Which activation of the catalogue a table of results belongs to, and with what settings."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache

from scratchgen.edit.finding.fingerprints import ROUGHLY, XS, Table, close, ratio, table_of
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import activations, catalogue_names
from scratchgen.program.ir import Op
from scratchgen.program.terms import Term
from scratchgen.scratch.cast import to_number
from scratchgen.support.errors import InputError

_EXACTLY = 1e-8
_MOST_GUESSES, _LARGEST = 24, 10
_NUDGE = 1e-5
# With no derivative beside them, these are more likely to clip or threshold something else.
_DOUBTFUL = ("hardtanh", "binary_step", "binary_perceptron", "sinusoid", "gaussian", "identity")


@dataclass(frozen=True)
class ComputedFunction:
    """What some blocks compute: by a term in its root, or by their own account if generated."""

    table: Table
    term: Term | None = field(default=None, compare=False)
    stated: Activation | None = None

    @cached_property
    def activation(self) -> Activation | None:
        if self.term is None:
            return self.stated
        numbers = (to_number(e.data or 0.0) for e in self.term.parts() if e.op is Op.CONSTANT)
        return identify(self.table, tuple(numbers))

    @cached_property
    def slopes(self) -> Table:
        if self.activation:
            return tuple(true_value(self.activation, x, True) for x in XS)
        above, below = (self.at([x + nudge for x in XS]) for nudge in (_NUDGE, -_NUDGE))
        return tuple((one - other) / (2 * _NUDGE) for one, other in zip(above, below, strict=True))

    def at(self, xs: Sequence[float]) -> Table:
        if self.term and self.term.root:
            return table_of(self.term, {self.term.root: xs})
        return tuple(true_value(self.activation, x) for x in xs)

    def is_like(self, other: "ComputedFunction") -> bool:
        if self.activation and other.activation:
            return self.label == other.label
        return ratio(self.table, other.table) == 1

    @property
    def label(self) -> str:
        return label(self.activation)

    @property
    def squashes(self) -> bool:
        """Whether it is of the kind that an output layer has."""
        return self.label in ("sigmoid", "tanh", "hardsigmoid", "softsign")

    @property
    def is_doubtful(self) -> bool:
        return not self.activation or self.activation.definition.name in _DOUBTFUL


@lru_cache(maxsize=128)
def curve_of(activation: Activation) -> ComputedFunction:
    return ComputedFunction(tuple(true_value(activation, x) for x in XS), stated=activation)


def label(activation: Activation | None) -> str:
    """By its definition: generated blocks keep their names when they are swapped."""
    if activation is None:
        return "an unknown function"
    settings = activation.settings_text
    return activation.definition.name + f"({settings})" * bool(settings)


@lru_cache(maxsize=20_000)
def true_value(activation: Activation, x: float, derivative: bool = False) -> float:
    with suppress(InputError):
        return activation.df(x) if derivative else activation.f(x)
    return math.nan


def fits(
    activation: Activation, table: Sequence[float], derivative: bool, tolerance: float = _EXACTLY
) -> bool:
    pairs = zip(XS, table, strict=True)
    return all(close(true_value(activation, x, derivative), y, tolerance) for x, y in pairs)


@lru_cache(maxsize=2_000)
def identify(
    table: Table, numbers: tuple[float, ...] = (), *, derivative: bool = False
) -> Activation | None:
    """`numbers` are those in the block, among which its settings are likely to be."""
    if exact := next((each for each in known() if fits(each, table, derivative)), None):
        return exact
    if not all(abs(y) < _LARGEST for y in table[:2]):
        return None  # trying settings is slow, and games are full of other formulas
    leak = table[1] if derivative else table[1] / XS[1]
    seen = [each for each in dict.fromkeys((*numbers, leak)) if each and math.isfinite(each)]
    variants = (float(f"{v:.12g}") for each in seen for v in (each, -each, 1 / each))
    guesses = [*dict.fromkeys(filter(math.isfinite, variants))][:_MOST_GUESSES]
    tuned = (_tuned(each, table, guesses, derivative) for each in known())
    rough = (each for each in known() if fits(each, table, derivative, ROUGHLY))
    return next(filter(None, tuned), None) or next(rough, None)


@cache
def known() -> list[Activation]:
    return [each for each in activations(catalogue_names()) if not each.draws]


def _tuned(
    activation: Activation, table: Sequence[float], guesses: Sequence[float], derivative: bool
) -> Activation | None:
    """Choose each parameter in turn, by the results that it alone is left to explain."""

    def misses(trial: Activation, places: Iterable[int]) -> bool:
        return not all(close(true_value(trial, XS[n], derivative), table[n], 1e-7) for n in places)

    reach = _reach(activation, derivative)
    open_places = set().union(*reach.values())
    if not reach or misses(activation, set(range(len(XS))) - open_places):
        return None
    names = list(reach)
    for name in reversed(names):
        names.remove(name)
        own = sorted(reach[name].difference(*(reach[other] for other in names)))
        trials = (_with(activation, name, value) for value in guesses)
        if misses(activation, own):
            if (better := next((each for each in trials if not misses(each, own)), None)) is None:
                return None
            activation = better
    return activation if fits(activation, table, derivative, 1e-7) else None


@lru_cache(maxsize=2_000)
def _with(activation: Activation, name: str, value: float) -> Activation:
    return activation.with_settings(**{name: value})


@cache
def _reach(activation: Activation, derivative: bool) -> dict[str, set[int]]:
    """For each parameter, the places in XS at which it matters."""
    return {
        name: {
            place
            for other in (value * 0.01, value * 20 + 0.003)
            for place, x in enumerate(XS)
            if true_value(_with(activation, name, other), x, derivative)
            != true_value(activation, x, derivative)
        }
        for name, value in activation.parameters.items()
    }

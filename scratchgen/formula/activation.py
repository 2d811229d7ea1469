"""An activation: a definition, with its settings and the name that its blocks will have."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import TypeVar

from scratchgen.formula.check_inputs import possible_joins
from scratchgen.formula.exact import Exact, Undefined
from scratchgen.formula.expand import default, derivative_of, expand
from scratchgen.formula.named_function import NamedFunction
from scratchgen.formula.nodes import (
    Call,
    Definition,
    Draw,
    Name,
    Node,
    Number,
    X,
    definitions_used,
    op,
    walk,
)
from scratchgen.formula.printer import formula_text, number_text
from scratchgen.support.errors import InputError

_Result = TypeVar("_Result")
_MOST_JOINS_SHOWN = 4  # a wave may have any number


@dataclass(frozen=True)
class Live:
    """A parameter that the blocks read from a variable, and the values that it may take."""

    name: str
    low: float
    high: float
    is_learnt: bool = False

    @property
    def node(self) -> Name:
        return Name(f"live {self.name}")  # no formula can hold this name

    @property
    def samples(self) -> list[float]:
        """The values at which the blocks are checked: 0 is where a division would fail."""
        inner = (self.low + (self.high - self.low) * share for share in (0.25, 0.5, 0.75))
        return [self.low, *inner, self.high, *([0.0] if self.low < 0 < self.high else [])]


@dataclass(frozen=True, repr=False)
class Activation(NamedFunction):
    """`f` and `df` give true values, with any random parameter at its mean."""

    live: tuple[Live, ...] = ()

    def f(self, x: float) -> float:
        return self._true(self._function.value, x)

    def df(self, x: float) -> float:
        """The slope. At a corner it is one side's: the derivative's formula says which."""
        if self.is_surrogate:
            return self._true(self._derivative.value, x)
        point = self._true(self._function.point, x)
        if not (point.is_join and point.slopes):
            return point.slope
        by_formula = self._by_formula(x)
        if self.definition.derivative and min(point.slopes) <= by_formula <= max(point.slopes):
            return by_formula
        return next((each for each in point.slopes if _same(each, by_formula)), point.slope)

    def _by_formula(self, x: float) -> float:
        try:
            return self._derivative.value(x)
        except Undefined:
            return math.nan

    @cached_property
    def derivative(self) -> Node:
        """The derivative for people to read, with a piece for each join that the rules miss."""
        formula = derivative_of(self.definition)
        is_usual = self.definition.in_catalogue and not self.settings
        if is_usual or self.is_surrogate or not self._function.has_choices:
            return formula
        for x, slope in islice(self._missed_joins(), _MOST_JOINS_SHOWN):
            formula = op("if", op("==", self.definition.variable, x), slope, formula)
        return formula

    def _missed_joins(self) -> Iterator[tuple[float, float]]:
        for x in possible_joins(self._function):
            with suppress(Undefined):
                if self._function.point(x, ample=False).is_join:
                    slope = self.df(x)
                    if math.isfinite(slope) and not _same(slope, self._by_formula(x)):
                        yield x, round(slope, 15)

    @property
    def parameters(self) -> dict[str, float]:
        values = {name: default(self.definition, name) for name in self.definition.parameters}
        return {name: Exact(value).value(0) for name, value in values.items()} | dict(self.settings)

    def with_settings(self, /, **settings: float) -> Activation:
        """The same function with other parameters: `remoid.with_settings(k=0.5)`."""
        chosen = changed_settings(self.definition, dict(self.settings) | settings)
        changed = replace(self, settings=chosen)
        for each in self.live:  # a learnt parameter is checked around wherever it starts
            if each.is_learnt and not each.low <= settings.get(each.name, each.low) <= each.high:
                changed = changed.with_live(each.name)
        return changed

    def with_live(self, name: str, span: tuple[float, float] | None = None) -> Activation:
        """The same with one more live parameter, by default from a tenth of its value to twice."""
        self._require_parameter(name)
        if name in ("result", "training"):
            raise InputError(f"The blocks have a variable for '{name}' already. Rename it.")
        value = self.parameters[name]
        usual = sorted(float(f"{value * factor:.3g}") for factor in (0.1, 2)) if value else (-1, 1)
        low, high = span or usual
        if not (-math.inf < low <= value <= high < math.inf and low < high):
            raise InputError(f"The range of '{name}' must go up, and hold its value {value:g}.")
        others = (each for each in self.live if each.name != name)
        live = (*others, Live(name, float(low), float(high), name in self.learnt))
        return replace(self, live=live).with_settings(**{name: value})

    def with_learnt(self, name: str) -> Activation:
        """The same with a live parameter to whose gradient `backward` adds."""
        changed = self if any(each.name == name for each in self.live) else self.with_live(name)
        if changed.draws:
            raise InputError(f"{self.name} has a random parameter, so it cannot learn another.")
        live = (replace(e, is_learnt=True) if e.name == name else e for e in changed.live)
        return replace(changed, live=tuple(live))

    @property
    def learnt(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.live if each.is_learnt)

    @property
    def inputs_per_output(self) -> int:
        return 1

    def with_size(self, size: int) -> Activation:
        """As a vector function has: rows make no difference to an activation."""
        return self

    def _require_parameter(self, name: str) -> None:
        if name not in self.definition.parameters:
            raise InputError(self.definition.no_such_parameter(name))

    @property
    def derivative_formula(self) -> str:
        head = f"{self.definition.name}'({self.definition.variable.name})"
        return f"{head} = {formula_text(self.derivative)}"

    @cached_property
    def is_surrogate(self) -> bool:
        """Whether the derivative is a stand-in, here or in a function that this one calls."""
        surrogates: set[Definition] = set()
        for each in definitions_used(self.definition):
            called = {n.definition for n in walk(each.function.plain) if isinstance(n, Call)}
            if each.derivative.surrogate if each.derivative else called & surrogates:
                surrogates.add(each)
        return self.definition in surrogates

    @cached_property
    def draws(self) -> tuple[Draw, ...]:
        """The random parameters, those of the functions that it calls included."""
        forms = (self.expanded(derivative=each, computed=True) for each in (False, True))
        return tuple(node for node in walk(*forms) if isinstance(node, Draw))

    def expanded(
        self, *, derivative: bool = False, computed: bool = False, live: bool = False
    ) -> Node:
        """The function or its derivative in x, with no calls, and its parameters filled in.

        Random ones stay, and so do live ones if `live` is set.
        """
        values: dict[str, Node] = {name: Number(value) for name, value in self.settings}
        values.update((each.name, each.node) for each in self.live if live)
        call = Call(self.definition, derivative, (X, *values.values()), tuple(values))
        return expand(call, computed=computed)

    @cached_property
    def _function(self) -> Exact:
        return Exact(self.expanded())

    @cached_property
    def _derivative(self) -> Exact:
        return Exact(self.expanded(derivative=True))

    def _true(self, evaluate: Callable[[float], _Result], x: float) -> _Result:
        if not math.isfinite(x):
            raise InputError(f"x must be a finite number, not {x}.")
        try:
            return evaluate(x)
        except Undefined as reason:
            raise InputError(
                f"{self.label} has no value at x = {number_text(x)}: {reason}."
            ) from None


def changed_settings(
    definition: Definition, settings: Mapping[str, float]
) -> tuple[tuple[str, float], ...]:
    """Those that differ from the defaults, in the definition's order."""
    for name, value in settings.items():
        if name not in definition.parameters:
            raise InputError(definition.no_such_parameter(name))
        if not math.isfinite(value):
            raise InputError(f"The parameter '{name}' must be a finite number.")
    return tuple(
        (name, float(settings[name]))
        for name in definition.parameters
        if name in settings and Number(settings[name]) is not default(definition, name)
    )


def _same(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=1e-12, abs_tol=1e-12)

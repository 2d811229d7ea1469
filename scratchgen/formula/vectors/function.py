"""A vector function: a definition that takes `v[]`, with its settings and its blocks' name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

from scratchgen.formula.activation import Activation, changed_settings
from scratchgen.formula.exact import Real, Undefined
from scratchgen.formula.expand import default, within_limit
from scratchgen.formula.named_function import NamedFunction
from scratchgen.formula.nodes import (
    Call,
    Definition,
    Draw,
    Equation,
    Name,
    Node,
    Number,
    Vector,
    rewrite,
    substitute,
)
from scratchgen.formula.printer import number_text
from scratchgen.formula.vectors.exact import ExactVector, reals
from scratchgen.formula.vectors.shapes import HALF_LENGTH, Shaped
from scratchgen.support.errors import InputError

LIST_LIMIT = 200_000  # Scratch adds no item to a list that holds this many
INPUT = Vector("input")


@dataclass(frozen=True)
class Stored:
    """A parameter that the blocks read from a variable or a list.

    One with no `start` is given afresh with each input, as a loss's target is.
    """

    name: str
    start: float | None
    is_vector: bool = False
    is_learnt: bool = False

    @property
    def node(self) -> Name:
        return Vector(self.name) if self.is_vector else Name(self.name)


@dataclass(frozen=True, repr=False)
class VectorFunction(NamedFunction):
    """With a `size`, a list is rows of that many, and a number is the mean over the rows."""

    size: int | None = None
    also_learnt: tuple[str, ...] = ()  # besides those that the definition marks

    @classmethod
    def of(cls, activation: Activation) -> VectorFunction:
        """An activation on each item, for the gradients of its learnt parameters."""
        learnt = {name: Number(activation.parameters[name]) for name in activation.learnt}
        given: dict[str, Node] = {name: Number(value) for name, value in activation.settings}
        given |= {name: Name(name) for name in learnt}
        call = Call(activation.definition, False, (INPUT, *given.values()), tuple(given))
        definition = Definition(activation.name, INPUT, learnt, Equation(call), learnt=(*learnt,))
        return cls(definition, activation.name, span=activation.span)

    def f(self, items: Sequence[float], /, **given: float | Sequence[float]) -> list[float] | float:
        """The true result, as in `cross_entropy.f([2, 1, 0], target=1)`."""
        self.require_length(len(items))
        values = {INPUT.name: reals(items)}
        for name in given.keys() - {each.name for each in self.stored}:
            raise InputError(f"The blocks of {self.label} do not read a '{name}'.")
        for each in self.stored:
            count = self.count(each, len(items))
            if (value := given.get(each.name, each.start)) is None:
                raise InputError(f"{self.label} needs a value for '{each.name}'.")
            values[each.name] = reals([value] * count if isinstance(value, int | float) else value)
            if len(values[each.name]) != count:
                raise InputError(f"'{each.name}' needs {count} items for this input.")
        try:
            results = [float(each) for each in self.true_results(values)]
        except Undefined as reason:
            raise InputError(f"{self.label} has no value for these items: {reason}.") from None
        return results[0] if self.gives_number else results

    def true_results(
        self, values: Mapping[str, Sequence[Real]], near: Mapping[str, Sequence[Real]] | None = None
    ) -> list[Real]:
        """From the whole lists, by name. See `ExactVector.results` for `near`."""
        length = len(values[INPUT.name])
        rows = length // (self.size or length)
        shared = {each.name for each in self.stored if each.start is not None}

        def row(lists: Mapping[str, Sequence[Real]], number: int) -> dict[str, Sequence[Real]]:
            steps = {name: len(items) // rows for name, items in lists.items()}
            return {
                name: items if name in shared else items[number * step : (number + 1) * step]
                for (name, items), step in zip(lists.items(), steps.values(), strict=True)
            }

        results = [
            result
            for number in range(rows)
            for result in self._exact.results(row(values, number), near and row(near, number))
        ]
        return [sum(results) / rows] if self.gives_number else results

    @property
    def parameters(self) -> dict[str, float]:
        """Those that have a value. That of a learnt one is where it starts."""
        known = filter(self.definition.has_default, self.definition.parameters)
        defaults = {name: _number(default(self.definition, name)) for name in known}
        return defaults | dict(self.settings)

    @cached_property
    def stored(self) -> tuple[Stored, ...]:
        definition, starts = self.definition, self.parameters
        learnt = (*definition.learnt, *self.also_learnt)
        return tuple(
            Stored(name, starts.get(name), name in definition.vectors, name in learnt)
            for name in definition.parameters
            if name in (*learnt, *definition.vectors) or name not in starts
        )

    @property
    def learnt(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.stored if each.is_learnt)

    @property
    def gives_number(self) -> bool:
        return self.shaped.length is None

    @property
    def inputs_per_output(self) -> int | None:
        """2 where one half gates the other, and None where the result is a number."""
        return None if self.gives_number else 1 + (self.shaped.length is HALF_LENGTH)

    @property
    def multiple(self) -> int:
        """What the input's length must be a multiple of."""
        return self.size or 1 + self.shaped.has_halves

    def count(self, stored: Stored, length: int) -> int:
        """How many numbers a parameter holds, for an input of this length."""
        row = self.size or length
        items = row // self.divisor(stored) if stored.is_vector else 1
        return items * (length // row) if stored.start is None else items

    def divisor(self, stored: Stored) -> int:
        """2 for a vector that is half as long as the input."""
        return 1 + (self.shaped.lengths.get(stored.node) is HALF_LENGTH)

    def require_length(self, length: int) -> None:
        if not length:
            raise InputError(f"{self.label} needs at least one item.")
        if length % self.multiple:
            parts = f"rows of {self.size}" if self.size else "two halves"
            raise InputError(f"{self.label} cannot divide {length} items into {parts}.")

    def with_settings(self, /, **settings: float) -> VectorFunction:
        """The same function with other parameters, or a size: `rmsnorm.with_settings(size=16)`."""
        size = settings.pop("size", None)
        for name in settings.keys() & self.definition.parameters.keys() - self.parameters.keys():
            raise InputError(
                f"'{name}' is no setting: the blocks read it from '{self.name} {name}'."
            )
        chosen = changed_settings(self.definition, dict(self.settings) | settings)
        changed = replace(self, settings=chosen)
        return changed if size is None else changed.with_size(size)

    def with_size(self, size: float) -> VectorFunction:
        rows = whole_count("size", size)
        if rows % 2 and self.shaped.has_halves:
            raise InputError(f"{self.name} cuts each row in half, so its size cannot be {rows}.")
        if "size" not in self.definition.parameters:
            return replace(self, size=rows)
        settings = changed_settings(self.definition, dict(self.settings) | {"size": rows})
        return replace(self, size=rows, settings=settings)

    def with_learnt(self, name: str) -> VectorFunction:
        if name not in self.definition.parameters:
            raise InputError(self.definition.no_such_parameter(name))
        if name not in self.parameters:
            raise InputError(f"'{name}' comes with each input, so it cannot be learnt.")
        if name in ("result", "problem", "size"):
            raise InputError(f"The blocks use the name '{name}', so it cannot be learnt.")
        return self if name in self.learnt else replace(self, also_learnt=(*self.also_learnt, name))

    @property
    def settings_text(self) -> str:
        settings = dict(self.settings) | ({"size": self.size} if self.size else {})
        return ", ".join(f"{name}={number_text(value)}" for name, value in settings.items())

    def opened(self, *, computed: bool = False) -> Node:
        """The formula in `INPUT` and the stored parameters, with calls of activations alone."""
        values: dict[str, Node] = {name: Number(value) for name, value in self.settings}
        values |= {each.name: each.node for each in self.stored}
        return _opened(
            Call(self.definition, False, (INPUT, *values.values()), (*values,)), computed
        )

    @cached_property
    def shaped(self) -> Shaped:
        return Shaped(self.opened(computed=True), INPUT)

    @cached_property
    def _exact(self) -> ExactVector:
        return ExactVector(self.opened(), INPUT)


def function_of(definition: Definition) -> Activation | VectorFunction:
    """A definition as it stands, under its own name."""
    if not definition.takes_vector:
        plain = Activation(definition, definition.name)
        return reduce(Activation.with_learnt, definition.learnt, plain)
    function = VectorFunction(definition, definition.name)
    size = function.parameters.get("size")
    return function if size is None else function.with_size(size)


def whole_count(name: str, value: float) -> int:
    if not (1 <= value <= LIST_LIMIT and value == int(value)):
        raise InputError(
            f"'{name}' must be a whole number from 1 to {LIST_LIMIT:,}, the most that a Scratch "
            f"list holds, not {number_text(value)}."
        )
    return int(value)


def _opened(call: Node, computed: bool) -> Node:
    if not (isinstance(call, Call) and call.definition.takes_vector):
        return call
    definition = call.definition
    if (key := (False, computed)) not in definition.expansions:
        body = (computed and definition.function.computed) or definition.function.plain
        definition.expansions[key] = rewrite(body, lambda node: _opened(node, computed))
    given = dict(zip(call.keywords, call.arguments[1:], strict=True))
    values: dict[Node, Node] = {
        definition.parameter_node(name): given.get(name) or default(definition, name)
        for name in definition.parameters
    }
    body = definition.expansions[key] or call
    return within_limit(substitute(body, values | {definition.variable: call.arguments[0]}))


def _number(value: Node) -> float:
    assert isinstance(value, Number | Draw)
    return value.mean if isinstance(value, Draw) else value.value

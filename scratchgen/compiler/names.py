"""The names of an activation's blocks, variables and lists."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from scratchgen.formula.nodes import Draw
from scratchgen.scratch.builder import signature
from scratchgen.scratch.tree import List, Signature, Variable

Role: TypeAlias = Literal["value", "derivative", "forward", "backward"]
ONE_VALUE: tuple[Role, ...] = ("value", "derivative")
ON_LISTS: tuple[Role, ...] = ("forward", "backward")
ROLES = (*ONE_VALUE, *ON_LISTS)
SLOPES: tuple[Role, ...] = ("derivative", "backward")


@dataclass(frozen=True)
class Binding:
    """A user's own lists for one pair of list blocks. Any left out get the usual names."""

    label: str = ""  # ends the names of the pair and of its state, as in `remoid forward dot1`
    input: str | None = None
    output: str | None = None
    output_gradient: str | None = None
    input_gradient: str | None = None
    given: tuple[tuple[str, str], ...] = ()  # where a loss's target is, by the parameter's name


UNBOUND = Binding()
Renamed: TypeAlias = tuple[tuple[str, str], ...]  # usual names, and what they became in Scratch


@dataclass(frozen=True)
class Learnt:
    """Where a learnt parameter is, and the gradient that `backward` adds to."""

    name: str
    value: Variable | List
    gradient: Variable | List
    start: float


@dataclass(frozen=True)
class Names:
    activation: str
    binding: Binding = UNBOUND
    renamed: Renamed = ()

    def signature(self, role: Role) -> Signature:
        if role in ON_LISTS:
            return signature(self.own(role))
        return signature(f"{self._stem(role)} %s", "x")

    def result(self, role: Role) -> Variable:
        return Variable(self.now(f"{self._stem(role)} result"))

    def written(self, role: Role) -> Variable | List:
        """Where a block leaves what it computes."""
        if role in ON_LISTS:
            return self.output if role == "forward" else self.input_gradient
        return self.result(role)

    def parameter(self, name: str) -> Variable:
        """Where a live parameter is."""
        return self.variable(name)

    def step(self, number: int) -> Variable:
        return self.variable(f"step {number}")

    @property
    def training(self) -> Variable:
        return self.variable("training")

    @property
    def turns(self) -> Variable:
        return self.variable("turn count")

    @property
    def input(self) -> List:
        return self._list("input", self.binding.input)

    @property
    def output(self) -> List:
        return self._list("output", self.binding.output)

    @property
    def output_gradient(self) -> List:
        return self._list("output gradient", self.binding.output_gradient)

    @property
    def input_gradient(self) -> List:
        return self._list("input gradient", self.binding.input_gradient)

    @property
    def kept_input(self) -> List:
        """Where `backward` finds the inputs: a copy, if anything of ours overwrites them."""
        overwritten = self.input in (self.output, self.output_gradient, self.input_gradient)
        return self._list("kept input") if overwritten else self.input

    @property
    def kept_gradient(self) -> List:
        in_place = self.output_gradient == self.input_gradient
        return self._list("kept gradient") if in_place else self.output_gradient

    def last_draw(self, draw: Draw, among: tuple[Draw, ...]) -> Variable:
        return self.variable(f"last {_draw_name(draw, among)}")

    def draws(self, draw: Draw, among: tuple[Draw, ...]) -> List:
        return self._list(f"{_draw_name(draw, among)} draws")

    def now(self, usual: str) -> str:
        return dict(self.renamed).get(usual, usual)

    def variable(self, words: str) -> Variable:
        return Variable(self.now(f"{self.activation} {words}"))

    def _list(self, words: str, bound: str | None = None) -> List:
        return List(bound or self.now(self.own(words)))

    def _stem(self, role: Role) -> str:
        return self.activation if role == "value" else f"{self.activation} {role}"

    def own(self, word: str) -> str:
        return f"{self.activation} {word} {self.binding.label}".rstrip()


def _draw_name(draw: Draw, among: tuple[Draw, ...]) -> str:
    """Two functions in one formula may each have an alpha."""
    namesakes = [other for other in among if other.name == draw.name]
    return f"{draw.name} {namesakes.index(draw) + 1}" if namesakes[1:] else draw.name

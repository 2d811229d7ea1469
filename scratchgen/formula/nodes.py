"""Formulas as trees. Equal trees are one object, so shared parts are found and visited once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from scratchgen.support.errors import InputError, did_you_mean

DEPTH_LIMIT = 200
TOO_DEEP = f"This formula is too long or too deeply nested: the limit is {DEPTH_LIMIT} levels."

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
CONDITIONS = (*COMPARISONS, "and", "or", "not")
STEPS = ("floor", "ceil", "round", "sign", "digits")
CONSTANTS = ("pi", "e")
# How many arguments each built-in function takes. More for min and max are nested in pairs.
FUNCTIONS = {
    **dict.fromkeys((*STEPS, "abs", "sqrt", "exp", "ln", "log10"), 1),
    **dict.fromkeys(("sin", "cos", "tan", "atan", "erf"), 1),
    "mod": 2,
    "min": 2,
    "max": 2,
    "clamp": 3,
}
# From a vector to a number. People write `largest` as max(v), and `item` as v[k].
# No one types `shift`: it is any number near the largest item, taken off to keep e^v in range.
REDUCTIONS = ("sum", "mean", "largest", "smallest", "item", "shift")
HALVES = ("first_half", "second_half")

Term: TypeAlias = "Node | float"


_made: WeakValueDictionary[object, Node] = WeakValueDictionary()


class _Interned(type):
    def __call__(cls, *parts: Any) -> Any:
        node = _made.get((cls, parts))
        if node is None:
            node = _made[cls, parts] = super().__call__(*parts)
        return node


class Node(metaclass=_Interned):
    """Python's arithmetic on nodes builds larger ones, as written."""

    depth = 0
    size = 1  # nodes when written out, repeats included
    is_vector = False

    @property
    def children(self) -> tuple[Node, ...]:
        return ()

    def with_children(self, children: tuple[Node, ...]) -> Node:
        return self

    def __post_init__(self) -> None:
        if self.children:
            vars(self)["depth"] = 1 + max(child.depth for child in self.children)
            vars(self)["size"] = 1 + sum(child.size for child in self.children)
            vars(self)["is_vector"] = self._gives_vector()
        if self.depth > DEPTH_LIMIT:
            raise InputError(TOO_DEEP)

    def _gives_vector(self) -> bool:
        return any(child.is_vector for child in self.children)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A node sent to another process must be interned there too."""
        return type(self), tuple(getattr(self, name) for name in vars(type(self))["__match_args__"])

    def __add__(self, other: Term) -> Op:
        return op("+", self, other)

    def __radd__(self, other: Term) -> Op:
        return op("+", other, self)

    def __sub__(self, other: Term) -> Op:
        return op("-", self, other)

    def __rsub__(self, other: Term) -> Op:
        return op("-", other, self)

    def __mul__(self, other: Term) -> Op:
        return op("*", self, other)

    def __rmul__(self, other: Term) -> Op:
        return op("*", other, self)

    def __truediv__(self, other: Term) -> Op:
        return op("/", self, other)

    def __rtruediv__(self, other: Term) -> Op:
        return op("/", other, self)

    def __pow__(self, other: Term) -> Op:
        return op("^", self, other)

    def __neg__(self) -> Op:
        return op("neg", self)


@dataclass(frozen=True, eq=False)
class Number(Node):
    value: float

    def __post_init__(self) -> None:
        vars(self)["value"] = self.value + 0.0  # 0, 0.0 and -0.0 are one node


@dataclass(frozen=True, eq=False)
class Name(Node):
    """The input or a parameter."""

    name: str


@dataclass(frozen=True, eq=False)
class Vector(Name):
    """An input or a parameter that is written `name[]`."""

    is_vector = True


@dataclass(frozen=True, eq=False)
class Draw(Node):
    """A random parameter, uniform between its bounds."""

    name: str
    low: float
    high: float

    @property
    def mean(self) -> float:
        return (self.low + self.high) / 2


@dataclass(frozen=True, eq=False)
class Op(Node):
    """An operator, built-in function or constant. `if` has a condition and two values.

    No one types `number`: it is its argument, marked as a value that must not come out as NaN.
    """

    name: str
    arguments: tuple[Node, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.arguments

    def with_children(self, children: tuple[Node, ...]) -> Node:
        return Op(self.name, children)

    def _gives_vector(self) -> bool:
        return self.name not in REDUCTIONS and super()._gives_vector()


@dataclass(frozen=True, eq=False)
class Call(Node):
    """A use of a definition or, if `primed`, of its derivative.

    The arguments are the input and then the values of the parameters in `keywords`.
    """

    definition: Definition
    primed: bool
    arguments: tuple[Node, ...]
    keywords: tuple[str, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.arguments

    def with_children(self, children: tuple[Node, ...]) -> Node:
        return Call(self.definition, self.primed, children, self.keywords)

    def _gives_vector(self) -> bool:
        if self.definition.takes_vector:
            return self.definition.function.plain.is_vector
        return super()._gives_vector()


@dataclass(frozen=True)
class Equation:
    """The right-hand side of a function or of its stated derivative."""

    plain: Node
    computed: Node | None = None  # the same, in a form that survives floating point
    surrogate: bool = False
    line: int = 0
    place: str = ""  # file and line, for messages


@dataclass(eq=False)
class Definition:
    """A named function. Its derivative may be stated later in the file, and is then filled in."""

    name: str
    variable: Name
    # Each default is a constant formula or a Draw. A parameter with no default stands for itself.
    parameters: Mapping[str, Node]
    function: Equation
    derivative: Equation | None = None
    about: str = ""  # the comment above it
    credit: str = ""
    aliases: tuple[str, ...] = ()
    learnt: tuple[str, ...] = ()  # the parameters marked `learn`
    vectors: tuple[str, ...] = ()  # the parameters marked `[]`
    in_catalogue: bool = False
    expansions: dict[tuple[bool, bool], Node | None] = field(default_factory=dict, repr=False)

    def __reduce__(self) -> tuple[type, tuple[object, ...], dict[str, object]]:
        """Its derivative may call it, and that call asks for its variable as it is unpickled."""
        state: dict[str, object] = {**vars(self), "expansions": {}}
        return Definition, (self.name, self.variable, self.parameters, self.function), state

    @property
    def takes_vector(self) -> bool:
        return self.variable.is_vector

    def parameter_node(self, name: str) -> Name:
        return Vector(name) if name in self.vectors else Name(name)

    def has_default(self, name: str) -> bool:
        return not isinstance(self.parameters[name], Name)

    @property
    def parameters_phrase(self) -> str:
        """For the end of a message."""
        names = ", ".join(self.parameters)
        return f"its parameters are {names}" if names else "it has none"

    def no_such_parameter(self, name: str) -> str:
        advice = did_you_mean(name, self.parameters)
        return f"{self.name} has no parameter '{name}': {self.parameters_phrase}.{advice}"


X = Name("x")
ZERO, ONE = Number(0.0), Number(1.0)


def op(name: str, *arguments: Term) -> Op:
    return Op(name, tuple(each if isinstance(each, Node) else Number(each) for each in arguments))


def is_op(node: Node, *names: str) -> bool:
    return isinstance(node, Op) and node.name in names


def walk(*roots: Node) -> Iterator[Node]:
    """Each distinct node once, children before their parents."""
    seen: set[Node] = set()
    pending = [(root, False) for root in reversed(roots)]
    while pending:
        node, ready = pending.pop()
        if ready:
            yield node
        elif node not in seen:
            seen.add(node)
            pending.append((node, True))
            pending.extend((child, False) for child in reversed(node.children))


def definitions_used(definition: Definition) -> list[Definition]:
    """All that a definition rests on, and then itself."""
    found: list[Definition] = []
    entered: set[Definition] = set()
    pending = [(definition, False)]
    while pending:
        each, ready = pending.pop()
        if ready:
            found.append(each)
        elif each not in entered:
            entered.add(each)
            equations = filter(None, (each.function, each.derivative))
            forms = [form for eq in equations for form in (eq.plain, eq.computed) if form]
            calls = (n for n in walk(*each.parameters.values(), *forms) if isinstance(n, Call))
            pending += [(each, True), *((call.definition, False) for call in calls)]
    return found


def credits_of(definition: Definition) -> list[str]:
    """Its own, and those of the functions that it uses."""
    used = reversed(definitions_used(definition))
    return list(dict.fromkeys(each.credit for each in used if each.credit))


def rewrite(root: Node, rule: Callable[[Node], Node]) -> Node:
    """Apply a rule to every node, from the leaves up."""
    done: dict[Node, Node] = {}
    for node in walk(root):
        done[node] = rule(node.with_children(tuple(done[child] for child in node.children)))
    return done[root]


def substitute(root: Node, replacements: Mapping[Node, Node]) -> Node:
    """Replace parts of a formula, all at once."""
    done = dict(replacements)
    for node in walk(root):
        if node not in done:
            done[node] = node.with_children(tuple(done[child] for child in node.children))
    return done[root]


def is_constant(root: Node) -> bool:
    return not any(isinstance(node, Name | Draw) for node in walk(root))

"""The names in a list function's blocks, and the comment that says what each should do."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

from scratchgen.compiler.names import UNBOUND, Binding, Learnt, Names, Renamed
from scratchgen.compiler.record import comment_text, read_details, read_function, shared_details
from scratchgen.formula.activation import Activation
from scratchgen.formula.vectors.check_inputs import ListFunction
from scratchgen.formula.vectors.dense import DenseLayer, dense_layer
from scratchgen.formula.vectors.function import Stored, VectorFunction
from scratchgen.scratch.builder import signature
from scratchgen.scratch.tree import List, Signature, Variable
from scratchgen.support.phrases import listing

ListRole: TypeAlias = Literal["forward", "backward", "learn", "pass back", "update"]
LIST_ROLES: tuple[ListRole, ...] = ("forward", "backward", "learn", "pass back", "update")


def roles_of(function: ListFunction | Activation) -> tuple[ListRole, ...]:
    """An activation's other blocks have records of their own kind."""
    if isinstance(function, DenseLayer):
        return LIST_ROLES
    return LIST_ROLES[2 * isinstance(function, Activation) : 2 + bool(function.learnt)]


@dataclass(frozen=True)
class ListRecord:
    """A block of a vector function or of a dense layer, or an activation's `learn` block."""

    subject: ListFunction | Activation
    role: ListRole
    binding: Binding = UNBOUND
    renamed: Renamed = ()

    @cached_property
    def function(self) -> ListFunction:
        subject = self.subject
        return VectorFunction.of(subject) if isinstance(subject, Activation) else subject

    @property
    def names(self) -> Names:
        return Names(self.subject.name, self.binding, self.renamed)

    @property
    def signature(self) -> Signature:
        if self.role in ("learn", "update"):
            return signature(
                f"{self.subject.name} {self.role} {self._label}".rstrip() + " %s", "rate"
            )
        return signature(f"{self.subject.name} {self.role} {self.binding.label}".rstrip())

    @property
    def proccode(self) -> str:
        return self.signature.proccode

    @property
    def result(self) -> Variable:
        return self.names.result("value")

    @property
    def problem(self) -> Variable:
        return self.names.variable("problem")

    @property
    def written(self) -> Variable | List:
        """What `forward` or `backward` gives."""
        if self.role == "forward":
            return self.result if self.function.gives_number else self.names.output
        return self.names.input_gradient

    def place(self, stored: Stored) -> Variable | List:
        """What is given comes with each call, so all pairs of blocks can share its place."""
        if stored.start is not None:
            return self._stored(stored, "")
        name = dict(self.binding.given).get(stored.name) or self.names.variable(stored.name).name
        return List(name) if stored.is_vector or self.function.size else Variable(name)

    def gradient(self, stored: Stored) -> Variable | List:
        return self._stored(stored, " gradient")

    @property
    def learnt(self) -> list[Learnt]:
        return [
            Learnt(each.name, self.place(each), self.gradient(each), each.start or 0.0)
            for each in self.function.stored
            if each.is_learnt
        ]

    @property
    def places(self) -> list[Variable | List]:
        """The variables and lists that people read or fill."""
        names, function = self.names, self.function
        results = [self.result] if function.gives_number else [names.output, names.output_gradient]
        gradients = (each.gradient for each in self.learnt)
        stored = map(self.place, function.stored)
        return [names.input, *results, names.input_gradient, *stored, *gradients]

    def _stored(self, stored: Stored, ending: str) -> Variable | List:
        name = self.names.now(f"{self.subject.name} {stored.name} {self._label}".rstrip() + ending)
        return List(name) if stored.is_vector else Variable(name)

    @property
    def _label(self) -> str:
        """An activation has one value of each parameter, since `NAME (x)` reads it too."""
        return "" if isinstance(self.subject, Activation) else self.binding.label


def list_comment(record: ListRecord) -> str:
    subject = record.subject
    if isinstance(subject, DenseLayer):
        sizes = {"inputs": subject.inputs, "outputs": subject.outputs}
        details = {"dense": sizes, "name": subject.name != "dense" and subject.name}
    else:
        details = shared_details(subject)
    details = {"list block": record.role, **details}
    return comment_text(subject, purpose(record), details, record.binding)


def read_list_comment(text: str) -> ListRecord | None:
    """The record in a comment, or None if it is not that of such a block."""
    with read_details(text) as (source, details, binding):
        if "list block" not in details:
            return None
        role = LIST_ROLES[LIST_ROLES.index(details["list block"])]
        if "dense" not in details:
            return ListRecord(read_function(source, details), role, binding)
        layer = dense_layer(details["dense"])
        named = DenseLayer(layer.inputs, layer.outputs, name=str(details.get("name", layer.name)))
        return ListRecord(named, role, binding)


def purpose(record: ListRecord) -> list[str]:
    function, names = record.function, record.names
    values = listing([f"'{each.value.name}'" for each in record.learnt])
    gradients = listing([f"'{each.gradient.name}'" for each in record.learnt])
    if record.role == "learn":
        return [f"Moves {values} by rate times {gradients}, downhill, and clears those gradients."]
    if record.role == "update":
        return [
            f"Moves {values} straight from '{names.output_gradient.name}': faster than backward "
            "and learn. For the layer below, use pass back first."
        ]
    rows = f", in rows of {function.size}" * bool(function.size)
    if record.role != "forward":
        source = record.result if function.gives_number else names.output_gradient
        lines = [f"Fills '{names.input_gradient.name}' from '{source.name}'{rows}."]
        if function.gives_number:
            lines = [f"Fills '{names.input_gradient.name}' with the slopes of '{source.name}'."]
        return lines + [f"Adds to {gradients}."] * bool(gradients and record.role == "backward")
    verb = "Sets" if function.gives_number else "Fills"
    lines = [f"{verb} '{record.written.name}' from '{names.input.name}'{rows}."]
    if function.stored:
        places = listing([f"'{record.place(each).name}'" for each in function.stored])
        lines.append(f"Reads {places}.")
    return lines

"""The layers that networks are made of. Each fills one list from another, for many rows at once.

The gradient of a list is the list of the same name with 'gradient' after it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from scratchgen.compiler.dense import Dense, gradient_of
from scratchgen.compiler.driver import compiled_function
from scratchgen.compiler.names import Binding, Names
from scratchgen.formula import lookup
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Function
from scratchgen.formula.vectors.function import VectorFunction
from scratchgen.networks.optimiser import COPIES, Weights
from scratchgen.scratch.tree import List, Script, Signature, Statements, Value, Variable
from scratchgen.support.errors import InputError

Formula: TypeAlias = Activation | VectorFunction

MEAN_LOSS = Variable("cross_entropy result")


@dataclass(frozen=True)
class Layer:
    forward: Signature
    backward: Signature
    scripts: Sequence[Script]
    learnt: Sequence[Weights] = ()
    widths: Mapping[List, int] = field(default_factory=dict)  # of a row, in the lists that it fills
    variables: Mapping[str, Value] = field(default_factory=dict)
    lists: Mapping[str, Sequence[Value]] = field(default_factory=dict)


def hidden_functions(functions: Sequence[Function], learn: Iterable[str] = ()) -> list[Formula]:
    """Those that are to stand between two dense layers, with the named parameters learnt."""
    for name in learn:
        functions = lookup.made_learnt(functions, name)
    chosen = []
    for each in functions:
        if not isinstance(each, Formula) or not each.inputs_per_output:
            raise InputError(
                f"{each.name} is not an activation. A network needs a function of one number, "
                "such as relu, or one from a list to a list, such as swiglu."
            )
        if isinstance(each, VectorFunction):
            if given := [stored.name for stored in each.stored if stored.start is None]:
                raise InputError(f"A network has nothing to give {each.name} for '{given[0]}'.")
            if each.size:
                raise InputError(f"Leave the size out of {each.label}: it is that of the layer.")
        chosen.append(each)
    return chosen


def dense_layer(
    dense: Dense,
    batches: Sequence[int],
    most_rows: int,
    *,
    spread: float,
    bias_spread: float = 0,
    is_first: bool = False,
) -> Layer:
    """Each of `batches` is a usual number of rows, which gets a loop of its own."""
    dense = replace(dense, counters="dense")
    backward = dense.batch_backward_scripts(batches, most_rows, is_first=is_first)
    spreads = {dense.weights: spread, dense.bias: bias_spread}
    learnt = [
        Weights(items, gradient_of(items), count, spread=spreads[items])
        for items, count in dense.parameters.items()
    ]
    widths = _widths(dense.names, dense.inputs, dense.outputs)
    return Layer(
        dense.forward, dense.backward, [*dense.forward_scripts(), *backward], learnt, widths
    )


def function_layer(function: Formula, binding: Binding, size: int) -> Layer:
    """A function of the language, with its derived backward pass, on rows of `size` inputs."""
    blocks, names = compiled_function(function.with_size(size)), Names(function.name, binding)
    lists = {name: items for name, items in blocks.first_lists(binding).items() if items}
    learnt = [
        Weights(
            each.value,
            each.gradient,
            len(lists.get(each.value.name, [0])),
            each.start,
            adds_up=True,
        )
        for each in blocks.learnt(binding)
    ]
    widths = _widths(names, size, size // (function.inputs_per_output or size))
    variables = blocks.variables(binding)
    if isinstance(function, Activation):
        widths |= {names.draws(draw, function.draws): size for draw in function.draws}
        # The blocks for one value are not there, and so nor are their results.
        wanted = {names.parameter(each.name).name for each in function.live}
        variables = {name: value for name, value in variables.items() if name in wanted}
    forward, backward = names.signature("forward"), names.signature("backward")
    return Layer(forward, backward, blocks.list_scripts(binding), learnt, widths, variables, lists)


def loss_layer(scores: List, targets: List, classes: int) -> Layer:
    """Sets `MEAN_LOSS` from a row of scores for each target."""
    given = (("target", targets.name),)
    binding = Binding(input=scores.name, input_gradient=gradient_of(scores).name, given=given)
    layer = function_layer(lookup.vector_function("cross_entropy"), binding, classes)
    return replace(layer, variables={})


def softmax_layer(scores: List, chances: List, classes: int) -> Layer:
    """With no backward pass: it only gives answers."""
    binding = Binding(input=scores.name, output=chances.name)
    layer = function_layer(lookup.vector_function("softmax"), binding, classes)
    return replace(layer, scripts=layer.scripts[:1], widths={chances: classes})


def between(source: List, target: List, label: str = "") -> Binding:
    gradients = gradient_of(target).name, gradient_of(source).name
    return Binding(label, source.name, target.name, *gradients)


def drawing(functions: Sequence[Formula], *, on: bool) -> Statements:
    """Random parameters are drawn only while training."""
    random = (each for each in functions if isinstance(each, Activation) and each.draws)
    return [Names(each.name).training.set(int(on)) for each in random]


def learnt_in(layers: Sequence[Layer]) -> list[Weights]:
    """Once each, since layers with the same activation share its parameters."""
    return list(dict.fromkeys(each for layer in layers for each in layer.learnt))


def learnt_numbers(layers: Sequence[Layer]) -> list[Variable]:
    return [each.values for each in learnt_in(layers) if isinstance(each.values, Variable)]


def variables_in(layers: Sequence[Layer]) -> dict[str, Value]:
    """The parameters, which belong on the Stage, where people can see and set them."""
    gradients = {each.gradient.name for each in learnt_in(layers)}
    named = (entry for layer in layers for entry in layer.variables.items())
    return {name: value for name, value in named if name not in gradients}


def lists_in(layers: Sequence[Layer]) -> dict[str, Sequence[Value]]:
    return {name: items for layer in layers for name, items in layer.lists.items()}


def list_lengths(layers: Sequence[Layer], rows: int) -> list[int]:
    """Of all the lists that training fills, if each pass takes this many rows."""
    widths = {items: width for layer in layers for items, width in layer.widths.items()}
    weights = [each.count for each in learnt_in(layers)] * COPIES
    return [*weights, *(width * rows for width in widths.values())]


def _widths(names: Names, inputs: int, outputs: int) -> dict[List, int]:
    return {names.output: outputs, names.input_gradient: inputs}

"""The layers that networks are made of. Each fills one list from another, for many rows at once.

The gradient of a list is the list of the same name with 'gradient' after it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from scratchgen.compiler.dense import Dense, gradient_of
from scratchgen.compiler.driver import compiled
from scratchgen.compiler.names import Binding, Names
from scratchgen.formula.activation import Activation
from scratchgen.networks.optimiser import COPIES, Weights
from scratchgen.scratch.tree import List, Script, Signature, Statements, Value


@dataclass(frozen=True)
class Batches:
    """How many rows the layers are given, and how far their loops are written out."""

    usual: Sequence[int]  # each of these numbers of rows gets a loop of its own
    most: int
    run: int = 64


@dataclass(frozen=True)
class Layer:
    forward: Signature
    backward: Signature
    scripts: Sequence[Script]
    learnt: Sequence[Weights] = ()
    widths: Sequence[int] = ()  # the items for each row, in each list that it fills
    variables: Mapping[str, Value] = field(default_factory=dict)


def dense_layer(
    name: str,
    source: List,
    target: List,
    shape: tuple[int, int],
    batches: Batches,
    *,
    spread: float,
    bias_spread: float | None = None,
    is_first: bool = False,
) -> Layer:
    """It has a bias if that is given a spread, which may be 0."""
    dense = Dense(
        name, *shape, _between(source, target), bias_spread is not None, "dense", batches.run
    )
    backward = dense.batch_backward_scripts(batches.usual, batches.most, is_first=is_first)
    spreads = {dense.weights: spread, dense.bias: bias_spread or 0}
    learnt = [
        Weights(items, gradient_of(items), count, spread=spreads[items])
        for items, count in dense.parameters.items()
    ]
    return Layer(
        dense.forward, dense.backward, [*dense.forward_scripts(), *backward], learnt, shape
    )


def function_layer(
    function: Activation, label: str, source: List, target: List, size: int
) -> Layer:
    """A function of the language, on rows of `size` inputs."""
    blocks, binding = compiled(function), _between(source, target, label)
    names = Names(function.name, binding)
    scripts = [blocks.script(role, binding) for role in ("forward", "backward")]
    live = {names.parameter(p.name).name: function.parameters[p.name] for p in function.live}
    widths = [size] * (2 + len(function.draws))
    return Layer(names.signature("forward"), names.signature("backward"), scripts, (), widths, live)


def drawing(functions: Sequence[Activation], on: bool) -> Statements:
    """Random parameters are drawn only while training."""
    return [Names(each.name).training.set(int(on)) for each in functions if each.draws]


def learnt_in(layers: Sequence[Layer]) -> list[Weights]:
    """Once each, since layers with the same activation share its parameters."""
    return list(dict.fromkeys(each for layer in layers for each in layer.learnt))


def list_lengths(layers: Sequence[Layer], rows: int) -> list[int]:
    weights = [each.count for each in learnt_in(layers)] * COPIES
    return [*weights, *(width * rows for layer in layers for width in layer.widths)]


def _between(source: List, target: List, label: str = "") -> Binding:
    gradients = gradient_of(target).name, gradient_of(source).name
    return Binding(label, source.name, target.name, *gradients)

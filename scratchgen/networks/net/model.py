"""The classifier: from inputs to scores, and from the loss to every weight's gradient."""

import math
from collections.abc import Sequence

from scratchgen.formula.activation import Activation
from scratchgen.networks.layers import Batches, Layer, dense_layer, function_layer, learnt_in
from scratchgen.networks.net import mine
from scratchgen.networks.net.scores import loss_layer, softmax_layer
from scratchgen.networks.net.settings import BATCH
from scratchgen.scratch.builder import define, if_, signature
from scratchgen.scratch.tree import List, Script, Variable

INPUTS, SCORES, CHANCES, TARGETS = map(List, ("inputs", "scores", "chances", "right classes"))
ACTIVATION = Variable("activation")

FORWARD, BACKWARD = signature("forward pass"), signature("backward pass")

_BATCHES = Batches([BATCH], BATCH)


class Model:
    def __init__(
        self, functions: Sequence[Activation], inputs: int, hidden: Sequence[int], classes: int
    ) -> None:
        self.functions, self.inputs, self.classes = functions, inputs, classes
        self._chain: list[Layer] = []
        source, size = INPUTS, inputs
        for number, neurons in enumerate(hidden, 1):
            name = f"layer {number}"
            sums, outputs = List(f"{name} sums"), List(f"{name} outputs")
            self._add_dense(name, source, sums, (size, neurons))
            self._chain.append(self._activation(name, sums, outputs, neurons))
            source, size = outputs, neurons
        self._add_dense(f"layer {len(hidden) + 1}", source, SCORES, (size, classes))
        self.loss = loss_layer(SCORES, CHANCES, TARGETS, classes)
        self.softmax = softmax_layer(SCORES, CHANCES, classes)
        self.layers = [*self._chain, self.loss, self.softmax]
        self.learnt = learnt_in(self.layers)

    def passes(self) -> list[Script]:
        return [
            define(
                FORWARD,
                (layer.forward() for layer in self._chain),
                comment="Each neuron adds up its inputs times its weights, and the activation "
                "bends that sum. The last layer scores each class. The lists hold several "
                "examples, end to end.",
            ),
            define(
                BACKWARD,
                self.loss.backward(),
                (layer.backward() for layer in reversed(self._chain)),
                comment="The forward pass in reverse. It finds each weight's gradient: how much "
                "the loss would rise if that weight did.",
            ),
        ]

    def layer_scripts(self) -> list[Script]:
        return [mine.slope_script(), *(script for each in self.layers for script in each.scripts)]

    def _add_dense(self, name: str, source: List, target: List, shape: tuple[int, int]) -> None:
        spread = math.sqrt(3 / shape[0])  # a sum then starts about as large as its inputs
        self._chain.append(
            dense_layer(
                name,
                source,
                target,
                shape,
                _BATCHES,
                spread=spread,
                bias_spread=0 if target == SCORES else spread,
                is_first=source == INPUTS,
            )
        )

    def _activation(self, name: str, source: List, target: List, size: int) -> Layer:
        """Whichever the variable `activation` names."""
        choices = {f.name: function_layer(f, name, source, target, size) for f in self.functions}
        choices[mine.NAME] = mine.layer(name, source, target)
        forward, backward = signature(f"bend {name}"), signature(f"bend {name} backward")
        layers = list(choices.values())
        return Layer(
            forward,
            backward,
            [
                define(
                    forward, (if_(ACTIVATION.equals(n), c.forward()) for n, c in choices.items())
                ),
                define(
                    backward, (if_(ACTIVATION.equals(n), c.backward()) for n, c in choices.items())
                ),
                *(script for layer in layers for script in layer.scripts),
            ],
            learnt_in(layers),
            [width for layer in layers for width in layer.widths[2:]] + [size, size],
            {name: value for layer in layers for name, value in layer.variables.items()},
        )

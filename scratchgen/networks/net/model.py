"""The classifier: from inputs to scores, and from the loss to every weight's gradient."""

import math
from collections.abc import Iterator, Sequence

from scratchgen.compiler.dense import Dense, gradient_of
from scratchgen.networks import layers
from scratchgen.networks.layers import Formula, Layer, between, dense_layer, function_layer
from scratchgen.networks.net import editable_activation
from scratchgen.networks.net.settings import BATCH
from scratchgen.scratch.builder import define, if_, repeat, signature
from scratchgen.scratch.tree import List, Script, Statements, Variable

INPUTS, SCORES, CHANCES, TARGETS = map(List, ("inputs", "scores", "chances", "right classes"))
ACTIVATION = Variable("activation")

FORWARD, BACKWARD = signature("forward pass"), signature("backward pass")

_AT = Variable("item")


class Model:
    def __init__(
        self, functions: Sequence[Formula], inputs: int, hidden: Sequence[int], classes: int
    ) -> None:
        self.functions, self.inputs, self.classes = functions, inputs, classes
        # With a gated activation among them, each neuron has two sums, and so for all of them.
        self._sums = max(each.inputs_per_output or 1 for each in functions)
        self._chain: list[Layer] = []
        self.choices: dict[str, list[Layer]] = {}  # each activation's layers, by its name
        source, size = INPUTS, inputs
        for number, neurons in enumerate(hidden, 1):
            name = f"layer {number}"
            sums, outputs = List(f"{name} sums"), List(f"{name} outputs")
            self._add_dense(name, source, sums, (size, neurons * self._sums))
            self._add_activation(name, sums, outputs, neurons)
            source, size = outputs, neurons
        self._add_dense(f"layer {len(hidden) + 1}", source, SCORES, (size, classes))
        self.loss = layers.loss_layer(SCORES, TARGETS, classes)
        self.softmax = layers.softmax_layer(SCORES, CHANCES, classes)
        chosen = (layer for each in self.choices.values() for layer in each)
        self.layers = [*chosen, self.loss, self.softmax, *self._chain]
        self.learnt = layers.learnt_in(self.layers)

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
        return [
            editable_activation.slope_script(),
            *(script for each in self.layers for script in each.scripts),
        ]

    def _add_dense(self, name: str, source: List, target: List, shape: tuple[int, int]) -> None:
        spread = math.sqrt(3 / shape[0])  # a sum then starts about as large as its inputs
        self._chain.append(
            dense_layer(
                Dense(name, *shape, between(source, target)),
                [BATCH],
                BATCH,
                spread=spread,
                bias_spread=0 if target == SCORES else spread,
                is_first=source == INPUTS,
            )
        )

    def _add_activation(self, name: str, sums: List, outputs: List, neurons: int) -> None:
        """Whichever the variable `activation` names."""
        plain = sums if self._sums == 1 else List(f"{name} first sums")
        halving = [] if plain == sums else [_first_halves(name, sums, plain, neurons)]
        chains: dict[str, list[Layer]] = {}
        for each in self.functions:
            if each.inputs_per_output == 2:
                chains[each.name] = [
                    function_layer(each, between(sums, outputs, name), 2 * neurons)
                ]
            else:
                bending = function_layer(each, between(plain, outputs, name), neurons)
                chains[each.name] = [*halving, bending]
        chains[editable_activation.NAME] = [
            *halving,
            editable_activation.layer(name, plain, outputs),
        ]
        for choice, chain in chains.items():
            self.choices.setdefault(choice, []).append(chain[-1])

        def switch(*, is_forward: bool) -> Iterator[Statements]:
            for choice, chain in chains.items():
                calls = [each.forward() if is_forward else each.backward() for each in chain]
                yield if_(ACTIVATION.equals(choice), calls if is_forward else calls[::-1])

        forward, backward = signature(f"bend {name}"), signature(f"bend {name} backward")
        scripts = [
            define(forward, switch(is_forward=True)),
            define(backward, switch(is_forward=False)),
            *(script for each in halving for script in each.scripts),
        ]
        self._chain.append(
            Layer(forward, backward, scripts, widths={plain: neurons} if halving else {})
        )


def _first_halves(name: str, sums: List, halves: List, neurons: int) -> Layer:
    """For an activation that has no gate, and so no use for a neuron's second sum."""
    forward, backward = signature(f"{name} first sums"), signature(f"{name} first sums backward")
    rows, gradient = sums.length() / (2 * neurons), gradient_of(sums)
    take = repeat(neurons, _AT.change(1), halves.add(sums.item(_AT)))
    give = repeat(neurons, _AT.change(1), gradient.add(gradient_of(halves).item(_AT)))
    scripts = [
        define(forward, halves.clear(), _AT.set(0), repeat(rows, take, _AT.change(neurons))),
        define(
            backward,
            gradient.clear(),
            _AT.set(0),
            repeat(rows, give, repeat(neurons, gradient.add(0))),
        ),
    ]
    return Layer(forward, backward, scripts)

"""The two halves of a layer. Each normalises, widens, works on the wide list, and narrows."""

from scratchgen.compiler.blocks import Blocks
from scratchgen.compiler.names import Binding, Names
from scratchgen.networks.gpt.attention import Attention
from scratchgen.networks.gpt.matrices import Projection
from scratchgen.networks.gpt.table import NORMALISE, NORMALISE_BACKWARD, Table
from scratchgen.scratch.builder import define, signature
from scratchgen.scratch.tree import Script, Variable


class FeedForward:
    title = "feed-forward"
    about = (
        "Widens each position's vector, bends it with the activation, narrows it again, and adds "
        "the result to the vector."
    )

    def __init__(self, table: Table, layer: str, blocks: Blocks) -> None:
        self.widening = Projection(table, f"{layer} hidden", 4 * table.width)
        self.narrowing = Projection(table, f"{layer} activated", 4 * table.width)
        self._blocks = blocks
        self._binding = Binding(
            layer,
            input=self.widening.values.items.name,
            output=self.narrowing.values.items.name,
            output_gradient=self.narrowing.gradient.items.name,
            input_gradient=self.widening.gradient.items.name,
        )
        names = Names(blocks.activation.name, self._binding)
        self.forward, self.backward = names.signature("forward"), names.signature("backward")

    def scripts(self) -> list[Script]:
        return [self._blocks.script(role, self._binding) for role in ("forward", "backward")]


class HalfLayer:
    """Attention or a feed-forward layer, with its normalisation and its residual connection."""

    def __init__(
        self, table: Table, layer: str, inner: Attention | FeedForward, vectors: Variable
    ) -> None:
        name = f"{layer} {inner.title}"
        self.inner = inner
        self.input = vectors
        self.output = table.working(f"{name} output")
        self._normal = table.working(f"{name} input")
        self.forward, self.backward = signature(name), signature(f"{name} backward")

    def scripts(self, gradient: Variable, inner_gradient: Variable) -> list[Script]:
        """The backward pass turns `gradient` from the output's into the input's."""
        inner = self.inner
        return [
            define(
                self.forward,
                NORMALISE(self.input, self._normal),
                inner.widening.widen(self._normal),
                inner.forward(),
                inner.narrowing.narrow(self.input, self.output),
                comment=inner.about,
            ),
            define(
                self.backward,
                inner.narrowing.narrow_backward(gradient),
                inner.backward(),
                inner.widening.widen_backward(self._normal, inner_gradient),
                NORMALISE_BACKWARD(self.input, inner_gradient, gradient, 1),
            ),
        ]

    def product_scripts(self) -> list[Script]:
        return [*self.inner.widening.widening_scripts(), *self.inner.narrowing.narrowing_scripts()]

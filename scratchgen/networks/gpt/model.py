"""The transformer: from tokens to the loss, and from the loss to every weight's gradient.

A Scratch block cannot be handed a list, and a project cannot hold a set of blocks for each of many
layers. So the layers take turns at one set. Their weights lie end to end in its lists, and what
the backward pass will need of each layer is put aside before the next one overwrites it.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from scratchgen.compiler.dense import Dense, gradient_of
from scratchgen.compiler.driver import compiled_vector
from scratchgen.compiler.vectors.blocks import VectorBlocks
from scratchgen.compiler.vectors.lower import Take
from scratchgen.compiler.vectors.rows import Row, Slice
from scratchgen.formula import lookup
from scratchgen.networks import layers
from scratchgen.networks.gpt.attention import MADE, MIX, SHARES, Attention
from scratchgen.networks.gpt.current_line import TARGETS, TOKENS, each_item
from scratchgen.networks.gpt.embedding import EMBEDDED, embedding_layer
from scratchgen.networks.gpt.settings import GptSettings
from scratchgen.networks.layers import Formula, Layer, between, dense_layer, function_layer
from scratchgen.scratch.builder import argument, define, repeat, signature
from scratchgen.scratch.tree import List, Script, Signature, Stack, Statements, Variable

LINE_LOSS = Variable("line loss")
SCORES = List("letter scores")

FORWARD, BACKWARD = signature("forward pass"), signature("backward pass")
MEASURE = signature("cross-entropy loss")

_VECTORS, _HIDDEN, _ACTIVATED = List("vectors"), List("hidden"), List("activated")
_LATER_LAYERS, _FIRST = Variable("later layers"), Variable("first item")
_PUT_ASIDE, _BRING_BACK = (
    signature("put this layer aside"),
    signature("bring back layer %s", "layer"),
)

_ABOUT = {
    "attention": "Each position makes a query, a key and a value. It gathers the values of the "
    "positions up to itself, most from those whose keys match its query, and adds them to its "
    "vector.",
    "feed-forward": "Widens each position's vector, bends it with the activation, narrows it "
    "again, and adds the result to the vector.",
}


@dataclass(frozen=True)
class Sizes:
    tokens: int
    positions: int
    usual_positions: Sequence[int]  # each gets a loop of its own
    run: int  # see `Dense`


@dataclass(frozen=True)
class _Half:
    """Attention or the feed-forward layer, behind a normalisation and in a residual connection."""

    title: str
    output: List
    normalise: Layer
    widen: Layer
    inner: Sequence[Layer]  # one for each layer
    narrow: Layer
    residual: Layer

    def chain(self, layer: int) -> list[Layer]:
        return [self.normalise, self.widen, self.inner[layer - 1], self.narrow]

    def block(self, layer: int, ending: str = "") -> Signature:
        return signature(f"layer {layer} {self.title}{ending}")

    def scripts(self, layer: int) -> Iterator[Script]:
        chain, about = self.chain(layer), _ABOUT[self.title] if layer == 1 else ""
        forward = (each.forward() for each in [*chain, self.residual])
        yield define(self.block(layer), forward, comment=about)
        backward = (each.backward() for each in [*reversed(chain), self.residual])
        yield define(self.block(layer, " backward"), backward)


class Model:
    def __init__(self, settings: GptSettings, function: Formula, sizes: Sizes) -> None:
        self.sizes, self.function = sizes, function
        width = self._width = settings.width
        self._numbers = range(1, settings.layers + 1)
        self._spread = 0.55 / math.sqrt(width)
        hidden = 4 * width * (function.inputs_per_output or 1)
        mixing = [Attention(width, settings.heads).layer(sizes.positions)] * settings.layers
        bending = [
            function_layer(function, between(_HIDDEN, _ACTIVATED, f"layer {number}"), hidden)
            for number in self._numbers
        ]
        self._embed = embedding_layer(sizes.tokens, sizes.positions, width, self._spread)
        self._normalise = _normalising(EMBEDDED, _VECTORS, width)
        self._attention = self._half("attention", _VECTORS, (MADE, 3 * width), mixing, (MIX, width))
        self._feed = self._half(
            "feed-forward",
            self._attention.output,
            (_HIDDEN, hidden),
            bending,
            (_ACTIVATED, 4 * width),
        )
        binding = between(self._feed.output, SCORES)
        scoring = Dense("letter scores", width, sizes.tokens, binding, False, run=sizes.run)
        # They start at 0, so at first every letter has the same chance.
        self._score = dense_layer(scoring, sizes.usual_positions, sizes.positions, spread=0)
        self._loss = layers.loss_layer(SCORES, TARGETS, sizes.tokens)
        halves = self._attention, self._feed
        self.layers = [
            *bending,
            self._embed,
            mixing[0],
            self._loss,
            self._normalise,
            *(each for half in halves for each in (half.normalise, half.residual)),
            *(each for half in halves for each in (half.widen, half.narrow)),
            self._score,
        ]
        self.learnt = layers.learnt_in(self.layers)
        widths = {items: size for each in self.layers for items, size in each.widths.items()}
        normal = [List(f"{half.title} input") for half in halves]
        needed = _VECTORS, *normal, MADE, SHARES, MIX, self._attention.output, _HIDDEN, _ACTIVATED
        self._needed = {items: widths[items] for items in needed}

    @property
    def list_lengths(self) -> list[int]:
        rows = self.sizes.positions * (len(self._numbers) - 1)
        aside = (size * rows for size in self._needed.values())
        return [
            *layers.list_lengths(self.layers, self.sizes.positions),
            *aside,
            2 * self.sizes.tokens,
        ]

    def scripts(self) -> list[Script]:
        """From the whole down to the details, in the order that a learner would read them."""
        numbers, halves = self._numbers, (self._attention, self._feed)
        is_deep = len(numbers) > 1

        def choose(layer: int) -> Statements:
            return [_LATER_LAYERS.set(len(numbers) - layer)] * is_deep

        def forward(layer: int) -> Statements:
            return [[_PUT_ASIDE()] * (layer > 1), choose(layer), [h.block(layer)() for h in halves]]

        def backward(layer: int) -> Statements:
            passes = [half.block(layer, " backward")() for half in reversed(halves)]
            return [[_BRING_BACK(layer)] * (layer < len(numbers)), choose(layer), passes]

        return [
            define(
                FORWARD,
                [_aside(items).clear() for items in self._needed] * is_deep,
                self._embed.forward(),
                self._normalise.forward(),
                map(forward, numbers),
                self._score.forward(),
                comment="At each position, scores every letter by how likely it is to come next.",
            ),
            define(
                MEASURE,
                self._loss.forward(),
                LINE_LOSS.set(layers.MEAN_LOSS),
                comment="How surprised the model is by each true next letter, on average.",
            ),
            define(
                BACKWARD,
                self._loss.backward(),
                self._score.backward(),
                map(backward, reversed(numbers)),
                self._normalise.backward(),
                self._embed.backward(),
                comment="The forward pass in reverse. It finds each weight's gradient: how much "
                "the loss would rise if that weight did.",
            ),
            *(script for layer in numbers for half in halves for script in half.scripts(layer)),
            *(self._turn_taking() if is_deep else ()),
        ]

    def _turn_taking(self) -> list[Script]:
        output = self._feed.output

        def append(target: List, source: List) -> Statements:
            multiple = 1 if source == SHARES else self._width
            return each_item(source.length(), multiple, lambda at: target.add(source.item(at)))

        def bring_back(items: List) -> Statements:
            first = (argument("layer") - 1) * items.length() + 1
            count, multiple = _aside(items).length() / (len(self._numbers) - 1), self._width
            return [
                _FIRST.set(first),
                items.clear(),
                each_item(
                    count,
                    1 if items == SHARES else multiple,
                    lambda at: items.add(_aside(items).item(at)),
                    _FIRST,
                ),
            ]

        return [
            define(
                _PUT_ASIDE,
                (append(_aside(items), items) for items in self._needed),
                _VECTORS.clear(),
                append(_VECTORS, output),
                comment="The layers take turns at the same lists. This keeps what the backward "
                "pass will need, and hands the output to the next layer. A list of weights holds "
                "those of every layer, the last layer's first.",
            ),
            define(
                _BRING_BACK,
                map(bring_back, self._needed),
                gradient_of(output).clear(),
                append(gradient_of(output), gradient_of(_VECTORS)),
            ),
        ]

    def _half(
        self,
        title: str,
        source: List,
        wide: tuple[List, int],
        inner: Sequence[Layer],
        worked: tuple[List, int],
    ) -> _Half:
        """`wide` and `worked` are the lists before and after `inner`, with their widths."""
        normal, output, width = List(f"{title} input"), List(f"{title} output"), self._width
        return _Half(
            title,
            output,
            _normalising(source, normal, width),
            self._dense(f"{title} widening", (normal, width), wide),
            inner,
            self._dense(f"{title} narrowing", worked, (output, width)),
            _residual(title, source, output, width),
        )

    def _dense(self, name: str, source: tuple[List, int], target: tuple[List, int]) -> Layer:
        sizes, count = self.sizes, len(self._numbers)
        binding, stack = (
            between(source[0], target[0]),
            (count, _LATER_LAYERS) if count > 1 else None,
        )
        dense = Dense(name, source[1], target[1], binding, False, run=sizes.run, stack=stack)
        return dense_layer(dense, sizes.usual_positions, sizes.positions, spread=self._spread)


@cache
def _normalising_blocks() -> VectorBlocks:
    """Each reading of the formula is a new definition, which would be compiled afresh."""
    return compiled_vector(lookup.vector_function("normalise(v[]) = rmsnorm(v)"), is_stock=True)


def _normalising(source: List, target: List, width: int) -> Layer:
    """RMS normalisation with no gain. It takes little of the time, so its loops stay short."""
    blocks = _normalising_blocks()
    forward = signature(f"normalise {source.name}")
    backward = signature(f"normalise {source.name} backward")
    row = Row(width, Slice(source, _FIRST), Slice(gradient_of(target), _FIRST), unroll=False)

    def fill(items: List, statements: Callable[[Row, Take], Stack]) -> Statements:
        one_row = statements(row, lambda value, _: items.add(value))
        return [items.clear(), repeat(TOKENS.length(), _FIRST.set(items.length()), one_row)]

    about = "Scales each position's vector so that the mean of its squares is 1."
    scripts = [
        define(forward, fill(target, blocks.forward), comment=about),
        define(backward, fill(gradient_of(source), blocks.backward)),
    ]
    return Layer(forward, backward, scripts, widths={target: width, gradient_of(source): width})


def _residual(title: str, source: List, output: List, width: int) -> Layer:
    forward = signature(f"add what came into {title}")
    backward = signature(f"add what came into {title} backward")

    def add(target: List, more: List) -> Statements:
        return each_item(
            target.length(), width, lambda at: target.replace(at, target.item(at) + more.item(at))
        )

    scripts = [
        define(forward, add(output, source)),
        define(backward, add(gradient_of(source), gradient_of(output))),
    ]
    return Layer(forward, backward, scripts)


def _aside(items: List) -> List:
    return List(f"{items.name} of earlier layers")

"""The transformer: from tokens to the loss, and from the loss to every weight's gradient."""

from scratchgen.compiler.blocks import Blocks
from scratchgen.networks.gpt import softmax
from scratchgen.networks.gpt.attention import Attention
from scratchgen.networks.gpt.layers import FeedForward, HalfLayer
from scratchgen.networks.gpt.matrices import Projection
from scratchgen.networks.gpt.settings import GptSettings
from scratchgen.networks.gpt.softmax import CHOICE, SCORES, SOFTMAX
from scratchgen.networks.gpt.table import (
    ADD_ROW,
    CLEAR,
    LOAD,
    NORMALISE,
    NORMALISE_BACKWARD,
    POSITION,
    ROW,
    STORE,
    TOKENS,
    WEIGHT_ROWS,
    Table,
    each_position,
)
from scratchgen.scratch.builder import argument, define, repeat, signature
from scratchgen.scratch.tree import List, Script, Variable

TARGETS = List("next tokens")
LINE_LOSS = Variable("line loss")

FORWARD, BACKWARD = signature("forward pass"), signature("backward pass")
MEASURE = signature("cross-entropy loss")
CHANCES = signature("chances after position %s temperature %s", "position", "temperature")
_EMBED, _EMBED_BACKWARD = signature("embed the tokens"), signature("embed the tokens backward")


class Model:
    def __init__(self, settings: GptSettings, blocks: Blocks, tokens: int, positions: int) -> None:
        table = self.table = Table(settings.width, positions)
        self.tokens = tokens
        self._token_rows = table.weights("token embeddings", tokens)
        self._position_rows = table.weights("position embeddings", positions)
        self._embedded = table.working("embedded")
        self._first = vectors = table.working("embedded and normalised")
        self._gradient = table.working("gradient")
        self._inner_gradient = table.working("inner gradient")
        self._halves: list[HalfLayer] = []
        for layer in (f"layer {n}" for n in range(1, settings.layers + 1)):
            for inner in Attention(table, layer, settings.heads), FeedForward(table, layer, blocks):
                self._halves.append(HalfLayer(table, layer, inner, vectors))
                vectors = self._halves[-1].output
        self._last = vectors
        self.scores = Projection(table, "letter scores", tokens)  # the last rows of weights
        # The most items that a line puts in each of the lists outside the table.
        sizes = [
            projection.values.size
            for half in self._halves
            for projection in (half.inner.widening, half.inner.narrowing)
        ]
        self.list_lengths = [
            *(size * positions for size in [*sizes, tokens] * 2),
            *[4 * settings.width * positions] * (settings.layers * len(blocks.activation.draws)),
            *[settings.heads * positions * (positions + 1) // 2] * settings.layers,
        ]

    def scripts(self) -> list[Script]:
        """From the whole down to the details, in the order that a learner would read them."""
        halves, gradients = self._halves, (self._gradient, self._inner_gradient)
        return [
            define(
                FORWARD,
                _EMBED(),
                (half.forward() for half in halves),
                self.scores.widen(self._last),
                comment="At each position, scores every letter by how likely it is to come next.",
            ),
            define(
                BACKWARD,
                self.scores.widen_backward(self._last, self._gradient),
                (half.backward() for half in reversed(halves)),
                _EMBED_BACKWARD(),
                comment="The forward pass in reverse. It finds each weight's gradient: how much "
                "the loss would rise if that weight did.",
            ),
            *(script for half in halves for script in half.scripts(*gradients)),
            *self._embedding(),
            *self._loss(),
            softmax.script(),
            *(script for half in halves for script in half.inner.scripts()),
            *(script for half in halves for script in half.product_scripts()),
            *self.scores.widening_scripts(),
            *self.table.scripts(),
        ]

    def _embedding(self) -> list[Script]:
        rows = (self._token_rows + TOKENS.item(POSITION), self._position_rows + POSITION)
        return [
            define(
                _EMBED,
                each_position(LOAD(rows[0]), ADD_ROW(1, rows[1]), STORE(self._embedded + POSITION)),
                NORMALISE(self._embedded, self._first),
                comment="Each position starts as the sum of two vectors that are learnt: one for "
                "its letter, and one for its place in the line.",
            ),
            define(
                _EMBED_BACKWARD,
                NORMALISE_BACKWARD(self._embedded, self._gradient, self._gradient, 0),
                CLEAR(),
                ROW.set(WEIGHT_ROWS + self._token_rows),
                repeat(self.tokens + self.table.positions, ROW.change(1), STORE(ROW)),
                each_position(
                    LOAD(self._gradient + POSITION),
                    STORE(WEIGHT_ROWS + rows[1]),
                    ADD_ROW(1, WEIGHT_ROWS + rows[0]),
                    STORE(WEIGHT_ROWS + rows[0]),
                ),
                comment="A weight's gradient is kept 'weight rows' further down the table.",
            ),
        ]

    def _loss(self) -> list[Script]:
        scores, gradient = self.scores.values.items, self.scores.gradient.items
        target, count = TARGETS.item(POSITION), TOKENS.length()
        score = scores.item((argument("position") - 1) * self.tokens + SCORES.length() + 1)
        return [
            define(
                MEASURE,
                LINE_LOSS.set(0),
                gradient.clear(),
                each_position(
                    CHANCES(POSITION, 1),
                    LINE_LOSS.change(softmax.surprise(target) / count),
                    softmax.each_choice(
                        gradient.add((softmax.chance(CHOICE) - CHOICE.equals(target)) / count)
                    ),
                ),
                comment="The loss is how surprised the model is by each true next letter, on "
                "average. A score's gradient is its chance, less 1 for the true letter.",
            ),
            define(
                CHANCES,
                SCORES.clear(),
                repeat(self.tokens, SCORES.add(score / argument("temperature"))),
                SOFTMAX(),
            ),
        ]

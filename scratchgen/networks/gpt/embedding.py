"""From tokens to vectors."""

from scratchgen.compiler.dense import gradient_of
from scratchgen.networks.gpt.current_line import POSITION, TOKENS, each_item, each_position
from scratchgen.networks.layers import Layer
from scratchgen.networks.optimiser import Weights
from scratchgen.scratch.builder import define, signature
from scratchgen.scratch.tree import Expression, List, Literal, Statements, Variable

EMBEDDED = List("embedded")

_TOKEN_ROWS, _POSITION_ROWS = List("token embeddings"), List("position embeddings")
_SHIFT = Variable("token shift")  # from an item of a position's row to that of its token's


def embedding_layer(tokens: int, positions: int, width: int, spread: float) -> Layer:
    forward, backward = signature("embed the tokens"), signature("embed the tokens backward")
    counts = {_TOKEN_ROWS: tokens * width, _POSITION_ROWS: positions * width}
    learnt = [Weights(rows, gradient_of(rows), n, spread=spread) for rows, n in counts.items()]

    def embed(at: Expression) -> Statements:
        return EMBEDDED.add(_TOKEN_ROWS.item(at + _SHIFT) + _POSITION_ROWS.item(at))

    def pass_back(at: Expression) -> Statements:
        given, of_tokens = gradient_of(EMBEDDED).item(at), gradient_of(_TOKEN_ROWS)
        return [
            gradient_of(_POSITION_ROWS).replace(at, given),
            of_tokens.replace(at + _SHIFT, of_tokens.item(at + _SHIFT) + given),
        ]

    def zeros(items: List, count: int) -> Statements:
        return [items.clear(), each_item(Literal(count), width, lambda _: items.add(0))]

    row, shift = (POSITION - 1) * width + 1, _SHIFT.set((TOKENS.item(POSITION) - POSITION) * width)
    scripts = [
        define(
            forward,
            EMBEDDED.clear(),
            each_position(shift, each_item(Literal(width), width, embed, row)),
            comment="Each position starts as the sum of two vectors that are learnt: one for its "
            "letter, and one for its place in the line.",
        ),
        define(
            backward,
            (zeros(gradient_of(rows), count) for rows, count in counts.items()),
            each_position(shift, each_item(Literal(width), width, pass_back, row)),
        ),
    ]
    return Layer(forward, backward, scripts, learnt, {EMBEDDED: width})

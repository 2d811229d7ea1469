"""From scores to chances, and to the loss."""

from scratchgen.compiler.dense import gradient_of
from scratchgen.networks.layers import Layer
from scratchgen.scratch.builder import define, if_, mathop, repeat, signature
from scratchgen.scratch.tree import List, Variable

BATCH_LOSS = Variable("cross_entropy result")
_AT, _BEST, _SUM = (Variable(f"softmax {word}") for word in ("item", "best", "sum"))


def softmax_layer(scores: List, chances: List, size: int) -> Layer:
    block, score = signature("softmax forward"), scores.item(_AT)
    first = _AT.set(chances.length())
    each_row = [
        _BEST.set(scores.item(chances.length() + 1)),
        first,
        repeat(size, _AT.change(1), if_(score > _BEST, _BEST.set(score))),
        _SUM.set(0),
        first,
        repeat(size, _AT.change(1), _SUM.change(mathop("e ^", score - _BEST))),
        repeat(size, chances.add(mathop("e ^", scores.item(chances.length() + 1) - _BEST) / _SUM)),
    ]
    script = define(block, chances.clear(), repeat(scores.length() / size, each_row))
    return Layer(block, block, [script], widths=[size])


def loss_layer(scores: List, chances: List, targets: List, size: int) -> Layer:
    forward, backward = signature("cross_entropy forward"), signature("cross_entropy backward")
    gradient, rows = gradient_of(scores), targets.length()
    right = (_AT - 1) * size + targets.item(_AT)
    scripts = [
        define(
            forward,
            signature("softmax forward")(),
            BATCH_LOSS.set(0),
            _AT.set(0),
            repeat(
                rows,
                _AT.change(1),
                BATCH_LOSS.change(mathop("ln", chances.item(right)) / (0 - rows)),
            ),
        ),
        define(
            backward,
            gradient.clear(),
            repeat(chances.length(), gradient.add(chances.item(gradient.length() + 1) / rows)),
            _AT.set(0),
            repeat(rows, _AT.change(1), gradient.replace(right, gradient.item(right) - 1 / rows)),
        ),
    ]
    return Layer(forward, backward, scripts, widths=[size])

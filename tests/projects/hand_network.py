"""A neural network as people build one by hand, to test and to time things on.

Everything is on the Stage. Loops are plain `repeat`s with index variables that all blocks share,
each neuron has its own list of weights, samples are parsed letter by letter from long lines and
kept as text, and a pen sprite is told to draw after each sample. It has a ReLU layer and a sigmoid
layer, and learns by ordinary gradient descent which part of its input is brightest.

After the green flag, `loss` is the last epoch's mean loss, `losses` holds each epoch's, and
`epoch` counts those that are finished.
"""

import random

from scratchgen.scratch.builder import (
    broadcast,
    define,
    if_,
    if_else,
    join,
    mathop,
    repeat,
    signature,
    when_flag_clicked,
    when_received,
)
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.sb3.archive import Archive
from scratchgen.scratch.tree import List, Script, Statements, Variable, block

i, total, token, line = map(Variable, ("i", "total", "token", "line"))
sample, label, epoch, loss = map(Variable, ("sample", "label", "epoch", "loss"))
rate, loss_sum, step = map(Variable, ("learning rate", "loss sum", "step"))
data, labels, pixels, losses = map(List, ("data", "labels", "pixels", "losses"))
dot1, act1, dot2, act2 = map(List, ("dot1", "act1", "dot2", "act2"))
d_dot1, d_act1, d_dot2, d_act2 = map(List, ("d dot1", "d act1", "d dot2", "d act2"))


def hand_network(
    *,
    inputs: int = 12,
    hidden: int = 4,
    outputs: int = 2,
    samples: int = 8,
    epochs: int = 3,
    seed: int = 0,
    warp: bool = True,
) -> Archive:
    """The weights are in the file, so any player gives the same numbers."""
    draw = random.Random(seed)
    first = [List(f"w1 {n + 1}") for n in range(hidden)]
    second = [List(f"w2 {n + 1}") for n in range(outputs)]
    answers = [n % outputs for n in range(samples)]
    lists = {
        "data": [_line(draw, inputs, answer, outputs) for answer in answers],
        "labels": [str(answer + 1) for answer in answers],
        "losses": [],
    }
    for neurons, width in ((first, inputs), (second, hidden)):
        for neuron in neurons:
            lists[neuron.name] = [abs(draw.gauss(0, 0.1))]  # the bias comes last
            lists[neuron.name][:0] = [draw.gauss(0, width**-0.5) for _ in range(width)]
    stage = Sprite("Stage", _scripts(first, second, epochs, warp), {"loss": 0}, lists)
    plot = when_received("draw", block("motion_gotoxy", sample, loss), block("pen_penDown"))
    return new_project(Sprite("Pen", [plot]), stage=stage)


def _line(draw: random.Random, inputs: int, answer: int, outputs: int) -> str:
    bright = [place * outputs // inputs == answer for place in range(inputs)]
    return "".join(f"{draw.uniform(0, 0.4) + 0.6 * each:.2f}," for each in bright)


def _each(items: List, *body: Statements) -> Statements:
    return i.set("1"), repeat(items.length(), body, i.change("1"))


def _layer(neurons: list[List], source: List, result: List) -> Statements:
    return result.clear(), [
        (
            total.set(weights.item(weights.length())),
            _each(source, total.change(weights.item(i) * source.item(i))),
            result.add(total),
        )
        for weights in neurons
    ]


def _descend(neurons: list[List], source: List, gradient: List) -> Statements:
    return [
        (
            step.set(rate * gradient.item(str(n))),
            _each(source, weights.replace(i, weights.item(i) - step * source.item(i))),
            weights.replace(i, weights.item(i) - step),
        )
        for n, weights in enumerate(neurons, 1)
    ]


def _scripts(first: list[List], second: list[List], epochs: int, warp: bool) -> list[Script]:
    letter = block("operator_letter_of", i, line)
    bodies: dict[str, Statements] = {
        "read sample": (
            line.set(data.item(sample)),
            label.set(labels.item(sample)),
            pixels.clear(),
            token.set(""),
            i.set("1"),
            repeat(
                block("operator_length", line),
                if_else(
                    letter.equals(","),
                    (pixels.add(token), token.set("")),
                    token.set(join(token, letter)),
                ),
                i.change("1"),
            ),
        ),
        "layer 1": _layer(first, pixels, dot1),
        "relu": (
            act1.clear(),
            _each(dot1, if_else(dot1.item(i) > "0", act1.add(dot1.item(i)), act1.add("0"))),
        ),
        "layer 2": _layer(second, act1, dot2),
        "sigmoid": (
            act2.clear(),
            _each(dot2, act2.add("1" / ("1" + mathop("e ^", "0" - dot2.item(i))))),
        ),
        "measure error": (
            d_act2.clear(),
            _each(
                act2,
                total.set(act2.item(i)),
                if_(i.equals(label), total.change("-1")),
                d_act2.add(total * "2"),
                loss_sum.change(total * total),
            ),
        ),
        "sigmoid backward": (
            d_dot2.clear(),
            _each(act2, d_dot2.add(d_act2.item(i) * (act2.item(i) * ("1" - act2.item(i))))),
        ),
        "layer 2 backward": (
            d_act1.clear(),
            _each(
                act1,
                total.set("0"),
                [total.change(w.item(i) * d_dot2.item(str(n))) for n, w in enumerate(second, 1)],
                d_act1.add(total),
            ),
        ),
        "relu backward": (
            d_dot1.clear(),
            _each(dot1, if_else(dot1.item(i) > "0", d_dot1.add(d_act1.item(i)), d_dot1.add("0"))),
        ),
        "update weights": (_descend(second, act1, d_dot2), _descend(first, pixels, d_dot1)),
    }
    blocks = {signature(name, warp=warp): body for name, body in bodies.items()}
    train = when_flag_clicked(
        rate.set("0.3"),
        epoch.set("0"),
        losses.clear(),
        repeat(
            str(epochs),
            loss_sum.set("0"),
            sample.set("0"),
            repeat(
                data.length(), sample.change("1"), [each() for each in blocks], broadcast("draw")
            ),
            loss.set(loss_sum / data.length()),
            losses.add(loss),
            epoch.change("1"),
        ),
    )
    return [train, *(define(each, body) for each, body in blocks.items())]

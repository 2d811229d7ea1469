"""Writes network.sb3: a small neural network, built as one would by hand, that learns XOR.

It has two inputs, eight hidden neurons with ReLU, and one output with a sigmoid.
"""

from pathlib import Path

from scratchgen.scratch.builder import define, if_else, mathop, repeat, signature, when_flag_clicked
from scratchgen.scratch.project import Monitor, Sprite, new_project
from scratchgen.scratch.tree import List, Variable, block

HIDDEN, EPOCHS, RATE = 8, 300, 0.2

i, row, epoch, loss = map(Variable, ("i", "row", "epoch", "loss"))
a, b, total, guess, error = map(Variable, ("a", "b", "total", "guess", "error"))
sums, outputs = List("sums"), List("outputs")
output_gradients, sum_gradients = List("output gradients"), List("sum gradients")
from_a, from_b, biases, onward = weights = [
    List(name) for name in ("weights from a", "weights from b", "biases", "weights to guess")
]


def each_neuron(*body):
    return i.set(1), repeat(HIDDEN, body, i.change(1))


def nudge(items, slope):
    return items.replace(i, items.item(i) - RATE * slope)


def network():
    answer = (a + b) % 2
    start = signature("pick weights")
    pick = [
        (each.clear(), repeat(HIDDEN, each.add(block("operator_random", -1, "1.0"))))
        for each in weights
    ]
    steps = {
        "hidden layer": (
            sums.clear(),
            each_neuron(sums.add(from_a.item(i) * a + from_b.item(i) * b + biases.item(i))),
        ),
        "activate": (
            outputs.clear(),
            each_neuron(if_else(sums.item(i) > 0, outputs.add(sums.item(i)), outputs.add(0))),
        ),
        "output layer": (
            total.set(0),
            each_neuron(total.change(onward.item(i) * outputs.item(i))),
            guess.set(1 / (1 + mathop("e ^", 0 - total))),
            error.set(guess - answer),
            loss.change(error * error),
        ),
        "output layer backward": (
            output_gradients.clear(),
            each_neuron(output_gradients.add(error * onward.item(i))),
        ),
        "activate backward": (
            sum_gradients.clear(),
            each_neuron(
                if_else(
                    outputs.item(i) > 0,
                    sum_gradients.add(output_gradients.item(i)),
                    sum_gradients.add(0),
                )
            ),
        ),
        "learn": each_neuron(
            nudge(onward, error * outputs.item(i)),
            nudge(from_a, sum_gradients.item(i) * a),
            nudge(from_b, sum_gradients.item(i) * b),
            nudge(biases, sum_gradients.item(i)),
        ),
    }
    next_row = a.set(row % 2), b.set(mathop("floor", row / 2)), row.change(1)
    one_epoch = signature("train on all four rows")
    scripts = [
        when_flag_clicked(start(), epoch.set(0), repeat(EPOCHS, one_epoch(), epoch.change(1))),
        define(
            one_epoch,
            loss.set(0),
            row.set(0),
            repeat(4, next_row, [signature(name)() for name in steps]),
        ),
        *(define(signature(name), body) for name, body in steps.items()),
        define(start, pick),
    ]
    monitors = [Monitor(epoch, 10, 10), Monitor(loss, 10, 40)]
    return new_project(Sprite("Network", scripts, monitors=monitors))


if __name__ == "__main__":
    Path(__file__).with_name("network.sb3").write_bytes(network().to_bytes())

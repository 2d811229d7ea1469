"""Small networks as textbooks and tutorials lay them out. Each learns XOR, with its loss in `loss`.

The green flag takes `steps` steps at `rate`, the first of them on the inputs 1 and 0.5.
"""

import random

from scratchgen.scratch import builder as b
from scratchgen.scratch.builder import argument, if_, mathop, repeat
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import List, Variable

i, j, t, r, layer = map(Variable, ("i", "j", "t", "r", "layer"))
x1, x2, row, loss, rate, error = map(Variable, ("x1", "x2", "row", "loss", "rate", "error"))
w, a, d = map(List, "wad")
v = argument("v")
SIGMOID, SLOPE = b.signature("sigmoid %s", "v"), b.signature("slope %s", "v")
WEIGHTS = [random.Random(n).uniform(-0.8, 1.2) for n in range(12)]


def _sigmoid(x):
    return 1 / (1 + mathop("e ^", 0 - x))


def _each(count, *body, index=i):
    return index.set(1), repeat(count, body, index.change(1))


def _project(*step, scripts=(), variables=(), **lists):
    sample = x1.set(1 - row % 2), x2.set(0.5 - mathop("floor", row / 2) % 2)
    train = b.when_flag_clicked(row.set(0), repeat(Variable("steps"), sample, step, row.change(1)))
    settings = {"rate": 0.3, "steps": 12, **dict(variables)}
    return new_project(Sprite("Net", [train, *scripts], settings, {"w": WEIGHTS, **lists}))


def _blocks():
    return b.define(SIGMOID, r.set(_sigmoid(v))), b.define(SLOPE, r.set(v * (1 - v)))


def one_loop_for_all_layers(*, inline=False):
    """Three layers of two, all sigmoid, in flat lists. `a` starts with the inputs."""
    here, weight = layer * 2 + i, (layer - 1) * 4 + (i - 1) * 2 + j
    below, y = (layer - 1) * 2 + j, a.item(here)
    bend = a.replace(here, _sigmoid(t)) if inline else (SIGMOID(t), a.replace(here, r))
    slope = t.set(d.item(here) * y * (1 - y)) if inline else (SLOPE(y), t.set(d.item(here) * r))
    add_up = t.set(0), _each(2, t.change(w.item(weight) * a.item(below)), index=j)
    pass_back = d.replace(below, d.item(below) + t * w.item(weight))
    descend = w.replace(weight, w.item(weight) - rate * t * a.item(below))
    return _project(
        (a.replace(1, x1), a.replace(2, x2), _each(3, _each(2, add_up, bend), index=layer)),
        (d.clear(), repeat(8, d.add(0)), error.set(a.item(7) - row % 2)),
        (loss.set(error * error / 2), d.replace(7, error), layer.set(3)),
        repeat(3, _each(2, slope, _each(2, pass_back, descend, index=j)), layer.change(-1)),
        scripts=() if inline else _blocks(),
        a=[0] * 8,
    )


def chain_rule_written_out():
    """Each update is one long product, with the slopes of two layers in it."""
    h1, h2, y = map(Variable, ("h1", "h2", "y"))
    ws = [w.item(n) for n in range(1, 7)]

    def descend(n, *factors):
        change = rate * error * y * (1 - y)
        for each in factors:
            change *= each
        return w.replace(n, w.item(n) - change)

    return _project(
        (h1.set(_sigmoid(ws[0] * x1 + ws[1] * x2)), h2.set(_sigmoid(ws[2] * x1 + ws[3] * x2))),
        (y.set(_sigmoid(ws[4] * h1 + ws[5] * h2)), error.set(y - row % 2)),
        loss.set(error * error / 2),
        [descend(n + 1, ws[4], h1, 1 - h1, x) for n, x in enumerate((x1, x2))],
        [descend(n + 3, ws[5], h2, 1 - h2, x) for n, x in enumerate((x1, x2))],
        (descend(5, h1), descend(6, h2)),
    )


def relu_that_is_never_stored():
    """Only live neurons add to the output, and only they learn."""
    z, out = a.item(i), w.item(i + 4)
    add_up = a.replace(i, w.item(2 * i - 1) * x1 + w.item(2 * i) * x2)
    learn = [
        w.replace(n, w.item(n) - rate * error * out * x) for n, x in ((2 * i - 1, x1), (2 * i, x2))
    ]
    return _project(
        (t.set(0), _each(2, add_up, if_(z > 0, t.change(out * z)))),
        (error.set(_sigmoid(t) - row % 2), loss.set(error * error / 2)),
        error.set(error * _sigmoid(t) * (1 - _sigmoid(t))),
        _each(2, if_(z > 0, learn, w.replace(i + 4, out - rate * error * z))),
        a=[0] * 2,
    )


def expected_loss(hidden, layers):
    """At the first step."""
    values, weights = [1, 0.5], iter(WEIGHTS)
    for n in range(layers):
        sums = [sum(next(weights) * x for x in values) for _ in range(2)]
        values = [*map(hidden, sums)] if n < layers - 1 else sums
    return (1 / (1 + 2.718281828459045 ** -values[0])) ** 2 / 2

"""A 3-3-3-3 network that is right, with one unusual thing in each subclass.

Each can be built with tanh or with softplus in its hidden layers, so that one is the reference for
a swap of the other. The green flag trains it, and its weights end up in the lists `w1` to `w3`.
"""

import random

from scratchgen.scratch import builder as b
from scratchgen.scratch.builder import if_, mathop, repeat
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import List, Variable

i, j, t, r, g, n, loss = map(Variable, (*"ijtrgn", "loss"))
data, targets, v = List("data"), List("targets"), b.argument("v")
LAYERS, RATE = (1, 2, 3), 0.3
z, a, d, e, m = ([List(f"{letter}{layer}") for layer in range(4)] for letter in "zadem")


def sigmoid(x):
    return 1 / (1 + mathop("e ^", 0 - x))


def tanh(x):
    return 2 * sigmoid(2 * x) - 1


FUNCTIONS = {
    "tanh": (tanh, lambda _, y: 1 - y * y),
    "softplus": (lambda x: mathop("ln", 1 + mathop("e ^", x)), lambda x, _: sigmoid(x)),
}


def each(*body, index=i, count=3):
    return index.set(1), repeat(count, body, index.change(1))


class Net:
    scale = 1  # of each sum, before its bias

    def __init__(self, name="tanh"):
        self.name, (self.function, self.slope) = name, FUNCTIONS[name]
        self.draw, self.scripts = random.Random(3), {}

    def block(self, name, *body, arguments=()):
        made = b.signature(name + " %s" * len(arguments), *arguments)
        self.scripts[name] = b.define(made, body)
        return made

    def bend(self, x):
        return self.block("bend", r.set(self.function(v)), arguments=["v"])(x)

    def weights(self, layer):
        return List(f"w{layer}")

    def read(self):
        return each(a[0].replace(i, data.item(n * 3 + i)))

    def forward(self, layer):
        w, x = self.weights(layer), z[layer].item(i)
        total = t.set(0), each(t.change(w.item(i * 4 - 4 + j) * a[layer - 1].item(j)), index=j)
        store = z[layer].replace(i, (t if self.scale == 1 else t * self.scale) + w.item(i * 4))
        bend = self.bend(x) if layer < 3 else r.set(sigmoid(x))
        return each(total, store, bend, a[layer].replace(i, r))

    def backward(self, layer):
        x, y, w = z[layer].item(i), a[layer].item(i), self.weights(layer)
        miss = t.set(y - targets.item(n * 3 + i)), loss.change(t * t), t.set(t * y * (1 - y))
        own = miss if layer == 3 else t.set(e[layer].item(i) * self.slope(x, y))
        back = t.set(0), each(t.change(w.item(j * 4 - 4 + i) * d[layer].item(j)), index=j)
        return (
            each(own, self.limit(), d[layer].replace(i, t)),
            each(back, e[layer - 1].replace(i, t * self.scale)) if layer > 1 else (),
        )

    def limit(self):
        return ()

    def update(self, layer):
        w, own = self.weights(layer), d[layer].item(i)
        share = g.set(own * a[layer - 1].item(j) * self.scale)
        weights = each(share, self.descend(w, m[layer], i * 4 - 4 + j), index=j)
        return each(weights, g.set(own), self.descend(w, m[layer], i * 4))

    def descend(self, w, memory, at):
        return w.replace(at, w.item(at) - RATE * g)

    def step(self):
        return [*map(self.forward, LAYERS), *map(self.backward, LAYERS[::-1])], [
            *map(self.update, LAYERS)
        ]

    def first_weights(self):
        return [self.draw.uniform(-0.7, 1) for _ in range(12)]

    def sprites(self):
        return []

    def project(self):
        train = b.when_flag_clicked(
            repeat(6, n.set((n + 1) % 4), loss.set(0), self.read(), self.step())
        )
        lists = {each.name: [0] * 3 for each in (*z, *a, *d, *e)}
        lists |= {each.name: [0] * 12 for each in m} | {"h": [0.3, -0.4, 0.5]}
        lists |= {f"w{layer}": self.first_weights() for layer in LAYERS}
        lists |= {"data": self.first_weights(), "targets": [1, 0, 0, 0] * 3}
        shared = dict.fromkeys((*"ijtrgn", "loss"), 0)
        stage = Sprite("Stage", [train, *self.scripts.values()], shared, lists)
        return new_project(*self.sprites(), stage=stage)


class ScalesItsSums(Net):
    scale = 0.5


class TwinSprites(Net):
    """A sprite for each layer, and each calls its own list of weights by the same name."""

    def weights(self, layer):
        return List("mine")

    def step(self):
        messages = [*(f"f{k}" for k in LAYERS), *(f"b{k}" for k in LAYERS[::-1]), "update"]
        return [b.broadcast(each, wait=True) for each in messages]

    def sprites(self):
        for layer in LAYERS:
            self.scripts = {}
            show = each(List(f"w{layer}").replace(i, List("mine").item(i)), count=12)
            scripts = [
                b.when_received(f"f{layer}", self.forward(layer)),
                b.when_received(f"b{layer}", self.backward(layer)),
                b.when_received("update", self.block("learn", self.update(layer), show)()),
                *self.scripts.values(),
            ]
            yield Sprite(f"Layer {layer}", scripts, lists={"mine": self.first_weights()})


class SecondOutput(Net):
    """One more output reads the first hidden layer. Its error is in no variable for the loss."""

    def backward(self, layer):
        h, y, own = List("h"), Variable("y"), Variable("own")
        head = (
            (t.set(0), each(t.change(h.item(i) * a[1].item(i))), y.set(sigmoid(t))),
            own.set((y - targets.item(n + 1)) * y * (1 - y)),
            each(e[1].replace(i, e[1].item(i) + own * h.item(i))),
            each(h.replace(i, h.item(i) - RATE * own * a[1].item(i))),
        )
        return head if layer == 1 else (), super().backward(layer)


class SquashesItsInputs(Net):
    """With tanh, and by the activation's own block if that computes it."""

    def read(self):
        x = data.item(n * 3 + i)
        return each(self.bend(x) if self.name == "tanh" else r.set(tanh(x)), a[0].replace(i, r))


class KeepsTheLastGradient(Net):
    def descend(self, w, memory, at):
        return w.replace(at, w.item(at) - RATE * g - 0.1 * memory.item(at)), memory.replace(at, g)


class LittleMomentum(Net):
    def descend(self, w, memory, at):
        change = memory.replace(at, 0.2 * memory.item(at) - RATE * g)
        return change, w.replace(at, w.item(at) + memory.item(at))


class DecaysBySign(Net):
    def descend(self, w, memory, at):
        sign = w.item(at) / mathop("abs", w.item(at))
        return w.replace(at, w.item(at) - RATE * (g + 0.001 * sign))


class ClipsEachNeuronsGradient(Net):
    def limit(self):
        return if_(t > 0.1, t.set(0.1)), if_(t < -0.1, t.set(-0.1))


class NudgesBySign(Net):
    def descend(self, w, memory, at):
        return [if_(g * way > 0, w.replace(at, w.item(at) - 0.01 * way)) for way in (1, -1)]


class MeasuresItsGradients(Net):
    """It nudges a weight, and sees how the loss changes."""

    def step(self):
        k, before, w = Variable("k"), Variable("before"), List("w3")
        miss = t.set(a[3].item(i) - targets.item(n * 3 + i)), loss.change(t * t)
        cost = self.block("cost", [*map(self.forward, LAYERS)], loss.set(0), each(miss))()
        trial = cost, before.set(loss), w.replace(k, w.item(k) + 1e-4), cost
        learn = w.replace(k, w.item(k) - 1e-4 - RATE * (loss - before) / 1e-4)
        return each(trial, learn, index=k, count=4)

"""A network whose layers each build their activation and its slope in a style drawn at random.

The green flag trains it on one sample at `rate`, and leaves that sample's loss in `loss`. Without
`steps` set to 1 it goes through several. `expected_loss` is the same network in Python.
"""

import math
import random

from scratchgen.scratch import builder as b
from scratchgen.scratch.builder import argument, if_, if_else, mathop, repeat
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import List, Variable

i, j, t, u, r, g = map(Variable, "ijturg")
rate, loss, sample = map(Variable, ("rate", "loss", "sample"))
data, v = List("data"), argument("v")
SIZES, SAMPLES = (2, 3, 2, 2), 4


def _sigmoid(x):
    return 1 / (1 + mathop("e ^", 0 - x))


def _choice(condition, put, above, below):
    return if_else(condition, put(above), put(below))


# Each way to compute a function of x, given how to store a result.
VALUES = {
    "relu": [
        lambda x, put: _choice(x > 0, put, x, 0),
        lambda x, put: _choice(x < 0, put, 0, x),
        lambda x, put: put(x * (x > 0)),
        lambda x, put: put((x + mathop("abs", x)) / 2),
        lambda x, put: (u.set(x), if_(u < 0, u.set(0)), put(u)),
        lambda x, put: (u.set(0), if_(x > 0, u.set(x)), put(u)),
    ],
    "leaky": [
        lambda x, put: _choice(x > 0, put, x, x * 0.1),
        lambda x, put: (u.set(x), if_(u < 0, u.set(u / 10)), put(u)),
        lambda x, put: put(0.55 * x + 0.45 * mathop("abs", x)),
    ],
    "sigmoid": [
        lambda x, put: put(_sigmoid(x)),
        lambda x, put: (u.set(mathop("e ^", x)), put(u / (u + 1))),
        lambda x, put: (u.set(-1 * x), u.set(mathop("e ^", u)), u.change(1), put(1 / u)),
    ],
    "tanh": [
        lambda x, put: put(2 * _sigmoid(2 * x) - 1),
        lambda x, put: (u.set(mathop("e ^", 2 * x)), put((u - 1) / (u + 1))),
    ],
    "elu": [lambda x, put: _choice(x > 0, put, x, mathop("e ^", x) - 1)],
}
# Each way to multiply d by its slope, given the input and the output.
SLOPES = {
    "relu": [
        lambda x, y, d, put: _choice(x > 0, put, d, 0),
        lambda x, y, d, put: _choice(y.equals(0), put, 0, d),
        lambda x, y, d, put: put(d * (y > 0)),
        lambda x, y, d, put: put((x > 0) * d),
        lambda x, y, d, put: (u.set(d), if_(~(y > 0), u.set(0)), put(u)),
        lambda x, y, d, put: (_choice(y > 0, u.set, 1, 0), _choice(u.equals(1), put, d, 0)),
    ],
    "leaky": [
        lambda x, y, d, put: _choice(y > 0, put, d, d * 0.1),
        lambda x, y, d, put: (_choice(x < 0, u.set, 0.1, 1), put(u * d)),
        lambda x, y, d, put: (u.set(d), if_(y < 0, u.set(u / 10)), put(u)),
        lambda x, y, d, put: put(d * (0.1 + 0.9 * (y > 0))),
    ],
    "sigmoid": [
        lambda x, y, d, put: put(d * y * (1 - y)),
        lambda x, y, d, put: put((y - y * y) * d),
        lambda x, y, d, put: (u.set(d * y), put(u * (1 - y))),
        lambda x, y, d, put: (u.set(_sigmoid(x)), put(u * d * (1 - u))),
    ],
    "tanh": [
        lambda x, y, d, put: put(d * (1 - y * y)),
        lambda x, y, d, put: put((1 - y) * d * (1 + y)),
        lambda x, y, d, put: put(d - d * y * y),
    ],
    "elu": [
        lambda x, y, d, put: _choice(x > 0, put, d, d * mathop("e ^", x)),
        lambda x, y, d, put: _choice(y > 0, put, d, d * (y + 1)),
    ],
}


def _each(count, *body, index=i):
    return index.set(1), repeat(count, body, index.change(1))


class Mixture:
    def __init__(self, seed):
        self._draw = draw = random.Random(seed)
        self.in_variables = draw.random() < 0.4
        self._scripts = {}
        usual = draw.choice(list(VALUES))
        self._functions = {n: usual if draw.random() < 0.8 else "tanh" for n in (1, 2)}
        self._functions[3] = "sigmoid"
        self._shares = draw.random() < 0.5  # one block for all the layers that have a function
        self.data = [round(draw.uniform(-1, 2), 2) for _ in range(SAMPLES * SIZES[0])]
        # Each neuron's weights, and then its bias.
        self.weights = {
            n: [draw.uniform(-0.7, 1) for _ in range(SIZES[n] * (SIZES[n - 1] + 1))]
            for n in (1, 2, 3)
        }

    def expected_loss(self, hidden):
        values = self.data[: SIZES[0]]
        for n, weights in self.weights.items():
            rows = zip(*[iter(weights)] * (SIZES[n - 1] + 1), strict=True)
            sums = [
                math.fsum(w * x for w, x in zip(row, [*values, 1], strict=True)) for row in rows
            ]
            values = [hidden(x) if n < 3 else 1 / (1 + math.exp(-x)) for x in sums]
        return (values[0] - 1) ** 2 + values[1] ** 2

    def project(self):
        step = [self._over(0, lambda k: self._put("a", 0, k, data.item(sample * SIZES[0] + k)))]
        step += [self._maybe_block(f"forward {n}", self._forward(n)) for n in (1, 2, 3)]
        step += [loss.set(0), self._over(3, self._error)]
        step += [self._maybe_block(f"backward {n}", self._backward(n)) for n in (3, 2, 1)]
        step += [self._maybe_block(f"update {n}", self._update(n)) for n in (1, 2, 3)]
        turn = step, sample.set((sample + 1) % SAMPLES)
        train = b.when_flag_clicked(sample.set(0), repeat(Variable("steps"), turn))
        variables, lists = {"rate": 0.2, "steps": 8}, {"data": self.data}
        for n, size in enumerate(SIZES):
            lists |= {} if self.in_variables else {f"{c}{n}": [0] * size for c in "zaed"}
        for n, weights in self.weights.items():
            if self.in_variables:
                variables |= {f"w{n} {k}": each for k, each in enumerate(weights, 1)}
            else:
                lists[f"w{n}"] = weights
        return new_project(Sprite("Net", [train, *self._scripts.values()], variables, lists))

    def _get(self, letter, n, k):
        return Variable(f"{letter}{n} {k}") if self.in_variables else List(f"{letter}{n}").item(k)

    def _put(self, letter, n, k, value):
        if self.in_variables:
            return Variable(f"{letter}{n} {k}").set(value)
        return List(f"{letter}{n}").replace(k, value)

    def _over(self, n, body, index=i):
        if self.in_variables:
            return [body(k) for k in range(1, SIZES[n] + 1)]
        return _each(SIZES[n], body(index), index=index)

    def _place(self, n, neuron, source):
        return (neuron - 1) * (SIZES[n - 1] + 1) + source

    def _block(self, name, body, *arguments):
        signature = b.signature(name + " %s" * len(arguments), *arguments)
        self._scripts.setdefault(name, b.define(signature, body))
        return signature

    def _maybe_block(self, name, body):
        return self._block(name, body)() if self._draw.random() < 0.6 else body

    def _forward(self, n):
        draw, function = self._draw, self._functions[n]
        value, in_block = draw.choice(VALUES[function]), draw.random() < 0.5
        name = function if self._shares else f"{function} {n}"

        def bend(k, x):
            if in_block:
                return self._block(name, value(v, r.set), "v")(x), self._put("a", n, k, r)
            return value(x, lambda y: self._put("a", n, k, y))

        def add_up(k):
            def term(m):
                return t.change(self._get("w", n, self._place(n, k, m)) * self._get("a", n - 1, m))

            bias = self._get("w", n, self._place(n, k, SIZES[n - 1] + 1))
            return t.set(bias), self._over(n - 1, term, j), self._put("z", n, k, t)

        if draw.random() < 0.5:
            return self._over(n, lambda k: (add_up(k), bend(k, t)))
        return self._over(n, add_up), self._over(n, lambda k: bend(k, self._get("z", n, k)))

    def _error(self, k):
        miss = t.set(self._get("a", 3, k) - (sample % 2 + 1).equals(k))
        return miss, loss.change(t * t), self._put("e", 3, k, 2 * t)

    def _backward(self, n):
        draw, function = self._draw, self._functions[n]
        slope, in_block = draw.choice(SLOPES[function]), draw.random() < 0.4
        name = f"{function} slope" if self._shares else f"{function} slope {n}"

        def through(k):
            x, y, d = (self._get(letter, n, k) for letter in "zae")
            if in_block:
                body = slope(*map(argument, "xyd"), g.set)
                return self._block(name, body, *"xyd")(x, y, d), self._put("d", n, k, g)
            return slope(x, y, d, lambda value: self._put("d", n, k, value))

        def pass_back(m):
            def term(k):
                return t.change(self._get("w", n, self._place(n, k, m)) * self._get("d", n, k))

            return t.set(0), self._over(n, term, j), self._put("e", n - 1, m, t)

        return self._over(n, through), self._over(n - 1, pass_back) if n > 1 else ()

    def _update(self, n):
        def descend(k, m, amount):
            place = self._place(n, k, m)
            return self._put("w", n, place, self._get("w", n, place) - rate * amount)

        def neuron(k):
            d = self._get("d", n, k)
            weights = self._over(n - 1, lambda m: descend(k, m, d * self._get("a", n - 1, m)), j)
            return weights, descend(k, SIZES[n - 1] + 1, d)

        return self._over(n, neuron)

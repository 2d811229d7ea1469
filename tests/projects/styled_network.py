"""A classifier of any size, in any mixture of styles, with a bug planted if one is asked for.

The green flag trains it for `steps` batches. It learns which part of its input is brightest, and
adds each batch's loss to `losses`. Layer n's blocks are `sum n`, `bend n`, `slope n`,
`pass back n`, `gather n` (only with batches) and `update n`.
"""

import random
from dataclasses import dataclass, replace

from scratchgen.scratch import builder as b
from scratchgen.scratch.builder import if_, if_else, mathop, repeat
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import List, Variable, block

i, j, t, u, g = map(Variable, "ijtug")
rate, steps, step, sample, loss = map(Variable, ("rate", "steps", "step", "sample", "loss"))
label, token, line = map(Variable, ("label", "token", "line"))
data, labels, losses = map(List, ("data", "labels", "losses"))


def _digits(x):
    return block("operator_length", mathop("floor", x))


def _sigmoid(x):
    return 1 / (1 + mathop("e ^", 0 - x))


def _pieces(x, above, below):
    return if_else(x > 0, u.set(above), u.set(below))


# Each sets `u`: to the output, given the sum; and to the slope, given the sum and the output.
ACTIVATIONS = {
    "relu": (lambda z: _pieces(z, z, 0), lambda z, a: _pieces(z, 1, 0)),
    "leaky": (lambda z: _pieces(z, z, z * 0.1), lambda z, a: _pieces(z, 1, 0.1)),
    "sigmoid": (lambda z: u.set(_sigmoid(z)), lambda z, a: u.set(a * (1 - a))),
    "tanh": (lambda z: u.set(2 * _sigmoid(2 * z) - 1), lambda z, a: u.set(1 - a * a)),
    "softplus": (
        lambda z: u.set(mathop("ln", 1 + mathop("e ^", z))),
        lambda z, a: u.set(_sigmoid(z)),
    ),
    "remoid": (
        lambda z: _pieces(z, z - z / (_digits(z) + 0.9 * z), z * 0.01),
        lambda z, a: (u.set(_digits(z) + 0.9 * z), _pieces(z, 1 - _digits(z) / (u * u), 0.01)),
    ),
}
STYLES = {
    "sizes": [(4, 3, 3, 2), (5, 4, 3, 3), (3, 4, 3, 1)],
    "activation": list(ACTIVATIONS),
    "output": ["sigmoid", "linear", "softmax"],
    "storage": ["lists", "neurons", "variables"],
    "optimiser": ["sgd", "sgd", "momentum", "adam"],
    "batch": [1, 1, 3],
    "extra": ["", "", "decay", "clip", "bound", "schedule", "rounded", "scoring"],
    "shows_loss": [True, True, False],
    "parses": [False, True],
    "updates_at_once": [False, True],
}


def each(count, *body, index=i):
    return index.set(1), repeat(count, body, index.change(1))


@dataclass(frozen=True)
class Slot:
    """Where one weight is kept. `beside` is the same slot of the lists that an optimiser keeps."""

    name: str
    index: object = None

    def beside(self, prefix):
        return replace(self, name=prefix + self.name)

    def get(self):
        return Variable(self.name) if self.index is None else List(self.name).item(self.index)

    def set(self, value):
        if self.index is None:
            return Variable(self.name).set(value)
        return List(self.name).replace(self.index, value)


@dataclass(frozen=True)
class Network:
    sizes: tuple = (4, 3, 3, 2)
    activation: str = "tanh"
    output: str = "sigmoid"
    storage: str = "lists"
    optimiser: str = "sgd"
    batch: int = 1
    extra: str = ""
    shows_loss: bool = True
    parses: bool = False
    updates_at_once: bool = False  # each layer, as soon as the gradient has passed through it
    spread: float | None = None  # of the first weights
    brightness: float = 1
    rate: float | None = None
    samples: int = 12
    steps: int = 12
    seed: int = 0
    bug: str = ""  # in layer 2, where it has a layer

    @classmethod
    def mixed(cls, seed, **fixed):
        draw = random.Random(seed)
        chosen = {name: draw.choice(choices) for name, choices in STYLES.items()} | fixed
        if chosen["sizes"][-1] == 1 and chosen["output"] == "softmax":
            chosen["output"] = "sigmoid"
        return cls(seed=seed, **chosen)

    @property
    def layers(self):
        return range(1, len(self.sizes))

    def project(self):
        draw, scripts = random.Random(self.seed), {}

        def call(name, *body):
            scripts[name] = b.define(b.signature(name), body)
            return b.signature(name)()

        last = self.layers[-1]
        forward = [
            call("read", self._read()),
            *(
                (call(f"sum {n}", self._sum(n)), call(f"bend {n}", self._bend(n)))
                for n in self.layers
            ),
            call("measure", self._measure()),
        ]
        backward, updates = [], []
        for n in reversed(self.layers):
            update = call(f"update {n}", self._update(n))
            is_early = self._has("too early", n) and self.batch == 1
            backward += [
                call(f"slope {n}", self._slope(n)) if n < last or self.output == "sigmoid" else (),
                update if is_early else (),
                call(f"pass back {n}", self._pass_back(n)) if n > 1 else (),
                call(f"gather {n}", self._gather(n)) if self.batch > 1 else (),
            ]
            if not is_early:
                (backward if self.updates_at_once and self.batch == 1 else updates).append(update)
        scoring = repeat(2, forward) if self.extra == "scoring" else ()
        train = b.when_flag_clicked(
            (losses.clear(), sample.set(0), step.set(0), scoring),
            repeat(
                steps,
                (step.change(1), loss.set(0)),
                repeat(self.batch, forward, backward),
                () if self.bug == "no updates" else updates,
                losses.add(loss),
                rate.set(rate * 0.9) if self.extra == "schedule" else (),
                (loss.set(0), scoring),
            ),
        )
        usual_rate = {"sgd": 0.1, "momentum": 0.02, "adam": 0.01}[self.optimiser]
        variables = {"rate": usual_rate if self.rate is None else self.rate, "steps": self.steps}
        lists = self._examples(draw)
        for name, values in self._first_weights(draw):
            for prefix in self._prefixes():
                start = [0] * len(values) if prefix else values
                if self.storage == "variables":
                    variables[prefix + name] = start[0]
                else:
                    lists[prefix + name] = start
        return new_project(Sprite("Net", [train, *scripts.values()], variables, lists))

    def _has(self, bug, n=2):
        return self.bug == bug and n == 2

    def _prefixes(self):
        memories = {"sgd": [], "momentum": ["m "], "adam": ["m ", "v "]}[self.optimiser]
        return ["", *memories, *["d "] * (self.batch > 1)]

    def _examples(self, draw):
        inputs, classes = self.sizes[0], max(self.sizes[-1], 2)
        rows = [
            [
                round((draw.uniform(0, 0.4) + 0.6 * is_bright) * self.brightness, 2)
                for is_bright in (at * classes // inputs == n % classes for at in range(inputs))
            ]
            for n in range(self.samples)
        ]
        lines = ["".join(f"{value}," for value in row) for row in rows]
        items = lines if self.parses else [value for row in rows for value in row]
        return {"data": items, "labels": [n % classes + 1 for n in range(self.samples)]}

    def _first_weights(self, draw):
        for n in self.layers:
            inputs, neurons = self.sizes[n - 1 : n + 1]
            spread = (6 / inputs) ** 0.5 if self.spread is None else self.spread
            rows = [
                [
                    spread if self.bug == "alike" else draw.uniform(-spread, spread)
                    for _ in range(inputs)
                ]
                for _ in range(neurons)
            ]
            biases = [-9 * (self.bug == "dead" and n == 1)] * neurons
            if self.storage == "variables":
                for row, (values, bias) in enumerate(zip(rows, biases, strict=True), 1):
                    yield from ((f"w{n} {row} {at}", [w]) for at, w in enumerate(values, 1))
                    yield f"b{n} {row}", [bias]
                continue
            if self.storage == "neurons":
                yield from ((f"w{n} {row}", values) for row, values in enumerate(rows, 1))
            else:
                yield f"w{n}", [w for values in rows for w in values]
            yield f"b{n}", biases

    def _weight(self, n, neuron, source):
        if self.storage == "variables":
            return Slot(f"w{n} {neuron} {source}")
        if self.storage == "neurons":
            return Slot(f"w{n} {neuron}", source)
        return Slot(f"w{n}", (neuron - 1) * self.sizes[n - 1] + source)

    def _bias(self, n, neuron):
        return Slot(f"b{n} {neuron}") if self.storage == "variables" else Slot(f"b{n}", neuron)

    def _neurons(self, n, body):
        if self.storage == "lists":
            return each(self.sizes[n], body(j), index=j)
        return [body(neuron) for neuron in range(1, self.sizes[n] + 1)]

    def _sources(self, n, body, fewer=0):
        if self.storage == "variables":
            return [body(source) for source in range(1, self.sizes[n - 1] + 1 - fewer)]
        return each(self.sizes[n - 1] - fewer, body(i))

    def _read(self):
        x, letter = List("a0"), block("operator_letter_of", i, line)
        start = sample.set(sample % self.samples + 1), label.set(labels.item(sample)), x.clear()
        if not self.parses:
            return start, each(self.sizes[0], x.add(data.item((sample - 1) * self.sizes[0] + i)))
        split = if_else(
            letter.equals(","), (x.add(token), token.set("")), token.set(b.join(token, letter))
        )
        letters = each(block("operator_length", line), split)
        return start, line.set(data.item(sample)), token.set(""), letters

    def _sum(self, n):
        x, z = List(f"a{n - 1}"), List(f"z{n}")

        def neuron(at):
            terms = self._sources(n, lambda k: t.change(self._weight(n, at, k).get() * x.item(k)))
            return t.set(self._bias(n, at).get()), terms, z.add(t)

        return z.clear(), self._neurons(n, neuron)

    def _bend(self, n):
        z, a, size = List(f"z{n}"), List(f"a{n}"), self.sizes[n]
        if n == self.layers[-1] and self.output == "softmax":
            power = mathop("e ^", z.item(i))
            return a.clear(), t.set(0), each(size, t.change(power)), each(size, a.add(power / t))
        if n == self.layers[-1] and self.output == "linear":
            return a.clear(), each(size, a.add(z.item(i)))
        bend = ACTIVATIONS["sigmoid" if n == self.layers[-1] else self.activation][0]
        return a.clear(), each(size, bend(z.item(i)), a.add(u))

    def _measure(self):
        n = self.layers[-1]
        y, target = List(f"a{n}").item(i), i.equals(label)
        into = List(f"da{n}" if self.output == "sigmoid" else f"dz{n}")
        cost = (
            0 - target * mathop("ln", y)
            if self.output == "softmax"
            else (y - target) * (y - target)
        )
        error = {"error flipped": target - y, "wrong target": y - (i + 1).equals(label)}
        turn = (
            loss.change(cost) if self.shows_loss else (),
            into.add(error.get(self.bug, y - target)),
        )
        return into.clear(), each(self.sizes[n], turn)

    def _slope(self, n):
        z, a, da, dz = (List(f"{name}{n}") for name in ("z", "a", "da", "dz"))
        name = "sigmoid" if n == self.layers[-1] else self.activation
        given = z.item(i), a.item(i)
        if self._has("other slope", n) or (self.bug == "output slope" and n == self.layers[-1]):
            name = "tanh" if name == "sigmoid" else "sigmoid"
        if self._has("leak forgotten", n):
            name = "relu"
        if self._has("mixed up", n):
            given = given[::-1]
        if self._has("other layer's slope", n):
            given = List("z1").item(i), List("a1").item(i)
        slope = ACTIVATIONS[name][1](*given)
        turn = dz.add(da.item(i)) if self._has("no slope", n) else (slope, dz.add(da.item(i) * u))
        return () if self._has("not emptied", n) else dz.clear(), each(self.sizes[n], turn)

    def _pass_back(self, n):
        da, dz = List(f"da{n - 1}"), List(f"da{n}" if self._has("slope bypassed", n) else f"dz{n}")

        def source(k):
            def share(at):
                weight = self._weight(n, *((k, at) if self._has("transposed", n) else (at, k)))
                product = weight.get() * dz.item(at)
                return t.change(0 - product if self._has("sign passed back", n) else product)

            start = () if self._has("total not cleared", n) else t.set(0)
            return start, self._neurons(n, share), da.add(t)

        return da.clear(), t.set(0), self._sources(n, source)

    def _each_gradient(self, n, use):
        x, dz = List(f"{'z' if self._has('wrong input', n) else 'a'}{n - 1}"), List(f"dz{n}")
        crossed = List(f"dz{3 - n}") if self.bug == "crossed" and n < 3 else dz

        def neuron(at):
            def source(k):
                return use(self._weight(n, at, k), dz.item(at) * x.item(k))

            weights = self._sources(n, source, fewer=self._has("one short", n))
            bias = use(self._bias(n, at), crossed.item(at))
            return (
                () if self._has("weights forgotten", n) else weights,
                () if self._has("biases forgotten", n) else bias,
            )

        return self._neurons(n, neuron)

    def _gather(self, n):
        def add(slot, gradient):
            total = slot.beside("d ")
            return total.set(gradient if self._has("last sample", n) else total.get() + gradient)

        return self._each_gradient(n, add)

    def _update(self, n):
        def descend(slot, gradient):
            w, m, v, total = (slot.beside(prefix) for prefix in ("", "m ", "v ", "d "))
            before, after = [], []
            if self.batch > 1:
                gradient = total.get() / self.batch
                after += [] if self._has("hoarded", n) else [total.set(0)]
            if self.extra == "decay":
                gradient = gradient + 0.01 * w.get()
            if self.extra == "clip":
                before = [g.set(gradient), if_(g > 0.05, g.set(0.05)), if_(g < -0.05, g.set(-0.05))]
                gradient = g
            if self.optimiser == "momentum":
                before.append(m.set(0.9 * m.get() + gradient))
                gradient = m.get()
            if self.optimiser == "adam":
                before += [
                    g.set(gradient),
                    m.set(0.9 * m.get() + 0.1 * g),
                    v.set(0.99 * v.get() + 0.01 * (g * g)),
                ]
                mean, square = (
                    kept.get() / (1 - mathop("e ^", step * mathop("ln", decay)))
                    for kept, decay in ((m, 0.9), (v, 0.99))
                )
                gradient = mean / (mathop("sqrt", square) + 1e-8)
            new = w.get() + rate * gradient if self._has("sign", n) else w.get() - rate * gradient
            if self._has("overwritten", n):
                new = 0 - rate * gradient
            if self.bug == "first item" and n == self.layers[-1]:
                new = replace(w, index=1).get() - rate * gradient
            if self.extra == "rounded":
                new = block("operator_round", new * 10**6) / 10**6
            if self.extra == "bound":
                after += [if_(w.get() > 0.8, w.set(0.8)), if_(w.get() < -0.8, w.set(-0.8))]
            change = w.set(new)
            if self._has("skipped", n):
                change = if_(List("z2").item(1) > List("z2").item(2), change)
            return before, change, after

        return self._each_gradient(n, descend)

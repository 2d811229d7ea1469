"""One small network, with its activation built in each of the ways that people build one.

It has two hidden layers and an output layer. No name says what a thing is for. The green flag
trains it for `steps` samples at `rate`, and adds each sample's loss to `losses`.
"""

import random
from dataclasses import dataclass

from scratchgen.scratch.builder import (
    argument,
    broadcast,
    define,
    if_,
    if_else,
    mathop,
    repeat,
    repeat_until,
    signature,
    when_flag_clicked,
)
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import List, Variable, block

i, j, t, u, r = map(Variable, "ijtur")
rate, steps, sample, loss, width = map(Variable, ("rate", "steps", "sample", "loss", "n"))
losses, data, memory, sizes = map(List, ("losses", "data", "m", "sizes"))
v = argument("v")
WIDTH = 3
SAMPLES = 4
STOP = block("control_stop", "this script")


@dataclass(frozen=True)
class Vector:
    """A list of its own, emptied and added to, or a part of a flat one."""

    items: List
    start: int | None = None

    def __getitem__(self, index):
        return self.items.item(index if self.start is None else index + self.start)

    def fill(self, *body, value):
        if self.start is None:
            return self.items.clear(), each(*body, self.items.add(value))
        return each(*body, self.items.replace(i + self.start, value))


@dataclass(frozen=True)
class Layer:
    number: int
    sums: Vector
    outputs: Vector
    incoming: Vector
    outgoing: Vector

    @property
    def lists(self):
        return self.sums.items, self.outputs.items, self.incoming.items, self.outgoing.items


def each(*body, count=str(WIDTH), index=i):
    return index.set("1"), repeat(count, body, index.change("1"))


def sigmoid(x):
    return "1" / ("1" + mathop("e ^", "-1" * x))


class Style:
    """List to list, a copy for each layer, and a sigmoid on the output. Subclasses vary it."""

    was = "relu"
    warp = True
    on_stage = True
    extra_lists = ()

    def __init__(self):
        self.scripts = {}

    def block(self, name, *body, arguments=()):
        made = signature(name + " %s" * len(arguments), *arguments, warp=self.warp)
        self.scripts.setdefault(name, define(made, body))
        return made

    def layer(self, n):
        return Layer(n, *(Vector(List(f"{letter}{n}")) for letter in "pqrs"))

    def forward(self, layer):
        return self.block(f"zip {layer.number}", self.forward_body(*layer.lists))()

    def backward(self, layer):
        return self.block(f"zap {layer.number}", self.backward_body(*layer.lists))()

    def forward_body(self, z, a, da, dz):
        choice = if_else(z.item(i) > "0", a.add(z.item(i)), a.add("0"))
        return a.clear(), each(choice, count=z.length())

    def backward_body(self, z, a, da, dz):
        choice = if_else(z.item(i) > "0", dz.add(da.item(i)), dz.add("0"))
        return dz.clear(), each(choice, count=z.length())

    def output(self, layer):
        return self.block("last", layer.outputs.fill(value=sigmoid(layer.sums[i])))()

    def output_backward(self, layer):
        y = layer.outputs[i]
        return self.block("tsal", layer.outgoing.fill(value=layer.incoming[i] * (y * ("1" - y))))()

    def error(self, layer):
        miss = t.set(layer.outputs[i] - i.equals(sample % WIDTH + 1))
        return layer.incoming.fill(miss, loss.change(t * t), value=t * "2")

    def after_sample(self):
        return ()

    def project(self):
        chance = random.Random(5)
        layers = [self.layer(n) for n in (1, 2, 3)]
        first = Vector(List("in"))
        weights = [List(f"w{n}") for n in (1, 2, 3)]
        below = [first, *(layer.outputs for layer in layers)]
        place = (i - "1") * WIDTH + j
        forward = [first.fill(value=data.item(sample % SAMPLES * WIDTH + i))]
        backward, descend = [], []
        for n, (layer, w) in enumerate(zip(layers, weights, strict=True)):
            total = t.set("0"), each(t.change(w.item(place) * below[n][j]), index=j)
            forward += [
                self.block(f"mix {n}", layer.sums.fill(total, value=t))(),
                self.output(layer) if n == 2 else self.forward(layer),
            ]
            steps_back = [self.output_backward(layer) if n == 2 else self.backward(layer)]
            if n:
                share = w.item((j - "1") * WIDTH + i) * layer.outgoing[j]
                total = t.set("0"), each(t.change(share), index=j)
                steps_back.append(
                    self.block(f"xim {n}", layers[n - 1].incoming.fill(total, value=t))()
                )
            backward[:0] = steps_back
            less = w.item(place) - rate * (layer.outgoing[i] * below[n][j])
            descend.append(each(each(w.replace(place, less), index=j)))
        train = when_flag_clicked(
            losses.clear(),
            sample.set("0"),
            width.set(str(WIDTH)),
            repeat(
                steps,
                loss.set("0"),
                self.block("go", forward)(),
                self.block("oops", self.error(layers[2]))(),
                self.block("og", backward)(),
                self.block("nudge", descend)(),
                losses.add(loss),
                self.after_sample(),
                sample.change("1"),
            ),
        )
        lists = {w.name: [chance.uniform(-0.7, 1) for _ in range(WIDTH**2)] for w in weights}
        lists["data"] = [f"{chance.uniform(-1, 2):.3f}" for _ in range(SAMPLES * WIDTH)]
        lists |= dict(self.extra_lists)
        owner = Sprite("Net", [train, *self.scripts.values()], {"rate": 0.2, "steps": 12}, lists)
        return new_project(Sprite("Cat"), stage=owner) if self.on_stage else new_project(owner)


class ThroughScratchVariable(Style):
    """The variable is the one that the sums use. Every block refreshes the screen."""

    warp = False

    def forward_body(self, z, a, da, dz):
        return a.clear(), each(t.set(z.item(i)), if_(t < "0", t.set("0")), a.add(t))

    def backward_body(self, z, a, da, dz):
        slope = t.set(z.item(i)), if_else(t > "0", t.set("1"), t.set("0"))
        return dz.clear(), each(slope, dz.add(t * da.item(i)), count=da.length())


class FromZeroWithReplace(Style):
    """Counts from 0, up to a variable, over lists that are full already."""

    was = "leaky_relu(slope=0.1)"
    extra_lists = tuple((f"{letter}{n}", ["0"] * WIDTH) for letter in "qs" for n in (1, 2))

    def loop(self, *body):
        return i.set("0"), repeat(width, i.change("1"), body)

    def forward_body(self, z, a, da, dz):
        return self.loop(
            a.replace(i, z.item(i)), if_(a.item(i) < "0", a.replace(i, a.item(i) / "10"))
        )

    def backward_body(self, z, a, da, dz):
        g = da.item(i)
        return self.loop(if_else(z.item(i) < "0", dz.replace(i, g * "0.1"), dz.replace(i, g)))


class UntilPastAnotherList(Style):
    was = "elu"
    extra_lists = (("sizes", [WIDTH] * 3),)

    def forward_body(self, z, a, da, dz):
        x = z.item(i + "1")
        choice = if_else(x > "0", a.add(x), a.add(mathop("e ^", x) - "1"))
        return a.clear(), i.set("0"), repeat_until(i.equals(sizes.item("2")), choice, i.change("1"))

    def backward_body(self, z, a, da, dz):
        slope = if_else(a.item(i) > "0", u.set("1"), u.set(a.item(i) + "1"))
        turn = slope, dz.add(u * da.item(i)), i.change("1")
        return dz.clear(), i.set("1"), repeat_until(i > List("in").length(), turn)


class WithNoIndex(Style):
    def forward_body(self, z, a, da, dz):
        x = z.item(a.length() + "1")
        return a.clear(), repeat(z.length(), a.add((x + mathop("abs", x)) / "2"))

    def backward_body(self, z, a, da, dz):
        at = dz.length() + "1"
        return dz.clear(), repeat(z.length(), dz.add(da.item(at) * (z.item(at) > "0")))


class Backwards(Style):
    """Counts down, and inserts at the front."""

    def loop(self, z, target, value):
        def put(item):
            return block("data_insertatlist", item, "1", target)

        choice = if_else(z.item(i) > "0", put(value), put("0"))
        return target.clear(), i.set(z.length()), repeat(z.length(), choice, i.change("-1"))

    def forward_body(self, z, a, da, dz):
        return self.loop(z, a, z.item(i))

    def backward_body(self, z, a, da, dz):
        return self.loop(z, dz, da.item(i))


class TestsTheOutput(Style):
    def backward_body(self, z, a, da, dz):
        return super().backward_body(a, a, da, dz)


class AsksIfTheOutputIsZero(Style):
    def backward_body(self, z, a, da, dz):
        return dz.clear(), each(if_else(a.item(i).equals("0"), dz.add("0"), dz.add(da.item(i))))


class InPlace(Style):
    on_stage = False

    def layer(self, n):
        values, gradient = Vector(List(f"p{n}")), Vector(List(f"r{n}"))
        return Layer(n, values, values, gradient, gradient) if n < 3 else Style.layer(self, n)

    def forward_body(self, z, a, da, dz):
        return each(if_(z.item(i) < "0", z.replace(i, "0")), count=z.length())

    def backward_body(self, z, a, da, dz):
        return each(if_(~(a.item(i) > "0"), da.replace(i, "0")), count=z.length())


class OneListForAllSums(TestsTheOutput):
    """By the backward pass, the inputs are long gone."""

    def layer(self, n):
        return Layer(n, Vector(List("p")), *(Vector(List(f"{letter}{n}")) for letter in "qrs"))


class ClearedByTheCaller(OneListForAllSums):
    def forward(self, layer):
        return layer.outputs.items.clear(), super().forward(layer)

    def forward_body(self, z, a, da, dz):
        return super().forward_body(z, a, da, dz)[1]


class TanhFromOutputs(Style):
    was = "tanh"

    def forward_body(self, z, a, da, dz):
        return a.clear(), each(t.set(mathop("e ^", "2" * z.item(i))), a.add((t - "1") / (t + "1")))

    def backward_body(self, z, a, da, dz):
        return dz.clear(), each(
            t.set(a.item(i)), t.set("1" - t * t), t.set(t * da.item(i)), dz.add(t)
        )


class SlopesInAList(Style):
    def backward(self, layer):
        z, _, da, _ = layer.lists
        slopes = List(f"k{layer.number}")
        choice = if_else(z.item(i) > "0", slopes.add("1"), slopes.add("0"))
        return (
            self.block(f"zap {layer.number}", slopes.clear(), each(choice))(),
            layer.outgoing.fill(value=slopes.item(i) * da.item(i)),
        )


class SlopesKeptByTheForwardPass(Style):
    def forward_body(self, z, a, da, dz):
        slopes = List(f"k {z.name}")
        on, off = (a.add(z.item(i)), slopes.add("1")), (a.add("0"), slopes.add("0"))
        return a.clear(), slopes.clear(), each(if_else(z.item(i) > "0", on, off))

    def backward_body(self, z, a, da, dz):
        return dz.clear(), each(dz.add(List(f"k {z.name}").item(i) * da.item(i)))


class AlsoLearnsBiases(ThroughScratchVariable):
    """The backward loop does more with its result, and the forward one keeps a total."""

    extra_lists = (("b", [0] * WIDTH),)

    def forward_body(self, z, a, da, dz):
        turn = t.set(z.item(i)), if_(t < "0", t.set("0")), a.add(t), Variable("all").change(t)
        return a.clear(), each(turn)

    def backward_body(self, z, a, da, dz):
        b = List("b")
        choice = if_else(z.item(i) > "0", u.set(da.item(i)), u.set("0"))
        return dz.clear(), each(choice, dz.add(u), b.replace(i, b.item(i) - rate * u))


class AlsoCopiesTheGradient(Style):
    def backward_body(self, z, a, da, dz):
        copy = List(f"b {z.name}")
        choice = if_else(z.item(i) > "0", dz.add(da.item(i)), dz.add("0"))
        return dz.clear(), copy.clear(), each(choice, copy.add(dz.item(i)))


class Softmax(ThroughScratchVariable):
    """With cross-entropy, so the output needs no backward block. Others copy and scale lists."""

    def output(self, layer):
        z = layer.sums.items
        total = u.set("0"), each(u.change(mathop("e ^", z.item(i))))
        return self.block("last", total, layer.outputs.fill(value=mathop("e ^", z.item(i)) / u))()

    def error(self, layer):
        label = sample % WIDTH + 1
        return (
            loss.set("0" - mathop("ln", layer.outputs[label])),
            layer.incoming.fill(value=(layer.outputs[i] - i.equals(label)) * "4"),
        )

    def output_backward(self, layer):
        return self.block("tsal", layer.outgoing.fill(value=layer.incoming[i] / "4"))()


class OneValue(Style):
    """One argument in, a variable out, for both layers."""

    on_stage = False

    def value(self):
        return self.block("zip", if_else(v > "0", r.set(v), r.set("0")), arguments=["v"])

    def slope(self):
        return self.block("zap", if_else(v > "0", u.set("1"), u.set("0")), arguments=["v"])

    def given(self, layer):
        return layer.sums[i]

    def forward(self, layer):
        return layer.outputs.fill(self.value()(layer.sums[i]), value=r)

    def backward(self, layer):
        return layer.outgoing.fill(self.slope()(self.given(layer)), value=u * layer.incoming[i])


class OneValueFromOutputs(OneValue):
    def given(self, layer):
        return layer.outputs[i]


class SigmoidEverywhere(OneValueFromOutputs):
    was = "sigmoid"
    output, output_backward = OneValue.forward, OneValue.backward

    def value(self):
        return self.block("zip", r.set(sigmoid(v)), arguments=["v"])

    def slope(self):
        return self.block("zap", u.set(v * ("1" - v)), arguments=["v"])


class SlopeCallsTheFunction(SigmoidEverywhere):
    given = OneValue.given

    def slope(self):
        return self.block("zap", self.value()(v), u.set(r * ("1" - r)), arguments=["v"])


class StopsEarly(OneValue):
    was = "remoid(k=0.5)"

    def value(self):
        digits = block("operator_length", mathop("floor", v))
        body = if_(v < "0", r.set(v * "0.01"), STOP), r.set(v - v / (digits + v * "0.5"))
        return self.block("zip", body, arguments=["v"])

    def slope(self):
        digits = t.set(block("operator_length", mathop("floor", v)))
        rest = digits, j.set(t + v * "0.5"), u.set("1" - t / (j * j))
        return self.block("zap", if_(v < "0", u.set("0.01"), STOP), rest, arguments=["v"])


class AddsToAList(OneValue):
    def forward(self, layer):
        a = layer.outputs.items
        adding = self.block(
            f"zip {layer.number}", if_else(v > "0", a.add(v), a.add("0")), arguments=["v"]
        )
        return a.clear(), each(adding(layer.sums[i]))


class AddsToAListFromOutputs(AddsToAList, OneValueFromOutputs):
    pass


class LoopsAroundOneValue(OneValueFromOutputs):
    def forward(self, layer):
        return self.block(f"zip all {layer.number}", super().forward(layer))()

    def backward(self, layer):
        return self.block(f"zap all {layer.number}", super().backward(layer))()


class VariableInAndOut(Style):
    def forward(self, layer):
        bend = self.block("zip", if_(t < "0", t.set("0")))
        return layer.outputs.fill(t.set(layer.sums[i]), bend(), value=t)

    def backward(self, layer):
        bend = self.block("zap", if_else(t > "0", t.set("1"), t.set("0")))
        return layer.outgoing.fill(t.set(layer.sums[i]), bend(), value=t * layer.incoming[i])


class OutputsInVariables(SigmoidEverywhere):
    """A variable for each neuron."""

    def forward(self, layer):
        held = [Variable(f"h{layer.number}{n}") for n in range(WIDTH)]
        calls = [(self.value()(layer.sums[n]), h.set(r)) for n, h in enumerate(held, 1)]
        return calls, layer.outputs.items.clear(), [layer.outputs.items.add(h + "0") for h in held]

    def backward(self, layer):
        dz = layer.outgoing.items
        return dz.clear(), [
            (self.slope()(Variable(f"h{layer.number}{n}")), dz.add(u * layer.incoming[n + 1]))
            for n in range(WIDTH)
        ]

    output, output_backward = forward, backward


class StartAndCount(Style):
    """Flat lists that hold every layer's vector."""

    extra_lists = tuple((letter, [0] * 4 * WIDTH) for letter in "pqrs")
    start, count = argument("a"), argument("b")

    def layer(self, n):
        if n == 3:
            return super().layer(n)
        return Layer(n, *(Vector(List(letter), n * WIDTH) for letter in "pqrs"))

    def over(self, name, layer, body):
        loop = i.set(self.start), repeat(self.count, body, i.change("1"))
        return self.block(name, loop, arguments=["a", "b"])(layer.sums.start + 1, WIDTH)

    def forward(self, layer):
        z, a, _, _ = layer.lists
        return self.over(
            "zip", layer, if_else(z.item(i) > "0", a.replace(i, z.item(i)), a.replace(i, "0"))
        )

    def backward(self, layer):
        z, _, da, dz = layer.lists
        return self.over("zap", layer, dz.replace(i, da.item(i) * (z.item(i) > "0")))


class FlatInPlace(StartAndCount):
    def layer(self, n):
        if n == 3:
            return super().layer(n)
        values, gradient = Vector(List("p"), n * WIDTH), Vector(List("r"), n * WIDTH)
        return Layer(n, values, values, gradient, gradient)


class OnePosition(FlatInPlace):
    def over(self, name, layer, body):
        one = self.block(name, j.set(i), i.set(self.start), body, i.set(j), arguments=["a"])
        return each(one(i + layer.sums.start))


class VectorNumber(StartAndCount):
    def over(self, name, layer, body):
        loop = i.set(self.start * width), repeat(width, i.change("1"), body)
        return self.block(name, loop, arguments=["a"])(layer.number)


class OneMemory(Style):
    """Everything is in one list, and each block is told where."""

    extra_lists = (("m", [0] * 12 * WIDTH),)

    def layer(self, n):
        if n == 3:
            return super().layer(n)
        return Layer(n, *(Vector(memory, (4 * n + k) * WIDTH) for k in range(4)))

    def forward(self, layer):
        x, to = memory.item(argument("a") + i), argument("b") + i
        body = each(if_else(x > "0", memory.replace(to, x), memory.replace(to, "0")))
        return self.block("zip", body, arguments=["a", "b"])(layer.sums.start, layer.outputs.start)

    def backward(self, layer):
        x, g = memory.item(argument("a") + i), memory.item(argument("b") + i)
        body = each(memory.replace(argument("c") + i, g * (x > "0")))
        places = layer.sums.start, layer.incoming.start, layer.outgoing.start
        return self.block("zap", body, arguments=["a", "b", "c"])(*places)


class ValuesAndGradients(OneMemory):
    """One list for all values, and one for all gradients."""

    extra_lists = (("m", [0] * 8 * WIDTH), ("g", [0] * 8 * WIDTH))

    def layer(self, n):
        parts = (Vector(List(name), (2 * n + k) * WIDTH) for name in "mg" for k in (0, 1))
        return Layer(n, *parts)

    def given(self, layer):
        return layer.sums

    def backward(self, layer):
        x, g = memory.item(argument("a") + i), List("g")
        body = each(g.replace(argument("c") + i, g.item(argument("b") + i) * (x > "0")))
        places = self.given(layer).start, layer.incoming.start, layer.outgoing.start
        return self.block("zap", body, arguments=["a", "b", "c"])(*places)

    def output(self, layer):
        return layer.outputs.fill(value=layer.sums[i] * "0.1")

    def output_backward(self, layer):
        return layer.outgoing.fill(value=layer.incoming[i] * "0.1")


class ValuesAndGradientsFromOutputs(ValuesAndGradients):
    def given(self, layer):
        return layer.outputs


class OnePlaceWithoutDerivative(ValuesAndGradients):
    output = OneMemory.forward


class CallerSetsTheIndex(Style):
    def forward(self, layer):
        return i.set("1"), super().forward(layer)

    def backward(self, layer):
        return i.set("1"), super().backward(layer)

    def forward_body(self, z, a, da, dz):
        clear, (_, loop) = super().forward_body(z, a, da, dz)
        return clear, loop

    def backward_body(self, z, a, da, dz):
        clear, (_, loop) = super().backward_body(a, a, da, dz)
        return clear, loop


class CallerLoops(Style):
    """The blocks do the one item that the shared index points at."""

    def forward(self, layer):
        return layer.outputs.items.clear(), each(super().forward(layer))

    def backward(self, layer):
        return layer.outgoing.items.clear(), each(super().backward(layer))

    def forward_body(self, z, a, da, dz):
        return if_else(z.item(i) > "0", a.add(z.item(i)), a.add("0"))

    def backward_body(self, z, a, da, dz):
        return if_else(a.item(i) > "0", dz.add(da.item(i)), dz.add("0"))


class TellsWhatItDoes(ThroughScratchVariable):
    def forward_body(self, *lists):
        told = Variable("status").set("thinking"), block("data_showlist", lists[1])
        return told, super().forward_body(*lists), broadcast("draw")


class CopiesThenBends(Style):
    def forward_body(self, z, a, da, dz):
        return a.clear(), each(a.add(z.item(i))), each(if_(a.item(i) < "0", a.replace(i, "0")))

    def backward_body(self, z, a, da, dz):
        mask = each(if_(z.item(i) < "0", dz.replace(i, "0")))
        return dz.clear(), each(dz.add(da.item(i))), mask


class TwoIfs(Style):
    def forward_body(self, z, a, da, dz):
        x = z.item(i)
        return a.clear(), each(if_(x > "0", a.add(x)), if_((x < "0") | x.equals("0"), a.add("0")))

    def backward_body(self, z, a, da, dz):
        turn = t.set("0"), if_(z.item(i) > "0", t.set("1")), t.set(da.item(i) * t), dz.add(t)
        return dz.clear(), each(turn)


class GradientFirst(ThroughScratchVariable):
    def backward_body(self, z, a, da, dz):
        turn = t.set(da.item(i)), if_(~(z.item(i) > "0"), t.set("0")), dz.add(t)
        return dz.clear(), each(turn)


class ScratchVariableReused(ThroughScratchVariable):
    """It holds the input, and then the gradient."""

    def backward_body(self, z, a, da, dz):
        turn = t.set(z.item(i)), if_else(t > "0", t.set(da.item(i)), t.set("0")), dz.add(t)
        return dz.clear(), each(turn)


class GradientInOneBranch(Style):
    def backward_body(self, z, a, da, dz):
        on = t.set(da.item(i)), dz.add(t)
        return dz.clear(), each(if_else(z.item(i) > "0", on, dz.add("0")))


class ZerosFirst(Style):
    def forward_body(self, z, a, da, dz):
        return a.clear(), each(a.add("0"), if_(z.item(i) > "0", a.replace(i, z.item(i))))

    def backward_body(self, z, a, da, dz):
        fill = each(if_(z.item(i) > "0", dz.replace(i, da.item(i))))
        return dz.clear(), repeat(z.length(), dz.add("0")), fill


class Unrolled(Style):
    def forward_body(self, z, a, da, dz):
        xs = [z.item(str(n + 1)) for n in range(WIDTH)]
        return a.clear(), [if_else(x > "0", a.add(x), a.add("0")) for x in xs]


class SigmoidInSteps(Style):
    was = "sigmoid"

    def forward_body(self, z, a, da, dz):
        power = t.set(mathop("e ^", z.item(i) * "-1"))
        return a.clear(), each(power, t.change("1"), a.add("1" / t))

    def backward_body(self, z, a, da, dz):
        return dz.clear(), each(t.set(sigmoid(z.item(i))), dz.add(t * ("1" - t) * da.item(i)))


class ClearsNowAndThen(Style):
    def forward(self, layer):
        return super().forward(layer), if_(sample < "0", layer.sums.items.clear())


class ChosenByAnArgument(Style):
    """One block for both layers, told which."""

    def chosen(self, name, layer, body):
        ways = [if_(v.equals(str(n)), body(*self.layer(n).lists)) for n in (1, 2)]
        return self.block(name, ways, arguments=["v"])(str(layer.number))

    def forward(self, layer):
        return self.chosen("zip", layer, self.forward_body)

    def backward(self, layer):
        return self.chosen("zap", layer, self.backward_body)


class SlopeInAVariable(FromZeroWithReplace):
    def project(self):
        archive = super().project()
        variables = archive.targets[0]["variables"]
        next(each for each in variables.values() if each[0] == "alpha")[1] = "0.1"
        return archive

    def forward_body(self, z, a, da, dz):
        x = z.item(i)
        return self.loop(if_else(x < "0", a.replace(i, x * Variable("alpha")), a.replace(i, x)))

    def backward_body(self, z, a, da, dz):
        g = da.item(i)
        return self.loop(
            if_else(z.item(i) < "0", dz.replace(i, g * Variable("alpha")), dz.replace(i, g))
        )


class DrawsItsNeurons(Style):
    on_stage = False

    def after_sample(self):
        lit = if_else(List("q1").item(i) > "0", t.set("100"), t.set("0"))
        return self.block("paint", each(lit, block("motion_gotoxy", i, t)))()


class LogsItsAnswers(Style):
    def after_sample(self):
        log = List("log")
        return if_else(List("p3").item("1") > "0", log.add("yes"), log.add("no"))


class BackwardInline(Style):
    def backward(self, layer):
        z, _, da, dz = layer.lists
        return self.backward_body(z, z, da, dz)


class ForwardInline(Style):
    """The only blocks are the output's sigmoid and its derivative."""

    backward = BackwardInline.backward

    def forward(self, layer):
        return self.forward_body(*layer.lists)


class OneLayerInline(Style):
    def forward(self, layer):
        return self.forward_body(*layer.lists) if layer.number == 1 else super().forward(layer)

    def backward(self, layer):
        return self.backward_body(*layer.lists) if layer.number == 1 else super().backward(layer)


class SecondDerivativeInline(Style):
    extra_lists = (("b", [0] * WIDTH),)

    def after_sample(self):
        b = List("b")
        return each(if_(List("q1").item(i) > "0", b.replace(i, b.item(i) - List("r1").item(i))))


class CountsActiveNeurons(Style):
    def forward_body(self, z, a, da, dz):
        on = a.add(z.item(i)), Variable("alive").change("1")
        return a.clear(), each(if_else(z.item(i) > "0", on, a.add("0")))

    def after_sample(self):
        return List("log").add(Variable("alive"))


class DropsOut(TestsTheOutput):
    """Its derivative relies on the zeros that are put among the outputs afterwards."""

    def forward(self, layer):
        return super().forward(layer), layer.outputs.items.replace("1", "0")


class DropsOutInside(TestsTheOutput):
    def forward_body(self, z, a, da, dz):
        drop = if_(block("operator_random", "1", "2").equals("1"), a.replace(i, "0"))
        return super().forward_body(z, a, da, dz), if_(Variable("mode").equals("2"), each(drop))


class RateInTheDerivative(Style):
    def backward_body(self, z, a, da, dz):
        return dz.clear(), each(if_else(z.item(i) > "0", dz.add(da.item(i) * "0.5"), dz.add("0")))


class TwoIfsThatMissZero(Style):
    def forward_body(self, z, a, da, dz):
        x = z.item(i)
        return a.clear(), each(if_(x > "0", a.add(x)), if_(x < "0", a.add("0")))

    def backward_body(self, z, a, da, dz):
        x = z.item(i)
        return dz.clear(), each(if_(x > "0", dz.add(da.item(i))), if_(x < "0", dz.add("0")))


class OutputThroughAVariable(OneValue):
    def backward(self, layer):
        slope = t.set(layer.outputs[i]), self.slope()(t)
        return layer.outgoing.fill(slope, value=u * layer.incoming[i])


class IndexMovesBeforeTheCall(OneValue):
    def backward(self, layer):
        _, a, da, dz = layer.lists
        turn = t.set(a.item(i)), i.change("1"), self.slope()(t), dz.add(u * da.item(i - "1"))
        return dz.clear(), i.set("1"), repeat(WIDTH, turn)


class InPlaceOnACopy(Style):
    def forward(self, layer):
        return layer.outputs.fill(value=layer.sums[i]), super().forward(layer)

    def forward_body(self, z, a, da, dz):
        return InPlace.forward_body(self, a, a, da, dz)


class KeepsACopyFirst(InPlace):
    def keep(self, layer):
        return Vector(List(f"k{layer.number}")).fill(value=layer.sums[i])

    def forward(self, layer):
        return self.keep(layer), super().forward(layer)

    def backward_body(self, z, a, da, dz):
        return super().backward_body(z, List(z.name.replace("p", "k")), da, dz)


class KeepsACopyAfterwards(KeepsACopyFirst):
    def forward(self, layer):
        return super().forward(layer)[::-1]


class ScalesResultsIntoItsInputs(OneValue):
    """The derivative reads the list that the inputs came from, but finds outputs there."""

    layer = InPlace.layer
    backward, backward_body = Style.backward, InPlace.backward_body

    def forward(self, layer):
        store = t.set(r * "1"), layer.sums.items.replace(i, t + "0")
        return each(self.value()(layer.sums[i]), store)


class ScalesOutputsIntoItsInputs(Style):
    def forward(self, layer):
        return super().forward(layer), each(layer.sums.items.replace(i, layer.outputs[i] * "1"))


class ThresholdsPixels(Style):
    """Its block for that computes the same function as the derivative."""

    def after_sample(self):
        ink = List("ink")
        choice = if_else(data.item(i) > "0", ink.add("1"), ink.add("0"))
        return self.block("inky", ink.clear(), each(choice))()


class SecondDerivativeInACalledBlock(SecondDerivativeInline):
    def after_sample(self):
        learn = self.block("bump", List("b").replace(i, List("b").item(i) - List("r1").item(i)))
        return each(self.block("maybe", if_(v > "0", learn()), arguments=["v"])(List("q1").item(i)))


class SecondDerivativeFromACopy(SecondDerivativeInline):
    def after_sample(self):
        b, kept = List("b"), Vector(List("k"))
        learn = each(if_(kept[i] > "0.0001", b.replace(i, b.item(i) - List("r1").item(i))))
        return self.block("keep", kept.fill(value=List("q1").item(i)))(), learn


class SecondDerivativeAsARatio(SecondDerivativeInline):
    def after_sample(self):
        b, slope = List("b"), List("q1").item(i) / List("p1").item(i)
        return each(b.replace(i, b.item(i) - slope * List("r1").item(i)))


class OneDerivativeInline(Style):
    def backward(self, layer):
        return self.backward_body(*layer.lists) if layer.number == 1 else super().backward(layer)


class HasACopyForTesting(Style):
    def after_sample(self):
        z, a = List("p1"), List("seen")
        keep = Vector(List("tried")).fill(value=z.item(i) * "2")
        return keep, self.block("zip 9", self.forward_body(List("tried"), a, None, None))()


class DropsOutByAMask(TestsTheOutput):
    """Its derivative relies on the zeros that the mask leaves."""

    extra_lists = (("keep", [0, 1, 1]),)

    def forward(self, layer):
        a = layer.outputs.items
        return super().forward(layer), each(a.replace(i, a.item(i) * List("keep").item(i)))


class LeakAsAnArgument(OneValue):
    was = "leaky_relu(slope=0.1)"

    def value(self):
        body = if_else(v > "0", r.set(v), r.set(v * argument("k")))
        return lambda x: self.block("zip", body, arguments=["v", "k"])(x, "0.1")

    def slope(self):
        body = if_else(v > "0", u.set("1"), u.set(argument("k")))
        return lambda x: self.block("zap", body, arguments=["v", "k"])(x, "0.1")


class KindsInAList(OneValue):
    """A list says which function each layer has."""

    extra_lists = (("kinds", ["relu", "relu", "sigmoid"]),)
    kind = Variable("kind")

    def value(self):
        relu = if_else(v > "0", r.set(v), r.set("0"))
        return self.block(
            "zip", if_else(self.kind.equals("relu"), relu, r.set(sigmoid(v))), arguments=["v"]
        )

    def slope(self):
        body = if_else(self.kind.equals("relu"), u.set(v > "0"), u.set(v * ("1" - v)))
        return self.block("zap", body, arguments=["v"])

    given = OneValueFromOutputs.given

    def forward(self, layer):
        return self.kind.set(List("kinds").item(layer.number)), super().forward(layer)

    def backward(self, layer):
        return self.kind.set(List("kinds").item(layer.number)), super().backward(layer)

    output, output_backward = forward, backward


class SkipsALoopForDeadNeurons(Style):
    def backward_body(self, z, a, da, dz):
        halves = each(t.change(da.item(i) / "2"), count="2", index=j)
        return dz.clear(), each(t.set("0"), if_(a.item(i) > "0", halves), dz.add(t))


class CountsInBothBranches(Style):
    def forward_body(self, z, a, da, dz):
        on, off = (a.add(z.item(i)), i.change("1")), (a.add("0"), i.change("1"))
        return a.clear(), i.set("1"), repeat(WIDTH, if_else(z.item(i) > "0", on, off))

    def backward_body(self, z, a, da, dz):
        on, off = (dz.add(da.item(i)), i.change("1")), (dz.add("0"), i.change("1"))
        return dz.clear(), i.set("1"), repeat(WIDTH, if_else(a.item(i) > "0", on, off))


class OutputOverInput(Style):
    def backward_body(self, z, a, da, dz):
        return dz.clear(), each(dz.add(da.item(i) * (a.item(i) / z.item(i))))


class SiluFromBoth(Style):
    was = "silu"

    def forward_body(self, z, a, da, dz):
        return a.clear(), each(a.add(z.item(i) * sigmoid(z.item(i))))

    def backward_body(self, z, a, da, dz):
        y = a.item(i)
        return dz.clear(), each(dz.add(da.item(i) * (y + sigmoid(z.item(i)) * ("1" - y))))


class Unactivated(Style):
    """Waits for `add`: it calls blocks that it does not have yet."""

    def forward(self, layer):
        return signature(f"remoid forward {layer.sums.items.name}")()

    def backward(self, layer):
        return signature(f"remoid backward {layer.sums.items.name}")()


class UnactivatedInPlace(Unactivated):
    layer = InPlace.layer

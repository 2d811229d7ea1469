"""Training the networks of `networks`, in the interpreter or in the official VM."""

import math
import random
from contextlib import suppress

import pytest

from scratchgen import Player
from tests.judges.wire import JudgeError

NUDGE = 1e-6


def trained(archive, **values):
    """The target that holds the network, after a run with these variables and lists."""
    player = Player(archive)
    net = next(each for each in player.targets if "rate" in each.variables)
    _give(net, values)
    player.run()
    return net


def losses(archive):
    return trained(archive).get_list("losses")


def assert_learns_by_its_gradient(vm, archive, hidden=None, dropped=False, slip=0):
    """In the official VM: a step moves the first layer's weights by the slopes of the loss.

    If `hidden` is given, that loss is the one of a network with that function in its hidden layers.
    `slip` is how far off the author's own output layer is.
    """
    with vm.load(archive.to_bytes()) as net:
        start = {name: net.get_list(name) for name in ("w1", "w2", "w3")}
        with suppress(JudgeError):  # only some have biases
            start["b"] = net.get_list("b")

        def run(**values):
            _give(net, start | values)
            assert net.green_flag().ended == "done"
            return net.get_list("losses")

        def loss(place, nudge):
            return run(w1=[w + nudge * (n == place) for n, w in enumerate(start["w1"])])[0]

        first = run(steps=1, rate=0)[0]
        if hidden:
            assert _expected_loss(net, start, hidden, dropped, first) == pytest.approx(
                first, rel=1e-6 + slip
            )
        run(steps=1, rate=1)
        moves = [old - new for old, new in zip(start["w1"], net.get_list("w1"), strict=True)]
        slopes = [(loss(n, NUDGE) - loss(n, -NUDGE)) / (2 * NUDGE) for n in range(len(moves))]
    assert max(map(abs, slopes)) > 1e-3
    assert moves == pytest.approx(slopes, rel=1e-5 + slip, abs=1e-9)


def _expected_loss(net, weights, hidden, dropped, loss):
    """The loss, worked out here, that is nearest to the network's: it has one of a few outputs."""
    found = []
    for biases in ([0] * 3, weights.get("b", [0] * 3)):
        values = [float(each) for each in net.get_list("in")]
        for name in ("w1", "w2", "w3"):
            sums = [sum(weights[name][3 * n + k] * values[k] for k in range(3)) for n in range(3)]
            if name != "w3":
                values = [hidden(x + float(b)) for x, b in zip(sums, biases, strict=True)]
                values[0] *= not dropped
        squashed = [1 / (1 + math.exp(-x)) for x in sums]
        for ys in (squashed, [x / 10 for x in sums]):
            found.append((ys[0] - 1) ** 2 + ys[1] ** 2 + ys[2] ** 2)
        found.append(-math.log(squashed[0] * (1 - squashed[1]) * (1 - squashed[2])))
        found.append(math.log(sum(map(math.exp, sums))) - sums[0])
    return min(found, key=lambda each: abs(each - loss))


def _give(net, values):
    for name, value in values.items():
        (net.set_list if isinstance(value, list) else net.set)(name, value)


def assert_mixture_is_swapped(vm, mixture, archive, hidden):
    """In the official VM: the loss is the new network's, and a step follows its slope."""
    draw = random.Random(0)
    way = {n: [draw.uniform(-1, 1) for _ in each] for n, each in mixture.weights.items()}
    with vm.load(archive.to_bytes()) as net:

        def run(nudge, rate=0):
            for n, weights in mixture.weights.items():
                moved = [w + nudge * d for w, d in zip(weights, way[n], strict=True)]
                named = {f"w{n} {k}": each for k, each in enumerate(moved, 1)}
                _give(net, named if mixture.in_variables else {f"w{n}": moved})
            _give(net, {"steps": 1, "rate": rate})
            assert net.green_flag().ended == "done"
            return net.get("loss")

        slope = (run(NUDGE) - run(-NUDGE)) / (2 * NUDGE)
        assert run(0, rate=1) == pytest.approx(mixture.expected_loss(hidden), rel=1e-9)
        moves = [
            (old - (net.get(f"w{n} {k + 1}") if mixture.in_variables else net.get_list(f"w{n}")[k]))
            * way[n][k]
            for n, weights in mixture.weights.items()
            for k, old in enumerate(weights)
        ]
    assert sum(moves) == pytest.approx(slope, rel=1e-6, abs=1e-9)

"""Training the networks of `networks`, in the interpreter or in the official VM."""

import pytest

from scratchgen import Player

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


def assert_learns_by_its_gradient(vm, archive):
    """In the official VM: a step moves the first layer's weights by the slopes of the loss."""
    with vm.load(archive.to_bytes()) as net:
        start = {name: net.get_list(name) for name in ("w1", "w2", "w3")}

        def run(**values):
            _give(net, start | values)
            assert net.green_flag().ended == "done"
            return net.get_list("losses")

        def loss(place, nudge):
            return run(w1=[w + nudge * (n == place) for n, w in enumerate(start["w1"])])[0]

        assert run() == pytest.approx(losses(archive), rel=1e-9)
        run(steps=1, rate=1)
        moves = [old - new for old, new in zip(start["w1"], net.get_list("w1"), strict=True)]
        slopes = [(loss(n, NUDGE) - loss(n, -NUDGE)) / (2 * NUDGE) for n in range(len(moves))]
    assert max(map(abs, slopes)) > 1e-3
    assert moves == pytest.approx(slopes, rel=1e-5, abs=1e-9)


def _give(net, values):
    for name, value in values.items():
        (net.set_list if isinstance(value, list) else net.set)(name, value)

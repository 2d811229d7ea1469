"""A right network that does not learn is told why, and doing as it is told helps."""

import random
import re
from dataclasses import replace
from statistics import fmean

import pytest

from scratchgen import Player, RunOptions, diagnose
from tests.projects.styled_network import Network

BASE = Network((8, 6, 6, 2), output="softmax", rate=0.1)
STEPS = 360


def final_loss(network, **lists):
    player = Player(replace(network, steps=STEPS).project())
    player.run(RunOptions(lists=lists))
    return fmean(player.target("Net").get_list("losses")[-network.samples :])


def following(advice, network):
    """The network, and lists for it, after doing just what the words say."""
    draw, lists = random.Random(1), {}
    net = Player(network.project()).target("Net")
    for name, most in re.findall(r"'(\w+)' from -[\d.]+ to ([\d.]*\d)", advice):
        lists[name] = [draw.uniform(-float(most), float(most)) for _ in net.get_list(name)]
    if "biases at 0" in advice:
        lists["b1"] = [0] * network.sizes[1]
    if divisor := re.search(r"Divide the inputs by (\d+)", advice):
        lists["data"] = [each / float(divisor[1]) for each in net.get_list("data")]
    if "Divide the learning rate by 10" in advice:
        network = replace(network, rate=network.rate / 10)
    if "such as ReLU or tanh" in advice:
        network = replace(network, activation="tanh")
    return network, lists


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("fading", {"activation": "remoid", "spread": 0.1}),
        ("fading", {"activation": "sigmoid", "sizes": (8, 4, 4, 4, 4, 4, 4, 2)}),
        ("dead", {"activation": "relu", "bug": "dead"}),
        ("alike", {"activation": "relu", "spread": 0}),
        ("saturated", {"sizes": (12, 6, 6, 6), "brightness": 255}),
        ("saturated", {"sizes": (12, 6, 6, 6), "activation": "sigmoid", "spread": 30}),
        ("diverging", {"activation": "leaky", "output": "linear", "rate": 1}),
    ],
)
def test_the_advice_helps(kind, changes):
    network = replace(BASE, **changes)
    found = diagnose(network.project())
    (problem,) = found.problems
    assert (problem.kind, found.has_fault) == (kind, False)
    mended, lists = following(problem.advice, network)
    before, after = final_loss(network), final_loss(mended, **lists)
    assert after < 0.1
    assert not before < 0.5  # it may be NaN


def test_an_overflow_is_traced_to_its_block():
    found = diagnose(replace(BASE, activation="relu", brightness=20000, rate=1e-12).project())
    (problem,) = found.problems
    assert (problem.kind, found.has_fault) == ("overflow", False)
    assert "e ^" in problem.spots[0].words


def test_a_harmless_overflow_is_left_alone():
    found = diagnose(replace(BASE, activation="sigmoid", brightness=5000).project())
    assert [problem.kind for problem in found.problems] == ["saturated"]


def test_a_network_with_no_data():
    found = diagnose(BASE.project(), RunOptions(lists={"data": []}))
    assert [problem.kind for problem in found.problems] == ["no data"]

"""No false alarm, whatever the style."""

from pathlib import Path

import pytest

from scratchgen import GptSettings, NetSettings, RunOptions, diagnose, gpt, net
from tests.projects import odd_networks
from tests.projects import unusual_networks as unusual
from tests.projects.hand_network import hand_network
from tests.projects.styled_network import Network

NETWORKS = Path(__file__).parents[1] / "projects" / "networks"
RIGHT = [
    path
    for path in sorted(NETWORKS.glob("*/*.sb3"))
    if not path.stem.startswith("bug-") and path.stem != "bias-in-loop-zero"
]


def assert_right(found, count=None):
    assert found.findings == []
    assert {each.verdict for each in found.weights} == {"right"}
    assert count in (None, sum(each.count for each in found.weights))


@pytest.mark.parametrize("path", RIGHT, ids=lambda path: path.stem)
def test_hand_built_styles(path):
    found = diagnose(path)
    assert_right(found, 27 if path.parent.name == "three-layer" else None)
    assert found.loss == "loss"


@pytest.mark.parametrize("seed", range(12))
def test_mixtures_of_styles(seed):
    network = Network.mixed(seed, steps=6)
    found = diagnose(network.project())
    assert not found.has_fault
    assert {problem.kind for problem in found.problems} <= {"dead"}
    assert (found.steps, found.loss) == (6, "loss" if network.shows_loss else None)
    count = sum(
        (inputs + 1) * n for inputs, n in zip(network.sizes, network.sizes[1:], strict=False)
    )
    assert sum(each.count for each in found.weights) == count


@pytest.mark.parametrize("make", odd_networks.RIGHT, ids=lambda make: make.__name__)
def test_other_kinds_of_learner(make):
    assert_right(diagnose(make()))


@pytest.mark.parametrize(
    "style",
    [
        unusual.KeepsTheLastGradient,
        unusual.LittleMomentum,
        unusual.DecaysBySign,
        unusual.SecondOutput,
    ],
)
def test_unusual_ways_to_descend(style):
    found = diagnose(style().project())
    assert {each.verdict for each in found.weights} == {"right"}


def test_weights_below_a_clipped_gradient_sit_that_step_out():
    found = diagnose(unusual.ClipsEachNeuronsGradient().project())
    assert {each.verdict for each in found.weights} == {"right", "not tested"}


@pytest.mark.parametrize("style", [unusual.NudgesBySign, unusual.MeasuresItsGradients])
def test_learning_by_trial_is_no_fault(style):
    found = diagnose(style().project())
    assert not found.has_fault
    assert "no backward pass to test" in found.findings[0]


def test_a_large_network_that_parses_text():
    network = Network((784, 8, 8, 10), storage="neurons", parses=True, rate=0.01, steps=10**6)
    found = diagnose(network.project())
    assert_right(found, 6442)
    assert [each.script_name for each in found.shares[:3]] == ["update 1", "read", "sum 1"]


def test_shares_are_the_blocks_that_scratch_runs():
    shares = {each.script_name: each for each in diagnose(hand_network(outputs=2)).shares}
    # `delete all`, `set i`, the loop with its `length`; for each output the loop, `add`, `change`.
    assert shares["sigmoid"].blocks == 1 + 1 + 2 + 2 * (2 + 7 + 1)
    assert sum(each.share for each in shares.values()) == pytest.approx(1)


def test_the_transformer(tmp_path):
    made = gpt(tmp_path / "gpt.sb3", settings=GptSettings(width=4, heads=2, steps=3))
    assert_right(diagnose(tmp_path / "gpt.sb3", RunOptions(until="step>=3")), made.weights)


@pytest.mark.parametrize(("activation", "optimiser"), [("relu", "sgd"), ("remoid", "adam")])
def test_the_classifier(tmp_path, activation, optimiser):
    settings = NetSettings(hidden=(16, 4), optimiser=optimiser, steps=4)
    made = net(tmp_path / "net.sb3", [activation], settings=settings)
    options = RunOptions(variables={"painting": 0}, until="step>=4")
    assert_right(diagnose(tmp_path / "net.sb3", options), made.weights)

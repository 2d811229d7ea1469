"""Each slip is found, named, and laid at the block that has it."""

from pathlib import Path

import pytest

from scratchgen import GptSettings, RunOptions, diagnose, gpt
from scratchgen.program import Program
from scratchgen.scratch.sb3.archive import as_archive
from scratchgen.scratch.tree import Block, walk
from tests.projects import odd_networks as odd
from tests.projects.styled_network import Network

NETWORKS = Path(__file__).parents[1] / "projects" / "networks"
BELOW = "w1 b1 w2 b2"
ALL = f"{BELOW} w3 b3"
# The bug, the style that it needs, the slip, the block, and the lists that it spoils.
BUGS = [
    ("no slope", {}, "missing slope", "slope 2", BELOW),
    ("other slope", {}, "wrong slope", "slope 2", BELOW),
    ("leak forgotten", {"activation": "leaky", "seed": 1}, "wrong slope", "slope 2", BELOW),
    ("mixed up", {"activation": "remoid"}, "outputs for sums", "slope 2", BELOW),
    ("mixed up", {"activation": "sigmoid"}, "sums for outputs", "slope 2", BELOW),
    ("other layer's slope", {}, "another neuron's slope", "slope 2", BELOW),
    ("not emptied", {}, "left over", "slope 2", BELOW),
    ("slope bypassed", {}, "wrong gradient", "pass back 2", "w1 b1"),
    ("transposed", {"storage": "lists"}, "wrong weights", "pass back 2", "w1 b1"),
    ("sign passed back", {}, "flipped sign", "pass back 2", "w1 b1"),
    ("total not cleared", {}, "total not cleared", "pass back 2", "w1 b1"),
    ("too early", {}, "changed too early", "pass back 2", "w1 b1"),
    ("wrong input", {}, "wrong input", "update 2", "w2"),
    ("crossed", {}, "crossed lists", "update 2", "b1 b2"),
    ("sign", {}, "flipped sign", "update 2", "w2 b2"),
    ("overwritten", {"optimiser": "sgd"}, "overwritten", "update 2", "w2 b2"),
    ("first item", {"optimiser": "sgd", "shows_loss": True}, "overwritten", "update 3", "w3 b3"),
    ("skipped", {"seed": 2}, "skipped", "update 2", "w2 b2"),
    ("one short", {}, "never updated", "update 2", "w2"),
    ("weights forgotten", {}, "never updated", "sum 2", "w2"),
    ("biases forgotten", {}, "never updated", "sum 2", "b2"),
    ("last sample", {"batch": 3}, "samples lost", "gather 2", "w2 b2"),
    ("hoarded", {"batch": 3}, "total not cleared", "gather 2", "w2 b2"),
    ("error flipped", {}, "flipped sign", "measure", ALL),
    ("wrong target", {"shows_loss": True}, "wrong error", "measure", ALL),
    ("output slope", {"shows_loss": True}, "wrong slope", "slope 3", ALL),
    ("no updates", {"shows_loss": True}, "never updated", "sum 1", ALL),
    ("", {"rate": 0, "shows_loss": True}, "no change", "update 3", ALL),
]
STYLES = [{}, {"storage": "neurons", "optimiser": "momentum", "shows_loss": False}]


@pytest.mark.parametrize("style", STYLES, ids=["plain", "momentum and no loss"])
@pytest.mark.parametrize(("bug", "needs", "slip", "script", "spoilt"), BUGS)
def test_planted(style, bug, needs, slip, script, spoilt):
    found = diagnose(Network(bug=bug, steps=8, **style | needs).project())
    faulty = {each.name.split()[0] for each in found.weights if each.is_faulty}
    assert faulty == set(spoilt.split())
    assert {problem.kind for problem in found.problems if problem.weights} == {slip}
    assert found.problems[0].spots[0].script_name == script


@pytest.mark.parametrize(
    ("name", "slip", "words"),
    [
        ("xor/bug-leaky-slope", "wrong slope", "set [slope] to [1]"),
        ("xor/bug-no-slope", "missing slope", "set [g] to ((err) * (item (i) of [V]))"),
        ("xor/bug-no-square", "wrong slope", "set [slope] to ([1] - ((d) / ((d) + "),
        ("xor/bug-slope-of-output", "outputs for sums", "REMOID slope (item (i) of [H])"),
        ("three-layer/bias-in-loop-zero", "crossed lists", "replace item (i) of [b]"),
    ],
)
def test_hand_built(name, slip, words):
    (problem,) = diagnose(NETWORKS / f"{name}.sb3").problems
    assert problem.kind == slip
    assert problem.spots[0].words.startswith(words)


def test_another_functions_slope_is_named():
    assert "slope of a sigmoid" in diagnose(Network(bug="other slope").project()).findings[0]


def test_weights_in_variables_are_held_to_one_rate():
    found = diagnose(Network(storage="variables", bug="other slope").project())
    assert {each.name[:2] for each in found.weights if each.is_faulty} == set(BELOW.split())


def test_a_wrong_slope_at_a_single_output():
    found = diagnose(Network((3, 3, 1), bug="output slope").project())
    assert (found.has_fault, found.problems[0].kind) == (True, "wrong slope")


def test_a_weighted_sum_that_is_never_cleared():
    found = diagnose(odd.learner(odd.READ, odd.SUM[1], odd.ERROR, odd.LOSS, odd.UPDATE[0]))
    assert [problem.kind for problem in found.problems] == ["total not cleared"]


def test_outputs_near_a_half_do_not_look_flipped():
    network = Network(activation="remoid", spread=0.02, bug="crossed", shows_loss=False)
    assert {each.name for each in diagnose(network.project()).weights if each.is_faulty} <= {
        "b1",
        "b2",
    }


def test_a_slip_in_the_transformers_attention(tmp_path):
    gpt(tmp_path / "gpt.sb3", settings=GptSettings(width=2, heads=1))
    archive = as_archive(tmp_path / "gpt.sb3")
    (routine,) = (
        each for each in Program(archive).bodies if "values backward" in each.signature.proccode
    )
    blocks = (each for each in walk(routine.script.body) if isinstance(each, Block))
    softmax = next(each for each in blocks if "match gradient" in str(each.fields))
    minus = next(
        each for each in walk([softmax]) if getattr(each, "opcode", "") == "operator_subtract"
    )
    routine.sprite.stored["blocks"][minus.id]["opcode"] = "operator_add"
    first, *_ = diagnose(archive, RunOptions(until="step>=4")).problems
    assert softmax.id in [spot.block.id for spot in first.spots[:2]]

"""`compare --project`: the user's own project, by its own measure."""

import json

import pytest

import scratchgen as api
from scratchgen.experiments.trials import Measure, Trial, run_trial
from scratchgen.scratch.builder import when_flag_clicked
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import List, Variable, expression
from tests.cli import scratchgen
from tests.projects.hand_network import hand_network

LOSS = Variable("loss")
ONE = expression(1)


@pytest.fixture(autouse=True)
def in_folder_with_network(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.sb3").write_bytes(hand_network(epochs=6).to_bytes())


def compared(*arguments, status=0):
    command = ("compare", "--project", "net.sb3", "--seeds", 2, "--json", *arguments)
    return json.loads(scratchgen(*command, status=status).stdout)


def test_a_score_is_what_the_swapped_project_reaches_in_scratch(vm, tmp_path):
    before = (tmp_path / "net.sb3").read_bytes()
    document = compared("relu", "gelu", "--watch", "loss")
    assert not document["held_out"]
    assert "own measure, not a held-out one" in document["subject"]
    assert "Every seed gave the same scores" in document["verdict"][0]
    scores = {each["activation"]: each["score"] for each in document["activations"]}
    assert len(set(scores.values())) == 3
    assert list(scores.values()) == sorted(scores.values())
    scratchgen("swap", "net.sb3", "gelu", "-o", "gelu.sb3")
    for name, file in ("relu", "net.sb3"), ("gelu", "gelu.sb3"):
        with vm.load(tmp_path / file) as project:
            project.green_flag()
            assert project.get("loss") == pytest.approx(scores[name], abs=1e-12)
    assert (tmp_path / "net.sb3").read_bytes() == before


def test_the_options_of_run_reach_each_run():
    options = ("--watch", "loss", "--set", "learning rate=0.1", "--until", "epoch>=3")
    [run, *_] = compared("relu", *options, "--workers", 1)["runs"]
    alone = json.loads(scratchgen("run", "net.sb3", *options, "--json").stdout)
    assert run["score"] == pytest.approx(float(alone["targets"]["Stage"]["variables"]["loss"]))
    assert len(run["curve"]) == 3


def test_higher_turns_a_falling_score_into_a_diverged_run():
    document = compared("relu", "--watch", "loss", "--higher", "--workers", 1)
    assert {run["status"] for run in document["runs"]} == {"diverged"}


def test_a_misspelt_variable_is_named_from_a_worker():
    command = ("compare", "relu", "--project", "net.sb3", "--watch", "los", "--workers", 2)
    assert "Did you mean 'loss'" in scratchgen(*command, status=2).stderr


def test_a_project_with_no_activation_is_refused(tmp_path):
    (tmp_path / "net.sb3").write_bytes(new_project().to_bytes())
    with pytest.raises(api.InputError, match="No custom block computes an activation"):
        api.compare_project("net.sb3", "loss", "relu")


def losses(*values):
    return [LOSS.set(value) for value in values]


@pytest.mark.parametrize(
    ("blocks", "higher", "status"),
    [
        (losses(0, 3, 2, 1), False, "finished"),  # the 0 is no reading
        (losses(0, 1, 9, 0, 1, 5), False, "finished"),  # a total for each epoch
        (losses(0, 1, 5, 0, 1, 9), False, "diverged"),
        (losses(1, 2), False, "diverged"),
        (losses(1, 2), True, "finished"),
        (losses(1, ONE / 0), True, "diverged"),
        (losses(1, expression(0) / 0), False, "diverged"),
        ([*losses(2, 1), List("weights").add(ONE / 0)], False, "diverged"),
        ([*losses(2, 1), List("mask").add(expression(-1) / 0)], False, "finished"),
        (losses("soon"), False, "failed"),
    ],
)
def test_how_a_run_ended(blocks, higher, status):
    project = new_project(Sprite("Net", [when_flag_clicked(blocks)])).to_bytes()
    trial = Trial("relu", 0, project, api.RunOptions(), Measure("loss", "loss", higher))
    assert run_trial(trial).status == status

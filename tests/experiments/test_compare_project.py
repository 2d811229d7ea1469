"""`compare --project`: the user's own project, by its own measure."""

import json
from pathlib import Path

import pytest

import scratchgen as api
from scratchgen.experiments.reports import comparison_report as report
from scratchgen.scratch.builder import define, if_else, repeat, signature, when_flag_clicked
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import List, Variable
from tests.cli import scratchgen
from tests.projects.hand_network import hand_network

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "network.sb3"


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
    with pytest.raises(api.InputError, match="No custom block computes an activation") as raised:
        api.compare_project("net.sb3", "loss", "relu", workers=2)
    assert str(raised.value).count("Nothing was written") == 1


def test_the_example_stops_at_a_whole_total_and_a_flat_function_stalls():
    options = api.RunOptions(until="loss<0.01")
    made = api.compare_project(
        EXAMPLE, "loss", ["gelu", "flat(x) = 0x"], options=options, seeds=2, workers=1
    )
    for run in made.runs_of("gelu"):
        assert run.status == "finished"
        assert 0.005 < run.score < 0.01
    assert "Stopped at loss<0.01." in made.notes
    flat = next(each for each in made.standings if each.contender.label == "flat")
    assert (flat.status, flat.score, flat.rank) == ("did not learn", 1, 2)
    assert made.is_complete
    assert "flat did not learn in 2 of 2 runs" in made.verdict[-1]
    assert "1.0000 (did not learn)" in report.as_html(made)


def test_the_advice_for_a_project_with_no_slope_works(tmp_path):
    sums, outputs, i = List("sums"), List("outputs"), Variable("i")
    activate = signature("activate")
    relu = if_else(sums.item(i) > 0, outputs.add(sums.item(i)), outputs.add(0))
    scripts = [
        when_flag_clicked(sums.add(-1), activate(), Variable("loss").set(outputs.item(1))),
        define(activate, outputs.clear(), i.set(1), repeat(sums.length(), relu, i.change(1))),
    ]
    (tmp_path / "net.sb3").write_bytes(new_project(Sprite("Net", scripts)).to_bytes())
    document = compared("abs(x)", "--watch", "loss", "--workers", 1, "--forward-only")
    assert {run["activation"]: run["score"] for run in document["runs"]} == {
        "|x|": 1,
        "identity": -1,
    }

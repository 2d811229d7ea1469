"""`compare --task` and `--data`, and the choice of each activation's learning rate."""

import json
import math
import random

import pytest

import scratchgen as api
from scratchgen.experiments.learning_rates import RateSearch
from scratchgen.experiments.models import built_in_model
from scratchgen.experiments.training.trials import Outcome
from tests.cli import scratchgen

SMALL = ("--hidden", 6, "--steps", 40)


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_score_is_what_net_reaches_in_scratch_at_the_chosen_rate(vm, tmp_path):
    options = ("--task", "xor", "--optimiser", "sgd", *SMALL)
    arguments = ("remoid", *options, "--seeds", 2, "--seed", 3, "--workers", 1, "--json")
    document = json.loads(scratchgen("compare", *arguments).stdout)
    remoid, control = document["activations"]
    assert (remoid["status"], control["status"]) == ("finished", "did not learn")
    assert not set(document["rate_seeds"]) & set(document["seeds"])
    run = document["runs"][2]
    assert (run["seed"], run["learning_rate"]) == (4, remoid["learning_rate"])
    scratchgen("net", "a.sb3", *options, "--seed", 4, "--learning-rate", run["learning_rate"])
    with vm.load(tmp_path / "a.sb3") as project:
        project.set("painting", 0)
        project.green_flag()
        assert project.get("validation loss") == pytest.approx(run["score"], abs=1e-9)
        assert project.get("validation accuracy") == run["accuracy"]


def test_a_table_with_a_given_rate_needs_no_search(tmp_path):
    draw = random.Random(0)
    sizes = [draw.uniform(-1, 1) for _ in range(60)]
    rows = (f"{'big' if abs(size) > 0.5 else 'small'},{size}" for size in sizes)
    (tmp_path / "t.csv").write_text("\n".join(["kind,size", *rows]))
    settings = api.NetSettings((6,), steps=60, learning_rate=0.1)
    made = api.compare("relu", data="t.csv", label="kind", settings=settings, seeds=8, workers=1)
    assert not made.rate_runs
    assert {run.learning_rate for run in made.runs} == {0.1}
    assert made.standings[0].accuracy > 0.9
    assert "Better than the identity control: relu." in made.verdict


class Scorer:
    """In place of workers: a score, or how the run ends, for each rate."""

    def __init__(self, score):
        self._score = score

    def expect(self, runs):
        pass

    def run(self, trials, kept):
        for trial in trials:
            rate = trial.options.variables["learning rate"]
            score = self._score(rate)
            ending = (score, 0.7 + rate / 100) if isinstance(score, str) else ("finished", score)
            kept.append(Outcome(trial.activation, trial.seed, *ending, learning_rate=rate))


@pytest.mark.parametrize(
    ("score", "best", "tried"),
    [
        (lambda rate: abs(math.log(rate / 0.011)), 0.01, 5),
        (lambda rate: abs(math.log(rate / 0.15)), 0.16, 7),
        (lambda rate: -rate, 0.32, 7),
        (lambda rate: "diverged" if rate > 0.03 else -rate, 0.02, 5),
        (lambda rate: "diverged" if rate > 0.003 else -rate, 0.0025, 7),
        (lambda rate: 0.1 if rate == 0.16 else "did not learn", 0.16, 7),
        (lambda rate: "did not learn", 0.02, 9),
        (lambda rate: "timed out", 0.02, 5),
        (lambda rate: 1, 0.02, 5),
    ],
)
def test_the_grid_grows_towards_the_best_rate(score, best, tried):
    search = RateSearch(built_in_model(task="xor"), 0)
    assert search.choose({"f": b""}, Scorer(score)) == {"f": best}
    assert len(search.runs) == 3 * tried


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--optimiser", "sgd"), "Add --task"),
        (("--task", "xor", "--width", 8), "--width cannot be used with --task"),
        (("--task", "xor", "--data", "t.csv"), "either --task or --data"),
        (("--task", "xor", "--project", "a.sb3"), "--task cannot be used with --project"),
        (("--data", "missing.csv"), "missing.csv"),
    ],
)
def test_options_that_cannot_be_used(options, message):
    assert message in scratchgen("compare", *options, status=2).stderr

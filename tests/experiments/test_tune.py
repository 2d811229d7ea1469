"""`tune`, on made-up scores whose best settings are known, and on real training."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import scratchgen as api
from scratchgen.experiments import contenders
from scratchgen.experiments.models import Model, Trainable
from scratchgen.experiments.reports import tuning_report
from scratchgen.experiments.reports.act_file import tuned_definition
from scratchgen.experiments.training.endings import Measure
from scratchgen.experiments.tune import tune_on
from scratchgen.formula.printer import source_text
from scratchgen.scratch.builder import if_, mathop, when_flag_clicked
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import Variable, block, expression
from tests.cli import scratchgen

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
START = api.activation("f(x, a = 1, b = 0) = a * x + b")
a, b, loss = map(Variable, ("f a", "f b", "loss"))
LUCK = block("operator_random", 0, "1.0")


class MadeUp(Model):
    """A project that only sets its score, from the parameters and from luck."""

    def __init__(self, *blocks, higher=False):
        self._scripts = [when_flag_clicked(blocks)]
        self.measure, self.options = Measure("loss", "loss", higher), api.RunOptions()

    def build(self, activation):
        values = {f"f {name}": value for name, value in activation.parameters.items()}
        return Trainable(new_project(Sprite("Net", self._scripts, values)).to_bytes(), "Made up.")


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(contenders, "blocks_per_value", lambda _: (1, 1))  # the slowest part here


def tuned(model, vary, trials=8, seeds=8, first_seed=0, out=None, progress=None):
    return tune_on(model, START, vary, trials, seeds, first_seed, out, None, False, 1, progress)


def bowl(sign=1):
    return loss.set(sign * ((a - 3) * (a - 3) + (b + 1) * (b + 1)) * (1 + LUCK))


@pytest.mark.parametrize("higher", [False, True])
def test_a_planted_optimum_is_found_and_confirmed(higher):
    counts = []
    model = MadeUp(bowl(-1 if higher else 1), higher=higher)
    tuning = tuned(model, ["a=0.1:10", "b=-2:2"], 48, progress=lambda *pair: counts.append(pair))
    assert tuning.best == pytest.approx({"a": 3, "b": -1}, abs=0.4)
    assert tuning.confirmed
    assert not set(tuning.search_seeds) & set(tuning.test.seeds)
    assert counts[-1] == (len(tuning.search_runs) + len(tuning.test.runs),) * 2


def test_a_parameter_that_only_stirs_the_luck_seldom_gives_a_gain():
    """Each winner did beat the start on the search's seeds, or is the start."""
    model = MadeUp(loss.set(mathop("sin", a * LUCK * 1e7)))
    tunings = [tuned(model, "a=0:2", 4, 4, first_seed=20 * n) for n in range(40)]
    assert sum(each.best != {"a": 1} for each in tunings) > 20
    assert sum(each.confirmed for each in tunings) <= 2


def test_a_parameter_that_does_nothing_keeps_its_starting_value():
    tuning = tuned(MadeUp(loss.set(LUCK)), "a=0:2", out="best.act")
    assert (tuning.best, tuning.confirmed) == ({"a": 1}, False)
    assert "no detectable gain" in tuning.verdict[1]
    assert "no detectable gain" in Path("best.html").read_text("utf-8")


def test_seeds_that_change_nothing_confirm_nothing():
    tuning = tuned(MadeUp(loss.set(a * 1)), "a=0:0.5")
    assert tuning.best["a"] < 0.5
    assert (tuning.confirmed, "pick random" in tuning.verdict[1]) == (False, True)


@pytest.mark.parametrize(("seeds", "confirmed"), [(5, False), (6, True)])
def test_a_start_that_diverges_is_beaten_by_counting_wins(seeds, confirmed):
    model = MadeUp(bowl(), if_(a < 2, loss.set(expression(1) / 0)))
    tuning = tuned(model, "a=0:4", seeds=seeds)
    assert (tuning.best["a"] >= 2, tuning.confirmed) == (True, confirmed)
    assert "diverged" in tuning_report.as_html(tuning)


def test_nothing_is_written_if_no_settings_can_be_scored():
    tuning = tuned(MadeUp(loss.set(a / 0)), "a=1:2", out="best.act")
    assert "No settings could be scored" in tuning.verdict[0]
    assert not (tuning.is_complete or Path("best.act").exists())


@pytest.mark.parametrize("runs_left", [60, 50, 20, 1])
def test_ctrl_c_keeps_the_best_so_far(runs_left):
    def interrupt(done, total):
        if total - done <= runs_left:
            raise KeyboardInterrupt

    tuning = tuned(MadeUp(bowl()), "a=2:4", out="best.act", progress=interrupt)
    assert not (tuning.is_complete or tuning.confirmed)
    assert 2 <= api.activation("best.act").parameters["a"] == tuning.best["a"]
    assert "did not finish" in Path("best.html").read_text("utf-8")


def test_tuning_the_classifier():
    """Only near a = 2 does the function bend enough to learn XOR in so few steps."""
    planted = "mine(x, a = 0) = x + exp(-8 * (a - 2)^2) * (|x| - x)"
    options = ("--task", "xor", "--hidden", 6, "--steps", 30, "--trials", 16, "--seeds", 6)
    arguments = (planted, "--vary", "a=0:3", *options, "--learning-rate", 0.05, "--workers", 1)
    document = json.loads(scratchgen("tune", *arguments, "-o", "f.act", "--json").stdout)
    assert document["best"]["a"] == pytest.approx(2, abs=0.3)
    assert document["confirmed"]
    assert api.activation("f.act").parameters == document["best"]
    assert Path("f.html").read_text("utf-8").count("<svg") == 5


def test_tuning_ones_own_project_passes_over_settings_with_no_blocks():
    tuning = api.tune_project(
        EXAMPLES / "network.sb3",
        "loss",
        "f(x, a = 1) = tanh(x) * sqrt(a)",
        {"a": (-6, 2)},
        options=api.RunOptions(until="epoch>=5"),
        trials=4,
        seeds=2,
        workers=1,
    )
    assert {each.settings["a"] < 0 for each in tuning.trials} == {False, True}
    assert all((each.score is None) == (each.settings["a"] < 0) for each in tuning.trials)
    assert tuning.is_complete


@pytest.mark.parametrize(
    "spec",
    [
        "remoid(leak=0.2)",
        "rrelu",
        "mine.act:top",
        "mine.act:relu",
        f"{EXAMPLES / 'my_activations.act'}:smooth_remoid",
    ],
)
def test_the_file_defines_the_same_function_and_no_other(spec):
    Path("mine.act").write_text("""
relu(x, gain = 2) = gain * relu(x)
_step(x) = 2x
step(x) = 1 if x > 0 else 0
surrogate step'(x) = sigmoid'(x)
top(t, k = 2) = step(k * t) + _step(relu(t))
""")
    start = api.activation(spec)
    chosen = start.with_settings(**{next(iter(start.parameters)): 0.75})
    Path("best.act").write_text(source_text(tuned_definition(chosen)))
    read = api.activation("best.act")
    assert (read.parameters, read.credits) == (chosen.parameters, chosen.credits)
    for x in (-2, -0.5, 0, 0.5, 12):
        assert (read.f(x), read.df(x)) == (chosen.f(x), chosen.df(x))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("remoid",), "its parameters are k, leak"),
        (("relu", "--vary", "k=0:1"), "no parameter to tune"),
        (("remoid", "--vary", "lek=0:1"), "leak"),
        (("remoid", "--vary", "k=2:1"), "the lower one first"),
        (("remoid", "--vary", "k=0-1"), "NAME=LOW:HIGH"),
        (("remoid", "--vary", "k=0:1", "k=1:2"), "twice"),
        (("remoid", "relu", "--vary", "k=0:1"), "one activation"),
        (("remoid", "--vary", "k=0:1", "--trials", 0), "--trials"),
        (("remoid", "--vary", "k=0:1", "-o", "best.txt"), "must end in .act"),
        (("remoid", "--vary", "k=0:1", "-o", "mine.act"), "may hold your work"),
    ],
)
def test_arguments_that_cannot_be_used(arguments, message):
    Path("mine.act").write_text("f(x) = x")
    assert message in scratchgen("tune", *arguments, "--task", "xor", status=2).stderr


def test_only_a_search_imports_the_optimiser():
    program = "import sys, scratchgen.cli.compare, scratchgen.cli.tune; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"optuna", "numpy"} & set(imported)

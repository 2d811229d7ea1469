"""`compare` from end to end, on models small enough to train in a moment."""

import json
import os
import pickle
import signal
import subprocess
import sys
import time

import pytest

import scratchgen as api
from scratchgen.networks.gpt.training_text import load_text
from tests.cli import scratchgen
from tests.judges.browser import open_tab

TINY = ("--width", 4, "--heads", 2, "--steps", 30, "--text", "few.txt")
TINY_NET = ("--task", "xor", "--hidden", 3, "--steps", 30)
QUICK = ("--seeds", 2, "--workers", 1, "--learning-rate", 0.01)
TINY_CALL = "task='xor', settings=scratchgen.NetSettings([3], steps=30, learning_rate=0.01)"


@pytest.fixture(autouse=True)
def in_folder_with_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "few.txt").write_text("\n".join(load_text().training[::25]))


def compared(*arguments, status=0):
    return json.loads(scratchgen("compare", *arguments, "--json", status=status).stdout)


def by_name(document):
    return {each["activation"]: each for each in document["activations"]}


def test_the_authors_five_and_the_control():
    document = compared(*TINY_NET, *QUICK)
    found = by_name(document)
    assert set(found) == {"remoid", "relu", "leaky_relu", "gelu", "silu", "identity"}
    assert [name for name in found if found[name]["control"]] == ["identity"]
    assert document["held_out"]
    assert len({run["score"] for run in document["runs"]}) == 12
    assert len([each for each in document["differences"] if each["interval"]]) == 10 + 5
    cost = {name: each["blocks_per_value"]["forward"] for name, each in found.items()}
    assert 0 < cost["identity"] < cost["relu"] < cost["remoid"] < cost["gelu"]


def test_a_score_is_what_the_generated_project_reaches_in_scratch(vm, tmp_path):
    run = compared("gelu", *TINY, *QUICK, "--seed", 7)["runs"][2]
    assert (run["activation"], run["seed"]) == ("gelu", 8)
    scratchgen("gpt", "a.sb3", "-a", "gelu", *TINY, "--seed", 8)
    with vm.load(tmp_path / "a.sb3") as project:
        project.green_flag()
        assert project.get("validation loss") == pytest.approx(run["score"], abs=1e-9)


def test_workers_change_nothing():
    options = ("rrelu", *TINY_NET, "--seeds", 2, "--workers")
    assert compared(*options, 2) == compared(*options, 1)


def test_every_activation_can_be_sent_to_a_worker():
    for sent in api.activations(api.catalogue_names()):
        received = pickle.loads(pickle.dumps(sent))
        assert (received.formula, received.df(0.5)) == (sent.formula, sent.df(0.5))


def test_a_sweep_as_a_table_and_a_page(browser, tmp_path):
    sweep = ("remoid(k=0.5)", "remoid(k=0.9)")
    table = scratchgen("compare", *sweep, *TINY_NET, *QUICK, "-o", "r.html").stdout
    assert "no detectable difference between remoid(k=" in table
    with open_tab(browser) as tab:
        tab.page.set_content((tmp_path / "r.html").read_text("utf-8"))
        assert tab.page.locator("#curves path[stroke-width='1.6']").count() == 3
        assert tab.page.locator("#gaps path[stroke-width='1.6']").count() == 3
        assert tab.page.locator("#intervals circle").count() == 2
        shown = tab.page.inner_text("body")
    assert "William Loffler" in shown
    for label in ("remoid(k=0.5)", "remoid(k=0.9)"):
        row = next(line.split() for line in table.splitlines() if line.split()[1:2] == [label])
        assert " ".join(row) in " ".join(shown.replace("±", "+/-").split())


def test_a_run_that_ends_worse_than_it_began_has_diverged():
    document = compared("relu", *TINY_NET, *QUICK, "--learning-rate", 100)
    assert {run["status"] for run in document["runs"]} == {"diverged"}
    assert by_name(document)["relu"]["rank"] is None


def test_learning_by_heart_is_explained(tmp_path):
    (tmp_path / "few.txt").write_text("abc\ndef\nghi")
    verdict = compared("identity", *TINY, *QUICK, "--steps", 300)["verdict"]
    assert "by heart" in verdict[-1]


def test_a_run_that_times_out_is_not_ranked():
    document = compared("relu", *TINY_NET, *QUICK, "--steps", 10**6, "--timeout", 0.05, status=1)
    relu = by_name(document)["relu"]
    assert (relu["status"], relu["rank"], relu["score"]) == ("timed out", None, None)


@pytest.mark.parametrize("typed", [False, True], ids=["script", "interactive"])
def test_a_program_with_no_main_guard_can_use_workers(tmp_path, typed):
    """As in a notebook, interactive code has no file for a worker to import."""
    program = f"""import scratchgen
print("once")
print(len(scratchgen.compare("relu", {TINY_CALL}, seeds=2, workers=2).runs))
"""
    (tmp_path / "mine.py").write_text(program)
    command = [sys.executable, "-" if typed else "mine.py"]
    ended = subprocess.run(command, input=program, capture_output=True, text=True, check=True)
    assert (ended.stdout.split(), ended.stderr) == (["once", "4"], "")


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one group of processes")
@pytest.mark.parametrize("delay", [0, 0.01])
def test_ctrl_c_keeps_the_finished_runs_and_ends_the_workers(tmp_path, delay):
    program = f"""import signal, scratchgen
signal.signal(signal.SIGINT, signal.default_int_handler)
report = lambda done, total: done == 5 and print("ready", flush=True)
made = scratchgen.compare("relu", {TINY_CALL}, seeds=500, workers=2, out="r.html", progress=report)
print(len(made.runs), made.stopped)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], process_group=0, **pipes) as process:
        assert process.stdout.readline() == "ready\n"
        time.sleep(delay)
        os.killpg(process.pid, signal.SIGINT)
        try:
            out, errors = process.communicate(timeout=120)
        finally:
            process.kill()
    assert 5 <= int(out.split()[0]) < 1000
    assert ("interrupted" in out, errors) == (True, "")
    assert "of 1000 runs ended" in (tmp_path / "r.html").read_text("utf-8")
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_ctrl_c_before_any_run_has_ended_spares_an_earlier_report(tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    (tmp_path / "r.html").write_text("earlier")
    assert not api.compare("relu", out="r.html", force=True, progress=interrupt).is_complete
    assert (tmp_path / "r.html").read_text() == "earlier"


def test_a_report_that_cannot_be_written_does_not_cost_the_runs(tmp_path):
    def take_the_name(done, total):
        (tmp_path / "r.html").mkdir(exist_ok=True)

    settings = api.NetSettings([3], steps=30)
    made = api.compare(
        "relu", settings=settings, seeds=1, workers=1, out="r.html", progress=take_the_name
    )
    assert len(made.runs) == 2
    assert "Cannot write r.html" in made.unwritten


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("rleu",), "relu"),
        (("--seeds", 0), "--seeds"),
        (("--workers", 0), "--workers"),
        (("-o", "report.sb3"), "must end in .html"),
        (("-o", "missing/report.html"), "no folder"),
        (("--watch", "loss"), "need a --project"),
        (("--project", "a.sb3"), "needs one --watch"),
        (("--project", "a.sb3", "--watch", "loss", "--steps", 5), "use --set and --until"),
        (("relu", *TINY_NET, "--timeout", -1, "--workers", 2), "--timeout"),
    ],
)
def test_options_that_cannot_be_used(options, message):
    assert message in scratchgen("compare", *options, status=2).stderr

"""`scratchgen diagnose`, as it is typed."""

import json
from pathlib import Path

import pytest

from scratchgen.diagnosis import training
from scratchgen.runtime import recording
from scratchgen.scratch import builder as b
from scratchgen.scratch.tree import Script, Variable, block, stack
from tests.cli import scratchgen
from tests.projects import odd_networks as odd
from tests.projects.styled_network import Network

STEP = odd.READ, odd.SUM, odd.ERROR, odd.LOSS, odd.UPDATE


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(archive):
        Path("mine.sb3").write_bytes(archive.to_bytes())
        return "mine.sb3"

    return save


def as_json(*arguments, status=0):
    return json.loads(scratchgen("diagnose", *arguments, "--json", status=status).stdout)


def test_json_and_status(saved):
    found = as_json(saved(odd.learner(*STEP[:4], odd.UPDATE[0])), status=1)
    (finding,) = found.pop("findings")
    assert "'bias'" in finding
    assert found == {
        "loss": "loss",
        "weights": [
            {"sprite": "Net", "name": "bias", "count": 1, "verdict": "not updated"},
            {"sprite": "Net", "name": "w", "count": 3, "verdict": "right"},
        ],
    }


def test_training_that_starts_at_a_key(saved):
    def at_key(*body):
        return Script(block("event_whenkeypressed", "t"), stack(*body))

    scoring = b.when_flag_clicked(b.repeat(12, STEP[:4]))
    path = saved(odd.learner(*STEP, hat=at_key, scripts=[scoring]))
    result = scratchgen("diagnose", path)
    assert "No training was seen" in result.stdout
    assert "--key" in result.stderr
    assert "Every update follows" in scratchgen("diagnose", path, "--key", "t").stdout


def test_naming_the_loss(saved):
    path = saved(Network().project())
    assert as_json(path, "--loss", "losses")["loss"] == "losses"
    assert "Did you mean 'loss'" in scratchgen("diagnose", path, "--loss", "los", status=2).stderr
    assert "cannot be the loss" in scratchgen("diagnose", path, "--loss", "rate", status=2).stderr


def test_the_report_rings_the_block_and_keeps_names_as_text(saved):
    archive = Network(bug="no slope").project()
    archive.targets[1]["name"] = "<script>"
    scratchgen("diagnose", saved(archive), "-o", "report.html", status=1)
    page = Path("report.html").read_text("utf-8")
    assert (page.count("<svg"), page.count("<script>")) == (1, 0)
    assert "slope 2" in page.partition("<svg")[2].partition("</svg>")[0]
    Path("report.html").write_text("my notes", "utf-8")
    scratchgen("diagnose", "mine.sb3", "-o", "report.html", status=2)


def test_a_block_that_cannot_run(saved):
    touching = b.if_(block("sensing_touchingobject", "_edge_"), Variable("t").set(1))
    early = scratchgen("diagnose", saved(odd.learner(touching, *STEP)), status=1)
    assert "Cannot run the block" in early.stderr
    late = odd.learner(*STEP, b.if_(odd.n.equals(4), touching))
    assert "stopped early" in scratchgen("diagnose", saved(late)).stdout


def test_a_step_that_is_too_long_for_the_tape(saved, monkeypatch):
    monkeypatch.setattr(recording, "TAPE_LIMIT", 20_000)
    result = scratchgen("diagnose", saved(Network(batch=200).project()), status=1)
    assert "Make the batches smaller" in result.stderr


def test_long_scoring_before_the_training_is_forgotten(saved, monkeypatch):
    monkeypatch.setattr(recording, "TAPE_LIMIT", 40_000)
    monkeypatch.setattr(training, "_IDLE_LENGTH", 20_000)

    def after_scoring(*body):
        return b.when_flag_clicked(b.repeat(2500, STEP[:4]), body)

    found = as_json(saved(odd.learner(*STEP, hat=after_scoring)))
    assert [each["verdict"] for each in found["weights"]] == ["right", "right"]

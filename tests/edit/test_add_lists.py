"""`add` with vector functions, dense layers and learnt parameters."""

import math

import pytest

from scratchgen import InputError, Layer, Player, added, check
from scratchgen.scratch.builder import define, signature
from scratchgen.scratch.project import Sprite, new_project
from tests.cli import scratchgen

DENSE = "dense(inputs=2, outputs=2)"


def with_lists(*names, **sprite):
    return new_project(Sprite("Cat", lists=dict.fromkeys(names, ()), **sprite))


def test_a_classifier_of_added_blocks_learns_in_the_official_vm(vm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "0.sb3").write_bytes(with_lists("x", "h", "dh").to_bytes())
    steps = [
        (DENSE, "--from x --to h --gradient-from dh"),
        ("prelu", "--learn slope --from h --to h --gradient-from dh --gradient-to dh"),
        ("rmsnorm(size=2)", "--from h --to h --gradient-from dh --gradient-to dh"),
        ("cross_entropy", "--from h --gradient-to dh"),
    ]
    for n, (spec, options) in enumerate(steps):
        command = ("add", f"{n}.sb3", "-a", spec, "--sprite", "Cat", "-o", f"{n + 1}.sb3")
        scratchgen(*command, *options.split())
    assert all(report.ok for report in check("4.sb3"))
    pairs = ["dense {} x", "prelu {} h", "rmsnorm {} h", "cross_entropy {} h"]
    with vm.load(tmp_path / "4.sb3") as project:
        for step in range(40):
            project.set_list("x", [1, -1] if step % 2 else [-1, 1])
            project.set("cross_entropy target", 1 + step % 2)
            for each in pairs:
                project.call(each.format("forward"))
            for each in reversed(pairs):
                project.call(each.format("backward"))
            for each in ("dense learn x %s", "prelu learn %s", "rmsnorm learn h %s"):
                project.call(each, 0.2)
        assert project.get("cross_entropy result") < math.log(2) / 5
        assert project.get("prelu slope") != 0.25


def test_adding_again_keeps_what_is_learnt():
    layers = [Layer("a", "b"), Layer("b", "c")]
    player = Player(
        added(with_lists(*"abc"), [DENSE, "rmsnorm(size=2)"], layers=layers, sprite="Cat").archive
    )
    cat = player.target("Cat")
    assert cat.get_list("dense weights a") != cat.get_list("dense weights b")
    cat.set_list("dense weights a", [1, 2, 3, 4])
    cat.set_list("rmsnorm gain a", [5, 6])
    again = added(player.saved(), [DENSE, "rmsnorm(eps=0.1, size=2)"], layers=layers)
    assert all(each.is_update for each in again.blocks)
    cat = Player(again.archive).target("Cat")
    assert (cat.get_list("dense weights a"), cat.get_list("rmsnorm gain a")) == (
        [1, 2, 3, 4],
        [5, 6],
    )
    with pytest.raises(InputError, match="weights would be lost"):
        added(again.archive, "dense(inputs=3, outputs=2)", layers=layers)


@pytest.mark.parametrize(
    ("project", "spec", "layer", "words"),
    [
        (with_lists("softmax output"), "softmax", Layer(), "already has a list 'softmax output'"),
        (with_lists(scripts=[define(signature("glu forward"))]), "glu", Layer(), "has a block"),
        (with_lists("a", "b"), "cross_entropy", Layer("a", "b"), "Leave out --to"),
        (with_lists("a"), DENSE, Layer("a", "a"), "two lists"),
    ],
)
def test_refusals(project, spec, layer, words):
    with pytest.raises(InputError, match=words):
        added(project, spec, layers=[layer], sprite="Cat")


def test_a_list_that_does_not_divide_is_noted_and_the_stage_does_not_speak(caplog):
    project = new_project(stage=Sprite("Stage", lists={"a": [1, 2, 3]}))
    done = added(project, "softmax(size=2)", layers=[Layer("a")])
    assert "'a' has 3 items now" in caplog.text
    assert "looks_say" not in {each["opcode"] for each in done.archive.stage["blocks"].values()}

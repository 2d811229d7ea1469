"""The harness of the official VM does what its users rely on."""

import json

import pytest

from scratchgen.scratch.archive import read_archive
from tests.judges.availability import require
from tests.judges.wire import JudgeError


def test_behaviour_projects_say_what_was_recorded(vm, corpus):
    expected = json.loads((corpus / "behaviour/expected.json").read_text(encoding="utf-8"))
    said = {name: vm.load(corpus / "behaviour" / name).green_flag().said for name in expected}
    assert said == expected


def test_saving_keeps_assets(vm, corpus):
    project = vm.load(corpus / "projects/cat.sprite3")
    sprite = read_archive(corpus / "projects/cat.sprite3")
    saved = read_archive(project.save(sprite=sprite.document["name"]))
    assert len(saved.assets) == len(sprite.assets)
    assert {costume["md5ext"] for costume in saved.document["costumes"]} <= set(saved.assets)
    vm.validate(saved.to_bytes())
    vm.validate(project.save())


def test_a_broken_file_is_refused(vm, corpus):
    sprite = read_archive(corpus / "projects/cat.sprite3")
    sprite.document["costumes"] = []
    for judge in (vm.validate, vm.load):
        with pytest.raises(JudgeError, match="costumes"):
            judge(sprite.to_bytes())


def test_unknown_scratchblocks_are_found_at_any_depth(vm):
    text = "define f (x)\nrepeat (2)\nf (([sqrt v] of (x)) + (tanh (x)))\nend"
    (unknown,) = vm.unknown_scratchblocks(text)
    assert unknown.startswith("(tanh")


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip), ("1", pytest.fail)])
def test_a_missing_package_skips_except_in_ci(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises(BaseException, match="no_such_package") as raised:
        require("no_such_package")
    assert raised.type is outcome.Exception

"""The harness of the official VM and TurboWarp does what its users rely on."""

import json
import math
import statistics

import pytest

from scratchgen.scratch import builder as b
from scratchgen.scratch.project import Sprite, new_project, new_sprite_file
from scratchgen.scratch.sb3.archive import read_archive
from scratchgen.scratch.tree import List, Variable, block
from tests.judges.availability import require
from tests.judges.player import Job
from tests.judges.wire import JudgeError

AWKWARD = [math.nan, math.inf, -math.inf, -0.0, 5e-324, 1e21, 0.1, "1", "NaN", "", "\ud83d", True]

result, source, copy = Variable("result"), List("source"), List("copy")
TOOLS = Sprite(
    "Tools",
    [
        b.define(b.signature("echo %s", "x"), result.set(b.argument("x"))),
        b.define(b.signature("draw"), result.set(b.random_fraction())),
        b.define(b.signature("count %s", "n"), b.repeat(b.argument("n"), result.change(1))),
        b.define(b.signature("hang", warp=False), b.forever(result.change(1))),
        b.define(
            b.signature("copy"),
            copy.clear(),
            b.repeat(source.length(), copy.add(source.item(copy.length() + 1))),
        ),
    ],
)


@pytest.fixture(params=["vm", "turbowarp"])
def player(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def tools(player):
    with player.load(new_sprite_file(TOOLS).to_bytes()) as project:
        yield project


def on_flag(player, *body):
    return player.load(new_project(Sprite("Cat", [b.when_flag_clicked(*body)])).to_bytes())


def test_values_are_exact_both_ways(tools):
    echoed = tools.call_each("echo %s", [[value] for value in AWKWARD], "result")
    tools.set_list("source", AWKWARD)
    tools.call("copy")
    assert repr(echoed) == repr(tools.get_list("copy")) == repr(AWKWARD)


def test_a_call_leaves_no_trace_in_the_project(tools):
    before = read_archive(tools.save()).document
    tools.call("count %s", 3)
    assert tools.state()["Tools"]["variables"] == {"result": 3}
    tools.set("result", 0)
    assert read_archive(tools.save()).document == before


def test_a_seed_repeats_the_draws(tools):
    def draws(seed):
        tools.seed(seed)
        return tools.call_each("draw", [()] * 300, "result")

    assert draws(1) == draws(1) != draws(2)
    assert statistics.mean(draws(3)) == pytest.approx(0.5, abs=0.06)


def test_mistakes_are_named(tools):
    with pytest.raises(JudgeError, match='Nothing has a block "absent"'):
        tools.call("absent")
    with pytest.raises(JudgeError, match='Nothing has a list "result"'):
        tools.get_list("result")
    with pytest.raises(JudgeError, match="takes 1 argument"):
        tools.call("echo %s")
    with pytest.raises(JudgeError, match="did not finish"):
        tools.call("hang", seconds=0.1)


def test_the_green_flag_waits_and_answers(player):
    ask = block("sensing_askandwait", "Who?")
    answer = b.say(block("sensing_answer"))
    project = on_flag(player, block("control_wait", 0.1), b.say(1 / 3), ask, answer, ask, answer)
    run = project.green_flag(answers=["Ada"])
    assert (run.said, run.ended) == (["0.3333333333333333", "Who?", "Ada", "Who?"], "asking")
    assert project.green_flag(answers=["a", "b"]).ended == "done"


def test_the_green_flag_stops_at_the_frame_limit(player):
    run = on_flag(player, b.forever(result.change(1))).green_flag(frames=3)
    assert (run.ended, run.frames) == ("limit", 3)


def test_timing_runs_every_job_in_every_round(player, tools):
    flagged = on_flag(player, result.change(1))
    jobs = [Job(tools, "count %s", [1000]), Job(flagged)]
    samples = player.time(jobs, rounds=4, sample_seconds=0.002)
    assert [len(times) for times in samples] == [4, 4]
    assert tools.get("result") >= 4000
    assert flagged.get("result") >= 4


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

import json
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from scratchgen.cli import scratchgen
from scratchgen.runtime import Player, RunOptions
from scratchgen.scratch import builder as b
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.sb3.archive import read_archive
from scratchgen.scratch.tree import List, Variable, block
from scratchgen.support.errors import InputError
from tests.projects.hand_network import hand_network
from tests.runtime.making import FAST, project, said, without_refresh

x, rate, items = Variable("x"), Variable("rate"), List("items")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(archive, *arguments):
        (tmp_path / "p.sb3").write_bytes(archive.to_bytes())
        return CliRunner().invoke(scratchgen, ["run", "p.sb3", *arguments], catch_exceptions=False)

    return run


def test_json_holds_every_value_as_text(run):
    archive = project(x.set(block("operator_divide", 1, 3)), b.say(x), items.add(x > 0), b.say(""))
    cat = {"variables": {"x": "0.3333333333333333"}, "lists": {"items": ["true"]}}
    assert json.loads(run(archive, "--json").stdout) == {
        "said": ["0.3333333333333333"],
        "targets": {"Stage": {"variables": {}, "lists": {}}, "Cat": cat},
    }


CALLS = project(
    b.define(b.signature("relu %s", "x"), x.set(b.argument("x") * (b.argument("x") > 0))),
    b.define(b.signature("relu slope %s", "x"), x.set(b.join("slope ", b.argument("x")))),
    b.define(b.signature("relu forward"), items.add(1)),
)


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("relu 2", "x = 2"), ("relu -2", "x = 0"), ("ReLU(2.5)", "x = 2.5"),
        ("relu slope 2", "x = slope 2"), ("relu slope (a b)", "x = slope a b"),
        ("relu forward", "items = [1]"),
    ],
)  # fmt: skip
def test_call(run, typed, printed):
    assert run(CALLS, "--call", typed).stdout == printed + "\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--call", "relu foward"], "Did you mean 'relu forward'"),
        (["--call", "relu"], "'relu ()'"),
        (["--call", "relu 0,5"], "as a number"),
        (["--sprite", "Kat"], "Did you mean 'Cat'"),
        (["--set", "x"], "NAME=VALUE"),
        (["--set", "items=1"], "is a list, not a variable"),
        (["--set", "y=1"], "no variable named 'y'"),
        (["--list", "items=nowhere.txt"], "Cannot read nowhere.txt"),
        (["--until", "x"], "epoch>=4"),
        (["--until", "x=>4"], "epoch>=4"),
        (["--until", "x>0,5"], "a number"),
        (["--timeout", "nan"], "--timeout"),
        (["-o", "p.sb3"], "--force"),
    ],
)
def test_bad_options(run, arguments, message):
    result = run(CALLS, *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_name_in_two_sprites_needs_a_choice(run):
    sprites = [Sprite(name, [b.when_flag_clicked(b.say(x))]) for name in ("Cat", "Dog")]
    assert "--sprite" in run(new_project(*sprites), "--set", "x=5").stderr
    assert run(new_project(*sprites), "--set", "x=5", "--sprite", "Cat").stdout == "0\n5\n"


def test_set_overrides_a_starting_literal_but_not_a_later_one(run):
    result = run(
        project(rate.set(0.1), b.say(rate), rate.set(0.01), b.say(rate)), "--set", "rate=5"
    )
    assert result.stdout.startswith("5\n0.01\n")
    assert "sets 'rate' to 0.1. This run uses 5" in result.stderr
    assert "sets 'rate' to 0.01 after your value was used" in result.stderr


def test_set_reaches_set_up_behind_a_call_or_a_broadcast_but_not_a_schedule():
    reader = b.when_flag_clicked(b.say(rate))
    lower = b.when_received("lower", rate.set(0.01))
    steps = b.broadcast("set up", wait=True), b.say(rate), b.broadcast("lower", wait=True)
    set_up = b.when_received("set up", FAST()), b.define(FAST, rate.set(0.1))
    result = said(steps, b.say(rate), reader, lower, *set_up, variables={"rate": 5})
    assert result == ["5", "5", "0.01"]


def test_text_in_place_of_a_number_gets_a_note(run):
    assert "counts as 0" in run(project(rate.set(0.1)), "--set", "rate=O.5").stderr


def test_a_project_with_no_green_flag_script_gets_a_note(run):
    assert "--call" in run(new_project(Sprite("Cat"))).stderr


def test_set_holds_when_another_script_reads_first_or_a_block_sets_it():
    setter = b.when_flag_clicked(rate.set(0.1), b.say(rate))
    assert said(b.say(rate), setter, variables={"rate": 5}) == ["5", "5"]
    assert said(*without_refresh(rate.set(0.1)), b.say(rate), variables={"rate": 5}) == ["5"]


@pytest.mark.parametrize(
    "overwrite",
    [
        rate.set(x + 1),
        items.clear(),
        items.delete("all"),
        b.repeat(items.length(), items.delete(1)),
        b.repeat(items.length(), x.change(1), items.replace(x, 0)),
    ],
)
def test_a_preset_that_is_overwritten_unread_is_an_error(overwrite):
    presets = {"variables": {"rate": 5}, "lists": {"items": [1, 2]}}
    reads = b.say(b.join(rate, items.item(2)))
    with pytest.raises(InputError, match="'when green flag clicked' in 'Cat' overwrites"):
        said(overwrite, reads, **presets)
    assert said(items.replace(1, 0), reads, overwrite, **presets) == ["52"]


def test_a_heading_among_numbers_is_kept_with_a_warning(run, tmp_path):
    (tmp_path / "data.csv").write_text("name,size\ncat,1\ndog,2\n")
    result = run(project(b.say(items)), "--list", "items=data.csv", "--column", "2")
    assert result.stdout == "size 1 2\n"
    assert "item 1 is 'size'" in result.stderr


def test_until_looks_only_at_writes_and_stops_without_refresh(run):
    archive = project(x.set(0), *without_refresh(b.forever(x.change(1))), variables={"x": 9})
    result = run(archive, "--until", "x >= 3", "--watch", "x", "--json")
    assert result.exit_code == 0
    assert json.loads(result.stdout)["targets"]["Cat"]["variables"] == {"x": "3"}
    assert result.stderr.startswith("x = 0\nx = 1\nx = 2\nx = 3\n")


def test_history_holds_each_write():
    player = Player(hand_network())
    history = player.run(RunOptions(watch=["loss"])).history["loss"]
    assert list(history) == player.stage.get_list("losses")


def test_the_manuals_training_command(run, tmp_path):
    options = "--set", "learning rate=0.05", "--watch", "loss", "--until", "epoch>=4"
    assert run(hand_network(epochs=9), *options, "-o", "trained.sb3").exit_code == 0
    trained = Player(tmp_path / "trained.sb3").stage
    assert (trained.get("learning rate"), len(trained.get_list("losses"))) == ("0.05", 4)


def test_an_unanswered_question_is_no_failure(run):
    result = run(project(block("sensing_askandwait", "Name?")))
    assert (result.exit_code, result.stdout) == (0, "Name?\n")
    assert "--answer" in result.stderr


def test_timeout_still_saves(run, tmp_path):
    archive = project(*without_refresh(b.forever(x.change(1))))
    assert run(archive, "--timeout", "0.2", "-o", "saved.sb3").exit_code == 1
    assert Player(tmp_path / "saved.sb3").target("Cat").get("x") > 0


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_still_reports_and_saves(tmp_path):
    archive = project(*without_refresh(x.set(1), b.say("started"), b.forever()))
    (tmp_path / "p.sb3").write_bytes(archive.to_bytes())
    # A test runner in the background would pass on its deafness to Ctrl-C.
    start = "import signal; signal.signal(2, signal.default_int_handler)"
    code = f"{start}; from scratchgen.cli import main; main()"
    command = [sys.executable, "-c", code, "run", "p.sb3", "-o", "saved.sb3", "--timeout", "60"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        assert process.stdout.readline() == "started\n"
        process.send_signal(signal.SIGINT)
        printed, errors = process.communicate()
    assert (process.returncode, printed) == (1, "x = 1\n")
    assert "interrupted" in errors
    assert Player(tmp_path / "saved.sb3").target("Cat").get("x") == 1


def test_a_second_ctrl_c_does_not_stop_the_saving(run, tmp_path, monkeypatch):
    saved = Player.saved
    monkeypatch.setattr(Player, "saved", lambda me: signal.raise_signal(signal.SIGINT) or saved(me))
    assert run(project(x.set(1)), "-o", "saved.sb3").exit_code == 0
    assert Player(tmp_path / "saved.sb3").target("Cat").get("x") == 1


def test_scratch_goes_on_training_a_saved_project(run, tmp_path, vm):
    archive = hand_network()
    run(archive, "-o", "trained.sb3")
    vm.validate(tmp_path / "trained.sb3")
    with vm.load(tmp_path / "trained.sb3") as saved:
        saved.green_flag()
        theirs = saved.get_list("losses")
    player = Player(archive)
    player.run()
    player.run()
    assert theirs == pytest.approx(player.stage.get_list("losses"), rel=1e-12)
    assert archive == hand_network()


def test_saving_keeps_other_peoples_projects_as_they_were(corpus):
    paths = sorted((corpus / "projects").glob("*3"))
    assert paths
    for path in paths:
        archive = read_archive(path)
        assert Player(archive).saved() == archive, path.name

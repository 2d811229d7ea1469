"""Starting projects as their authors do, and the state that a run begins and ends with."""

import json

import pytest

from scratchgen.runtime import Action, Player, RunOptions
from scratchgen.scratch import builder as b
from scratchgen.scratch.project import Monitor, Sprite, new_project
from scratchgen.scratch.sb3.archive import read_archive
from scratchgen.scratch.tree import List, Script, Variable, block, stack
from tests.cli import scratchgen
from tests.runtime.making import FAST, blocks_of, project

x, n, loss, items = Variable("x"), Variable("n"), Variable("loss"), List("items")
SPACE = block("sensing_keypressed", "space")


def on_key(key, *body):
    return Script(block("event_whenkeypressed", key), stack(*body))


@pytest.fixture
def run(tmp_path):
    def run(archive, *options, status=0):
        (tmp_path / "p.sb3").write_bytes(archive.to_bytes())
        return scratchgen("run", tmp_path / "p.sb3", "--json", *options, status=status)

    return run


def said(result):
    return json.loads(result.stdout)["said"]


EVERY_WAY = project(
    b.repeat(3, block("control_wait", 1)),
    b.say("flag"),
    on_key("up arrow", b.say("up")),
    on_key("a", b.repeat(3, x.change(1)), b.say(x)),
    b.when_received("Go", b.say("go")),
    b.define(FAST, b.say("fast")),
    Script(block("event_whenthisspriteclicked"), stack(b.say("ouch"))),
)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--key A --broadcast go --key up --call fast --key a", "flag 3 go up fast 6"),
        ("--call fast --click Cat --call fast", "fast ouch fast"),
    ],
)
def test_actions_come_in_the_order_typed(run, options, expected):
    assert said(run(EVERY_WAY, *options.split())) == expected.split()


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--key=spacebar", "There is no key 'spacebar'"),
        ("--key=b", '--key "up arrow" or --key a'),
        ("--broadcast=og", "Go"),
        ("--click=Dog", "Cat"),
    ],
)
def test_an_action_that_would_start_nothing_is_refused(run, option, message):
    assert message in run(EVERY_WAY, option, status=2).stderr


def test_a_note_says_what_starts_a_project(run):
    archive = new_project(Sprite("Cat", [on_key("space", b.say("hello"))]))
    assert "--key space" in run(archive).stderr
    assert said(run(archive, "--key", "space")) == ["hello"]


@pytest.mark.parametrize(
    "waits",
    [
        (block("control_wait_until", SPACE), b.say("pressed")),
        b.forever(b.if_(SPACE, b.say("pressed"))),
        b.forever(block("control_wait_until", SPACE), b.say("pressed")),
    ],
)
def test_a_script_that_looks_for_a_key_gets_it(run, waits):
    assert said(run(project(waits), "--key", "space")) == ["pressed"]
    assert "--key" in run(project(waits), status=1).stderr


@pytest.mark.parametrize("pace", [block("control_wait", 0.5), block("motion_turnright", 1)])
def test_an_animation_does_not_hold_a_key_back_but_work_does(run, pace):
    work = b.when_flag_clicked(b.repeat(600, n.change(1), block("motion_changexby", 1)))
    finish = on_key("space", b.say(n), block("control_stop", "all"))
    assert said(run(project(b.forever(pace), work, finish), "--key", "space")) == ["600"]


NAP = block("control_wait", 0.5)
REPORT = on_key("space", b.say(n), block("control_stop", "all"))


@pytest.mark.parametrize(
    "work",
    [
        b.repeat(40, n.change(1), NAP),
        b.repeat_until(n > 39, n.change(1), NAP),
        b.repeat(40, b.broadcast("step", wait=True)),
        (block("looks_sayforsecs", "Hello", 15), b.broadcast("all")),
    ],
)
def test_work_that_sleeps_is_waited_for(run, work):
    step = b.when_received("step", n.change(1), NAP)
    whole = b.when_received("all", b.repeat(40, n.change(1), NAP))
    assert said(run(project(work, step, whole, REPORT), "--key", "space"))[-1] == "40"


@pytest.mark.parametrize(
    "endless",
    [
        b.forever(x.set(block("sensing_timer")), block("motion_turnright", 1)),
        b.forever(x.change(1), NAP),
        b.broadcast("tick"),
        b.broadcast("spin", wait=True),
    ],
)
def test_what_never_ends_is_not_waited_for(run, endless):
    tick = b.when_received("tick", x.change(1), NAP, b.broadcast("tick"))
    spin = b.when_received("spin", b.forever(NAP))
    archive = project(endless, tick, spin, REPORT)
    assert said(run(archive, "--key", "space", "--timeout", 60)) == ["0"]


STEP = n.change(1), block("motion_turnright", 1)
HALT = on_key("space", x.set(1))


@pytest.mark.parametrize(
    "scripts",
    [
        [b.repeat_until(SPACE, STEP), b.say(n)],
        [b.repeat_until(SPACE, STEP, NAP), b.say(n * 15)],
        [b.repeat_until(SPACE | (n < 0), b.broadcast("step", wait=True)), b.say(n)],
        [b.forever(STEP, b.if_(SPACE, b.say(n), block("control_stop", "all")))],
        [b.repeat(400, STEP), n.set(0), b.repeat_until(SPACE, STEP), b.say(n)],
        [b.repeat_until(x.equals(1), STEP), b.say(n), HALT],
        [b.forever(STEP), REPORT],
    ],
)
def test_work_that_goes_on_until_a_key_gets_ten_seconds(run, scripts):
    archive = project(*scripts, b.when_received("step", STEP))
    result = run(archive, "--key", "space", "--timeout", 20)
    assert 140 < int(said(result)[0]) < 340
    assert "ten simulated seconds" in result.stderr


def test_work_that_looks_for_another_key_or_will_be_stopped_is_waited_for(run):
    until = b.repeat_until(block("sensing_keypressed", "q") | (n > 599), STEP)
    ender = b.when_flag_clicked(block("control_wait_until", n > 598), x.set(1))
    for scripts in ([until], [b.repeat_until(x.equals(1), STEP), ender]):
        assert int(said(run(project(*scripts, REPORT), "--key", "space"))[0]) >= 599


def test_a_note_names_the_action_that_never_came(run):
    archive = project(b.forever(n.change(1)), REPORT)
    assert "--key space never" in run(archive, "--key", "space", "--until", "n>9").stderr


def test_a_decimal_comma_in_place_of_a_zero_gets_a_note(run):
    assert "counts as 0" in run(project(n.set(x * 2)), "--set", "x=0,5").stderr


def test_a_timer_hat_sees_the_time_of_the_frame_before(vm):
    ticks = b.repeat(30, block("sensing_resettimer"), n.change(1), block("control_wait", 0))
    alarm = Script(block("event_whengreaterthan", "TIMER", 0.01), stack(b.say(n)))
    archive = project(ticks, block("control_stop", "all"), alarm)
    player = Player(archive)
    with vm.load(archive.to_bytes()) as theirs:
        assert player.run().said == theirs.green_flag().said == []
    assert player.target("Cat").get("n") == 30


@pytest.mark.parametrize("key", [None, "gone"])
def test_blocks_with_one_unknown_id_share_the_first_ones_variable(vm, key):
    cat = Sprite("Cat", [b.when_flag_clicked(x.set(1), n.set(2), b.say(b.join(x, ",", n)))])
    archive = new_project(cat, stage=Sprite("Stage", variables={"x": 0, "n": 0}))
    for _, entry in blocks_of(archive, "data_setvariableto"):
        entry["fields"]["VARIABLE"][1] = key
    with vm.load(archive.to_bytes()) as theirs:
        assert Player(archive).run().said == theirs.green_flag().said == ["2,0"]


def test_a_run_saves_what_scratch_saves(vm):
    changes = (
        block("motion_setrotationstyle", "left-right"),
        block("sensing_setdragmode", "draggable"),
        block("data_hidevariable", x),
        block("data_showlist", items),
    )
    archive = project(changes, variables={"x": 0}, monitors=[Monitor(x, 0, 0)])
    player = Player(archive)
    player.run()
    with vm.load(archive.to_bytes()) as theirs:
        theirs.green_flag()
        ours, expected = (
            (
                [saved.targets[1][key] for key in ("rotationStyle", "draggable")],
                {each["id"]: each["visible"] for each in saved.document["monitors"]},
            )
            for saved in (player.saved(), read_archive(theirs.save()))
        )
    assert ours[0] == expected[0] == ["left-right", True]
    # Only the editor gives the VM a monitor for what has never been shown.
    assert expected[1].items() < ours[1].items()
    assert [*ours[1].values()] == [False, True]


def test_a_given_value_only_starts_a_total_but_stands_for_a_constant():
    epochs = b.repeat(3, n.set(1), loss.set(0), loss.change(n), b.say(loss))
    options = RunOptions(variables={"loss": 5, "n": 2})
    assert Player(project(epochs)).run(options).said == ["7", "2", "2"]


def test_a_project_with_a_seed_of_its_own_gets_a_note(run):
    archive = project(b.say(Variable("seed")))
    assert "--set seed=5" in run(archive, "--seed", 5).stderr
    assert run(archive).stderr == run(archive, "--seed", 5, "--set", "seed=5").stderr == ""


def test_a_full_list_gets_a_note():
    fill = b.define(FAST, b.repeat(200_001, items.add(1)))
    assert "200,000 items" in Player(project(FAST(), fill)).run().notes[0]


def test_a_snapshot_brings_back_values_sprites_time_and_chance(new_player):
    report = b.say(b.join(x, items, block("motion_xposition"), block("sensing_timer")))
    work = b.repeat(9, x.change(b.random_fraction()), items.add(x), block("motion_changexby", x))
    born = Script(block("control_start_as_clone"), ())
    go = b.when_received("go", work, block("control_create_clone_of", "_myself_"), report)
    player = new_player(project(b.broadcast("go"), born, go, b.define(FAST)))
    player.run()
    snapshot, again = player.snapshot(), RunOptions("fast", actions=[Action("broadcast", "go")])
    first, later = player.run(again).said, player.run(again).said
    assert first != later
    for _ in range(2):
        snapshot.restore()
        assert player.run(again).said == first

"""Time, chance, questions and the blocks that cannot run here."""

import math

import pytest

from scratchgen.runtime import BudgetError, Player, RunOptions, RunTimeout
from scratchgen.scratch import builder as b
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import List, Script, Variable, block, stack
from scratchgen.support.errors import InputError, RunError
from tests.runtime.making import FAST, blocks_of, project, said, without_refresh

x, n, items = Variable("x"), Variable("n"), List("items")
TIMER = block("sensing_timer")


def test_waits_take_simulated_time():
    waits = block("control_wait", 600), block("looks_sayforsecs", "hello", 2)
    greeting, timer = said(waits, b.say(TIMER))
    assert greeting == "hello"
    assert float(timer) == pytest.approx(602, abs=0.1)


def test_a_very_long_wait_is_over_at_once_and_lets_shorter_ones_end_first():
    sooner = b.when_flag_clicked(block("control_wait", 1e7), b.say(TIMER), x.set(1))
    follower = b.when_flag_clicked(block("control_wait_until", x > 0), b.say(TIMER))
    said_at = said(block("control_wait", 1e9), b.say(TIMER), follower, sooner)
    assert [float(each) for each in said_at] == pytest.approx([1e7, 1e7, 1e9], abs=0.1)


def test_the_timer_advances_without_screen_refresh():
    loop = b.repeat_until(TIMER > 0.1, x.change(1))
    assert said(*without_refresh(loop, b.say(TIMER))) == ["0.133"]


def test_a_block_without_refresh_is_never_interrupted():
    other = b.when_flag_clicked(b.say(x))
    assert said(*without_refresh(b.repeat(10**6, x.change(1))), other) == ["1000000"]


def test_it_gives_way_where_it_waits_for_another_script():
    waits = block("control_wait_until", x > 0), b.say("after")
    assert said(*without_refresh(waits), b.when_flag_clicked(x.set(1))) == ["after"]


def test_a_redraw_ends_the_frame():
    assert said(b.repeat(30, block("motion_changexby", 1)), b.say(TIMER)) == ["1"]
    assert said(block("looks_hide"), b.repeat(30, block("motion_changexby", 1)), b.say(TIMER)) == [
        "0"
    ]


def test_a_timer_hat_starts_once_when_its_time_comes():
    alarm = Script(block("event_whengreaterthan", "TIMER", 2), stack(b.say(TIMER)))
    assert said(alarm) == ["2.066"]  # the hat sees the time of the frame before


def test_a_glide_takes_its_time():
    glide = block("motion_glidesecstoxy", 1, 100, 0)
    halfway = b.when_flag_clicked(block("control_wait", 0.5), b.say(block("motion_xposition")))
    middle, end = said(glide, b.say(block("motion_xposition")), halfway)
    assert (float(middle), end) == (pytest.approx(50, abs=4), "100")


def test_the_seed_decides_the_random_numbers():
    dice = b.repeat(60, b.say(block("operator_random", 1, 6)))
    assert said(dice, seed=1) == said(dice, seed=1) != said(dice, seed=2)
    assert set(said(dice)) == set("123456")
    assert 0 < float(said(b.say(b.random_fraction()))[0]) < 1


def test_a_random_number_is_drawn_once_even_where_the_sum_goes_the_careful_way():
    def draws(other):
        return said(x.set(other), b.repeat(5, b.say(b.random_fraction() + items.item(x))))

    assert draws(1) == said(b.repeat(5, b.say(b.random_fraction())))


def test_questions_take_the_answers_in_order_and_then_end_the_run():
    chat = b.forever(block("sensing_askandwait", "Name?"), b.say(block("sensing_answer")))
    result = Player(project(chat)).run(RunOptions(answers=["Ada", "😀"]))
    assert result.said == ["Name?", "Ada", "Name?", "😀", "Name?"]
    assert result.ending == "unanswered"


@pytest.mark.parametrize("opcode", ["sensing_touchingcolor", "sensing_loudness", "robot_getSpeed"])
def test_a_block_that_needs_more_stops_the_run_only_when_reached(opcode):
    archive = project(b.if_(x > 0, b.say(block("sensing_loudness"))), b.say("fine"))
    blocks_of(archive, "sensing_loudness")[0][1]["opcode"] = opcode
    assert Player(archive).run().said == ["fine"]
    with pytest.raises(RunError, match=rf"{opcode.split('_')[1]}.*'Cat'"):
        Player(archive).run(RunOptions(variables={"x": 1}))


def test_waiting_for_a_key_is_reported():
    with pytest.raises(RunError, match="key press"):
        said(block("control_wait_until", block("sensing_keypressed", "space")))


ENDLESS = [
    b.forever(),
    b.forever(block("sound_setvolumeto", 0)),
    b.repeat(math.inf, x.change(1)),
    b.repeat_until(x < -1, x.change(1)),
]


@pytest.mark.parametrize("loop", ENDLESS)
@pytest.mark.parametrize("warp", [True, False])
def test_budget_and_timeout_stop_any_loop(loop, warp):
    player = Player(project(b.define(b.signature("spin", warp=warp), loop)))
    with pytest.raises(BudgetError):
        player.target("Cat").call("spin", budget=1000)
    with pytest.raises(RunTimeout):
        player.run(RunOptions(call="spin", timeout=0.02))


def test_a_loop_that_stops_early_is_charged_only_for_its_turns():
    loop = b.repeat(10**9, x.change(1), b.if_(x > 4, block("control_stop", "this script")))
    cat = Player(project(b.define(FAST, loop))).target("Cat")
    cat.call("fast", budget=10)
    assert cat.get("x") == 5


@pytest.mark.parametrize("warp", [True, False])
def test_deep_recursion_works_and_endless_recursion_is_stopped(warp):
    down, depth = b.signature("down %s", "depth", warp=warp), b.argument("depth")
    body = b.if_(~depth.equals(0), down(depth - 1), x.change(1))
    cat = Player(project(b.define(down, body))).target("Cat")
    cat.call("down %s", 100_000)
    assert cat.get("x") == 100_000
    with pytest.raises(RunError, match="recursion"):
        cat.call("down %s", -1)


GROW = b.signature("grow %s", "text")


@pytest.mark.parametrize(
    "parts",
    [
        [x.set("ab"), b.forever(x.set(b.join(x, x)))],
        [x.set("ab" * 500), b.forever(n.change(1), items.add(b.join(x, n)))],
        [b.forever(x.set(b.join(b.join(x, "abcdefghij" * 5), ",")))],
        [items.add("ab"), b.forever(items.add(items))],
        [GROW(""), b.define(GROW, GROW(b.join(b.argument("text"), "a")))],
    ],
)
def test_runaway_text_is_stopped(parts):
    with pytest.raises(RunError, match="text grew"):
        said(*parts)


def test_text_that_is_let_go_does_not_count():
    assert said(b.repeat(30_000, x.set(b.join(x, "a"))), b.say(block("operator_length", x))) == [
        "30001"
    ]


def test_clones_stop_at_scratchs_limit():
    clone = block("control_create_clone_of", "_myself_")
    breed = Script(block("control_start_as_clone"), stack(n.change(1), clone, clone))
    cat = Sprite("Cat", [b.when_flag_clicked(clone), breed])
    player = Player(new_project(cat, stage=Sprite("Stage", variables={"n": 0})))
    (note,) = player.run().notes
    assert "300 clones" in note
    assert player.stage.get("n") == 300


@pytest.mark.parametrize("filled_first", [True, False])
def test_clones_cannot_fill_the_memory_with_lists(filled_first):
    clones = b.repeat(300, block("control_create_clone_of", "_myself_"))
    fill = b.define(FAST, b.repeat(200_000, items.add(0)))
    each_clone = Script(block("control_start_as_clone"), stack(FAST()))
    with pytest.raises(RunError, match="clones of 'Cat'"):
        said(*([FAST(), clones] if filled_first else [clones, each_clone]), fill)


def test_a_list_stops_growing_at_scratchs_limit():
    source = List("source")
    fill = b.repeat(
        200_005, items.add(source.item(items.length() + 1)), x.set(items.item(items.length()))
    )
    cat = Player(project(b.define(FAST, fill))).target("Cat")
    cat.set_list("source", range(200_005))
    cat.call("fast")
    assert cat.get_list("items") == list(range(200_000))
    assert cat.get("x") == 199_999


def test_long_scripts_and_deep_nesting():
    total = x
    for _ in range(300):
        total = total + 1
    nest = x.change(1)
    for level in range(120):
        nest = b.repeat(1, nest) if level % 2 else b.if_(x > -1, nest)
    stop = b.if_(x > 0, block("control_stop", "this script"))
    for _ in range(40):
        stop = b.repeat(2, stop)
    assert said([x.change(1)] * 5000, nest, b.say(total), stop, b.say("too far")) == ["5301"]


def test_no_name_or_text_becomes_code():
    nasty = "'\"\\\n{}{0} t1 = __import__('os') #"
    custom = b.signature(f"{nasty} %s", nasty)
    body = Variable(nasty).set(b.join(b.argument(nasty), nasty)), b.say(Variable(nasty))
    assert said(custom(nasty), b.define(custom, body)) == [nasty * 2]


def test_counting_blocks():
    player = Player(project(b.define(FAST, b.repeat(10, x.set(x + 1)))), counting=True)
    player.target("Cat").call("fast")
    assert player.blocks_run == 11 + 10 * 3  # the repeat runs once more, to find that it is done


def test_unknown_names_get_the_nearest():
    player = Player(project(Variable("learning rate").set(1)))
    with pytest.raises(InputError, match="Did you mean 'Cat'"):
        player.target("cat")
    with pytest.raises(InputError, match="Did you mean 'learning rate'"):
        player.target("Cat").get("learning_rate")

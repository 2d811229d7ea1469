"""Corners of Scratch that random programs do not reach. The official VM is the judge of each."""

import pytest

from scratchgen.runtime import Player, RunOptions
from scratchgen.scratch import builder as b
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.sb3.archive import read_archive
from scratchgen.scratch.tree import Script, Variable, block
from tests.runtime.making import FAST, blocks_of, project

x, y = Variable("x"), Variable("y")
A, B = b.say("a"), b.say("b")
PROMISE = block("sound_setvolumeto", 50)
SLOW, SHOW = b.signature("slow", warp=False), b.signature("show %s", "n")
flag = b.when_flag_clicked


@pytest.fixture
def said_in_both(vm):
    def said(archive):
        content = archive.to_bytes()
        ours = Player(read_archive(content)).run(RunOptions(timeout=30)).said
        with vm.load(content) as loaded:
            assert ours == loaded.green_flag().said
        return ours

    return said


def hidden(*scripts):
    """Without a renderer, the official VM does not end a frame for a visible sprite."""
    return new_project(Sprite("Cat", scripts, visible=False))


@pytest.mark.parametrize("last", [PROMISE, SLOW(), b.if_(x < 1, SLOW())])
def test_a_loop_that_ends_in_a_promise_gives_way_only_once_a_turn(said_in_both, last):
    scripts = flag(b.repeat(3, A, last)), flag([(B, PROMISE)] * 3), b.define(SLOW, PROMISE)
    assert said_in_both(hidden(*scripts)) == list("ababab")


@pytest.mark.parametrize(
    ("start", "order"),
    [(PROMISE, "ababab"), (SLOW(), "ababab"), (b.if_(x < 1, PROMISE, x.set(1)), "aaabbb")],
)
def test_a_promise_in_the_outermost_stack_turns_the_refresh_back_on(said_in_both, start, order):
    blocks = b.define(FAST, start, b.repeat(3, A)), b.define(SLOW, PROMISE)
    rival = flag(PROMISE, b.repeat(3, B))
    assert said_in_both(hidden(flag(FAST()), rival, *blocks)) == list(order)


def test_a_timer_hat_that_is_true_at_once_starts_after_the_flag(said_in_both):
    hat = Script(block("event_whengreaterthan", "TIMER", -1), (B,))
    assert said_in_both(hidden(hat, flag(A))) == ["a", "b"]


def test_the_tempo_is_the_saved_one(said_in_both):
    archive = project(b.say(block("sensing_timer")))
    archive.targets[0]["tempo"] = 90
    blocks_of(archive, "sensing_timer")[0][1]["opcode"] = "music_getTempo"
    assert said_in_both(archive) == ["90"]


def test_backspaces_are_dropped(said_in_both):
    assert said_in_both(project(b.say("a\bb \\b \\\b"))) == ["ab \\b \\"]


def test_arguments_come_from_the_first_prototype_even_if_it_is_loose(said_in_both):
    archive = project(SHOW("hello"), b.define(SHOW, b.say(b.argument("old"))))
    ((_, entry),) = blocks_of(archive, "procedures_prototype")
    mutation = entry["mutation"] | {"argumentnames": '["old"]'}
    loose = entry | {"parent": None, "inputs": {}, "mutation": mutation}
    archive.targets[1]["blocks"] = {"0": loose} | archive.targets[1]["blocks"]
    assert said_in_both(archive) == ["hello"]


def test_an_argument_with_no_input_and_no_default(said_in_both):
    archive = project(SHOW("hello"), b.define(SHOW, b.say(b.argument("n"))))
    blocks_of(archive, "procedures_prototype")[0][1]["mutation"]["argumentdefaults"] = "[]"
    blocks_of(archive, "procedures_call")[0][1]["inputs"] = {}
    assert said_in_both(archive) == ["undefined"]


def test_a_menu_that_is_no_shadow(said_in_both):
    archive = project(block("looks_switchcostumeto", "blank"), A)
    blocks_of(archive, "looks_costume")[0][1]["shadow"] = False
    assert said_in_both(archive) == ["a"]


def test_adding_to_a_long_text_leaves_its_copies_alone(said_in_both):
    grow = x.set(b.join(b.join(x, block("operator_length", x)), "😀"))
    said = said_in_both(project(b.repeat(100, grow), y.set(x), grow, grow, b.say(y), b.say(x)))
    assert said[1].startswith(said[0])
    assert len(said[1]) == len(said[0]) + 8


def test_case_beyond_the_first_plane(said_in_both):
    equal = block("operator_equals", "\U00010400É😀", "\U00010428é😀")
    assert said_in_both(project(b.say(equal))) == ["true"]

"""Each analysis, on scripts small enough to see the answer."""

import pytest

from scratchgen.program import Program
from scratchgen.program.counters import loop_counters
from scratchgen.program.ir import Op, constant
from scratchgen.runtime.blocks import IMPLEMENTATIONS
from scratchgen.scratch import builder as b
from scratchgen.scratch.effects import EFFECTS, Kind, State
from scratchgen.scratch.opcodes import OPCODES
from scratchgen.scratch.tree import List, Variable, block
from tests.runtime.making import FAST, blocks_of, kinds_of, project

x, y, i, items = Variable("x"), Variable("y"), Variable("i"), List("items")
STOP = block("control_stop", "this script")
SLOW = b.signature("slow", warp=False)


def loaded(*parts, **contents):
    """The program, and its green flag script."""
    program = Program(project(*parts, **contents))
    return program, program.sprites[1].hats["event_whenflagclicked", ""][0]


def names(places):
    return {place.name for place in places}


def test_every_known_block_has_its_effects():
    assert {name for name, row in OPCODES.items() if row.shape != "hat"} <= EFFECTS.keys()
    assert IMPLEMENTATIONS.keys() <= EFFECTS.keys()


def test_casts_are_written_out_where_they_can_matter():
    program, flag = loaded(x.set(items.item(i) * "2" + items.length()), b.if_(b.join(x, 1)))
    assert repr(program.bodies[flag]) == (
        "SEQUENCE(SET('x', ADD(MULTIPLY(NUMBER(ITEM('items', POSITION('items', READ('i')))), "
        "CONSTANT(2.0)), COUNT('items'))), "
        "IF(TRUTH(JOIN(TEXT(READ('x')), CONSTANT('1'))), SEQUENCE(), SEQUENCE()))"
    )


def test_equal_trees_are_one_key():
    program, flag = loaded(x.change(1), x.set(x + "1"), x.set(y + 1))
    assert len(set(program.bodies[flag].args)) == 2
    assert len({constant(value) for value in (0.0, -0.0, False, "0", 0.0)}) == 4


def test_calls_in_inputs_and_recursion():
    ping, pong = b.signature("ping"), b.signature("pong")
    scripts = b.define(ping, pong()), b.define(pong, x.set(ping() + FAST())), b.define(FAST)
    program, flag = loaded(ping(), *scripts, b.define(SLOW))
    calls, own = program.calls, flag.sprite.procedures
    assert calls.reachable(flag) == [flag, own["ping"], own["pong"], own["fast"]]
    assert [name for name in own if calls.is_recursive(own[name])] == ["ping", "pong"]
    assert (calls.hats(own["fast"]), calls.hats(own["slow"])) == ([flag], [])


@pytest.mark.parametrize(
    ("body", "waits", "takes_turns"),
    [
        (x.set(1), False, False),
        (b.repeat(2), False, True),
        (FAST(), False, False),
        (SLOW(), False, True),
        (b.if_(x > 0, block("control_wait", 1)), True, False),
    ],
)
def test_giving_way(body, waits, takes_turns):
    program, flag = loaded(body, b.define(FAST, b.repeat(2)), b.define(SLOW, SLOW()))
    effects = program.effects.of_routine(flag)
    assert (effects.waits, effects.takes_turns) == (waits, takes_turns)


def test_effects_reach_through_calls_and_other_sprites_variables():
    peek = b.define(FAST, items.add(block("sensing_of", "y", "Cat")))
    program, flag = loaded(x.set(FAST()), peek, variables={"y": 0, "i": 0})
    effects = program.effects.of_routine(flag)
    assert (names(effects.reads), names(effects.writes)) == ({"items", "y"}, {"items", "x"})


def test_an_unknown_block_may_do_anything():
    archive = project(x.set(1), block("looks_show"), variables={"y": 0})
    blocks_of(archive, "looks_show")[0][1]["opcode"] = "robot_dance"
    program = Program(archive)
    (flag,) = program.bodies
    effects = program.effects.of_routine(flag)
    assert names(effects.reads) == names(effects.writes) == {"x", "y"}
    assert effects.waits and effects.changes is State.ALL
    assert {kinds_of(program).held_by(place) for place in effects.writes} == {Kind.ANY}
    assert "x" in names(program.liveness.after(flag, flag.script.body[0]))


@pytest.mark.parametrize(
    ("rest", "is_live"),
    [
        ([b.say(x)], True),
        ([x.set(2), b.say(x)], False),
        ([b.repeat(y, x.set(2)), b.say(x)], True),  # it may run no turn
        ([b.if_else(y > 0, x.set(2), x.set(3)), b.say(x)], False),
        ([FAST(), b.say(x), b.define(FAST, x.set(2))], False),
        ([FAST(), b.say(x), b.define(FAST, b.if_(y > 0, STOP), x.set(2))], True),
        ([y.set(FAST()), x.set(2), b.define(FAST, block("procedures_return", x))], True),
        ([b.repeat(2), x.set(2), b.when_received("draw", b.say(x))], True),
        ([], False),
    ],
)  # fmt: skip
def test_liveness(rest, is_live):
    program, flag = loaded(x.set(1), *rest)
    assert ("x" in names(program.liveness.after(flag, flag.script.body[0]))) == is_live


def test_kinds_follow_copies_arguments_and_the_saved_values():
    keep = b.signature("keep %s", "value")
    scripts = keep(x > 0), i.set(items.item(1)), b.define(keep, items.add(b.argument("value")))
    program, flag = loaded(x.change(y), *scripts, lists={"items": ["1"]}, variables={"y": "a"})
    assert {place.name: kinds_of(program).held_by(place) for place in flag.sprite.places} == {
        "x": Kind.DOUBLE,
        "y": Kind.WORD,
        "items": Kind.NUMERAL | Kind.BOOLEAN,
        "i": Kind.NUMBER | Kind.NUMERAL | Kind.BOOLEAN | Kind.BLANK,
    }


@pytest.mark.parametrize(
    ("body", "more", "counters"),
    [
        ([i.change(1), x.set(x - "2"), y.change(x)], [], {"i": 1, "x": -2}),
        ([b.if_(x > 0, i.change(1))], [], {}),
        ([i.change(1), i.change(1)], [], {}),
        ([i.change(1), FAST()], [b.define(FAST, i.set(0))], {}),
        ([i.change(1)], [b.when_received("reset", i.set(0))], {}),
    ],
)
def test_loop_counters(body, more, counters):
    program, flag = loaded(b.repeat(5, body), *more)
    (loop,) = program.bodies[flag].args
    assert loop.op is Op.REPEAT
    assert {
        place.name: step for place, step in loop_counters(flag, loop, program.effects).items()
    } == counters

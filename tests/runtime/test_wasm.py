"""The WebAssembly back end: when it is used, and that nobody can tell."""

import math
import random
import signal
import subprocess
import sys

import pytest

from scratchgen.runtime import BudgetError, Console, Player, RunOptions, RunTimeout
from scratchgen.runtime.backends.wasm import engines
from scratchgen.scratch import builder as b
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import List, Script, Variable, block, stack
from scratchgen.support.errors import RunError
from tests.projects import classics
from tests.projects.hand_network import hand_network
from tests.projects.random_kernels import Kernels
from tests.projects.random_programs import exactly
from tests.runtime.making import FAST, project, without_refresh

x, n, items, others = Variable("x"), Variable("n"), List("items"), List("others")
TIMER = block("sensing_timer")


def state(player):
    return repr([(each.variables, each.lists) for each in player.targets])


def both(archive, **options):
    """Runs it in each back end, which must agree to the last bit. Gives the second's player."""
    players = [Player(archive, native=native, counting=True) for native in (False, True)]
    results = [player.run(RunOptions(**options)) for player in players]
    assert results[0] == results[1]
    assert state(players[0]) == state(players[1])
    assert players[0].blocks_run == players[1].blocks_run
    assert players[1].native_share > 0.5
    return players[1]


@pytest.mark.parametrize(
    ("archive", "answer"),
    [
        (classics.digits_of_pi(16), [3141, 5926, 5358, 9793]),
        (classics.sieve(1, 1000), [168]),
        (classics.recursion(15), [610]),
        (classics.string_building(2, 20), [8, 65]),
    ],
)
def test_classic_programs(archive, answer):
    assert both(archive).stage.get_list("result") == answer


@pytest.mark.parametrize("warp", [True, False])
def test_a_long_run_moves_there_by_itself_and_nothing_shows_it(warp):
    archive = hand_network(inputs=200, samples=20, epochs=10, warp=warp)
    usual, slow = Player(archive), Player(archive, native=False)
    options = RunOptions(watch=["loss"], variables={"learning rate": 0.01}, until="epoch>=9")
    assert usual.run(options) == slow.run(options)
    assert state(usual) == state(slow)
    assert usual.native_share > 0.3
    assert slow.native_share == 0


def test_a_short_run_does_not_even_import_it(tmp_path):
    code = (
        "import scratchgen, sys; scratchgen.check(scratchgen.build('gelu.sb3', ['gelu']).path); "
        "print([name for name in sys.modules if 'wasm' in name])"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert done.stdout.strip() == b"[]"


def test_without_an_engine_all_runs_in_python(monkeypatch):
    monkeypatch.setitem(sys.modules, "wasmtime", None)
    assert engines.available_engine() is None
    player = Player(classics.sieve(1, 1000), native=True)
    player.run()
    assert (player.stage.get_list("result"), player.native_share) == ([168], 0)


def test_a_loop_that_keeps_asking_python_goes_back_to_it():
    spell = b.repeat(400_000, n.change(1), x.set(b.join(n / 7, "")))
    player = Player(project(*without_refresh(spell)))
    player.run()
    assert 0 < player.native_share < 0.1


@pytest.mark.parametrize("seed", [None, 1])
def test_the_clock_the_dice_and_a_rival_see_the_same(restless, seed):
    if seed:
        restless(seed)
    work = b.signature("work %s", "label", warp=False)
    turn = x.change(b.random_fraction()), b.if_((n % 997).equals(0), items.add(TIMER)), n.change(1)
    body = b.repeat(1000 if seed else 30_000, turn), items.add(b.argument("label"))
    rival = b.when_flag_clicked(b.repeat(3, block("control_wait", 0.01), others.add(n), x.set(0)))
    both(project(b.repeat(3, work(b.join("part ", n))), b.define(work, body), rival))


@pytest.mark.parametrize("seed", range(20))
def test_quick_code_that_gives_up_draws_no_number_twice(each_way, seed):
    players = []
    for player in each_way(Kernels(seed, chance=True).project(), seed):
        player.run()
        players.append(player)
    assert state(players[0]) == state(players[1])


def test_neighbouring_items_that_reach_past_either_end_of_a_list():
    window = items.item(n - 2) + items.item(n) * 10 + items.item(n + 2) * 100
    fill = b.repeat(9, items.add(items.length() + 1)), b.repeat(3, items.delete("last"))
    sweep = n.set(0), b.repeat(8, others.add(window), n.change(1))
    cat = both(project(*without_refresh(fill, sweep))).target("Cat")
    assert cat.get_list("others") == [200, 310, 420, 531, 642, 53, 64, 5]


def test_a_script_that_waits_for_something_else_does_not_hold_a_loop_back():
    work = b.repeat(5, b.repeat(50_000, x.change(1)), n.change(1))
    waiting = b.when_flag_clicked(block("control_wait_until", n > 2), b.say(x), b.say(TIMER))
    archive = project(work, work, waiting)
    player = Player(archive)
    assert player.run().said == Player(archive, native=False).run().said == ["150000", "0.2"]
    assert player.native_share > 0.3


def test_set_up_that_draws_keeps_no_caller_in_python():
    set_up = b.if_(n.equals(0), b.repeat(9, block("motion_changexby", 1)))
    step = b.define(FAST, set_up, n.change(1))
    player = Player(project(b.repeat(600_000, FAST()), step))
    player.run()
    assert player.native_share > 0.5


def test_a_loop_in_a_block_that_also_waits():
    pause = block("control_wait", 1)
    both(project(*without_refresh(b.repeat(1000, x.change(1)), pause), b.when_flag_clicked(pause)))


def test_a_listener_sees_every_variable_as_it_is():
    player = Player(project(*without_refresh(b.repeat(3, x.change(2), n.change(1)))), native=True)
    seen = []
    console = Console(watch=lambda *_: seen.append(player.target("Cat").get("x")))
    player.run(RunOptions(watch=["n"]), console)
    assert seen == [2, 4, 6]


def test_each_clone_has_its_own_variables_and_lists():
    fill = b.define(
        FAST, b.repeat(200, items.add(items.length() + x), n.change(items.item("last")))
    )
    born = Script(block("control_start_as_clone"), stack(FAST(), b.say(n), FAST(), b.say(n)))
    breed = b.repeat(3, x.change(1), FAST(), block("control_create_clone_of", "_myself_"))
    both(project(breed, fill, born))


def test_until_stops_within_a_loop_with_the_state_intact():
    loop = b.repeat(10**9, items.add(n), n.change(1))
    cat = both(project(*without_refresh(loop)), until="n>=500").target("Cat")
    assert (cat.get("n"), len(cat.get_list("items"))) == (500, 500)


@pytest.mark.parametrize("warp", [True, False])
@pytest.mark.parametrize("slow", [x.change(1), x.set(block("data_itemnumoflist", "none", items))])
def test_budget_and_timeout_stop_a_loop(warp, slow):
    spin = b.define(b.signature("spin", warp=warp), b.forever(n.change(1), slow))
    player = Player(project(spin, lists={"items": ["a"] * 50_000}), native=True)
    with pytest.raises(BudgetError):
        player.target("Cat").call("spin", budget=10)
    assert player.target("Cat").get("n") == 10
    with pytest.raises(RunTimeout):
        player.run(RunOptions(call="spin", timeout=0.05))


def test_a_timeout_stops_long_searches_in_python_too():
    search = b.forever(n.change(1), x.set(block("data_itemnumoflist", "b", items)))
    player = Player(
        project(*without_refresh(search), lists={"items": ["a"] * 50_000}), native=False
    )
    with pytest.raises(RunTimeout):
        player.run(RunOptions(timeout=0.05))
    assert float(player.target("Cat").get("n")) < 100


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such timer")
def test_ctrl_c_stops_a_loop_and_keeps_its_work():
    player = Player(project(b.define(FAST, b.repeat(x, n.change(1)))), native=True)
    cat = player.target("Cat")
    cat.call("fast")
    cat.set("x", math.inf)
    before = signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        with pytest.raises(KeyboardInterrupt):
            cat.call("fast")
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGALRM, before)
        signal.signal(signal.SIGINT, usual)
    assert cat.get("n") > 1000


def test_recursion_too_deep_for_it_goes_on_in_python():
    down, depth = b.signature("down %s", "depth"), b.argument("depth")
    body = b.if_(~depth.equals(0), items.add(depth), down(depth - 1), x.change(1))
    cat = Player(project(b.define(down, body)), native=True).target("Cat")
    cat.call("down %s", 50_000)
    assert (cat.get("x"), cat.get_list("items")) == (50_000, list(range(50_000, 0, -1)))
    with pytest.raises(RunError, match="recursion"):
        cat.call("down %s", -1)


@pytest.mark.parametrize(
    "growth",
    [x.set(b.join(x, x)), (n.change(1), items.add(b.join(n, x))), items.add(b.join(x, x))],
)
def test_runaway_text_is_stopped(growth):
    archive = project(*without_refresh(x.set("ab" * 2000), b.forever(growth)))
    with pytest.raises(RunError, match="text grew"):
        Player(archive, native=True).run()


def test_a_list_stops_growing_at_scratchs_limit():
    fill = b.repeat(200_002, items.add(1)), block("data_insertatlist", 2, 1, items)
    player = Player(project(*without_refresh(fill)), native=True)
    assert "200,000 items" in player.run().notes[0]
    assert player.target("Cat").get_list("items") == [2] + [1] * 199_999


def test_numbers_and_their_spellings(vm):
    """Many more than the awkward values, for the parts that only this back end has."""
    draw = random.Random(0)
    numbers = [draw.choice([-1, 1]) * 2 ** draw.uniform(-1074, 1023) for _ in range(300)]
    numbers += [draw.randrange(-(10**power), 10**power) for power in range(1, 20)] * 5
    numbers += [2**power - less for power in (31, 52, 53) for less in (0, 1, 2)] * 3
    numbers += [draw.uniform(-999, 999) for _ in range(300)]
    numbers += ["".join(draw.choices("0123456789" * 3 + ".-+eI ", k=k % 19)) for k in range(900)]
    draw.shuffle(numbers)
    one, other = items.item(n), items.item(n + 1)
    results = [b.join("", one), b.join(one, other) * 1, one % other, one > other]
    each = n.change(1), [others.add(result) for result in results]
    archive = new_project(Sprite("Cat", [b.define(FAST, b.repeat(items.length(), each))]))
    with vm.load(archive.to_bytes()) as theirs:
        players = theirs, Player(archive, native=True).target("Cat")
        for player in players:
            player.set_list("items", numbers)
            player.call("fast")
        assert exactly(players[1].get_list("others")) == exactly(theirs.get_list("others"))

"""A recorded run is the same run, and its gradients are those of the official VM."""

from pathlib import Path

import pytest

from scratchgen.diagnosis.training import watch_training
from scratchgen.program.ir import Op
from scratchgen.runtime import Player, RunOptions
from scratchgen.runtime.backends.tape import Store, origin
from scratchgen.runtime.recording import record
from scratchgen.runtime.vm.values import exported
from scratchgen.scratch import builder as b
from scratchgen.scratch.tree import List, Variable
from tests.projects.random_programs import Calculations, Crowd, exactly
from tests.runtime.making import project

NETWORKS = Path(__file__).parents[1] / "projects" / "networks"


def stores(tape, name):
    return [each for each in tape.entries if type(each) is Store and each.cell.place.name == name]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", [Calculations, Crowd])
def test_recording_changes_nothing(kind, seed):
    archive = kind(seed).project()
    tape, player = record(archive), Player(archive)
    if tape.error is None:
        player.run()
    else:
        with pytest.raises(type(tape.error)):
            player.run()
    owner = next(each for each in player.targets if "log" in each.lists)
    logged = [exported(each.value) for each in stores(tape, "log")]
    assert exactly(logged) == exactly(owner.get_list("log"))


def test_an_entry_knows_its_parents_its_branch_and_its_calls():
    bend, x, out = b.signature("bend %s", "x"), b.argument("x"), Variable("out")
    definition = b.define(bend, b.if_else(x > 0, out.set(x * 3), out.set(0)))
    items = List("items")
    calls = bend(items.item(1)), bend(items.item(2))
    tape = record(project(calls, definition, lists={"items": ["2", -1]}))
    on, off = stores(tape, "out")
    assert (on.number, origin(on).op, on.a.a.cell.index, on.a.b.number) == (6, Op.MULTIPLY, 1, 3)
    assert [scope.op for scope in on.scopes()] == [Op.IF, Op.CALL, Op.CALL]
    assert on.within.path != off.within.path
    assert (off.old, off.b.value, off.b.a.op, off.b.a.a.number) == (on, False, Op.GREATER, -1)
    assert off.site.routine.signature.proccode == "bend %s"


def test_a_project_that_never_ends_is_left():
    assert record(project(b.forever(b.say("hello")))).ending == "endless"


@pytest.mark.parametrize(
    "style", ["swish-from-sigmoid-in-caller", "sigmoid-ce-flat", "inline-abs-mask", "etyped"]
)
def test_gradients_are_the_official_vms_finite_differences(vm, style):
    path = NETWORKS / "three-layer" / f"{style}.sb3"
    (step,) = watch_training(path, RunOptions(variables={"steps": 1})).steps
    ours = {
        cell.index: step.gradient.get(update.before, 0)
        for cell, update in step.updates.items()
        if cell.place.name == "w1"
    }
    with vm.load(path.read_bytes()) as net:
        start = {name: net.get_list(name) for name in ("w1", "w2", "w3")}
        net.set("steps", 1)

        def loss(index, nudge):
            nudged = [w + nudge * (n == index) for n, w in enumerate(start["w1"], 1)]
            for name, items in (start | {"w1": nudged}).items():
                net.set_list(name, items)
            net.green_flag()
            return net.get("loss")

        theirs = {index: (loss(index, 1e-6) - loss(index, -1e-6)) / 2e-6 for index in range(1, 10)}
    assert max(map(abs, theirs.values())) > 1e-3
    assert ours == pytest.approx(theirs, rel=1e-5, abs=1e-9)

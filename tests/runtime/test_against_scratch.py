"""The official VM, and what it said for other people's test projects, as the judge."""

import json
from contextlib import suppress

import pytest

from scratchgen.runtime import Player, RunOptions
from scratchgen.support.errors import RunError
from tests.judges.availability import skip_if_unavailable
from tests.projects.cattorch_transformer import TOKENS, cattorch_transformer
from tests.projects.hand_network import hand_network
from tests.runtime.random_programs import Calculations, Crowd, exactly, nearly_equal


def test_behaviour_projects_say_what_they_say_in_scratch(corpus):
    expected = json.loads((corpus / "behaviour" / "expected.json").read_text(encoding="utf-8"))
    options = RunOptions(timeout=30)
    said = {name: Player(corpus / "behaviour" / name).run(options).said for name in expected}
    assert said == expected


@pytest.mark.parametrize("seed", range(100))
def test_random_calculations(vm, seed, new_player):
    archive = Calculations(seed).project()
    player = new_player(archive)
    player.run()
    ours = player.target("Cat")
    with vm.load(archive.to_bytes()) as project:
        assert project.green_flag().ended == "done"
        theirs = project.state()["Cat"]
    for name in ("log", "A", "B"):
        assert exactly(ours.get_list(name)) == exactly(theirs["lists"][name])
    assert exactly(map(ours.get, theirs["variables"])) == exactly(theirs["variables"].values())
    pairs = zip(ours.get_list("rough"), theirs["lists"]["rough"], strict=True)
    assert [pair for pair in pairs if not nearly_equal(*pair)] == []


@pytest.mark.parametrize("seed", range(40))
def test_random_scripts_take_turns_in_the_same_order(vm, seed, new_player):
    archive = Crowd(seed).project()
    player, finished = new_player(archive), False
    with suppress(RunError):  # some wait for each other
        finished = player.run().ending == "finished"
    with vm.load(archive.to_bytes()) as project:
        assert finished == (project.green_flag(seconds=30 if finished else 1).ended == "done")
        assert exactly(player.stage.get_list("log")) == exactly(project.get_list("log"))


@pytest.mark.parametrize("warp", [True, False])
def test_a_hand_built_network_learns_as_in_scratch(vm, warp, new_player):
    archive = hand_network(warp=warp)
    player = new_player(archive)
    player.run()
    with vm.load(archive.to_bytes()) as project:
        project.green_flag()
        for name in ("losses", "w1 1", "w2 2"):
            assert player.stage.get_list(name) == pytest.approx(project.get_list(name), rel=1e-12)
    first, *_, last = player.stage.get_list("losses")
    assert last < first / 2


def test_a_cattorch_transformer_matches_pytorch():
    with skip_if_unavailable():
        path, expected = cattorch_transformer()
    model = Player(path).targets[1]
    model.set_list("input", TOKENS)
    model.call("cattorch forward")
    assert model.get_list("output") == pytest.approx(expected, abs=1e-5)  # PyTorch uses 32 bits

"""The official VM, and what it said for other people's test projects, as the judge."""

import json
from contextlib import suppress

import pytest

from scratchgen.runtime import Player, RunOptions
from scratchgen.support.errors import RunError
from tests.judges.availability import skip_if_unavailable
from tests.projects.cattorch_transformer import TOKENS, cattorch_transformer
from tests.projects.hand_network import hand_network
from tests.projects.random_kernels import Kernels
from tests.projects.random_programs import Calculations, Crowd, Reporters, exactly, nearly_equal


def test_behaviour_projects_say_what_they_say_in_scratch(corpus):
    expected = json.loads((corpus / "behaviour" / "expected.json").read_text(encoding="utf-8"))
    options = RunOptions(timeout=30)
    said = {name: Player(corpus / "behaviour" / name).run(options).said for name in expected}
    assert said == expected


@pytest.mark.parametrize("seed", range(100))
def test_random_calculations(vm, seed, each_way):
    archive = Calculations(seed).project()
    with vm.load(archive.to_bytes()) as project:
        assert project.green_flag().ended == "done"
        theirs = project.state()["Cat"]
    for player in each_way(archive, seed):
        player.run()
        ours = player.target("Cat")
        for name in ("log", "A", "B"):
            assert exactly(ours.get_list(name)) == exactly(theirs["lists"][name])
        assert exactly(map(ours.get, theirs["variables"])) == exactly(theirs["variables"].values())
        pairs = zip(ours.get_list("rough"), theirs["lists"]["rough"], strict=True)
        assert [pair for pair in pairs if not nearly_equal(*pair)] == []


@pytest.mark.parametrize("seed", range(40))
def test_random_kernels(vm, seed, each_way):
    archive = Kernels(seed).project()
    with vm.load(archive.to_bytes()) as project:
        assert project.green_flag().ended == "done"
        theirs = project.state()["Cat"]["lists"]
    for player in each_way(archive, seed):
        player.run()
        for name, items in theirs.items():
            assert exactly(player.target("Cat").get_list(name)) == exactly(items)


@pytest.mark.parametrize("seed", range(20))
def test_random_custom_reporters_do_what_they_do_in_turbowarp(turbowarp, seed, each_way):
    archive = Reporters(seed).project()
    with turbowarp.load(archive.to_bytes()) as project:
        assert project.green_flag().ended == "done"
        theirs = project.state()["Cat"]["lists"]
    for player in each_way(archive, seed):
        player.run()
        assert player.target("Cat").lists == theirs


@pytest.mark.parametrize("seed", range(40))
def test_random_scripts_take_turns_in_the_same_order(vm, seed, each_way):
    archive, results = Crowd(seed).project(), []
    for player in each_way(archive, seed):
        finished = False
        with suppress(RunError):  # some wait for each other
            finished = player.run().ending == "finished"
        results.append((finished, exactly(player.stage.get_list("log"))))
    with vm.load(archive.to_bytes()) as project:
        ended = project.green_flag(seconds=30 if finished else 1).ended
        assert results == [(ended == "done", exactly(project.get_list("log")))] * 2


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

"""Test Scratch blocks with pytest:  pytest examples/test_scratch_blocks.py

To test your own project, save it from Scratch, and give its path to `Player`.
"""

import pytest

import scratchgen
from scratchgen import Player, RunOptions


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    path = tmp_path_factory.mktemp("projects") / "remoid.sb3"
    scratchgen.build(path)
    return path


def test_one_custom_block(project):
    sprite = Player(project).target("remoid")
    sprite.call("remoid %s", 2)  # %s stands for a round input
    assert sprite.get("remoid result") == pytest.approx(9 / 7)


def test_a_block_that_works_on_lists(project):
    sprite = Player(project).target("remoid")
    sprite.set_list("remoid input", [-100, 0, 2])
    sprite.call("remoid forward")
    assert sprite.get_list("remoid output") == pytest.approx([-1, 0, 9 / 7])


def test_the_green_flag(project):
    result = Player(project).run(RunOptions(timeout=30))
    assert result.said == ["All blocks match the true values."]
    assert result.ending == "finished"

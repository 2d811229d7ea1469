"""A newcomer's slips: each gets a message that leads on, or the right result."""

from pathlib import Path

import pytest

from scratchgen import Player, add, build, gpt, swap
from scratchgen.networks.gpt.settings import GptSettings
from tests.cli import scratchgen

NETWORK = Path(__file__).resolve().parents[1] / "examples" / "network.sb3"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("class.act.txt").write_text("f(x) = x")
    Path("pets.csv").write_text("Rex,3\nMilla,5\nLox,1\n")
    Path("pets.rtf").write_text("{\\rtf1\\ansi\nRex\\\nMilla}")
    Path("s.sb3").write_bytes(NETWORK.read_bytes())


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["run", "Scratch", "Project.sb3"], "double quotes"),
        (["build", "remoid", "-o", "r.sb3"], "For example: scratchgen build remoid.sb3"),
        (["help"], "scratchgen --help"),
        (["run", "s"], "Did you mean 's.sb3'"),
        (["show", "class.act"], "Did you mean 'class.act.txt'"),
        (["run", "nowhere/s.sb3"], "it is not in"),
        (["compare", "s.sb3", "relu"], "--project"),
        (["gpt", "p.sb3", "--text", "pets.csv"], "several columns"),
        (["gpt", "p.sb3", "--text", "pets.rtf"], "plain text"),
        (["show", "my wiggle(x) = x + sin(x)"], "join its words with _"),
        (["show", "relu", "-x"], "Only a number"),
        (["check", "s.sb3", "-a", "relu", "--name", "activate"], "scratchgen inspect"),
    ],
)
def test_the_message_leads_on(arguments, advice):
    assert advice in scratchgen(*arguments, status=2).stderr


@pytest.mark.parametrize(
    "edit", [lambda: swap("remoid.sb3", "gelu", "new.sb3"),
             lambda: add("remoid.sb3", "remoid(k=0.5)", "new.sb3")]
)  # fmt: skip
def test_a_built_project_passes_its_own_test_after_an_edit(vm, edit):
    with vm.load(build("remoid.sb3").path) as project:
        Path("remoid.sb3").write_bytes(project.save())
    with vm.load(edit().path) as project:
        assert project.green_flag().said == ["All blocks match the true values."]


def test_a_list_that_is_on_show_is_printed_last_and_whole():
    gpt("tiny.sb3", settings=GptSettings(width=4, heads=2, steps=2))
    last = scratchgen("run", "tiny.sb3", "-o", "run.sb3").stdout.splitlines()[-1]
    words = Player("run.sb3").targets[-1].get_list("new words")
    assert len(words) > 8
    assert last.endswith(f"new words = [{', '.join(words)}]")

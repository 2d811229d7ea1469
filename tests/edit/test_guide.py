"""The guide's example is current, and the guide quotes what the commands print."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import scratchgen as api
from scratchgen.scratch.sb3.archive import read_archive
from tests.cli import scratchgen

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples/network.sb3"


def test_the_example_is_what_its_script_writes():
    made = runpy.run_path(str(ROOT / "examples/make_network.py"))["network"]()
    assert read_archive(EXAMPLE) == read_archive(made.to_bytes())


@pytest.mark.parametrize("name", ["relu", "remoid"])
def test_the_example_learns_in_scratch(name, vm):
    with vm.load(api.swapped(EXAMPLE, name).archive.to_bytes()) as project:
        project.seed(1)
        project.green_flag()
        assert project.get("loss") < 0.01


def test_the_guide_quotes_the_commands(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/own-project.md").read_text("utf-8")
    quotes = re.findall(r"```sh\nscratchgen (.*)\n```\n\n```output\n([^`]*)```", page)
    assert len(quotes) == 2
    for command, output in quotes:
        assert output in scratchgen(*shlex.split(command)).stdout

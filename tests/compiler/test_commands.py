"""`build`, `list` and `show`, and the care taken with users' files."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from scratchgen import build, catalogue_names, vector_function_names
from tests.cli import scratchgen


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_stem_names_the_activation(folder):
    assert "4 blocks for leaky_relu" in scratchgen("build", "Leaky-ReLU.SB3").stdout
    assert scratchgen("check", "Leaky-ReLU.SB3").stdout.count("ok  ") == 4
    assert [each.name for each in folder.iterdir()] == ["Leaky-ReLU.SB3"]


def test_the_same_arguments_give_the_same_bytes_in_any_process(folder):
    for seed in "12":
        command = [sys.executable, "-m", "scratchgen", "build", f"{seed}.sb3", "-a", "remoid"]
        command += ["-a", "f(x, a ~ uniform(0, 1)) = x*tanh(x) + elu(a*x)"]
        subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": seed})
    assert (folder / "1.sb3").read_bytes() == (folder / "2.sb3").read_bytes()


def test_remoid_is_small_and_carries_its_credit():
    assert build("remoid.sb3").document_size < 180_000
    with zipfile.ZipFile("remoid.sb3") as packed:
        text = packed.read("project.json").decode()
    credit = "REMOID Activation Function created by William Loffler (Scratch: Willalex555)."
    assert text.count(credit) >= 4


def test_its_own_untouched_output_is_replaced(folder):
    for slope in (2, 3):
        (folder / "mine.act").write_text(f"f(x) = {slope}x")
        scratchgen("build", "mine.sb3", "-a", "mine.act")
    scratchgen("check", "mine.sb3", "-a", "3x")


def edit_in_place(file):
    with zipfile.ZipFile(file, "a") as packed:
        packed.writestr("costume.svg", "<svg/>")


@pytest.mark.parametrize(
    "change",
    [
        edit_in_place,
        lambda file: file.write_text("someone's work"),
        lambda file: build(file, "identity", force=True),
    ],
)
def test_anything_else_is_replaced_only_by_force(folder, change):
    scratchgen("build", "relu.sb3")
    change(file := folder / "relu.sb3")
    before = file.read_bytes()
    assert "--force" in scratchgen("build", file, status=2).stderr
    assert file.read_bytes() == before
    scratchgen("build", file, "--force")
    assert file.read_bytes() != before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["build", "remod.sb3"], "Did you mean 'remoid'?"),
        (["build", "remoid"], ".sb3 or .sprite3"),
        (["build", "nowhere/remoid.sb3"], "no folder"),
        (["build", "a" * 300 + ".sb3", "-a", "relu"], "Cannot write"),
        (["build", "f.sb3", "-a", "ln(x)"], "--range"),
        (["build", "f.sb3", "-a", "1/(x - 0.37)^2"], "x = 0.37"),
        (["build", "f.sb3", "-a", "tan(x)"], "cannot be made accurate"),
        (["build", "f.sb3", "-a", "1 if x == 0 else sin(x)/x"], "'computed as'"),
        (["build", "f.sb3", "-a", "softplus(beta=0)"], "divides by zero"),
        (["build", "f.sb3", "-a", "f(x) = x; f'(x) = 2 if x = 1/8 + 6 else 1 + (x > 5e3)"], "f'"),
        (["build", "f.sb3", "-a", "relu", "--range", "2", "1"], "lower one first"),
        (["build", "f.sb3", "-a", "relu", "-a", "elu", "--name", "g"], "renames one"),
        (["build"], "Missing argument"),
        (["biuld"], "Did you mean 'build'?"),
        (["check", "missing.sb3"], "missing.sb3"),
        (["check", __file__], "Scratch"),
        (["show", "relu", "0,5"], "0.5"),
        (["show", "ln(x)", "-1", "--range", "1", "2"], "no value at x = -1"),
    ],
)
def test_bad_input_gets_a_short_message_and_writes_nothing(folder, arguments, words):
    result = scratchgen(*arguments, status=2)
    assert words in result.stderr
    assert len(result.stderr.splitlines()) <= 3
    assert list(folder.iterdir()) == []


def test_a_range_makes_room_for_a_partial_function():
    scratchgen("build", "f.sprite3", "-a", "ln(x)", "--range", "0.001", "50")
    scratchgen("check", "f.sprite3")
    scratchgen("check", "f.sprite3", "--range", "-1", "1", status=2)


def test_list():
    names = [*catalogue_names(), *vector_function_names(), "dense"]
    lines = scratchgen("list").stdout.splitlines()
    assert [line.partition("(")[0] for line in lines] == names
    entries = json.loads(scratchgen("list", "--json").stdout)
    assert [entry["name"] for entry in entries] == names
    assert entries[0]["parameters"] == {"k": 0.9, "leak": 0.01}


def test_show_takes_negative_numbers_and_formulas():
    lines = scratchgen("show", "-x^2", "-3", "1/2").stdout.splitlines()
    assert lines[:2] == ["f(x) = -x^2", "f'(x) = -(2 * x)"]
    assert "define f derivative (x)" in lines
    assert [line.split() for line in lines[-2:]] == [["-3", "-9", "6"], ["0.5", "-0.25", "-1"]]

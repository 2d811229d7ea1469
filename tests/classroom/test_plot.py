"""`scratchgen plot`, and the SVG that pages hold."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from scratchgen import activation, activations
from scratchgen.classroom.curves import COLOURS
from scratchgen.classroom.plot import plot_svg
from tests.cli import scratchgen


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).findall(".//{*}text")]


def paths(svg, part):
    """Those of one colour, less the sample in the key."""
    return ElementTree.fromstring(svg).findall(f".//*[@stroke='{COLOURS[part]}']")[1:]


@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<svg"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_each_format_gives_the_same_bytes_in_another_process(tmp_path, suffix, start):
    here, there = tmp_path / f"here.{suffix}", tmp_path / f"there.{suffix}"
    scratchgen("plot", "remoid", "relu", "-o", here)
    command = [sys.executable, "-m", "scratchgen", "plot", "remoid", "relu", "-o", there]
    subprocess.run(command, check=True, capture_output=True)
    assert here.read_bytes().startswith(start)
    assert here.read_bytes() == there.read_bytes()


def test_a_step_is_two_level_lines_with_a_hollow_and_a_filled_dot():
    line, *dots = paths(plot_svg([activation("binary_step")]), "function")
    low, high = (set(re.findall(r",([\d.]+)", run)) for run in line.get("d").split("M")[1:])
    assert len(low) == len(high) == 1
    fills = {float(dot.get("cy")): dot.get("fill") for dot in dots}
    assert fills[min(fills)] == COLOURS["function"]  # y runs downwards
    assert fills[max(fills)] == "#ffffff"


def test_a_jump_too_small_to_see_is_magnified():
    assert texts(plot_svg([activation("remoid")]))[-2:] == ["9", "9.09"]
    assert texts(plot_svg([activation("binary_step")]))[-1] == "x"


def test_only_the_derivative_is_dashed():
    svg = plot_svg([activation("gelu")])
    assert [paths(svg, part)[0].get("stroke-dasharray") for part in ("function", "derivative")] == [
        None,
        "5 3",
    ]


def test_a_blank_has_the_same_axes_and_nothing_else():
    full, blank = (plot_svg([activation("relu")], blank=each) for each in (False, True))
    assert texts(full) == ["relu", "derivative", *texts(blank)]
    assert not any(word in blank for word in ("relu", *COLOURS.values()))


def test_an_svg_leaves_its_page_alone():
    svg = plot_svg(activations(["remoid", "1/x"]))
    assert not re.search(r"\bid=|url\(|href|<style|<\?xml", svg)


@pytest.mark.parametrize("name", ["<script>&", "$a_1$ or $", "日本語", '<g id="a">', "_own"])
def test_names_stay_text(tmp_path, name):
    for suffix in ("png", "svg"):
        scratchgen("plot", "relu", "--name", name, "-o", tmp_path / f"a.{suffix}")
    assert name in texts((tmp_path / "a.svg").read_text("utf-8"))


def test_one_steep_or_fast_curve_spoils_no_other():
    assert "140" in texts(plot_svg(activations("e^x")))
    assert "140" not in texts(plot_svg(activations(["relu", "e^x"])))
    assert {"0.2", "4"} <= set(texts(plot_svg(activations(["relu", "sin(90x)"]))))


def test_formulas_without_names_are_told_apart():
    assert texts(plot_svg(activations(["x^2", "x^3"])))[:2] == ["f(x) = x^2", "f(x) = x^3"]


@pytest.mark.parametrize(
    "specs", [["tan(x)"], ["1/x", "ln(x)"], ["e^(x^6)"], ["0x"], [f"x^{n}" for n in range(1, 10)]]
)
def test_all_ink_stays_on_the_page(specs):
    root = ElementTree.fromstring(plot_svg(activations(specs)))
    width, height = map(float, root.get("viewBox").split()[2:])
    for path in root.findall(".//{*}path"):
        numbers = [*map(float, re.findall(r"-?[\d.]+", path.get("d")))]
        assert min(numbers) >= 0
        assert max(numbers[::2]) <= width
        assert max(numbers[1::2]) <= height


def test_the_range_is_drawn_exactly(tmp_path):
    scratchgen("plot", "sigmoid", "--range", -300, 500, "-o", tmp_path / "a.svg")
    assert {"−300", "500"} <= set(texts((tmp_path / "a.svg").read_text("utf-8")))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "a.svg"], "Name an ACTIVATION"),
        (["relu", "-o", "a.jpg"], "must end in .svg or .png or .pdf"),
        (["relu", "-o", "missing/a.svg"], "there is no folder"),
        (["rleu", "-o", "a.svg"], "Did you mean 'relu'"),
        (["relu", "--range", 3, 1, "-o", "a.svg"], "the lower one first"),
        (["ln(x)", "--range", -3, -1, "-o", "a.svg"], "no value that can be drawn"),
        ([*(f"{n}x" for n in range(101)), "-o", "a.svg"], "1 to 100 activations"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert message in scratchgen("plot", *arguments, status=2).stderr
    assert not list(tmp_path.iterdir())

"""What the commands make of words that start with a minus."""

import pytest

from tests.cli import scratchgen


@pytest.mark.parametrize("formula", ["-x", "-x*cos(x)", "-hardtanh(x)", "-2x"])
@pytest.mark.parametrize(("command", "out"), [("plot", "-a.svg"), ("handout", "-a.html")])
def test_a_formula_may_start_with_a_minus(tmp_path, monkeypatch, command, out, formula):
    monkeypatch.chdir(tmp_path)
    scratchgen(command, formula, "--range", -3, -1, "-o", out)
    scratchgen(command, f"f(x) = {formula}", "--range", -3, -1, f"-onamed{out}")
    assert (tmp_path / out).read_bytes() == (tmp_path / f"named{out}").read_bytes()


@pytest.mark.parametrize("command", ["show", "plot", "handout"])
def test_options_are_still_options(command):
    assert "Usage:" in scratchgen(command, "-h").stdout
    for mistake in ("-a", "--nmae"):
        assert "No such option" in scratchgen(command, mistake, "relu", status=2).stderr

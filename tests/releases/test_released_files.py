"""Files that a release wrote give what they gave with that release. Never write them again."""

import json
import shutil
from pathlib import Path

import pytest

import scratchgen as api
from tests.cli import scratchgen
from tests.releases.facts import facts

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/facts.json"))
FILES = [path for release in RELEASES for path in sorted(release.glob("*3"))]


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_check_inspect_run_add_and_swap_do_as_they_did(path):
    then = json.loads(path.with_name("facts.json").read_text("utf-8"))[path.name]
    for command, found in facts(path).items():
        expected = {
            name: pytest.approx(value, rel=1e-9) if isinstance(value, float) else value
            for name, value in then[command].items()
        }
        assert found == expected, command


def test_a_file_of_formulas_means_what_it_meant():
    swish, remoid, spike = api.activations(RELEASES[0] / "my_activations.act")
    assert swish.f(2) == pytest.approx(1.9051482536448667)
    assert remoid.f(2) == pytest.approx(1.4869969486)
    assert (spike.f(2), spike.df(0)) == (1, 0.25)


def test_an_untouched_project_can_still_be_built_again(tmp_path):
    path = Path(shutil.copy(RELEASES[0] / "remoid.sb3", tmp_path))
    assert "Wrote" in scratchgen("build", path).stdout

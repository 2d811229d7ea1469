"""The generated files that are kept in the repository are current."""

import re

import pytest

from docs.generate import DOCS, EXAMPLES, PLAYGROUND, gallery
from scratchgen import build, net
from scratchgen.classroom.handout.network_lesson import STRAIGHT, USUAL
from scratchgen.scratch.sb3.archive import read_archive

ADVICE = "out of date. Run: python -m docs.generate"


def outline(svg):
    """Its words and its places. The last digits of those vary with the platform."""
    numbers = re.findall(r"-?[\d.]+", " ".join(re.findall(r'<path d="([^"]*)"', svg)))
    return re.findall(r">([^<]+)</text>", svg), [*map(float, numbers)]


def test_the_gallery_is_current():
    made = gallery()
    page = DOCS / "catalogue.md"
    assert page.read_text("utf-8") == made.pop(page), ADVICE
    assert set(made) == set((DOCS / "images" / "catalogue").iterdir())
    for path, svg in made.items():
        words, places = outline(svg)
        kept = outline(path.read_text("utf-8"))
        assert kept == (words, pytest.approx(places, abs=2)), f"{path.name} is {ADVICE}"


@pytest.mark.parametrize("example", [*EXAMPLES, PLAYGROUND], ids=lambda path: path.name)
def test_the_example_is_current(tmp_path, example):
    path = tmp_path / example.name
    if example == PLAYGROUND:
        net(path, [*USUAL, STRAIGHT])
    else:
        build(path)
    kept, made = read_archive(example), read_archive(path)
    is_current = (kept.document, dict(kept.assets)) == (made.document, dict(made.assets))
    assert is_current, f"{example.name} is {ADVICE}"

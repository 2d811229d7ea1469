"""Ticks, and whole charts of whatever was measured."""

import io
import math
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from scratchgen.charts.canvas import Canvas, Stroke
from scratchgen.charts.convert import converted, has_fonts_for
from scratchgen.charts.data_chart import Interval, Series, interval_chart, series_chart
from scratchgen.charts.ticks import ticks

RED = Stroke("#ff0000")


@given(st.floats(-1e6, 1e6), st.floats(1, 1e6), st.integers(-40, 40), st.integers(0, 30))
def test_ticks_are_few_and_their_labels_true(low, width, power, most):
    span = low * 10.0**power, (low + width) * 10.0**power
    found = ticks(span, most)
    assert 1 <= len(found) <= max(3, most) + 1
    for x, label in found.items():
        assert float(label.replace("−", "-")) == pytest.approx(x, rel=1e-12, abs=0)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.floats(), st.floats()), max_size=5))
def test_any_measurements_stay_on_the_page(points):
    bars = [Interval("a", x, x, x, "#ff0000") for x, _ in points]
    lines = [Series("line", points, RED), Series("dots", points, RED, dots=3)]
    for svg in (series_chart(lines, "x", "y"), interval_chart(bars, "x")):
        root = ElementTree.fromstring(svg)
        width, height = map(float, root.get("viewBox").split()[2:])
        for x, y in re.findall(r'([^ M"]+),([^ "]+)', " ".join(re.findall(' d="[^"]*"', svg))):
            assert 0 <= float(x) <= width
            assert 0 <= float(y) <= height


def test_a_dot_stands_at_the_numbers_that_it_has():
    points = [(0, 0), (2, 30), (10, 100), (5, math.nan)]
    root = ElementTree.fromstring(series_chart([Series("", points, RED, dots=3)], "k", "score"))
    _, dot, _ = root.findall("{*}circle")
    labels = {(each.get("text-anchor"), each.text): each for each in root.findall("{*}text")}
    assert dot.get("cx") == labels["middle", "2"].get("x")
    assert float(dot.get("cy")) == pytest.approx(float(labels["end", "30"].get("y")), abs=5)


def test_words_stay_text():
    words = '"><script>&#1; #read("x")'
    root = ElementTree.fromstring(series_chart([Series(words, [(0, 1)], RED)], words, words))
    assert [each.text for each in root.iter()].count(words) == 3
    assert words in root.get("aria-label")


def test_a_png_has_its_size_and_its_lettering():
    canvas = Canvas(72, 36)
    canvas.text((5, 18), "relu")
    image = Image.open(io.BytesIO(converted(canvas.svg(), "png", canvas.width, 200)))
    assert image.size == (200, 100)
    assert image.convert("L").getextrema() == (0x33, 0xFF)


def test_a_letter_that_no_font_has_is_noticed():
    assert has_fonts_for("größe")
    assert not has_fonts_for("a\U00040000")  # Unicode has given it no meaning

"""Handouts in a real browser, and the PDFs that it prints."""

import re
import shutil
import subprocess
import sys
from functools import cache
from itertools import pairwise

import pytest

from scratchgen import activation, compile_archive, compiled, handout_html
from scratchgen.classroom.handout.pdf import SETTING, print_to_pdf
from scratchgen.scratch.render.svg import picture
from tests.cli import scratchgen
from tests.judges.accessibility import serious_violations
from tests.judges.availability import Unavailable, skip_if_unavailable
from tests.judges.browser import open_tab

# The tallest and widest scripts, the longest formulas, one too large to teach, and the shortest.
TRYING = ["remoid", "softplus", "hardswish", "rrelu", "gelu_tanh", "logsigmoid", "gelu", "identity"]
AWKWARD = [
    "wobble(x, a=2) = floor(x)/a if x < 0 else min(x^2, 4) + sin(3x)/5",
    "wide(x) = " + " + ".join(f"tanh(x - {n}) / {n + 2}" for n in range(8)),
    "stairs(x) = " + " else ".join(f"{n}x if x < {n}" for n in range(12)) + " else x",
    "the_best_activation_that_anyone_in_our_class_ever_thought_of(x) = x^9 if x > 0 else 1e-9x",
]
HOSTILE = "<script>alert(1)</script> &amp; $a_1$ {{ 7*7 }} 日本語"

# Whatever sticks out of the column or of its own picture, or is shrunk to fit.
MISFITS = """() => [...document.querySelectorAll('article *')].filter(element => {
    const box = element.getBoundingClientRect();
    const picture = element.parentElement.closest('svg');
    const frame = (picture ?? element.closest('article')).getBoundingClientRect();
    const isShrunk = element.matches('svg.blocks') && box.width < 0.9 * element.width.baseVal.value;
    const edges = [frame.left - box.left, box.right - frame.right];
    if (picture) edges.push(frame.top - box.top - 3, box.bottom - frame.bottom - 3);
    return box.width > 0 && (isShrunk || Math.max(...edges) > 1);
}).map(element => `${element.closest('article').querySelector('h1').textContent}: ` +
    element.outerHTML.slice(0, 80))"""

# Puts a word at the top of each thing that must stay whole, and the same word at its foot. A
# heading's second word goes on what follows it. None of them takes up room.
MARK = """() => {
    let count = 0;
    const mark = (element, edge, word) => {
        const style = `position: absolute; ${edge}: 3px; left: 0; font: 2px Arial`;
        element.style.position = 'relative';
        element.insertAdjacentHTML('beforeend', `<span style="${style}"> ${word} </span>`);
    };
    const whole = 'figure, li, th, .formulas, header, .whole, h2, h3';
    for (const element of document.querySelectorAll(whole)) {
        const word = `q${count++}q`;
        mark(element, 'top', word);
        if (element.matches('h2, h3')) mark(element.nextElementSibling ?? element, 'top', word);
        else mark(element, 'bottom', word);
    }
    return count;
}"""


@cache
def lessons_page(answers, large=False):
    names = TRYING[:: 3 if large else 1]
    return handout_html(names, lesson="blocks", answers=answers, large_print=large)


@pytest.fixture
def tab(browser):
    with open_tab(browser) as opened:
        opened.page.emulate_media(media="print")
        yield opened


def pages_of(pdf):
    with skip_if_unavailable():
        if not (program := shutil.which("pdftotext")):
            raise Unavailable("pdftotext is not on PATH: install Poppler")
    text = subprocess.check_output([program, "-raw", "-enc", "UTF-8", "-", "-"], input=pdf)
    return text.decode().split("\f")[:-1]


def printed(tab, paper):
    """The text of each page, and the marks whose two words are not on one page."""
    count = tab.page.evaluate(MARK)
    pages = pages_of(tab.page.pdf(format=paper))
    words = [re.findall(r"q\d+q", page) for page in pages]
    whole = {word for page in words for word in page if page.count(word) == 2}
    return pages, [n for n in range(count) if f"q{n}q" not in whole]


def lengths(pages):
    """The number of sides from each lesson's start to the next."""
    starts = [n for n, page in enumerate(pages) if re.search("ctivation functions? in", page)]
    return [end - start for start, end in pairwise(starts)]


@pytest.mark.parametrize(
    ("paper", "answers", "large", "sides"),
    [
        ("A4", False, False, {2}),
        ("Letter", False, False, {2}),
        ("Letter", True, False, {4}),
        ("Letter", False, True, {6, 8}),
    ],
)
def test_each_lesson_starts_a_sheet_fits_it_and_needs_nothing(tab, paper, answers, large, sides):
    tab.page.set_content(lessons_page(answers, large))
    assert (tab.aborted, tab.errors, tab.page.locator("script").count()) == ([], [], 0)
    assert tab.page.evaluate(MISFITS) == []
    pages, cut = printed(tab, paper)
    assert cut == []
    assert set(lengths(pages)) == sides
    assert answers or all("Name" in page for page in pages if "Your turn" in page)


def test_awkward_formulas_fit_too(tab):
    tab.page.set_content(handout_html(AWKWARD, title="W" * 200))
    assert tab.page.evaluate(MISFITS) == []
    tab.page.set_content(handout_html(AWKWARD, lesson="blocks"))
    assert tab.page.evaluate(MISFITS) == []
    pages, cut = printed(tab, "Letter")
    assert (cut, set(lengths(pages))) == ([], {2})


@pytest.mark.parametrize(
    ("specs", "kind", "sides"),
    [
        (["remoid", "gelu", "e^x", "y=2x+1"], None, 1),
        (
            [f"# Credit: Invented by pupil {n}.\nidea_{n}(x) = |x| + {n}" for n in range(32)],
            None,
            2,
        ),
        ([], "network", 2),
    ],
    ids=["four", "class", "network"],
)
def test_a_comparison_and_the_network_lesson_take_one_sheet(tab, specs, kind, sides):
    tab.page.set_content(handout_html(specs, lesson=kind))
    assert tab.page.evaluate(MISFITS) == []
    assert len(pages_of(tab.page.pdf(format="Letter"))) == sides
    assert serious_violations(tab.page) == []


def test_axe_finds_nothing_serious_in_a_lesson(tab):
    tab.page.emulate_media(media="screen")
    tab.page.set_content(handout_html("remoid", answers=True))
    assert serious_violations(tab.page) == []


def test_these_checks_can_fail(tab):
    spoiled = "<style>* { break-inside: auto !important } h1 { width: 200mm } li { height: 9cm }"
    picture = '</style><img src="http://127.0.0.1:9/picture.png">'  # the tab lets nothing out
    tab.page.set_content(handout_html("relu") + spoiled + picture)
    assert tab.aborted
    assert tab.page.evaluate(MISFITS)
    assert printed(tab, "A4")[1]
    assert serious_violations(tab.page)  # the picture has no words


def test_all_the_words_on_the_pupils_copy_can_be_seen(tab):
    tab.page.set_content(lessons_page(False))
    hidden = """() => [...document.querySelectorAll('body *')].filter(element =>
        element.textContent.trim() && !element.checkVisibility({opacityProperty: true,
        visibilityProperty: true})).length"""
    assert tab.page.evaluate(hidden) == 0
    assert tab.page.locator(".answer, .marked, .teaching").count() == 0
    assert "<!--" not in lessons_page(False)


def test_titles_comments_and_names_stay_text(tab, tmp_path):
    file, out = tmp_path / "日本語 & $co.act", tmp_path / "組 & $1.html"
    file.write_text(f"# {HOSTILE}\n# Credit: {HOSTILE}\n波(x, 幅 = 2) = x / 幅\n", "utf-8")
    scratchgen("handout", file, "--name", HOSTILE, "--title", HOSTILE, "--answers", "-o", out)
    tab.page.set_content(out.read_text("utf-8"))
    assert tab.page.locator("script").count() == 0
    assert tab.page.title() == f"{HOSTILE}: teacher’s copy"
    for place in ("h1", ".kind", ".about", ".credit", ".steps code"):
        assert tab.page.locator(place).first.text_content() == HOSTILE
    assert HOSTILE in tab.page.locator("svg.blocks text").all_text_contents()
    assert {"波", "幅"} <= set(tab.page.locator("mi").all_text_contents())

    tab.page.set_content(handout_html([activation("relu", name=HOSTILE), file]))
    assert tab.page.locator("script").count() == 0
    assert HOSTILE in tab.page.locator(".comparing th").all_inner_texts()


@pytest.mark.usefixtures("browser")
def test_a_pdf_is_printed_on_the_paper_asked_for_and_always_alike(tmp_path):
    first, again, letter = (tmp_path / f"{name}.pdf" for name in ("組 & $1", "again", "letter"))
    for out in (first, again):
        scratchgen("handout", "remoid", "--seed", 7, "-o", out)
    scratchgen("handout", "remoid", "--seed", 7, "--answers", "--paper", "letter", "-o", letter)
    assert first.read_bytes() == again.read_bytes()
    for out, width, copy in ((first, 595, "Pupil’s"), (letter, 612, "Teacher’s")):
        box = re.search(rb"/MediaBox \[0 0 ([\d.]+)", out.read_bytes())
        assert float(box[1]) == pytest.approx(width, abs=1)
        front, back, *notes = pages_of(out.read_bytes())
        assert len(notes) == (out is letter)
        assert activation("remoid").credits[0] in front
        assert f"{copy} copy · Exercise set 7" in back


CONFINED = """#!{python}
import pathlib, sys
flags = dict(word.partition("=")[::2] for word in sys.argv[1:])
pdf = pathlib.Path(flags["--print-to-pdf"])
if pdf.parent.parent == pathlib.Path.home() and not pdf.parent.name.startswith("."):
    pdf.write_bytes(b"%PDF " + pdf.with_suffix(".html").read_bytes())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="snaps are for Linux")
@pytest.mark.parametrize("name", ["snap/bin/chromium", "usr/bin/chromium-browser"])
def test_a_browser_that_sees_only_the_home_can_print(tmp_path, monkeypatch, name):
    program, home = tmp_path / name, tmp_path / "home"
    program.parent.mkdir(parents=True)
    program.write_text(CONFINED.format(python=sys.executable), "utf-8")
    program.chmod(0o755)
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    assert print_to_pdf("lesson", str(program)) == b"%PDF lesson"
    assert not list(home.iterdir())


def test_without_a_browser_it_says_how_to_print(tmp_path, monkeypatch):
    monkeypatch.delenv(SETTING, raising=False)
    monkeypatch.setattr(shutil, "which", lambda program: None)
    message = scratchgen("handout", "relu", "-o", tmp_path / "a.pdf", status=1).stderr
    assert all(words in message for words in ("Chrome, Edge or Chromium", ".html", "Ctrl+P"))
    assert not list(tmp_path.iterdir())


def test_the_pictures_have_the_editors_sizes(editor):
    names = ["remoid", "rrelu", "hardsigmoid"]
    editor.open(compile_archive(names, sprite=True).to_bytes())
    boxes = {box.label: box for box in editor.boxes()}
    for name in names:
        for role, label in (("value", f"{name} %s"), ("derivative", f"{name} derivative %s")):
            script = compiled(activation(name)).script(role)
            ours, theirs = picture((script.hat, *script.body)), boxes[label]
            assert ours.width == pytest.approx(theirs.width, rel=0.03)
            assert ours.height + 8 == pytest.approx(theirs.height, abs=1)  # with the last notch

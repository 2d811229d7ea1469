"""The built page, with every other request refused. All tests share one visit.

It is opened from the disk, in Chromium. To run them all another way, set SCRATCHGEN_STUDIO to
`server` or `firefox` (which Playwright 1.62 can drive, and 1.66 cannot).
SCRATCHGEN_STUDIO_PAGE names a page that is built already.
"""

import io
import os
import shutil
import zipfile
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from scratchgen import NetSettings, compare, handout_html
from scratchgen.formula import lookup
from scratchgen.studio.jobs.request import FILE_LIMIT
from tests.cli import scratchgen
from tests.judges.accessibility import serious_violations
from tests.judges.availability import skip_if_unavailable
from tests.judges.install import node_program
from tests.projects.hand_network import hand_network
from tests.studio.visitor import PATIENCE, served, visiting

WAY = os.environ.get("SCRATCHGEN_STUDIO", "disk")
XOR = Path(__file__).parents[1] / "projects" / "networks" / "xor"
MARKUP = "<img src=x onerror=alert(1)>"

in_chromium = pytest.mark.skipif(WAY == "firefox", reason="one process cannot drive both browsers")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    if given := os.environ.get("SCRATCHGEN_STUDIO_PAGE"):
        return Path(given).resolve()
    with skip_if_unavailable():
        node_program("npm")
    path = tmp_path_factory.mktemp("studio") / "studio.html"
    scratchgen("studio", "-o", path)
    return path


@pytest.fixture(scope="module")
def shared_visitor(built, request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads") if WAY == "firefox" else None
    with ExitStack() as stack:
        if WAY == "firefox":
            program = shutil.which("firefox-esr") or shutil.which("firefox")
            firefox = stack.enter_context(sync_playwright()).firefox
            browser = firefox.launch(
                channel="moz-firefox", executable_path=program, downloads_path=downloads
            )
            stack.callback(browser.close)
        else:
            browser = request.getfixturevalue("browser")
        address = stack.enter_context(served(built)) if WAY == "server" else built.as_uri()
        visitor = stack.enter_context(visiting(browser, address))
        visitor.downloads = downloads
        visitor.page.goto(address)
        visitor.wait_until_ready()
        yield visitor


@pytest.fixture
def visitor(shared_visitor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shared_visitor.tab.errors.clear()
    yield shared_visitor
    assert shared_visitor.tab.errors == shared_visitor.tab.aborted == []
    assert shared_visitor.page.locator("img").count() == 0  # as MARKUP would make


def document(file):
    with zipfile.ZipFile(io.BytesIO(file) if isinstance(file, bytes) else file) as packed:
        return packed.read(next(name for name in packed.namelist() if name.endswith(".json")))


def assert_accessible(visitor):
    page = visitor.page
    assert serious_violations(page) == []
    page.set_viewport_size({"width": 320, "height": 640})
    width = page.evaluate("document.documentElement.scrollWidth")
    page.set_viewport_size({"width": 1280, "height": 800})
    assert width <= 320


def test_the_page_is_small_and_has_its_licences(built):
    html = built.read_text("utf-8")
    assert built.stat().st_size <= 15e6
    for words in ("Mozilla Public License", "PYTHON SOFTWARE FOUNDATION", "Erez Shinan", "rpds"):
        assert words in html


def test_invent(visitor):
    page = visitor.page
    visitor.go_to("Invent")
    page.get_by_role("radio", name="remoid").check()
    visitor.sees("#graph", "William Loffler")
    assert page.locator("button").first.inner_text() == "Download project"

    page.get_by_role("slider", name="k", exact=True).fill("0.5")
    visitor.sees("#graph h2", "remoid(k=0.5)")
    assert "k = 0.5" in visitor.box.input_value()
    name, project = visitor.download("Download project", "invent")
    scratchgen("build", "ours.sb3", "-a", "remoid(k=0.5)")
    assert (name, document(project)) == ("remoid.sb3", document("ours.sb3"))

    visitor.invent("bend(x) = x*tanh(x)")
    visitor.sees("#blocks", "bend derivative")
    visitor.sees(".maths", "tanh")
    _, sprite = visitor.download("Download sprite", "invent")
    scratchgen("build", "ours.sprite3", "-a", "bend(x) = x*tanh(x)")
    assert document(sprite) == document("ours.sprite3")

    visitor.box.fill("x * tnah(x)")
    visitor.sees("#formula-problem", "Did you mean 'tanh'?")
    assert page.locator("#formula-problem mark").inner_text() == "tnah"
    assert page.locator("#graph h2").inner_text() == "bend"
    visitor.button("Download project").click()
    assert "tnah" in visitor.finish("invent")
    assert_accessible(visitor)


def test_race(visitor):
    visitor.invent("x*tanh(x)")
    visitor.go_to("Race")
    visitor.button("Start the race").click()
    assert visitor.finish("race") == ""
    specs = ["x*tanh(x)", "relu", "remoid"]
    visitor.sees("#verdict", "Better than the identity control")
    ours = compare(specs[0], task="spirals", settings=NetSettings(learning_rate=0.02), workers=1)
    for each in ours.standings:
        visitor.sees(f"#verdict tr:has-text('{each.contender.label}')", f"{each.score:.3f}")
    visitor.sees(".lane.yours", f"{ours.runs[0].accuracy:.0%} right")
    assert_accessible(visitor)

    _, network = visitor.download("Spirals network", "train")
    scratchgen("net", "net.sb3", *(word for spec in specs for word in ("-a", spec)))
    assert document(network) == document("net.sb3")
    _, transformer = visitor.download("Transformer", "train")
    scratchgen("gpt", "gpt.sb3", "-a", specs[0])
    assert document(transformer) == document("gpt.sb3")


def test_my_project(visitor):
    visitor.invent("silu")
    visitor.go_to("My project")
    faulty = (XOR / "bug-no-slope.sb3").read_bytes()
    assert visitor.choose("#project-file", "xor.sb3", faulty) == ""
    visitor.sees(".verdict.bad", "not learning rightly")
    assert visitor.page.locator(".finding svg").count() > 0
    assert_accessible(visitor)

    network = hand_network()
    Path("mine.sb3").write_bytes(network.to_bytes())
    data = next(each for each in network.stage["lists"].values() if each[0] == "data")
    lines, data[1] = "\n".join(data[1]), []
    network.targets[1]["name"] = MARKUP
    Path("empty.sb3").write_bytes(network.to_bytes())
    assert visitor.choose("#project-file", f"{MARKUP}.sb3", network.to_bytes()) == ""
    visitor.sees("#project-name", MARKUP)
    assert visitor.page.locator(".verdict.good").count() == 0
    assert visitor.choose("#data-file", "digits.txt", lines.encode()) == ""
    visitor.sees(".verdict.good", "follows the true gradient")
    visitor.sees("#project-results", "relu")

    visitor.page.get_by_label("The sprite to add them to").select_option(MARKUP)
    _, added = visitor.download("Add the blocks", "copy")
    scratchgen("add", "empty.sb3", "-a", "silu", "--sprite", MARKUP, "-o", "added.sb3")
    assert document(added) == document("added.sb3")

    assert visitor.choose("#project-file", "mine.sb3", Path("mine.sb3").read_bytes()) == ""
    name, swapped = visitor.download("Swap it in", "copy")
    scratchgen("swap", "mine.sb3", "silu", "-o", "swapped.sb3")
    assert (name, document(swapped)) == ("mine with silu.sb3", document("swapped.sb3"))


def test_a_bad_file_gets_a_message(visitor):
    visitor.go_to("My project")
    whole = hand_network().to_bytes()
    assert "cat.png is a picture" in visitor.choose("#project-file", "cat.png", b"\x89PNG....")
    assert "damaged" in visitor.choose("#project-file", "half.sb3", whole[: len(whole) // 2])
    with Path("huge.sb3").open("wb") as file:
        file.truncate(FILE_LIMIT + 1)
    visitor.page.locator("#project-file").set_input_files(Path("huge.sb3").resolve())
    assert "huge.sb3 is too large" in visitor.finish("project")
    expect(visitor.button("Swap it in")).to_be_hidden()


def test_teach(visitor):
    page = visitor.page
    visitor.go_to("Teach")
    page.get_by_label("Your class’s activations").fill("relu\nZoë\tx*tanh(x)")
    page.get_by_text("Title, exercise set").click()
    page.get_by_label("Title").fill(MARKUP)
    visitor.button("Make handouts").click()
    assert visitor.finish("teach") == ""
    paper = page.frame_locator("#paper").locator("body")
    expect(paper).to_contain_text(MARKUP, timeout=PATIENCE)
    assert_accessible(visitor)

    page.get_by_role("radio", name="Answers").check()
    page.wait_for_function("paper.contentDocument.title.includes('teacher')")
    page.evaluate("paper.contentWindow.print = () => { window.printed = true }; 0")
    visitor.button("Print").click()
    assert page.evaluate("window.printed")
    chosen = ["relu", lookup.activation("x*tanh(x)", name="Zoë")]
    ours = handout_html(chosen, lesson="blocks", answers=True, title=MARKUP)
    name, saved = visitor.download("Save", "teach")
    assert (name, saved.decode()) == ("answers.html", ours)


def test_work_can_be_stopped(visitor):
    visitor.invent("relu")
    visitor.go_to("Race")
    visitor.button("Start the race").click()
    visitor.button("Stop").press("Enter")
    visitor.sees("#race-notes", "Stopped")
    expect(visitor.button("Start the race")).to_be_focused()
    visitor.invent("after(x) = 2x")
    visitor.sees("#blocks", "after")


def test_a_link_holds_the_formula(visitor):
    visitor.page.goto(f"{visitor.address}#formula={quote('x ' + MARKUP)}")
    visitor.sees("#formula-problem", "img src")
    visitor.invent("linked(x) = x + 1/2")
    assert "linked" in visitor.page.url


def test_a_click_and_a_keystroke_at_one_moment_both_count(visitor):
    visitor.invent("relu")
    visitor.page.evaluate("""() => {
      document.querySelector('nav a[data-screen="race"]').click();
      document.querySelector("#formula").value = "tanh";
      document.querySelector("#formula").dispatchEvent(new Event("input"));
    }""")
    expect(visitor.button("Start the race")).to_be_visible(timeout=PATIENCE)
    assert "screen=race&formula=tanh" in visitor.page.url


@in_chromium
def test_from_a_server_and_after_a_reload(built, browser):
    formula = "kept(x) = x + 1/2 # & 100%"
    with served(built) as address, visiting(browser, address) as visitor:
        visitor.page.goto(address)
        assert visitor.page.locator("#graph h2").inner_text() == "remoid"
        visitor.box.fill(formula)
        visitor.page.reload()
        assert visitor.box.input_value() == formula
        visitor.sees("#graph h2", "kept")
        assert visitor.tab.errors == visitor.tab.aborted == []


@in_chromium
def test_a_download_opens_in_the_editor(visitor, editor):
    visitor.invent("identity")  # the fewest blocks to draw
    _, project = visitor.download("Download project", "invent")
    assert editor.faults(project) == []

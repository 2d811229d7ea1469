"""The manual is true: its commands, programs and formulas run, and its links lead somewhere.

A page's `sh`, `python` and `act` blocks run in order, in a folder that holds only the examples.
A command in any other block is slow or needs the reader's own files, and is only parsed here.
"""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import scratchgen as package
from scratchgen.cli import COMMANDS
from scratchgen.cli import scratchgen as commands
from tests.cli import scratchgen

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"(?:^ *|python -m )scratchgen (.*)", re.MULTILINE)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def commands_in(text):
    for line in COMMAND.findall(text):
        # Both of Windows' terminals keep double quotes together, and give these signs a meaning.
        assert not set(re.sub(r'"[^"$%`]*"', "", line)) & set("'\"()<>|&;,*^$%`@"), line
        yield shlex.split(line)


def parse(arguments):
    name, *rest = arguments
    if "--help" not in arguments:
        commands.get_command(None, name).make_context(name, rest)


@each_page
def test_a_page_runs(page, readers_folder):
    names = {"__name__": "__main__"}
    for language, text in FENCE.findall(page.read_text("utf-8")):
        if language == "python":
            exec(text, names)
        elif language == "act":
            Path("page.act").write_text(text, "utf-8")
            assert package.build("page.sb3", "page.act", force=True).reports
        else:
            for arguments in commands_in(text):
                scratchgen(*arguments) if language == "sh" else parse(arguments)


@each_page
def test_links_lead_somewhere(page):
    text = FENCE.sub("", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / path if path else page
        assert linked.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_help_has_an_example(name):
    _, _, examples = scratchgen(name, "--help").output.partition("Example")
    found = list(commands_in(examples.partition("Options:")[0]))
    assert name in [arguments[0] for arguments in found]
    for arguments in found:
        parse(arguments)


def test_the_python_page_names_the_whole_api():
    page = (ROOT / "docs" / "commands.md").read_text("utf-8")
    assert [name for name in package.__all__ if not re.search(rf"`{name}\b", page)] == []
    assert all(getattr(package, name) for name in package.__all__)


def test_the_python_example_runs(readers_folder):
    names = runpy.run_path("examples/build_from_python.py")
    assert names["sprite"].get_list("lisht output") == pytest.approx([0.96402758, 0, 0.38079708])

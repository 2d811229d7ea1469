"""The commands and programs in a release's manual still work.

What today's manual has word for word runs in `tests/test_docs.py`, and is left out here.
"""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import scratchgen as api
from tests.cli import scratchgen
from tests.projects.hand_network import hand_network
from tests.test_docs import COMMAND, FENCE, PAGES, ROOT

FILE_NAME = re.compile(r"(?<![\w/-])[\w-]+\.(?:sb3|sprite3)")
# Put after a slow command, where they take the place of its own.
SMALL = "--steps 1 --width 4 --heads 1 --text pets.txt"
SHORTER = {"compare": "--seeds 1 --workers 1", "gpt": ""}


def steps_in(page):
    """Each command, program or file of formulas, with the language of its block."""
    for language, text in FENCE.findall(page):
        commands = [] if language in ("python", "act") else COMMAND.findall(text)
        yield from ((language, each) for each in commands or [text])


def released(pattern):
    for manual in sorted(Path(__file__).parent.glob("*/manual.txt")):
        for part in manual.read_text("utf-8").split("\n=== ")[1:]:
            name, _, page = part.partition("\n")
            if name.endswith(pattern):
                steps = list(steps_in(page))
                yield pytest.param(manual.parent, name, steps, id=f"{manual.parent.name}/{name}")


RUN_TODAY = {
    step
    for page in PAGES
    for step in steps_in(page.read_text("utf-8"))
    if step[0] in ("sh", "python", "act")
}


def still_to_run(steps):
    """Those that run nowhere else, and the earlier ones that write their files."""
    needed, files = [], set()
    for language, text in reversed(steps):
        names = set(FILE_NAME.findall(text))
        if (language, text) not in RUN_TODAY or names & files:
            needed.insert(0, (language, text))
            files |= names
    return needed


def run_command(line, is_slow, request):
    name = line.split()[0]
    if is_slow and name in SHORTER:
        line = f"{line} {SHORTER[name]} {'' if '--project' in line else SMALL}"
    if name == "handout" and ".pdf" in line:
        request.getfixturevalue("browser")  # which skips the test where there is none
    scratchgen(*shlex.split(line))


@pytest.mark.parametrize(
    ("release", "name", "steps"), [page for page in released(".md") if still_to_run(page.values[2])]
)
def test_a_page_still_runs(release, name, steps, tmp_path, monkeypatch, request):
    shutil.copytree(release, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    Path("net.sb3").write_bytes(hand_network(epochs=5).to_bytes())
    Path("pets.txt").write_text("rex\ntom\nbella\nmax\n", "utf-8")
    for language, text in still_to_run(steps):
        if language == "python":
            exec(text, {"__name__": "__main__"})
        elif "\n" in text:
            Path("class.act").write_text(text, "utf-8")
            assert api.activations("class.act")
            if language == "act":
                assert api.build("page.sb3", "class.act", force=True).reports
        else:
            run_command(text, language == "text", request)


@pytest.mark.parametrize(("release", "name", "steps"), list(released(".py")))
def test_an_example_still_runs(release, name, steps, tmp_path, monkeypatch):
    [(_, program)] = steps
    if (ROOT / name).exists() and (ROOT / name).read_text("utf-8") == program:
        pytest.skip("it is unchanged, and has a test of its own")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    path = tmp_path / Path(name).name
    path.write_text(program, "utf-8")
    if path.name.startswith("test_"):
        subprocess.run([sys.executable, "-m", "pytest", path], check=True)
    else:
        runpy.run_path(str(path), run_name="__main__")

"""No output of any kind costs the user a file."""

import io
import json
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from scratchgen import InputError, activation, activations, compile_archive
from scratchgen.scratch.sb3.archive import read_archive
from scratchgen.support.files import OutputFile
from scratchgen.support.output_fingerprints import is_sealed, sealed
from tests.cli import scratchgen

ROOT = Path(__file__).resolve().parents[2]
PROJECT = ("--project", ROOT / "examples" / "network.sb3", "--watch", "loss")
posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and signals")


def picture(kind):
    buffer = io.BytesIO()
    Image.new("RGB", (2, 2)).save(buffer, kind)
    return buffer.getvalue()


SAMPLES = {
    ".act": b"double(x) = 2x",
    ".html": b"<!doctype html><p>Hello</p>\n",
    ".json": b'{"best": {"k": 1}}\n',
    ".pdf": picture("pdf"),
    ".png": picture("png"),
    ".svg": b'<svg xmlns="http://www.w3.org/2000/svg"/>',
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


def write(name, recipe=("test",), **options):
    suffix = Path(name).suffix
    OutputFile(name, [suffix], recipe=recipe, **options).write(SAMPLES[suffix])
    return Path(name)


@pytest.mark.parametrize("suffix", SAMPLES)
def test_only_the_untouched_result_of_the_same_recipe_is_replaced(suffix):
    path = write(f"a{suffix}")
    write(path)
    for recipe in (["other"], None):
        with pytest.raises(InputError, match="--force"):
            write(path, recipe)
    for theirs in (path.read_bytes() + b"\n", SAMPLES[suffix]):
        path.write_bytes(theirs)
        with pytest.raises(InputError, match="--force"):
            write(path)
        assert path.read_bytes() == theirs
    assert write(path, force=True).read_bytes() != theirs
    assert list(Path().iterdir()) == [path]


@given(st.sampled_from(list(SAMPLES)), st.data())
def test_any_edit_breaks_the_seal(suffix, data):
    content = sealed(SAMPLES[suffix], suffix, ["test"])
    start = data.draw(st.integers(0, len(content)))
    end = start + data.draw(st.integers(0, 3))
    edited = content[:start] + data.draw(st.binary(max_size=3)) + content[end:]
    assert is_sealed(edited, suffix, ["test"]) == (edited == content)


def test_sealed_files_are_still_of_their_kind():
    assert json.loads(write("a.json").read_bytes())["best"] == {"k": 1}
    assert ElementTree.parse(write("a.svg")).getroot().tag.endswith("svg")
    with Image.open(write("a.png")) as image:
        image.verify()
    assert [each.f(3) for each in activations(str(write("a.act")))] == [6]


@pytest.mark.parametrize(
    "command",
    [
        ["plot", "relu", "-o", "mine.svg"],
        ["handout", "relu", "-o", "mine.html"],
        ["compare", "relu", *PROJECT, "--seeds", 1, "--workers", 1, "-o", "mine.html"],
    ],
    ids=lambda command: command[0],
)
def test_commands_replace_their_own_results_alone(command):
    path = Path(command[-1])
    path.write_bytes(b"my work")
    assert "--force" in scratchgen(*command, status=2).stderr
    assert path.read_bytes() == b"my work"
    scratchgen(*command, "--force")
    scratchgen(*command)
    assert b"relu" in path.read_bytes()


def test_the_answers_never_replace_the_pupils_copy():
    scratchgen("handout", "relu", "-o", "a.html")
    assert "--force" in scratchgen("handout", "relu", "--answers", "-o", "a.html", status=2).stderr


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_permissions_are_kept_and_obeyed(mode):
    write("a.svg").chmod(mode)
    if mode == 0o444:
        with pytest.raises(InputError, match="write-protected"):
            write("a.svg")
    assert stat.S_IMODE(write("a.svg", force=True).stat().st_mode) == mode


@posix
def test_links():
    Path("project.sb3").write_bytes(b"my work")
    Path("a.svg").symlink_to("project.sb3")
    with pytest.raises(InputError, match="--force"):
        write("a.svg")
    write("a.svg", force=True)
    assert Path("project.sb3").read_bytes() == b"my work"
    Path("b.svg").symlink_to("c.svg")
    assert write("b.svg").is_symlink() and Path("c.svg").is_file()
    Path("relu.sb3").symlink_to("relu.sb3")
    for force in ([], ["--force"]):
        assert "Cannot write relu.sb3" in scratchgen("build", "relu.sb3", *force, status=2).stderr


def test_the_draft_of_a_killed_command_goes_at_the_next_write():
    dying = (
        "import os; from scratchgen.support.files import OutputFile;"
        "os.fsync = lambda _: os._exit(9); OutputFile('a.svg', ['.svg']).write(b'half')"
    )
    subprocess.run([sys.executable, "-c", dying], check=False)
    assert [path.suffix for path in Path().iterdir()] == [".tmp"]
    assert [write("b.png")] == list(Path().iterdir())


def test_writers_in_one_folder_do_not_disturb_each_other():
    with ThreadPoolExecutor(4) as pool:
        paths = list(pool.map(write, [f"{n}.svg" for n in range(40)]))
    assert sorted(Path().iterdir()) == sorted(paths)
    assert all(path.read_bytes().startswith(SAMPLES[".svg"]) for path in paths)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
def test_a_full_or_closed_output_gives_a_message_and_the_run_is_saved():
    Path("p.sb3").write_bytes(compile_archive(activation("relu")).to_bytes())
    for line in ("run p.sb3 -o saved.sb3 >/dev/full", "--help >/dev/full", "list >&-"):
        command = f'"{sys.executable}" -m scratchgen {line}'
        done = subprocess.run(command, shell=True, stderr=subprocess.PIPE, encoding="utf-8")
        assert done.returncode == 1
        assert done.stderr.splitlines()[-1].startswith("Error: Cannot print: ")
    assert read_archive(Path("saved.sb3")).stage

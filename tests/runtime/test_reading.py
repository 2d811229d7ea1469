"""Files that are odd, damaged or not projects at all."""

import copy
import io
import json
import random
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scratchgen.runtime import Player, RunOptions
from scratchgen.scratch import builder as b
from scratchgen.scratch.sb3 import archive as archives
from scratchgen.scratch.sb3.archive import Archive, read_archive
from scratchgen.scratch.sb3.decode import read_scripts
from scratchgen.scratch.tree import List, Variable, block
from scratchgen.support.errors import InputError, ScratchgenError
from tests.projects.random_programs import Calculations, Crowd
from tests.runtime.making import blocks_of, project

x = Variable("x")
GOOD = project(x.set(x + 1), b.say(x))


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as packed:
        for name, content in members.items():
            packed.writestr(name, content)
    return buffer.getvalue()


BAD_FILES = {
    "empty": b"",
    "cut off": GOOD.to_bytes()[:-40],
    "picture": b"\x89PNG\r\n\x1a\n" + bytes(100),
    "bare JSON": GOOD.document_bytes(),
    "no Scratch project": zipped({"notes.txt": "hello"}),
    "Scratch 2": zipped({"project.json": '{"objName": "Stage"}'}),
    "cannot be read": zipped({"project.json": "[" * 100_000}),
    "not a Scratch 3 project": zipped({"project.json": "[]"}),
    "one Stage": zipped({"project.json": '{"targets": []}'}),
    "compressed": zipped({"project.json": GOOD.document_bytes()}, zipfile.ZIP_BZIP2),
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_is_named_for_what_it_is(message):
    with pytest.raises(InputError, match=message):
        read_archive(BAD_FILES[message])


@pytest.mark.parametrize("limit", ["DOCUMENT_LIMIT", "INFLATED_LIMIT", "MEMBER_LIMIT"])
def test_an_archive_past_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(archives, limit, 1)
    with pytest.raises(InputError, match="too large"):
        read_archive(GOOD.to_bytes())


def test_a_project_in_a_folder():
    members = {"project.json": GOOD.document_bytes(), **GOOD.assets}
    assert read_archive(zipped({f"my game/{name}": each for name, each in members.items()})) == GOOD


def test_scripts_read_back_as_they_were_built_also_after_scratch_saves_them(vm):
    custom = b.signature("f %s", "n")
    body = b.if_else(x > 1, List("a").add(b.argument("n")), block("motion_goto", "_random_"))
    scripts = [b.define(custom, body, comment="Hello"), b.when_received("go", custom(x))]
    archive = project(*scripts)
    with vm.load(archive.to_bytes()) as loaded:
        for each in (archive, read_archive(loaded.save())):
            assert read_scripts(each.targets[1])[1:] == scripts


def test_hats_with_whole_number_ids_come_first():
    hat = {"opcode": "event_whenflagclicked", "topLevel": True}
    scripts = read_scripts({"blocks": dict.fromkeys(["b", "10", "a", "01", "9"], hat)})
    assert [script.hat.id for script in scripts] == ["9", "10", "b", "a", "01"]


@pytest.mark.parametrize("through", ["next", "input"])
def test_a_cycle_is_refused(through):
    archive = copy.deepcopy(GOOD)
    ((key, entry),) = blocks_of(archive, "looks_say" if through == "next" else "operator_add")
    entry.update({"next": key} if through == "next" else {"inputs": {"NUM1": [2, key]}})
    with pytest.raises(InputError, match="cycle"):
        Player(archive).run()


def chain(depth):
    archive = project(b.say(x + 1))
    ((key, entry),) = blocks_of(archive, "operator_add")
    blocks = archive.targets[1]["blocks"]
    for level in range(depth):
        blocks[key] = entry | {"inputs": {"NUM1": [2, f"n{level}"], "NUM2": [1, [4, 1]]}}
        key = f"n{level}"
    return archive


def test_nesting_works_up_to_the_limit():
    assert Player(chain(1900)).run().said == ["1900"]
    with pytest.raises(InputError, match="deep"):
        Player(chain(2100)).run()


@given(st.integers(0, len(GOOD.to_bytes()) - 1), st.binary(min_size=1, max_size=4))
def test_spoiled_bytes_never_give_a_traceback(place, noise):
    content = GOOD.to_bytes()
    with suppress(InputError):
        assert read_archive(content[:place] + noise + content[place + len(noise) :]).targets


JUNK = [None, True, -1, 1e308, 10**400, "", "1", "a", [], [[]], [1], [1, None], [12], {}, {"a": 1}]


def spoil(document, draw):
    """Replace or remove one part, with parts near the top as likely as those far down."""
    holder = document
    while True:
        key = draw.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if holder is document and "targets" in holder and draw.random() < 0.9:
            key = "targets"
        if not (isinstance(holder[key], dict | list) and holder[key]) or draw.random() < 0.05:
            break
        holder = holder[key]
        blocks = holder.get("blocks") if isinstance(holder, dict) else None
        if blocks and isinstance(blocks, dict) and draw.random() < 0.7:
            holder = blocks
    if draw.random() < 0.2:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(draw.choice(JUNK))


@given(st.integers(0, 10**6))
def test_spoiled_json_never_gives_a_traceback(seed):
    draw = random.Random(seed)
    document = json.loads(draw.choice([Calculations, Crowd])(seed).project().document_bytes())
    for _ in range(draw.randint(1, 6)):
        spoil(document, draw)
    with suppress(ScratchgenError):
        player = Player(read_archive(Archive(document).to_bytes()))
        player.run(RunOptions(timeout=0.2))
        assert read_archive(player.saved().to_bytes()).targets

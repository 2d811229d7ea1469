"""`check` passes what is right, and catches and locates what is not."""

import json

import pytest

from scratchgen import InputError, Player, activation, check, compile_archive
from scratchgen.compiler.self_test import SELF_TEST
from scratchgen.scratch.sb3.archive import read_archive
from scratchgen.scratch.sb3.decode import read_scripts
from scratchgen.scratch.tree import Block, walk
from tests.cli import scratchgen

PROCCODES = ["remoid %s", "remoid derivative %s", "remoid forward", "remoid backward"]


def blocks_of(archive, proccode, opcode):
    """The JSON of each such block in one definition."""
    target = archive.targets[-1]
    script = next(
        s for s in read_scripts(target) if getattr(s.hat.signature, "proccode", "") == proccode
    )
    found = (node for node in walk(script.body) if isinstance(node, Block))
    return [target["blocks"][node.id] for node in found if node.opcode == opcode]


def change_a_constant(archive, proccode, which):
    sums, products = (blocks_of(archive, proccode, f"operator_{o}") for o in ("add", "multiply"))
    inputs = [block["inputs"]["NUM2"] for block in sums + products]
    [each for each in inputs if each[1] == [4, 0.9]][which][1] = [4, "0.9000001"]


def change_an_operator(archive, proccode, which):
    blocks_of(archive, proccode, "operator_lt")[which]["opcode"] = "operator_gt"


def change_a_wire(archive, proccode, which):
    divisions = blocks_of(archive, proccode, "operator_divide")
    inputs = [each["inputs"] for each in divisions if each["inputs"]["NUM2"][0] == 3][which]
    inputs["NUM1"], inputs["NUM2"] = inputs["NUM2"], inputs["NUM1"]


@pytest.mark.parametrize("change", [change_a_constant, change_an_operator, change_a_wire])
@pytest.mark.parametrize(
    ("proccode", "which"),
    [*((each, 0) for each in PROCCODES), *((each, -1) for each in PROCCODES[2:])],
)
def test_a_change_is_caught_and_located(change, proccode, which):
    archive = compile_archive("remoid")
    change(archive, proccode, which)
    (wrong,) = [report for report in check(archive) if not report.ok]
    assert wrong.block == proccode.replace("%s", "(x)")
    assert wrong.x is not None
    assert float(wrong.got) != wrong.true


def test_a_list_of_the_wrong_length_is_caught():
    archive = compile_archive("remoid")
    blocks_of(archive, "remoid forward", "data_deleteoflist")[0]["inputs"]["INDEX"][1][1] = 0
    (wrong,) = [report for report in check(archive) if not report.ok]
    assert "items in 'remoid output'" in wrong.finding


def test_an_endless_loop_is_caught():
    archive = compile_archive("remoid")
    blocks_of(archive, "remoid forward", "control_repeat")[-1]["opcode"] = "control_forever"
    assert [report.block for report in check(archive) if not report.ok] == ["remoid forward"]


def test_the_self_test_can_fail():
    archive = compile_archive("remoid")
    change_an_operator(archive, "remoid derivative %s", 0)
    sprite = Player(archive).targets[-1]
    sprite.call(SELF_TEST.proccode)
    assert sprite.get("first mismatch").startswith("remoid derivative at -2.3 gives")


def test_the_command_reports_a_failure_with_status_1(tmp_path):
    archive = compile_archive("remoid")
    change_a_constant(archive, "remoid %s", 0)
    (file := tmp_path / "edited.sb3").write_bytes(archive.to_bytes())
    assert "WRONG  remoid (x)" in scratchgen("check", file, status=1).stdout
    document = json.loads(scratchgen("check", file, "--json", status=1).stdout)
    assert [block["ok"] for block in document["blocks"]] == [False, True, True, True]
    assert document["ok"] is False


@pytest.mark.parametrize("sprite", [None, "activations"])
def test_it_passes_after_scratch_has_saved_the_file(vm, sprite):
    own = (
        "_g(x, b = 2) = sigmoid(b x); "
        "mine(x, a ~ uniform(0, 1)) = x _g(x) + a computed as a + x _g(x)"
    )
    specs = ["remoid(k=0.5)", own, activation("ln(x)", name="<b>&日本", span=(1, 9))]
    with vm.load(compile_archive(specs).to_bytes()) as project:
        saved = read_archive(project.save(sprite=sprite))
    assert [report.ok for report in check(saved)] == [True] * 12


def test_named_activations_overrule_comments_and_need_none():
    archive = compile_archive("remoid(k=0.5)")
    assert not any(report.ok for report in check(archive, "remoid"))
    archive.targets[-1]["comments"].clear()
    assert [report.ok for report in check(archive, "remoid(k=0.5)")] == [True] * 4
    with pytest.raises(InputError, match="nothing to check"):
        check(archive, "gelu")


def test_the_first_comment_format_is_still_read():
    archive = compile_archive(activation("f(x, k = 3) = k * x", name="triple"))
    first, *others = archive.targets[-1]["comments"].values()
    first["text"] = (
        "f(x, k = 1) = k * x\n# A note\n"
        '# scratchgen format 1: {"block": "value", "of": "f", "name": "triple", '
        '"settings": {"k": 3.0}, "range": [-5, 5]}\nAnd a note of my own.'
    )
    for comment in others:
        comment["text"] = ""
    assert [report.ok for report in check(archive)] == [True] * 4


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("format 1", "format 3", "newer"), ('"value"', '"valu"', "damaged"), ("}", "", "damaged")],
)
def test_a_comment_that_cannot_be_used_is_named(old, new, words):
    archive = compile_archive("relu")
    for comment in archive.targets[-1]["comments"].values():
        comment["text"] = comment["text"].replace(old, new)
    with pytest.raises(InputError, match=words):
        check(archive)

"""`build`, `show` and `check` on list functions, and the compiler on formulas that nobody chose."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scratchgen import InputError, Player, check, compile_archive, vector_function
from scratchgen.compiler.driver import compiled_vector
from scratchgen.compiler.vectors.rows import Row, Slice
from scratchgen.scratch.builder import define, signature
from scratchgen.scratch.project import Sprite, new_sprite_file
from scratchgen.scratch.sb3.archive import Archive
from scratchgen.scratch.tree import List, Variable
from tests.cli import scratchgen
from tests.compiler.vectors.in_pytorch import REMOID

_OTHER = {"operator_multiply": "operator_divide", "operator_subtract": "operator_add"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def arithmetic_under(target, proccode):
    """The ids of a block's products and differences, outside its checks of lengths."""
    blocks = target["blocks"]

    def is_inside(key):
        while (parent := blocks[key]["parent"]) is not None:
            if blocks[parent]["opcode"] == "control_if" and blocks[parent]["next"] != key:
                return False
            key = parent
        prototype = blocks[blocks[key]["inputs"].get("custom_block", [0, key])[1]]
        return prototype.get("mutation", {}).get("proccode") == proccode

    return [key for key, each in blocks.items() if each["opcode"] in _OTHER and is_inside(key)]


@pytest.mark.parametrize(
    ("spec", "proccode"),
    [
        ("softmax", "softmax backward"),
        ("rmsnorm", "rmsnorm backward"),
        ("softmin(size=3)", "softmin forward"),
        ("layernorm(size=3)", "layernorm backward"),
        ("rmsnorm", "rmsnorm learn %s"),
        (REMOID, "my_remoid backward"),
        ("dense(inputs=3, outputs=2)", "dense learn %s"),
    ],
)
def test_check_catches_a_changed_block(spec, proccode):
    archive = compile_archive(spec, sprite=True)
    assert all(report.ok for report in check(archive))
    keys = arithmetic_under(archive.targets[-1], proccode)
    assert keys
    for key in dict.fromkeys([keys[0], keys[-1]]):
        changed = Archive(copy.deepcopy(archive.document), archive.assets)
        block = changed.targets[-1]["blocks"][key]
        block["opcode"] = _OTHER[block["opcode"]]
        wrong = [report.block for report in check(changed) if not report.ok]
        assert wrong == [proccode.replace("%s", "(rate)")]


def test_check_knows_blocks_that_are_renamed_or_have_lost_their_comments():
    archive = compile_archive("rmsnorm", sprite=True)
    text = json.dumps(archive.document).replace('"rmsnorm gain"', '"mine"')
    renamed = json.loads(text.replace('"rmsnorm input"', '"Cat: rmsnorm input"'))
    assert [report.ok for report in check(Archive(renamed, archive.assets))] == [True] * 3
    archive.targets[-1]["comments"] = {}
    with pytest.raises(InputError, match="name the activation with -a"):
        check(archive)
    assert [report.ok for report in check(archive, "rmsnorm")] == [True] * 3
    assert [report.ok for report in check(archive, "rmsnorm(eps=0.1)")] == [False, False, True]


def test_build_learn_and_show():
    assert "2 blocks for softmax" in scratchgen("build", "softmax.sb3").stdout
    assert "All blocks match" in scratchgen("run", "softmax.sb3").stdout
    scratchgen("build", "prelu.sprite3", "--learn", "slope")
    for named in ([], ["-a", "prelu"]):
        assert "prelu learn (rate)" in scratchgen("check", "prelu.sprite3", *named).stdout
    lines = scratchgen("show", "softmax", 1000, 1000).stdout.splitlines()
    assert "define softmax backward" in lines and lines[-1].split() == ["1000", "0.5"]
    assert "no parameter 'k'" in scratchgen("show", "softmax", "--learn", "k", status=2).stderr
    assert "--learn" in scratchgen("build", "rmsnorm.sb3", "--live", "eps", status=2).stderr
    assert "--range" in scratchgen("show", "f(v[]) = ln(v / sum(v))", status=2).stderr
    scratchgen("show", "f(v[]) = ln(v / sum(v))", "--range", 0.01, 100)


@pytest.mark.parametrize(
    "command", ["plot softmax -o a.svg", "handout softmax -o a.html", "swap a.sb3 softmax -o b.sb3"]
)
def test_other_commands_say_that_they_take_no_vector_function(command, tmp_path):
    (tmp_path / "a.sb3").write_bytes(compile_archive("relu").to_bytes())
    assert "works on a whole list" in scratchgen(*command.split(), status=2).stderr


@pytest.mark.parametrize(
    ("text", "bias"),
    [
        ("1.5,2,3\n4,5,-6\n", [0, 0]),
        ("1.5,2,3,7\r\n\r\n4,5,-6,8", [7, 8]),
        ("\ufeffMy layer;;;;\nneuron;a;b;c;bias\nleft;1,5;2;3;7\nright;4;5;-6;8\n;;;;\n", [7, 8]),
        ("Bias,a,b,c\n0,1.5,2,3\n1,4,5,-6\n", [0, 1]),
        (",0,1,2\n0,1.5,2,3\n1,4,5,-6\n", [0, 0]),
    ],
)
def test_weights_as_spreadsheets_save_them(tmp_path, text, bias):
    (tmp_path / "w.csv").write_text(text, "utf-8", newline="")
    scratchgen("build", "d.sprite3", "-a", "dense(inputs=3, outputs=2)", "--weights", "w.csv")
    sprite = Player("d.sprite3").targets[-1]
    assert sprite.get_list("dense weights") == [1.5, 2, 3, 4, 5, -6]
    assert sprite.get_list("dense bias") == bias


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1,2\n3,4\n5,6", "transpose"),
        ("5,2,3,4\nl,6,7,8", "numbers and words"),
        ("1,2,3\n4,,6", "Row 2"),
        ("1,2,3", "1 row of 3 numbers"),
    ],
)
def test_weights_that_do_not_fit(tmp_path, text, words):
    (tmp_path / "w.csv").write_text(text)
    command = ("build", "d.sb3", "-a", "dense(inputs=3, outputs=2)", "--weights", "w.csv")
    assert words in scratchgen(*command, status=2).stderr


def test_a_textbook_loss_holds_at_extreme_scores():
    loss = "f(v[], y[]) = -sum(y * ln(sigmoid(v)) + (1 - y) * ln(1 - sigmoid(v))) / len(v)"
    scratchgen("build", "f.sprite3", "-a", loss)
    sprite = Player("f.sprite3").targets[-1]
    sprite.set_list("f input", [1000, -1000, 1000, 40])
    sprite.set_list("f y", [0, 1, 1, 0])
    sprite.call("f forward")
    sprite.call("f backward")
    assert sprite.get("f result") == pytest.approx(510)
    assert sprite.get_list("f input gradient") == pytest.approx([0.25, -0.25, 0, 0.25])


def test_show_asks_for_spaces_between_items():
    assert "only spaces" in scratchgen("show", "softmax", "1,2,3", status=2).stderr


def test_statements_on_variables_and_from_the_output():
    softmax, cells = compiled_vector(vector_function("softmax")), [Variable("a"), Variable("b")]
    results, slopes = List("results"), List("slopes")
    body = (
        softmax.forward(Row(2, cells), lambda value, _: results.add(value)),
        softmax.backward(
            Row(results.length(), None, Slice(List("given"), 1), Slice(results)),
            lambda value, _: slopes.add(value),
        ),
    )
    sprite = Sprite(
        "s", [define(signature("go"), body)], {"a": 900, "b": 900}, {"given": [7, 4, 0]}
    )
    target = Player(new_sprite_file(sprite)).targets[-1]
    target.call("go")
    assert (target.get_list("results"), target.get_list("slopes")) == ([0.5, 0.5], [1, -1])


_OF_ONE = ("tanh({})", "relu({})", "softmax({})", "log_softmax({})", "rmsnorm({})", "k * ({})")
_OF_TWO = ("({}) + mean({})", "({}) - max({})", "atan({}) * ({})", "({}) / (1 + sum(({})^2))")
_FORMULAS = st.recursive(
    st.sampled_from(["v", "w * v", "1 - v"]),
    lambda inner: (
        st.builds(str.format, st.sampled_from(_OF_ONE), inner)
        | st.builds(str.format, st.sampled_from(_OF_TWO), inner, inner)
    ),
    max_leaves=3,
)


@settings(max_examples=settings().max_examples // 10)
@given(
    _FORMULAS,
    st.sampled_from(["{}", "glu({})", "ln(sum(e^({})))"]),
    st.sampled_from(["", ", size = 4"]),
)
def test_any_formula_gets_blocks_that_check_finds_right(inner, outer, size):
    spec = f"f(v[], learn k = 0.5, learn w[] = 1{size}) = {outer.format(inner)}"
    assert all(report.ok for report in check(compile_archive(spec, sprite=True)))

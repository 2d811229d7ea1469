"""`inspect`: what blocks compute, whatever they are called."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scratchgen as api
from scratchgen.scratch.builder import define, forever, if_else, mathop, signature
from scratchgen.scratch.project import Sprite, new_project
from tests.cli import scratchgen
from tests.projects import three_layers as nets
from tests.projects.hand_network import hand_network
from tests.projects.three_layers import r, v

BLOCK = signature("thing %s", "v")


def findings(*body):
    return api.inspect(new_project(Sprite("Cat", [define(BLOCK, body)]))).findings


def test_a_hand_network_is_reported_in_words_and_as_json(tmp_path):
    (path := tmp_path / "net.sb3").write_bytes(hand_network().to_bytes())
    blocks = json.loads(scratchgen("inspect", path, "--json").stdout)["blocks"]
    keys = ("role", "activation", "given", "reads", "writes", "is_main")
    assert {each["block"]: [each[key] for key in keys] for each in blocks} == {
        "relu": ["forward", "relu", "input", ["list 'dot1'"], "list 'act1'", True],
        "sigmoid": ["forward", "sigmoid", "input", ["list 'dot2'"], "list 'act2'", False],
        "relu backward": [
            "backward", "relu", "input", ["list 'dot1'", "list 'd act1'"], "list 'd dot1'", True,
        ],
        "sigmoid backward": [
            "backward", "sigmoid", "output", ["list 'act2'", "list 'd act2'"], "list 'd dot2'",
            False,
        ],
    }  # fmt: skip
    assert "'relu' in 'Stage': relu\n" in scratchgen("inspect", path).stdout


@pytest.mark.parametrize(
    ("style", "role", "takes"),
    [
        (nets.Style, "backward", "input"),
        (nets.TestsTheOutput, "backward", "output"),
        (nets.InPlace, "backward", "output"),
        (nets.OneValue, "derivative", "input"),
        (nets.OneValueFromOutputs, "derivative", "output"),
        (nets.SlopesInAList, "derivative", "input"),
        (nets.ValuesAndGradients, "backward", "input"),
        (nets.ValuesAndGradientsFromOutputs, "backward", "output"),
    ],
)
def test_relus_derivative_is_told_by_what_it_is_given(style, role, takes):
    found = [each for each in api.inspect(style().project()).findings if "zap" in each.block]
    assert {(each.label, each.role, each.given) for each in found} == {("relu", role, takes)}


def test_softmax_sums_copies_and_scaling_are_not_activations():
    found = api.inspect(nets.Softmax().project())
    assert {each.block for each in found.findings} == {"zip 1", "zip 2", "zap 1", "zap 2"}
    assert found.inline == []


@settings(max_examples=15)
@given(st.integers(2, 900).filter(lambda n: n not in (10, 250)))
def test_a_parameter_is_found(thousandths):
    slope = thousandths / 1000
    (found,) = findings(if_else(v > 0, r.set(v), r.set(v * str(slope))))
    assert found.label == f"leaky_relu(slope={slope})"


@pytest.mark.parametrize("name", ["remoid(k=0.5)", "elu(alpha=0.3)", "gelu", "mish", "hardswish"])
def test_generated_blocks_are_known_with_or_without_their_comments(name):
    archive = api.compile_archive(name, sprite=True)
    expected = [(name, role) for role in ("forward", "derivative", "forward", "backward")]
    for _ in range(2):
        found = api.inspect(archive).findings
        assert [(each.label, each.role) for each in found] == expected
        assert all(each.is_generated for each in found)
        archive.document["comments"] = {}


def test_an_unknown_function_a_rough_one_and_a_lone_derivative():
    assert [each.activation for each in findings(r.set(v * v * v + v))] == [None]
    (rough,) = findings(r.set(1 / (1 + mathop("10 ^", v * -0.4343))))
    assert (rough.label, rough.is_exact) == ("sigmoid", False)
    (lone,) = findings(r.set(v * (1 - v)))
    assert (lone.label, lone.role, lone.given) == ("sigmoid", "derivative", "output")


@pytest.mark.parametrize("endless", [forever(r.set(v * r)), (r.set(v * v), BLOCK(v))])
def test_a_block_that_never_ends_is_passed_over(endless):
    assert findings(endless) == []


def test_an_inline_activation_is_pointed_out():
    assert api.inspect(nets.ForwardInline().project()).inline == [("Stage", "go"), ("Stage", "og")]


def test_other_peoples_projects_have_no_activations(corpus):
    for path in [*corpus.rglob("*.sb3"), *corpus.rglob("*.sprite3")]:
        assert "No custom block computes" in scratchgen("inspect", path).stdout, path

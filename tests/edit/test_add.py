"""`add`: new blocks in, and everything else as it was."""

import itertools
import json
from dataclasses import astuple

import pytest

import scratchgen as api
from scratchgen import Layer
from scratchgen.scratch.builder import define, signature
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.sb3.archive import WEBSITE_LIMIT, read_archive
from scratchgen.scratch.tree import List, Variable
from tests.cli import scratchgen
from tests.edit.training import assert_learns_by_its_gradient, losses
from tests.projects import three_layers as nets

REMOID_OF_2 = 2 - 2 / 2.8


def with_lists(*names):
    return new_project(Sprite("Cat", lists=dict.fromkeys(names, ())))


def layers_of(style):
    return [Layer(*(each.name for each in style.layer(n).lists)) for n in (1, 2)]


def without_additions(new, old):
    """`new`, less the keys that it has after those of `old`."""
    if isinstance(old, dict):
        first = itertools.islice(new.items(), len(old))
        return {key: without_additions(value, old.get(key)) for key, value in first}
    if isinstance(old, list):
        return [without_additions(*pair) for pair in zip(new, old, strict=True)]
    return new


def test_other_peoples_projects_keep_all_they_had_and_behave_as_before(corpus, vm, tmp_path):
    said = json.loads((corpus / "behaviour/expected.json").read_text("utf-8"))
    paths = sorted([*corpus.rglob("*.sb3"), *corpus.rglob("*.sprite3")])
    assert len(paths) > len(said) > 20
    for number, path in enumerate(paths):
        before = read_archive(path)
        sprite = before.targets[number % len(before.targets)]["name"]
        after = read_archive(api.add(path, "remoid", tmp_path / path.name, sprite=sprite).path)
        assert after.assets == before.assets, path
        kept = without_additions(after.document, before.document)
        assert json.dumps(kept) == json.dumps(before.document), path
        with vm.load(tmp_path / path.name) as project:
            if path.parent.name == "behaviour":
                assert project.green_flag(frames=600).said == said[path.name], path
            got = project.call_each("remoid %s", [[2]], "remoid result")
            assert got == pytest.approx([REMOID_OF_2]), path


@pytest.mark.slow
def test_the_editor_draws_the_blocks_in_free_space_in_other_peoples_projects(corpus, editor):
    for path in sorted([*corpus.glob("projects/*.sb3"), *corpus.glob("projects/*.sprite3")]):
        sprite = read_archive(path).targets[-1]["name"]
        after = api.added(path, sprite=sprite).archive.to_bytes()
        if faults := editor.faults(after):  # some are odd on purpose
            assert len(faults) == len(editor.faults(path)), (path, faults)
            editor.open(after)
            editor.select(sprite)
        assert sum(box.label.startswith("remoid") for box in editor.boxes()) == 8, path
        labels = [box.label for pair in editor.overlaps() for box in pair]
        assert not any(label.startswith("remoid") for label in labels), path


def test_unknown_keys_stay():
    before = with_lists()
    before.document["later"] = before.targets[1]["later"] = {"b": [1.5], "a": None}
    after = read_archive(api.added(before).archive.to_bytes()).document
    assert json.dumps(without_additions(after, before.document)) == json.dumps(before.document)


@pytest.mark.parametrize("style", [nets.Unactivated(), nets.UnactivatedInPlace()])
def test_two_bound_layers_learn_by_their_gradient(style, vm):
    after = api.added(style.project(), sprite="Stage", layers=layers_of(style)).archive
    assert_learns_by_its_gradient(vm, after)
    expected = losses(api.swapped(nets.Style().project(), "remoid").archive)
    assert losses(after) == pytest.approx(expected, rel=1e-12)
    assert_learns_by_its_gradient(vm, api.swapped(after, "silu").archive)


# Every way in which four roles can share lists.
SHARINGS = [
    "".join(each)
    for each in itertools.product("abcd", repeat=4)
    if "abcd".startswith("".join(dict.fromkeys(each)))
]


@pytest.mark.parametrize("lists", SHARINGS)
def test_each_layer_keeps_its_own_inputs_and_draws(lists, vm):
    layers = [Layer(*(name + n for name in lists)) for n in "12"]
    project = with_lists(*(name for layer in layers for name in astuple(layer)))
    xs = {layers[0]: [n - 18.5 for n in range(37)], layers[1]: [-2.0, 3.0, -4.0]}
    with vm.load(api.added(project, "rrelu", layers=layers).archive.to_bytes()) as net:
        net.set("rrelu training", 1)
        slopes = {}
        for layer in layers:
            net.set_list(layer.input, map(str, xs[layer]))
            net.call(f"rrelu forward {layer.input}")
            pairs = zip(net.get_list(layer.output), xs[layer], strict=True)
            slopes[layer] = [float(y) / x for y, x in pairs]
        assert len(set(slopes[layers[0]][:19])) == 19
        for layer in layers:
            net.set_list(layer.output_gradient, [3] * len(xs[layer]))
            net.call(f"rrelu backward {layer.input}")
            got = [*map(float, net.get_list(layer.input_gradient))]
            assert got == pytest.approx([3 * slope for slope in slopes[layer]])


def test_adding_again_updates_only_the_same_binding(vm, editor):
    style = nets.Unactivated()
    first = api.added(style.project(), sprite="Stage", layers=layers_of(style)).archive
    editor.open(first.to_bytes())
    saved = read_archive(editor.save())
    again = api.added(saved, "remoid(k=0.5)", sprite="Stage", layers=[Layer("p2", "q2")])
    assert [(each.proccode, each.is_update) for each in again.blocks] == [
        ("remoid forward p2", True),
        ("remoid backward p2", True),
    ]
    found = api.inspect(again.archive).findings
    changed = {each.block for each in found if each.label == "remoid(k=0.5)"}
    assert changed == {"remoid forward p2", "remoid backward p2"}
    assert all(report.ok for report in api.check(again.archive))
    assert_learns_by_its_gradient(vm, again.archive)
    assert editor.faults(again.archive.to_bytes()) == []


def test_another_destination_is_another_pair():
    first = api.added(with_lists("a", "b", "c"), layers=[Layer("a", "b")]).archive
    second = api.added(first, layers=[Layer("a", "c")]).blocks
    assert [each.proccode for each in second] == ["remoid forward a to c", "remoid backward a to c"]


@pytest.mark.parametrize("name", ["100%s", "a\\b", "<b>&\"'", "# größe 🐱", " x "])
def test_any_list_name_can_be_bound(name, vm):
    done = api.added(with_lists(name), layers=[Layer(name, name)])
    with vm.load(done.archive.to_bytes()) as project:
        project.set_list(name, [2])
        project.call(done.blocks[2].proccode)
        assert project.get_list(name) == pytest.approx([REMOID_OF_2])


def test_a_sprite_file_can_bind_the_stages_lists(vm):
    script = define(signature("fill"), List("shared").add(2))
    whole = new_project(Sprite("Cat", [script]), stage=Sprite("Stage", lists={"shared": ()}))
    with vm.load(whole.to_bytes()) as project:
        sprite = read_archive(project.save(sprite="Cat"))
    bound = api.added(sprite, "gelu", name="remoid", layers=[Layer("shared", "shared")]).archive
    with vm.load(api.swapped(bound, "remoid").archive.to_bytes()) as net:
        net.call("fill")
        net.call("remoid forward shared")
        assert net.get_list("shared", sprite="Stage") == pytest.approx([REMOID_OF_2])


def test_the_only_sprite_is_chosen_unless_the_work_is_on_the_stage():
    assert api.added(with_lists()).sprite == "Cat"
    assert api.added(nets.Style().project()).sprite == "Stage"
    assert api.added(new_project()).sprite == "Stage"


def edited_by_hand():
    archive = api.added(with_lists()).archive
    blocks = archive.targets[1]["blocks"].values()
    next(each for each in blocks if each["opcode"] == "operator_lt")["opcode"] = "operator_gt"
    return archive


def with_block(proccode, *arguments):
    return new_project(Sprite("Cat", [define(signature(proccode, *arguments))]))


TWO = new_project(Sprite("Cat", lists={"dot1": ()}), Sprite("Dog"))
USES_RESULT = Sprite("Cat", [define(signature("mine"), Variable("remoid result").set(1))])


@pytest.mark.parametrize(
    ("project", "arguments", "messages"),
    [
        (TWO, [], ['--sprite "Cat"', '--sprite "Dog"', '--sprite "Stage"']),
        (TWO, ["--sprite", "Dogg"], ["Did you mean 'Dog'"]),
        (TWO, ["--sprite", "cat", "--from", "dot"], ["Did you mean 'dot1'"]),
        (TWO, ["--sprite", "Dog", "--to", "dot1"], ["for the sprite 'Cat' only"]),
        (TWO, ["--from", "a", "--from", "b", "--to", "c"], ["once a layer"]),
        (with_lists("a"), ["--from", "a", "--from", "a"], ["two blocks called"]),
        (with_block("remoid %s", "n"), [], ["'remoid (n)' of its own", "swap", "--name"]),
        (with_block("REMOID"), [], ["'REMOID' of its own"]),
        (edited_by_hand(), [], ["changed in Scratch", "--name"]),
        (with_lists("remoid output"), [], ["list 'remoid output'", "--name"]),
        (new_project(USES_RESULT), [], ["variable 'remoid result'"]),
        (new_project(USES_RESULT), ["--sprite", "Stage"], ["'Cat' already has"]),
    ],
)
def test_bad_input(project, arguments, messages, tmp_path):
    (source := tmp_path / "in.sb3").write_bytes(project.to_bytes())
    told = scratchgen("add", source, *arguments, "-o", tmp_path / "out.sb3", status=2).stderr
    assert [each for each in messages if each not in told] == []
    assert [*tmp_path.iterdir()] == [source]


def test_adding_after_a_swap_is_no_clash():
    swapped = api.swapped(nets.Style().project(), "remoid").archive
    assert losses(api.added(swapped).archive) == losses(swapped)


def test_another_name_avoids_a_clash():
    done = api.added(with_block("remoid %s", "n"), name="new remoid")
    assert api.Player(done.archive).targets[1].custom_blocks[:2] == ["remoid %s", "new remoid %s"]


@pytest.mark.parametrize("command", [["add"], ["swap", "gelu"]])
@pytest.mark.parametrize("room", [100, 500_000])
def test_passing_the_websites_limit_is_reported(command, room, tmp_path):
    project = nets.Style().project()
    project.document["meta"]["agent"] += "x" * (
        WEBSITE_LIMIT - len(project.document_bytes()) - room
    )
    (source := tmp_path / "in.sb3").write_bytes(project.to_bytes())
    told = scratchgen(command[0], source, *command[1:], "-o", tmp_path / "out.sb3").stderr
    assert ("5 MB" in told) == (room == 100)

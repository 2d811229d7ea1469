"""`swap` on networks as people build them, judged by the official VM."""

import copy
import math
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import scratchgen as api
from scratchgen.scratch.builder import define, if_else, repeat, signature
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.sb3.archive import read_archive
from scratchgen.scratch.sb3.decode import read_scripts
from scratchgen.scratch.tree import List, Variable
from tests.cli import scratchgen
from tests.edit.training import assert_learns_by_its_gradient, losses, trained
from tests.projects import three_layers as nets
from tests.projects.hand_network import hand_network

SWAPPED = [
    each
    for each in vars(nets).values()
    if isinstance(each, type) and issubclass(each, nets.Style)
    if not issubclass(
        each, (nets.Unactivated, nets.OnePlaceWithoutDerivative, nets.RateInTheDerivative)
    )
]
DROPPING = nets.DropsOut, nets.DropsOutByAMask  # each hidden layer's first neuron
SHARED = Path(nets.__file__).parent / "networks"
remoid = api.activation("remoid").f
UNTRAINED = api.RunOptions(variables={"steps": 0})


class SigmoidOnFlatLists(nets.StartAndCount):
    """Only the numbers that its blocks are given tell the output layer from the others."""

    def layer(self, n):
        return nets.Layer(n, *(nets.Vector(List(letter), n * nets.WIDTH) for letter in "pqrs"))

    def forward(self, layer):
        z, a, _, _ = layer.lists
        return self.over("zip", layer, a.replace(nets.i, nets.sigmoid(z.item(nets.i))))

    def backward(self, layer):
        y, da, dz = layer.outputs.items.item(nets.i), *layer.lists[2:]
        return self.over("zap", layer, dz.replace(nets.i, da.item(nets.i) * (y * (1 - y))))

    output, output_backward = forward, backward


def each_of(styles):
    return pytest.mark.parametrize("style", styles, ids=lambda style: style.__name__)


def definitions(archive):
    scripts = (script for target in archive.targets for script in read_scripts(target))
    return {each.hat.signature.proccode: each for each in scripts if each.hat.signature}


def saved(tmp_path, archive):
    (path := tmp_path / "net.sb3").write_bytes(archive.to_bytes())
    return path


@each_of(SWAPPED[::12])
def test_swapping_for_itself_or_there_and_back_keeps_the_losses(style):
    before = style().project()
    same = api.swapped(before, style.was)
    assert {each.was for each in same.changes} - {""} == {style.was}
    assert same.archive == before
    there = api.swapped(before, "gelu").archive
    assert losses(there) != pytest.approx(losses(before), rel=1e-3)
    assert losses(api.swapped(there, style.was).archive) == pytest.approx(losses(before), rel=1e-12)


@each_of(SWAPPED)
def test_remoid_goes_in_forward_and_backward(style, vm):
    before = style().project()
    untouched = copy.deepcopy(before)
    done = api.swapped(before, "remoid")
    assert before == untouched
    assert done.is_confirmed
    hats = [{k: v.hat for k, v in definitions(each).items()} for each in (before, done.archive)]
    assert hats[0].items() <= hats[1].items()  # names, arguments and the refresh setting
    dropped = style in DROPPING
    assert_learns_by_its_gradient(vm, done.archive, remoid, dropped=dropped)


@pytest.mark.parametrize(
    "path",
    [
        # The official VM spends a frame on each `broadcast and wait`.
        pytest.param(path, id=path.stem, marks=[pytest.mark.slow] * ("broadcast" in path.stem))
        for path in sorted(SHARED.glob("three-layer/*.sb3"))
    ],
)
def test_each_saved_network_of_three_layers_is_swapped_whole(path, vm):
    scale = 0.5 if path.stem.startswith("outputs-scaled") else 1
    after = api.swapped(path, "remoid").archive
    slip = 0.4343 * math.log(10) - 1 if path.stem == "etyped" else 0
    assert_learns_by_its_gradient(vm, after, lambda x: scale * remoid(x), slip=slip)


@settings(max_examples=10)
@example(nets.CallerSetsTheIndex, "softplus")  # which is not 0 at 0
@given(
    st.sampled_from([each for each in SWAPPED if each not in DROPPING]),
    st.sampled_from([n for n in api.catalogue_names() if n != "rrelu"]),
)
def test_any_style_computes_any_activation(style, name):
    net = style()
    first, f = net.layer(1), api.activation(name).f
    after = trained(api.swapped(net.project(), name).archive, steps=1, rate=0)
    w, xs = after.get_list("w1"), [*map(float, after.get_list("in"))]
    sums = [sum(w[3 * n + k] * x for k, x in enumerate(xs)) for n in range(3)]
    got = after.get_list(first.outputs.items.name)[first.outputs.start or 0 :][:3]
    assert [*map(float, got)] == pytest.approx([*map(f, sums)], abs=1e-9)


def test_half_a_job_is_refused(tmp_path):
    class ReliesOnRelu(nets.Style):
        """Its test for a live neuron is tangled up with another."""

        def backward_body(self, z, a, da, dz):
            is_needed = (z.item(nets.i) > "0") & ~da.item(nets.i).equals("0")
            return dz.clear(), nets.each(if_else(is_needed, dz.add(da.item(nets.i)), dz.add("0")))

    out, source = tmp_path / "out.sb3", saved(tmp_path, ReliesOnRelu().project())
    told = scratchgen("swap", source, "remoid", "-o", out, status=2).stderr
    assert "'w1' and 'w2' would no longer be updated rightly" in told
    assert "scratchgen add" in told
    assert not out.exists()


def test_a_copy_for_testing_is_swapped_along_with_the_layers_that_learn():
    done = api.swapped(nets.HasACopyForTesting().project(), "remoid")
    assert {each.block for each in done.changes} == {"zip 1", "zip 2", "zip 9", "zap 1", "zap 2"}


@each_of(
    [
        *(nets.InPlace, nets.ForwardInline, nets.OneValueFromOutputs, nets.KeepsACopyFirst),
        *(nets.CopiesThenBends, nets.FlatInPlace, nets.LeakAsAnArgument, nets.ZerosFirst),
        *(nets.ValuesAndGradients, nets.VariableInAndOut, nets.OneListForAllSums),
        *(nets.SigmoidEverywhere, nets.SlopeCallsTheFunction, nets.OutputsInVariables),
    ]
)
def test_with_no_step_to_watch_a_plain_network_is_swapped_by_reading_it(style, vm):
    done = api.swapped(style().project(), "remoid", options=UNTRAINED)
    assert not done.is_confirmed
    assert "scratchgen diagnose" in done.notes[-1]
    assert_learns_by_its_gradient(vm, done.archive, remoid)


@pytest.mark.parametrize(
    ("style", "reason"),
    [
        (SigmoidOnFlatLists, "may serve the output layer too"),
        (nets.OnePlaceWithoutDerivative, "No derivative was found"),
        (nets.OneMemory, "also changes list 'm'"),
        (nets.SecondDerivativeInline, "may suit only the old activation"),
        (nets.HasACopyForTesting, "add --forward-only"),
    ],
)
def test_with_no_step_to_watch_a_doubt_stops_it(style, reason):
    with pytest.raises(api.InputError, match=f"(?s){reason}.*--list"):
        api.swapped(style().project(), "remoid", options=UNTRAINED)


def test_with_no_step_to_watch_naming_one_layer_never_takes_another():
    with pytest.raises(api.InputError, match="'zip 2' reads the same sums"):
        api.swapped(nets.OneListForAllSums().project(), "elu", blocks=["zip 1"], options=UNTRAINED)


@pytest.mark.parametrize(
    ("style", "name"), [(nets.LeakAsAnArgument, "zip"), (nets.ZerosFirst, "zip 1")]
)
def test_a_named_block_is_swapped_with_a_second_input_or_beside_dead_neurons(style, name, vm):
    assert_learns_by_its_gradient(vm, api.swapped(style().project(), "elu", blocks=[name]).archive)


def test_the_options_of_run_make_it_train(tmp_path):
    archive = nets.OneMemory().project()
    next(e for e in archive.targets[0]["variables"].values() if e[0] == "steps")[1] = 0
    arguments = "swap", saved(tmp_path, archive), "gelu", "-o", tmp_path / "out.sb3"
    scratchgen(*arguments, status=2)
    assert (
        "trained for a few steps"
        in scratchgen(*arguments, "--set", "steps=5", "--sprite", "stage").stdout
    )


def test_a_fault_that_the_network_had_is_reported():
    done = api.swapped(nets.OnePlaceWithoutDerivative().project(), "remoid")
    assert "were wrong before, and still are" in done.notes[0]


def test_a_write_that_is_read_after_a_loop_of_no_turns_is_kept():
    class Leftover(nets.ThroughScratchVariable):
        def forward(self, layer):
            never = repeat(nets.sample * "0", nets.t.set("0"))
            return super().forward(layer), never, List("log").add(nets.t)

    net = trained(api.swapped(Leftover().project(), "softplus").archive, steps=1)
    assert net.get_list("log") == [net.get_list("q1")[-1], net.get_list("q2")[-1]]


def test_a_block_that_thresholds_pixels_is_left_alone():
    before = nets.ThresholdsPixels().project()
    assert definitions(api.swapped(before, "remoid").archive)["inky"] == definitions(before)["inky"]


def test_only_the_main_activation_changes():
    before = hand_network()
    done = api.swapped(before, "remoid")
    old, new = definitions(before), definitions(done.archive)
    assert {name for name in old if old[name] != new[name]} == {"relu", "relu backward"}
    assert [(each.block, each.was) for each in done.left_alone] == [("sigmoid", "sigmoid")]
    assert done.archive.targets[1] == before.targets[1]


def test_an_output_called_more_often_is_still_not_the_main_activation():
    class ManyOutputs(nets.Style):
        def output(self, layer):
            return [super().output(layer)] * 5

    assert {each.was for each in api.swapped(ManyOutputs().project(), "elu").changes} == {"relu"}


@pytest.mark.parametrize(("name", "partner"), [("last", "tsal"), ("ZIP 2", "zap 2")])
def test_a_named_block_takes_its_own_derivative_along(name, partner, vm):
    done = api.swapped(nets.TestsTheOutput().project(), "softplus", blocks=[name])
    assert [each.block for each in done.changes] == [name.lower(), partner]
    assert_learns_by_its_gradient(vm, done.archive)


@pytest.mark.parametrize("backward", [[], ["zap 1", "zap 2"]])
def test_a_derivative_with_a_mistake_is_mended(backward, vm):
    class Mistaken(nets.FromZeroWithReplace):
        backward_body = nets.Style.backward_body

    done = api.swapped(Mistaken().project(), "remoid", backward=backward)
    assert "were wrong before, and are now right" in done.notes[0]
    assert_learns_by_its_gradient(vm, done.archive, remoid)


def test_a_derivative_shared_with_a_block_that_stays_is_copied(vm):
    done = api.swapped(nets.AddsToAList().project(), "remoid", blocks=["zip 1"])
    assert "hidden zap %s" in definitions(done.archive)
    assert_learns_by_its_gradient(vm, done.archive)


def test_other_work_in_the_backward_loop_gets_the_new_gradient():
    after = api.swapped(nets.AlsoLearnsBiases().project(), "remoid").archive
    net = trained(after, steps=1, rate=1)
    pairs = zip(net.get_list("s1"), net.get_list("s2"), strict=True)
    assert net.get_list("b") == pytest.approx([-one - other for one, other in pairs])
    assert net.get("all") == pytest.approx(sum(net.get_list("q1") + net.get_list("q2")))


def test_swapping_for_itself_keeps_the_authors_slope_at_zero():
    before = nets.CopiesThenBends().project()
    zeros = {"w1": [0] * 9, "steps": 3}
    expected = trained(before, **zeros).get_list("w1")
    assert any(expected)
    assert trained(api.swapped(before, "relu").archive, **zeros).get_list("w1") == expected


def test_a_sprite_file_that_never_learns_needs_forward_only(vm, tmp_path):
    style = nets.OneValue()
    style.value()
    shared = new_project(Sprite("Maths", [*style.scripts.values()]), stage=Sprite("", [], {"r": 0}))
    with vm.load(shared.to_bytes()) as project:
        (source := tmp_path / "maths.sprite3").write_bytes(project.save(sprite="Maths"))
    arguments = "swap", source, "remoid", "-o", tmp_path / "new.sprite3"
    assert "--forward-only" in scratchgen(*arguments, status=2).stderr
    assert "Upload Sprite" in scratchgen(*arguments, "--forward-only").stdout
    with vm.load(tmp_path / "new.sprite3") as project:
        assert project.call_each("zip %s", [[2], [-2]], "r") == pytest.approx([2 - 2 / 2.8, -0.02])


@each_of([nets.InPlace, nets.OneValueFromOutputs, nets.TellsWhatItDoes])
def test_a_project_saved_by_the_editor_is_swapped_and_drawn(style, editor, vm):
    editor.open(style().project().to_bytes())
    after = api.swapped(read_archive(editor.save()), "remoid").archive
    assert editor.faults(after.to_bytes()) == []
    editor.select("Stage" if style.on_stage else "Net")
    assert editor.overlaps() == []
    assert_learns_by_its_gradient(vm, after)


def test_new_variables_and_lists_take_no_name_of_the_users():
    class Crowded(nets.InPlace):
        extra_lists = (("inputs of p1", ["mine"]),)

        def after_sample(self):
            return Variable("activation step 2").change("1")

    net = trained(api.swapped(Crowded().project(), "remoid").archive)
    assert (net.get_list("inputs of p1"), net.get("activation step 2")) == (["mine"], 12)


def test_the_authors_comment_stays():
    style = nets.OneValue()
    style.value()
    style.scripts["zip"] = replace(style.scripts["zip"], comment="My first block!")
    twice = api.swapped(api.swapped(style.project(), "gelu").archive, "remoid").archive
    comment = definitions(twice)["zip %s"].comment
    assert comment.startswith("My first block!")
    assert "William Loffler" in comment
    assert "gelu" not in comment


def test_a_generated_transformer_gets_the_blocks_that_gpt_would_make(tmp_path):
    name = "elu"
    paths = [tmp_path / f"{each}.sb3" for each in ("old", "swapped", "new")]
    scratchgen("gpt", paths[0], "-a", "relu", "--steps", 2)
    scratchgen("swap", paths[0], name, "-o", paths[1])
    found = [(each.role, each.label) for each in api.inspect(paths[1]).findings]
    assert found == [("forward", name), ("backward", name)]
    assert all(report.ok for report in api.check(paths[1]))
    scratchgen("gpt", paths[2], "-a", name, "--steps", 2)
    players = [api.Player(each) for each in paths]
    for player in players:
        player.run()
    old, swapped, new = (each.targets[-1].get_list("hidden gradient") for each in players)
    assert swapped == new != old
    told = scratchgen("swap", paths[1], "rrelu", "-o", paths[1], "--force").stdout
    assert "Set 'relu training' to 1" in told


@pytest.mark.parametrize("width", [2])
def test_a_narrow_transformers_matrix_products_are_not_taken_for_activations(tmp_path, width):
    scratchgen("gpt", tmp_path / "old.sb3", "--width", width, "--heads", 2)
    scratchgen("swap", tmp_path / "old.sb3", "-x*cos(x)", "-o", tmp_path / "new.sb3")
    found = api.inspect(tmp_path / "new.sb3").findings
    assert [(each.role, each.label) for each in found] == [("forward", "f"), ("backward", "f")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["remoid", "--block", "zipp 1"], "Did you mean 'zip 1'"),
        (["remoid", "--block", "zap 1"], "Name it with --backward"),
        (["remoid", "--block", "mix 1"], "does not simply apply one function"),
        (["remoid", "--sprite", "Kat"], "Did you mean 'Cat'"),
        (["remiod"], "remoid"),
        (["rrelu"], "nowhere to keep them"),
    ],
)
def test_bad_input(arguments, message, tmp_path):
    source, out = saved(tmp_path, nets.Style().project()), tmp_path / "out.sb3"
    assert message in scratchgen("swap", source, *arguments, "-o", out, status=2).stderr
    assert not out.exists()


@pytest.mark.parametrize("command", [["swap", "gelu"], ["add", "--sprite", "Cat"]])
def test_the_original_is_replaced_only_with_force(command, tmp_path):
    source = saved(tmp_path, nets.Style().project())
    original, arguments = source.read_bytes(), (command[0], source, *command[1:], "-o")
    assert "--force" in scratchgen(*arguments, source, status=2).stderr
    scratchgen(*arguments, tmp_path / "copy.sb3")
    assert source.read_bytes() == original
    scratchgen(*arguments, source, "--force")
    assert source.read_bytes() == (tmp_path / "copy.sb3").read_bytes() != original


def test_a_project_with_no_activation_is_told_of_add():
    empty = new_project(Sprite("Cat", [define(signature("nothing"))]))
    with pytest.raises(api.InputError, match="scratchgen add"):
        api.swapped(empty, "remoid")

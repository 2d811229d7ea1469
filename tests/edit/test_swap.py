"""`swap` on networks as people build them, judged by the official VM."""

import copy
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import scratchgen as api
from scratchgen.scratch.builder import define, signature
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.sb3.archive import read_archive
from scratchgen.scratch.sb3.decode import read_scripts
from scratchgen.scratch.tree import Variable
from tests.cli import scratchgen
from tests.edit.training import assert_learns_by_its_gradient, losses, trained
from tests.projects import three_layers as nets
from tests.projects.hand_network import hand_network

REFUSED = {
    nets.BackwardInline: "seems to be among the other blocks of 'og'",
    nets.ChosenByAnArgument: "'zip (v)' seems to have an activation inline",
    nets.CountsActiveNeurons: "'zip 1' also sets variable 'alive'",
    nets.DropsOut: "'zap 1' reads list 'q1', which 'go' can change",
    nets.DropsOutInside: "no safe way to get them there",
    nets.ForwardInline: "'go' seems to have an activation inline",
    nets.HasACopyForTesting: "'zip 9' in 'Stage', as 'when green flag clicked' calls it, has no",
    nets.IndexMovesBeforeTheCall: "no safe way to get them there",
    nets.KeepsACopyAfterwards: "not clear that list 'k",
    nets.OneDerivativeInline: "seems to be among the other blocks of 'og'",
    nets.OneLayerInline: "'go' seems to have an activation inline",
    nets.OneMemory: "has no block for its derivative",
    nets.OnePlaceWithoutDerivative: "on 3 parts of its list, and its derivative on only 2",
    nets.RateInTheDerivative: "has no block for its derivative",
    nets.ScalesOutputsIntoItsInputs: "so it is not clear what it is given",
    nets.ScalesResultsIntoItsInputs: "so it is not clear what it is given",
    nets.SecondDerivativeAsARatio: "list 'p1' in a way that may suit only relu",
    nets.SecondDerivativeFromACopy: "list 'q1' in a way that may suit only relu",
    nets.SecondDerivativeInACalledBlock: "'maybe (v)' works on the items of list 'q1'",
    nets.SecondDerivativeInline: "list 'q1' in a way that may suit only relu",
    nets.SlopesKeptByTheForwardPass: "'zip 1' also fills list 'k p1'",
    nets.Unrolled: "cannot be rewritten safely",
}
SWAPPED = [
    each
    for each in vars(nets).values()
    if isinstance(each, type) and issubclass(each, nets.Style)
    if each not in REFUSED and not issubclass(each, nets.Unactivated)
]


def each_of(styles):
    return pytest.mark.parametrize("style", styles, ids=lambda style: style.__name__)


def definitions(archive):
    scripts = (script for target in archive.targets for script in read_scripts(target))
    return {each.hat.signature.proccode: each for each in scripts if each.hat.signature}


def saved(tmp_path, archive):
    (path := tmp_path / "net.sb3").write_bytes(archive.to_bytes())
    return path


@each_of(SWAPPED)
def test_swapping_for_itself_or_there_and_back_keeps_the_losses(style):
    before = style().project()
    same = api.swapped(before, style.was)
    assert {each.was for each in same.changes} - {""} == {style.was}
    assert losses(same.archive) == pytest.approx(losses(before), rel=1e-12)
    there = api.swapped(before, "gelu").archive
    assert losses(there) != pytest.approx(losses(before), rel=1e-3)
    assert losses(api.swapped(there, style.was).archive) == pytest.approx(losses(before), rel=1e-12)


@each_of(SWAPPED)
def test_remoid_goes_in_forward_and_backward(style, vm):
    before = style().project()
    untouched = copy.deepcopy(before)
    after = api.swapped(before, "remoid").archive
    assert before == untouched
    hats = [{k: v.hat for k, v in definitions(each).items()} for each in (before, after)]
    assert hats[0] == hats[1]  # names, arguments and the refresh setting
    labels = {each.label for each in api.inspect(after).findings if each.block != "inky"}
    assert labels - {"sigmoid"} == {"remoid"}
    assert_learns_by_its_gradient(vm, after)


@settings(max_examples=20)
@example(nets.CallerSetsTheIndex, "softplus")  # which is not 0 at 0
@given(
    st.sampled_from(SWAPPED), st.sampled_from([n for n in api.catalogue_names() if n != "rrelu"])
)
def test_any_style_computes_any_activation(style, name):
    net = style()
    first, f = net.layer(1), api.activation(name).f
    after = trained(api.swapped(net.project(), name).archive, steps=1, rate=0)
    w, xs = after.get_list("w1"), [*map(float, after.get_list("in"))]
    sums = [sum(w[3 * n + k] * x for k, x in enumerate(xs)) for n in range(3)]
    got = after.get_list(first.outputs.items.name)[first.outputs.start or 0 :][:3]
    assert [*map(float, got)] == pytest.approx([*map(f, sums)], abs=1e-9)


@each_of(REFUSED)
def test_half_a_job_is_refused(style, tmp_path):
    out = tmp_path / "out.sb3"
    told = scratchgen("swap", saved(tmp_path, style().project()), "remoid", "-o", out, status=2)
    assert REFUSED[style] in told.stderr
    assert "scratchgen add" in told.stderr
    assert not out.exists()


def test_a_copy_for_testing_is_swapped_along_with_the_layers_that_learn(vm):
    done = api.swapped(nets.HasACopyForTesting().project(), "remoid", forward_only=True)
    assert {each.block for each in done.changes} == {"zip 1", "zip 2", "zip 9", "zap 1", "zap 2"}
    assert_learns_by_its_gradient(vm, done.archive)


def test_forward_only_does_not_swap_half_of_the_derivatives():
    with pytest.raises(api.InputError, match="among the other blocks of 'og'"):
        api.swapped(nets.OneDerivativeInline().project(), "remoid", forward_only=True)


def test_forward_only_tells_of_a_derivative_that_it_leaves():
    done = api.swapped(nets.BackwardInline().project(), "remoid", forward_only=True)
    assert [note.split()[0] for note in done.notes] == ["'og'"]


def test_a_helper_is_not_offered_as_another_layer():
    class NeverLearns(nets.OneValue):
        def forward(self, layer):
            return self.block(f"all {layer.number}", super().forward(layer))()

        def backward(self, layer):
            return ()

    with pytest.raises(api.InputError, match="--forward-only") as refusal:
        api.swapped(NeverLearns().project(), "remoid")
    assert "--block" not in str(refusal.value)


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


def test_a_derivative_with_a_mistake_can_be_named(vm):
    class Mistaken(nets.FromZeroWithReplace):
        backward_body = nets.Style.backward_body

    with pytest.raises(api.InputError, match="no block for its derivative"):
        api.swapped(Mistaken().project(), "remoid")
    done = api.swapped(Mistaken().project(), "remoid", backward=["zap 1", "zap 2"])
    assert_learns_by_its_gradient(vm, done.archive)


def test_naming_a_derivative_does_not_lose_its_learning_rate():
    with pytest.raises(api.InputError, match="some other number"):
        api.swapped(nets.RateInTheDerivative().project(), "elu", backward=["zap 1", "zap 2"])


def test_a_derivative_shared_with_a_block_that_stays_is_refused():
    with pytest.raises(api.InputError, match=r"also the derivative for 'zip 2 \(v\)'"):
        api.swapped(nets.AddsToAList().project(), "remoid", blocks=["zip 1"])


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


@pytest.mark.parametrize("width", [2, 4, 6])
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

"""`swap` on mixtures of styles and on saved networks, judged by the official VM."""

import json
from functools import partial
from pathlib import Path

import pytest

import scratchgen as api
from scratchgen.scratch.sb3.archive import read_archive
from scratchgen.scratch.sb3.decode import read_scripts
from tests.cli import scratchgen
from tests.edit.training import NUDGE, assert_mixture_is_swapped
from tests.projects import textbook_networks as textbook
from tests.projects import unusual_networks as unusual
from tests.projects.activation_styles import Mixture
from tests.projects.styled_network import Network

XOR = Path(textbook.__file__).parent / "networks/xor"
remoid = api.activation("remoid").f


@pytest.mark.parametrize("seed", range(10))
def test_a_random_mixture_of_styles(seed, vm):
    mixture = Mixture(seed)
    assert_mixture_is_swapped(vm, mixture, api.swapped(mixture.project(), "remoid").archive, remoid)


@pytest.mark.parametrize("seed", [5, 17, 159])  # such as sigmoid, then tanh, then sigmoid
def test_with_no_step_to_watch_the_hidden_layers_are_told_from_the_last(seed, vm):
    mixture, untrained = Mixture(seed), api.RunOptions(variables={"steps": 0})
    done = api.swapped(mixture.project(), "remoid", options=untrained)
    assert not done.is_confirmed
    assert_mixture_is_swapped(vm, mixture, done.archive, remoid)


@pytest.mark.parametrize(
    ("make", "layers"),
    [
        (textbook.one_loop_for_all_layers, 3),
        (partial(textbook.one_loop_for_all_layers, inline=True), 3),
        (textbook.chain_rule_written_out, 2),
        (textbook.relu_that_is_never_stored, 2),
    ],
)
def test_a_textbook_network(make, layers, vm):
    with vm.load(api.swapped(make(), "remoid").archive.to_bytes()) as net:

        def run(place=0, nudge=0, rate=0):
            net.set_list("w", [w + nudge * (n == place) for n, w in enumerate(textbook.WEIGHTS)])
            net.set("steps", 1)
            net.set("rate", rate)
            net.green_flag()
            return net.get("loss")

        slopes = [(run(n, NUDGE) - run(n, -NUDGE)) / (2 * NUDGE) for n in range(12)]
        assert run(rate=1) == pytest.approx(textbook.expected_loss(remoid, layers))
        moves = [old - new for old, new in zip(textbook.WEIGHTS, net.get_list("w"), strict=True)]
    assert moves == pytest.approx(slopes, rel=1e-5, abs=1e-9)


@pytest.mark.parametrize(
    "style",
    [unusual.TwinSprites, unusual.SecondOutput, unusual.SquashesItsInputs, unusual.ScalesItsSums],
)
def test_a_swap_trains_as_the_network_built_with_the_new_function_does(style):
    players = [
        api.Player(api.swapped(style().project(), "softplus").archive),
        api.Player(style("softplus").project()),
    ]
    for player in players:
        player.run()
    for name in ("w1", "w2", "w3", "h"):
        swapped, built = (each.targets[0].get_list(name) for each in players)
        assert swapped == pytest.approx(built)


@pytest.mark.parametrize("path", sorted(XOR.glob("*.sb3")), ids=lambda path: path.stem)
def test_a_saved_xor_network_ends_with_the_new_function_and_right_updates(path):
    done = api.swapped(path, "softplus")
    found = api.inspect(done.archive)
    hidden = [each for each in (*found.findings, *found.inline_findings) if each.is_main]
    assert {each.label for each in hidden} == {"softplus"}
    assert found.wrong == (["W", "U", "Bi"] if path.stem == "bug-no-slope" else [])
    assert any("wrong before" in note for note in done.notes) == path.stem.startswith("bug")


@pytest.mark.parametrize("name", ["leaky-slope", "no-square", "no-slope", "slope-of-output"])
def test_inspect_tells_of_a_wrong_backward_pass(name):
    told = scratchgen("inspect", XOR / f"bug-{name}.sb3").stdout
    assert "The backward pass is wrong for 'W', 'U' and 'Bi'" in told
    assert ("a wrong derivative of remoid" in told) == (name != "no-slope")


def test_inline_findings_are_in_the_json():
    found = json.loads(scratchgen("inspect", XOR / "inline-relu.sb3", "--json").stdout)["inline"]
    assert [(each["script"], each["role"], each["activation"]) for each in found] == [
        ("forward", "forward", "relu"),
        ("forward", "forward", "sigmoid"),
        ("backward", "backward", "relu"),
    ]


@pytest.mark.parametrize("name", ["k-in-a-variable", "k-is-learnt"])
def test_a_parameter_stays_in_its_variable(name):
    done = api.swapped(XOR / f"{name}.sb3", "remoid(k=0.5)")
    assert "your variable 'K', which is now 0.5" in done.notes[0]
    net = api.Player(done.archive).targets[-1]
    net.set("K", 2)
    net.call("REMOID %s", 3)
    assert net.get("output") == pytest.approx(3 - 3 / (1 + 2 * 3))


def test_a_live_parameter_of_generated_blocks_stays_live():
    built = api.compile_archive(api.activation("remoid").with_live("k"), sprite=True)
    net = api.Player(api.swapped(built, "remoid(k=0.5)").archive).targets[-1]
    assert net.get("remoid k") == 0.5
    net.set("remoid k", 1)
    net.call("remoid %s", 3)
    assert net.get("remoid result") == pytest.approx(3 - 3 / 4)


def test_a_reporter_that_only_a_test_uses_is_swapped_and_still_reports(turbowarp):
    done = api.swapped(XOR / "turbowarp-relu-reporter.sb3", "softplus")
    with turbowarp.load(done.archive.to_bytes()) as net:
        net.green_flag()
        assert net.get("loss") < 0.5
    assert "relu (x)" in {each.block for each in done.changes}


def test_a_long_comment_stays_whole():
    def comments(archive):
        return [each.comment for each in read_scripts(archive.targets[-1]) if each.comment]

    before = read_archive(XOR / "long-comment.sb3")
    longest = max(comments(before), key=len)
    assert len(longest) > 4000
    assert any(each.startswith(longest) for each in comments(api.swapped(before, "gelu").archive))


def test_a_likely_stall_is_foretold():
    faint = Network(sizes=(6, 4, 4, 2), activation="relu", spread=0.25).project()
    assert any("remoid is likely to stall" in each for each in api.swapped(faint, "remoid").notes)
    assert api.swapped(Network(activation="relu").project(), "gelu").notes == []


@pytest.mark.parametrize("seed", range(2))
def test_batches_and_optimisers_are_no_obstacle(seed):
    archive = api.swapped(Network.mixed(seed).project(), "mish").archive
    found = api.inspect(archive)
    assert {each.label for each in found.findings if each.is_main} == {"mish"}
    assert found.wrong == []

"""The classifier: its mathematics against PyTorch, and what users do with it."""

import pytest

import scratchgen as api
from scratchgen.formula import lookup
from scratchgen.networks.layers import hidden_functions
from scratchgen.networks.net.project import classifier, decision_map, load_examples
from tests.cli import scratchgen
from tests.networks.reference import F, numbers, remoid, swiglu, torch

pytestmark = pytest.mark.usefixtures("in_empty_folder")

SMALL = api.NetSettings(hidden=(5, 4), steps=12)


def trained(made, **variables):
    player = api.Player(made.archive)
    player.run(api.RunOptions(variables={"painting": 0, **variables}))
    return player


def tensor(sprite, name):
    return numbers(sprite.get_list(name))


def assert_follows_pytorch(sprite, made, activation, optimiser):
    k = numbers([0.9]).requires_grad_()
    sprite.call("start afresh")
    names = [f"layer {n} {kind}" for n in (1, 2, 3) for kind in ("weights", "bias")]
    learnt = [tensor(sprite, name).requires_grad_() for name in names]

    def scores(x):
        for n in (0, 2, 4):
            x = F.linear(x, learnt[n].view(len(learnt[n + 1]), -1), learnt[n + 1])
            x = activation(x, k) if n < 4 else x
        return x

    if optimiser == "adam":
        stepper = torch.optim.Adam([*learnt, k], SMALL.first_rate, betas=(0.85, 0.99))
    else:
        stepper = torch.optim.SGD([*learnt, k], SMALL.first_rate)
    schedule = torch.optim.lr_scheduler.LinearLR(stepper, 1, 0, SMALL.steps)
    for _ in range(SMALL.steps):
        sprite.call("train on one batch")
        stepper.zero_grad()
        targets = tensor(sprite, "right classes").long() - 1
        F.cross_entropy(scores(tensor(sprite, "inputs").view(8, 2)), targets).backward()
        stepper.step()
        schedule.step()
    for name, expected in zip(names, learnt, strict=True):
        assert (tensor(sprite, name) - expected).abs().max() < 1e-9, name
    assert sprite.get("remoid k") == pytest.approx(k.item(), abs=1e-9)
    sprite.call("score all the held-out examples")
    rows = made.examples.held_out
    found = scores(torch.tensor(made.examples.inputs(rows), dtype=torch.float64).view(-1, 2))
    targets = torch.tensor([row.label - 1 for row in rows])
    loss, accuracy = F.cross_entropy(found, targets), (found.argmax(1) == targets).double().mean()
    assert sprite.get("validation loss") == pytest.approx(loss.item(), abs=1e-9)
    assert sprite.get("validation accuracy") == pytest.approx(accuracy.item())


@pytest.fixture(scope="module")
def small():
    return classifier(
        hidden_functions(lookup.functions(["remoid", "swiglu"]), ["k"]),
        load_examples("circles"),
        SMALL,
    )


@pytest.mark.parametrize(
    ("name", "optimiser"), [("remoid", "adam"), ("swiglu", "sgd"), ("mine", "sgd")]
)
def test_training_and_scoring_follow_pytorch_in_the_official_vm(vm, small, name, optimiser):
    activation = {  # beside a gated one, the others use the first half of the sums
        "remoid": lambda x, k: remoid(x.chunk(2, -1)[0], k),
        "swiglu": lambda x, _: swiglu(x),
        "mine": lambda x, _: F.leaky_relu(x.chunk(2, -1)[0], 0.1),
    }[name]
    with vm.load(small.archive.to_bytes()) as project:
        project.set("activation", name)
        project.set("optimiser", optimiser)
        assert_follows_pytorch(project, small, activation, optimiser)


def test_the_defaults_learn_the_spirals_and_the_map_shows_it():
    made = api.net("a.sb3")
    player = trained(made)
    assert player.stage.get("validation accuracy") >= 0.95
    cells = decision_map(player, 41)
    right = 0
    for row in made.examples.held_out:
        x, y = (round(20 + 20.5 * value / 1.1) for value in (row.values[0], -row.values[1]))
        right += cells[y][x][0] == row.label
    assert right > 0.8 * len(made.examples.held_out)


def test_a_vector_function_learns_its_lists():
    player = trained(api.net("a.sb3", "layernorm", settings=SMALL))
    gains = player.target("Network").get_list("layernorm gain layer 1")
    assert len(gains) == 5
    assert all(0 < abs(gain - 1) < 0.3 for gain in gains)


def test_xor_needs_an_activation():
    settings = api.NetSettings(hidden=(8,), steps=200)
    made = api.net("a.sb3", ["tanh", "identity"], task="xor", settings=settings)
    assert trained(made).stage.get("validation accuracy") > 0.95
    assert trained(made, activation="identity").stage.get("validation accuracy") < 0.8


def test_each_activation_starts_from_the_same_weights_and_a_seed_gives_others(small):
    def first_weights(**variables):
        player = trained(small, **{"learning rate": 0, "steps": 1}, **variables)
        return player.target("Network").get_list("layer 2 weights")

    usual = first_weights()
    assert first_weights(activation="swiglu") == usual != first_weights(seed=1)
    assert first_weights(**{"weight scale": 0.5}) == [weight / 2 for weight in usual]


def test_the_green_flag_goes_on_from_a_stop_and_then_keeps_the_training(small):
    expected = trained(small).stage.get("validation loss")
    player = api.Player(small.archive)
    player.target("Network").call("start afresh")
    player.target("Network").call("train on one batch")
    for steps_left in (SMALL.steps - 1, 0):
        player = api.Player(player.saved())
        result = player.run(api.RunOptions(watch=["step"], variables={"painting": 0}))
        assert len(result.history["step"]) == steps_left
        assert player.stage.get("validation loss") == expected


def test_a_formula_can_be_called_mine_too():
    made = api.net("a.sb3", ["mine", "Mine(x) = x*tanh(x)"], settings=SMALL)
    assert trained(made).stage.get_list("activations") == ["my own", "mine"]


def test_an_unknown_activation_is_not_trained(small):
    player = trained(small, activation="rleu")
    assert "must be one of: remoid swiglu mine" in player.last_run.said[0]
    assert player.stage.get("step") == 0


def test_check_accepts_the_blocks_and_the_same_command_gives_the_same_file(tmp_path):
    scratchgen("net", "a.sb3", "--hidden", "3, 4")
    first = (tmp_path / "a.sb3").read_bytes()
    scratchgen("net", "a.sb3", "--hidden", "3,4")
    assert "--force" in scratchgen("net", "a.sb3", status=2).stderr
    assert (tmp_path / "a.sb3").read_bytes() == first
    assert "remoid backward layer 2" in scratchgen("check", "a.sb3").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--hidden", "12x12"), "such as 12,12"),
        (("--hidden", "0"), "from 1 to 512"),
        (("--hidden", "500,500"), "250,000 weights"),
        (("--hidden", "300,300"), "5 MB"),
        (("--steps", 0), "--steps"),
        (("--seed", -1), "--seed"),
        (("--weight-scale", "nan"), "--weight-scale"),
        (("--label", "kind"), "--data"),
        (("--task", "xor", "--data", "a.csv"), "either --task or --data"),
        (("-a", "bend(x) = x", "-a", "Bend(x) = 2x"), "Rename one"),
    ],
)
def test_settings_that_cannot_be_used(options, message):
    assert message in scratchgen("net", "a.sb3", *options, status=2).stderr

"""The dense layer's blocks against PyTorch's."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scratchgen import InputError, Player
from scratchgen.compiler.dense import Dense
from scratchgen.compiler.names import Binding
from scratchgen.scratch.project import Sprite, new_project
from tests.judges.availability import require

torch = require("torch")


def archive(layer, scripts):
    lists = layer.lists(layer.random_weights(), [n / 7 for n in range(layer.outputs)])
    return new_project(Sprite("Layer", scripts, lists=lists))


def numbers(sprite, items):
    return torch.tensor([float(x) for x in sprite.get_list(items)], dtype=torch.float64)


def assert_close(sprite, items, expected):
    torch.testing.assert_close(numbers(sprite, items), expected.flatten(), atol=1e-9, rtol=0)


def one_pass(sprite, layer, samples):
    """Checks the output and the input gradient, and returns the parameters' gradients."""
    draw, names = torch.Generator().manual_seed(samples), layer.names
    x = torch.randn(samples, layer.inputs, generator=draw, dtype=torch.float64).requires_grad_()
    given = torch.randn(samples, layer.outputs, generator=draw, dtype=torch.float64).clamp(min=-0.5)
    given[given == -0.5] = 0
    learnt = [numbers(sprite, items.name).requires_grad_() for items in layer.parameters]
    y = torch.nn.functional.linear(x, learnt[0].view(layer.outputs, -1), *learnt[1:])
    input_gradient, *gradients = torch.autograd.grad(y, [x, *learnt], given)
    sprite.set_list(names.input.name, x.flatten().tolist())
    sprite.set_list(names.output_gradient.name, given.flatten().tolist())
    sprite.call(layer.forward.proccode)
    sprite.call(layer.backward.proccode)
    assert_close(sprite, names.output.name, y.detach())
    assert_close(sprite, names.input_gradient.name, input_gradient)
    return dict(zip((items.name for items in layer.parameters), gradients, strict=True))


def assert_learns(sprite, layer, samples):
    first, second = one_pass(sprite, layer, 1), one_pass(sprite, layer, samples)
    before = {name: numbers(sprite, name) for name in first}
    for name in first:
        assert_close(sprite, f"{name} gradient", first[name] + second[name])
    sprite.call(layer.learn.proccode, 0.1)
    sprite.call(layer.update.proccode, 0.3)
    for name in first:
        assert_close(sprite, name, before[name] - 0.1 * first[name] - 0.4 * second[name])
        assert_close(sprite, f"{name} gradient", 0 * first[name])


@pytest.mark.parametrize(
    ("inputs", "outputs"), [(1, 1), (12, 12), (64, 10), (131, 67), (4096, 2), (2, 4096)]
)
def test_in_the_official_vm(vm, inputs, outputs):
    layer = Dense("dense", inputs, outputs)
    with vm.load(archive(layer, layer.scripts()).to_bytes()) as project:
        assert_learns(project, layer, 2)


sizes = st.integers(1, 13)


@settings(max_examples=25)
@given(sizes, sizes, st.integers(1, 9), st.booleans(), st.sampled_from([1, 2, 3, 5, 16]))
def test_any_shape(inputs, outputs, samples, has_bias, run):
    layer = Dense("dense", inputs, outputs, Binding("a", input="mine"), has_bias, run=run)
    assert_learns(Player(archive(layer, layer.scripts())).target("Layer"), layer, samples)
    scripts = [*layer.forward_scripts(), *layer.batch_backward_scripts([1, 3], 9)]
    sprite = Player(archive(layer, scripts)).target("Layer")
    one_pass(sprite, layer, 2)
    for name, expected in one_pass(sprite, layer, samples).items():
        assert_close(sprite, f"{name} gradient", expected)


def test_the_short_blocks_that_turbowarp_takes(turbowarp):
    layer = Dense("dense", 21, 19)
    with turbowarp.load(archive(layer, layer.scripts()).to_bytes()) as project:
        assert_learns(project, layer, 2)


def test_lists_of_the_wrong_length_give_nothing_and_change_nothing():
    layer = Dense("dense", 3, 2)
    sprite = Player(archive(layer, layer.scripts())).target("Layer")
    sprite.set_list("dense input", [1, 2, 3, 4])
    sprite.set_list("dense output gradient", [1, 1])
    sprite.call("dense forward")
    sprite.call("dense update %s", 1)
    assert sprite.get_list("dense output") == []
    assert sprite.get_list("dense weights") == layer.random_weights()


def test_a_layer_past_a_lists_limit_is_refused():
    with pytest.raises(InputError, match="200,704 weights"):
        Dense("dense", 784, 256)

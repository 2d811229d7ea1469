"""`show --python`."""

import random

import pytest

from scratchgen import Activation, VectorFunction, activation, python_text
from scratchgen.formula import lookup
from tests.cli import scratchgen
from tests.compiler.vectors.in_pytorch import drawn, expected, references
from tests.judges.availability import require


def defined(text):
    require("torch")
    scope = {}
    exec(text, scope)
    return list(scope.values())[-1]


def test_list_functions_give_pytorchs_own_results_and_gradients():
    sized = {"cross_entropy": 3, "layernorm": 4, "swiglu": 6, "f(v[]) = v - max(v)": 2}
    for spec, size in [*((spec, None) for spec in references()), *sized.items()]:
        chosen = lookup.function(spec).with_size(size) if size else lookup.function(spec)
        function = VectorFunction.of(chosen) if isinstance(chosen, Activation) else chosen
        printed = defined(python_text(chosen))
        for scores in ((0, 3), (0, 1000), (-1000, 3)):
            items, parameters = drawn(function, 12, random.Random(1), *scores)
            ours, theirs = (
                expected(each, function, items, parameters, random.Random(2))
                for each in (printed, references()[spec])
            )
            assert ours[0] == pytest.approx(theirs[0], rel=1e-9, abs=1e-9), spec
            for name, slopes in theirs[2].items():
                assert ours[2][name] == pytest.approx(slopes, rel=1e-9, abs=1e-9), spec


@pytest.mark.parametrize(
    "spec",
    [
        *("remoid", "identity", "binary_step", "gelu", "mish", "sinc", "rrelu", "hardswish"),
        "max(0, x) + min(0, e^x - 1)",
        "class(torch, grad = 2) = grad * (torch > 1) + mod(torch, 3) - round(torch)",
        "s(x) = 1 if x > 0 else 0; surrogate s'(x) = sigmoid'(x)",
    ],
)
def test_activations_keep_their_corners_and_their_surrogates(spec):
    torch, chosen = require("torch"), activation(spec)
    xs = [-1000, -12.25, -3, -0.3, 0, 0.7, 2.1, 10, 999.75]
    inputs = torch.tensor(xs, dtype=torch.float64, requires_grad=True)
    results = defined(python_text(chosen))(inputs)
    results.sum().backward()
    assert results.tolist() == pytest.approx([*map(chosen.f, xs)], abs=1e-9)
    assert inputs.grad.tolist() == pytest.approx([*map(chosen.df, xs)], abs=1e-9)


def test_the_command_and_users_text():
    torch = require("torch")
    text = scratchgen("show", "prelu", "--python", "--learn", "slope", "--name", '1 "a": b').stdout
    slope = torch.tensor(0.5, requires_grad=True)
    defined(text)(torch.tensor([[-2.0, 3.0], [-1.0, 0.0]]), slope=slope).sum().backward()
    assert slope.grad == -3
    assert defined(python_text(lookup.function("f(v[]) = mean(softmax(v))")))(torch.ones(4)) == 0.25
    dense = defined(scratchgen("show", "dense(inputs=2, outputs=1)", "--python").stdout)
    assert dense(*map(torch.tensor, ([1.0, 2, 3, 4], [10.0, 1], [0.5]))).tolist() == [12.5, 34.5]

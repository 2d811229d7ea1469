"""The catalogue's true values, against references that share nothing with it."""

import math

import pytest

from scratchgen import activation, catalogue_names, compile_archive
from scratchgen.formula.expected_values import Truth
from tests.judges.availability import require

XS = (-10, -2, 0, 2, 2.1, 5, 10, 100, 1000)
POINTS = (-15, -6, -3, -1.7, -1, -0.5, -0.01, 0, 0.01, 0.5, 1, 1.7, 3, 6, 15)

BY_HAND = {
    "remoid": lambda x: 0.01 * x if x < 0 else x - x / (len(str(int(x))) + 0.9 * x),
    "binary_step": lambda x: float(x >= 0),
    "binary_perceptron": lambda x: float(x > 0),
    "arctan": math.atan,
    "isru": lambda x: x / math.hypot(1, x),
    "isrlu": lambda x: x / math.hypot(1, min(x, 0)),
    "bent_identity": lambda x: (math.hypot(1, x) - 1) / 2 + x,
    "sinusoid": math.sin,
    "sinc": lambda x: math.sin(x) / x if x else 1,
    "gaussian": lambda x: math.exp(-x * x),
    "quick_gelu": lambda x: x / (1 + math.exp(-1.702 * x)),
    "squared_relu": lambda x: max(x, 0) ** 2,
    "snake": lambda x: x + math.sin(x) ** 2,
}
IN_TORCH = {
    **dict.fromkeys(["Identity", "Sigmoid", "Tanh", "Softsign", "ReLU", "LeakyReLU"], ()),
    **dict.fromkeys(["Softplus", "RReLU", "GELU", "SiLU", "Mish", "ELU", "SELU", "CELU"], ()),
    **dict.fromkeys(["PReLU", "ReLU6", "Hardtanh", "Hardsigmoid", "Hardswish", "Hardshrink"], ()),
    **dict.fromkeys(["Softshrink", "Tanhshrink", "LogSigmoid"], ()),
    "Threshold": (1, 0),
    "gelu_tanh": ("tanh",),
}


def test_all_38_have_a_reference_here():
    covered = [activation(name).name for name in (*BY_HAND, *IN_TORCH)]
    assert sorted(covered) == sorted(catalogue_names())
    assert len(covered) == 38


@pytest.mark.parametrize(
    ("spec", "decimals", "table"),
    [
        ("remoid(k=0.5)", 2, (-0.10, -0.02, 0, 1.00, 1.08, 3.57, 8.57, 98.11, 998.02)),
        (
            "remoid",
            6,
            (-0.1, -0.02, 0, 1.285714, 1.373356, 4.090909, 9.090909, 98.924731, 998.893805),
        ),
    ],
)
def test_both_remoid_tables(vm, spec, decimals, table):
    assert tuple(round(activation(spec).f(x), decimals) for x in XS) == table
    with vm.load(compile_archive(spec).to_bytes()) as project:
        results = project.call_each("remoid %s", [[x] for x in XS], "remoid result")
    assert tuple(round(result, decimals) for result in results) == table


@pytest.mark.parametrize("name", BY_HAND)
def test_against_plain_python(name):
    ours = activation(name)
    assert [ours.f(x) for x in POINTS] == pytest.approx([*map(BY_HAND[name], POINTS)], rel=1e-11)


@pytest.mark.parametrize("name", IN_TORCH)
def test_against_pytorch_corners_included(name):
    torch = require("torch")
    module = getattr(torch.nn, name.replace("gelu_tanh", "GELU"))(*IN_TORCH[name]).double().eval()
    xs = torch.tensor(POINTS, dtype=torch.float64, requires_grad=True)
    ys = module(xs)
    ys.sum().backward()
    ours = activation(name)
    assert [ours.f(x) for x in POINTS] == pytest.approx(ys.tolist(), abs=1e-12)
    slack = 1e-8 if name == "Hardsigmoid" else 1e-12  # its derivative is single precision there
    assert [ours.df(x) for x in POINTS] == pytest.approx(xs.grad.tolist(), abs=slack)


@pytest.mark.parametrize("name", catalogue_names())
def test_stated_derivatives_and_computed_forms_hold_for_other_settings_too(name):
    usual = activation(name)
    changed = usual.with_settings(**{key: value * 1.5 for key, value in usual.parameters.items()})
    for each in {usual, changed}:
        assert Truth(each, 100).verify() is None
    assert usual.definition.about

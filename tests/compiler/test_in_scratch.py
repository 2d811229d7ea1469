"""Generated blocks in the official VM."""

import math

import mpmath
import pytest
import sympy

from scratchgen import Player, activation, blocks_text, catalogue_names, compile_archive
from scratchgen.formula.exact import Exact
from scratchgen.formula.expected_values import truth_of
from tests.formula.random_formulas import random_formula, x

TRAPS = [
    "ln(1 + exp(x))",
    "log10(1 + 10^x)",
    "ln((e^x + e^-x) / 2)",
    "ln(sigmoid(x))",
    "(e^x - e^-x) / (e^x + e^-x)",
    "x * e^x / (1 + e^x)",
    "e^-x / (1 + e^-x)^2",
    "exp(x) / (exp(x) + exp(x^2))",
    "exp(x) * sigmoid(-x)",
    "sqrt(1 + e^x)",
    "exp(-exp(-x))",
    "x * tanh(exp(x))",
    "sqrt(relu(x))",
    "x^3 - x^101",
    "(x - 1)^-3 if x < 0 else 1",
    "(-1)^floor(x)",
    "1 / (x + 3) if x > 0 else 0",
    "round(3x) / 3 + mod(x, -0.7) + ceil(x) + sign(x)",
    "x > 0",
    "tan(atan(x) / 2)",
    "relu(tanh(|x|))",
    "max(x / 8, atan(|x / 4|))",
    "leaky_relu(x, sigmoid(x))",
    "x * sigmoid'(x)",
    "f(x) = 1",
    "f(x) = 1 if x > 0 else 0; f'(x) = sigmoid'(4x) surrogate",
    "softplus(beta=100)",
    "hardtanh(min_val=2)",
]


def run_all_four(player, name, xs):
    """By role, the results for each x. The gradient is 2, and is divided out again."""
    results = {}
    for role, stem in (("value", name), ("derivative", f"{name} derivative")):
        if isinstance(player, Player):
            sprite = player.targets[-1]
            results[role] = [
                sprite.call(f"{stem} %s", x) or sprite.get(f"{stem} result") for x in xs
            ]
        else:
            sprite = player
            results[role] = sprite.call_each(f"{stem} %s", [[x] for x in xs], f"{stem} result")
    sprite.set_list(f"{name} input", xs)
    sprite.set_list(f"{name} output gradient", [2.0] * len(xs))
    sprite.call(f"{name} forward")
    sprite.call(f"{name} backward")
    results["forward"] = sprite.get_list(f"{name} output")
    results["backward"] = [float(g) / 2 for g in sprite.get_list(f"{name} input gradient")]
    assert not any(isinstance(each, bool) for column in results.values() for each in column)
    return {role: list(map(float, column)) for role, column in results.items()}


def assert_accurate(results, truth):
    assert len(truth.probes) >= 1000
    for role, column in results.items():
        for point, got in zip(truth.probes, column, strict=True):
            error, true = truth.judge(point, got, derivative=role in ("derivative", "backward"))
            assert error <= truth.accuracy.tolerance, (role, point, got, true)


@pytest.mark.parametrize("spec", [*catalogue_names(), *TRAPS])
def test_all_four_blocks_are_accurate(vm, spec):
    chosen = activation(spec)
    truth = truth_of(chosen)
    if spec in catalogue_names():
        bounds = (1e-9, 1e5) if spec in ("sinusoid", "sinc", "snake") else (1e-12, 1e100)
        assert (truth.accuracy.tolerance, max(truth.probes)) == bounds
        assert not truth.accuracy.grows_with_x
    files = [compile_archive(chosen, sprite=each).to_bytes() for each in (False, True)]
    for file in files:
        vm.validate(file)
    with vm.load(files[0]) as project:
        assert_accurate(run_all_four(project, chosen.name, truth.probes), truth)
        as_text = run_all_four(project, chosen.name, list(map(repr, truth.probes)))
        assert_accurate(as_text, truth)
        assert "All blocks match the true values." in project.green_flag().said
    assert vm.unknown_scratchblocks(blocks_text(chosen, lists=True)) == []


@pytest.mark.parametrize(
    ("name", "xs", "true"),
    [
        ("sigmoid", [-690, -300, -40, -19], lambda x: 1 / (1 + mpmath.exp(-x))),
        ("softplus", [-690, -300, -40, -18.01, -17.99], lambda x: mpmath.log1p(mpmath.exp(x))),
        ("gaussian", [-26.2, 10, 26.2], lambda x: mpmath.exp(-x * x)),
    ],
)
def test_small_tails_keep_six_digits(vm, name, xs, true):
    with vm.load(compile_archive(name).to_bytes()) as project:
        results = run_all_four(project, name, xs)
    for role, column in results.items():
        order = int(role in ("derivative", "backward"))
        expected = [float(mpmath.diff(true, point, order)) for point in xs]
        assert column == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize("seed", range(24))
def test_random_formulas_agree_everywhere(vm, seed):
    text, in_sympy = random_formula(seed)
    chosen = activation(text)
    truth, archive = truth_of(chosen), compile_archive(chosen)
    ours = run_all_four(Player(archive), "f", truth.probes)
    with vm.load(archive.to_bytes()) as project:
        official = run_all_four(project, "f", truth.probes)
    assert_accurate(official, truth)
    for role, column in official.items():
        # The two exp functions differ in the last place, which decides the side at a corner.
        apart = [
            point
            for point, theirs, mine in zip(truth.probes, column, ours[role], strict=True)
            if not math.isclose(theirs, mine, rel_tol=1e-9, abs_tol=1e-9)
        ]
        assert all(map(truth.is_near_a_break, apart))

    function = in_sympy()
    value, slope = (sympy.lambdify(x, each, "mpmath") for each in (function, function.diff(x)))
    derived = Exact(chosen.expanded(derivative=True))
    with mpmath.workdps(40):
        for point in (-4.31, -1.27, -0.113, 0.293, 0.771, 1.83, 5.47):
            assert chosen.f(point) == pytest.approx(float(value(mpmath.mpf(point))), abs=1e-12)
            expected = pytest.approx(float(slope(mpmath.mpf(point))), rel=1e-12, abs=1e-12)
            assert (derived.value(point), chosen.df(point)) == (expected, expected)


@pytest.mark.parametrize("length", [0, 1, 7, 8, 9, 15, 16, 17, 199_999, 200_000])
@pytest.mark.parametrize("name", ["leaky_relu", "remoid"])
def test_any_length(vm, name, length):
    xs = [-1.0 - n for n in range(length)]
    with vm.load(compile_archive(name).to_bytes()) as project:
        project.set_list(f"{name} output", ["old"] * 3)
        project.set_list(f"{name} input", xs)
        project.set_list(f"{name} output gradient", xs)
        project.call(f"{name} forward")
        project.call(f"{name} backward")
        expected = [0.01 * each for each in xs]
        assert project.get_list(f"{name} output") == expected
        assert project.get_list(f"{name} input gradient") == expected
        assert project.get_list(f"{name} input") == xs


@pytest.mark.parametrize("name", ["remoid", "relu", "elu", "hardtanh", "softplus", "gelu", "sinc"])
def test_the_blocks_are_accurate_in_turbowarp(turbowarp, name):
    truth = truth_of(activation(name))
    with turbowarp.load(compile_archive(name).to_bytes()) as project:
        assert_accurate(run_all_four(project, name, truth.probes), truth)


def test_turbowarp_alone_leaves_the_whole_list_to_the_loop_without_mod(vm, turbowarp):
    for player, leftovers in ((vm, 3), (turbowarp, 35)):
        with player.load(compile_archive("relu").to_bytes()) as project:
            project.set_list("relu input", [-1, 2] * 17 + [3])
            project.call("relu forward")
            assert project.get_list("relu output") == [0, 2] * 17 + [3]
            assert project.get("relu turn count") == leftovers


def test_a_random_parameter_is_drawn_per_item_and_reused_backward(vm):
    with vm.load(compile_archive("rrelu").to_bytes()) as project:
        project.seed(1)
        project.set("rrelu training", "1")
        results = run_all_four(project, "rrelu", [-1.0] * 500)
        slopes = [-y for y in results["forward"]]
        assert results["backward"] == slopes
        assert results["derivative"][0] == -results["value"][-1]
        assert len(set(slopes)) == len(set(results["value"])) == 500
        assert 1 / 8 <= min(slopes) < 0.13 < 0.33 < max(slopes) <= 1 / 3

        project.set("rrelu training", 0)
        for column in run_all_four(project, "rrelu", [-1.0] * 500).values():
            assert list(map(abs, column)) == pytest.approx([11 / 48] * 500)


def test_a_live_parameter_is_read_from_its_variable(vm):
    with vm.load(compile_archive(activation("remoid").with_live("k")).to_bytes()) as project:
        project.set("remoid k", 0.5)
        results = run_all_four(project, "remoid", [2.0])
    assert results == {"value": [1], "derivative": [0.75], "forward": [1], "backward": [0.75]}


def test_remoid_is_its_authors_script():
    assert blocks_text(activation("remoid")).split("\n\n")[0].splitlines() == [
        "define remoid (x)",
        "if <(x) < (0)> then",
        "  set [remoid result v] to ((x) * (0.01))",
        "else",
        "  set [remoid result v] to "
        "((x) - ((x) / ((length of ([floor v] of (x))) + ((x) * (0.9)))))",
        "end",
    ]

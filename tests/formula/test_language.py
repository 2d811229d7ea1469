import math
import pickle
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from scratchgen import InputError, activation, activations
from scratchgen.formula.printer import formula_text
from tests.formula.random_formulas import random_formula


@pytest.mark.parametrize(
    ("formula", "x", "value"),
    [
        ("-x^2", 3, -9),
        ("2^-x", 1, 0.5),
        ("2^x^2", 3, 512),
        ("x**3", -2, -8),
        ("1 - x - 2", 4, -5),
        ("12 / x / 2", 3, 2),
        ("||x| - 5|", -2, 3),
        ("2|x||x - 1|", -2, 12),
        ("1 if 0 < x <= 2 else 0", 2, 1),
        ("1 if 0 < x <= 2 else 0", 0, 0),
        ("1 if x < 0 or not x < 5 and x != 6 else 0", 6, 0),
        ("1 if x < 0 else 2 if x = 0 else 3", 0, 2),
        ("x * (x > 0)", -3, 0),
        ("round(x)", -2.5, -2),
        ("round(x)", 2.5, 3),
        ("mod(x, 3)", -1, 2),
        ("mod(x, -3)", 1, -2),
        ("digits(x)", -0.5, 2),
        ("digits(x)", 999.9, 3),
        ("digits(x)", 1e21, 5),
        ("sign(x) + ceil(x) + floor(x)", -1.5, -4),
        ("min(x, 1, -2) + max(x, 7)", 0, 5),
        ("clamp(x, 0, 6)", 9, 6),
        (
            "sin(x) + cos(x) + tan(x) + atan(x)",
            1,
            math.sin(1) + math.cos(1) + math.tan(1) + math.pi / 4,
        ),
        ("ln(e^x) + log10(1000) + sqrt(4) + erf(0)", 2, 7),
        ("leaky_relu(x, 0.5) + leaky_relu(x, slope = 0.25)", -4, -3),
        ("x * sigmoid'(x - 1)", 1, 0.25),
        # As people type and paste it:
        ("2x", 3, 6),
        ("3(x+1)", 3, 12),
        ("x(x+1)^2", 2, 18),
        ("(x+1)(x-1)", 3, 8),
        ("2×x − 1÷4", 3, 5.75),
        ("x² + x⁻¹", 2, 4.5),
        ("2πx", 1, 2 * math.pi),
        ("sin²(x)", 1, math.sin(1) ** 2),
        ("√(x)", 9, 3),
        ("2e^x", 0, 2),
        ("2e1x", 1, 20),
        (".5X", 4, 2),
        ("ReLU(x) + Sigmoid(0) + LeakyReLU(x)", 1, 2.5),
        ("x sigmoid’(0)", 4, 1),
        ("1 if x ≥ 0 else 0", 0, 1),
        ("（ｘ＋１）＊２", 1, 4),
        ("y = 2x", 2, 4),
        ("'2*x'", 2, 4),
        ("g(z, α = 3) = α z", 2, 6),
    ],
)
def test_values(formula, x, value):
    assert activation(formula).f(x) == pytest.approx(value, rel=1e-14)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("0,5*x", ["0.5", "two ways"]),
        ("max(x, 0,5)", ["0.5", "two ways"]),
        ("remoid(k=0,5)", ["0.5", "two ways"]),
        ("f(x, k = 0,5) = k*x", ["0.5", "two ways"]),
        ("1/2x", ["1/(2*x)", "(1/2)*x"]),
        ("e^2x", ["e^(2*x)", "(e^2)*x"]),
        ("e^-2x", ["e^(-2*x)"]),
        ("log(x)", ["log10", "ln"]),
        ("x*sigmod(x)", ["'sigmod'", "'sigmoid'"]),
        ("f(x, a=2) = ax", ["'a*x'"]),
        ("f(x) = k*x", ["'k'", "k = 1"]),
        ("sin x", ["brackets"]),
        ("sin⁻¹(x)", ["inverse"]),
        ("(x + 1", ["bracket"]),
        ("|x + 1", ["bar"]),
        ("x if x > 0", ["else"]),
        ("1 if x else 0", ["comparison"]),
        ("x +", ["stops too early"]),
        ("50% x", ["percentage"]),
        ("x 2", ["missing"]),
        ("x * 1e999", ["too large"]),
        ("mod(x)", ["2 values"]),
        ("remoid(kk=1)", ["'kk'", "k, leak"]),
        ("relu(k=1)", ["has none"]),
        ("remoid(k=1, k=2)", ["one value"]),
        ("remoid(k=1/0)", ["finite"]),
        ("leaky_relu(0.2)", ["slope=0.2"]),
        ("remod", ["'remoid'"]),
        ("f(x, k) = k*x", ["k = 0.5"]),
        ("f(x, x=1) = x", ["twice"]),
        ("f(x) = f(x)", ["Unknown name 'f'"]),
        ("f(x) = x; f'(x) = f'(x)", ["in terms of itself"]),
        ("f(x) = x; f(x) = 2x", ["already defined"]),
        ("exp(x) = x", ["built in"]),
        ("f(x, a ~ uniform(2, 1)) = a*x", ["lower bound first"]),
        ("f(x, a ~ normal(0, 1)) = a*x", ["uniform"]),
        ("f(x) = x\nx + 1", ["name(x) = formula"]),
        ("f(x) = x\n  x + 1", ["missing"]),
        ("__import__('os').system('exit')", ["cannot hold"]),
        ("formulas.txt", [".act"]),
        ("missing.act", ["Cannot read"]),
        ("", ["nothing"]),
        ("f(x) = x^2; f'(x) = x", ["at x = 1 it gives 1, but the slope is 2"]),
        ("f(x) = x computed as x + 0.001", ["computed as", "at x = 0 it gives 0.001, not 0"]),
        ("f(x) = x; f'(x) = 1 computed as 2", ["computed as' form of f'"]),
        ("(" * 1500 + "x" + ")" * 1500, ["deeply nested"]),
        ("x" + "+x" * 500, ["deeply nested"]),
        ("x" + " " * 5000 + "+ 1", ["4,000"]),
    ],
)
def test_refusals(formula, words):
    with pytest.raises(InputError) as refusal:
        activation(formula)
    assert [word for word in words if word not in str(refusal.value)] == []


def test_an_error_shows_file_line_and_caret(tmp_path):
    file = tmp_path / "mine.act"
    file.write_text("# Mine\nf(x) =\n    2 * tanhh(x)  # oops\n")
    with pytest.raises(InputError) as refusal:
        activation(file)
    assert str(refusal.value).splitlines() == [
        f"{file}, line 3: Unknown name 'tanhh'. Did you mean 'tanh'?",
        "    2 * tanhh(x)",
        "        ^",
    ]


def test_all_faulty_definitions_are_reported_at_once(tmp_path):
    file = tmp_path / "class.act"
    file.write_text("a(x) = 1/2x\nb(x) = x\nc(x) = (x\nd(x) = a(x)\ng(x) = x^2\ng'(x) = x\nh = 3\n")
    with pytest.raises(InputError) as refusal:
        activations(file)
    assert re.findall(r"line (\d+):", str(refusal.value)) == ["1", "3", "6", "7"]


FILE = """\
# Comments start with a hash.
remoid(x, k = 0.5, leak = 0.01) =
    x * leak if x < 0 else x - x / (digits(x) + x * k)

_gate(x, beta = 1) = sigmoid(beta * x)
# Credit: a pupil
my_swish(x, beta = 1.5) = x * _gate(x, beta)
my_swish'(x) = sigmoid(beta*x) + beta*x*sigmoid'(beta*x)    # optional
rrelu2(x, alpha ~ uniform(1/8, 1/3)) = x if x > 0 else alpha * x
"""


@pytest.mark.parametrize(
    "saved",
    [
        FILE.encode(),
        FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        FILE.replace("\n", "  \r").encode(),
        FILE.replace("'", "’").replace("    ", "\t").replace(" * ", "\xa0×\xa0").strip().encode(),
    ],
)
def test_a_file_as_people_save_it(tmp_path, caplog, saved):
    (tmp_path / "My File.ACT").write_bytes(saved)
    remoid, swish, rrelu = activations(tmp_path / "My File.ACT")
    assert (remoid.name, remoid.f(2)) == ("remoid", 1)
    assert (swish.parameters, swish.credits, swish.df(0)) == ({"beta": 1.5}, ["a pupil"], 0.5)
    assert rrelu.f(-48) == pytest.approx(-11)
    assert caplog.messages == ["Note: your 'remoid' takes the place of the catalogue's."]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_named_as_the_cause(tmp_path, encoding):
    (tmp_path / "f.act").write_bytes("f(x) = 2×x".encode(encoding))
    with pytest.raises(InputError, match="UTF-8"):
        activation(tmp_path / "f.act")


def test_one_definition_of_a_file(tmp_path):
    file = tmp_path / "mine.act"
    file.write_text(FILE)
    assert activation(f"{file}:my_swish(beta=2)").label == "my_swish(beta=2)"
    with pytest.raises(InputError, match="Did you mean 'my_swish'"):
        activation(f"{file}:my_swich")
    with pytest.raises(InputError, match="several"):
        activation(file)


def test_a_next_version_can_use_the_one_it_shadows():
    assert activation("relu(x) = relu(x) + 1").f(-5) == 1


@pytest.mark.parametrize(
    "spec", ["leaky-relu", "LeakyReLU", "Leaky ReLU", "fixed-leaky-rectified-linear-unit"]
)
def test_spellings(spec):
    assert activation(spec) == activation("leaky_relu")
    assert activation(f"{spec}(slope = 1/4)").f(-4) == -1


def test_a_setting_changes_a_name_only_where_it_is_asked_for_twice():
    def names(*specs):
        return [each.name for each in activations(specs)]

    assert names("remoid(k=0.5)") == ["remoid"]
    assert names("remoid", "remoid(k=0.9)", "REMOID") == ["remoid"]
    assert names("remoid", "remoid(k=0.5)") == ["remoid", "remoid k=0.5"]
    assert names("2x", "3x") == ["f", "f 2"]


@pytest.mark.parametrize("name", ["", "a %s", "a\\", "a\x07", "a" * 61])
def test_a_name_that_scratch_would_misread_is_refused(name):
    with pytest.raises(InputError, match="A name needs"):
        activation("relu", name=name)


@pytest.mark.parametrize(
    "derivative", ["surrogate s'(x) = sigmoid'(x)", "s'(x) = sigmoid'(x) surrogate"]
)
def test_a_surrogate_is_taken_on_trust_and_inherited(derivative):
    step, doubled = activations(f"s(x) = 1 if x > 0 else 0; {derivative}; g(x) = 2s(x)")
    assert (step.df(0), doubled.df(0)) == (0.25, 0.5)


def test_a_stated_derivative_may_take_either_side_of_a_corner():
    assert activation("f(x) = x if x >= 0 else 0; f'(x) = 1 if x > 0 else 0").df(0) == 0


@pytest.mark.parametrize("formula", ["max(x, 0)", "max(0, x)", "clamp(x, 0, 1)", "clamp(x, -1, 0)"])
def test_the_flat_side_owns_a_tie(formula):
    assert activation(formula).df(0) == 0


@pytest.mark.parametrize("step", ["g{0}(g{0}(x))", "g{0}(x + 1) + g{0}(2x)"])
def test_runaway_expansion_is_refused(step):
    lines = ["g0(x) = x*x + 1", *(f"g{n + 1}(x) = {step.format(n)}" for n in range(60))]
    with pytest.raises(InputError, match="limit"):
        activations("\n".join(lines))


@given(st.integers(0, 10**6))
def test_printed_formulas_read_back_as_the_same_tree(seed):
    tree = activation(random_formula(seed, 4)[0]).definition.function.plain
    assert activation(formula_text(tree)).definition.function.plain is tree


PIECES = [
    *"x1e.,;()|+-*/^²'=~<#\n π", "if", "else", "not", "and", "f(x)", "f(x) =", "f'(x) =",
    "relu", "remoid(", "k=", "max(", "computed as", "surrogate", "uniform(", "1e308",
]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=20))
@example("surrogate")
@example("f() = 1")
@example("relu(;)")
def test_any_text_is_read_or_refused(text):
    try:
        found = activations(text)
    except InputError as refusal:
        assert str(refusal)
    else:
        assert all(each.formula for each in found)


def test_an_activation_survives_the_trip_to_another_process():
    sent = activation("f(x, k = 2) = k * remoid(x); f'(x) = k * remoid'(x)")
    sent.f(1)
    received = pickle.loads(pickle.dumps(sent))
    assert (received.f(2), received.df(2)) == (sent.f(2), sent.df(2))

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scratchgen import activation, compiled
from scratchgen.compiler.candidates import readable_forms
from scratchgen.compiler.costs import FAST
from scratchgen.compiler.optimise import fast_forms
from scratchgen.formula.exact import Exact
from scratchgen.formula.printer import formula_text
from tests.formula.random_formulas import random_formula


@pytest.mark.parametrize(
    ("formula", "fast"),
    [
        ("x if x > 0 else 0", "max(x, 0)"),
        ("max(0.1x, x)", "x * ((0.1 * x > x) * -0.9 + 1)"),
        ("x * (1 / (1 + e^-x))", "x / (1 + exp(-x))"),
        ("2 * 3 * x + x", "x * 7"),
        ("x / (2 + 3x) if x > 0 else 0", "1 / (2/x + 3) if x > 0 else 0"),
        ("x^3 + 2x^2 + x", "x * (x * (x + 2) + 1)"),
        ("1 if -2 < x < 2 else 0", "1 if |x| < 2 else 0"),
    ],
)
def test_the_rules_serve_anyones_formula(formula, fast):
    form = compiled(activation(formula)).forms["forward"]
    by_hand = readable_forms(activation(fast), derivative=False)[0]
    assert FAST.total(form) <= FAST.total(by_hand), formula_text(form)


@given(st.integers(0, 10**6), st.booleans())
def test_every_fast_form_is_the_same_function_and_none_is_slower(seed, derivative):
    plain = readable_forms(activation(random_formula(seed)[0]), derivative=derivative)[0]
    forms = fast_forms(plain)
    assert forms[-1] is plain
    for form in forms[:-1]:
        assert FAST.total(form) < FAST.total(plain)
        for x in (-3.17, -0.59, 0.23, 2.71):
            expected = pytest.approx(Exact(plain).value(x), rel=1e-9, abs=1e-9)
            assert Exact(form).value(x) == expected


signs, pieces = st.sampled_from(["<", ">", "<=", ">=", "=="]), st.sampled_from(["x", "7"])


@given(st.sampled_from([-2, 0, 2]), signs, signs, pieces, pieces, pieces)
def test_choices_at_opposite_edges_keep_their_values_on_the_edges(c, first, second, a, b, d):
    formula = f"f(x) = {a} if x {first} {c} else ({b} if x {second} {-c} else {d})"
    plain = readable_forms(activation(formula), derivative=False)[0]
    for form in fast_forms(plain):
        for x in range(-3, 4):
            assert Exact(form).value(x) == pytest.approx(Exact(plain).value(x))


def test_a_fast_form_that_fails_its_check_is_passed_over():
    # Past 1e183, the two `mod` blocks no longer make max(x, 0).
    form = compiled(activation("relu", span=(-1e250, 1e250))).forms["forward"]
    assert formula_text(form) == "(x > 0) * x"

"""Whatever an error tells the user to write must be accepted."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scratchgen import InputError, activation
from scratchgen.compiler.record import read_comment
from scratchgen.formula.nodes import FUNCTIONS
from scratchgen.formula.printer import formula_text


def refusal(typed):
    try:
        activation(typed)
    except InputError as error:
        return str(error).splitlines()[0]
    return ""


def offered(message):
    """The part at fault, and what is offered in its place."""
    for pattern in (
        r"'(.*)' .*two ways\. Write (.*)\.$",
        r"Unknown name '(.*)'\. Did you mean '(.*)'\?",
        r"'(.*)' needs brackets, as in (.*)\.$",
    ):
        if found := re.match(pattern, message):
            return found[1], found[2].split(" or ")
    return "", []


@pytest.mark.parametrize(
    ("typed", "values"),  # at x = 4
    [
        ("x^1/2", [2, 2]),
        ("3x^1/4", [3 * 2**0.5, 3]),
        ("x**-1/2", [0.5, 0.125]),
        ("2^-x^2/8", [0.25, 2**-19]),
        ("1/1+2^-x", [16 / 17, 17 / 16]),
        ("1 + x / 1 + |x|", [1.8, 9]),
        ("x/x+1", [0.8, 2]),
        ("2^x-1/2^x+1", [15 / 17, 17 - 1 / 16]),
        ("1/2x", [1 / 8, 2]),
        ("x^1/2x", [0.5, 8]),
        ("1/-2x", [-1 / 8, -2]),
        ("2^-2x", [2**-8, 1]),
        ("0,5x", [2]),
        ("1,000x", [4, 4000]),
        ("max(x, 0,5)", [4, 5]),
        ("1 1/2 x", [6, 2]),
        ("1½x", [6, 2]),
        (r"1\frac{1}{2}x", [6, 2]),
        ("2*absx", [8]),
        ("xabs(x)", [16]),
        ("clam(x, 0, 1)", [1]),
    ],
)
def test_each_reading_is_accepted(typed, values):
    part, readings = offered(refusal(typed))
    assert [activation(typed.replace(part, each)).f(4) for each in readings] == pytest.approx(
        values
    )


@pytest.mark.parametrize("name", [*FUNCTIONS, "where", "pow", "log1p", "relu", "clip", "maximum"])
def test_a_function_is_shown_with_all_its_arguments(name):
    _, [call] = offered(refusal(f"x + {name}"))
    assert refusal(call) == ""


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("log(x)", "log10(x)"),
        ("sin of x", "[sin v] of (x)"),
        ("x{x > 0}", "{x > 0: x, 0}"),
        (r"\frac{x}", r"\frac{x}{2}"),
        ("Math.exp(x)", "exp(x)"),
        ("z * tanh(z)", "f(z) = z * tanh(z)"),
        ("k * x", "f(x, k = 1) = k * x"),
        ("leaky_relu(0.2)", "leaky_relu(slope=0.2)"),
    ],
)
def test_examples_in_advice_are_accepted(typed, advice):
    assert advice.partition(" = ")[0].removesuffix("(x)") in refusal(typed)
    assert refusal(advice) == ""


TERMS = st.sampled_from(["x", "1", "1", "2", "e^-x", "x^1", "2x", "(x+1)", "|x|", "0,5", "sinx"])
SIGNS = st.sampled_from(["/", "/", "+", "-", "*", "^", "^-", " ", " 1/", " mod "])
SLOPPY = st.builds(
    lambda pairs, last: "".join(map("".join, pairs)) + last,
    st.lists(st.tuples(TERMS, SIGNS), min_size=1, max_size=4),
    TERMS,
)


@settings(max_examples=200)
@given(SLOPPY, st.randoms(use_true_random=False))
def test_following_the_advice_comes_to_an_end(typed, random):
    typed = f"x + {typed}"
    for _ in range(12):
        part, readings = offered(refusal(typed))
        if not readings:
            break
        for reading in readings:
            assert refusal(f"x + {reading}") == ""
        typed = typed.replace(part, random.choice(readings))
    else:
        pytest.fail(f"Still being corrected: {typed}")


SAVED = "f(x) = x^1 / 2 + 1 / 1 + e^-x"


def test_a_saved_file_keeps_its_meaning_and_gets_a_note(tmp_path, caplog):
    (tmp_path / "old.act").write_text(SAVED)
    found = activation(tmp_path / "old.act")
    assert found.f(0) == 2
    assert ["x^(1/2)" in caplog.messages[0], "1/(1+e^-x)" in caplog.messages[1]] == [True, True]
    tree = found.definition.function.plain
    assert activation(formula_text(tree)).definition.function.plain is tree


def test_a_comment_on_a_block_keeps_its_meaning_in_silence(caplog):
    record = read_comment(SAVED + '\n# scratchgen format 1: {"block": "value", "of": "f"}')
    assert (record.activation.f(0), caplog.messages) == (2, [])


@pytest.mark.parametrize("typed", ["x^2/2", "e^x/2", "1/x+1", "(x^1)/2", "x/2+1", r"\frac{x}{1}+2"])
def test_an_ordinary_division_is_left_alone(typed):
    assert refusal(typed) == ""


def test_looking_for_slips_reads_each_part_once():
    assert activation("(" * 40 + "x" + ")^2/3" * 40).f(3) == 3

"""Slopes where pieces meet, and items that are no numbers, in the official VM."""

import math
import random

import pytest

from scratchgen import InputError, activation, check, compile_archive
from scratchgen.compiler.blocks import Blocks
from scratchgen.compiler.candidates import list_forms, readable_forms
from scratchgen.compiler.driver import compiled, sprite_with
from scratchgen.scratch.project import new_sprite_file
from tests.compiler.test_in_scratch import run_all_four

# Each is 0 at u = 0. Beside it are its slopes just left and just right of there.
PIECES = {
    "max(0, {u})": (0, 1),
    "min({u}, 0)": (1, 0),
    "relu(-{u})": (-1, 0),
    "|{u}|": (-1, 1),
    "min(0, exp({u}) - 1)": (1, 0),
    "max(tanh({u}), {u} / 2)": (0.5, 1),
    "clamp({u}, 0, 1)": (0, 1),
    "sign({u}) * ln(1 + |{u}|)": (1, 1),
    "({u} >= 0) * {u}": (0, 1),
    "(2{u} if {u} != 0 else 0)": (2, 2),
    "(3{u} if {u} < 0 else atan({u}))": (3, 1),
    "relu(min(0, {u}) + 2 * relu({u}))": (0, 2),
    "ceil({u} / 1e5) * {u}": (0, 1),
}


def joined_formula(seed):
    """A formula whose pieces all meet at one point, that point, and its two slopes there."""
    chance = random.Random(seed)
    point, text, sides = chance.choice([0, 0, 1, -0.375]), [], [0, 0]
    for piece in chance.sample(list(PIECES), chance.choice([2, 3])):
        inner, outer = chance.choice([1, -1, 2]), chance.choice([1, -1, 0.25])
        text.append(f"{outer} * ({piece.format(u=f'({inner} * (x - {point}))')})")
        for side, slope in enumerate(PIECES[piece][:: 1 if inner > 0 else -1]):
            sides[side] += outer * inner * slope
    return " + ".join(text), point, sides


def slopes_in(vm, chosen, xs, **variables):
    with vm.load(new_sprite_file(sprite_with([compiled(chosen)])).to_bytes()) as project:
        for name, value in variables.items():
            project.set(f"{chosen.name} {name}", value)
        results = run_all_four(project, chosen.name, xs)
    return results["derivative"] + results["backward"]


@pytest.mark.parametrize(
    ("formula", "slope"),
    [
        ("max(x, 0) + ln(1 + exp(-|x|))", 0.5),
        ("min(x, 0) - ln(1 + exp(-|x|))", 0.5),
        ("max(0, x) + min(0, exp(x) - 1)", 1),
        ("relu(x) + exp((x - |x|) / 2) - 1", 1),
        ("sign(x) * ln(1 + |x|)", 1),
        ("hardshrink(x, lambd = 0)", 1),
        ("f(x) = relu(x) - relu(-x); f'(x) = (x > 0) + (x < 0)", 1),
    ],
)
def test_a_smooth_function_has_its_slope_at_and_beside_the_join(vm, formula, slope):
    chosen, xs = activation(formula), [0, 1e-17, -1e-17, 1e-300] * 5
    assert slopes_in(vm, chosen, xs) == pytest.approx([slope] * 40)
    assert chosen.df(0) == pytest.approx(slope)
    shown = chosen.derivative_formula.partition(" = ")[2].replace("lambd", "0")
    assert activation(shown).f(0) == pytest.approx(slope)


@pytest.mark.parametrize("seed", range(8))
def test_random_pieces_that_meet_give_one_sides_slope(vm, seed):
    text, point, sides = joined_formula(seed)
    chosen = activation(text)
    for got in (chosen.df(point), *slopes_in(vm, chosen, [point])):
        assert any(math.isclose(got, side, abs_tol=1e-9) for side in sides), (text, got, sides)


@pytest.mark.parametrize(
    ("formula", "left", "right"),
    [
        ("sqrt(x^2)", -1, 1),
        ("(x + sqrt(x*x)) / 2", 0, 1),
        ("(tanh(x)^2)^0.5", -1, 1),
        ("sqrt(4x^2 + x^4)", -2, 2),
        ("(x^4 + x^6)^(1/4)", -1, 1),
        ("sqrt(3x^4)", 0, 0),
        ("|sin(x)|", -1, 1),
    ],
)
def test_a_root_of_something_that_touches_zero_has_each_sides_slope(vm, formula, left, right):
    got = slopes_in(vm, activation(formula), [-1e-200, 5e-324, 1e-90, 0])
    assert got[:3] + got[4:7] == pytest.approx([left, right, right] * 2, abs=1e-9)
    assert {round(got[3], 9), round(got[7], 9)} <= {left, right}


def test_a_join_may_move_with_a_live_parameter(vm):
    chosen = activation("f(x, t = 1) = max(x, t) + min(x, t)").with_live("t")
    assert slopes_in(vm, chosen, [0.7], t=0.7) == [1, 1]


def unmended(formula):
    """Blocks with the chain rule's own slope, as 0.1.0 made them."""
    chosen = activation(formula)
    value, slope = (readable_forms(chosen, derivative=each)[0] for each in (False, True))
    backward = list_forms(slope, chosen, backward=True)[-1]
    forms = {"value": value, "derivative": slope, "forward": value, "backward": backward}
    archive = new_sprite_file(sprite_with([Blocks(chosen, forms)]))
    for comment in archive.targets[-1]["comments"].values():
        comment["text"] = comment["text"].replace(', "text": "as 0"', "")
    return archive


def test_check_finds_an_old_wrong_slope_and_says_what_to_do():
    wrong = [each for each in check(unmended("max(0, x) + min(0, x)")) if not each.ok]
    assert [(each.role, each.x, each.got) for each in wrong] == [
        ("derivative", 0, "0"),
        ("backward", 0, "0"),
    ]
    assert "build the file again" in wrong[0].advice


def test_check_lets_a_slope_between_those_of_a_corner_pass():
    assert all(each.ok for each in check(unmended("max(0, x) + max(0, -x)")))


@pytest.mark.parametrize("formula", ["9^9^9^9 * x", "e^(1e300 * x^2)", "x + 9^9^9 * (|x| > 1e-14)"])
def test_a_formula_that_is_almost_never_finite_is_refused(formula):
    with pytest.raises(InputError, match=r"only \d+ of 1,\d+ inputs could be checked"):
        compiled(activation(formula))


TEXTS = ["", " ", "n/a", "?", "-x", "-1x", "1,5", "7 up", "NaN", math.nan]


@pytest.mark.parametrize(
    "spec",
    ["hardtanh", "softplus", "relu6", "identity", "remoid", "max(x, -1) > 0.5"],
)
def test_a_blank_or_a_word_counts_as_0(vm, spec):
    chosen = activation(spec)
    with vm.load(new_sprite_file(sprite_with([compiled(chosen)])).to_bytes()) as project:
        results = run_all_four(project, chosen.name, TEXTS * 3)
        project.set_list(f"{chosen.name} output gradient", TEXTS * 3)
        project.call(f"{chosen.name} backward")
        assert project.get_list(f"{chosen.name} input gradient") == [0] * 30
    for role, column in results.items():
        true = chosen.df(0) if role in ("derivative", "backward") else chosen.f(0)
        assert column == pytest.approx([true] * 30), role


def test_check_tries_text_only_on_blocks_that_promise_to_take_it():
    archive = compile_archive("hardtanh", sprite=True)
    target = archive.targets[-1]
    for block in target["blocks"].values():  # take out each `+ 0` that is compared
        held = block["inputs"].get("OPERAND1", [0, None])
        inner = target["blocks"].get(held[1]) if isinstance(held[1], str) else None
        if inner and inner["opcode"] == "operator_add":
            held[1] = inner["inputs"]["NUM1"][1]
    reports = check(archive)
    assert [each.ok for each in reports] == [False, False, False, True]  # the last compares |x|
    assert reports[0].finding == "gives -1 for a blank, not 0"
    for comment in target["comments"].values():
        comment["text"] = comment["text"].replace(', "text": "as 0"', "")
    assert all(each.ok for each in check(archive))

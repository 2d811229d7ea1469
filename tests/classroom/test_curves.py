"""The true graphs: where they break, who owns each point, and what is in view."""

import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scratchgen import InputError, activation, catalogue_names
from scratchgen.classroom.curves import default_span, graph

JUMPS = {
    "remoid": [10], "binary_step": [0], "binary_perceptron": [0], "hardshrink": [-0.5, 0.5],
    "threshold": [1],
}  # fmt: skip
CORNERS = {
    **{name: [0] for name in ("remoid", "relu", "leaky_relu", "rrelu", "prelu", "selu")},
    "relu6": [0, 6], "hardtanh": [-1, 1], "hardsigmoid": [-3, 3], "hardswish": [-3, 3],
    "softshrink": [-0.5, 0.5],
}  # fmt: skip


def function(spec, span=None):
    return graph(activation(spec), span).function


@pytest.mark.parametrize("name", catalogue_names())
def test_the_catalogue_breaks_where_it_should_and_is_followed_closely(name):
    chosen = activation(name)
    drawn = graph(chosen)
    assert [each.x for each in drawn.function.jumps] == JUMPS.get(name, [])
    assert [each.x for each in drawn.function.corners] == CORNERS.get(name, [])
    assert len(drawn.function.pieces) == len(JUMPS.get(name, [])) + 1
    for curve, true in ((drawn.function, chosen.f), (drawn.derivative, chosen.df)):
        assert (curve.pieces[0][0][0], curve.pieces[-1][-1][0]) == drawn.span
        for each in curve.breaks:
            assert each.value == pytest.approx(true(each.x))
        height = curve.heights[1] - curve.heights[0]
        for piece in curve.pieces:
            for (x0, y0), (x1, y1) in list(pairwise(piece))[::7]:
                assert abs((y0 + y1) / 2 - true((x0 + x1) / 2)) <= 0.002 * height + 1e-12


def test_remoid_jumps_up_at_each_power_of_ten():
    ten, hundred = function("remoid", (1, 500)).jumps
    assert (ten.x, ten.left, ten.right) == pytest.approx((10, 9, 10 - 10 / 11))
    assert (hundred.x, hundred.owner, ten.open_ends) == (100, "right", [9])


@pytest.mark.parametrize(
    ("spec", "owners"),
    [
        ("binary_step", {"right"}),
        ("binary_perceptron", {"left"}),
        ("sign(x)", {None}),
        ("1 if x == 0.37 else 0", {None}),
        ("floor(3x)", {"right"}),  # no double is a third
        ("floor(10x)", {"right"}),
        ("ceil(3x)", {"left"}),
        ("floor(-3x)", {"left"}),
        ("mod(x, 0.3)", {"right"}),
        ("1 if 7x <= pi else 0", {"left"}),
        ("1 if 7x < pi else 0", {"right"}),
        ("1 if floor(7x) > 2 else 0", {"right"}),
    ],
)
def test_each_jump_has_the_owner_that_the_formula_gives_it(spec, owners):
    assert {each.owner for each in function(spec, (-0.95, 0.95)).jumps} == owners


@given(st.floats(-4.9, 4.9).map(lambda x: round(x, 6)), st.sampled_from(["<", "<="]))
def test_a_jump_is_found_wherever_it_is(place, sign):
    curve = function(f"x if 2x {sign} {2 * place} else x + 1", (-5, 5))
    (jump,) = curve.jumps
    assert (jump.x, jump.owner) == (place, "right" if sign == "<" else "left")
    ends = [*curve.pieces[0][-1], *curve.pieces[1][0]]
    assert ends == pytest.approx([place, place, place, place + 1])


def test_no_line_crosses_a_pole_and_no_pole_sets_the_scale():
    curve = function("tan(x)", (-2, 2))
    assert [each.x for each in curve.jumps] == pytest.approx([-math.pi / 2, math.pi / 2])
    assert [(each.left, each.right) for each in curve.jumps] == [(math.inf, -math.inf)] * 2
    assert len(curve.pieces) == 3
    assert 3 < curve.heights[1] < 20


def test_there_is_no_derivative_where_there_is_no_function():
    drawn = graph(activation("ln(x)"))
    assert min(x for piece in drawn.derivative.pieces for x, _ in piece) > 0


def test_a_steep_curve_is_not_a_jump():
    assert len(function("clamp(10000x, -1, 1)").pieces) == 1


def test_endless_breaks_are_cut_short():
    assert len(function("floor(1000000x)", (-5, 5)).breaks) <= 200


@pytest.mark.parametrize(
    ("spec", "own", "shown"),
    [
        ("gelu", None, (-5, 5)),
        ("remoid", None, (-5, 12)),
        ("relu6", None, (-5, 8)),
        ("sinc", None, (-10, 10)),
        ("sin(3x)", None, (-10, 10)),
        ("sin(90x)", None, (-0.2, 0.2)),
        ("mod(x, 0.01)", None, (-0.1, 0.1)),
        ("floor(x)", None, (-5, 5)),
        ("min(relu(x), 100)", None, (-30, 120)),
        ("ln(x)", (0.1, 0.9), (0.1, 0.9)),
        ("sqrt(x)", (0, 1e6), (0, 5)),
        ("ln(x)", (1000, 5000), (1000, 5000)),
    ],
)
def test_the_default_view(spec, own, shown):
    assert default_span([activation(spec, span=own)]) == shown


@pytest.mark.parametrize("span", [(1, 1 + 1e-12), (-1e300, 1e300), (0, 5e-324), (2, 1)])
def test_a_range_that_cannot_be_drawn_is_refused(span):
    with pytest.raises(InputError, match="too narrow or too wide"):
        graph(activation("relu"), span)

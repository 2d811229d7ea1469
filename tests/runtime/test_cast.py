import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scratchgen.runtime import operation_rules
from scratchgen.runtime.vm import values
from scratchgen.scratch import builder as b
from scratchgen.scratch import cast
from scratchgen.scratch.tree import List, block
from tests.projects.random_programs import (
    AWKWARD,
    EXACT_FUNCTIONS,
    OTHER_FUNCTIONS,
    exactly,
    nearly_equal,
)
from tests.runtime.making import project


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (5.0, "5"), (-0.0, "0"), (1e21, "1e+21"), (1.5e20, "150000000000000000000"),
        (1e-7, "1e-7"), (-1.25e-6, "-0.00000125"), (math.nan, "NaN"), (-math.inf, "-Infinity"),
    ],
)  # fmt: skip
def test_numbers_print_as_in_javascript(number, text):
    assert cast.to_text(number) == text


@given(st.floats(allow_nan=False))
def test_a_number_survives_its_text(number):
    assert cast.to_number(cast.to_text(number)) == number


@given(st.text())
def test_utf16_units(text):
    units = cast.to_units(text)
    assert len(units) == len(text.encode("utf-16-le")) // 2
    assert cast.from_units(units) == text


@pytest.mark.parametrize("function", EXACT_FUNCTIONS + OTHER_FUNCTIONS)
def test_functions(vm, function, new_player):
    draw = random.Random(0)
    numbers = [draw.gauss(0, 10 ** draw.randint(-3, 3)) for _ in range(1000)]
    numbers += [*range(-720, 721, 15), -0.0, -1e-12, 1000, math.inf, -math.inf, *AWKWARD]
    given, results = List("given"), List("results")
    each = results.add(b.mathop(function, given.item(results.length() + 1)))
    archive = project(b.define(b.signature("all"), b.repeat(given.length(), each)))
    with vm.load(archive.to_bytes()) as theirs:
        players = (theirs, new_player(archive).target("Cat"))
        for player in players:
            player.set_list("given", numbers)
            player.call("all")
        expected, ours = (player.get_list("results") for player in players)
    if function in (*EXACT_FUNCTIONS, "sin", "cos"):
        assert exactly(ours) == exactly(expected)
    assert [pair for pair in zip(ours, expected, strict=True) if not nearly_equal(*pair)] == []


TEXT_BLOCKS = ["operator_join", "operator_contains", "operator_letter_of"]
COMPARISONS = ["operator_lt", "operator_equals", "operator_gt"]
ARITHMETIC = ["operator_add", "operator_multiply", "operator_divide", "operator_mod"]


@pytest.mark.parametrize("opcode", TEXT_BLOCKS + COMPARISONS + ARITHMETIC)
def test_every_pair_of_awkward_values(vm, opcode, new_player):
    given, results = List("given"), List("results")
    pair = b.signature("pair %s %s", "x", "y")
    count = len(AWKWARD) + 5
    first, second = (results.length() / count + 1, results.length() % count + 1)
    archive = project(
        b.define(pair, results.add(block(opcode, b.argument("x"), b.argument("y")))),
        b.define(
            b.signature("all"), b.repeat(count**2, pair(given.item(first), given.item(second)))
        ),
    )
    with vm.load(archive.to_bytes()) as theirs:
        players = (theirs, new_player(archive).target("Cat"))
        for each in players:
            each.set_list("given", [*AWKWARD, True, False, math.nan, math.inf, -0.0])
            each.call("all")
        expected, ours = (exactly(each.get_list("results")) for each in players)
    assert ours == expected


def test_arithmetic_on_nan_does_not_turn_the_text_nan_into_it():
    values.SPELLINGS.clear()
    assert operation_rules.number(values.NAN) == 0
    assert exactly([values.exported(values.imported("NaN"))]) == ["'NaN'"]

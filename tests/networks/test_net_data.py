"""The classifier on CSV files, as spreadsheets save them."""

import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scratchgen as api
from scratchgen.networks.net.examples import Row, split
from scratchgen.networks.net.spreadsheet import read_examples

pytestmark = pytest.mark.usefixtures("in_empty_folder")

_draw = random.Random(1)
HEADING = ["height", "weight", "age", "kind"]
ROWS = [
    [
        f"{_draw.gauss(20 * n, 3):.1f}",
        f"{_draw.gauss(900 * n, 90):.2f}",
        f"{_draw.randrange(9)}",
        kind,
    ]
    for n, kind in enumerate(["cat", "dog", "<pony>"], 1)
    for _ in range(15)
]


def text(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def read(content, label=None):
    Path("t.csv").write_text(content, "utf-8", newline="")
    return read_examples("t.csv", label)


def learnt_from(examples):
    rows = examples.training + examples.held_out
    return examples.inputs(rows), [row.label for row in rows], len(examples.held_out)


CLEAN = text([HEADING, *ROWS])


@pytest.mark.parametrize(
    ("content", "label", "note"),
    [
        (text(ROWS), None, ""),
        ("\ufeff" + CLEAN.replace("\n", "\r\n\r\n"), None, ""),
        (text([HEADING, *ROWS], ";").replace(".", ","), None, ""),
        (text([HEADING, *reversed(ROWS)], "\t"), "4", ""),
        ("My pets,,,\n,,,\n" + CLEAN + ",,,\n", None, "My pets"),
        (CLEAN.replace("dog", " Dog ", 3), None, ""),
        (text([row[-1], *row[:-1]] for row in [HEADING, *ROWS]), "Kind", ""),
        (text([["legs", *HEADING], *(["4", *row] for row in ROWS)]), None, "'legs'"),
        (text([["name", *HEADING], *(["Rex", *row] for row in ROWS)]), None, "'name' (text"),
        (text([["", *HEADING], *([str(n), *r] for n, r in enumerate(ROWS))]), None, "counts"),
        (
            CLEAN.replace("cat", "ｃａｔ", 1)
            .replace("kind", "kind,notes", 1)
            .replace("\n", ",\n")
            .replace("notes,", "notes"),
            None,
            "'notes' (empty",
        ),
        (CLEAN + "1,,3,cat\n1,2,3,\nn/a,2,3,dog\n", None, "gap in 3 rows, first in row 47"),
    ],
    ids=range(12),
)
def test_a_table_as_people_save_it(content, label, note):
    found = read(content, label)
    assert learnt_from(found) == learnt_from(read(CLEAN))
    assert note in " ".join(found.notes)
    assert bool(note) == bool(found.notes)


def test_a_mistyped_class_is_pointed_out():
    assert "mistyped: the class 'dgo'" in read(CLEAN.replace("dog", "dgo", 1)).notes[0]


def test_numbers_as_classes():
    numbered = CLEAN.replace("cat", "1.0", 2).replace("cat", "1").replace("dog", "10")
    assert read(numbered.replace("<pony>", "2")).classes == ("1", "2", "10")


@pytest.mark.parametrize(
    ("content", "label", "message"),
    [
        ("1\n2\n3\n", None, "has 1 column"),
        (CLEAN, "kinds", "Did you mean 'kind'"),
        (text(ROWS), "kind", "no heading"),
        (CLEAN, "5", "from 1 to 4"),
        (CLEAN, "weight", "45 different values in 45 rows"),
        (text([HEADING, *ROWS[:15]]), None, "only the class 'cat'"),
        ("a,b,c\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n", None, "too few rows"),
        (text([row[3], row[3]] for row in ROWS), None, "no column of numbers"),
        (text(["7", row[3]] for row in ROWS), None, "different numbers"),
        (CLEAN + "1,2,3kg,cat\n", None, "Row 47 .* '3kg'"),
        (CLEAN + "1,2,1e300,cat\n", None, "'age' .* too large"),
        (CLEAN + "1,2,3,\n" * 50, None, "most of them"),
        (text(ROWS * 4), "1", "different values in 180 rows"),
        (text([HEADING]), None, "no examples"),
    ],
    ids=range(14),
)
def test_a_table_that_cannot_be_used(content, label, message):
    with pytest.raises(api.InputError, match=message):
        read(content, label)


@given(st.lists(st.integers(3, 30), min_size=2, max_size=4))
def test_each_class_is_in_both_parts_and_no_row_is(counts):
    rows = [Row((n, label), label) for label, size in enumerate(counts, 1) for n in range(size)]
    found = split("t", "ab", "wxyz"[: len(counts)], rows)
    assert sorted(found.training + found.held_out) == sorted(rows)
    for part in found.training, found.held_out:
        assert len({row.label for row in part}) == len(counts)


def test_it_classifies_new_values_as_the_table_writes_them():
    read(text([["legs", *HEADING], *(["4", *row] for row in ROWS)]))
    made = api.net("a.sb3", data="t.csv", settings=api.NetSettings(hidden=(6,), steps=100))
    player = api.Player(made.archive)
    player.run()
    assert player.stage.get("validation accuracy") == 1
    network = player.target("Network")
    for values, kind in ((4, 21, 950, 3), "cat"), ((4, 58, 2600, 1), "<pony>"):
        network.call("classify %s %s %s %s", *values)
        assert player.stage.get("class") == kind
        assert 0.8 < player.stage.get("confidence") <= 1
    player.stage.set_list("new values", [1, 2])
    network.call("classify the new values")
    assert "must hold 4 numbers" in player.stage.get("class")

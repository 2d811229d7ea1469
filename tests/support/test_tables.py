"""However a spreadsheet saves a table, it is read as the clean one, or the cause is named."""

import csv
import io
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scratchgen import InputError
from scratchgen.support.csv_tables import parse_table


def table(text):
    return parse_table(text, Path("data.csv"))


numbers = st.integers(-9999, 9999).map(lambda hundredths: hundredths / 100)
labels = st.sampled_from(["cat", "it's", "a, b", "a;b", 'the "best"', "two\nlines"])


@given(
    records=st.lists(st.tuples(numbers, numbers, labels), min_size=3, max_size=8),
    marks=st.sampled_from([",.", ",,", ";.", ";,", "\t.", "\t,"]),
    title=st.sampled_from([[], [["Pets, 2024"]], [["Pets", "", ""], ["", "", ""]]]),
    heading=st.booleans(),
    empty=st.sampled_from([[], [[]], [["", "", ""]]]),
)
def test_every_way_of_saving_gives_the_same_records(records, marks, title, heading, empty):
    separator, decimal = marks
    rows = [[str(a).replace(".", decimal), str(b).replace(".", decimal), c] for a, b, c in records]
    top = [*title, ["x", "y", "kind"]] if heading else []
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerows([*top, rows[0], *empty, *rows[1:], *empty])
    read = table(text.getvalue())
    assert read.names == (["x", "y", "kind"] if heading else None)
    assert list(zip(read.numbers(0), read.numbers(1), read.texts(2), strict=True)) == records
    assert read.numbers(2) is None


@given(st.text('01,;."\n\t a-', max_size=30))
def test_any_text_gives_a_whole_table_or_a_message(text):
    with suppress(InputError):
        read = table(text)
        assert {len(row) for row in read.rows.values()} == {read.width}
        for column in range(read.width):
            assert len(read.numbers(column) or read.texts(column)) == len(read.records)


@pytest.mark.parametrize(
    ("text", "first_column"),
    [
        ("NA,1\n2,2\n,3\n4,4\n", [None, 2, None, 4]),
        ("0,1,2,label\n5,5,5,1\n6,6,6,0\n", [5, 6]),
        ("1.234;0,5\n2.000;1,5\n", [1234, 2000]),
        ("1.234;a\n2.000;b\n", [1.234, 2]),
        ("1,234;0,5\n2,000;1,5\n", [1.234, 2]),
        ('"1,234.5",a\n−2,b\n', [1234.5, -2]),
        ("1,5E-03;a\n1 000;b\n", [0.0015, 1000]),
    ],
)
def test_numbers(text, first_column):
    assert table(text).numbers(0) == first_column


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x;y\n1,234;a\n2,000;b\n", "Row 2 .* decimals or thousands"),
        ("x;y\n0,5;a\n\n2,5;b\n3,5o;c\n", "Row 5 .* '3,5o'"),
        ("1.5;a\n2,5;b\n", "Row 2 .* '2,5'"),
        ("5%,a\n6%,b\n", "plain numbers"),
        ("1e999,a\n6,b\n", "1e999"),
    ],
)
def test_doubtful_numbers_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        table(text).numbers(0)

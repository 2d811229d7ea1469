"""A list file never loses or shifts a value in silence."""

import pickle

import pytest

from scratchgen import InputError, compile_archive
from scratchgen.scratch.list_files import read_items
from scratchgen.support.csv_tables import LINE_LIMIT


@pytest.fixture
def read(tmp_path):
    def reading(content, column=None, name="data.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        notes = []
        return read_items(tmp_path / name, column, notes.append), " ".join(notes)

    return reading


@pytest.mark.parametrize(
    ("content", "column", "items", "note"),
    [
        ('a,"b,c"\n1,d\n\n', 2, ["b,c", "d"], ""),
        ('1, "a, b"\n2, c\n', 2, ["a, b", "c"], ""),
        ("sep=;\r\n1;a,b\r\n", 2, ["a,b"], ""),
        ("1;0.5\n2;1.5\n;\n", 2, ["0.5", "1.5"], ""),
        ("1\ta\n\n2\tb,c\n", 2, ["a", "b,c"], ""),
        ("1;0,5\n2;1,5\n", 1, ["1", "2"], ""),
        ("1,a;b\n2,c\n", 1, ["1", "2"], ""),
        ('"1"\n"2"\n', None, ["1", "2"], ""),
        ("1.5,\n2,\n", None, ["1.5", "2"], ""),
        ("0,5\n1,25\n", 2, ["5", "25"], ""),
        ("sep=,\n0,5\n1,25\n", 1, ["0", "1"], ""),
        ("1\n2\n\n4\n", 1, ["1", "2", "", "4"], "item 3 is ''"),
        ("\n2\n3\n", 1, ["", "2", "3"], "item 1 is ''"),
        ("1,\n,\n3,4\n", 2, ["", "", "4"], "item 1 is ''"),
        ("cat,\ndog,2\nemu,3\n", 1, ["cat", "dog", "emu"], ""),
        ("x,y\n1,2\n", 1, ["x", "1"], "item 1 is 'x'"),
        ("Class 4, May\n\nx;y\n1;2\n3;4\n", 2, ["y", "2", "4"], "left out: 'Class 4, May'"),
        ("a,1\n \nb,2\nTotal,3\n", 2, ["1", "2"], "left out: 'Total'"),
    ],
)
def test_columns(read, content, column, items, note):
    found, notes = read(content, column)
    assert found == items
    assert note in notes if note else not notes


@pytest.mark.parametrize(
    ("content", "column", "cause"),
    [
        *(("0,5\n1,25\n2,75\n", column, "decimal comma") for column in (None, 1)),
        ("weight\n-0,5\n1\n2,5E-03\n", 1, "decimal comma"),
        ('"0,5"\n"1,25"\n', None, "decimal comma"),
        ("a;1,5E-03\nb;2,5E-03\n", 2, "Row 1 .* decimal comma"),
        ("1,234.5\n12.5\n", 1, "thousands comma"),
        ("1,2,3\n4,5,6\n", None, "3 columns. Choose one with --column"),
        ("1,2,3\n", 4, "no column 4"),
        (",2\n,3\n", 1, "Column 1 .* is empty"),
        *(
            (f"1,{cell}\n", 2, "plain numbers")
            for cell in ("50%", "$2", "１．5", "(2)", "2-", "−2")
        ),
        ("1,2\n3\n", 2, "Row 2 .* has 1 column, but row 1 has 2"),
        ("1;2\n3;4;5\n6;7\n", 2, "Row 2 .* has 3 columns, but row 1 has 2"),
        ('1,"2\n', 2, "as CSV"),
        *((content, 1, "empty") for content in ("", ",\n,\n", "sep=;\n")),
        pytest.param("1\n" * (LINE_LIMIT + 1), None, "lines", id="too long"),
    ],
)
def test_doubtful_tables_are_refused(read, content, column, cause):
    with pytest.raises(InputError, match=cause):
        read(content, column)


@pytest.mark.parametrize(
    ("content", "items", "note"),
    [
        (b"\xef\xbb\xbfa, b\r\n\r\n x \r\n\r\n \r\n", ["a, b", "", " x "], ""),
        ("0,5\n1,25\n", ["0,5", "1,25"], "decimal comma"),
        ("x,y,z\n1,2,3\n", ["x,y,z", "1,2,3"], "--column"),
        ("1 2 3\n", ["1 2 3"], "counts as 0"),
    ],
)
def test_lines_of_text_stay_as_they_stand(read, content, items, note):
    found, notes = read(content, name="data.txt")
    assert found == items
    assert note in notes if note else not notes


def test_a_file_that_is_not_text_is_called_so(read):
    packed = compile_archive("relu").to_bytes()
    for name, content in ("model.pt", packed), ("w.pkl", pickle.dumps([0.5])), ("a.xlsx", packed):
        with pytest.raises(InputError, match="not text"):
            read(content, name=name)

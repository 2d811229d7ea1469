"""Vectors and learnt parameters in the language."""

import math
import pickle

import pytest

from scratchgen import (
    InputError,
    activation,
    activations,
    catalogue_names,
    vector_function,
    vector_function_names,
)
from scratchgen.formula import lookup


@pytest.mark.parametrize(
    ("typed", "given", "expected"),
    [
        ("f(v[]) = v - mean(v)", {}, [-2, -1, 0, 3]),
        ("f(v[]) = max(v) - min(v) + sum(v)", {}, 17),
        ("f(v[]) = max(v, 2) + relu(-v[])", {}, [2, 2, 3, 6]),
        ("f(v[]) = 2[v + 1] - v[2]^2", {}, [0, 2, 4, 10]),
        ("f(v[]) = first_half(v - max(v)) * second_half(v)", {}, [-15, -24]),
        ("f(v[], k) = (2v)[k + 1]", {"k": 2}, 6),
        ("f(v[], y[]) = mean((v - y)^2)", {"y": [1, 2, 3, 4]}, 1),
        ("f(v[], size = 2) = v - sum(v) / size", {}, [-0.5, 0.5, -1.5, 1.5]),
        ("f(v[], learn w[] = 2, size = 2) = sum(w * v)", {"w": [1, 0]}, 2),
        ("f(v[]) = v.sum()", {}, 12),
        ("cross_entropy", {"target": 4}, math.log(1 + math.exp(-3) + math.exp(-4) + math.exp(-5))),
    ],
)
def test_values_and_the_text_that_reads_back(typed, given, expected):
    function = vector_function(typed)
    for same in (function, vector_function(function.formula), pickle.loads(pickle.dumps(function))):
        assert same.f([1, 2, 3, 6], **given) == pytest.approx(expected, abs=1e-15)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("f(x) = sum(x)", "sum takes one vector"),
        ("softmax(2x)", "softmax takes one vector"),
        ("f(x, gain[] = 1) = gain * x", r"write x\[\]"),
        ("f(learn v[]) = v", "input cannot be learnt"),
        ("f(v[], learn k) = k * v", "a name and a value"),
        ("f(v[], k = 2) = k[v]", "Only a vector has items"),
        ("f(v[]) = v[v]", "One number"),
        ("f(v[]) = v[0]", "counted from 1"),
        ("f(v[]) = sum v", "needs brackets"),
        ("f(v[]) = v + first_half(v)", "unequal length"),
        ("f(v[]) = first_half(first_half(v))", "halved again"),
        ("f(v[]) = 3", "no use of v"),
        ("f(v[]) = cross_entropy(v)", "needs a value for 'target'"),
        ("f(v[]) = rmsnorm(v, eps = v)", "one number"),
        ("f(v[]) = v; f'(v[]) = 1", "always derived"),
        ("f(v[], learn output[] = 1) = v * output", "Choose another"),
        ("f(x, learn k = 1, a ~ uniform(0, 1)) = k * a * x", "random parameter"),
        ("cross_entropy(target=2)", "no setting"),
        ("glu(size=3)", "in half"),
        *((f"softmax(size={size})", "from 1 to 200,000") for size in (0, -2, 2.5, 200_001)),
        ("dense", "needs its sizes"),
        ("dense(inputs=4, ouputs=3)", "Did you mean 'outputs'"),
        ("dense(inputs=784, outputs=256)", "200,704 weights"),
    ],
)
def test_what_cannot_be_meant_is_refused(typed, words):
    with pytest.raises(InputError, match=words):
        lookup.functions(typed)


@pytest.mark.parametrize(("items", "words"), [([], "at least one"), ([1, 2, 3], "rows of 2")])
def test_values_need_whole_rows(items, words):
    with pytest.raises(InputError, match=words):
        vector_function("softmax(size=2)").f(items)


def test_the_new_words_are_not_reserved(tmp_path):
    path = tmp_path / "old.act"
    path.write_text(
        "sum(x) = x + 1\nlearn(x, learn = 2, mean = 3) = learn * sum(x) + mean[x - 1]\n"
        "softmax(x, size = 2) = size * learn[x]\ndense(x) = softmax(x)"
    )
    assert [each.f(2) for each in activations(path)] == [3, 9, 18, 18]
    assert activation(f"{path}:softmax(size=1)").f(2) == 9


def test_what_takes_activations_gets_only_those(tmp_path, caplog):
    assert not set(catalogue_names()) & set(vector_function_names())
    for spec in ("softmax", "dense(inputs=2, outputs=2)", "f(v[]) = v"):
        with pytest.raises(InputError, match="works on a whole list"):
            activation(spec)
    (tmp_path / "both.act").write_text("a(x) = 2x\nb(v[]) = a(v) / sum(v^2)")
    assert [each.name for each in activations(tmp_path / "both.act")] == ["a"]
    assert "b works on a whole list" in caplog.text


def test_a_learnt_parameter_starts_at_its_setting():
    mine = activation("f(x, learn k = 0.9) = k * x").with_settings(k=5)
    assert (mine.learnt, mine.f(2), mine.formula) == (("k",), 10, "f(x, learn k = 5) = k * x")
    assert mine.live[0].low <= 5 <= mine.live[0].high

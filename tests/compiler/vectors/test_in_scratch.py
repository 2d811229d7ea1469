"""The blocks of list functions in the official VM and the real editor."""

import math
import random

import numpy as np
import pytest

from scratchgen import Activation, VectorFunction, build, compile_archive, vector_function_names
from scratchgen.formula import lookup
from tests.compiler.vectors.in_pytorch import REMOID, drawn, expected, references
from tests.judges.availability import require
from tests.judges.wire import JudgeError

LENGTHS = (1, 2, 17, 64, 301, 4096)
SCORES = ((0, 1000), (1000, 3), (-1000, 3))  # centres and spreads


def put(project, function, name, items):
    """Into the variable or the list that the manual names."""
    stored = next(each for each in function.stored if each.name == name.removesuffix(" gradient"))
    if stored.is_vector or (stored.start is None and function.size):
        project.set_list(f"{function.name} {name}", items)
    else:
        project.set(f"{function.name} {name}", items[0])


def got(project, name):
    try:
        return list(map(float, project.get_list(name)))
    except JudgeError:
        return [float(project.get(name))]


class near(list):
    """As `pytest.approx`, which is slow on long lists."""

    def __eq__(self, others):
        pairs = zip(self, others, strict=True)
        return all(math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) for a, b in pairs)


def compare(project, function, reference, length, chance, *scores):
    name = function.name
    items, parameters = drawn(function, length, chance, *scores)
    results, gradient, slopes = expected(reference, function, items, parameters, chance)
    project.set_list(f"{name} input", items)
    for each, values in parameters.items():
        put(project, function, each, values)
    project.call(f"{name} forward")
    assert got(project, f"{name} {'result' if function.gives_number else 'output'}") == near(
        results
    )
    if not function.gives_number:
        project.set_list(f"{name} output gradient", gradient)
    project.call(f"{name} backward")
    for each, slope in slopes.items():
        assert got(project, f"{name} {each} gradient") == near(slope)
    if function.learnt:
        project.call(f"{name} backward")
        project.call(f"{name} learn %s", 0.25)
    for each in function.learnt:
        stepped = [a - 0.5 * b for a, b in zip(parameters[each], slopes[each], strict=True)]
        assert got(project, f"{name} {each}") == near(stepped)
        assert not any(got(project, f"{name} {each} gradient"))


def test_results_and_gradients_are_pytorchs(vm):
    chance = random.Random(0)
    assert set(vector_function_names()) < set(references())
    for spec, reference in references().items():
        chosen = lookup.function(spec)
        function = VectorFunction.of(chosen) if isinstance(chosen, Activation) else chosen
        is_ours = spec in (*vector_function_names(), REMOID)
        with vm.load(compile_archive(chosen, sprite=True).to_bytes()) as project:
            for length in LENGTHS if is_ours else (1, 35):
                compare(project, function, reference, length + length % function.multiple, chance)
            for scores in SCORES:
                compare(project, function, reference, 38, chance, *scores)


@pytest.mark.parametrize(
    ("name", "size"),
    [("softmax", 1), ("softmax", 67), ("layernorm", 43), ("swiglu", 150), ("cross_entropy", 10)],
)
def test_rows(vm, name, size):
    function, chance = lookup.vector_function(f"{name}(size={size})"), random.Random(size)
    with vm.load(compile_archive(function, sprite=True).to_bytes()) as project:
        for rows, scores in ((1, ()), (7, ()), (3, SCORES[0])):
            compare(project, function, references()[name], size * rows, chance, *scores)


@pytest.mark.parametrize("size", [None, 83])
def test_a_sum_and_a_result_that_share_the_items_they_read(vm, size):
    """Every number of items before the whole runs, with a second list and a second sum."""
    formula = "(v - y) * mean(|v - mean(v)|) / (1 + sum(v * y)^2)"
    function = lookup.vector_function(f"f(v[], y[]) = {formula}")
    function, chance = function.with_size(size) if size else function, random.Random(0)
    with vm.load(compile_archive(function, sprite=True).to_bytes()) as project:
        for length in [2 * size] if size else range(1, 70):
            v, y = ([chance.gauss(0, 0.3) for _ in range(length)] for _ in "vy")
            project.set_list("f input", v)
            project.set_list("f y", y)
            project.call("f forward")
            v, y = (np.reshape(each, (-1, size or length)).T for each in (v, y))
            true = (v - y) * abs(v - v.mean(0)).mean(0) / (1 + (v * y).sum(0) ** 2)
            assert project.get_list("f output") == near(true.T.flat)


def test_the_loops_that_turbowarp_takes(turbowarp):
    for name, size in (("layernorm", None), ("rmsnorm", 5)):
        function = lookup.function(f"{name}(size={size})" if size else name)
        with turbowarp.load(compile_archive(function, sprite=True).to_bytes()) as project:
            compare(project, function, references()[name], 85, random.Random(0))


@pytest.mark.parametrize(("inputs", "outputs"), [(1, 1), (70, 3)])
def test_dense(vm, inputs, outputs):
    layer = lookup.function(f"dense(inputs={inputs}, outputs={outputs})")

    def linear(v, weights, bias):
        return require("torch").nn.functional.linear(v, weights.view(outputs, inputs), bias)

    with vm.load(compile_archive(layer, sprite=True).to_bytes()) as project:
        for samples in (1, 3):
            compare(project, layer, linear, inputs * samples, random.Random(samples))


def test_lists_that_do_not_fit_are_named_and_nothing_learnt_is_lost(vm):
    specs = ["rmsnorm", "glu", "softmax(size=2)", "cross_entropy", "dense(inputs=2, outputs=3)"]
    with vm.load(compile_archive(specs, sprite=True).to_bytes()) as project:

        def problem(block, **lists):
            name = block.split()[0]
            for each, items in lists.items():
                project.set_list(f"{name} {each.replace('_', ' ')}", items)
            project.call(block)
            return project.get(f"{name} problem")

        assert problem("softmax forward", input=["", "word"]) == ""
        assert project.get_list("softmax output") == [0.5, 0.5]
        assert "3 items, which do not divide into rows of 2" in problem(
            "softmax forward", input="123"
        )
        assert project.get_list("softmax output") == []
        assert "two halves" in problem("glu forward", input=[1])
        assert "rows of 2" in problem("dense forward", input=[1])
        assert "has 1 items, but needs 6" in problem("dense forward", input=[1, 2], weights=[1])
        for length in (3, 0, 2):  # a gain that has learnt nothing follows the input
            assert problem("rmsnorm forward", input=[2] * length) == ""
            assert project.get_list("rmsnorm output") == pytest.approx([1] * length, abs=1e-5)
        assert "has 1 items, but needs 2" in problem("rmsnorm backward", output_gradient=[1])
        assert "'rmsnorm gain' has 3 items" in problem("rmsnorm forward", gain=[1, 1, 7])
        assert project.get_list("rmsnorm gain") == [1, 1, 7]
        assert "is empty" in problem("cross_entropy forward", input=[])
        for target in (0, 3, 1.5, "", "cat"):
            project.set("cross_entropy target", target)
            for block in ("cross_entropy forward", "cross_entropy backward"):
                assert "item number from 1 to 2" in problem(block, input=[1, 2])
            assert project.get("cross_entropy result") == ""


def test_the_longest_list(vm):
    with vm.load(compile_archive("softmax", sprite=True).to_bytes()) as project:
        project.set_list("softmax input", [0] * 200_000)
        project.call("softmax forward")
        assert project.get_list("softmax output") == [1 / 200_000] * 200_000


def test_the_green_flag_tests_the_blocks_and_keeps_what_is_learnt(vm, tmp_path):
    specs = [REMOID, "layernorm", "cross_entropy(size=3)", "dense(inputs=3, outputs=2)"]
    path = build(tmp_path / "all.sb3", specs).path
    with vm.load(path) as project:
        weights = project.get_list("dense weights")
        project.set("my_remoid k", 1.25)
        project.set_list("layernorm gain", [3, 4])
        assert set(project.green_flag().said) == {"All blocks match the true values."}
        assert (project.get("my_remoid k"), project.get("my_remoid k gradient")) == (1.25, 0)
        assert project.get_list("layernorm gain") == [3, 4]
        assert project.get_list("dense weights") == weights


def test_every_block_is_drawn(editor, tmp_path):
    path = build(tmp_path / "a.sb3", "cross_entropy(size=2)").path
    assert editor.faults(path) == []
    assert editor.overlaps() == []

"""What a comparison claims, on scores whose truth is known."""

import random

import pytest

from scratchgen.experiments.reports import comparison_report as report
from scratchgen.experiments.results.comparison import Comparison, Contender
from scratchgen.experiments.results.intervals import critical_t
from scratchgen.experiments.training.endings import Measure
from scratchgen.experiments.training.trials import Outcome


def comparison(higher=False, stopped="", **scores):
    """A score, or the word for how the run ended, for each seed. `identity` is the control."""
    runs = [
        Outcome(name, seed, score, reason="why")
        if isinstance(score, str)
        else Outcome(name, seed, "finished", score, curve=((1, 3.0), (2, score)))
        for name, row in scores.items()
        for seed, score in enumerate(row)
    ]
    contenders = [Contender(name, "f(x) = x", 1, 1, name == "identity") for name in scores]
    seeds = range(max(map(len, scores.values())))
    measure = Measure("loss", "loss", higher)
    return Comparison("Test", measure, contenders, seeds, runs, stopped=stopped)


def ranks(compared):
    return {each.contender.label: each.rank for each in compared.standings}


@pytest.mark.parametrize(
    ("freedom", "chance", "tabled"),
    [(1, 0.05, 12.706), (4, 0.05, 2.776), (4, 0.005, 5.598), (9, 0.01, 3.250), (999, 0.05, 1.962)],
)
def test_students_t_is_that_of_the_tables(freedom, chance, tabled):
    assert critical_t(freedom, chance) == pytest.approx(tabled, abs=6e-4)


def test_an_interval_worked_by_hand():
    [found] = comparison(a=[1, 2, 3], identity=[2, 4, 6]).differences
    assert found.interval == pytest.approx((-2 - 4.303 / 3**0.5, -2 + 4.303 / 3**0.5), abs=1e-3)
    assert not found.is_detectable


def test_equal_activations_are_told_apart_once_in_twenty_at_most():
    draw, claims = random.Random(0), 0
    for _ in range(600):
        luck = [draw.gauss(2, 1) for _ in range(5)]
        scores = {name: [x + draw.gauss(0, 0.01) for x in luck] for name in [*"abcde", "identity"]}
        claims += max(filter(None, ranks(comparison(**scores)).values())) > 1
    assert 10 < claims <= 38  # 5% is 30, with a standard deviation of 5


@pytest.mark.parametrize("higher", [False, True])
def test_pairing_finds_a_gap_far_smaller_than_the_spread(higher):
    compared = comparison(
        higher,
        a=[1.000, 2.001, 3.000, 4.001],
        b=[1.101, 2.100, 3.100, 4.100],
        identity=[1.000, 2.000, 3.001, 4.000],
    )
    assert ranks(compared) == {"a": 1 + higher, "b": 2 - higher, "identity": None}
    assert compared.verdict == [
        "b is better than a." if higher else "a is better than b.",
        f"{'Better' if higher else 'Worse'} than the identity control: b.",
        "There is no detectable difference from the identity control: a.",
    ]


def test_no_detectable_difference():
    compared = comparison(a=[1.0, 2.1, 3.0], b=[1.1, 2.0, 3.1], identity=[1.0, 2.2, 3.1])
    assert compared.verdict[0] == "There is no detectable difference between a and b."
    assert ranks(compared) == {"a": 1, "b": 1, "identity": None}


@pytest.mark.parametrize("ending", ["diverged", "timed out", "failed"])
def test_one_bad_run_keeps_an_activation_out_of_the_ranking(ending):
    compared = comparison(a=[0.1, ending, 0.1], b=[1.0, 1.1, 1.2], identity=[2.0, 2.1, 2.3])
    assert ranks(compared) == {"a": None, "b": 1, "identity": None}
    assert f"Not ranked: a {ending} in 1 of 3 runs (seed 1: why)." in compared.verdict
    assert compared.is_complete == (ending == "diverged")
    assert ending in report.as_html(compared)


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        ({"a": [1.0], "identity": [2.0]}, "One seed cannot tell"),
        ({"a": [1.0, 1.0], "identity": [2.0, 2.0]}, "Every seed gave the same scores"),
        ({"a": ["diverged"], "identity": ["diverged"]}, "Nothing can be ranked"),
    ],
)
def test_runs_that_show_nothing(scores, words):
    compared = comparison(**scores)
    assert words in compared.verdict[0]
    assert not any(each.is_detectable for each in compared.differences)
    assert words in report.as_html(compared)


def test_a_comparison_cut_short_rests_on_whole_pairs():
    compared = comparison(stopped="Ctrl-C", a=[1.0, 2.0, 90.0], identity=[2.0, 3.1])
    assert compared.standings[0].score == 1.5
    assert "Only 5 of 6 runs ended" in compared.verdict[-1]


def test_names_stay_text_in_the_page():
    page = report.as_html(comparison(**{"<b>x": [1.0, 1.2], "identity": [2.0, 2.1]}))
    assert "&lt;b&gt;x" in page
    assert "<b>" not in page

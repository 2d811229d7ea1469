"""Which of a variable's values are scores, and what they say of a run."""

import random

import pytest

from scratchgen import RunOptions
from scratchgen.experiments.training.endings import Measure
from scratchgen.experiments.training.trials import Trainer, Trial
from scratchgen.scratch import builder as b
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import List, Variable, expression

loss, epoch, step, other = map(Variable, ("loss", "epoch", "step", "other"))
ONE = expression(1)


def outcome(*blocks, scripts=(), higher=False, until=None):
    project = new_project(Sprite("Net", [b.when_flag_clicked(blocks), *scripts])).to_bytes()
    return Trainer().run(
        Trial("f", 0, project, RunOptions(until=until), Measure("loss", "loss", higher))
    )


def losses(*values):
    return [loss.set(ONE * value) for value in values]


def scattered(means):
    draw = random.Random(0)
    return losses(*(mean * draw.uniform(0.2, 1.8) for mean in means))


@pytest.mark.parametrize(
    ("blocks", "higher", "status"),
    [
        ([loss.set(0), *losses(3, 2, 1)], False, "finished"),
        ([loss.set(1), *losses(3, 2)], False, "finished"),
        (losses(1, 1.001, 1.002), False, "did not learn"),
        (losses(1, 1, 1), False, "did not learn"),
        (losses(0.5, 0.49), True, "did not learn"),
        (losses(0, 0), True, "did not learn"),
        ([*losses(0.01), *scattered([1] * 99)], False, "did not learn"),
        (scattered([1] * 50 + [0.2] * 50), False, "finished"),
        (losses(0.5, 0.9, 0.6, 1, 0.7, 0.5, 0.9), False, "did not learn"),
        (losses(1, 0.5, 0.2, 0.1, 30), False, "diverged"),
        (losses(*[0.54, 0.88, 0.92] * 4), False, "did not learn"),  # three batches, again and again
        ([*losses(1), *scattered([1e4] * 99)], False, "diverged"),
        (losses(1, *[1e6] * 99), False, "diverged"),
        (losses(*[1] * 99, 50), False, "diverged"),
        (losses(1, 2), False, "diverged"),
        (losses(1, 2), True, "finished"),
        (losses(1, ONE / 0), True, "diverged"),
        ([loss.set(expression(0) / 0)], False, "diverged"),
        ([*losses(2, 1), List("weights").add(ONE / 0)], False, "diverged"),
        ([*losses(2, 1), List("mask").add(expression(-1) / 0)], False, "finished"),
        ([loss.set("soon")], False, "failed"),
        ([loss.set(0)], False, "failed"),
        ([loss.set(0), b.repeat(0, losses(1))], False, "failed"),
    ],
)
def test_how_a_run_ended(blocks, higher, status):
    assert outcome(blocks, higher=higher).status == status


# Each way of keeping the loss gives 4, 3, 2 and 1 in four epochs.
reset, count = loss.set(0), epoch.change(1)
quarter = (4 - epoch) / 4
rows = b.repeat(4, step.change(1), loss.change(quarter))
eight_rows = b.repeat(8, loss.set(loss + 4 - epoch))
train = b.signature("train")
WAYS = {
    "reset first": ([b.repeat(4, reset, rows, count)], []),
    "reset last": ([reset, b.repeat(4, rows, count, reset)], []),
    "reset before the count": ([reset, b.repeat(4, rows, reset, count)], []),
    "reset thrice": ([reset, b.repeat(4, reset, rows, count, reset), reset], []),
    "a mean": ([b.repeat(4, reset, eight_rows, loss.set(loss / 8), count)], []),
    "in two steps": ([b.repeat(4, loss.set(epoch - 4), loss.set(0 - loss), count)], []),
    "set once": ([reset, b.repeat(4, loss.set(4 - epoch), count), reset], []),
    "a running value": ([loss.set(5), b.repeat(4, loss.set(loss - 1), count)], []),
    "in a block": ([b.repeat(4, reset, train(), count)], [b.define(train, rows)]),
    "by broadcasts": (
        [b.broadcast("go")],
        [b.when_received("go", reset, rows, count, b.if_(epoch < 4, b.broadcast("go")))],
    ),
}  # fmt: skip


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("until", "last"), [(None, 1), ("loss < 2.5", 2), ("epoch>=2", 3)])
def test_only_whole_totals_are_scores(way, until, last):
    blocks, scripts = WAYS[way]
    ended = outcome(blocks, scripts=scripts, until=until)
    assert [value for _, value in ended.curve] == [*range(4, last - 1, -1)]
    assert (ended.status, ended.score) == ("finished", last)


def test_a_stop_within_an_epoch_scores_the_one_before():
    assert outcome(WAYS["reset first"][0], until="step>=10").score == 3


def test_the_reset_of_another_total_does_not_stop_the_run():
    epochs = b.repeat(
        4, other.set(0), b.repeat(4, other.change(quarter)), loss.set(other * 2), count
    )
    assert outcome(epochs, until="other<2.5").score == 4


@pytest.mark.parametrize("until", [None, "loss=0"])
def test_no_mistakes_is_a_score(until):
    mistakes = b.repeat(3, b.if_(epoch < 2, loss.change(1)))
    for blocks in (
        [b.repeat(3, reset, mistakes, count)],
        [reset, b.repeat(3, mistakes, count, reset)],
    ):
        assert [value for _, value in outcome(blocks, until=until).curve] == [3, 3, 0]

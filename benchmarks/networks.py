"""Dense layers beside hand-built loops, and `net`'s classifier beside cattorch's."""

import importlib.metadata
import random
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click

import scratchgen
from benchmarks.measure import Target, print_table, ratio, report
from scratchgen.compiler.driver import compiled_function
from scratchgen.formula import lookup
from scratchgen.networks.net.examples import Row, split
from scratchgen.networks.net.project import classifier
from scratchgen.scratch.builder import define, repeat, signature
from scratchgen.scratch.project import Sprite, new_project
from scratchgen.scratch.tree import List, Script, Statements, Variable
from tests.judges.browser import launch
from tests.judges.install import cached
from tests.judges.official import OfficialVM
from tests.judges.player import Job, Player, Value
from tests.judges.turbowarp import open_turbowarp

SHAPES = ((784, 8), (64, 32), (32, 10), (100, 100), (12, 12))  # inputs and outputs
STEP, RATE = signature("forward and update"), 1e-6
COLD_ROUNDS, WARM_UP_ROUNDS = 5, 20


class Speed(NamedTuple):
    warm: float  # as a multiple of the fastest rival's
    cold: float  # in about the first tenth of a second
    milliseconds: float


def by_hand(inputs: int, outputs: int) -> Script:
    """A loop for each neuron, run without screen refresh and with no custom block inside."""
    weights, bias, x, y, gradient = (
        List(f"dense {name}") for name in ("weights", "bias", "input", "output", "output gradient")
    )
    neuron, i, at, total = map(Variable, ("neuron", "i", "at", "total"))

    def each_weight(first: Statements, body: Statements, last: Statements) -> Statements:
        row = repeat(inputs, i.change(1), at.change(1), body)
        return [
            at.set(0),
            neuron.set(0),
            repeat(outputs, neuron.change(1), i.set(0), first, row, last),
        ]

    return define(
        STEP,
        y.clear(),
        each_weight(
            total.set(bias.item(neuron)), total.change(weights.item(at) * x.item(i)), y.add(total)
        ),
        each_weight(
            total.set(RATE * gradient.item(neuron)),
            weights.replace(at, weights.item(at) - total * x.item(i)),
            bias.replace(neuron, bias.item(neuron) - total),
        ),
    )


def dense(player: Player, inputs: int, outputs: int, rounds: int) -> Speed:
    """Beside the hand-built loops. No gradient is 0."""
    blocks = compiled_function(lookup.function(f"dense(inputs={inputs}, outputs={outputs})"))
    draw = random.Random(inputs)
    lists = blocks.first_lists() | {
        "dense input": [draw.gauss(0, 1) for _ in range(inputs)],
        "dense output gradient": [draw.gauss(0, 1) for _ in range(outputs)],
    }
    calls = signature("dense forward")(), signature("dense update %s", "rate")(RATE)
    rivals = [*blocks.scripts(), define(STEP, calls)], [by_hand(inputs, outputs)]
    files = (new_project(Sprite("Layer", each, lists=lists)).to_bytes() for each in rivals)
    with player.load(next(files)) as ours, player.load(next(files)) as theirs:
        for project in (ours, theirs):
            project.call(STEP.proccode)
        for name in ("dense output", "dense weights", "dense bias"):
            require_same(ours.get_list(name), theirs.get_list(name), 1e-12)
        jobs = [Job(each, STEP.proccode) for each in (ours, theirs)]
        return speed(player, jobs, rounds)


def whole_classifier(player: Player, rounds: int) -> Speed:
    """64-32-10 with ReLU, from one example to its chances, beside cattorch's faster setting."""
    draw = random.Random(0)
    rows = [Row(tuple(draw.gauss(0, 1) for _ in range(64)), n % 10 + 1) for n in range(50)]
    examples = split("random", [f"x{n}" for n in range(64)], "abcdefghij", rows)
    made = classifier([scratchgen.activation("relu")], examples, scratchgen.NetSettings((32,)))
    with ExitStack() as loaded:
        ours = loaded.enter_context(player.load(made.archive.to_bytes()))
        ours.call("start afresh")
        ours.set_list("inputs", rows[0].values)
        names = [f"layer {n} {kind}" for n in (1, 2) for kind in ("weights", "bias")]
        learnt = [ours.get_list(name) for name in names]
        rivals = [
            loaded.enter_context(player.load(in_cattorch(learnt, unrolling)))
            for unrolling in ("auto", "speed")
        ]
        for rival in rivals:
            rival.set_list("input", rows[0].values)
        jobs = [Job(ours, "answer for each example"), *(Job(r, "cattorch forward") for r in rivals)]
        found = speed(player, jobs, rounds)
        for rival in rivals:  # its weights are single precision
            require_same(ours.get_list("chances"), rival.get_list("output"), 1e-5)
    return found


def in_cattorch(learnt: list[list[Value]], unrolling: str) -> Path:
    def export(folder: Path) -> None:
        import cattorch
        import torch
        from torch import nn

        model = nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 10), nn.Softmax(-1))
        for parameter, values in zip(model.parameters(), learnt, strict=True):
            parameter.data = torch.tensor([*map(float, values)]).view(parameter.shape)
        codegen = cattorch.CodegenConfig(unrolling=unrolling)
        cattorch.transpile(
            model.eval(), torch.zeros(1, 64), folder / "model.sprite3", codegen=codegen
        )

    key = (learnt, unrolling, importlib.metadata.version("cattorch"))
    return cached("classifier", key, export) / "model.sprite3"


def speed(player: Player, jobs: list[Job], rounds: int) -> Speed:
    """Of the first job. TurboWarp runs a long block many times slower until the JIT is done."""
    our_first, *their_first = player.time(jobs, rounds=COLD_ROUNDS, sample_seconds=0.01)
    if not isinstance(player, OfficialVM):
        player.time(jobs, rounds=WARM_UP_ROUNDS, sample_seconds=0.1)
    ours, *theirs = player.time(jobs, rounds=rounds, sample_seconds=0.05)
    return Speed(
        min(ratio(times, ours) for times in theirs),
        min(ratio(times, our_first) for times in their_first),
        median(ours) * 1000,
    )


def require_same(ours: Iterable[Value], theirs: Iterable[Value], tolerance: float) -> None:
    if max(abs(float(a) - float(b)) for a, b in zip(ours, theirs, strict=True)) > tolerance:
        raise click.ClickException("The rivals compute different things")


@click.command(help=__doc__)
@click.option("--rounds", type=click.IntRange(1), default=15, show_default=True)
@click.option("--turbowarp", is_flag=True, help="Time them in TurboWarp, not the official VM.")
def main(rounds: int, turbowarp: bool) -> None:
    with ExitStack() as running:
        player = running.enter_context(
            open_turbowarp(running.enter_context(launch())) if turbowarp else OfficialVM()
        )
        layers = {f"{n} to {m}": dense(player, n, m, rounds) for n, m in SHAPES}
        whole = whole_classifier(player, rounds)
    print_table(
        "A dense layer, forward and update",
        ("", "times the hand-built loops' speed", "at first", "our ms"),
        [(shape, *found) for shape, found in layers.items()],
    )
    print_table("A 64-32-10 classifier", ("times cattorch's speed", "at first", "our ms"), [whole])
    shape, (lowest, *_) = min(layers.items(), key=lambda entry: entry[1])
    targets = [
        Target(f"hand-built dense layer, lowest ({shape})", lowest, 1 if turbowarp else 1.7),
        Target("cattorch's classifier", whole.warm, 1 if turbowarp else 2.2),
    ]
    sys.exit(report(targets))


if __name__ == "__main__":
    main()

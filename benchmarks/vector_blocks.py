"""The speed of `softmax`, `layernorm` and `rmsnorm` forward, beside cattorch's."""

import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from statistics import median

import click

import scratchgen
from benchmarks.list_blocks import CATTORCH, Contender, Result, print_ratios, require_equal
from benchmarks.measure import Target, ratio, report
from benchmarks.peers import CATTORCH_LAYERS, cattorch_layer
from tests.judges.browser import launch
from tests.judges.official import OfficialVM
from tests.judges.player import Job, Player
from tests.judges.turbowarp import open_turbowarp

SIZES = (8, 64, 77, 256, 1003, 4096)
LONG = 64
ROWS = 8


def measure(player: Player, name: str, length: int, rows: int, rounds: int) -> Iterator[Result]:
    """One list with no `size`, or else several rows. Gains and biases are as if trained."""
    function = scratchgen.vector_function(f"{name}(size={length})" if rows > 1 else name)
    draw = random.Random(length)
    learnt = {each: [draw.randint(32, 96) / 64 for _ in range(length)] for each in function.learnt}
    inputs = [draw.gauss(0, 2) for _ in range(length * rows)]
    with (
        player.load(scratchgen.compile_archive(function, sprite=True).to_bytes()) as project,
        player.load(cattorch_layer(name, rows, length, list(learnt.values()))) as sprite,
    ):
        for each, items in learnt.items():
            project.set_list(f"{name} {each}", items)
        ours = Contender(project, f"{name} forward", f"{name} input", f"{name} output")
        theirs = Contender(sprite, "cattorch forward", "input", "output")
        require_equal(ours.forward(inputs), theirs.forward(inputs), f"{name} and {CATTORCH}")
        jobs = [Job(each.project, each.proccode) for each in (ours, theirs)]
        our_times, their_times = player.time(jobs, rounds=rounds, sample_seconds=0.04)
    label = f"{name}, {rows} rows" if rows > 1 else name
    yield Result(label, length, CATTORCH, ratio(their_times, our_times), median(our_times) / rows)


@click.command(help=__doc__)
@click.argument("names", type=click.Choice(list(CATTORCH_LAYERS)), nargs=-1)
@click.option("-n", "--size", "sizes", type=click.IntRange(1), multiple=True, default=SIZES)
@click.option("--rounds", type=click.IntRange(1), default=15, show_default=True)
@click.option("--turbowarp", is_flag=True, help="Time them in TurboWarp, not the official VM.")
def main(names: Sequence[str], sizes: Sequence[int], rounds: int, turbowarp: bool) -> None:
    sizes = sorted(set(sizes))
    with ExitStack() as running:
        player = running.enter_context(
            open_turbowarp(running.enter_context(launch())) if turbowarp else OfficialVM()
        )
        results = [
            result
            for rows in (1, ROWS)
            for name in names or CATTORCH_LAYERS
            for size in sizes
            for result in measure(player, name, size, rows, rounds)
        ]
    print_ratios(results, sizes)
    shortest, least = (1, 1) if turbowarp else (LONG, 1.5)
    targets = [
        Target(f"{name} from {shortest} items, lowest", min(speeds), least)
        for name in dict.fromkeys(result.name for result in results)
        if (speeds := [r.speed_up for r in results if r.name == name and r.size >= shortest])
    ]
    sys.exit(report(targets))


if __name__ == "__main__":
    main()

"""The speed of `NAME forward`, beside cattorch's and the hand-built loop's."""

import math
import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from statistics import geometric_mean, median

import click

import scratchgen
from benchmarks.measure import Target, print_table, ratio, report
from benchmarks.peers import CATTORCH_MODULES, HAND_LOOP, cattorch_sprite, hand_loop
from scratchgen.scratch.sb3.encode import ScriptWriter
from tests.judges.browser import launch
from tests.judges.official import OfficialVM
from tests.judges.player import Job, Player, Project, Value
from tests.judges.turbowarp import open_turbowarp

SIZES = (8, 29, 256, 301, 1999, 4096)  # the odd ones leave a long tail after an unrolled loop
SHORT, LONG = 8, 256
CATTORCH, BY_HAND = "cattorch", "the hand-built loop"


@dataclass(frozen=True)
class Contender:
    project: Project
    proccode: str
    input_list: str
    output_list: str

    def forward(self, inputs: Sequence[float]) -> list[Value]:
        self.project.set_list(self.input_list, inputs)
        self.project.call(self.proccode)
        return self.project.get_list(self.output_list)


@dataclass(frozen=True)
class Result:
    name: str
    size: int
    rival: str
    speed_up: float
    our_seconds: float


def measure(player: Player, name: str, sizes: Sequence[int], rounds: int) -> Iterator[Result]:
    activation = scratchgen.activation(name)
    name = activation.name
    archive = scratchgen.compile_archive([activation])
    lists = f"{name} input", f"{name} output"
    with ExitStack() as loaded:
        project = loaded.enter_context(player.load(archive.to_bytes()))
        ours = Contender(project, f"{name} forward", *lists)
        # In a copy, so that our blocks are timed just as they were built.
        ScriptWriter(archive, archive.targets[-1]).add([hand_loop(name)])
        copy = loaded.enter_context(player.load(archive.to_bytes()))
        rivals = {BY_HAND: Contender(copy, HAND_LOOP, *lists)}
        for size in sizes:
            if name in CATTORCH_MODULES:
                sprite = loaded.enter_context(player.load(cattorch_sprite(name, size)))
                rivals[CATTORCH] = Contender(sprite, "cattorch forward", "input", "output")
            draw = random.Random(size)
            inputs = [draw.gauss(0, 2) for _ in range(size)]
            outputs = ours.forward(inputs)
            require_equal(outputs[:SHORT], [activation.f(x) for x in inputs[:SHORT]], name)
            for rival, contender in rivals.items():
                require_equal(outputs, contender.forward(inputs), f"{name} and {rival}")
            jobs = [Job(each.project, each.proccode) for each in (ours, *rivals.values())]
            our_times, *their_times = player.time(jobs, rounds=rounds, sample_seconds=0.015)
            for rival, times in zip(rivals, their_times, strict=True):
                yield Result(name, size, rival, ratio(times, our_times), median(our_times))


def require_equal(outputs: Sequence[Value], expected: Sequence[Value], who: str) -> None:
    if len(outputs) != len(expected):
        raise click.ClickException(f"{who}: {len(outputs)} outputs, not {len(expected)}")
    for item, (output, wanted) in enumerate(zip(outputs, expected, strict=True), 1):
        if not math.isclose(float(output), float(wanted), rel_tol=1e-9, abs_tol=1e-9):
            raise click.ClickException(f"{who}: item {item} is {output}, not {wanted}")


def print_ratios(results: Sequence[Result], sizes: Sequence[int]) -> None:
    """One rival's table. Its last column is our own time on the longest list."""
    rows: list[list[str | float]] = []
    for name in dict.fromkeys(result.name for result in results):
        row = [result for result in results if result.name == name]
        each_item = f"{row[-1].our_seconds / row[-1].size * 1e9:.0f}"
        rows.append([name, *(result.speed_up for result in row), each_item])
    means = [geometric_mean(r.speed_up for r in results if r.size == size) for size in sizes]
    print_table(
        f"Our speed as a multiple of that of {results[0].rival}, by list length",
        ["", *(f"{size:,}" for size in sizes), "our ns an item"],
        [*rows, ["geometric mean", *means, ""]],
    )


def targets(results: Sequence[Result], turbowarp: bool) -> Iterator[Target]:
    """Those that the results bear on."""

    def mean(what: str, among: Sequence[Result], least: float) -> Iterator[Target]:
        if among:
            yield Target(f"{what}, mean", geometric_mean(r.speed_up for r in among), least)

    def lowest(what: str, among: Sequence[Result], least: float) -> Iterator[Target]:
        if among:
            worst = min(among, key=lambda result: result.speed_up)
            yield Target(f"{what}, lowest ({worst.name}, {worst.size:,})", worst.speed_up, least)

    cattorch, by_hand = ([r for r in results if r.rival == rival] for rival in (CATTORCH, BY_HAND))
    if turbowarp:
        yield from lowest(CATTORCH, cattorch, 1)
        yield from lowest(BY_HAND, by_hand, 1)
        return
    long = [result for result in cattorch if result.size >= LONG]
    yield from mean(f"{CATTORCH} from {LONG} items", long, 1.6)
    yield from lowest(f"{CATTORCH} from {LONG} items", long, 1.25)
    long = [result for result in by_hand if result.size >= LONG]
    yield from mean(f"{BY_HAND} from {LONG} items", long, 3)
    yield from lowest(
        f"REMOID's loop from {LONG} items", [r for r in long if r.name == "remoid"], 2
    )
    yield from lowest(f"{BY_HAND} at {SHORT} items", [r for r in by_hand if r.size == SHORT], 1)


@click.command(help=__doc__)
@click.argument("activations", nargs=-1)
@click.option("-c", "--cattorch", is_flag=True, help="Add the 8 activations that cattorch has.")
@click.option("-n", "--size", "sizes", type=click.IntRange(1), multiple=True, default=SIZES)
@click.option("--rounds", type=click.IntRange(1), default=15, show_default=True)
@click.option("--turbowarp", is_flag=True, help="Time them in TurboWarp, not the official VM.")
def main(
    activations: Sequence[str], cattorch: bool, sizes: Sequence[int], rounds: int, turbowarp: bool
) -> None:
    chosen = [*activations, *(CATTORCH_MODULES if cattorch else ())]
    names = list(dict.fromkeys(chosen)) or scratchgen.catalogue_names()
    sizes = sorted(set(sizes))
    with ExitStack() as running:
        player = running.enter_context(
            open_turbowarp(running.enter_context(launch())) if turbowarp else OfficialVM()
        )
        progress = running.enter_context(click.progressbar(names, file=sys.stderr))
        results = [result for name in progress for result in measure(player, name, sizes, rounds)]
    for rival in (CATTORCH, BY_HAND):
        if theirs := [result for result in results if result.rival == rival]:
            print_ratios(theirs, sizes)
    if chosen or tuple(sizes) != SIZES:
        print("This was a selection: only a full run settles the targets.")
    sys.exit(report(list(targets(results, turbowarp))))


if __name__ == "__main__":
    main()

"""The speed of our interpreter, beside the official VM's and TurboWarp's."""

import math
import random
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from statistics import median

import click

import scratchgen
from benchmarks.measure import Target, print_table, ratio, report
from scratchgen.runtime import Player
from scratchgen.scratch.sb3.archive import Archive, read_archive
from tests.judges import player as judged
from tests.judges.browser import launch
from tests.judges.official import OfficialVM
from tests.judges.turbowarp import open_turbowarp
from tests.projects.cattorch_transformer import TOKENS, cattorch_transformer
from tests.projects.hand_network import hand_network

LIST_LENGTH = 4096
SAMPLE_SECONDS = 0.03
LEAST = 5
KINDS = ("network", "cattorch", "lists")


@dataclass(frozen=True)
class Work:
    name: str
    archive: Archive
    result: str  # a list, which must come out the same in every player
    proccode: str | None = None  # None is the green flag
    lists: Mapping[str, Sequence[float]] = field(default_factory=dict)


def works(kinds: Sequence[str], activations: Sequence[str]) -> Iterator[Work]:
    if "network" in kinds:
        for name, warp in (("hand-built network", True), ("the same, with screen refresh", False)):
            sizes = {"inputs": 784, "hidden": 8, "outputs": 10, "samples": 10, "epochs": 1}
            yield Work(name, hand_network(**sizes, warp=warp), "losses")
    if "cattorch" in kinds:
        archive = read_archive(cattorch_transformer()[0])
        yield Work("cattorch transformer", archive, "output", "cattorch forward", {"input": TOKENS})
    if "lists" in kinds:
        draw = random.Random(0)
        numbers = [draw.gauss(0, 2) for _ in range(LIST_LENGTH)]
        for name in activations or scratchgen.catalogue_names():
            archive = scratchgen.compile_archive([scratchgen.activation(name)])
            given = {f"{name} input": numbers, f"{name} output gradient": numbers[::-1]}
            for block, result in (("forward", "output"), ("backward", "input gradient")):
                yield Work(f"{name} {block}", archive, f"{name} {result}", f"{name} {block}", given)


def measure(work: Work, rivals: Sequence[judged.Player], rounds: int) -> list[list[float]]:
    """The seconds of one run in each round: ours, then each rival's. All are warmed up first."""
    player = Player(work.archive)
    ours = player.targets[-1]

    def run() -> None:
        ours.call(work.proccode) if work.proccode else player.run()

    def time_ours(times: int) -> float:
        start = time.process_time()
        for _ in range(times):
            run()
        return (time.process_time() - start) / times

    with ExitStack() as loaded:
        projects = [loaded.enter_context(rival.load(work.archive.to_bytes())) for rival in rivals]
        for each in (ours, *projects):
            for name, items in work.lists.items():
                each.set_list(name, items)
        run()
        for project in projects:
            project.call(work.proccode) if work.proccode else project.green_flag()
            _require_equal(ours.get_list(work.result), project.get_list(work.result), work.name)
        times = math.ceil(SAMPLE_SECONDS / max(time_ours(1), 1e-4))
        samples = [
            [time_ours(times)]
            + [
                rival.time([judged.Job(project, work.proccode)], rounds=1)[0][0]
                for rival, project in zip(rivals, projects, strict=True)
            ]
            for _ in range(rounds)
        ]
    return [list(column) for column in zip(*samples, strict=True)]


def _require_equal(ours: Sequence[object], theirs: Sequence[object], name: str) -> None:
    pairs = zip(ours, theirs, strict=True)
    if not ours or not all(math.isclose(float(a), float(b), abs_tol=1e-9) for a, b in pairs):
        raise click.ClickException(f"{name}: the players disagree")


@click.command(help=__doc__)
@click.argument("kinds", nargs=-1, type=click.Choice(KINDS))
@click.option("-a", "--activation", "activations", multiple=True, help="Only these list blocks.")
@click.option("--rounds", type=click.IntRange(1), default=7, show_default=True)
@click.option("--turbowarp/--no-turbowarp", default=True)
def main(kinds: Sequence[str], activations: Sequence[str], rounds: int, turbowarp: bool) -> None:
    rows = []
    with ExitStack() as running:
        rivals = [running.enter_context(OfficialVM())]
        if turbowarp:
            rivals.append(running.enter_context(open_turbowarp(running.enter_context(launch()))))
        for work in works(kinds or KINDS, activations):
            ours, official, *others = measure(work, rivals, rounds)
            speeds = [ratio(official, times) for times in (ours, *others)]
            rows.append([work.name, median(official) * 1000, *speeds])
    header = ["", "official VM, ms", "ours", *["TurboWarp"] * turbowarp]
    print_table("Speed as a multiple of the official VM's", header, rows)
    missed = [row for row in rows if row[2] < LEAST] or [min(rows, key=lambda row: row[2])]
    sys.exit(report([Target(row[0], row[2], LEAST) for row in missed]))


if __name__ == "__main__":
    main()

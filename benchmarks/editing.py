"""The time of `add`, `inspect` and `swap` on large projects, beside a plain read and save."""

import random
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import click

from benchmarks.measure import Target, interleaved, print_table, process_cost, ratio, report
from scratchgen.scratch.builder import define, if_, repeat, signature
from scratchgen.scratch.sb3.archive import Archive
from scratchgen.scratch.sb3.encode import ScriptWriter
from scratchgen.scratch.tree import List, Variable
from tests.projects.hand_network import hand_network

COPY = (
    "import pathlib; from scratchgen.scratch.sb3.archive import read_archive; "
    "pathlib.Path('out.sb3').write_bytes(read_archive(pathlib.Path('in.sb3')).to_bytes())"
)
OUT = ["-o", "out.sb3", "--force"]
JOBS = {
    "read and save": ["-c", COPY],
    "add": ["-m", "scratchgen", "add", "in.sb3", "--sprite", "Stage", *OUT],
    "inspect": ["-m", "scratchgen", "inspect", "in.sb3"],
    "swap": ["-m", "scratchgen", "swap", "in.sb3", "remoid", *OUT],
}
SIZES = (5, 50)  # megabytes of project.json


def full_of_weights(megabytes: int) -> Archive:
    archive, chance = hand_network(inputs=784, hidden=8, outputs=10), random.Random(0)
    writer = ScriptWriter(archive, archive.targets[0])
    for n in range(megabytes):
        writer.declare(List(f"weights {n}"), [chance.gauss(0, 1) for _ in range(50_000)])
    return archive


def full_of_blocks(megabytes: int) -> Archive:
    """Hundreds of custom blocks a megabyte, each of which might be an activation."""
    archive, i, total = hand_network(), Variable("i"), Variable("total")

    def script(n):
        a, b, c = (List(f"other {(n + k) % 50}") for k in range(3))
        turn = [total.change(a.item(i) * b.item(i + k)) for k in range(2)]
        turn += [if_(total > n + 1, total.set(n)), c.add(total), i.change(1)]
        return define(signature(f"other {n}"), c.clear(), i.set(1), repeat(a.length(), turn))

    ScriptWriter(archive, archive.targets[0]).add(map(script, range(megabytes * 259)))
    return archive


def write(make, megabytes: int, folder: Path) -> float:
    archive = make(megabytes)
    (folder / "in.sb3").write_bytes(archive.to_bytes())
    return len(archive.document_bytes()) / 1e6


@click.command(help=__doc__)
@click.option("--rounds", type=click.IntRange(1), default=3, show_default=True)
def main(rounds: int) -> None:
    rows, targets = [], []
    for make in (full_of_weights, full_of_blocks):
        kind, seconds = make.__name__.replace("_", " "), {}
        for megabytes in SIZES:
            with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1) as maker:
                size = maker.submit(write, make, megabytes, Path(name)).result()
                jobs = [
                    partial(process_cost, [sys.executable, *j], Path(name)) for j in JOBS.values()
                ]
                times = [[c.cpu_seconds for c in job] for job in interleaved(jobs, rounds)]
            seconds[megabytes] = dict(zip(JOBS, map(median, times), strict=True))
            rows.append((kind, size, *map(median, times), ratio(times[-1], times[0])))
        for job in ("add", "swap"):
            small, large = (seconds[megabytes][job] / megabytes for megabytes in SIZES)
            targets.append(Target(f"{job}, {kind}: time a MB, at 5 over 50", small / large, 0.9))
    print_table("CPU seconds of whole processes", ("", "MB", *JOBS, "swap over saving"), rows)
    sys.exit(report(targets))


if __name__ == "__main__":
    main()

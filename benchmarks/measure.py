"""What the benchmarks share: taking turns, ratios, tables and targets."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rich import box
from rich.console import Console
from rich.table import Table

Sample = TypeVar("Sample")


def interleaved(jobs: Sequence[Callable[[], Sample]], rounds: int) -> list[list[Sample]]:
    """Each job's result in each round, after one round to warm up.

    Taking turns spreads the machine's slow spells over all jobs. `Player.time` does so for blocks.
    """
    results = [[job() for job in jobs] for _ in range(rounds + 1)]
    return [list(column) for column in zip(*results[1:], strict=True)]


def ratio(theirs: Iterable[float], ours: Iterable[float]) -> float:
    """How many times ours goes into theirs: the median over rounds, so a bad round is ignored."""
    return statistics.median(their / our for their, our in zip(theirs, ours, strict=True))


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float  # at the peak


def process_cost(command: Sequence[str], folder: Path) -> Cost:
    """Run a whole process, on Linux or macOS.

    Its peak memory is at least its parent's, so call this from a process that stays small.
    """
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    """As Markdown, ready for the docs."""
    table = Table(*header, box=box.MARKDOWN)
    for column in table.columns[1:]:
        column.justify = "right"
    for row in rows:
        table.add_row(*(cell if isinstance(cell, str) else f"{cell:.2f}" for cell in row))
    Console(width=200, markup=False, highlight=False).print(title, table)


@dataclass(frozen=True)
class Target:
    what: str
    measured: float
    least: float

    @property
    def met(self) -> bool:
        return self.measured >= self.least


def report(targets: Sequence[Target]) -> int:
    """Print whether each target is met, and return the exit status."""
    rows = [(t.what, t.measured, t.least, "met" if t.met else "MISSED") for t in targets]
    print_table("Targets", ("", "measured", "at least", ""), rows)
    return int(not all(target.met for target in targets))

"""The time and memory of `scratchgen build remoid.sb3`, beside a cattorch export of ReLU."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

import click

from benchmarks.measure import Cost, Target, interleaved, print_table, process_cost, ratio, report

BUILD = ["-m", "scratchgen", "build", "remoid.sb3"]
EXPORT = [
    "-c",
    "import cattorch, torch; model = torch.nn.Sequential(torch.nn.ReLU()).eval(); "
    "cattorch.transpile(model, torch.zeros(1, 256), 'relu.sprite3')",
]
MEASURES = {"seconds": "seconds", "cpu_seconds": "CPU seconds", "megabytes": "peak megabytes"}


def python_cost(arguments: list[str]) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        return process_cost([sys.executable, *arguments], Path(folder))


@click.command(help=__doc__)
@click.option("--rounds", type=click.IntRange(1), default=5, show_default=True)
def main(rounds: int) -> None:
    costs = interleaved([partial(python_cost, BUILD), partial(python_cost, EXPORT)], rounds)
    rows, ratios = [], {}
    for measure, label in MEASURES.items():
        ours, theirs = ([getattr(cost, measure) for cost in side] for side in costs)
        ratios[measure] = ratio(theirs, ours)
        rows.append((label, median(ours), median(theirs), ratios[measure]))
    print_table("Whole processes, medians", ("", "scratchgen", "cattorch", "ratio"), rows)
    targets = [
        Target("cattorch's time over ours", ratios["seconds"], 5),
        Target("cattorch's memory over ours", ratios["megabytes"], 5),
    ]
    sys.exit(report(targets))


if __name__ == "__main__":
    main()

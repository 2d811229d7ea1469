"""The time and peak memory of every feature, by command and by API, at two sizes."""

import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median

import click

from benchmarks.measure import Cost, interleaved, print_table, process_cost, ratio

SCALES = (1, 10)
# The usual input, the command, and the same through the API. `inputs` makes the files.
FEATURES = {
    "list": ("the catalogue", "list", "[a.formula for a in activations(catalogue_names())]"),
    "show": ("1 formula", "show ideas.act", "[*map(blocks_text, activations('ideas.act'))]"),
    "build": ("1 formula", "build out.sb3 -a ideas.act", "build('out.sb3', 'ideas.act')"),
    "check": ("1 formula", "check built.sb3", "check('built.sb3')"),
    "plot": ("1 formula", "plot ideas.act -o out.png", "plot('ideas.act', 'out.png')"),
    "handout": ("1 formula", "handout ideas.act -o out.html", "handout('ideas.act', 'out.html')"),
    "pdf": ("1 formula", "handout ideas.act -o out.pdf", "handout('ideas.act', 'out.pdf')"),
    "run": ("100 samples, 784-8-10", "run training.sb3", "Player('training.sb3').run()"),
    "diagnose": ("100 samples, 784-8-10", "diagnose training.sb3", "diagnose('training.sb3')"),
    "add": (
        "25,000 weights",
        "add network.sb3 -a gelu --sprite Stage -o out.sb3",
        "add('network.sb3', 'gelu', 'out.sb3', sprite='Stage')",
    ),
    "inspect": ("25,000 weights", "inspect network.sb3", "inspect('network.sb3')"),
    "swap": (
        "25,000 weights",
        "swap network.sb3 mish --block relu -o out.sb3",
        "swap('network.sb3', 'mish', 'out.sb3', blocks=['relu'])",
    ),
    "gpt": ("5,000 lines", "gpt out.sb3 --text words.txt", "gpt('out.sb3', text='words.txt')"),
    "net": (
        "20 and 12 neurons",
        "net out.sb3 --hidden {steps},12",
        "net('out.sb3', settings=NetSettings(hidden=({steps}, 12)))",
    ),
    "tune": (
        "runs of 20 steps",
        "tune remoid --vary k=0.1:10 --task spirals --steps {steps}",
        "tune('remoid', {{'k': (0.1, 10)}}, task='spirals', settings=NetSettings(steps={steps}))",
    ),
    "compare": (
        "4 runs of 20 steps",
        "compare mish --seeds 2 --steps {steps}",
        "compare('mish', seeds=2, settings=GptSettings(steps={steps}))",
    ),
}
# A new process for each call, so that nothing is left in a cache. Imports are not timed.
API_PROGRAM = """
import pathlib, time, scratchgen
call = compile({call!r}, "call", "eval")
names = {{name: getattr(scratchgen, name) for name in call.co_names if name in scratchgen.__all__}}
start = time.perf_counter()
eval(call, names)
pathlib.Path("seconds").write_text(str(time.perf_counter() - start))
"""


def command_cost(command: str, folder: Path) -> Cost:
    (folder / "out.sb3").unlink(missing_ok=True)
    return process_cost([sys.executable, "-m", "scratchgen", *shlex.split(command)], folder)


def api_seconds(call: str, folder: Path) -> float:
    (folder / "out.sb3").unlink(missing_ok=True)
    process_cost([sys.executable, "-c", API_PROGRAM.format(call=call)], folder)
    return float((folder / "seconds").read_text())


def measure(feature: str, folders: Sequence[Path], rounds: int) -> list[str | float]:
    usual, command, call = FEATURES[feature]
    jobs = [
        partial(timed, text.format(steps=20 * scale), folder)
        for timed, text in ((command_cost, command), (api_seconds, call))
        for scale, folder in zip(SCALES, folders, strict=True)
    ]
    small, large, small_api, large_api = interleaved(jobs, rounds)
    seconds = [median(cost.seconds for cost in costs) for costs in (small, large)]
    peaks = [f"{max(cost.megabytes for cost in costs):.0f}" for costs in (small, large)]
    growth = f"{ratio(large_api, small_api):.1f}"
    return [feature, usual, *seconds, median(small_api), median(large_api), growth, *peaks]


@click.command(help=__doc__)
@click.argument("features", nargs=-1, type=click.Choice(list(FEATURES)))
@click.option("--rounds", type=click.IntRange(1), default=3, show_default=True)
def main(features: Sequence[str], rounds: int) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folders = [Path(temporary, str(scale)) for scale in SCALES]
        for scale, folder in zip(SCALES, folders, strict=True):
            folder.mkdir()
            # In a child, since a process's peak memory is at least its parent's.
            making = [sys.executable, "-m", "benchmarks.inputs", str(folder), str(scale)]
            subprocess.run(making, check=True)
        with click.progressbar(features or FEATURES, file=sys.stderr) as progress:
            rows = [measure(feature, folders, rounds) for feature in progress]
    header = ["", "usual input", "command, s", "×10", "API, s", "×10", "growth", "peak MB", "×10"]
    print_table("Medians, on the usual input and on ten times as much", header, rows)


if __name__ == "__main__":
    main()

"""`scratchgen run` as a whole process, beside TurboWarp in turbo mode and the last release.

TurboWarp's time is that of loading and running the project: its browser is already open.
"""

import json
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import click

import scratchgen
from benchmarks.measure import Target, print_table, process_cost, ratio, report
from benchmarks.released import released_command
from scratchgen.scratch import builder as b
from scratchgen.scratch.project import new_project
from scratchgen.scratch.sb3.archive import Archive, read_archive
from scratchgen.scratch.sb3.encode import ScriptWriter
from scratchgen.scratch.tree import List
from tests.judges.browser import launch
from tests.judges.player import Player
from tests.judges.turbowarp import open_turbowarp
from tests.projects import classics
from tests.projects.cattorch_transformer import TOKENS, cattorch_transformer
from tests.projects.hand_network import hand_network

OURS = [sys.executable, "-m", "scratchgen"]
LEAST_SECONDS = 5  # of TurboWarp's work


@dataclass(frozen=True)
class Work:
    make: Callable[[int], Archive]  # from a size, to which the work is about proportional
    size: int  # about a second of TurboWarp's
    result: str  # a list, or else a variable, which must come out the same in both
    least: float | None = None  # times TurboWarp's speed; None asks only for the last release's


def transformer(steps: int) -> Archive:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "gpt.sb3")
        scratchgen.gpt(path, settings=scratchgen.GptSettings(steps=steps))
        return read_archive(path)


def cattorch_model(times: int) -> Archive:
    sprite, project = read_archive(cattorch_transformer()[0]), new_project()
    project.targets.append(sprite.document)
    project.assets.update(sprite.assets)
    given = List("input")
    once = given.clear(), [*map(given.add, TOKENS)], b.signature("cattorch forward")()
    ScriptWriter(project, sprite.document).add([b.when_flag_clicked(b.repeat(times, once))])
    return project


def by_hand(warp: bool) -> Callable[[int], Archive]:
    sizes = {"inputs": 784, "hidden": 8, "outputs": 10, "samples": 100}
    return lambda epochs: hand_network(**sizes, epochs=epochs, warp=warp)


WORKS = {
    "transformer": Work(transformer, 700, "validation loss", 2),
    "cattorch": Work(cattorch_model, 200, "output", 2),
    "network": Work(by_hand(True), 10, "losses", 1.5),
    "network-refresh": Work(by_hand(False), 3, "losses", 1.5),
    "sorting": Work(lambda size: classics.sorting(int(size**0.5)), 200_000_000, "result"),
    "pi": Work(lambda size: classics.digits_of_pi(4 * int(size**0.5)), 4_000_000, "result"),
    "sieve": Work(classics.sieve, 50, "result"),
    "recursion": Work(
        lambda size: classics.recursion(round(math.log(size, 1.618))), 10**7, "result"
    ),
    "strings": Work(classics.string_building, 1000, "result"),
}


def in_turbowarp(turbowarp: Player, content: bytes, result: str) -> tuple[float, list[float]]:
    start = time.perf_counter()
    with turbowarp.load(content) as project:
        if project.green_flag(frames=10**9, seconds=600).ended != "done":
            raise click.ClickException("TurboWarp did not finish.")
        seconds = time.perf_counter() - start
        return seconds, _numbers(project.state(), result)


def _numbers(targets: dict, name: str) -> list[float]:
    for each in targets.values():
        if name in each["lists"] or name in each["variables"]:
            return [*map(float, each["lists"].get(name) or [each["variables"][name]])]
    raise KeyError(name)


def require_agreement(name: str, turbowarp: Player, folder: Path) -> None:
    """On a short run: browsers differ in the last digit of `e ^`, and training magnifies that."""
    work = WORKS[name]
    (folder / "short.sb3").write_bytes(content := work.make(math.ceil(work.size / 10)).to_bytes())
    printed = subprocess.check_output([*OURS, "run", "short.sb3", "--json"], cwd=folder)
    ours = _numbers(json.loads(printed)["targets"], work.result)
    pairs = zip(ours, in_turbowarp(turbowarp, content, work.result)[1], strict=True)
    if not all(math.isclose(*pair, rel_tol=1e-9) for pair in pairs):
        raise click.ClickException(f"{name}: the players disagree")


def measure(name: str, turbowarp: Player, folder: Path, rounds: int) -> list[float]:
    """TurboWarp's seconds and ours, and our speed over its and over the release's."""
    work, size = WORKS[name], WORKS[name].size
    while True:
        content = work.make(size).to_bytes()
        seconds, _ = in_turbowarp(turbowarp, content, work.result)
        if seconds > 1.1 * LEAST_SECONDS:
            break
        size = math.ceil(size * max(1.2, 1.25 * LEAST_SECONDS / seconds))
    (folder / "long.sb3").write_bytes(content)
    theirs, ours = [], []
    for _ in range(rounds):
        theirs.append(in_turbowarp(turbowarp, content, work.result)[0])
        ours.append(process_cost([*OURS, "run", "long.sb3"], folder))
    seconds = [each.seconds for each in ours]
    # The release is too slow for the whole of it. On a tenth, our warm-up counts for more.
    (folder / "short.sb3").write_bytes(work.make(math.ceil(size / 10)).to_bytes())
    then, now = (
        process_cost([*command, "run", "short.sb3"], folder)
        for command in (released_command(), OURS)
    )
    speeds = ratio(theirs, seconds), then.seconds / now.seconds
    return [median(theirs), median(seconds), *speeds]


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(WORKS)))
@click.option("--rounds", type=click.IntRange(1), default=3, show_default=True)
def main(names: Sequence[str], rounds: int) -> None:
    rows, targets = [], []
    with launch() as browser, open_turbowarp(browser) as rival, tempfile.TemporaryDirectory() as at:
        for name in names or WORKS:
            require_agreement(name, rival, Path(at))
            figures = measure(name, rival, Path(at), rounds)
            rows.append([name, *figures])
            if least := WORKS[name].least:
                targets.append(Target(f"{name}, beside TurboWarp", figures[2], least))
            targets.append(Target(f"{name}, beside 0.1.0", figures[3], 1))
    header = ["", "TurboWarp, s", "ours, s", "× TurboWarp", "× 0.1.0"]
    print_table("Long runs", header, rows)
    sys.exit(report(targets))


if __name__ == "__main__":
    main()

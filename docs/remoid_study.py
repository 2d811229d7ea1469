"""Runs the study of REMOID, and writes its tables into `remoid-study.md`.

From the root: `python -m docs.remoid_study`. It leaves the page's words alone, so read them
against the tables after a change. With `--quick` it only prints tables, of a much smaller study.
"""

import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean

import scratchgen
from scratchgen import Comparison, GptSettings, NetSettings, Player, RunOptions
from scratchgen.networks.net.project import SPRITE, classifier, load_examples

DOCS = Path(__file__).resolve().parent
PAGE = DOCS / "remoid-study.md"
VARIANT = DOCS.parent / "examples" / "steep_remoid.act"

ACTIVATIONS = ["remoid", str(VARIANT), "relu", "leaky_relu", "gelu", "silu"]
NAMES = ["remoid", "steep_remoid", "relu", "leaky_relu", "gelu", "silu", "identity"]
OPTIMISERS = {"adam": "Adam", "sgd": "descent"}
WEIGHTS = {1: "usual", 0.1: "small"}
FIRST_SEED = 100  # the variant was chosen on seeds below this

Rows = Iterable[Sequence[str]]


@dataclass(frozen=True)
class Size:
    tasks: Sequence[str] = ("spirals", "circles", "xor")
    seeds: int = 20
    steps: int = 2000
    transformer_steps: int = 1000
    trials: int = 60


QUICK = Size(["xor"], seeds=2, steps=20, transformer_steps=5, trials=4)


def tables(size: Size) -> Iterator[tuple[str, Rows]]:
    races = {}
    for task, optimiser, scale in product(size.tasks, OPTIMISERS, WEIGHTS):
        setting = f"{task}, {OPTIMISERS[optimiser]}, {WEIGHTS[scale]}"
        print(f"Training: {setting}", file=sys.stderr)
        races[setting] = scratchgen.compare(
            ACTIVATIONS,
            task=task,
            settings=NetSettings(optimiser=optimiser, steps=size.steps, weight_scale=scale),
            seeds=size.seeds if task == size.tasks[0] else size.seeds // 2,
            first_seed=FIRST_SEED,
        )
    headings = ["Task, optimiser, weights", *(f"`{name}`" for name in NAMES)]
    for title, cell in ("accuracy", accuracy), ("loss", loss):
        rows = ([setting, *(cell(race, name) for name in NAMES)] for setting, race in races.items())
        yield title, [headings, *rows]
    yield "slopes", slopes(size)
    yield "tuning", tuning(size)
    yield "transformer", transformer(size)


def standing(race: Comparison, name: str):
    return next(each for each in race.standings if each.contender.label == name)


def against_remoid(race: Comparison, name: str) -> str:
    """An arrow where the loss is detectably better or worse."""
    gap = race.between(name, "remoid")
    return "" if not (gap and gap.is_detectable) else " ▲" if gap.mean < 0 else " ▼"


def accuracy(race: Comparison, name: str) -> str:
    found = standing(race, name)
    if found.score is None:
        return found.status
    stalls = sum(run.status == "did not learn" for run in race.runs_of(name))
    stalled = f" ({stalls}/{len(race.seeds)} stall)" * (stalls > 0)
    return f"{found.accuracy:.0%}{against_remoid(race, name)}{stalled}"


def loss(race: Comparison, name: str) -> str:
    found = standing(race, name)
    score = found.status if found.score is None else f"{found.score:#.2g}"
    return f"{score} at {found.learning_rate:g}"


def slopes(size: Size) -> Rows:
    """In the first batch on spirals, as means over the seeds."""
    yield ["", "Weights", "Size of a sum", "Slope", "First layer's gradient"]
    for spec in ACTIVATIONS[:3]:
        activation = scratchgen.activation(spec)
        player = Player(classifier([activation], load_examples("spirals")).archive)
        start, network = player.snapshot(), player.target(SPRITE)
        for scale, weights in WEIGHTS.items():
            sums, gradients = [], []
            for seed in range(FIRST_SEED, FIRST_SEED + size.seeds):
                start.restore()
                given = {"seed": seed, "weight scale": scale}
                player.run(RunOptions(call="start afresh", sprite=SPRITE, variables=given))
                network.call("train on one batch")
                sums += network.get_list("layer 1 sums") + network.get_list("layer 2 sums")
                gradients += network.get_list("layer 1 weights gradient")
            measured = sums, map(activation.df, sums), gradients
            means = (f"{fmean(map(abs, each)):.2g}" for each in measured)
            yield [f"`{activation.name}`", weights, *means]


def tuning(size: Size) -> Rows:
    yield ["Optimiser, weights", "Best settings", "Loss before", "After", "Confirmed"]
    for optimiser, scale in ("adam", 1), ("sgd", 0.1):
        tuned = scratchgen.tune(
            "remoid",
            {"k": (0.1, 100), "leak": (0, 0.3)},
            task=size.tasks[0],
            settings=NetSettings(optimiser=optimiser, steps=size.steps, weight_scale=scale),
            trials=size.trials,
            seeds=size.seeds,
        )
        scores = [standing(tuned.test, each.label).score for each in tuned.test.contenders]
        yield [
            f"{OPTIMISERS[optimiser]}, {WEIGHTS[scale]}",
            ", ".join(f"{name} = {value:g}" for name, value in tuned.best.items()),
            *("diverged" if each is None else f"{each:.3f}" for each in (scores[0], scores[-1])),
            "yes" if tuned.confirmed else "no",
        ]


def transformer(size: Size) -> Rows:
    settings = GptSettings(steps=size.transformer_steps)
    race = scratchgen.compare(
        ACTIVATIONS, settings=settings, seeds=max(2, size.seeds // 2), first_seed=FIRST_SEED
    )
    yield ["", "Loss", "Against `remoid`", "Rate", "Blocks a value, forward + backward"]
    for each in race.standings:
        name, gap = each.contender.label, race.between(each.contender.label, "remoid")
        yield [
            f"`{name}`",
            f"{each.score:.4f}",
            f"{gap.mean:+.4f} ± {gap.margin:.4f}{against_remoid(race, name)}" if gap else "",
            f"{each.learning_rate:g}",
            f"{each.contender.forward_blocks:.1f} + {each.contender.backward_blocks:.1f}",
        ]


def markdown(rows: Rows) -> str:
    headings, *rest = (f"| {' | '.join(row)} |\n" for row in rows)
    return headings + "|---" * (headings.count("|") - 1) + "|\n" + "".join(rest)


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # not every console has the arrows
    is_quick, began = "--quick" in sys.argv, time.monotonic()
    page = PAGE.read_text("utf-8")
    for name, rows in tables(QUICK if is_quick else Size()):
        print(table := markdown(rows), flush=True)
        page = re.sub(rf"(<!-- {name} -->\n\n)(\|.*\n)*", rf"\g<1>{table}", page)
    if not is_quick:
        PAGE.write_text(page, "utf-8", newline="\n")
    print(f"That took {time.monotonic() - began:.0f} s.", file=sys.stderr)


if __name__ == "__main__":
    main()

"""The transformer in the official VM: its feed-forward layer beside cattorch's, and training."""

import importlib.metadata
import random
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import click

import scratchgen
from benchmarks.measure import Target, print_table, ratio, report
from benchmarks.released import COMMIT, released_command
from scratchgen.networks.gpt.project import DEFAULTS, transformer
from scratchgen.networks.gpt.settings import GptSettings
from scratchgen.networks.gpt.training_text import load_text
from tests.judges.install import cached
from tests.judges.official import OfficialVM
from tests.judges.player import Job, Player, Project

SHAPES = ((16, 1), (16, 7), (32, 1), (32, 8), (48, 11))  # width and positions
EPSILON = 1e-5
LAYER = "layer 1 feed-forward"

Matrix = list[list[float]]


@dataclass(frozen=True)
class Layer:
    """Normalise, widen four times, ReLU (cattorch has no REMOID), narrow, and add the input."""

    inputs: Matrix
    widening: Matrix
    narrowing: Matrix  # a row for each hidden neuron, as in `widening`

    @classmethod
    def random(cls, width: int, positions: int) -> "Layer":
        draw = random.Random(width)
        sizes = (positions, 4 * width, 4 * width)
        return cls(*([[draw.gauss(0, 0.3) for _ in range(width)] for _ in range(n)] for n in sizes))

    def in_ours(self, player: Player) -> Project:
        settings = GptSettings(width=len(self.inputs[0]))
        made = transformer(scratchgen.activation("relu"), load_text(), settings)
        project = player.load(made.archive.to_bytes())
        project.call("start afresh")
        project.set_list("tokens", [1] * len(self.inputs))
        for name, rows in (
            ("attention output", self.inputs),
            ("feed-forward widening weights", self.widening),
            ("feed-forward narrowing weights", zip(*self.narrowing, strict=True)),
        ):
            project.set_list(name, [x for row in rows for x in row])
        return project

    def in_cattorch(self, player: Player, unrolling: str) -> Project:
        def export(folder: Path) -> None:
            import cattorch
            import torch
            from torch import nn

            width = len(self.inputs[0])

            class FeedForward(nn.Module):
                def __init__(self) -> None:
                    super().__init__()
                    self.norm = nn.RMSNorm(width, EPSILON, elementwise_affine=False)
                    self.widen = nn.Linear(width, 4 * width, bias=False)
                    self.narrow = nn.Linear(4 * width, width, bias=False)

                def forward(self, x: torch.Tensor) -> torch.Tensor:
                    return x + self.narrow(torch.relu(self.widen(self.norm(x))))

            model = FeedForward().eval()
            model.widen.weight.data = torch.tensor(self.widening)
            model.narrow.weight.data = torch.tensor(self.narrowing).T.contiguous()
            codegen = cattorch.CodegenConfig(unrolling=unrolling)
            example = torch.tensor([self.inputs])
            cattorch.transpile(model, example, folder / "model.sprite3", codegen=codegen)

        key = (repr(self), unrolling, importlib.metadata.version("cattorch"))
        project = player.load(cached("feed-forward", key, export) / "model.sprite3")
        project.set_list("input", [x for row in self.inputs for x in row])
        return project


def feed_forward(player: Player, width: int, positions: int, rounds: int) -> tuple[float, float]:
    """Our speed as a multiple of that of cattorch's faster setting, and our seconds."""
    layer = Layer.random(width, positions)
    with (
        layer.in_ours(player) as ours,
        layer.in_cattorch(player, "auto") as usual,
        layer.in_cattorch(player, "speed") as unrolled,
    ):
        jobs = [Job(ours, LAYER), *(Job(each, "cattorch forward") for each in (usual, unrolled))]
        our_times, *their_times = player.time(jobs, rounds=rounds, sample_seconds=0.03)
        outputs = ours.get_list("feed-forward output")
        for rival in (usual, unrolled):
            pairs = zip(outputs, rival.get_list("output"), strict=True)
            if max(abs(x - float(y)) for x, y in pairs) > 1e-4:  # its weights are single precision
                raise click.ClickException(f"The layers of width {width} compute different things")
    return min(ratio(times, our_times) for times in their_times), median(our_times)


def training(player: Player, rounds: int) -> Sequence[str | float]:
    """Steps a second with the defaults, the seconds that each part of a whole run takes, and the
    speed of a step as a multiple of the last release's."""

    def in_release(folder: Path) -> None:
        subprocess.check_output([*released_command(), "gpt", "gpt.sb3"], cwd=folder)

    made = transformer(scratchgen.activation("remoid"), load_text())
    with (
        player.load(made.archive.to_bytes()) as project,
        player.load(cached("released-gpt", COMMIT, in_release) / "gpt.sb3") as released,
    ):
        for each in (project, released):
            each.call("start afresh")
        jobs = [Job(each, "train on one line") for each in (project, released)]
        steps, released_steps = player.time(jobs, rounds=rounds, sample_seconds=1)
        # Scoring takes the same time for each line, so a tenth of them is enough to time.
        project.set_list("held-out lines", made.text.held_out[::10])
        [scoring] = player.time([Job(project, "score the held-out lines")], rounds=3)
    share = len(made.text.held_out[::10]) / len(made.text.held_out)
    step = median(steps)
    return 1 / step, DEFAULTS.steps * step, median(scoring) / share, ratio(released_steps, steps)


@click.command(help=__doc__)
@click.option("--rounds", type=click.IntRange(1), default=15, show_default=True)
def main(rounds: int) -> None:
    with OfficialVM() as player:
        layers = {
            f"{width}-{4 * width}-{width}, {positions} position(s)": feed_forward(
                player, width, positions, rounds
            )
            for width, positions in SHAPES
        }
        whole = training(player, rounds)
    print_table(
        "The feed-forward layer's forward pass",
        ("", "times cattorch's speed", "our ms"),
        [(shape, speed_up, seconds * 1000) for shape, (speed_up, seconds) in layers.items()],
    )
    header = "steps a second", "s to train", "s to score", "times 0.1.0's speed"
    print_table("A default run", header, [whole])
    shape, (lowest, _) = min(layers.items(), key=lambda entry: entry[1])
    sys.exit(report([Target(f"cattorch's feed-forward layer, lowest ({shape})", lowest, 2)]))


if __name__ == "__main__":
    main()

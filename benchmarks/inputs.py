"""Seeded inputs for `commands`, at the usual size times a scale: `python -m benchmarks.inputs`."""

import random
import sys
from pathlib import Path
from string import ascii_lowercase

import scratchgen
from tests.formula.random_formulas import random_formula
from tests.projects.hand_network import hand_network


def write_inputs(folder: Path, scale: int) -> None:
    formulas = (f"idea{n}(x) = {random_formula(500 + n)[0]}\n" for n in range(scale))
    (folder / "ideas.act").write_text("".join(formulas), "utf-8")
    scratchgen.build(folder / "built.sb3", folder / "ideas.act")
    wide = hand_network(inputs=784, hidden=32 * scale, outputs=10, samples=10, epochs=1)
    (folder / "network.sb3").write_bytes(wide.to_bytes())
    long = hand_network(inputs=784, hidden=8, outputs=10, samples=100, epochs=scale)
    (folder / "training.sb3").write_bytes(long.to_bytes())
    draw = random.Random(scale)
    words = (draw.choices(ascii_lowercase, k=draw.randint(3, 12)) for _ in range(5000 * scale))
    (folder / "words.txt").write_text("\n".join(map("".join, words)), "utf-8")


if __name__ == "__main__":
    write_inputs(Path(sys.argv[1]), int(sys.argv[2]))

"""A dense layer, as the catalogue offers it. The language has no matrices to write it in."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from scratchgen.formula.exact import Real, dot
from scratchgen.formula.named_function import labelled
from scratchgen.formula.vectors.function import INPUT, LIST_LIMIT, Stored, whole_count
from scratchgen.formula.vectors.weights_file import read_weights
from scratchgen.support.errors import InputError
from scratchgen.support.phrases import counted

HEAD, BODY = "dense(inputs = N, outputs = M)", "weights * v + bias"
ABOUT = "A layer of neurons: each output is its own weighted sum of all the inputs, plus its bias."
WEIGHTS, BIAS = (Stored(name, 0.0, is_vector=True, is_learnt=True) for name in ("weights", "bias"))


@dataclass(frozen=True)
class DenseLayer:
    """`weights` has a row of `inputs` numbers for each output, as PyTorch's `Linear` has."""

    inputs: int
    outputs: int
    seed: int = 0  # of the random weights
    name: str = "dense"
    span: tuple[float, float] | None = None
    weights: tuple[float, ...] | None = field(default=None, repr=False)  # if they are not random
    bias: tuple[float, ...] | None = field(default=None, repr=False)

    stored = (WEIGHTS, BIAS)
    learnt = (WEIGHTS.name, BIAS.name)
    gives_number = False
    about = ABOUT

    def __post_init__(self) -> None:
        if (count := self.inputs * self.outputs) > LIST_LIMIT:
            raise InputError(
                f"{self.label} has {count:,} weights, and a Scratch list holds {LIST_LIMIT:,}."
            )

    @property
    def size(self) -> int:
        return self.inputs

    multiple = size

    @property
    def settings_text(self) -> str:
        return f"inputs={self.inputs}, outputs={self.outputs}" + f", seed={self.seed}" * bool(
            self.seed
        )

    @property
    def label(self) -> str:
        return labelled(self.name, self.settings_text)

    @property
    def formula(self) -> str:
        return f"dense(inputs = {self.inputs}, outputs = {self.outputs}) = {BODY}"

    @property
    def credits(self) -> list[str]:
        return []

    def count(self, stored: Stored, length: int) -> int:
        return self.outputs * (self.inputs if stored is WEIGHTS else 1)

    def true_results(self, values: Mapping[str, Sequence[Real]], near: object = None) -> list[Real]:
        def rows(name: str) -> list[Sequence[Real]]:
            items = values[name]
            return [items[at : at + self.inputs] for at in range(0, len(items), self.inputs)]

        neurons = list(zip(rows(WEIGHTS.name), values[BIAS.name], strict=True))
        return [dot(row, sample) + bias for sample in rows(INPUT.name) for row, bias in neurons]

    def with_weights(self, path: Path) -> DenseLayer:
        """From a CSV file with a row for each output, which may end in that output's bias."""
        rows = read_weights(path, self.outputs, self.inputs)
        if len(rows) != self.outputs or len(rows[0]) - self.inputs not in (0, 1):
            is_turned = len(rows[0]) == self.outputs and len(rows) - self.inputs in (0, 1)
            raise InputError(
                f"{path} has {counted(len(rows), 'row')} of {counted(len(rows[0]), 'number')}. "
                f"{self.label} needs {counted(self.outputs, 'row')}, one for each output, of "
                f"{counted(self.inputs, 'weight')} and perhaps a bias after them."
                + " Swap its rows and columns (transpose it)."
                * is_turned
            )
        weights = tuple(each for row in rows for each in row[: self.inputs])
        bias = tuple(row[-1] if len(row) > self.inputs else 0.0 for row in rows)
        return replace(self, weights=weights, bias=bias)


def dense_layer(settings: Mapping[str, float]) -> DenseLayer:
    if not {"inputs", "outputs"} <= settings.keys():
        raise InputError('dense needs its sizes, as in -a "dense(inputs=4, outputs=3)".')
    if (seed := settings.get("seed", 0)) != int(seed):
        raise InputError("The seed of dense must be a whole number.")
    inputs, outputs = (whole_count(name, settings[name]) for name in ("inputs", "outputs"))
    return DenseLayer(inputs, outputs, int(seed))

"""What our list blocks are measured against: cattorch's, and the loop that people build."""

import importlib.metadata
from pathlib import Path

from scratchgen.scratch import builder
from scratchgen.scratch.tree import List, Script, Variable
from tests.judges.install import cached

# The activations that cattorch exports, as modules of torch.nn with their arguments.
CATTORCH_MODULES: dict[str, tuple[str, dict[str, str]]] = {
    "relu": ("ReLU", {}),
    "leaky_relu": ("LeakyReLU", {}),
    "sigmoid": ("Sigmoid", {}),
    "tanh": ("Tanh", {}),
    "gelu_tanh": ("GELU", {"approximate": "tanh"}),
    "silu": ("SiLU", {}),
    "elu": ("ELU", {}),
    "tanhshrink": ("Tanhshrink", {}),
}
CATTORCH_LAYERS = {"softmax": "Softmax", "layernorm": "LayerNorm", "rmsnorm": "RMSNorm"}
HAND_LOOP = "forward by hand"


def cattorch_sprite(name: str, length: int) -> Path:
    """A sprite whose `cattorch forward` maps the list `input`, of this length, to `output`.

    The default settings are cattorch's fastest for the same function: `unrolling="speed"` gives
    the same blocks here, and `optimization="fast"` only swaps GELU for one that is off by 0.02.
    """
    module, arguments = CATTORCH_MODULES[name]

    def export(folder: Path) -> None:
        import cattorch
        import torch

        model = torch.nn.Sequential(getattr(torch.nn, module)(**arguments))
        cattorch.transpile(model.eval(), torch.zeros(1, length), folder / "model.sprite3")

    key = (module, arguments, length, importlib.metadata.version("cattorch"))
    return cached("cattorch", key, export) / "model.sprite3"


def cattorch_layer(name: str, rows: int, length: int, learnt: list[list[float]]) -> Path:
    """As `cattorch_sprite`, for rows of this length, with this gain and bias."""

    def export(folder: Path) -> None:
        import cattorch
        import torch

        module = getattr(torch.nn, CATTORCH_LAYERS[name])
        model = torch.nn.Sequential(module(length, eps=1e-5) if learnt else module(-1))
        for parameter, items in zip(model.parameters(), learnt, strict=True):
            parameter.data = torch.tensor(items)
        cattorch.transpile(model.eval(), torch.zeros(rows, length), folder / "model.sprite3")

    key = (name, rows, length, learnt, importlib.metadata.version("cattorch"))
    return cached("cattorch", key, export) / "model.sprite3"


def hand_loop(name: str) -> Script:
    """`NAME forward` as people build it: one call of `NAME (x)` for each item."""
    inputs, outputs, index = List(f"{name} input"), List(f"{name} output"), Variable("i")
    return builder.define(
        builder.signature(HAND_LOOP),
        outputs.clear(),
        index.set(0),
        builder.repeat(
            inputs.length(),
            index.change(1),
            builder.signature(f"{name} %s", "x")(inputs.item(index)),
            outputs.add(Variable(f"{name} result")),
        ),
    )

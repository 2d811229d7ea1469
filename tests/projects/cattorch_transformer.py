"""A small transformer as cattorch exports it: a large project that another program wrote."""

import importlib.metadata
import json
from pathlib import Path

from tests.judges.install import cached

TOKENS = [3, 1, 4, 1, 5, 9, 2, 6]


def cattorch_transformer() -> tuple[Path, list[float]]:
    """The sprite, and PyTorch's output for `TOKENS`."""
    key = (Path(__file__).read_bytes(), importlib.metadata.version("cattorch"))
    folder = cached("transformer", key, _export)
    return folder / "model.sprite3", json.loads((folder / "output.json").read_text())


def _export(folder: Path) -> None:
    import cattorch
    import torch
    from torch import nn

    width, heads, length = 32, 4, len(TOKENS)

    class Transformer(nn.Module):
        def __init__(self):
            super().__init__()
            self.embed = nn.Embedding(27, width)
            self.positions = nn.Parameter(torch.randn(1, length, width))
            self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
            self.maps = nn.ModuleList(nn.Linear(width, width) for _ in range(4))
            self.feed = nn.Sequential(
                nn.Linear(width, 4 * width), nn.GELU("tanh"), nn.Linear(4 * width, width)
            )
            self.head = nn.Linear(width, 27)
            self.register_buffer("future", torch.ones(length, length).triu(1).bool())

        def forward(self, tokens):
            x = self.embed(tokens) + self.positions
            normal = self.norms[0](x)
            q, k, v = (
                self.maps[n](normal).view(1, length, heads, -1).transpose(1, 2) for n in range(3)
            )
            scores = (q @ k.transpose(-2, -1)) * (width // heads) ** -0.5
            mixed = scores.masked_fill(self.future, float("-inf")).softmax(-1) @ v
            x = x + self.maps[3](mixed.transpose(1, 2).reshape(1, length, width))
            return self.head(x + self.feed(self.norms[1](x)))

    torch.manual_seed(0)
    model, tokens = Transformer().eval(), torch.tensor([TOKENS])
    cattorch.transpile(model, tokens, folder / "model.sprite3")
    (folder / "output.json").write_text(json.dumps(model(tokens).flatten().tolist()))

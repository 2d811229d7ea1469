"""The same transformer in PyTorch, written from its description and with autograd's gradients."""

from tests.judges.availability import require
from tests.networks.table import read_rows

torch = require("torch")
F = torch.nn.functional


def remoid(x):
    digits = torch.log10(x.detach().clamp(min=1)).floor() + 1
    return torch.where(x < 0, 0.01 * x, x - x / (digits + 0.9 * x))


ACTIVATIONS = {"remoid": remoid, "gelu": F.gelu, "silu": F.silu, "identity": lambda x: x}


class Reference:
    """It starts from the weights that the blocks hold now."""

    def __init__(self, sprite, made, settings):
        self.settings, self.activation = settings, ACTIVATIONS[made.activation.name]
        self.alphabet = [None, *made.text.letters]
        width = settings.width
        self.rows = {
            "token embeddings": len(self.alphabet),
            "position embeddings": made.text.longest + 1,
            "letter scores weights": len(self.alphabet),
        }
        for layer in range(1, settings.layers + 1):
            for name, times in ("query key value", 3), ("mix", 1), ("hidden", 4), ("activated", 4):
                self.rows[f"layer {layer} {name} weights"] = times * width
        self.weights = {name: each.requires_grad_() for name, each in self.read(sprite).items()}

    def read(self, sprite, further=0):
        return {
            name: torch.tensor(
                read_rows(sprite, name, rows, self.settings.width, further), dtype=torch.float64
            )
            for name, rows in self.rows.items()
        }

    def loss(self, line):
        w, width = self.weights, self.settings.width
        tokens = torch.tensor([0, *map(self.alphabet.index, line), 0])
        length = len(line) + 1

        def normal(x):
            return F.rms_norm(x, [width], eps=1e-5)

        x = normal(w["token embeddings"][tokens[:-1]] + w["position embeddings"][:length])
        for layer in (f"layer {n + 1}" for n in range(self.settings.layers)):
            made = normal(x) @ w[f"{layer} query key value weights"].T
            q, k, v = made.view(length, 3, self.settings.heads, -1).permute(1, 2, 0, 3)
            mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
            x = x + mixed.transpose(0, 1).reshape(length, width) @ w[f"{layer} mix weights"]
            hidden = self.activation(normal(x) @ w[f"{layer} hidden weights"].T)
            x = x + hidden @ w[f"{layer} activated weights"]
        return F.cross_entropy(x @ w["letter scores weights"].T, tokens[1:])

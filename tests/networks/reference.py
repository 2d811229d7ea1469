"""The same transformer in PyTorch, written from its description and with autograd's gradients."""

from tests.judges.availability import require

torch = require("torch")
F = torch.nn.functional


def numbers(items):
    return torch.tensor([float(x) for x in items], dtype=torch.float64)


def swiglu(x):
    first, second = x.chunk(2, -1)
    return first * F.silu(second)


def remoid(x, k=0.9):
    digits = torch.log10(x.detach().clamp(min=1)).floor() + 1
    return torch.where(x < 0, 0.01 * x, x - x / (digits + k * x))


ACTIVATIONS = {"remoid": remoid, "gelu": F.gelu, "swiglu": swiglu, "identity": lambda x: x}
LISTS = [
    "token embeddings",
    "position embeddings",
    *(
        f"{half} {way} weights"
        for half in ("attention", "feed-forward")
        for way in ("widening", "narrowing")
    ),
    "letter scores weights",
]


class Reference:
    """It starts from the weights that the blocks hold now."""

    def __init__(self, sprite, made, settings):
        self.settings, self.activation = settings, ACTIVATIONS[made.activation.name]
        self.alphabet = [None, *made.text.letters]
        self.learnt = [f"{made.activation.name} {name}" for name in made.activation.learnt]
        self.weights = {name: each.requires_grad_() for name, each in self.read(sprite).items()}

    def read(self, sprite, ending=""):
        lists = {name: numbers(sprite.get_list(name + ending)) for name in LISTS}
        return lists | {name: numbers([sprite.get(name + ending)]) for name in self.learnt}

    def loss(self, line):
        w, width, layers = self.weights, self.settings.width, self.settings.layers
        tokens = torch.tensor([0, *map(self.alphabet.index, line), 0])
        length = len(line) + 1

        def normal(x):
            return F.rms_norm(x, [width], eps=1e-5)

        def dense(x, name, layer):
            return F.linear(x, w[f"{name} weights"].view(layers, -1, x.shape[1])[layer])

        embedded = w["token embeddings"].view(-1, width)[tokens[:-1]]
        x = normal(embedded + w["position embeddings"].view(-1, width)[:length])
        for layer in reversed(range(layers)):  # the lists hold the last layer's weights first
            made = dense(normal(x), "attention widening", layer)
            q, k, v = made.view(length, 3, self.settings.heads, -1).permute(1, 2, 0, 3)
            mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(0, 1)
            x = x + dense(mixed.reshape(length, width), "attention narrowing", layer)
            hidden = dense(normal(x), "feed-forward widening", layer)
            hidden = self.activation(hidden, *(w[name] for name in self.learnt))
            x = x + dense(hidden, "feed-forward narrowing", layer)
        return F.cross_entropy(F.linear(x, w["letter scores weights"].view(-1, width)), tokens[1:])

"""Each function as PyTorch has it, and the comparison of blocks with that."""

from tests.judges.availability import require

REMOID = "my_remoid(x, learn k = 0.9) = 0.01x if x < 0 else x - x / (digits(x) + k*x)"


def references():
    """By spec: the function of rows and parameters. They share nothing with the catalogue."""
    torch = require("torch")
    F = torch.nn.functional

    def gated(gate):
        return lambda v: v.chunk(2, -1)[0] * gate(v.chunk(2, -1)[1])

    def remoid(x, k):
        digits = x.detach().floor().apply_(lambda whole: len(str(int(whole))))
        return torch.where(x < 0, 0.01 * x, x - x / (digits + k * x.abs()))

    return {
        "softmax": lambda v: F.softmax(v, -1),
        "log_softmax": lambda v: F.log_softmax(v, -1),
        "softmin": lambda v: F.softmin(v, -1),
        "layernorm": lambda v, gain, bias: F.layer_norm(v, gain.shape, gain, bias),
        "rmsnorm": lambda v, gain: F.rms_norm(v, gain.shape, gain, 1e-5),
        "glu": lambda v: F.glu(v, -1),
        "swiglu": gated(F.silu),
        "geglu": gated(F.gelu),
        "cross_entropy": lambda v, target: F.cross_entropy(v, target.long().reshape(-1) - 1),
        "f(v[], learn t = 2) = e^(v/t) / sum(e^(v/t))": lambda v, t: F.softmax(v / t, -1),
        "f(v[]) = e^v / (1 + sum(e^v))": lambda v: F.softmax(F.pad(v, (0, 1)), -1)[:, :-1],
        "f(v[]) = sigmoid(v) / sum(sigmoid(v))": lambda v: F.softmax(F.logsigmoid(v), -1),
        "f(v[], target) = -ln(softmax(v)[target])": lambda v, target: F.cross_entropy(
            v, target.long().reshape(-1) - 1
        ),
        "f(v[], y[]) = -sum(y * ln(softmax(v)))": lambda v, y: F.cross_entropy(v, y.view_as(v)),
        "f(v[]) = v - max(v)": lambda v: v - v.amax(-1, keepdim=True),
        "f(v[], learn g[] = 1) = rmsnorm(glu(v), gain = g)": lambda v, g: F.rms_norm(
            F.glu(v, -1), g.shape, g, 1e-5
        ),
        REMOID: remoid,
    }


def drawn(function, length, chance, centre=0, spread=3):
    """An input, and a value for each parameter, as lists."""

    def value(stored):
        if stored.name == "target":
            return float(chance.randint(1, function.size or length))
        return chance.uniform(0.5, 1.5)

    items = [centre + chance.uniform(-spread, spread) for _ in range(length)]
    counts = {each: function.count(each, length) for each in function.stored}
    return items, {e.name: [value(e) for _ in range(count)] for e, count in counts.items()}


def expected(reference, function, items, parameters, chance):
    """The results, a gradient for them, and the gradients of the input and of what is learnt."""
    torch = require("torch")
    lists = {"input": items, **parameters}
    leaves = {k: torch.tensor(v, dtype=torch.float64, requires_grad=True) for k, v in lists.items()}
    rows, *others = leaves.values()
    results = reference(rows.reshape(-1, function.size or len(items)), *others).reshape(-1)
    gradient = [
        1.0 if function.gives_number else chance.uniform(-1, 1) for _ in range(len(results))
    ]
    results.backward(torch.tensor(gradient, dtype=torch.float64))
    slopes = {name: leaves[name].grad.tolist() for name in ("input", *function.learnt)}
    return results.tolist(), gradient, slopes

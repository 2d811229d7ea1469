import math
import re

import pytest

from scratchgen import InputError, activation, activations, vector_function
from scratchgen.formula.printer import formula_text, source_text

XS = (-2.5, -0.5, 0, 0.5, 1.5, 3)

# What each of the others means, in the plain language.
SAME = {
    "x * tanh(exp(x))": [
        "x * torch.tanh(torch.exp(x))",
        "lambda x: x * tanh(exp(x))",
        "telu = lambda z: z * z.exp().tanh()",
        "def telu(x): return x * np.tanh(np.exp(x))",
        "return x * math.tanh(math.e ** x)",
        r"f\left(x\right)=x\cdot\tanh\left(e^{x}\right)",
        r"$y = x \tanh e^x$",
        r"\[ \operatorname{TeLU}(x) = x\,\mathrm{tanh}(\mathrm{e}^{x}). \]",
        "x · tanh(eˣ)",
    ],
    "max(x, 0)": [
        "np.maximum(0, x)",
        "where(x > 0, x, 0)",
        "torch.where(x > 0, x, torch.zeros_like(x))",
        "torch.max(torch.tensor(0.), x)",
        "x.clamp(min=0)",
        "np.clip(x, 0, None)",
        "np.clip(x, a_min=0, a_max=np.inf)",
        "F.relu(x, inplace=True)",
        "nn.ReLU()",
        "torch.nn.functional.relu(x)",
        "(x + x.abs()) / 2",
        "x * (x > 0).float()",
        "if x>0 then x else 0",
        "If x > 0 Then x Else 0",
        "if (x > 0) then (x) else (0)",
        "IF(x>0, x, 0)",
        "if <(x) > [0]> then (x) else (0)",
        "if <not <(x) < (0)>> then\nset [y v] to (x)\nelse\nset [y v] to (0)\nend",
        "define ramp (x)\nif <(x) > (0)> then\n set [y] to (x :: custom)\nelse\n set [y] to [0]",
        r"\max\{0, x\}",
        r"\left\{x>0:x,0\right\}",
        "y = {x < 0: 0, x >= 0: x}",
        r"f(x) = \begin{cases} x & \text{if } x > 0 \\ 0 & \text{otherwise} \end{cases}",
        "f(x) = \\begin{cases}\n0, & x \\le 0, \\\\\nx, & x > 0. \\\\\n\\end{cases}",
    ],
    "clamp(x, 0, 1)": [
        "torch.clamp(x, max=1, min=0)",
        "np.where((x > 0) & (x < 1), x, np.heaviside(x, 0))",
        "np.where((x <= 0) | (x >= 1), x > 0, x)",
        "if x < 0 then 0 else if x < 1 then x else 1",
        "if <<(x) > (0)> and <(x) < (1)>> then (x) else (x > 0)",
        r"\{x<0:0,0\le x\le1:x,x>1:1\}",
        "def f(x):\n  if x < 0:\n    return 0\n  elif x < 1: return x\n  else:\n    return 1",
        "def f(x):\n  if x < 0: return 0\n  top = 1\n  return min(x, top)",
    ],
    "ln(1 + e^x)": [
        "np.log(1 + np.exp(x))",
        "lambda x: log(1 + exp(x))",
        "log1p(exp(x))",
        "np.logaddexp(0, x)",
        "math.log(1 + math.exp(x), 2) * math.log(2)",
        r"\ln\left(1+e^{x}\right)",
        r"\log_{10}(1+e^x) \ln 10",
        "[ln v] of ((1) + ([e ^ v] of (x)))",
    ],
    "x / (1 + e^-x)": [
        "x*σ(x)", r"x\sigma(x)", "x * scipy.special.expit(x)", r"\frac{x}{1+e^{-x}}",
        r"\frac{xe^{x}}{e^{x}+1}", "x / (1 + e⁻ˣ)", "x / (1 + e ^ of (0 - x))",
    ],
    "x^3": ["x³", "x * pow(x, 2)", "x.pow(3)", r"x^2\cdot x", r"x^{2}x", "x * np.square(x)"],
    "x * e^(-e^-x)": ["x*e^{-e^{-x}}"],
    "(x + sqrt(x^2 + 4)) / 2": [r"\frac{x+\sqrt{x^2+4}}{2}", r"\frac12(x+\sqrt{x^2+4})"],
    "x / 2": ["½x", r"\frac{1}{2}x", r"\dfrac x2", "√4 x / 4"],
    "x": [r"\sqrt[3]{x^3}"],
    "mod(x, 2)": ["x mod 2", "x % 2", "(x) mod (2)", r"x \bmod 2", r"\operatorname{mod}(x,2)"],
    "floor(x / 2)": ["x // 2", r"\left\lfloor \frac{x}{2} \right\rfloor", "floor of (x / 2)"],
    "|x|": ["abs of x", "([abs v] of (x))", r"\left|x\right|", "math.fabs(x)"],
    "digits(x)": ["length of (floor of (x))", "(length of ([floor v] of (x)))"],
    "log10(x^2 + 1)": ["[log v] of (((x) * (x)) + (1))"],
    "sin(x * pi / 180)": ["[sin v] of (x)"],
    "sin(2x)^2": [r"\sin^2 2x", r"\sin^{2}\left(2x\right)"],
    "x * pi": ["x * np.pi", r"\pi x"],
    "x if x > 0 else 0.2x": [
        "F.leaky_relu(x, negative_slope=0.2)",
        "nn.LeakyReLU(0.2)(x)",
        "lambda x, a=0.2: np.where(x > 0, x, a * x)",
        "def f(self, x: torch.Tensor, a: float = 0.2) -> torch.Tensor: return max(x, a * x)",
        r"f(x, \alpha_{1} = 0.2) = \max(x, \alpha_{1} x)",
    ],
    "x if x > 0 else 0.25x": ["nn.PReLU(1)", "nn.PReLU(8, 0.25)(x)", "nn.PReLU(8, init=1/4)"],
    "relu(x)": ["nn.ReLU(True)", "F.relu(x, False)", "x * (x > 0).astype(int)"],
    "trunc(x)": ["x.astype(int)", "x.to(torch.int64)", "np.array(x, dtype=np.int32)"],
    "x - 2 * np.round(x / 2)": ["math.remainder(x, 2)"],
    "e^x + e": ["def f(x):\n  e = np.exp(x)\n  return e + np.e"],
    "gelu_tanh(x)": ["F.gelu(x, approximate='tanh')", 'nn.GELU(approximate="tanh")'],
}  # fmt: skip


@pytest.mark.parametrize(("plain", "typed"), [(k, each) for k, v in SAME.items() for each in v])
def test_a_formula_means_the_same_however_it_is_written(plain, typed):
    expected, found = activation(plain), activation(typed)
    assert [found.f(x) for x in XS] == pytest.approx([expected.f(x) for x in XS], abs=1e-14)


@pytest.mark.parametrize(
    "name",
    ["sinh", "cosh", "asinh", "atanh", "asin", "acos", "erfc", "log", "log2", "log1p", "expm1",
     "exp2", "cbrt", "trunc", "fabs"],
)  # fmt: skip
def test_functions_of_the_math_module(name):
    found = activation(f"math.{name}(x)")
    assert found.f(0.3) == pytest.approx(getattr(math, name)(0.3))
    tree = found.definition.function.plain
    assert activation(formula_text(tree)).definition.function.plain is tree


def test_python_rounds_halves_to_even_and_scales_sinc():
    assert [activation("np.round(x)").f(x) for x in XS] == [round(x) for x in XS]
    assert activation("np.sinc(x)").f(0.5) == pytest.approx(2 / math.pi)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        (r"\log(x)", "different things"),
        ("sin of x", "degrees"),
        ("sqrt of x + 1", "how far"),
        ("{x < 0: 0, x > 0: x}", "leave some x out"),
        (r"x\{x>0\}", "each case"),
        (r"\tan^{-1}(x)", "inverse"),
        (r"\frac{x}", "two parts"),
        ("e^{x", "closing brace"),
        ("lambda x, exp=2: np.exp(x) ** exp", "another name"),
        ("Math.max(0, x)", "no prefix"),
        ("lambda x: np.exp(x - np.max(x))", r"v\[\]"),
        ("jax.nn.gelu(x)", "differs"),
        ("x * (x > 0).to(x, 1).sum()", "sum takes one vector"),
        ("def f(x):\n  if x > 0:\n    if x > 1: return 1\n  else: return 2\n  return 3", "A def"),
        ("def f(x):\n  if x > 0:\n    x = 2 * x\n  return x", "else"),
        ("def f(x):\n  return x\n  return 1", "does not fit"),
        ("def f(x):\n" + "  x = x * x\n" * 40 + "  return x", "too long"),
        ("set [a v] to (x)\nset [b v] to (2)", "one variable"),
    ],
)
def test_what_is_doubtful_is_refused(typed, words):
    with pytest.raises(InputError, match=words):
        activation(typed)


@pytest.mark.parametrize("space", [" ", "\t", "\xa0"])
def test_a_file_can_mix_them(tmp_path, space):
    text = (
        "import numpy as np\nfrom math import exp, log\n\ny = 2x+1\ny' = 2\n"
        '@torch.jit.script\ndef soft(x):\n    """Smooth; see #3.\n\nMore.\n    """\n'
        "    grown = exp(x)\n    return log(\n        1 + grown\n    )\n"
        "g\\left(x\\right)=\\frac{x}{4}\nh(x) = log(e^x)\n"
    )
    (tmp_path / "pasted.act").write_text(text.replace(" ", space), "utf-8")
    found = {each.name: each.f(2) for each in activations(tmp_path / "pasted.act")}
    assert found == pytest.approx({"y": 5, "soft": math.log1p(math.exp(2)), "g": 0.5, "h": 2})


@pytest.mark.parametrize("call", ["np.tanh(x)", "x.tanh()", "(1 * x).tanh()", "nn.Tanh()(x)"])
def test_a_library_function_is_not_the_users_of_that_name(call):
    found = activations(f"tanh(x) = 7x; f(x) = {call} + tanh(x) + self.tanh(x)")[-1]
    again = activations(source_text(found.definition))[-1]
    assert found.f(1) == again.f(1) == pytest.approx(math.tanh(1) + 14)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("v - np.max(v, 0)", "v - max(v)"),
        ("v - v.mean(dim=-1, keepdim=True)", "v - mean(v)"),
        ("np.maximum(v, 0) * np.sum(v, axis=0)", "max(v, 0) * sum(v)"),
        ("F.softmax(v, dim=-1) + v.softmax(0)", "softmax(v) + softmax(v)"),
    ],
)
def test_a_vector_has_one_axis(typed, plain):
    found, expected = (vector_function(f"f(v[]) = {each}") for each in (typed, plain))
    assert found.definition.function.plain is expected.definition.function.plain


def test_numbers_made_of_a_vector():
    def value(typed):
        return vector_function(f"f(v[]) = {typed}").f([3, 4])

    found = map(value, ("len(v)", "v.norm()", "np.dot(v, v)", "torch.logsumexp(v, 0)"))
    assert list(found) == pytest.approx([2, 5, 25, math.log(math.exp(3) + math.exp(4))])
    with pytest.raises(InputError, match="one vector"):
        value("v.norm(1)")
    with pytest.raises(InputError) as refusal:
        value("v.var()")
    readings = re.search("Write (.*) for NumPy's, or (.*) for", str(refusal.value)).groups()
    assert [value(each) for each in readings] == [0.25, 0.5]


def test_a_file_can_be_one_bare_formula(tmp_path):
    (tmp_path / "one.act").write_text("# Mine\nx³\n", "utf-8")
    assert activation(tmp_path / "one.act").f(2) == 8


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("f(x, lambda = 2, of = 3, then = 4, end = 5) = lambda x + of + then + end", 18),
        ("f(x, then = 2) = x if then < 3 else 0", 3),
        ("pow(x) = x + 1; f(x) = pow(x)", 4),
        ("sinh(x) = 7x; f(x) = sinh(x)", 21),
        ("log(x) = 2x; f(x) = log(x)", 6),
        ("f(x) = 2 mod(x, 2)", 2),
        ("f(x) = [x + 1] * 2", 8),
    ],
)
def test_no_word_is_taken_from_the_user(source, value):
    assert activations(source)[-1].f(3) == value

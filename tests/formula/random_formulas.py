"""Seeded random formulas that are defined for every x, each beside its twin in SymPy."""

import random

import sympy

x = sympy.Symbol("x", real=True)

_UNARY = {
    "-({})": lambda u: -u,
    "|{}|": sympy.Abs,
    "({})^2": lambda u: u**2,
    "({})^3": lambda u: u**3,
    "sqrt(1 + ({})^2)": lambda u: sympy.sqrt(1 + u**2),
    "ln(1 + exp({}))": lambda u: sympy.log(1 + sympy.exp(u)),
    "log10(2 + |{}|)": lambda u: sympy.log(2 + sympy.Abs(u), 10),
    "exp(-({})^2)": lambda u: sympy.exp(-(u**2)),
    "2^(-|{}|)": lambda u: 2 ** -sympy.Abs(u),
    "(1 + |{}|)^0.3": lambda u: (1 + sympy.Abs(u)) ** sympy.Rational(3, 10),
    "atan({})": sympy.atan,
    "erf({})": sympy.erf,
    "tanh({})": sympy.tanh,
    "sigmoid({})": lambda u: 1 / (1 + sympy.exp(-u)),
    "exp({0}) / (1 + exp({0}))": lambda u: sympy.exp(u) / (1 + sympy.exp(u)),
    "relu({})": lambda u: sympy.Piecewise((u, u > 0), (0, True)),
    "elu({})": lambda u: sympy.Piecewise((u, u > 0), (sympy.exp(u) - 1, True)),
    "clamp({}, -1, 2)": lambda u: sympy.Piecewise((-1, u < -1), (2, u > 2), (u, True)),
    "sin(atan({}))": lambda u: sympy.sin(sympy.atan(u)),
    "cos(tanh({}))": lambda u: sympy.cos(sympy.tanh(u)),
}
_BINARY = {
    "({}) + ({})": lambda a, b: a + b,
    "({}) - 0.75({})": lambda a, b: a - sympy.Rational(3, 4) * b,
    "({}) * ({})": lambda a, b: a * b,
    "({}) / (1 + |{}|)": lambda a, b: a / (1 + sympy.Abs(b)),
    "max({}, {})": lambda a, b: sympy.Piecewise((a, a > b), (b, True)),
    "min({}, {})": lambda a, b: sympy.Piecewise((a, a < b), (b, True)),
    "({}) if x >= 0.5 else ({})": lambda a, b: sympy.Piecewise((a, x >= 0.5), (b, True)),
    "({}) if -2 < x < 1 else ({})": lambda a, b: sympy.Piecewise(
        (a, (x > -2) & (x < 1)), (b, True)
    ),
}


def random_formula(seed, depth=3):
    """The text of a formula, and a function that builds it in SymPy, which is slow."""
    return _grow(random.Random(seed), depth)


def _grow(chance, depth):
    if depth == 0:
        slope, shift = chance.choice([1, 1, -1, 2, 0.25]), chance.choice([0, 0, 1, -0.375])
        text = f"{slope}x + {shift}" if (slope, shift) != (1, 0) else "x"
        return text, lambda: sympy.Rational(slope) * x + sympy.Rational(shift)
    table = chance.choice([_UNARY, _BINARY])
    pattern = chance.choice(list(table))
    depths = [depth - 1] if table is _UNARY else [depth - 1, chance.randrange(depth)]
    texts, makers = zip(*(_grow(chance, each) for each in depths), strict=True)
    return pattern.format(*texts), lambda: table[pattern](*(make() for make in makers))

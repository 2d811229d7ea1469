"""Functions from elsewhere, written in the formula language. A user's own come first."""

# Names for what the language or the catalogue has already.
OTHER_NAMES = {
    "maximum": "max", "fmax": "max", "clamp_min": "max", "minimum": "min", "fmin": "min",
    "clamp_max": "min", "fabs": "abs", "absolute": "abs", "remainder": "mod", "signum": "sign",
    "σ": "sigmoid", "expit": "sigmoid", "log_expit": "logsigmoid", "log_10": "log10", "log_e": "ln",
    "power": "pow", "arcsin": "asin", "arccos": "acos", "arcsinh": "asinh", "arsinh": "asinh",
    "arccosh": "acosh", "arctanh": "atanh", "artanh": "atanh", "log_2": "log2", "int": "trunc",
    "multiply": "mul", "divide": "div", "subtract": "sub", "negative": "neg",
}  # fmt: skip
NORMAL_DISTRIBUTION = ("Phi", "Φ")  # the small letter is its density
OTHER_PARAMETERS = {"negative_slope": "slope", "weight": "slope"}
BOUNDS = {"min": 1, "a_min": 1, "max": 2, "a_max": 2}  # places among clamp's arguments
CASTS = ("tensor", "as_tensor", "array", "asarray", "float", "double", "astype", "to", "clone")
WHOLE_TYPES = ("int", "long", "short", "int8", "int16", "int32", "int64")
AXIS_OPTIONS = ("axis", "dim", "keepdim", "keepdims")  # a vector has only one

# The arguments are a, b and c.
WRITTEN_OUT = {
    "where": "b if a else c", "pow": "a^b", "square": "a^2", "rsqrt": "1 / sqrt(a)",
    "reciprocal": "1 / a", "neg": "-a", "add": "a + b", "sub": "a - b", "mul": "a * b",
    "div": "a / b", "hypot": "sqrt(a^2 + b^2)", "cbrt": "sign(a) * |a|^(1/3)",
    "nthroot": "sign(a) * |a|^(1/b) if mod(b, 2) == 1 else a^(1/b)",
    "log1p": "ln(1 + a)", "expm1": "e^a - 1", "log2": "ln(a) / ln(2)", "exp2": "2^a",
    "exp10": "10^a", "logaddexp": "max(a, b) + ln(1 + e^-|a - b|)", "logit": "ln(a / (1 - a))",
    "sinh": "(e^a - e^-a) / 2", "cosh": "(e^a + e^-a) / 2", "sech": "2 / (e^a + e^-a)",
    "asinh": "-ln(sqrt(a^2 + 1) - a) if a < 0 else ln(a + sqrt(a^2 + 1))",
    "acosh": "ln(a + sqrt(a^2 - 1))", "atanh": "ln((1 + a) / (1 - a)) / 2",
    "asin": "2 * atan(a / (1 + sqrt(1 - a^2)))", "acos": "pi/2 - asin(a)",
    "erfc": "1 - erf(a)", "ndtr": "(1 + erf(a / sqrt(2))) / 2",
    "heaviside": "0 if a < 0 else 1 if a > 0 else b", "copysign": "-|a| if b < 0 else |a|",
    "trunc": "ceil(a) if a < 0 else floor(a)", "fmod": "a - b * trunc(a / b)",
    "zeros_like": "0", "ones_like": "1", "full_like": "b",
    "logical_and": "a and b", "logical_or": "a or b", "logical_not": "not a",
    "gt": "a > b", "ge": "a >= b", "lt": "a < b", "le": "a <= b",
    "sind": "sin(a * pi / 180)", "cosd": "cos(a * pi / 180)", "tand": "tan(a * pi / 180)",
    "asind": "asin(a) * 180 / pi", "acosd": "acos(a) * 180 / pi", "atand": "atan(a) * 180 / pi",
}  # fmt: skip
# These give one number for a vector.
OF_VECTORS = {
    "len": "sum(1 + 0 * a)", "length": "sum(1 + 0 * a)", "norm": "sqrt(sum(a^2))",
    "logsumexp": "ln(sum(e^a))", "dot": "sum(a * b)",
}  # fmt: skip
SPREADS = {"var": "{}", "std": "sqrt({})"}
# What these names mean in Python, where halves round to even and sinc is scaled.
IN_PYTHON = {
    "log": "ln(a)",
    "round": "round(a) - (mod(a, 2) == 0.5)",
    "sinc": "sinc(pi * a)",
}


def argument_count(formula: str) -> int:
    words = "".join(char if char.isalnum() else " " for char in formula).split()
    return 3 if "c" in words else 2 if "b" in words else 1

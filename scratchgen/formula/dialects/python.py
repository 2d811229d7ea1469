"""Python, NumPy and PyTorch: `lambda`, `def`, modules' names and methods."""

import re
from collections.abc import Sequence

from lark import Token

from scratchgen.formula.dialects.tokens import (
    bracketed,
    closing,
    joined,
    kind,
    made,
    outermost,
    split,
    word,
)
from scratchgen.formula.scope import CATALOGUE, spelling
from scratchgen.formula.statements import Statement

_MODULES = {
    "np", "numpy", "math", "torch", "F", "nn", "functional", "scipy", "special", "self", CATALOGUE,
}  # fmt: skip
_OTHER_FRAMEWORKS = {"tf", "K", "keras", "backend", "jax", "jnp"}
_DIFFER_THERE = {"gelu", "leakyrelu", "hardsigmoid", "relu6", "threshold"}
_CODE = re.compile(
    r"\bdef\s+\w+\s*\(|\blambda\s+\w+[^:]*:|^\s*return\s|[^\W\d]\.[^\W\d]|\)\.[^\W\d]"
    r"|\b(where|pow|log1p|expm1|maximum|minimum|logaddexp)\s*\(.*\blog\s*\("
    r"|\blog\s*\(.*\b(where|pow|log1p|expm1|maximum|minimum|logaddexp)\s*\("
)


def is_code(statement: Statement) -> bool:
    """Whether `log`, `round` and `sinc` are Python's."""
    return statement.after_import or bool(_CODE.search(statement.text.replace(f"{CATALOGUE}.", "")))


def owner(statement: Statement, name: Token) -> str | None:
    """What stands before a name's dot: `np`, or nothing for `(…).exp()`. None for a user's name."""
    before = statement.text[: name.start_pos]
    found = re.search(r"\w*(?=\.\Z)", before[-20:])
    is_typed = statement.text.startswith(name, len(before))
    return found[0] if found and is_typed and not re.fullmatch(r"self|\d+", found[0]) else None


def is_function_name(text: str) -> bool:
    """`torch.relu`, as opposed to `relu.txt`."""
    *modules, name = text.split(".")
    return bool(modules) and name.isidentifier() and set(modules) <= _MODULES


def definition(statement: Statement, tokens: list[Token]) -> list[Token]:
    """A `def` or a `lambda` as `name(x) = formula`. Anything else stays as it is."""
    colon = next((index for index in outermost(tokens) if tokens[index] == ":"), 0)
    if colon and tokens[0] == "def" and word(tokens, 2) == "(":
        head = _head(tokens[1], tokens[3 : closing(tokens, 2)])
        return head + _body(statement, tokens[colon + 1 :])
    at = 2 * (word(tokens, 1) == "=")
    if colon and word(tokens, at) == "lambda":
        name = tokens[0] if at else made("f", tokens[0])[0]
        return _head(name, tokens[at + 1 : colon]) + tokens[colon + 1 :]
    if word(tokens, 0) == "return" and len(split(tokens, "=")) == 1:
        return tokens[1:]
    return tokens


def _head(name: Token, inside: list[Token]) -> list[Token]:
    parameters = []
    for parameter in split(inside, ","):
        if word(parameter, 1) == ":":  # an annotation
            parameter[1 : len(split(parameter, "=")[0])] = []
        if word(parameter, 0) not in ("self", "inplace", "*", "/"):
            parameters.append(parameter)
    return [name, *made("(", name), *joined(parameters), *made(") =", name)]


def _body(statement: Statement, tokens: list[Token]) -> list[Token]:
    """Assignments, `if`s and `return`s as one formula. Every branch must end in its `return`."""
    starts = [
        index
        for index in outermost(tokens)
        if index == 0
        or tokens[index - 1] == ":"
        or "\n" in statement.text[tokens[index - 1].end_pos : tokens[index].start_pos]
    ]
    formula: list[Token] = []
    in_branch = returned = False
    for start, end in zip(starts, [*starts[1:], len(tokens)], strict=False):
        first, *rest = tokens[start:end]
        formula += made("ELSE", first) * returned
        if first == "return":
            formula += bracketed(rest)
            in_branch = False
        elif first in ("if", "elif") and word(rest, len(rest) - 1) == ":" and not in_branch:
            formula += [*made("WHEN", first), *rest[:-1], *made("THEN", rest[-1])]
            in_branch = True
        elif word(rest, 0) == "=":
            formula += [first.update("LET"), *bracketed(rest[1:]), *made("THEN", first)]
        elif not (first == "else" and rest == [":"] and returned):
            message = "A def can hold assignments, and branches that each end in a return."
            raise statement.error(first.start_pos or 0, message)
        returned = first == "return"
    return formula


def formula(statement: Statement, tokens: Sequence[Token]) -> list[Token]:
    tokens, done, index = _without_modules(statement, tokens), [], 0
    code = is_code(statement)
    while index < len(tokens):
        token, after = tokens[index], word(tokens, index + 1)
        if token == "." and kind(tokens, index + 1) == "NAME" and word(tokens, index + 2) == "(":
            index += 1
            done.append(tokens[index].update("METHOD"))
        elif token == "&" or (code and (word(tokens, index - 1), token, after) == (")", "|", "(")):
            done += made("AND" if token == "&" else "OR", token)
        elif not (code and token == "," and after == ")"):
            done.append(token)
        index += 1
    return done


def _prelu_slope(settings: list[Token]) -> list[Token]:
    """The first setting of that layer is how many slopes it has. They all start as the second."""
    for position, setting in enumerate(split(settings, ",")):
        if word(setting, 0) == "init":
            return setting[2:]
        if position == 1 and word(setting, 1) != "=":
            return setting
    return []


def _without_modules(statement: Statement, typed: Sequence[Token]) -> list[Token]:
    tokens = list(typed)
    for index in reversed(range(len(tokens) - 2)):
        module = word(tokens, index)
        if word(tokens, index + 1) != "." or module not in _MODULES | _OTHER_FRAMEWORKS:
            continue
        name = tokens[index + 2]
        if module in _OTHER_FRAMEWORKS and spelling(name) in _DIFFER_THERE:
            message = f"{name} differs between libraries. Write it out, or leave out the prefix."
            raise statement.error(name.start_pos or 0, message)
        if module == "nn" and name[0].isupper() and word(tokens, index + 3) == "(":
            # A layer takes its settings first, and then perhaps its input.
            end = last = closing(tokens, index + 3)
            given = made("x", name)
            if word(tokens, end + 1) == "(":
                last = closing(tokens, end + 1)
                given = tokens[end + 2 : last]
            settings = tokens[index + 4 : end]
            if name == "PReLU":
                settings = _prelu_slope(settings)
            tokens[index + 4 : last] = joined([given, settings])
        del tokens[index : index + 2]
    return tokens

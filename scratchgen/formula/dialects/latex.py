"""LaTeX, Desmos and typeset maths: fractions, roots, braces, cases and raised letters."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import accumulate

from lark import Token

from scratchgen.formula.dialects.tokens import (
    bracketed,
    closing,
    joined,
    kind,
    made,
    operand_end,
    outermost,
    split,
    word,
)
from scratchgen.formula.nodes import DEPTH_LIMIT, TOO_DEEP
from scratchgen.formula.statements import Statement

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def is_latex(statement: Statement) -> bool:
    return bool(re.search(r"\\[A-Za-z{]|\^\{", statement.typed))


def formula(
    statement: Statement, typed: Sequence[Token], variables: Collection[str]
) -> list[Token]:
    if max(accumulate((each == "{") - (each == "}") for each in typed), default=0) > DEPTH_LIMIT:
        raise statement.error(0, TOO_DEEP)
    latex = is_latex(statement)
    tokens = [part for token in typed for part in _command_apart(statement, token)]
    if latex and word(tokens, len(tokens) - 1) in (".", ","):  # the sentence's own
        tokens.pop()
    # From the right, so that what a construct encloses is plain by the time it is reached.
    for index in reversed(range(len(tokens))):
        token = tokens[index]
        is_free = token.type == "NAME" and token.lower() not in variables
        is_command = is_free and _is_command(statement, token)
        if token in ("{", "⟦"):
            _braces(statement, tokens, index)
        elif token.type == "SUPERSCRIPT" and not re.fullmatch("⁻?[⁰¹²³⁴-⁹]+", token):
            tokens[index : index + 1] = made(f"^ ( {_pieces(token)} )", token)
        elif token.type == "FRACTION":
            tokens[index : index + 1] = made(f"( {_pieces(token)} )", token)
            _refuse_mixed_number(statement, tokens, index)
        elif is_command and token == "frac":
            _fraction(statement, tokens, index)
        elif is_command and token == "sqrt" and _has_degree(statement, token):
            end = closing(tokens, index + 1) + 1
            last = operand_end(tokens, end)
            inside = joined([tokens[end:last], tokens[index + 1 : end]])
            tokens[index:last] = [*made("nthroot", token), *bracketed(inside)]
        elif latex and is_free and len(token) > 1 and all(each in variables for each in token):
            tokens[index : index + 1] = [token.update(value=letter) for letter in token]
        elif token == "√" or (is_command and token.isascii()) or _is_operator(statement, token):
            _function(tokens, index, variables)
    return tokens


def _is_command(statement: Statement, token: Token) -> bool:
    return statement.typed.endswith("\\", 0, token.start_pos)


def _command_apart(statement: Statement, token: Token) -> list[Token]:
    r"""A digit ends a command: `\frac12`, `\sin2x`."""
    found = _is_command(statement, token) and re.fullmatch(r"([a-z]+)([0-9]+)(\w*)", token)
    return made(" ".join(found.groups()), token) if found else [token]


def _has_degree(statement: Statement, root: Token) -> bool:
    return statement.typed[root.end_pos :].lstrip().startswith("[")


def _is_operator(statement: Statement, name: Token) -> bool:
    return (
        name.type == "NAME"
        and name != "mod"
        and statement.typed.startswith("operatorname", name.start_pos)
    )


def _pieces(token: Token) -> str:
    text = unicodedata.normalize("NFKC", token).replace("−", "-").replace("⁄", "/")
    text = re.sub(r"x(?=\d)", "x^", text)
    return " ".join(re.findall(r"\d+|.", text))


def _braces(statement: Statement, tokens: list[Token], index: int) -> None:
    opening, end = tokens[index], closing(tokens, index)
    if word(tokens, end) != {"{": "}", "⟦": "⟧"}[opening]:
        missing = "A closing brace '}'" if opening == "{" else "\\end{cases}"
        raise statement.error(opening.start_pos or 0, f"{missing} is missing.")
    inside = tokens[index + 1 : end]
    if opening == "⟦":
        inside = joined([_case(row) for row in split(inside, "¶")])
    if len(split(inside, ":")) > 1:
        pieces = [each.update("COLON") if each == ":" else each for each in inside]
        inside = [*made("PIECES", opening), *pieces]
    elif any(inside[at].type == "COMPARE" for at in outermost(inside)):
        message = "Braces need a value for each case, as in {x > 0: x, 0}."
        raise statement.error(opening.start_pos or 0, message)
    tokens[index : end + 1] = [*made("(", opening), *inside, *made(")", tokens[end])]


def _case(row: list[Token]) -> list[Token]:
    """`value & if condition` in Desmos's order."""
    fillers = (",", ".", "if", "for", "when", "otherwise", "else")
    cells = [cell for cell in split(row, "&") if cell] or [[]]
    value, condition = cells[0], [each for cell in cells[1:] for each in cell]
    for cell in value, condition:
        while word(cell, 0) in fillers:
            del cell[0]
        while word(cell, len(cell) - 1) in fillers:
            del cell[-1]
    return [*condition, condition[-1].update("FOREIGN", ":"), *value] if condition else value


def _fraction(statement: Statement, tokens: list[Token], index: int) -> None:
    command, end, parts = tokens[index], index + 1, []
    for _ in range(2):
        if word(tokens, end).isalnum() and len(tokens[end]) > 1:  # \frac12
            first, rest = tokens[end][0], tokens[end][1:]
            tokens[end : end + 1] = made(f"{first} {rest}", tokens[end])
        start, end = end, closing(tokens, end) + 1
        parts.append(tokens[start:end])
    if not all(parts):
        message = "A fraction needs two parts, as in \\frac{x}{2}."
        raise statement.error(command.start_pos or 0, message)
    # The brackets round the whole mark it as meant, even where it is 1/1.
    top, bottom = (part[1:-1] if len(part) == 3 else part for part in parts)
    whole = [*made("(", command), *top, *made("/", command), *bottom, *made(")", parts[1][-1])]
    tokens[index:end] = whole
    _refuse_mixed_number(statement, tokens, index)


def _refuse_mixed_number(statement: Statement, tokens: list[Token], index: int) -> None:
    whole, top, slash, bottom, end = (word(tokens, index + n) for n in (-1, 1, 2, 3, 4))
    is_exponent = word(tokens, index - 2) == "^"
    if slash + end == "/)" and all(map(str.isdigit, (whole, top, bottom))) and not is_exponent:
        start = tokens[index - 1].start_pos or 0
        raise statement.mixed_number(start, tokens[index + 4].end_pos or 0, whole, top, bottom)


def _function(tokens: list[Token], index: int, variables: Collection[str]) -> None:
    r"""Give `\sin^2 x`, `\ln 2x` and `√x` their brackets."""
    start = index + 1
    if word(tokens, start) == "^":
        end = closing(tokens, start + 1) + 1
        if power := re.fullmatch(r"\(?(-?\d+)\)?", "".join(tokens[start + 1 : end])):
            tokens[start:end] = [tokens[start].update("SUPERSCRIPT", power[1].translate(_RAISED))]
            start += 1

    def is_factor(at: int) -> bool:
        return kind(tokens, at) == "NUMBER" or word(tokens, at).lower() in variables

    end = start
    while is_factor(end):
        end += 1
        if tokens[index] == "√":  # its bar would show how far it reaches
            break
        end += kind(tokens, end) == "SUPERSCRIPT"
        if word(tokens, end) == "^":
            end = closing(tokens, end + 1) + 1
    if end == start and (word(tokens, start) == "|" or kind(tokens, start) == "NAME"):
        end = operand_end(tokens, start)
    tokens[start:end] = bracketed(tokens[start:end])

"""From a statement's text to parse trees. The text is never executed."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark, ParseTree, Token, UnexpectedCharacters, UnexpectedToken

from scratchgen.formula.dialects import latex, python, scratch
from scratchgen.formula.dialects.tokens import ENDS_A_VALUE
from scratchgen.formula.statements import Statement
from scratchgen.support.errors import InputError

DECIMAL_COMMA = re.compile(r"(?<![\w.])([0-9]+),([0-9]+)(?!\.?[0-9])")

_ADVICE = {
    "?": " For a choice, write: a if condition else b.",
    ":": " For a choice, write: a if condition else b.",
    "!": " There are no factorials. For the opposite of a condition, write 'not'.",
    ".": " Functions need no prefix: write exp(x).",
}


@cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("grammar.lark").read_text("utf-8")
    return Lark(
        grammar, start=["start", "foreign"], parser="lalr", lexer="basic", propagate_positions=True
    )


def start(token: Token) -> int:
    return token.start_pos or 0


def tokenize(statement: Statement) -> list[Token]:
    """The tokens, with a `def`, a `lambda` or a script in the shape of a definition."""
    try:  # `Lark.lex` would build a new lexer each time
        lexer: Any = _parser().parse_interactive(statement.text, "start").lexer_thread
        tokens = list(lexer.lex(None))
    except UnexpectedCharacters as error:
        raise _cannot_hold(statement, error.pos_in_stream or 0) from None
    return scratch.definition(statement, python.definition(statement, tokens))


def _cannot_hold(statement: Statement, position: int) -> InputError:
    char = statement.text[position]
    return statement.error(position, f"A formula cannot hold {char!r}.{_ADVICE.get(char, '')}")


def equals_sign(tokens: Sequence[Token]) -> int | None:
    """Where the `=` is that follows a head such as `f(x, k = 1)`, if there is such a head."""
    depth = 0
    for index, token in enumerate(tokens):
        if depth == 0 and token == "=":
            return index
        if depth == 0 and index and token.type not in ("LPAR", "PRIMES"):
            return None
        depth += (token.type == "LPAR") - (token.type == "RPAR")
    return None


def parse(statement: Statement, tokens: Sequence[Token], variables: Collection[str]) -> ParseTree:
    """Parse one formula. Before a bracket, a variable multiplies and any other name is called."""
    tokens = latex.formula(statement, tokens, variables)
    tokens = scratch.formula(statement, python.formula(statement, tokens), variables)
    parser = _parser().parse_interactive("", "start")
    try:
        for token in _retagged(tokens, variables):
            parser.feed_token(token)
        tree: ParseTree = parser.feed_eof()  # type: ignore[no-untyped-call]
    except UnexpectedToken as error:
        raise _unexpected(statement, tokens, error) from None
    return tree


def decimal_comma(statement: Statement, comma: re.Match[str], *, two: bool = False) -> InputError:
    """`two` says that there is room for two values where the comma stands."""
    whole, fraction = comma.groups()
    readings = [f"{whole}.{fraction}"]
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", comma[0]):
        readings.append(whole + fraction)
    if two:
        readings.append(f"{whole}, {fraction}")
    problem = "can be read two ways" if readings[1:] else "has a comma, and those are read two ways"
    return statement.error(comma.end(1), f"'{comma[0]}' {problem}. Write {' or '.join(readings)}.")


def _retagged(tokens: Sequence[Token], variables: Collection[str]) -> list[Token]:
    retagged: list[Token] = []
    open_bars = [0]  # at each depth of brackets
    for index, token in enumerate(tokens):
        kind = token.type
        if kind == "LPAR":
            open_bars.append(0)
        elif kind == "RPAR" and len(open_bars) > 1:
            open_bars.pop()
        elif kind == "BAR":
            closes = open_bars[-1] and retagged[-1].type in ENDS_A_VALUE
            open_bars[-1] += -1 if closes else 1
            kind = "BAR" if closes else "OPENING_BAR"
        elif kind == "NAME" and token.lower() not in variables:
            ahead = (later.type for later in tokens[index + 1 : index + 4])
            if next((k for k in ahead if k not in ("PRIMES", "SUPERSCRIPT")), None) == "LPAR":
                kind = "FUNCTION"
        retagged.append(token.update(type=kind))
    return retagged


def _unexpected(
    statement: Statement, tokens: Sequence[Token], error: UnexpectedToken
) -> InputError:
    token = error.token
    if token.type != "$END":
        for comma in DECIMAL_COMMA.finditer(statement.text):
            if comma.end(1) == start(token):
                return decimal_comma(statement, comma)
        if token.type == "FOREIGN":
            return _cannot_hold(statement, start(token))
        if token.type == "PRIMES" and statement.text.count("'") > 1:
            return statement.error(start(token), "A formula cannot hold text in quotes.")
        advice = " Write a choice as: a if condition else b." if token in ("if", "else") else ""
        typed = statement.typed[token.start_pos : token.end_pos]
        return statement.error(start(token), f"'{typed}' does not fit here.{advice}")
    end = (tokens[-1].end_pos or 0) if tokens else len(statement.text.rstrip())
    kinds = [token.type for token in tokens]
    if kinds.count("LPAR") > kinds.count("RPAR"):
        return statement.error(end, "A closing bracket ')' is missing.")
    if kinds.count("BAR") % 2:
        return statement.error(end, "A closing bar '|' is missing.")
    if kinds.count("IF") + kinds.count("WHEN") > kinds.count("ELSE"):
        return statement.error(end, "Every 'if' needs an 'else': a if condition else b.")
    return statement.error(end, "The formula stops too early.")

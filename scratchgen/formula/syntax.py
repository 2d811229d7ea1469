"""From a statement's text to parse trees. The text is never executed."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark, ParseTree, Token, UnexpectedCharacters, UnexpectedToken

from scratchgen.formula.statements import Statement
from scratchgen.support.errors import InputError

DECIMAL_COMMA = re.compile(r"(?<![\w.])([0-9]+),([0-9]+)(?!\.?[0-9])")

_ENDS_A_VALUE = {"NUMBER", "NAME", "RPAR", "BAR", "SUPERSCRIPT"}
_ADVICE = {
    "%": " For a remainder, write mod(a, b).",
    "?": " For a choice, write: a if condition else b.",
    ":": " For a choice, write: a if condition else b.",
    "&": " Write 'and'.",
    ".": " Functions need no prefix: write exp(x), not math.exp(x).",
}


@cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("grammar.lark").read_text("utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", propagate_positions=True)


def start(token: Token) -> int:
    return token.start_pos or 0


def tokenize(statement: Statement) -> list[Token]:
    try:  # `Lark.lex` would build a new lexer each time
        lexer: Any = _parser().parse_interactive(statement.text).lexer_thread
        return list(lexer.lex(None))
    except UnexpectedCharacters as error:
        message = f"A formula cannot hold {error.char!r}.{_ADVICE.get(error.char, '')}"
        raise statement.error(error.pos_in_stream or 0, message) from None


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
    parser = _parser().parse_interactive("")
    try:
        for token in _retagged(tokens, variables):
            parser.feed_token(token)
        tree: ParseTree = parser.feed_eof()  # type: ignore[no-untyped-call]
    except UnexpectedToken as error:
        raise _unexpected(statement, tokens, error) from None
    return tree


def decimal_comma(statement: Statement, comma: re.Match[str]) -> InputError:
    whole, fraction = comma.groups()
    return statement.error(
        comma.end(1),
        f"'{comma[0]}' can be read two ways. For one number, write {whole}.{fraction} "
        f"or {whole}{fraction}; for two, write {whole}, {fraction} with a space.",
    )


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
            closes = open_bars[-1] and retagged[-1].type in _ENDS_A_VALUE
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
        advice = " Write a choice as: a if condition else b." if token in ("if", "else") else ""
        return statement.error(start(token), f"'{token}' does not fit here.{advice}")
    end = (tokens[-1].end_pos or 0) if tokens else len(statement.text.rstrip())
    kinds = [token.type for token in tokens]
    if kinds.count("LPAR") > kinds.count("RPAR"):
        return statement.error(end, "A closing bracket ')' is missing.")
    if kinds.count("BAR") % 2:
        return statement.error(end, "A closing bar '|' is missing.")
    if kinds.count("IF") > kinds.count("ELSE"):
        return statement.error(end, "Every 'if' needs an 'else': a if condition else b.")
    return statement.error(end, "The formula stops too early.")

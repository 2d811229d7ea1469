"""Scratch's word order, typed out or as scratchblocks text: `if <(x) > (0)> then …`, `abs of x`."""

from collections.abc import Collection, Sequence

from lark import Token

from scratchgen.formula.dialects.tokens import (
    ENDS_A_VALUE,
    bracketed,
    closing,
    kind,
    made,
    operand_end,
    split,
    word,
)
from scratchgen.formula.statements import Statement

_MENU = {"e^": "exp", "10^": "exp10", "log": "log10"}
_IN_DEGREES = ("sin", "cos", "tan", "asin", "acos", "atan")


def definition(statement: Statement, tokens: list[Token]) -> list[Token]:
    """A script that sets one variable, with or without its `define`, as a formula."""
    tokens = list(tokens)
    if word(tokens, 0) == "define" and kind(tokens, 1) == "NAME" and word(tokens, 2) == "(":
        end = closing(tokens, 2) + 1
        tokens = [*tokens[1:end], *made("=", tokens[0]), *tokens[end:]]
    targets = set()
    for index in reversed(range(len(tokens))):
        end = closing(tokens, index + 1) + 1 if tokens[index] == "set" else 0
        if end and word(tokens, end) == "to":
            targets.add(" ".join(tokens[index + 1 : end]))
            if len(targets) > 1 or word(tokens, index - 1) not in ("", "=", "then", "else"):
                message = "A script can set one variable, once in each branch."
                raise statement.error(tokens[index].start_pos or 0, message)
            del tokens[index : end + 1]
    return tokens


def formula(
    statement: Statement, typed: Sequence[Token], variables: Collection[str]
) -> list[Token]:
    tokens = _choices(_conditions(typed, variables), variables)
    for index in reversed(range(len(tokens))):
        token = word(tokens, index)
        if token.lower() in variables:
            continue
        if token == "of" and index:
            _menu_function(statement, tokens, index)
        elif token == "round" and kind(tokens, index + 1) in ("NAME", "NUMBER"):
            _bracket_operand(statement, tokens, index)
        elif token.lower() == "mod" and kind(tokens, index - 1) in ENDS_A_VALUE:
            inside = tokens[index + 2 : closing(tokens, index + 1)]
            if len(split(inside, ",")) == 1:  # 2 mod(x, 3) is a product
                tokens[index : index + 1] = made("%", tokens[index])
    return tokens


def _conditions(typed: Sequence[Token], variables: Collection[str]) -> list[Token]:
    """Pointed brackets are those where no comparison could stand."""
    tokens: list[Token] = []
    depth = 0
    for index, token in enumerate(typed):
        follows_then = word(typed, index - 1) == "then" and "then" not in variables
        follows_value = kind(tokens, len(tokens) - 1) in ENDS_A_VALUE and not follows_then
        ends = word(typed, index + 1) in ("", ">", ")", "then", "and", "or", "else", "*", "/")
        opens, closes = token == "<" and not follows_value, token == ">" and depth > 0 and ends
        depth += opens - closes
        tokens += made("(" if opens else ")", token) if opens or closes else [token]
    return tokens


def _choices(typed: Sequence[Token], variables: Collection[str]) -> list[Token]:
    """`if … then … else …`, also with colons, and a spreadsheet's `if(…, …, …)`."""
    tokens: list[Token] = []
    begun = False
    for index, token in enumerate(typed):
        before, name = kind(tokens, len(tokens) - 1), token.lower()
        if name in variables:
            tokens.append(token)
        elif name == "if" and before not in ENDS_A_VALUE:
            has_three = len(split(typed[index + 2 : closing(typed, index + 1)], ",")) == 3
            tokens += made("where" if has_three else "WHEN", token)
            begun = begun or not has_three
        elif begun and name in ("else", "otherwise", "elif"):
            tokens += made("ELSE WHEN" if name == "elif" else "ELSE", token)
        elif begun and name in ("then", ":") and token.type != "COLON":
            tokens += made("THEN", token) * (before != "ELSE")
        elif not (begun and name == "end"):
            tokens.append(token)
    return tokens


def _menu_function(statement: Statement, tokens: list[Token], of: int) -> None:
    is_menu = (word(tokens, of - 2), word(tokens, of - 1)) == ("v", ")")
    last = of - 1 - 2 * is_menu
    first = last - (word(tokens, last) == "^")
    if first < is_menu or not (kind(tokens, last) == "NAME" or first < last):
        return
    chosen = "".join(tokens[first : last + 1]).lower()
    if chosen in _IN_DEGREES and not is_menu:
        raise statement.error(
            tokens[first].start_pos or 0,
            f"'{chosen} of' can be read two ways. Write [{chosen} v] of (x) for Scratch's, in "
            f"degrees, or {chosen}(x) for radians.",
        )
    name = chosen + "d" if chosen in _IN_DEGREES else _MENU.get(chosen, chosen)
    index = first - is_menu
    tokens[index : of + 1] = [tokens[first].update("NAME", name)]
    _bracket_operand(statement, tokens, index)
    if name == "length":
        inside = next(at for at in range(index + 1, len(tokens) + 1) if word(tokens, at) != "(")
        if word(tokens, inside) == "floor":
            tokens[index : index + 1] = made("digits", tokens[index])


def _bracket_operand(statement: Statement, tokens: list[Token], index: int) -> None:
    start, end = index + 1, operand_end(tokens, index + 1)
    if word(tokens, start) == "(":
        return
    if word(tokens, end - 1) != ")" and (
        kind(tokens, end) in ("SIGN", "TIMES", "POWER", "SUPERSCRIPT", "NAME")
        and word(tokens, end) != "mod"
    ):
        message = "It is not clear how far this reaches. Put brackets round what it is taken of."
        raise statement.error(tokens[index].start_pos or 0, message)
    tokens[start:end] = bracketed(tokens[start:end])

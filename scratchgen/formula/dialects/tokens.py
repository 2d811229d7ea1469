"""What the dialects share. A token made here borrows a typed one's place, for the caret."""

from collections.abc import Iterator, Sequence

from lark import Token

ENDS_A_VALUE = {"NUMBER", "NAME", "RPAR", "BAR", "SUPERSCRIPT"}
OPENING, CLOSING = ("(", "{", "⟦"), (")", "}", "⟧")

_TYPES = {
    "(": "LPAR", ")": "RPAR", ",": "COMMA", "=": "COMPARE", "+": "SIGN", "-": "SIGN",
    "*": "TIMES", "/": "TIMES", "%": "TIMES", "^": "POWER",
}  # fmt: skip


def made(words: str, at: Token) -> list[Token]:
    """Tokens from words with spaces between them. One in capitals is a type of the grammar's."""

    def kind(word: str) -> str:
        plain = word if word.isupper() else "NUMBER" if word.isdigit() else "NAME"
        return _TYPES.get(word, plain)

    return [at.update(kind(word), word.lower()) for word in words.split()]


def bracketed(tokens: Sequence[Token]) -> list[Token]:
    return [*made("(", tokens[0]), *tokens, *made(")", tokens[-1])] if tokens else []


def word(tokens: Sequence[Token], index: int) -> str:
    return tokens[index] if 0 <= index < len(tokens) else ""


def kind(tokens: Sequence[Token], index: int) -> str:
    return tokens[index].type if 0 <= index < len(tokens) else ""


def closing(tokens: Sequence[Token], opening: int) -> int:
    """Where a bracket closes, or the number of tokens if it never does."""
    depth = 0
    for index in range(opening, len(tokens)):
        depth += (tokens[index] in OPENING) - (tokens[index] in CLOSING)
        if depth <= 0:
            return index
    return len(tokens)


def outermost(tokens: Sequence[Token]) -> Iterator[int]:
    """The places of the tokens that no bracket encloses."""
    index = 0
    while index < len(tokens):
        yield index
        index = closing(tokens, index) + 1


def split(tokens: Sequence[Token], sign: str) -> list[list[Token]]:
    cuts = [-1, *(index for index in outermost(tokens) if tokens[index] == sign), len(tokens)]
    return [list(tokens[cuts[n] + 1 : cuts[n + 1]]) for n in range(len(cuts) - 1)]


def joined(parts: Sequence[Sequence[Token]]) -> list[Token]:
    return [token for part in parts if part for token in (*made(",", part[0]), *part)][1:]


def operand_end(tokens: Sequence[Token], start: int) -> int:
    """Just past the number, name, call or bracket at `start`, with any sign before it."""
    while kind(tokens, start) == "SIGN":
        start += 1
    if word(tokens, start) == "|" and "|" in tokens[start + 1 :]:
        return tokens.index("|", start + 1) + 1
    start += kind(tokens, start) == "NAME" and word(tokens, start + 1) == "("
    return min(closing(tokens, start) + 1, len(tokens))

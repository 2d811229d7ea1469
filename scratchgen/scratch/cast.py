"""JavaScript's rules for numbers and text, as Scratch applies them."""

import math
import re

from scratchgen.scratch.tree import Value

# What JavaScript trims, which is not quite what Python does.
_SPACES = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)
_DECIMAL = re.compile(r"[+-]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]++)?|Infinity)")
_OTHER_BASE = re.compile(r"0(?:[xX][0-9a-fA-F]++|[oO][0-7]++|[bB][01]++)")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_CASED_PAIR = re.compile("[\ud800-\ud83b]")  # starts a letter; emoji come later, and have no case


def is_blank(text: str) -> bool:
    return not text.strip(_SPACES)


def parse_number(text: str) -> float | None:
    """The number that a text spells. Blank text spells none, though it counts as 0."""
    text = text.strip(_SPACES)
    if _DECIMAL.fullmatch(text):
        return float(text)
    return to_double(int(text, 0)) if _OTHER_BASE.fullmatch(text) else None


def to_double(number: float) -> float:
    """Python's whole numbers can be too large for a double."""
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def to_number(value: Value) -> float:
    """What a value counts as in arithmetic: never NaN."""
    number = parse_number(value) if isinstance(value, str) else to_double(value)
    return 0.0 if number is None or number != number else number


def to_text(value: Value) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    number = to_double(value)
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    # Both languages print the fewest digits that identify the double. They differ only in
    # where they change to an exponent.
    digits, _, exponent = repr(number + 0.0).partition("e")
    if not exponent:
        return digits.removesuffix(".0")
    power = int(exponent)
    if not -7 < power < 21:
        return f"{digits}e{power:+}"
    sign, figures = "-" * (number < 0), digits.lstrip("-").replace(".", "")
    return sign + (figures.ljust(power + 1, "0") if power > 0 else f"0.{'0' * ~power}{figures}")


def to_units(text: str) -> str:
    """The text with one character for each UTF-16 unit, which is how Scratch counts letters."""
    return text if text.isascii() else _ASTRAL.sub(_surrogates, text)


def from_units(text: str) -> str:
    """Undo `to_units`. Half of an emoji stays a half."""
    if text.isascii():
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def fold_case(text: str) -> str:
    """Lower case, in UTF-16 units."""
    if text.isascii():
        return text.lower()
    return to_units((from_units(text) if _CASED_PAIR.search(text) else text).lower())


def _surrogates(match: re.Match[str]) -> str:
    high, low = divmod(ord(match[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)

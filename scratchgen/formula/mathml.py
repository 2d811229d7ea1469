"""Formulas as MathML, which browsers typeset with no script and no network.

Browsers do not break a formula into lines, so parts of a wide one get letters and lines of
their own. Widths are estimates in ems, on the large side.
"""

import itertools
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape

from scratchgen.formula.nodes import (
    COMPARISONS,
    Call,
    Draw,
    Name,
    Node,
    Number,
    Op,
    is_op,
    substitute,
    walk,
)
from scratchgen.formula.printer import number_text

_MOST_CASES = 8
_LONGEST_NAME = 20  # a longer one loses its middle
_DEEPEST = 14  # keeps towers of fractions and powers within a page
_LOOSE, _AND, _COMPARE, _SUM, _PRODUCT, _FRACTION, _POWER, _ATOM = range(8)
_SIGNS = {"-": "−", "<=": "≤", ">=": "≥", "==": "=", "!=": "≠"}
_GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "lambd": "λ", "lambda": "λ", "pi": "π"}


@dataclass(frozen=True)
class _Box:
    markup: str
    width: float
    binding: int = _ATOM
    is_tall: bool = False


def equations(
    head: str, variable: Name, formula: Node, width: float, letters: Iterator[str]
) -> list[str]:
    """`<math>` elements for `head(variable) = formula`, and for any parts named from `letters`.

    The head may end in a prime.
    """
    left = _applied(_function_name(head.removesuffix("'"), head.endswith("'")), [_box(variable)])
    named: list[tuple[_Box, Node]] = []
    while (part := _part_to_name(formula, width - left.width - 2, width - 4)) is not None:
        letter = Name(next(letters))
        named.append((_box(letter), part))
        formula = substitute(formula, {part: letter})
    return [_equation(side, _box(node)) for side, node in [(left, formula), *reversed(named)]]


def spare_letters(*formulas: Node) -> Iterator[str]:
    """Names that none of these use. Formulas on one page share them, so each has one meaning."""
    taken = {node.name for node in walk(*formulas) if isinstance(node, Name | Draw)}
    numbered = (f"u{number}" for number in itertools.count(1))
    return (name for name in itertools.chain("uvwpqrs", numbered) if name not in taken)


def setting(name: str, value: float) -> str:
    """A `<math>` element such as k = 0.9."""
    return _equation(_box(Name(name)), _box(Number(value)))


def symbol(name: str) -> str:
    return f"<math>{_box(Name(name)).markup}</math>"


def _equation(left: _Box, right: _Box) -> str:
    return f'<math displaystyle="true">{_row([left, _sign("="), right]).markup}</math>'


def _part_to_name(formula: Node, room: float, room_alone: float) -> Node | None:
    def fits(node: Node, width: float) -> bool:
        return node.depth <= _DEEPEST and len(_cases(node)) <= _MOST_CASES and wide[node] <= width

    wide = {node: _box(node).width for node in walk(formula)}
    if fits(formula, room):
        return None
    # A letter stands for a value, never for a condition.
    parts = [
        node
        for node in wide
        if node.children
        and node is not formula
        and not is_op(node, *COMPARISONS, "and", "or", "not")
    ]
    fitting = [node for node in parts if fits(node, room_alone)]
    return max(fitting, key=wide.__getitem__) if fitting else next(iter(parts), None)


def _cases(node: Node) -> list[tuple[Node, Node | None]]:
    cases: list[tuple[Node, Node | None]] = []
    while is_op(node, "if"):
        condition, then, node = node.children
        cases.append((then, condition))
    return [*cases, (node, None)]


def _token(tag: str, text: str, attributes: str = "", space: float = 0) -> _Box:
    if tag == "mi" and len(text) > _LONGEST_NAME:
        text = f"{text[:10]}…{text[-7:]}"
    wide = (letter in "MW" or unicodedata.east_asian_width(letter) in "WF" for letter in text)
    ems = (1.05 if is_wide else 0.66 for is_wide in wide)
    return _Box(f"<{tag}{attributes}>{escape(text)}</{tag}>", sum(ems) + space)


def _sign(text: str) -> _Box:
    return _token("mo", _SIGNS.get(text, text), space=0.75)


def _words(text: str) -> _Box:
    return _token("mtext", text.replace(" ", "\xa0"))


def _row(boxes: Iterable[_Box], binding: int = _ATOM) -> _Box:
    boxes = list(boxes)
    markup = f"<mrow>{''.join(box.markup for box in boxes)}</mrow>"
    return _Box(markup, sum(b.width for b in boxes), binding, any(b.is_tall for b in boxes))


def _fenced(inner: _Box, left: str = "(", right: str = ")") -> _Box:
    how = f' stretchy="{str(inner.is_tall).lower()}" lspace="0" rspace="0"'
    return _row([_token("mo", left, how), inner, _token("mo", right, how)])


def _function_name(name: str, primed: bool = False) -> _Box:
    return _token("mi", name + "′" * primed, ' mathvariant="normal"')


def _applied(name: _Box, arguments: Sequence[_Box]) -> _Box:
    comma = _token("mo", ",")
    listed = [box for argument in arguments for box in (comma, argument)][1:]
    return _row([name, _fenced(_row(listed))])


def _within(node: Node, tightest: int) -> _Box:
    box = _box(node)
    return box if box.binding >= tightest else _fenced(box)


def _after_a_sign(node: Node, tightest: int) -> _Box:
    """Two signs never meet: 2 × (−x)."""
    first = node
    while is_op(first, "*"):
        first = first.children[0]
    is_negative = is_op(first, "neg") or (isinstance(first, Number) and first.value < 0)
    return _fenced(_box(node)) if is_negative else _within(node, tightest)


def _negative(box: _Box) -> _Box:
    return _row([_token("mo", "−", ' lspace="0" rspace="0"', 0.2), box], _PRODUCT)


def _number(value: float) -> _Box:
    if value < 0:
        return _negative(_number(-value))
    digits, _, exponent = number_text(value).partition("e")
    if not exponent:
        return _token("mn", digits)
    power = _power(_number(10), _number(int(exponent)))
    return _row([_token("mn", digits), _sign("×"), power], _SUM)


def _power(base: _Box, exponent: _Box) -> _Box:
    markup = f"<msup>{base.markup}{exponent.markup}</msup>"
    return _Box(markup, base.width + 0.8 * exponent.width, _POWER, base.is_tall)


def _choice(node: Node) -> _Box:
    rows = [
        (_box(value), _row([_words("if "), _box(test)]) if test else _words("otherwise"))
        for value, test in _cases(node)
    ]
    cells = (f"<mtr><mtd>{a.markup}</mtd><mtd>{b.markup}</mtd></mtr>" for a, b in rows)
    width = sum(max(box.width for box in column) for column in zip(*rows, strict=True)) + 3
    return _Box(f"<mrow><mo>{{</mo><mtable>{''.join(cells)}</mtable></mrow>", width, _LOOSE, True)


def _box(node: Node) -> _Box:
    match node:
        case Number(value):
            return _number(value)
        case Name(name) | Draw(name) | Op("pi" | "e" as name, ()):
            return _token("mi", _GREEK.get(name, name))
        case Call(definition, primed, (first, *values), keywords):
            settings = (
                _box(value)
                if value is Name(key)
                else _row([_box(Name(key)), _sign("="), _box(value)])
                for key, value in zip(keywords, values, strict=True)
            )
            return _applied(_function_name(definition.name, primed), [_box(first), *settings])
        case Op("if"):
            return _choice(node)
        case Op("not", (inner,)):
            return _row([_words("not "), _fenced(_box(inner))], _COMPARE)
        case Op("and" | "or" as word, (left, right)):
            binding = _AND if word == "and" else _LOOSE
            sides = _within(left, _AND), _within(right, _AND)
            return _row([sides[0], _words(f" {word} "), sides[1]], binding)
        case Op(sign, (left, right)) if sign in COMPARISONS:
            return _row([_within(left, _SUM), _sign(sign), _within(right, _SUM)], _COMPARE)
        case Op("+" | "-" as sign, (left, right)):
            return _row([_within(left, _SUM), _sign(sign), _after_a_sign(right, _PRODUCT)], _SUM)
        case Op("*", (left, right)):
            factors = _within(left, _PRODUCT), _after_a_sign(right, _PRODUCT)
            # A dot, since × beside x is hard to read.
            return _row([factors[0], _sign("⋅"), factors[1]], _PRODUCT)
        case Op("/", (top, bottom)):
            over, under = _box(top), _box(bottom)
            markup = f"<mfrac>{over.markup}{under.markup}</mfrac>"
            return _Box(markup, max(over.width, under.width) + 0.4, _FRACTION, True)
        case Op("neg", (inner,)):
            return _negative(_after_a_sign(inner, _PRODUCT))
        case Op("^", (base, exponent)):
            return _power(_within(base, _ATOM), _box(exponent))
        case Op("exp", (exponent,)):
            return _power(_token("mi", "e"), _box(exponent))
        case Op("sqrt", (inner,)):
            box = _box(inner)
            return _Box(f"<msqrt>{box.markup}</msqrt>", box.width + 1.2, _POWER, box.is_tall)
        case Op("abs", (inner,)):
            return _fenced(_box(inner), "|", "|")
    assert isinstance(node, Op)
    return _applied(_function_name(node.name), [_box(each) for each in node.arguments])

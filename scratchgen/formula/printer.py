"""Formulas and definitions as text that reads back as the same tree."""

from dataclasses import replace

from scratchgen.formula import missing_brackets
from scratchgen.formula.nodes import (
    COMPARISONS,
    CONSTANTS,
    Call,
    Definition,
    Draw,
    Equation,
    Name,
    Node,
    Number,
    Op,
    definitions_used,
    is_op,
    rewrite,
)
from scratchgen.formula.scope import CATALOGUE, spelling

# How tightly each form binds.
_CHOICE, _OR, _AND, _NOT, _COMPARE, _SUM, _PRODUCT, _SIGNED, _POWER, _ATOM = range(10)
_INFIX = {"or": _OR, "and": _AND, "+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT}
LONGEST = 5000  # nodes; a derived formula can repeat its parts without end


def number_text(value: float) -> str:
    """The shortest text that gives this double back."""
    return repr(value + 0.0).removesuffix(".0")


def formula_text(node: Node) -> str:
    return _text(node, _CHOICE) if node.size <= LONGEST else "(too long to write out)"


def part_text(node: Node, *, before: str) -> str:
    """Compact text that keeps its meaning before the sign `^`, `/`, `*` or `+`."""
    tightest = _ATOM if before == "^" or _ends_like_a_slip(before, node, node) else _INFIX[before]
    return _text(node, tightest).replace(" * ", "*").replace(" / ", "/")


def head_text(definition: Definition) -> str:
    def parameter(name: str, value: Node) -> str:
        if isinstance(value, Draw):
            return f"{name} ~ uniform({_fraction(value.low)}, {_fraction(value.high)})"
        marked = "learn " * (name in definition.learnt) + name + "[]" * (name in definition.vectors)
        return marked if isinstance(value, Name) else f"{marked} = {formula_text(value)}"

    first = definition.variable.name + "[]" * definition.takes_vector
    parameters = (parameter(*each) for each in definition.parameters.items())
    return f"{definition.name}({', '.join([first, *parameters])})"


def source_text(definition: Definition) -> str:
    """An `.act` file that holds a definition and all that it uses from outside the catalogue."""
    lines: list[tuple[int, int, Definition, str, Equation]] = []
    for order, each in enumerate(definitions_used(definition)):
        if not each.in_catalogue:
            heads = head_text(each), f"{each.name}'({each.variable.name})"
            for head, equation in zip(heads, (each.function, each.derivative), strict=True):
                if equation:
                    lines.append((equation.line, order, each, head, equation))
    texts: list[str] = []
    taken: set[str] = set()
    for *_, each, head, equation in sorted(lines, key=lambda line: line[:2]):
        texts.append(f"{head} = {_equation_text(equation, taken)}")
        taken.add(spelling(each.name))
    return "\n".join(texts)


def _equation_text(equation: Equation, taken: set[str]) -> str:
    """`taken` holds the spellings that by now mean a user's definition."""

    def told_apart(node: Node) -> Node:
        if isinstance(node, Call) and node.definition.in_catalogue:
            name = node.definition.name
            if spelling(name) in taken:
                renamed = replace(node.definition, name=f"{CATALOGUE}.{name}")
                return Call(renamed, node.primed, node.arguments, node.keywords)
        return node

    forms = filter(None, (equation.plain, equation.computed))
    texts = (formula_text(rewrite(form, told_apart)) for form in forms)
    return "\n    computed as ".join(texts) + " surrogate" * equation.surrogate


def _fraction(value: float) -> str:
    """1/3 reads better than its sixteen digits."""
    text = number_text(value)
    near = (f"{round(value * n)}/{n}" for n in range(3, 100) if round(value * n) / n == value)
    return next(near, text) if len(text) > 12 and abs(value) < 100 else text


def _text(node: Node, tightest: int) -> str:
    text, binding = _form(node)
    return text if binding >= tightest else f"({text})"


def _ends_like_a_slip(sign: str, left: Node, right: Node) -> bool:
    if sign == "/":
        while is_op(left, "*", "/", "neg"):
            left = left.children[-1]
        return missing_brackets.cuts_exponent_short(left)
    if sign in ("+", "-") and is_op(left, "+", "-"):
        before, left = left.children
        if missing_brackets.cuts_both_short(before, left, right):
            return True
    return sign in ("+", "-") and missing_brackets.cuts_divisor_short(left, right)


def _form(node: Node) -> tuple[str, int]:
    match node:
        case Number(value):
            return number_text(value), _SIGNED if value < 0 else _ATOM
        case Name(name) | Draw(name):
            return name, _ATOM
        case Call(definition, primed, (first, *values), keywords):
            settings = [f"{k} = {_text(v, _SUM)}" for k, v in zip(keywords, values, strict=True)]
            inside = ", ".join([_text(first, _CHOICE), *settings])
            return definition.name + "'" * primed + f"({inside})", _ATOM
        case Op("if", (condition, then, otherwise)):
            parts = _text(then, _OR), _text(condition, _OR), _text(otherwise, _CHOICE)
            return "{} if {} else {}".format(*parts), _CHOICE
        case Op("not", (inner,)):
            return f"not {_text(inner, _NOT)}", _NOT
        case Op("neg", (inner,)):
            return f"-{_text(inner, _POWER)}", _SIGNED
        case Op("^", (base, exponent)):
            is_short = exponent.size <= 2  # e^-x reads well, but e^-x^2 does not
            return f"{_text(base, _ATOM)}^{_text(exponent, _SIGNED if is_short else _ATOM)}", _POWER
        case Op("item", (vector, number)):
            is_plain = isinstance(vector, Name | Call)
            whole = _text(vector, _ATOM) if is_plain else f"({_text(vector, _CHOICE)})"
            return f"{whole}[{_text(number, _CHOICE)}]", _ATOM
        case Op("largest" | "smallest" as name, (inner,)):
            return f"{'max' if name == 'largest' else 'min'}({_text(inner, _CHOICE)})", _ATOM
        case Op("abs", (inner,)):
            return f"|{_text(inner, _CHOICE)}|", _ATOM
        case Op(sign, (left, right)) if sign in COMPARISONS:
            return f"{_text(left, _SUM)} {sign} {_text(right, _SUM)}", _COMPARE
        case Op(sign, (left, right)) if sign in _INFIX:
            binding = _INFIX[sign]
            start = _text(left, _ATOM if _ends_like_a_slip(sign, left, right) else binding)
            return f"{start} {sign} {_text(right, binding + 1)}", binding
        case Op(name, ()) if name in CONSTANTS:
            return name, _ATOM
    assert isinstance(node, Op)
    return f"{node.name}({', '.join(_text(each, _CHOICE) for each in node.arguments)})", _ATOM

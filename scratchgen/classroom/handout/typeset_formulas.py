"""An activation's formulas, typeset, with what their letters and names mean."""

from dataclasses import dataclass

from markupsafe import Markup

from scratchgen.formula import mathml
from scratchgen.formula.activation import Activation
from scratchgen.formula.nodes import Call, Definition, Draw, Name, Node, Op, walk

_MOST_ROWS = 18  # of one formula
_LARGEST = 500  # nodes in a formula that is printed

_MEANINGS = {
    "digits": "digits(x) rounds x down and counts its digits, and any minus sign",
    "e": "e is about 2.718",
    "pi": "π is about 3.142",
    "abs": "|x| is x without its minus sign",
    "ln": "ln undoes a power of e",
    "log10": "log10 undoes a power of 10",
    "erf": "erf is an S-shaped curve from statistics, going from −1 to 1",
    "floor": "floor rounds down",
    "ceil": "ceil rounds up",
    "sign": "sign is −1, 0 or 1",
    "mod": "mod is the remainder after dividing",
    "clamp": "clamp keeps a number between two others",
    "sin": "angles are in radians: one radian is about 57.3 degrees",
    "*": "a dot means multiply",
}
_SAME_AS = {"exp": "e", "cos": "sin", "tan": "sin", "atan": "sin"}


@dataclass(frozen=True)
class Formulas:
    function: list[Markup]  # each is a line, and there are none for a formula too long to print
    derivative: list[Markup]
    used: list[Markup]  # the definitions of the functions that these two call
    meanings: list[Markup]


def formulas(activation: Activation, width: int) -> Formulas:
    """The width is in ems."""
    definition = activation.definition
    function, derivative = definition.function.plain, activation.derivative
    called = dict.fromkeys(n.definition for n in walk(function, derivative) if isinstance(n, Call))
    called.pop(definition, None)
    plain_forms = [function, derivative, *(each.function.plain for each in called)]
    letters = mathml.spare_letters(*plain_forms, *map(Name, definition.parameters))

    def typeset(owner: Definition, formula: Node, prime: str = "") -> list[Markup]:
        if formula.size > _LARGEST:
            return []
        lines = mathml.equations(owner.name + prime, owner.variable, formula, width, letters)
        rows = sum(line.count("<mtr") or 1 for line in lines)
        return [Markup(line) for line in lines] if rows <= _MOST_ROWS else []

    meanings = [_parameter(activation, name) for name in definition.parameters]
    for each in called:
        others = (name for name in each.parameters if name not in definition.parameters)
        usual = Activation(each, each.name)
        template = Markup("in {}, {} unless it is given")
        meanings += [template.format(each.name, _parameter(usual, name)) for name in others]
    shown = walk(*plain_forms)
    operations = {_SAME_AS.get(node.name, node.name) for node in shown if isinstance(node, Op)}
    return Formulas(
        typeset(definition, function),
        typeset(definition, derivative, "'"),
        [line for each in called for line in typeset(each, each.function.plain)],
        meanings + [Markup.escape(text) for name, text in _MEANINGS.items() if name in operations],
    )


def _parameter(activation: Activation, name: str) -> Markup:
    value, written = activation.parameters[name], activation.definition.parameters[name]
    if isinstance(written, Draw) and name not in dict(activation.settings):
        template = Markup("{} is random in training, from {:.3g} to {:.3g}, and otherwise {:.3g}")
        return template.format(Markup(mathml.symbol(name)), written.low, written.high, value)
    return Markup(mathml.setting(name, value))

"""A tuned activation as an `.act` file that defines one function, and needs no other file."""

import textwrap
from dataclasses import replace

from scratchgen.experiments.results.tuning import Tuning
from scratchgen.formula.act_file import NAME_LIMIT
from scratchgen.formula.activation import Activation
from scratchgen.formula.nodes import (
    Call,
    Definition,
    Equation,
    Name,
    Node,
    Number,
    definitions_used,
    rewrite,
)
from scratchgen.formula.printer import source_text

_PREFIX = "tuned_"


def act_text(tuning: Tuning) -> str:
    """It has a name of its own, since the settings are not those of the function's author."""
    start = tuning.start.definition
    about = " ".join([f"{start.name}, tuned by scratchgen.", *tuning.verdict[:2]])
    comments = textwrap.wrap(tuning.test.subject, 98), textwrap.wrap(about, 98)
    above, beside = (["# " + line for line in lines] for lines in comments)
    own = (each for each in definitions_used(start) if each.credit and not each.in_catalogue)
    if credit := " ".join(dict.fromkeys(each.credit for each in own)):
        beside.append(f"# Credit: {credit}")
    definition = tuned_definition(tuning.activation)
    lines = source_text(definition).splitlines()
    head = next(n for n, line in enumerate(lines) if line.startswith(f"{definition.name}("))
    return "\n".join([*above, "", *lines[:head], *beside, *lines[head:], ""])


def tuned_definition(activation: Activation) -> Definition:
    """With its settings as defaults. The user's other functions become helpers."""
    start = activation.definition
    name = (_PREFIX + start.name.removeprefix(_PREFIX))[:NAME_LIMIT]
    settings: dict[str, Node] = {key: Number(value) for key, value in activation.settings}
    parameters = {**start.parameters, **settings}
    if start.in_catalogue:
        call = Call(start, False, (start.variable, *map(Name, parameters)), tuple(parameters))
        return Definition(name, start.variable, parameters, Equation(call), learnt=start.learnt)
    copies: dict[Definition, Definition] = {start: replace(start, name=name, parameters=parameters)}
    used = [each for each in definitions_used(start) if not each.in_catalogue]
    taken = {each.name for each in used}
    for each in used[:-1]:
        helper = each.name
        while not each.name.startswith("_") and helper in taken:
            helper = f"_{helper}"
        taken.add(helper)
        copies[each] = replace(each, name=helper)

    def redirected(node: Node) -> Node:
        if isinstance(node, Call) and node.definition in copies:
            return Call(copies[node.definition], node.primed, node.arguments, node.keywords)
        return node

    def copied(equation: Equation) -> Equation:
        computed = equation.computed and rewrite(equation.computed, redirected)
        return replace(equation, plain=rewrite(equation.plain, redirected), computed=computed)

    for copy in copies.values():
        copy.parameters = {key: rewrite(node, redirected) for key, node in copy.parameters.items()}
        copy.function, copy.expansions = copied(copy.function), {}
        copy.derivative = copy.derivative and copied(copy.derivative)
    return copies[start]

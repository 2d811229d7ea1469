"""Steps for building a script by hand, read off the script."""

import math
from collections import Counter
from collections.abc import Iterable

from markupsafe import Markup

from scratchgen.classroom.handout.number_format import written
from scratchgen.scratch.opcodes import OPCODES
from scratchgen.scratch.render.svg import PALETTE, family
from scratchgen.scratch.tree import Block, Literal, Script, Variable, walk
from scratchgen.support.phrases import listing

# Numbers that a script has and its formula does not.
_NUMBERS = {
    math.degrees(1): "turns radians into Scratch’s degrees",
    math.radians(1): "turns Scratch’s degrees into radians",
    math.e: "is e",
    math.pi: "is π",
    2 * math.sqrt(2 / math.pi): "is 2 × √(2 / π)",
}


def number_notes(script: Script) -> list[str]:
    held = (node.value for node in walk(script.body) if isinstance(node, Literal))
    numbers = dict.fromkeys(abs(each) for each in held if isinstance(each, float))
    return [
        f"{written(number)} {meaning}."
        for number in numbers
        for known, meaning in _NUMBERS.items()
        if math.isclose(number, known, rel_tol=5e-5)
    ]


def building_steps(name: str, script: Script) -> list[Markup]:
    nodes = list(walk(script.body))
    variables = list(dict.fromkeys(node.name for node in nodes if isinstance(node, Variable)))
    blocks = [node for node in nodes if isinstance(node, Block) and node.inputs]
    statements = [each for each in blocks if OPCODES[each.opcode].shape == "stack"]
    operators = [each for each in blocks if OPCODES[each.opcode].shape != "stack"]
    choices = list(dict.fromkeys(str(b.fields["OPERATOR"]) for b in operators if b.fields))
    fill = f"Fill the slots from the outside in, with {_shopping(operators)}. " * bool(operators)
    if others := [choice for choice in choices if choice != "abs"]:
        fill += f"Pick {_names(others)} from the menu of {_names(['abs of'])}. "
    if any(isinstance(held, Variable) for block in blocks for held in block.inputs.values()):
        fill += "The ovals with names are in <b>Variables</b>. "
    if any(block.opcode == "operator_random" for block in operators):
        fill += f"Type {_names(['1.0'])} with its point, or only whole numbers are picked. "
    steps = [
        f"In <b>My Blocks</b>, click <b>Make a Block</b>. Name it {_names([name])}, add a number "
        f"input called {_names(['x'])}, and tick <b>Run without screen refresh</b>.",
        f"In <b>Variables</b>, make {_names(variables)}, for this sprite only.",
        f"Under {_names(['define'])}, snap together {_shopping(statements)}.",
        f"{fill}Drag each {_names(['x'])} out of the {_names(['define'])} block.",
    ]
    return [Markup(step) for step in steps]  # all names have been through `_names`


def _names(names: Iterable[str]) -> str:
    return listing([str(Markup("<code>{}</code>").format(name)) for name in names])


def _shopping(blocks: Iterable[Block]) -> str:
    """How many of each block to take from each part of the palette."""
    wanted: dict[str, Counter[str]] = {}
    for block in blocks:
        words = " … ".join(part for part in OPCODES[block.opcode].parts if isinstance(part, str))
        label = "abs of" if block.opcode == "operator_mathop" else words
        wanted.setdefault(PALETTE[family(block)][0], Counter())[label] += 1
    return ", and ".join(
        listing([f"{_count(n)}&nbsp;{_names([label])}" for label, n in counts.items()])
        + f" from <b>{palette}</b>"
        for palette, counts in wanted.items()
    )


def _count(number: int) -> str:
    words = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
    return words[number - 1] if number <= len(words) else str(number)

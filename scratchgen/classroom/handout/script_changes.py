"""Every way to change one block of a script as someone copying it might."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from scratchgen.classroom.handout.number_format import written
from scratchgen.scratch.opcodes import OPCODES
from scratchgen.scratch.tree import Block, Expression, Literal, Script, Stack, Variable

CHANGED = "changed"  # the id of the changed block

_OTHER_OPERATOR = {
    "add": "subtract", "subtract": "add", "multiply": "add", "divide": "multiply",
    "lt": "gt", "gt": "lt",
}  # fmt: skip
_OTHER_CHOICE = {
    "floor": "ceiling", "ceiling": "floor", "sqrt": "abs", "e ^": "10 ^", "ln": "log",
    "log": "ln", "sin": "cos", "cos": "sin", "tan": "atan", "atan": "tan",
}  # fmt: skip
_LONGEST_NUMBER = 8  # characters; no one could spot a slip in a longer one


@dataclass(frozen=True)
class ScriptChange:
    script: Script
    old: str
    new: str

    @property
    def is_of_a_number(self) -> bool:
        return self.old[-1].isdigit()


def changes(script: Script) -> Iterator[ScriptChange]:
    for body, old, new in _in_stack(script.body):
        yield ScriptChange(replace(script, body=body), old, new)


def additions(script: Script, result: Variable) -> Iterator[ScriptChange]:
    """For a script too large to look into: one more block at its foot, which scales the result."""
    for factor in (2.0, 3.0, 0.5, -1.0):
        added = replace(result.set(result * factor), id=CHANGED)
        yield ScriptChange(replace(script, body=(*script.body, added)), "1", written(factor))


def _in_stack(body: Stack) -> Iterator[tuple[Stack, str, str]]:
    for index, statement in enumerate(body):
        for changed, old, new in _in_block(statement):
            yield (*body[:index], changed, *body[index + 1 :]), old, new


def _in_block(block: Block) -> Iterator[tuple[Block, str, str]]:
    if block.opcode == "operator_equals":  # a change there could switch random draws on
        return
    marked = replace(block, id=CHANGED)
    if other := _OTHER_OPERATOR.get(block.opcode.removeprefix("operator_")):
        swapped = replace(marked, opcode=f"operator_{other}")
        yield swapped, str(OPCODES[block.opcode].parts[1]), str(OPCODES[swapped.opcode].parts[1])
    if other := _OTHER_CHOICE.get(choice := str(block.fields.get("OPERATOR"))):
        yield replace(marked, fields={"OPERATOR": other}), choice, other
    for name, held in block.inputs.items():
        for number, old in _numbers_for(held):
            inputs = {**block.inputs, name: Literal(number)}
            yield replace(marked, inputs=inputs), old, written(number)
        for inner, old, new in _in_block(held) if isinstance(held, Block) else ():
            yield replace(block, inputs={**block.inputs, name: inner}), old, new
    for name, body in block.branches.items():
        for changed, old, new in _in_stack(body):
            yield replace(block, branches={**block.branches, name: changed}), old, new


def _numbers_for(held: Expression) -> Iterator[tuple[float, str]]:
    """Numbers to type into a slot, each with a word for what was there."""
    match held:
        case Literal(float(value) | int(value)) if len(written(value)) <= _LONGEST_NUMBER:
            others = (float(f"{value * 10:.12g}"), -value) if value else (1.0, 2.0)
            yield from ((other, written(value)) for other in others)
        case Block("argument_reporter_string_number"):
            yield from ((other, "x") for other in (1.0, 2.0))

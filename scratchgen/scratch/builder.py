"""The blocks that have no Python operator, named as they read in the editor.

`tree.block` makes any other block of the opcode table.
"""

from scratchgen.scratch.opcodes import ARGUMENT_MARK
from scratchgen.scratch.tree import (
    Block,
    Expression,
    Message,
    Operand,
    Script,
    Signature,
    Statements,
    block,
    expression,
    stack,
)


def signature(proccode: str, *argument_names: str, warp: bool = True) -> Signature:
    """A custom block with a `%s` or `%b` for each argument. Call it to make a call block."""
    kinds = ARGUMENT_MARK.findall(proccode)
    defaults = tuple("false" if kind == "%b" else "" for kind in kinds)
    ids = tuple(f"arg{number}" for number, _ in enumerate(argument_names, 1))
    return Signature(proccode, argument_names, ids, defaults, warp)


def define(custom_block: Signature, *body: Statements, comment: str = "") -> Script:
    return Script(Block("procedures_definition", signature=custom_block), stack(*body), comment)


def argument(name: str) -> Block:
    return block("argument_reporter_string_number", name)


def when_flag_clicked(*body: Statements, comment: str = "") -> Script:
    return Script(block("event_whenflagclicked"), stack(*body), comment)


def when_received(message: str, *body: Statements, comment: str = "") -> Script:
    return Script(block("event_whenbroadcastreceived", Message(message)), stack(*body), comment)


def broadcast(message: str, *, wait: bool = False) -> Block:
    return block("event_broadcastandwait" if wait else "event_broadcast", Message(message))


def if_(condition: Expression, *body: Statements) -> Block:
    return block("control_if", condition, body)


def if_else(condition: Expression, then: Statements, otherwise: Statements) -> Block:
    return block("control_if_else", condition, then, otherwise)


def repeat(times: Operand, *body: Statements) -> Block:
    return block("control_repeat", times, body)


def repeat_until(condition: Expression, *body: Statements) -> Block:
    return block("control_repeat_until", condition, body)


def forever(*body: Statements) -> Block:
    return block("control_forever", body)


def say(message: Operand) -> Block:
    return block("looks_say", message)


def mathop(operator: str, operand: Operand) -> Block:
    """The `(abs) of ()` block: `operator` is its menu's text, such as `sqrt` or `e ^`."""
    return block("operator_mathop", operator, operand)


def join(first: Operand, *rest: Operand) -> Expression:
    return block("operator_join", first, join(*rest)) if rest else expression(first)


def random_fraction() -> Block:
    """From 0 up to 1. The bound is text, since two bounds that look whole give whole numbers."""
    return block("operator_random", 0, "1.0")

"""Scripts as a typed tree. Python's operators on its expressions build Scratch's."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from scratchgen.scratch.opcodes import OPCODES

# What a variable, a list item or a literal holds.
Value: TypeAlias = float | str | bool
Operand: TypeAlias = "Expression | Value"
Stack: TypeAlias = "tuple[Block, ...]"
# Statements may nest in lists, so that a function can return several.
Statements: TypeAlias = "Block | Iterable[Statements]"


class Expression:
    """Anything that fits a round or a pointed slot."""

    __slots__ = ()

    def __add__(self, other: Operand) -> Block:
        return block("operator_add", self, other)

    def __radd__(self, other: Operand) -> Block:
        return block("operator_add", other, self)

    def __sub__(self, other: Operand) -> Block:
        return block("operator_subtract", self, other)

    def __rsub__(self, other: Operand) -> Block:
        return block("operator_subtract", other, self)

    def __mul__(self, other: Operand) -> Block:
        return block("operator_multiply", self, other)

    def __rmul__(self, other: Operand) -> Block:
        return block("operator_multiply", other, self)

    def __truediv__(self, other: Operand) -> Block:
        return block("operator_divide", self, other)

    def __rtruediv__(self, other: Operand) -> Block:
        return block("operator_divide", other, self)

    def __mod__(self, other: Operand) -> Block:
        return block("operator_mod", self, other)

    def __lt__(self, other: Operand) -> Block:
        return block("operator_lt", self, other)

    def __gt__(self, other: Operand) -> Block:
        return block("operator_gt", self, other)

    def __and__(self, other: Expression) -> Block:
        return block("operator_and", self, other)

    def __or__(self, other: Expression) -> Block:
        return block("operator_or", self, other)

    def __invert__(self) -> Block:
        return block("operator_not", self)

    def equals(self, other: Operand) -> Block:
        """Scratch's `=`. Python's `==` compares trees."""
        return block("operator_equals", self, other)


@dataclass(frozen=True, slots=True)
class Literal(Expression):
    """What is typed into a slot, or chosen from its menu."""

    value: Value


@dataclass(frozen=True, slots=True)
class Variable(Expression):
    """A variable. One read from a file has its id; a built one is found by name."""

    name: str
    id: str | None = field(default=None, compare=False)

    def set(self, value: Operand) -> Block:
        return block("data_setvariableto", self, value)

    def change(self, amount: Operand) -> Block:
        return block("data_changevariableby", self, amount)


@dataclass(frozen=True, slots=True)
class List(Expression):
    """A list. As an expression it reports its items joined."""

    name: str
    id: str | None = field(default=None, compare=False)

    def item(self, index: Operand) -> Block:
        return block("data_itemoflist", index, self)

    def length(self) -> Block:
        return block("data_lengthoflist", self)

    def add(self, item: Operand) -> Block:
        return block("data_addtolist", item, self)

    def replace(self, index: Operand, item: Operand) -> Block:
        return block("data_replaceitemoflist", index, self, item)

    def delete(self, index: Operand) -> Block:
        return block("data_deleteoflist", index, self)

    def clear(self) -> Block:
        return block("data_deletealloflist", self)


@dataclass(frozen=True, slots=True)
class Message(Expression):
    """A broadcast message, in a hat's field or a broadcast block's menu."""

    name: str
    id: str | None = field(default=None, compare=False)


Field: TypeAlias = str | Variable | List | Message


@dataclass(frozen=True, slots=True)
class Signature:
    """A custom block's outside. A call's inputs are keyed by `argument_ids`."""

    proccode: str
    argument_names: tuple[str, ...] = ()
    argument_ids: tuple[str, ...] = ()
    argument_defaults: tuple[Value, ...] = ()
    warp: bool = True

    def __call__(self, *arguments: Operand) -> Block:
        inputs = dict(zip(self.argument_ids, map(expression, arguments), strict=True))
        return Block("procedures_call", inputs, signature=self)


@dataclass(frozen=True, slots=True)
class Block(Expression):
    """A hat, statement or reporter. An empty slot or branch has no entry."""

    opcode: str
    inputs: Mapping[str, Expression] = field(default_factory=dict)
    fields: Mapping[str, Field] = field(default_factory=dict)
    branches: Mapping[str, Stack] = field(default_factory=dict)
    signature: Signature | None = None  # of a definition or a call
    id: str | None = field(default=None, compare=False)  # where it was read from a file


@dataclass(frozen=True, slots=True)
class Script:
    """A hat, the stack under it and the comment on the hat."""

    hat: Block
    body: Stack
    comment: str = ""


def expression(operand: Operand) -> Expression:
    return operand if isinstance(operand, Expression) else Literal(operand)


def stack(*statements: Statements) -> Stack:
    """The statements as one flat stack."""
    return tuple(
        inner
        for statement in statements
        for inner in ((statement,) if isinstance(statement, Block) else stack(*statement))
    )


def block(opcode: str, *contents: Operand | Statements) -> Block:
    """Any block of the table, with its slots filled in the order that the editor shows them."""
    inputs: dict[str, Expression] = {}
    fields: dict[str, Field] = {}
    branches: dict[str, Stack] = {}
    for slot, content in zip(OPCODES[opcode].slots, contents, strict=True):
        match slot.kind, content:
            case (
                "choice" | "variable" | "list" | "message",
                str() | Variable() | List() | Message(),
            ):
                fields[slot.name] = content
            case "branch", Block() | Iterable() if not isinstance(content, str):
                if body := stack(content):
                    branches[slot.name] = body
            case "choice" | "variable" | "list" | "message" | "branch", _:
                raise TypeError(f"{opcode} needs a {slot.kind} in {slot.name}, not {content!r}")
            case _, Expression() | str() | float() | int():
                inputs[slot.name] = expression(content)
            case _:
                raise TypeError(f"{opcode} needs a value in {slot.name}, not {content!r}")
    return Block(opcode, inputs, fields, branches)


def walk(roots: Iterable[Expression]) -> Iterator[Expression]:
    """Every block, literal and named thing under the roots, parents first, at any depth."""
    pending = list(roots)[::-1]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, Block):
            for branch in reversed(list(node.branches.values())):
                pending.extend(reversed(branch))
            pending.extend(reversed(list(node.inputs.values())))
            pending.extend(named for named in node.fields.values() if not isinstance(named, str))


def substituted(tree: Block, change: Callable[[Expression], Expression]) -> Block:
    """A copy in which `change` has had its way with every input, the innermost first."""
    inputs = {
        slot: change(substituted(each, change) if isinstance(each, Block) else each)
        for slot, each in tree.inputs.items()
    }
    branches = {
        slot: tuple(substituted(each, change) for each in body)
        for slot, body in tree.branches.items()
    }
    return replace(tree, inputs=inputs, branches=branches)

"""What a script does, as a tree in which names are resolved and Scratch's casts are written out.

Equal trees are equal values, and can be keys. Operands are worked out from left to right.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from typing import Any, NamedTuple

from scratchgen.program.symbols import Place
from scratchgen.scratch.tree import Block, Value


class Operation(Enum):
    """The base of `Op`, and of the operations that later stages add to it."""

    __hash__ = object.__hash__  # Enum's own is ten times slower


class Op(Operation):
    """An operation's value is the opcode whose row of the effects table it has, if there is one.

    Each comment gives the operands, and after a semicolon the node's `data`.
    """

    CONSTANT = "constant"  # ; a value
    READ = "data_variable"  # ; a variable, an argument or a temporary

    NUMBER = "number"  # any value, as a number that is not NaN
    TEXT = "text"
    TRUTH = "truth"
    POSITION = "position"  # an index; a list. The place that it means there, or 0 for none.

    ADD = "operator_add"  # numbers
    SUBTRACT = "operator_subtract"
    MULTIPLY = "operator_multiply"
    DIVIDE = "operator_divide"
    MODULO = "operator_mod"
    ROUND = "operator_round"
    FUNCTION = "operator_mathop"  # a number; the menu's choice, in lower case
    RANDOM = "operator_random"  # any two values
    LESS = "operator_lt"
    GREATER = "operator_gt"
    EQUAL = "operator_equals"
    AND = "operator_and"  # truths. As in TurboWarp, the second is skipped if the first decides.
    OR = "operator_or"
    NOT = "operator_not"
    JOIN = "operator_join"  # texts
    CONTAINS = "operator_contains"
    LENGTH = "operator_length"
    LETTER = "operator_letter_of"  # a number, a text

    ITEM = "data_itemoflist"  # a position; a list
    COUNT = "data_lengthoflist"  # ; a list
    FIND = "data_itemnumoflist"  # any value; a list
    CONTENTS = "data_listcontents"  # ; a list

    CALL = "procedures_call"  # the arguments; a routine. A statement, or one of TurboWarp's inputs.
    BLOCK = "block"  # its inputs and menus; an `Opaque`. Any other block, of either shape.

    SEQUENCE = "sequence"  # statements
    SET = "data_setvariableto"  # a value; a variable or a temporary
    APPEND = "data_addtolist"  # a value; a list
    REPLACE = "data_replaceitemoflist"  # a position, a value; a list
    INSERT = "data_insertatlist"  # any index, a value; a list
    DELETE = "data_deleteoflist"  # any index; a list
    CLEAR = "data_deletealloflist"  # ; a list
    IF = "control_if_else"  # a truth, two sequences
    REPEAT = "control_repeat"  # a whole number, a sequence
    WHILE = "control_while"  # a truth, a sequence
    WAIT_UNTIL = "control_wait_until"  # a truth
    RETURN = "procedures_return"  # a value, which is blank for `stop this script`


class Opaque(NamedTuple):
    """A block that is known only by its row of the effects table."""

    opcode: str
    slots: tuple[str, ...]  # the name of each operand


class Node:
    """`block` is the block that it came from, if it has one to itself. Equality ignores that."""

    __slots__ = ("_hash", "args", "block", "data", "op")
    __match_args__ = ("op", "args", "data")

    def __init__(
        self,
        op: Operation,
        args: tuple[Node, ...] = (),
        data: Any = None,
        block: Block | None = None,
    ) -> None:
        self.op, self.args, self.data, self.block = op, args, data, block
        self._hash: int | None = None

    def with_args(self, args: Iterable[Node]) -> Node:
        return Node(self.op, tuple(args), self.data, self.block)

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash((self.op, self.args, self.data))
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Node) or self.op is not other.op:
            return False
        if self.op is Op.CONSTANT:  # Python finds 0.0, -0.0 and False equal
            return repr(self.data) == repr(other.data)
        return bool(self.data == other.data and self.args == other.args)

    def __repr__(self) -> str:
        data = [] if self.data is None else [repr(getattr(self.data, "name", self.data))]
        return f"{self.op.name}({', '.join([*data, *map(repr, self.args)])})"


def constant(value: Value) -> Node:
    return Node(Op.CONSTANT, (), value)


def read(place: Place) -> Node:
    return Node(Op.READ, (), place)


def assign(place: Place, value: Node) -> Node:
    return Node(Op.SET, (value,), place)


def increase(place: Place, amount: Node) -> Node:
    """For a place that holds only finite numbers."""
    return assign(place, Node(Op.ADD, (read(place), amount)))


def sequence(*statements: Node) -> Node:
    """Flat: one that is among the statements is opened."""
    opened = (each.args if each.op is Op.SEQUENCE else (each,) for each in statements)
    return Node(Op.SEQUENCE, tuple(inner for each in opened for inner in each))


def branch(condition: Node, then: Node, otherwise: Node | None = None) -> Node:
    return Node(Op.IF, (condition, sequence(then), sequence(otherwise or NOTHING)))


NOTHING = sequence()
TRUE = constant(True)


def nodes(root: Node) -> Iterator[Node]:
    """The root and all that is under it, parents first."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += node.args[::-1]


def inputs(statement: Node) -> list[Node]:
    """The operands that are values, and not branches."""
    return [each for each in statement.args if each.op is not Op.SEQUENCE]


def with_branches(statement: Node, change: Callable[[Node], Node]) -> Node:
    """The statement, with each of its branches changed."""
    if not statement.args or statement.args[-1].op is not Op.SEQUENCE:
        return statement
    return statement.with_args(
        change(each) if each.op is Op.SEQUENCE else each for each in statement.args
    )

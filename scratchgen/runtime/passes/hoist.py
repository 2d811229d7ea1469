"""Moves out of a statement's inputs whatever must run exactly once, or cannot run in an expression.

What is left has no call, primitive or `pick random`, and is shallow.
"""

from collections.abc import Callable, Iterable

from scratchgen.program import ir
from scratchgen.program.ir import Node, Op, constant, read
from scratchgen.program.kinds import kind_of
from scratchgen.program.lowering import as_text, as_truth
from scratchgen.program.symbols import Place, Routine, describe
from scratchgen.runtime.blocks import IMPLEMENTATIONS, looks
from scratchgen.runtime.operation_rules import parameters
from scratchgen.runtime.passes.plan import Flow, Primitive
from scratchgen.scratch.effects import Kind, effects_of
from scratchgen.support.errors import RunError

_DEEPEST = 24  # Python's parser stops at 200 brackets


class Hoister:
    """For one statement. `before` gathers the statements that must run first."""

    def __init__(self, routine: Routine, warp: bool, invoke: Callable[[Node, Place], Node]) -> None:
        self.before: list[Node] = []
        self._routine, self._warp, self._invoke = routine, warp, invoke
        self._calls = 0

    def statement(self, node: Node) -> Node:
        """Its branches stay as they are."""
        if node.op is Op.BLOCK:
            node = self._primitive(node)
        values = ir.inputs(node)
        return node.with_args((*self._operands(values, 0), *node.args[len(values) :]))

    def value(self, node: Node, depth: int = 0) -> Node:
        if node.op is Op.BLOCK:
            kind, node = kind_of(node), self._primitive(node)
            return self._kept(node.with_args(self._operands(node.args, depth)), self.before, kind)
        if node.op is Op.AND or node.op is Op.OR:
            node = self._logic(node, depth)
        elif node.args:
            start, operands = len(self.before), self._operands(node.args, depth)
            node = node.with_args(operands) if len(self.before) > start else node
        if node.op is Op.CALL:
            self._calls += 1
            self.before.append(self._invoke(node, result := Place("result", is_local=True)))
            return read(result)
        if node.op is Op.RANDOM or node.op is Flow.PRIMITIVE or depth % _DEEPEST == _DEEPEST - 1:
            return self._kept(node, self.before, kind_of(node))
        return node

    def _operands(self, operands: Iterable[Node], depth: int) -> list[Node]:
        done: list[Node] = []
        for operand in operands:
            start, calls = len(self.before), self._calls
            value = self.value(operand, depth + 1)
            if self._calls > calls:  # the call may change what the earlier operands read
                saving: list[Node] = []
                done = [self._kept(each, saving, kind_of(each)) for each in done]
                self.before[start:start] = saving
            done.append(value)
        return done

    def _logic(self, node: Node, depth: int) -> Node:
        first, start = self.value(node.args[0], depth + 1), len(self.before)
        second = self.value(node.args[1], depth + 1)
        if len(self.before) == start:
            return node.with_args((first, second))
        place = Place("truth", is_local=True)
        rest = ir.sequence(*self.before[start:], ir.assign(place, second))
        branches = (rest, ir.NOTHING) if node.op is Op.AND else (ir.NOTHING, rest)
        self.before[start:] = ir.assign(place, first), ir.branch(as_truth(read(place)), *branches)
        return as_truth(read(place))

    def _kept(self, node: Node, statements: list[Node], kind: Kind) -> Node:
        """Adds a statement that stores the value, and gives the node that reads it back."""
        if node.op is Op.CONSTANT or (node.op is Op.READ and node.data.is_local):
            return node
        if node.op is Op.POSITION:  # the list may change before it is used
            return node.with_args([self._kept(node.args[0], statements, kind_of(node.args[0]))])
        place = Place("value", is_local=True, holds=kind if kind is Kind.NUMBER else Kind.ANY)
        statements.append(ir.assign(place, node))
        if kind is Kind.BOOLEAN:
            return as_truth(read(place))
        return as_text(read(place)) if kind is Kind.TEXT else read(place)

    def _primitive(self, node: Node) -> Node:
        opcode, slots = node.data
        if (function := IMPLEMENTATIONS.get(opcode)) is None:
            return Node(Flow.PRIMITIVE, (), self._refusal(node), node.block)
        primitive = Primitive(function, effects_of(opcode), is_heard=function is looks.say)
        given = dict(zip(slots, node.args, strict=True)) | {"WARP": constant(self._warp)}
        wanted = parameters(function)[len(primitive.context) :]
        operands = [given.pop(name.rstrip("_").upper(), constant("undefined")) for name in wanted]
        for unused in given.values():
            if any(each.op is Op.CALL for each in ir.nodes(unused)):
                self.value(unused)
        return Node(Flow.PRIMITIVE, tuple(operands), primitive, node.block)

    def _refusal(self, node: Node) -> Primitive:
        assert node.block
        message = (
            f"Cannot run the block '{describe(node.block)}', under {self._routine}: "
            "it needs the screen, a device or an extension. Run this part in Scratch."
        )

        def refuse() -> None:
            raise RunError(message)

        return Primitive(refuse)

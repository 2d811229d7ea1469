"""Extra statements for a run that is being observed. Other runs pay nothing."""

from collections.abc import Iterator
from typing import NamedTuple

from scratchgen.program import Program, ir
from scratchgen.program.ir import Node, Op, constant, read
from scratchgen.program.symbols import Place, Routine
from scratchgen.runtime.passes.plan import Flow, Primitive
from scratchgen.runtime.vm.world import World
from scratchgen.scratch.effects import Kind
from scratchgen.scratch.tree import Block, List, Value, Variable

BLOCKS_RUN = Place("blocks run", holds=Kind.NUMBER)
_LOOPS = (Op.REPEAT, Op.WHILE)
_READS = (Op.READ, Op.ITEM, Op.FIND, Op.CONTENTS)


class Probes(NamedTuple):
    counting: bool = False  # adds to `BLOCKS_RUN`
    watched: frozenset[Place] = frozenset()  # each write goes to `World.hear`
    # Those that the user gave a value, each with a flag that is 1 until the first read. Until
    # then writes go to `World.guard`, as typed-in values always do.
    given: frozenset[tuple[Place, Place]] = frozenset()


class Observer:
    def __init__(self, program: Program, routine: Routine, probes: Probes) -> None:
        self._program, self._routine, self._probes = program, routine, probes
        self._unread = dict(probes.given)

    def stack(self, stack: Node) -> Node:
        return ir.sequence(*[each for node in stack.args for each in self._statement(node)])

    def _statement(self, node: Node) -> Iterator[Node]:
        node = ir.with_branches(node, self.stack)
        if self._probes.counting and node.block:
            # As Scratch does: a statement and its reporters, and a loop's again on each turn.
            count = ir.increase(BLOCKS_RUN, constant(float(_blocks_in(node.block))))
            yield count
            if node.op in _LOOPS:
                node = node.with_args((node.args[0], ir.sequence(count, node.args[1])))
        for place in self._given_reads(node) if self._unread else ():
            yield ir.assign(self._unread[place], constant(0.0))
        if isinstance(node.data, Place) and node.data in self._unread:
            yield from self._guarded(node)
        else:
            yield node
        if node.op is Op.SET and node.data in self._probes.watched:

            def hear(world: World, value: Value) -> None:
                world.hear(node.data, value)

            yield Node(Flow.PRIMITIVE, (read(node.data),), Primitive(hear, is_heard=True))

    def _given_reads(self, statement: Node) -> list[Place]:
        found: set[Place] = set()
        for node in (each for operand in ir.inputs(statement) for each in ir.nodes(operand)):
            if node.op in _READS:
                found.add(node.data)
            elif node.op is Op.BLOCK:
                found |= self._program.effects.of(node).reads
        return [place for place in self._unread if place in found]

    def _guarded(self, node: Node) -> Iterator[Node]:
        def guard(world: World, operand: Value) -> Value:
            return world.guard(self._routine, node, operand)

        if node.op is Op.SET and node.args[0].op is Op.CONSTANT:
            yield node.with_args([Node(Flow.PRIMITIVE, node.args, Primitive(guard, is_heard=True))])
            return
        if node.op in (Op.SET, Op.CLEAR, Op.DELETE, Op.REPLACE):
            index = node.args[0] if node.op in (Op.DELETE, Op.REPLACE) else constant("all")
            index = index.args[0] if index.op is Op.POSITION else index
            # An index that draws or calls cannot be worked out twice.
            if not any(each.op in (Op.RANDOM, Op.CALL) for each in ir.nodes(index)):
                is_unread = Node(Op.GREATER, (read(self._unread[node.data]), constant(0.0)))
                yield ir.branch(
                    is_unread, Node(Flow.PRIMITIVE, (index,), Primitive(guard, is_heard=True))
                )
        yield node


def _blocks_in(statement: Block) -> int:
    found: list[object] = [statement]
    for block in found:
        found += block.inputs.values() if isinstance(block, Block) else ()
    return sum(isinstance(each, Block | Variable | List) for each in found)

"""Dropping the steps of the old formulas, now that nothing reads them."""

from collections import Counter
from dataclasses import replace

from scratchgen.edit.finding.data_flow import Scripts
from scratchgen.program.ir import Node, Op, nodes
from scratchgen.program.lowering import Lowering
from scratchgen.program.symbols import Routine
from scratchgen.scratch.effects import State
from scratchgen.scratch.tree import Block, Stack, walk


def without_leftovers(scripts: Scripts, routine: Routine, body: Stack) -> Stack:
    """A variable that no script read before is there for people to see, and is still set."""
    program, lines = scripts.program, scripts.symbolic.lines(routine)

    def is_dead(block: Block, node: Node) -> bool:
        effects, line = program.effects.of(node), lines.get(block.id)
        draws = any(each.op is Op.RANDOM for each in nodes(node))
        if (
            not line
            or block.id in twice
            or effects.changes & ~State.CHANCE
            or draws
            or effects.waits
        ):
            return False
        if node.op is Op.IF:
            return not (block.branches or effects.writes) and bool(line.block.branches)
        if node.op is Op.SET and line.target is None:
            return False  # a setting
        if node.op not in (Op.SET, Op.CALL) or any(each.is_list for each in effects.writes):
            return False
        was_read = effects.writes & program.liveness.after(routine, block)
        return bool(was_read) and not effects.writes & live[block.id]

    def pruned(stack: Stack, is_last: bool) -> Stack:
        kept: list[Block] = []
        for block in reversed(stack):
            node, ends = lowered.get(block.id or ""), is_last and not kept
            goes_on = ends and node is not None and node.op is Op.IF
            branches = {name: pruned(each, goes_on) for name, each in block.branches.items()}
            block = replace(block, branches={k: v for k, v in branches.items() if v})
            is_idle_stop = ends and node is not None and node.op is Op.RETURN and not block.inputs
            if not (node and (is_idle_stop or is_dead(block, node))):
                kept.insert(0, block)
        return tuple(kept)

    ids = Counter(each.id for each in walk(body) if isinstance(each, Block))
    twice = {key for key, count in ids.items() if count > 1}  # in both branches of a guard
    while True:
        whole = Lowering(routine).stack(body)
        stacks = (each for each in nodes(whole) if each.op is Op.SEQUENCE)
        lowered = {e.block.id: e for each in stacks for e in each.args if e.block and e.block.id}
        live = program.liveness.with_body(routine, whole)
        if (shorter := pruned(body, True)) == body:
            return body
        body = shorter

"""Writes out when a script spends steps and when it gives way, as Scratch's sequencer has it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from scratchgen.program import Program, ir
from scratchgen.program.ir import NOTHING, Node, Op, constant, read
from scratchgen.program.symbols import Place, Routine
from scratchgen.runtime import operation_rules
from scratchgen.runtime.passes.hoist import Hoister
from scratchgen.runtime.passes.plan import Flow, Invocation, Mark, Plan, Region
from scratchgen.runtime.vm.threads import Awaiting, Pause
from scratchgen.scratch.effects import GivesWay, Kind, State

# Python allows 20 nested loops. What lies deeper becomes a function of its own.
_DEEPEST = 12
_FEW_TURNS = 64  # too few to be a region, or to be paid for in instalments
_INSTALMENT = 10_000.0  # turns that may be paid for at once
# A loop with one of these is paid for turn by turn: it may end early, see the clock or take long.
_NOT_PREPAID = frozenset({
    Op.REPEAT, Op.WHILE, Op.WAIT_UNTIL, Op.CALL, Op.RETURN, Op.BLOCK,
    Op.FIND, Op.CONTENTS, Op.INSERT, Op.DELETE, Op.CONTAINS, Op.JOIN,
})  # fmt: skip
_COMMANDS = frozenset({
    Op.SET, Op.APPEND, Op.REPLACE, Op.INSERT, Op.DELETE, Op.CLEAR, Op.RETURN, Flow.PRIMITIVE,
})  # fmt: skip
_ZERO, _ONE = constant(0.0), constant(1.0)
_STEP, _BREAK = Node(Flow.SPEND, (_ONE,)), Node(Flow.BREAK)


@dataclass(frozen=True)
class _Where:
    warp: bool
    after_promise: Node  # runs if the last block to run here is one with `GivesWay.PROMISE`
    nesting: int = 0


class Scheduling:
    """Makes the body of one plan. `plan_of` gives a callee's, for a caller with or without warp."""

    def __init__(
        self, program: Program, plan: Plan, plan_of: Callable[[Routine, bool], Plan]
    ) -> None:
        self._program, self._plan, self._plan_of = program, plan, plan_of

    def script(self, body: Node, may_refresh: bool) -> Node:
        """`may_refresh`: a no-refresh block that waits, called with the refresh on."""
        where = _Where(self._plan.warp, _return(Node(Flow.MARK, (), Mark.ENDED_IN_PROMISE)))
        planned = self._either_way(body, where) if may_refresh else self._stack(body, where)
        return ir.sequence(_STEP, planned, _return(constant("")))

    def piece(self, body: Node) -> Node:
        planned = self._stack(body, _Where(self._plan.warp, NOTHING))
        return ir.sequence(planned, _return(Node(Flow.MARK, (), Mark.WENT_ON)))

    def _either_way(self, body: Node, where: _Where) -> Node:
        """Each statement without screen refresh, and with it for after a promise."""
        refreshes = _number("refreshes")
        planned = [ir.assign(refreshes, _ZERO)]
        for node in body.args:
            after = where.after_promise if node is body.args[-1] else ir.assign(refreshes, _ONE)
            ways = (self._stack(ir.sequence(node), _Where(warp, after)) for warp in (False, True))
            planned.append(ir.branch(_is_positive(refreshes), *ways))
        return ir.sequence(*planned)

    def _stack(self, stack: Node, where: _Where) -> Node:
        earlier = replace(where, after_promise=NOTHING)
        planned: list[Node] = []
        for place, node in enumerate(stack.args, 1):
            planned += self._statement(node, where if place == len(stack.args) else earlier)
        return ir.sequence(*planned)

    def _statement(self, node: Node, where: _Where) -> Iterator[Node]:
        hoister, op = self._hoister(where), node.op
        if where.nesting > _DEEPEST and op in (Op.IF, Op.REPEAT, Op.WHILE):
            yield self._apart(node, where)
        elif op is Op.WHILE:
            test = ir.branch(hoister.value(node.args[0]), NOTHING, _BREAK)
            tests = [] if node.args[0] == ir.TRUE else [*hoister.before, test]
            yield self._while(node, ir.sequence(*tests), where)
        elif op is Op.WAIT_UNTIL:
            test = ir.branch(hoister.value(node.args[0]), _BREAK)
            yield self._wait_until(node, ir.sequence(*hoister.before, test))
        elif op in _COMMANDS or op in (Op.BLOCK, Op.CALL, Op.IF, Op.REPEAT):
            node = hoister.statement(node)
            yield from hoister.before
            yield self._with_plain_inputs(node, where)
        else:  # a reporter where a statement should be
            hoister.value(node)
            yield from hoister.before

    def _with_plain_inputs(self, node: Node, where: _Where) -> Node:
        if node.op is Op.IF:
            inside = replace(where, nesting=where.nesting + 1)
            return ir.with_branches(node, lambda stack: self._stack(stack, inside))
        if node.op is Op.REPEAT:
            return self._repeat(node, where)
        if node.op is Op.CALL:
            return self._invoke(node, None, where)
        if node.op is Flow.PRIMITIVE and node.data.effects.gives_way is GivesWay.PROMISE:
            return ir.sequence(node, where.after_promise)
        return node

    def _hoister(self, where: _Where) -> Hoister:
        def invoke(call: Node, result: Place) -> Node:
            blank = ir.assign(result, constant(""))
            return self._invoke(call, result, replace(where, after_promise=blank))

        return Hoister(self._plan.routine, where.warp, invoke)

    def _invoke(self, call: Node, result: Place | None, where: _Where) -> Node:
        after = NOTHING
        if self._program.effects.of_routine(call.data).waits and where.after_promise != NOTHING:
            result = result or Place("result", is_local=True)
            after = ir.branch(_is(result, Mark.ENDED_IN_PROMISE), where.after_promise)
        invocation = Invocation(self._plan_of(call.data, where.warp), result, where.nesting)
        return ir.sequence(Node(Flow.INVOKE, call.args, invocation, call.block), after)

    def _apart(self, node: Node, where: _Where) -> Node:
        routine, result = self._plan.routine, Place("result", is_local=True)
        given = [*routine.parameters, *_own_counters(node)]
        piece = Plan(
            routine,
            given,
            lambda plan: Scheduling(self._program, plan, self._plan_of).piece(ir.sequence(node)),
            warp=where.warp,
            gives_way=self._program.effects.of(node).gives_way(where.warp),
        )
        return ir.sequence(
            Node(Flow.INVOKE, tuple(map(read, given)), Invocation(piece, result, None)),
            ir.branch(_is(result, Mark.WENT_ON), NOTHING, _return(read(result))),
        )

    def _repeat(self, node: Node, where: _Where) -> Node:
        (times, body), left = node.args, _number("turns left")
        if times.op is Op.ROUND and times.args[0].op is Op.CONSTANT:
            times = constant(operation_rules.rounded(times.args[0].data))
        elif times.op is Op.ROUND and times.args[0].op in (Op.COUNT, Op.LENGTH):
            times = times.args[0]
        if where.warp and _NOT_PREPAID.isdisjoint(each.op for each in ir.nodes(body)):
            if times.op is Op.CONSTANT and 1 <= times.data <= _FEW_TURNS:
                turns = Node(Flow.TIMES, (times, self._body(body, where)), None, node.block)
                return ir.sequence(Node(Flow.SPEND, (times,)), turns)
            paid, most = _number("turns paid"), constant(_INSTALMENT)
            is_long = Node(Op.GREATER, (read(left), most))
            turn = ir.sequence(
                ir.branch(is_long, ir.assign(paid, most), ir.assign(paid, read(left))),
                ir.assign(left, Node(Op.SUBTRACT, (read(left), read(paid)))),
                Node(Flow.SPEND, (read(paid),)),
                Node(Flow.TIMES, (read(paid), self._body(body, where))),
            )
        else:
            count = ir.increase(left, constant(-1.0))
            turn = ir.sequence(count, self._body(body, where), _end_of_turn(where))
        test = ir.branch(_is_positive(left), NOTHING, _BREAK)
        start = Node(Op.SET, (times,), left, node.block)
        return ir.sequence(start, self._loop(node, left, test, turn))

    def _while(self, node: Node, test: Node, where: _Where) -> Node:
        counter, body = next(iter(_own_counters(node)), None), node.args[1]
        if where.warp or not self._only_polls(node):
            return self._loop(node, counter, test, self._body(body, where), _end_of_turn(where))
        acted = _number("acted")
        marked = (
            each.with_args(
                (each.args[0], ir.sequence(ir.assign(acted, _ONE), each.args[1]), NOTHING)
            )
            for each in body.args
        )
        rest = ir.sequence(_STEP, Node(Flow.PAUSE, (), Pause.INPUT))
        turn = self._body(ir.sequence(ir.assign(acted, _ZERO), *marked), where)
        return self._loop(node, None, turn, ir.branch(_is_positive(acted), Node(Flow.TURN), rest))

    def _only_polls(self, loop: Node) -> bool:
        """`forever`, around nothing but `if key pressed`s, is a way to wait."""
        condition, body = loop.args
        return (condition == ir.TRUE and body != NOTHING) and all(
            each.op is Op.IF and each.args[2] == NOTHING and self._pause(each) is Pause.INPUT
            for each in body.args
        )

    def _wait_until(self, node: Node, test: Node) -> Node:
        waited = _number("waited")
        first = ir.sequence(Node(Flow.PAUSE), ir.assign(waited, _ONE))
        pause = ir.branch(_is_positive(waited), Node(Flow.PAUSE, (), self._pause(node)), first)
        loop = Node(Flow.LOOP, (ir.sequence(test, pause),), None, node.block)
        return ir.sequence(ir.assign(waited, _ZERO), loop)

    def _pause(self, node: Node) -> Pause | Awaiting:
        """What could make its condition true."""
        effects = self._program.effects.of(node.args[0])
        if effects.senses & (State.CLOCK | State.CHANCE) or effects.writes:
            return Pause.CHANGEABLE
        if not effects.senses and all(each.op is not Op.CALL for each in ir.nodes(node.args[0])):
            return Awaiting(effects.reads)
        keys = (each.data.opcode for each in ir.nodes(node.args[0]) if each.op is Op.BLOCK)
        is_keys = effects.senses is State.INPUT and "sensing_answer" not in keys
        return Pause.INPUT if is_keys and not effects.reads else Pause.CONDITION

    def _body(self, body: Node, where: _Where) -> Node:
        straight_on = ir.sequence(_STEP, Node(Flow.CONTINUE))
        return self._stack(body, _Where(where.warp, straight_on, where.nesting + 1))

    def _loop(self, source: Node, counter: Place | None, *turn: Node) -> Node:
        return Node(Flow.LOOP, (ir.sequence(*turn),), Region(self._plan, counter), source.block)


def _own_counters(loop: Node) -> list[Place]:
    """That of a `for each`, which is set before the loop and read in its condition."""
    reads = (each.data for each in ir.nodes(loop.args[0]) if each.op is Op.READ)
    return [place for place in reads if place.is_local and place.holds is Kind.NUMBER]


def _number(name: str) -> Place:
    return Place(name, is_local=True, holds=Kind.NUMBER)


def _is_positive(place: Place) -> Node:
    return Node(Op.GREATER, (read(place), _ZERO))


def _is(place: Place, mark: Mark) -> Node:
    return Node(Flow.IS_MARK, (read(place),), mark)


def _return(value: Node) -> Node:
    return Node(Op.RETURN, (value,))


def _end_of_turn(where: _Where) -> Node:
    return _STEP if where.warp else Node(Flow.TURN)

"""The analyses, against what seeded random programs really do when they run."""

from contextlib import suppress
from functools import partial

import pytest

from scratchgen.program.counters import loop_counters
from scratchgen.program.ir import Op, nodes
from scratchgen.program.kinds import kind_of, kind_of_value
from scratchgen.runtime import Player, operation_rules
from scratchgen.runtime.backends.python.printer import Printer
from scratchgen.runtime.passes.plan import Flow
from scratchgen.runtime.vm.values import plain
from scratchgen.support.errors import RunError
from tests.projects.random_programs import Calculations, Crowd, Reporters
from tests.runtime.making import kinds_of

READS = (Op.READ, Op.ITEM, Op.COUNT, Op.FIND, Op.CONTENTS)
WRITES = (Op.SET, Op.APPEND, Op.REPLACE, Op.INSERT, Op.DELETE, Op.CLEAR)


class Reporting(Printer):
    """Tells a witness of each value, write, call and finished statement."""

    def __init__(self, plan, namespace, witness):
        super().__init__(plan, namespace)
        self.witness = witness

    def tell(self, method, node, *more):
        listener = partial(getattr(self.witness, method), self.plan.routine, node)
        return f"{self.source.constant(listener)}({', '.join(['me', *more])})"

    def expression(self, node):
        code = super().expression(node)
        return code if node.op in WRITES else self.tell("value", node, code)

    def statement(self, node):
        super().statement(node)
        if node.op in WRITES:
            self.source.line(self.tell("wrote", node))
        if node.op is Flow.INVOKE:
            self.source.line(self.tell("called", node))


class Witness:
    def __init__(self, archive):
        self.player = Player(archive, printer=partial(Reporting, witness=self))
        self.program = self.player.program
        self.kinds = kinds_of(self.program)
        self.said_dead = set()  # cells that liveness has said will not be read as they are
        self.times_said = 0

    def effects(self, routine):
        """Of the script, and of every one that could have called it."""
        callers = [routine, *self.program.calls.hats(routine)]
        return [self.program.effects.of_routine(each) for each in callers]

    def value(self, routine, node, me, value):
        if isinstance(node.op, Op) and node.op is not Op.POSITION:
            assert kind_of_value(plain(value)) in kind_of(node)
        if node.op in READS and not node.data.is_local:
            assert kind_of_value(plain(value)) in self.kinds.of(node)
            assert all(node.data in each.reads for each in self.effects(routine))
            assert (me if node.data in me.cells else me.stage, node.data) not in self.said_dead
        return value

    def wrote(self, routine, node, me):
        if not node.data.is_local:
            assert all(node.data in each.writes for each in self.effects(routine))
            if node.op in (Op.SET, Op.CLEAR):
                self.said_dead.discard((me if node.data in me.cells else me.stage, node.data))
            self.finished(routine, node, me)

    def called(self, routine, node, me):
        assert node.data.plan.routine in self.program.calls.callees(routine)
        if node.data.result is None:
            self.finished(routine, node, me)

    def finished(self, routine, node, me):
        if node.block:
            live = self.program.liveness.after(routine, node.block)
            for owner in (me, me.stage):
                dead = [place for place in owner.sprite.places if place not in live]
                self.said_dead.update((owner, place) for place in dead)
                self.times_said += len(dead)


def watched(archive):
    witness = Witness(archive)
    with suppress(RunError):  # some wait for each other
        witness.player.run()
    return witness


@pytest.mark.parametrize("maker", [Calculations, Reporters, Crowd])
def test_a_run_does_nothing_that_the_analyses_rule_out(maker):
    witnesses = [watched(maker(seed).project()) for seed in range(20)]
    if maker is Calculations:
        assert sum(each.times_said for each in witnesses) > 100


def test_a_loop_counter_moves_by_its_step_on_every_turn():
    checked = 0
    for seed in range(60):
        turns = []
        player = Player(Calculations(seed).project(), printer=partial(CountingTurns, turns=turns))
        player.run()
        for routine, block, before, after in turns:
            loop = next(
                each for each in nodes(player.program.bodies[routine]) if each.block is block
            )
            for place, step in loop_counters(routine, loop, player.program.effects).items():
                assert (
                    operation_rules.number(after[place])
                    == operation_rules.number(before[place]) + step
                )
                checked += 1
    assert checked > 500


class CountingTurns(Printer):
    """Keeps all variables as they are before and after each turn of a `repeat`."""

    def __init__(self, plan, namespace, turns):
        super().__init__(plan, namespace)
        self.turns, self.bodies = turns, {}
        for loop in (each for each in plan.nodes if each.op in (Flow.LOOP, Flow.TIMES)):
            if loop.block and loop.block.opcode == "control_repeat":
                last = loop.args[-1].args[-1] if loop.op is Flow.LOOP else loop
                body = last.args[1] if last.op is Flow.TIMES else loop.args[0]
                self.bodies[id(body)] = loop.block

    def statement(self, node):
        if (block := self.bodies.get(id(node))) is None:
            return super().statement(node)
        before = self.source.local(("before", block.id))
        keep = self.source.constant(
            lambda *both: self.turns.append((self.plan.routine, block, *both))
        )
        self.source.line(f"{before} = me.contents()")
        super().statement(node)
        return self.source.line(f"{keep}({before}, me.contents())")

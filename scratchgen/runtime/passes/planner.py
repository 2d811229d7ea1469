"""Runs the passes on each script, when it is first needed."""

from scratchgen.program import Program, ir
from scratchgen.program.ir import Node, Op
from scratchgen.program.lowering import Lowering, as_number
from scratchgen.program.symbols import Routine
from scratchgen.runtime.passes.observe import Observer, Probes
from scratchgen.runtime.passes.plan import Plan
from scratchgen.runtime.passes.schedule import Scheduling


class Planner:
    def __init__(self, program: Program, probes: Probes) -> None:
        self.program, self._probes = program, probes
        self._plans: dict[tuple[Routine, bool], Plan] = {}
        self._thresholds: dict[Routine, Plan] = {}

    def plan(self, routine: Routine, caller_warp: bool = False) -> Plan:
        """The script, as it runs for a caller with or without screen refresh."""
        if plan := self._plans.get((routine, caller_warp)):
            return plan
        effects, own = self.program.effects.of_routine(routine), routine.signature.warp
        if own and caller_warp and not effects.waits:  # then its caller makes no difference
            return self.plan(routine)
        warp, may_refresh = own or caller_warp, own and effects.waits and not caller_warp

        def make_body(plan: Plan) -> Node:
            body = self.program.bodies[routine]
            if self._probes != Probes():
                body = Observer(self.program, routine, self._probes).stack(body)
            return Scheduling(self.program, plan, self.plan).script(body, may_refresh)

        plan = Plan(
            routine, routine.parameters, make_body, warp=warp, gives_way=effects.gives_way(warp)
        )
        return self._plans.setdefault((routine, caller_warp), plan)

    def threshold(self, routine: Routine) -> Plan:
        """The number in its `when timer >` hat."""
        if routine not in self._thresholds:
            value = as_number(Lowering(routine).input(routine.script.hat, "VALUE"))
            body = ir.sequence(Node(Op.RETURN, (value,)))
            self._thresholds[routine] = Plan(
                routine,
                [],
                lambda plan: Scheduling(self.program, plan, self.plan).piece(body),
                warp=True,
                gives_way=self.program.effects.of(value).waits,
            )
        return self._thresholds[routine]

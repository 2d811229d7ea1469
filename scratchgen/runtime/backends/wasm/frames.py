"""Where one call of a plan keeps its arguments and temporaries."""

from scratchgen.program.symbols import Place
from scratchgen.runtime.passes.plan import Flow, Plan
from scratchgen.scratch.effects import Kind


class CallFrame:
    """Offsets in bytes: `values` on the stack of values, and the rest on that of numbers."""

    def __init__(self, plan: Plan) -> None:
        own = [place for place in plan.locals if place not in plan.parameters]
        values = [*plan.parameters, *(place for place in own if place.holds is not Kind.NUMBER)]
        numbers = [place for place in own if place.holds is Kind.NUMBER]
        loops = [node.data for node in plan.nodes if node.op is Flow.LOOP]
        self.values = {place: 8 * n for n, place in enumerate(values)}
        self.numbers = {place: 8 * n for n, place in enumerate(numbers)}
        self.sites = {each: 8 * n for n, each in enumerate([plan.region, *loops], len(numbers))}
        self.values_size = 8 * len(values)
        self.temporaries = range(8 * len(plan.parameters), self.values_size, 8)
        # What it gives to a call is the start of the next frame.
        most = max((len(node.args) for node in plan.nodes if node.op is Flow.INVOKE), default=0)
        self.outgoing = [Place("argument", is_local=True) for _ in range(most)]
        self.values |= {place: self.values_size + 8 * n for n, place in enumerate(self.outgoing)}
        # More than the engine's own stack needs for the call, at an eighth of the size.
        padding = 64 * min(1 + len(loops), 8) + min(len(plan.nodes) // 64, 128) * 8
        self.numbers_size = 8 * (len(numbers) + 1 + len(loops)) + self.values_size + padding

"""A plan as a Python function that records what it computes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from scratchgen.program import Program, ir
from scratchgen.program.ir import NOTHING, Node, Op, Operation
from scratchgen.program.symbols import Place, Routine
from scratchgen.runtime import operation_rules
from scratchgen.runtime.backends.python.printer import Printer
from scratchgen.runtime.backends.python.source import Compiled
from scratchgen.runtime.backends.tape.entries import Site, Store
from scratchgen.runtime.backends.tape.recorder import Recorder, value_of, values_of
from scratchgen.runtime.backends.tape.traced import is_traced, untraced_variables
from scratchgen.runtime.passes.observe import BLOCKS_RUN
from scratchgen.runtime.passes.plan import Flow, Plan, Region
from scratchgen.runtime.vm.world import World
from scratchgen.scratch.effects import Kind

_CASTS = (Op.NUMBER, Op.TEXT, Op.TRUTH)
_ARITHMETIC = (Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE, Op.MODULO)
_CALLER = Place("caller", is_local=True)


@dataclass
class Printing:
    """What the functions of one recording share. `check_time` hears of each turn of a loop."""

    program: Program
    recorder: Recorder
    check_time: Callable[[World], None]
    _sites: dict[Routine, dict[tuple[int, Operation], Site]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.untraced = untraced_variables(self.program.bodies.values())
        self.places = {place for sprite in self.program.sprites for place in sprite.places}

    def site(self, routine: Routine, node: Node) -> Site | None:
        """In the program's own IR, which the passes have copied and cut up."""
        if routine not in self._sites:
            sites = self._sites[routine] = {}
            for stack in ir.nodes(self.program.bodies[routine]):
                for statement in stack.args if stack.op is Op.SEQUENCE else ():
                    parts = (each for value in ir.inputs(statement) for each in ir.nodes(value))
                    for each in (statement, *parts):
                        if each.block:
                            sites[id(each.block), each.op] = Site(each, statement, routine)
        op = Op.CALL if node.op is Flow.INVOKE else node.op
        return self._sites[routine].get((id(node.block), op))


class TapePrinter(Printer):
    """`expression` prints a value, as in any run. `_entry` prints its entry on the tape."""

    def __init__(self, plan: Plan, namespace: dict[str, Any], printing: Printing) -> None:
        super().__init__(plan, namespace)
        self._printing, self._recorder = printing, printing.recorder
        self._depth = 0
        body = printing.program.bodies[plan.routine]
        self._start = self._here = Site(body, body, plan.routine)
        self._traced_locals = set(plan.parameters)
        writes = [each for each in ir.nodes(plan.body) if each.op is Op.SET]
        self._counters = {
            each.data
            for each in writes
            if each.data.is_local and ir.read(each.data) in ir.nodes(each.args[0])
        } - self._traced_locals

    def function(self) -> Compiled:
        names = [self.place(each) for each in self.plan.parameters]
        context = [self._name(self._start), self._name(self.plan.routine), "caller", *names]
        begin = f"{self._name(self._recorder.call)}({', '.join(context)})"
        if self.plan.gives_way:
            self.source.line("if False: yield")
        # A piece of a deep script is handed its scope alone, and goes on in that.
        with self.source.under("if caller and len(caller[0]) == 1:"):
            self.source.line("w0, = caller[0]")
        with self.source.under("else:"):
            self.source.line(f"w0 = {begin}", f"[{', '.join(names)}] = w0.arguments")
        self.statement(self.plan.body)
        return self.source.compile([*names, "*caller"])

    def enter(self, region: Region) -> None:
        """No faster back end may take over."""

    def statement(self, node: Node) -> None:
        source, site = self.source, self._printing.site(self.plan.routine, node)
        self._here = site or self._here
        if node.op is Op.IF and site and self._is_traced(node.args[0]):
            branch = self._recorded(self._recorder.branch, site, self._entry(node.args[0]))
            self._depth += 1
            with source.under(f"if ({self._scope} := {branch}).value:"):
                self.statement(node.args[1])
            if node.args[2] != NOTHING:
                with source.under("else:"):
                    self.statement(node.args[2])
            self._depth -= 1
        elif node.op is Flow.INVOKE:
            called = "" if node.data.nesting is None else f"{self._name(self._here)}, "
            source.line(f"{self.place(_CALLER)} = {called}{self._scope},")
            self._traced_locals.add(node.data.result)
            super().statement(node.with_args((*node.args, ir.read(_CALLER))))
        elif node.op is Op.RETURN and not self._returns_entry(node.args[0]):
            source.line(f"return {self.held(node.args[0])}")
        else:
            if node.op is Flow.SPEND or node.op is Flow.TURN:
                source.line(f"{self._name(self._printing.check_time)}(world)")
            super().statement(node)

    def operand(self, node: Node, number: int = 0, *, stored: bool = False) -> str:
        if node.op is Op.READ and node.data is _CALLER:
            return self.place(_CALLER)
        return self._entry(node) if stored else self.expression(node)

    def write(self, node: Node) -> str:
        op, place, recorder = node.op, node.data, self._recorder
        if place is BLOCKS_RUN:
            return f"{self._scope}.blocks += {int(node.args[0].args[1].data)}"
        if op is Op.SET and place.is_local and place not in self._counters:
            if place in self._traced_locals or self._is_traced(node.args[0]):
                self._traced_locals.add(place)
                return f"{self.place(place)} = {self._entry(node.args[0])}"
        elif op is Op.SET and self._holds_entries(place):
            name, value = self.place(place), self._entry(node.args[0])
            return f"{name} = {self._recorded(recorder.set, self._site(node), value, name)}"
        elif op in (Op.APPEND, Op.REPLACE, Op.INSERT):
            writers = {Op.APPEND: recorder.append, Op.REPLACE: recorder.replace}
            operands = [*map(self._index, node.args[:-1]), self._entry(node.args[-1])]
            writer = writers.get(op, recorder.insert)
            return self._recorded(writer, self._site(node), "world", self.place(place), *operands)
        return super().write(node)

    def expression(self, node: Node) -> str:
        op, place = node.op, node.data
        if op is Op.FIND or op is Op.CONTENTS:
            items = f"{self._name(values_of)}({self.place(place)})"
            operands = [items, self.expression(node.args[0])] if node.args else ["world", items]
            return f"{self._name(operation_rules.rule_of(node))}({', '.join(operands)})"
        plain = super().expression(node)
        if op is Op.ITEM or op is Flow.PRIMITIVE or (op is Op.READ and self._holds_entries(place)):
            plain = f"{self._name(value_of)}({plain})"
            if op is Op.READ and place.holds is Kind.NUMBER:  # an entry keeps no trace of a cast
                return f"{self._name(operation_rules.number)}({plain})"
        return plain

    def _entry(self, node: Node) -> str:
        op, recorder = node.op, self._recorder
        if op is Op.CONSTANT:
            site = Site(node, self._here.statement, self.plan.routine)
            return self._name(recorder.literal(site))
        if op is Flow.PRIMITIVE or (op is Op.READ and node.data.is_local):
            return self._recorded(recorder.constant, self._here, super().expression(node))
        if not self._is_traced(node):
            return self._recorded(recorder.constant, self._here, self.expression(node))
        if op in _CASTS:
            return self._entry(node.args[0])
        if op is Op.READ:
            name = self.place(node.data)
            saved = self._recorded(recorder.saved, self._here, self._name(node.data), name)
            return f"({name} if type({name}) is {self._name(Store)} else ({name} := {saved}))"
        site = self._site(node)
        if op is Op.ITEM:
            index = self._index(node.args[0])
            return self._recorded(recorder.item, site, "world", self.place(node.data), index)
        operands = ", ".join(map(self._entry, node.args))
        if op in _ARITHMETIC:
            return f"{self._name(recorder.arithmetic(site))}({operands}, {self._scope})"
        return f"{self._name(recorder.operation(site))}(world, {self._scope}, {operands})"

    def _index(self, node: Node) -> str:
        return self.expression(node.args[0] if node.op is Op.POSITION else node)

    def _returns_entry(self, value: Node) -> bool:
        return self.plan.routine.is_custom_block and self._is_traced(value)

    def _is_traced(self, node: Node) -> bool:
        return is_traced(node, self._holds_entries)

    def _holds_entries(self, place: Place) -> bool:
        if place.is_local:
            return place in self._traced_locals
        return place in self._printing.places and place not in self._printing.untraced

    def _site(self, node: Node) -> Site:
        routine = self.plan.routine
        return self._printing.site(routine, node) or Site(node, self._here.statement, routine)

    def _recorded(self, method: object, site: Site, *operands: str) -> str:
        return f"{self._name(method)}({', '.join([self._name(site), *operands, self._scope])})"

    def _name(self, thing: object) -> str:
        return self.source.constant(thing)

    @property
    def _scope(self) -> str:
        return f"w{self._depth}"

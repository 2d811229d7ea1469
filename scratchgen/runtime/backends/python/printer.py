"""A plan as a Python function, or a generator if it gives way, that calls the rules."""

import itertools
from typing import Any

from scratchgen.program.ir import NOTHING, Node, Op
from scratchgen.program.symbols import Place
from scratchgen.runtime import operation_rules
from scratchgen.runtime.backends.python.source import Compiled, Source
from scratchgen.runtime.passes.plan import Flow, Invocation, Plan, Region, RegionExit
from scratchgen.runtime.vm import values
from scratchgen.scratch.cast import to_units
from scratchgen.scratch.effects import GivesWay

_WAITING = (GivesWay.WAITS, GivesWay.PROMISE)


class Printer:
    """Other back ends that run on Python override `expression`, `operand` or `command`."""

    def __init__(self, plan: Plan, namespace: dict[str, Any]) -> None:
        self.plan = plan
        self.source = Source(namespace)

    def function(self) -> Compiled:
        parameters = [self.place(each) for each in self.plan.parameters]
        if self.plan.gives_way:
            self.source.line("if False: yield")
        self.enter(self.plan.region)
        self.statement(self.plan.body)
        return self.source.compile(parameters)

    def statement(self, node: Node) -> None:
        source, line = self.source, self.source.line
        match node:
            case Node(Op.SET | Op.APPEND | Op.REPLACE | Op.INSERT | Op.DELETE | Op.CLEAR):
                self.command(node)
            case Node(Op.SEQUENCE, statements):
                for each in statements:
                    self.statement(each)
            case Node(Op.IF, (condition, then, otherwise)):
                with source.under(f"if {self.operand(condition)}:"):
                    self.statement(then)
                if otherwise != NOTHING:
                    with source.under("else:"):
                        self.statement(otherwise)
            case Node(Flow.LOOP, (body,), region):
                with source.under("while True:"):
                    if region:
                        self.enter(region)
                    self.statement(body)
            case Node(Flow.TIMES, (count, body)):
                turns = f"{source.constant(itertools.repeat)}(None, int({self.operand(count)}))"
                with source.under(f"for _ in {turns}:"):
                    self.statement(body)
            case Node(Flow.BREAK):
                line("break")
            case Node(Flow.CONTINUE):
                line("continue")
            case Node(Flow.SPEND, (count,)):
                line(
                    f"if (steps := steps + {self.operand(count)}) > limit: world.clock.checkpoint()"
                )
            case Node(Flow.TURN):
                line("if (steps := steps + 1.0) > horizon: yield")
            case Node(Flow.PAUSE, _, pause):
                line(f"yield {source.constant(pause)}")
            case Node(Op.RETURN, (value,)):
                line(f"return {self.operand(value, stored=True)}")
            case Node(Flow.INVOKE, arguments, invocation):
                self._invoke(invocation, arguments)
            case Node(Flow.PRIMITIVE, operands, primitive):
                call = self.call(node, [self.operand(each, n) for n, each in enumerate(operands)])
                line(f"yield from {call}" if primitive.effects.gives_way in _WAITING else call)
            case _:
                raise NotImplementedError(node.op)

    def command(self, node: Node) -> None:
        """A statement that writes a variable or a list."""
        self.source.line(self.write(node))

    def write(self, node: Node) -> str:
        if node.op is Op.SET:
            return f"{self.place(node.data)} = {self.held(node.args[0])}"
        return self.expression(node)

    def operand(self, node: Node, number: int = 0, *, stored: bool = False) -> str:
        """A statement's input. It may write lines first; `number` keeps several apart."""
        return self.held(node) if stored else self.expression(node)

    def held(self, node: Node) -> str:
        if node.op is Op.CONSTANT:
            return self.source.constant(values.imported(node.data))
        return f"{self.source.constant(values.held)}({self.expression(node)})"

    def expression(self, node: Node) -> str:
        op = node.op
        if op is Op.READ:
            return self.place(node.data)
        if op is Op.CONSTANT:
            is_text = isinstance(node.data, str)
            return self.source.constant(to_units(node.data) if is_text else node.data)
        operands = [self.expression(each) for each in node.args]
        if op is Op.AND or op is Op.OR:
            return f"({operands[0]} {'and' if op is Op.AND else 'or'} {operands[1]})"
        if op is Op.NOT:
            return f"(not {operands[0]})"
        if op is Flow.MARK or op is Flow.IS_MARK:
            return " is ".join([*operands, self.source.constant(node.data)])
        return self.call(node, operands)

    def call(self, node: Node, operands: list[str]) -> str:
        """Of the node's rule or primitive."""
        function = (
            node.data.function if node.op is Flow.PRIMITIVE else operation_rules.rule_of(node)
        )
        context = [
            self.place(node.data) if name == "items" else name
            for name in operation_rules.parameters(function)
            if name in ("world", "me", "items")
        ]
        return f"{self.source.constant(function)}({', '.join(context + operands)})"

    def place(self, place: Place) -> str:
        return self.source.local(place) if place.is_local else self.source.shared(place)

    def enter(self, region: Region) -> None:
        """Let a faster back end take over, if one has claimed the region."""
        source = self.source
        counter = self.place(region.counter) if region.counter else "None"
        arguments = ", ".join(["me", counter, *map(self.place, self.plan.parameters)])
        with source.under(f"if {source.shared(region)}:"):
            call = f"{'yield from ' * self.plan.gives_way}{source.shared(region)}({arguments})"
            source.line(f"outcome, value = {call}")
            source.line(f"if outcome is {source.constant(RegionExit.RETURNED)}: return value")
            if region is not self.plan.region:
                source.line(f"if outcome is {source.constant(RegionExit.BROKE)}: break")
            if region.counter:
                source.line(f"{counter} = value")

    def _invoke(self, invocation: Invocation, arguments: tuple[Node, ...]) -> None:
        plan, result, nesting = invocation
        given = [self.operand(each, n, stored=True) for n, each in enumerate(arguments)]
        call = f"{self.source.shared(plan)}({', '.join(given)})"
        if plan.gives_way and nesting is None:
            call = f"yield from {call}"
        elif plan.gives_way:  # the scheduler runs it, so that recursion needs none of C's stack
            call = f"yield {call}, {plan.call_number}, {nesting}"
        self.source.line(f"{self.place(result)} = {call}" if result else call)

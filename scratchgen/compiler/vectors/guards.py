"""Statements that stop a block, and say why, when its lists do not fit together."""

from collections.abc import Iterator
from dataclasses import dataclass

from scratchgen.compiler.vectors.record import ListRecord
from scratchgen.compiler.vectors.rows import Count
from scratchgen.formula.vectors.dense import DenseLayer
from scratchgen.formula.vectors.function import LIST_LIMIT, Stored
from scratchgen.scratch.builder import if_, join, mathop, repeat, say
from scratchgen.scratch.tree import (
    Block,
    Expression,
    List,
    Operand,
    Stack,
    Statements,
    block,
    stack,
)

_STOP = block("control_stop", "this script")


@dataclass(frozen=True)
class Guards:
    record: ListRecord
    can_speak: bool = True  # the Stage has no `say` block

    def before(self) -> Stack:
        """For the top of any block but `learn`."""
        record, function, names = self.record, self.record.function, self.record.names
        is_forward = record.role == "forward"
        source = names.input if is_forward else names.kept_input
        length = source.length()
        checks: list[Statements] = [record.problem.set("")]
        if record.role == "pass back":
            assert isinstance(function, DenseLayer)
            checks.append(self._divides(names.output_gradient, function.outputs))
            return stack(checks, self._stored(length))
        checks.append(self._divides(source, function.multiple))
        if function.gives_number:
            checks.append(self._fail_if(length.equals(0), f"'{source.name}' is empty."))
        elif not is_forward:
            checks.append(self._holds(names.output_gradient, self._outputs(length)))
        if isinstance(function, DenseLayer):
            if is_forward and function.outputs > function.inputs:
                too_many = f"'{source.name}' gives more outputs than a list can hold."
                checks.append(self._fail_if(self._outputs(length) > LIST_LIMIT, too_many))
        elif not function.gives_number:
            kept = [names.kept_input.clear()] * (is_forward and names.kept_input != source)
            checks.append(if_(length.equals(0), kept, self._emptied(), _STOP))
        return stack(checks, self._stored(length))

    def item_number(self, number: Expression, count: Count, name: str) -> Block:
        is_whole = mathop("floor", number).equals(number)
        return self._fail_if(
            ~(is_whole & (number > 0) & ~(number > count)),
            f"{name} is ", number, ", but must be an item number from 1 to ", count, ".",
        )  # fmt: skip

    def _outputs(self, length: Expression) -> Expression:
        function = self.record.function
        if isinstance(function, DenseLayer):
            return length / function.inputs * function.outputs
        return length / 2 if function.inputs_per_output == 2 else length

    def _stored(self, length: Expression) -> Iterator[Statements]:
        record, function = self.record, self.record.function
        for each in function.stored:
            if not isinstance(place := record.place(each), List):
                continue
            count = self._count(each, length)
            if each.start is None or isinstance(function, DenseLayer):
                yield self._holds(place, count)
            else:
                yield self._refitted(place, count, each.start)
            if each.is_learnt and record.role == "backward":
                gradient = record.gradient(each)
                assert isinstance(gradient, List)
                yield if_(~gradient.length().equals(count), self._filled(gradient, count, 0))

    def _count(self, stored: Stored, length: Expression) -> Count:
        function = self.record.function
        if function.size and stored.start is not None:
            return function.count(stored, function.size)
        row = function.size or 2
        inputs_each = row // function.count(stored, row)
        return length / inputs_each if inputs_each > 1 else length

    def _refitted(self, items: List, count: Count, start: float) -> Block:
        """A list that is empty, or has learnt nothing, takes the length that is needed."""
        at = self.record.names.variable("index 1")
        is_changed = ~items.item(at).equals(start)
        return if_(
            ~items.length().equals(count),
            at.set(0),
            repeat(items.length(), at.change(1), if_(is_changed, self._too_few(items, count))),
            self._filled(items, count, start),
        )

    def _filled(self, items: List, count: Count, value: float) -> Stack:
        return stack(items.clear(), repeat(count, items.add(value)))

    def _divides(self, items: List, multiple: int) -> Statements:
        parts = f"rows of {multiple}" if self.record.function.size else "two halves"
        check = self._fail_if(
            items.length() % multiple > 0,
            f"'{items.name}' has ", items.length(), f" items, which do not divide into {parts}.",
        )  # fmt: skip
        return [check] * (multiple > 1)

    def _holds(self, items: List, count: Count) -> Block:
        return if_(~items.length().equals(count), self._too_few(items, count))

    def _too_few(self, items: List, count: Count) -> Stack:
        return self._fail(f"'{items.name}' has ", items.length(), " items, but needs ", count, ".")

    def _fail_if(self, condition: Expression, *message: Operand) -> Block:
        return if_(condition, self._fail(*message))

    def _fail(self, *message: Operand) -> Stack:
        """No earlier result is left to be taken for this one. What the block reads is kept."""
        record, names = self.record, self.record.names
        read = [names.input, *[names.output_gradient] * (record.role != "forward")]
        is_kept = record.written in read or record.role == "update"
        return stack(
            record.problem.set(join(*message)),
            [say(record.problem)] * self.can_speak,
            () if is_kept else self._emptied(),
            _STOP,
        )

    def _emptied(self) -> Block:
        written = self.record.written
        return written.clear() if isinstance(written, List) else written.set("")

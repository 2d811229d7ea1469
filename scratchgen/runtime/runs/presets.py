"""Values that the user gives a run, which the project's own set-up must not quietly undo."""

from collections.abc import Callable, Sequence

from scratchgen.program.calls import started
from scratchgen.program.ir import Node, Op, inputs, nodes
from scratchgen.program.symbols import Place, Routine, started_by
from scratchgen.runtime import operation_rules
from scratchgen.runtime.engine import Engine
from scratchgen.runtime.runs.user_input import is_mistyped_number, refuse_mistyped_number
from scratchgen.runtime.vm import values
from scratchgen.scratch.cast import parse_number, to_number, to_text
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import InputError


class Preset:
    def __init__(
        self,
        engine: Engine,
        place: Place,
        given: Value | Sequence[Value],
        note: Callable[[str], None],
    ) -> None:
        self.flag = engine.unread_flag(place)
        self._unread = engine.world.stage.cells[self.flag]
        self._program, self._place, self._given, self._note = engine.program, place, given, note
        self._seen: set[tuple[Routine, str | None]] = set()  # the blocks that have set a literal
        self._replaced: set[float] = set()
        self._deleted = 0
        self._writes = {
            node
            for body in self._program.bodies.values()
            for node in nodes(body)
            if node.op is Op.SET and node.data is place
        }

    def replaces(self, value: Value) -> None:
        """Text in place of a number is most likely a slip."""
        given = self._given
        if not isinstance(given, str) or parse_number(given) is not None:
            return
        if to_number(value):  # a 0 says little: every new variable holds one
            refuse_mistyped_number(given)
        if to_number(value) or is_mistyped_number(given):
            self._note(f"'{given}' is not a number, so '{self._place.name}' counts as 0 in sums.")

    def guard(self, routine: Routine, write: Node, operand: Value) -> Value:
        """`operand` is the literal that a variable is set to, or the index that is overwritten."""
        if write.op is Op.SET and write.args[0].op is Op.CONSTANT:
            return self._instead_of(write.args[0].data, routine, write)
        if not isinstance(self._given, str | float | int):
            if operand == "all":
                self._deleted = len(self._given)
            elif write.op is Op.DELETE:
                self._deleted += 1
            else:
                self._replaced.add(operation_rules.number(operand))
            if not 0 < len(self._given) <= self._deleted + len(self._replaced):
                return operand
        raise InputError(
            f"{routine} overwrites '{self._place.name}' before anything reads it, so your value "
            "would have no effect. Change that script in Scratch, or use --call to skip it."
        )

    def _instead_of(self, literal: Value, routine: Routine, write: Node) -> Value:
        """A literal gives way if it is a starting value, and not if it is a later change."""
        assert isinstance(self._given, str | float | int)
        key = routine, write.block.id if write.block else None
        is_constant = len(self._writes) == 1  # the project never gives it another value
        if key in self._seen:
            return values.imported(self._given if is_constant else literal)
        self._seen.add(key)
        sets = f"{routine} sets '{self._place.name}' to {to_text(literal)}"
        if is_constant or self._unread.cell_contents or self._sets_up(write):
            self.replaces(literal)
            when = "there" if is_constant else "there, the first time"
            self._note(f"{sets}. This run uses {to_text(self._given)} {when}.")
            return values.imported(self._given)
        self._note(f"{sets} after your value was used. That change stands.")
        return values.imported(literal)

    def _sets_up(self, write: Node) -> bool:
        """Whether it is the first use of the variable that a green flag script leads to."""
        flags = started_by(self._program.sprites, "event_whenflagclicked")
        uses = (self._first_use(flag, set()) for flag in flags)
        return any(use and use.block is write.block for use in uses)

    def _first_use(self, routine: Routine, seen: set[Routine]) -> Node | None:
        """Follows calls and broadcasts. A C block counts as one statement."""
        seen.add(routine)
        for statement in self._program.bodies[routine].args:
            for node in nodes(statement):
                if node.data is self._place:
                    return statement
                for other in started(self._program.sprites, node):
                    if other not in seen and (use := self._first_use(other, seen)):
                        return use if len(inputs(statement)) == len(statement.args) else statement
        return None

"""Values that the user gives a run, which the project's own set-up must not quietly undo."""

from collections.abc import Callable, Sequence

from scratchgen.runtime import values
from scratchgen.runtime.analysis import place_of
from scratchgen.runtime.program import Place, Routine, Sprite, started_by
from scratchgen.runtime.user_input import refuse_mistyped_number
from scratchgen.scratch.cast import parse_number, to_number, to_text
from scratchgen.scratch.tree import Block, Message, Value, walk
from scratchgen.support.errors import InputError


class Preset:
    """Translated code clears `unread` at the first read, and reports writes until then."""

    def __init__(
        self,
        place: Place,
        given: Value | Sequence[Value],
        sprites: Sequence[Sprite],
        note: Callable[[str], None],
    ) -> None:
        self.unread = True
        self._place = place
        self._given = given
        self._sprites = sprites
        self._note = note
        self._overrides: dict[str | None, bool] = {}  # by the id of the block that sets a literal
        self._replaced: set[float] = set()
        self._deleted = 0

    def replaces(self, value: Value) -> None:
        """Text in place of a number is most likely a slip."""
        if to_number(value) and isinstance(self._given, str) and parse_number(self._given) is None:
            refuse_mistyped_number(self._given)
            self._note(
                f"'{self._given}' is not a number, so '{self._place.name}' counts as 0 in sums."
            )

    def instead_of(self, literal: Value, routine: Routine, block: Block) -> Value:
        """A literal gives way if it is a starting value, and not if it is a later change."""
        assert isinstance(self._given, str | float | int)
        key = f"{routine.number} {block.id}"
        if key not in self._overrides:
            self._overrides[key] = self.unread or self._sets_up(block)
            sets = f"{routine} sets '{self._place.name}' to {to_text(literal)}"
            if self._overrides[key]:
                self.replaces(literal)
                self._note(f"{sets}. This run uses {to_text(self._given)} there.")
            else:
                self._note(f"{sets} after your value was used. That change stands.")
        return values.imported(self._given if self._overrides[key] else literal)

    def overwrite(self, routine: Routine, block: Block, index: Value | None) -> None:
        """Refuse to go on once nothing of the given value is left."""
        if not isinstance(self._given, str | float | int):
            if index is None or index == "all":
                self._deleted = len(self._given)
            elif block.opcode == "data_deleteoflist":
                self._deleted += 1
            else:
                self._replaced.add(values.number(index))
            if not 0 < len(self._given) <= self._deleted + len(self._replaced):
                return
        raise InputError(
            f"{routine} overwrites '{self._place.name}' before anything reads it, so your value "
            "would have no effect. Change that script in Scratch, or use --call to skip it."
        )

    def _sets_up(self, block: Block) -> bool:
        """Whether it is the first use of the variable that a green flag script leads to."""
        return any(
            self._first_use(flag, set()) is block
            for flag in started_by(self._sprites, "event_whenflagclicked")
        )

    def _first_use(self, routine: Routine, seen: set[Routine]) -> Block | None:
        """Follows calls and broadcasts. A C block counts as one statement."""
        seen.add(routine)
        for statement in routine.script.body:
            for node in walk([statement]):
                if place_of(routine, node) is self._place:
                    return statement
                for other in self._leads_to(routine, node):
                    if other not in seen and (use := self._first_use(other, seen)):
                        return statement if statement.branches else use
        return None

    def _leads_to(self, routine: Routine, node: object) -> list[Routine]:
        if isinstance(node, Message):
            message = routine.sprite.message(node)
            return started_by(self._sprites, "event_whenbroadcastreceived", message)
        callee = routine.sprite.callee(node) if isinstance(node, Block) else None
        return [callee] if callee else []

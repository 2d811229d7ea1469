"""Values that the user gives a run, which the project's own set-up must not quietly undo."""

from collections.abc import Callable, Sequence

from scratchgen.errors import InputError
from scratchgen.runtime import values
from scratchgen.runtime.analysis import place_of
from scratchgen.runtime.program import Place, Routine
from scratchgen.runtime.typed import refuse_mistyped_number
from scratchgen.scratch.cast import to_number, to_text
from scratchgen.scratch.tree import Block, Value, walk


class Preset:
    """Translated code clears `unread` at the first read, and reports writes until then."""

    def __init__(
        self, place: Place, given: Value | Sequence[Value], note: Callable[[str], None]
    ) -> None:
        self.unread = True
        self._place = place
        self._given = given
        self._note = note
        self._overrides: dict[str | None, bool] = {}  # by the id of the block that sets a literal
        self._replaced: set[float] = set()
        self._deleted = 0

    def instead_of(self, literal: Value, routine: Routine, block: Block) -> Value:
        """A literal gives way if it is a starting value, and not if it is a later change."""
        assert isinstance(self._given, str | float | int)
        key = f"{routine.number} {block.id}"
        if key not in self._overrides:
            self._overrides[key] = self.unread or self._opens_script(routine, block)
            if self._overrides[key]:
                if to_number(literal):
                    refuse_mistyped_number(self._given)
                self._note(
                    f"{routine} sets '{self._place.name}' to {to_text(literal)}. "
                    f"This run uses {to_text(self._given)} there."
                )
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

    def _opens_script(self, routine: Routine, block: Block) -> bool:
        """Whether it is a green flag script's first use of the variable, outside any C block."""
        if routine.script.hat.opcode == "event_whenflagclicked":
            for statement in routine.script.body:
                if any(place_of(routine, node) is self._place for node in walk([statement])):
                    return statement is block
        return False

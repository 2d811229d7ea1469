"""Which of a project's writes to a variable can follow which, as its scripts read."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TypeAlias

from scratchgen.scratch.tree import Block, Literal, Message, Script, Stack, Variable, walk
from scratchgen.support.python_limits import RecursionRoom

_DEPTH = 50_000  # frames, for blocks nested and calls chained as deep as the reader allows


@dataclass(frozen=True, eq=False)
class Write:
    target: int  # its place among the project's targets
    block: Block
    variable: Variable
    is_optional: bool  # it stands in an `if`, with no loop between

    @property
    def builds_on_last(self) -> bool:
        is_change = self.block.opcode == "data_changevariableby"
        return is_change or self.variable in walk(self.block.inputs.values())

    @property
    def is_reset(self) -> bool:
        """It sets a typed-in value. Within an `if`, any but 0 is a result, such as a cap."""
        value = self.block.inputs.get("VALUE")
        if self.builds_on_last or not isinstance(value, Literal):
            return False
        return not self.is_optional or value.value in (0, "0", "0.0", "")

    @property
    def is_count(self) -> bool:
        """It always adds the same, as for a row or an epoch."""
        named = (node for node in walk(self.block.inputs.values()) if node != self.variable)
        return (
            self.builds_on_last
            and not self.is_optional
            and all(
                isinstance(node, Literal) or getattr(node, "opcode", "") == "operator_add"
                for node in named
            )
        )


# The first and the last write of some blocks, if they have any.
_Ends: TypeAlias = tuple[Write, Write] | None


class WriteOrder:
    """`after[write]` holds the writes that can come next, and None for the end of the run."""

    def __init__(
        self, scripts: Sequence[Sequence[Script]], is_wanted: Callable[[int, Variable], bool]
    ) -> None:
        self.after: dict[Write, set[Write | None]] = {}
        self._is_wanted = is_wanted
        self._called: dict[object, list[tuple[int, Script]]] = defaultdict(list)
        self._ends: dict[object, _Ends] = {}
        self._running: dict[object, bool] = {}  # and whether it has called itself
        for target, own in enumerate(scripts):
            for script in own:
                self._called[_name(target, script.hat)].append((target, script))
        # A receiver that no script names still runs: a broadcast's name can be computed.
        with RecursionRoom(_DEPTH):
            for target, script in self._called.pop(None, ()):
                self._close(self._stack(target, script.body, False))
            for name in self._called:
                if isinstance(name, str) and name not in self._ends:
                    self._close(self._call(name, False))

    def reached_from(self, writes: set[Write]) -> set[Write]:
        """All that can come some time after one of these."""
        reached: set[Write] = set()
        while writes := set(filter(None, chain(*map(self.after.__getitem__, writes)))) - reached:
            reached |= writes
        return reached

    def _close(self, ends: _Ends) -> None:
        if ends:
            self.after[ends[1]].add(None)

    def _stack(self, target: int, body: Stack, is_optional: bool) -> _Ends:
        return self._joined([self._block(target, block, is_optional) for block in body])

    def _block(self, target: int, block: Block, is_optional: bool) -> _Ends:
        if block.opcode in ("data_setvariableto", "data_changevariableby"):
            variable = block.fields.get("VARIABLE")
            if not isinstance(variable, Variable) or not self._is_wanted(target, variable):
                return None
            write = Write(target, block, variable, is_optional)
            self.after[write] = set()
            return write, write
        if (name := _name(target, block)) is not None:
            return self._call(name, is_optional)
        is_choice = block.opcode.startswith("control_if")
        ends = self._stack(target, tuple(chain(*block.branches.values())), is_choice)
        return ends if is_choice else self._looped(ends)

    def _call(self, name: object, is_optional: bool) -> _Ends:
        if name in self._running:
            self._running[name] = True
            return None
        if name not in self._ends:
            self._running[name] = False
            scripts = self._called.get(name, ())
            ends = self._joined([self._stack(at, each.body, is_optional) for at, each in scripts])
            self._ends[name] = self._looped(ends) if self._running.pop(name) else ends
        return self._ends[name]

    def _joined(self, parts: Sequence[_Ends]) -> _Ends:
        whole: _Ends = None
        for first, last in filter(None, parts):
            if whole:
                self.after[whole[1]].add(first)
            whole = (whole[0] if whole else first), last
        return whole

    def _looped(self, ends: _Ends) -> _Ends:
        if ends:
            self.after[ends[1]].add(ends[0])
        return ends


def _name(target: int, block: Block) -> object:
    """What a call or a broadcast shares with the hats that it starts."""
    if block.signature:
        return target, block.signature.proccode
    message = block.fields.get("BROADCAST_OPTION") or block.inputs.get("BROADCAST_INPUT")
    return message.name.upper() if isinstance(message, Message) else None

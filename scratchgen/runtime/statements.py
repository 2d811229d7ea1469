"""Scripts to Python: a generator where a script can give way, else a plain function."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from types import CodeType
from typing import Any

from scratchgen.runtime.analysis import LOOPS, place_of
from scratchgen.runtime.blocks.lists import LIST_LIMIT
from scratchgen.runtime.expressions import Expressions
from scratchgen.runtime.forms import Attempt, Code, Ready
from scratchgen.runtime.loops import LoopBody, Sweep
from scratchgen.runtime.probes import Probes, ProbeWriter
from scratchgen.runtime.program import Place, Routine
from scratchgen.runtime.registry import COMMANDS, REPORTERS, Kind
from scratchgen.runtime.source import Source
from scratchgen.runtime.texts import LONG_TEXT
from scratchgen.scratch.builder import join
from scratchgen.scratch.tree import Block, Expression, Literal, Stack, walk

# Python allows 20 nested loops and 100 indents. What lies deeper becomes a function of its own.
_DEEPEST = 14
# Scratch finds the block after one of these in a way of its own. It goes straight on to a loop's
# next turn, and in the outermost stack of a no-refresh block it forgets not to refresh.
_PROMISES = {
    "looks_sayforsecs",
    "looks_thinkforsecs",
    "sensing_askandwait",
    "sound_setvolumeto",
    "sound_changevolumeby",
    "sound_seteffectto",
    "sound_changeeffectby",
    "sound_playuntildone",
}
_ENDED_IN_PROMISE = "False"  # what a custom block then returns; `stop this script` returns True


@dataclass(frozen=True)
class Part:
    """What becomes one Python function: a script, with or without screen refresh."""

    routine: Routine
    warp: bool
    branch: Stack = ()  # only this piece of it, which is nested too deep
    is_hat_value: bool = False  # only the number in its hat
    may_refresh: bool = False  # a no-refresh block that waits, called with the refresh on

    @classmethod
    def called(cls, routine: Routine, *, warp: bool = False) -> "Part":
        """A whole script, as it runs for a caller with or without screen refresh."""
        own = routine.signature.warp
        return cls(routine, warp or own, may_refresh=own and routine.waits and not warp)

    @property
    def symbol(self) -> str:
        piece = id(self.branch) if self.branch else "hat" if self.is_hat_value else ""
        return f"f{self.routine.number}_{self.warp:d}{self.may_refresh:d}_{piece}"

    @property
    def gives_way(self) -> bool:
        return self.routine.gives_way(self.warp)


def translate(part: Part, namespace: dict[str, Any], probes: Probes) -> tuple[CodeType, list[Part]]:
    """The part's code, and the parts that it calls."""
    writer = _Writer(part, Source(namespace), probes)
    return writer.function(), list(writer.needs.values())


class _Writer:
    def __init__(self, part: Part, source: Source, probes: Probes) -> None:
        self.needs: dict[str, Part] = {}
        self._part = part
        self._warp = part.warp
        self._source = source
        self._line = source.line
        self._reporters = Expressions(source, part.routine)
        self._probes = ProbeWriter(probes, self._reporters)
        self._roomy: dict[str, str] = {}  # stand-ins for the lists that the present loop adds to
        self._parameters = [place.symbol for place in part.routine.parameters]

    def function(self) -> CodeType:
        part, script = self._part, self._part.routine.script
        if part.is_hat_value:
            self._line(f"return number({self._value(script.hat, 'VALUE')})")
            return self._source.compile([])
        if part.gives_way:
            self._line("if False: yield")
        if part.branch:
            self._stack(part.branch, "")
        else:
            self._step()
            (self._either_way if part.may_refresh else self._stack)(
                script.body, f"return {_ENDED_IN_PROMISE}"
            )
        return self._source.compile(self._parameters)

    def _either_way(self, stack: Stack, after_promise: str) -> None:
        """Each statement without screen refresh, and with it for after a promise."""
        self._line("refreshes = False")
        for block in stack:
            for heading, warp in (("if refreshes:", False), ("else:", True)):
                self._warp = warp
                with self._source.under(heading):
                    self._stack(
                        (block,), after_promise if block is stack[-1] else "refreshes = True"
                    )

    def _stack(self, stack: Stack, after_promise: str) -> None:
        """`after_promise` is the line to run if the last block to run is one of `_PROMISES`."""
        if self._source.depth > _DEEPEST and stack:
            inner = Part(self._part.routine, self._warp, stack)
            call = f"{self._need(inner)}({', '.join(self._parameters)})"
            self._line(f"if ({'yield from ' * inner.gives_way}{call}): return True")
            for items, length in self._reporters.lengths.items():
                self._line(f"if type({length}) is int: {length} = len({items}) - 1")
            return
        for block in stack:
            with self._source.statement():
                self._statement(self._probes.before(block), after_promise * (block is stack[-1]))
            self._probes.after(block)

    def _statement(self, block: Block, after_promise: str) -> None:
        body = block.branches.get("SUBSTACK", ())
        match block.opcode:
            case "data_setvariableto":
                self._set(block, self._reporters.slot(block, "VALUE"))
            case "data_changevariableby":
                terms = (self._reporters.slot(block, name) for name in ("VARIABLE", "VALUE"))
                self._set(block, next(terms) + next(terms))
            case "data_addtolist":
                self._add(block)
            case "data_deletealloflist":
                self._line(f"del {self._value(block, 'LIST')}[1:]")
            case "data_replaceitemoflist":
                self._replace(block)
            case "control_if" | "control_if_else":
                with self._source.under(f"if {self._condition(block)}:"):
                    self._stack(body, after_promise)
                if block.opcode == "control_if_else":
                    with self._source.under("else:"):
                        self._stack(block.branches.get("SUBSTACK2", ()), after_promise)
            case "control_all_at_once":
                with self._source.under("if True:"):
                    self._stack(body, after_promise)
            case "control_wait_until":
                self._wait_until(block)
            case "control_stop" if block.fields.get("STOP_OPTION") == "this script":
                self._line("return True")
            case "procedures_call":
                self._call(block, after_promise)
            case opcode if opcode in LOOPS:
                self._loop(block, body)
            case opcode if primitive := COMMANDS.get(opcode):
                arguments = ", ".join([self._value(block, slot) for slot in primitive.slots])
                self._line(f"{'yield from ' * primitive.waits}{primitive.symbol}({arguments})")
                if opcode in _PROMISES:
                    self._line(after_promise)
            case opcode if opcode in REPORTERS:
                self._reporters.value(block)
            case _:
                self._reporters.refuse(block)

    def _value(self, block: Block, slot: str, wanted: Kind = Kind.ANY) -> str:
        if slot == "WARP":
            return str(self._warp)
        return self._reporters.value(self._reporters.slot(block, slot), wanted)

    def _condition(self, block: Block) -> str:
        return self._value(block, "CONDITION", Kind.BOOLEAN)

    def _need(self, part: Part) -> str:
        self.needs[part.symbol] = part
        return self._source.cell(part.symbol)

    def _step(self) -> None:
        self._line("if (steps := steps + 1.0) > limit: me.world.clock.overrun()")

    def _set(self, block: Block, value: Expression) -> None:
        place = self._reporters.place(block, "VARIABLE")
        symbol = self._reporters.symbol(place)
        otherwise: AbstractContextManager[None] = nullcontext()
        if more := self._appended(value, place):
            with self._source.under(f"if type({symbol}) is str and len({symbol}) > {LONG_TEXT}:"):
                cell = f"me.cell({self._source.constant(place)})"
                self._line(f"me.world.texts.extend({cell}, text({self._reporters.value(more)}))")
            otherwise = self._source.under("else:")
        with otherwise:
            self._reporters.value(value, place.kind, f"{symbol} = {{}}")

    def _appended(self, value: Expression, place: Place) -> Expression | None:
        """What the value joins to the end of the variable, if that is all it does."""
        match value:
            case Block("operator_join", {"STRING1": start, "STRING2": end}):
                if place_of(self._part.routine, start) is place:
                    return end
                if middle := self._appended(start, place):
                    return join(middle, end)
        return None

    def _replace(self, block: Block) -> None:
        reporters, attempt = self._reporters, Attempt(self._source)
        index = reporters.prepare(reporters.slot(block, "INDEX"))
        item, items = self._value(block, "ITEM", Kind.HELD), self._value(block, "LIST")
        place = reporters.index(attempt, index)
        careful = f"do_replace(me, {items}, {reporters.careful(index)}, {item})"
        self._source.attempt(
            attempt.finish(f"{items}[{place} or None] = {item}"),
            [*reporters.mend(attempt), careful],
        )

    def _add(self, block: Block) -> None:
        items, item = self._value(block, "LIST"), self._reporters.slot(block, "ITEM")
        use = f"if len({items}) <= {LIST_LIMIT}: {items}.append({{}})"
        if items in self._roomy:
            use = f"{self._roomy[items]}.append({{}})"
        self._reporters.value(item, Kind.HELD, use)
        if length := self._reporters.lengths.get(items):
            self._line(f"{length} += 1")

    def _computing_loop(self, block: Block, body: LoopBody) -> None:
        """Pay for all the turns, and look for room in the lists, once at the start."""
        times, turns = self._source.fresh(), self._source.fresh()
        self._reporters.value(self._reporters.slot(block, "TIMES"), use=f"{times} = {{}}")
        self._line(
            f"{turns} = SHORT_TURNS[{times}]",
            f"if {turns} is None or (steps := steps + len({turns})) > limit:",
            f" {turns} = me.world.clock.prepaid_turns({times})",
        )
        # Blocks are counted as they stand, so a count needs the loop as it stands.
        sweep = None if self._probes.counting else body.sweep()
        for place, most in body.growing().items():
            items = self._reporters.symbol(place)
            alias = self._roomy[items] = self._source.fresh()
            count = f"(len({turns}) if type({turns}) is range else number({times}) + 0.5)"
            room = f"len({items}) + {most} * {count} <= {LIST_LIMIT + 1}"
            self._line(f"{alias} = {items} if {room} else FullList({items})")
            if body.measures(place) and not (sweep and place is sweep.target):
                # Without room it is a float, which as an index sends a block the careful way.
                length = self._reporters.lengths[items] = self._source.fresh()
                self._line(f"{length} = len({items}) - 1 if {alias} is {items} else 1.0")
        with self._source.under(self._fetch(sweep, turns) if sweep else f"for _ in {turns}:"):
            self._probes.turn(block)
            self._stack(sweep.body if sweep else block.branches.get("SUBSTACK", ()), "")
        self._reporters.readings.clear()
        self._roomy.clear()
        self._reporters.lengths.clear()

    def _fetch(self, sweep: Sweep, turns: str) -> str:
        """The heading of a loop that takes its items from slices, with no index."""
        symbol, names = self._reporters.symbol, self._reporters.readings
        names.update({each: self._source.fresh() for each in sweep.readings})
        sources = ", ".join(f"({symbol(items)}, {offset})" for items, _, offset in sweep.readings)
        fetched = f"along({turns}, {sweep.repeats}, {symbol(sweep.target)}, {sources})"
        return f"for {', '.join(names.values())} in {fetched}:"

    def _loop(self, block: Block, body: Stack) -> None:
        heading = "while True:"
        if block.opcode == "control_repeat":
            if self._warp and (known := LoopBody(self._part.routine, body)).only_computes:
                self._computing_loop(block, known)
                return
            heading = f"for _ in turns({self._value(block, 'TIMES')}):"
        elif block.opcode == "control_for_each":
            self._line(f"{(turn := self._source.fresh())} = 0")
        with self._source.under(heading):
            self._probes.turn(block)
            match block.opcode:
                case "control_repeat_until":
                    self._line(f"if {self._condition(block)}: break")
                case "control_while":
                    self._line(f"if not {self._condition(block)}: break")
                case "control_for_each":
                    self._line(f"if {turn} >= number({self._value(block, 'VALUE')}): break")
                    self._line(f"{turn} += 1")
                    self._set(block, Ready(Code(turn, Kind.WHOLE)))
                    self._probes.written(block)
            self._stack(body, "steps += 1.0; continue")
            if not self._warp:
                self._line("if (steps := steps + 1.0) > horizon: yield")
            else:
                self._step()

    def _wait_until(self, block: Block) -> None:
        changeable = any(map(_is_changeable, walk(block.inputs.values())))
        pause = self._source.fresh()
        self._line(f"{pause} = None")
        with self._source.under("while True:"):
            self._line(f"if {self._condition(block)}: break", f"yield {pause}")
            self._line(f"{pause} = Pause.{'CHANGEABLE' if changeable else 'CONDITION'}")

    def _call(self, block: Block, after_promise: str) -> None:
        if (callee := self._part.routine.sprite.callee(block)) is None:
            return
        defaults = iter(callee.signature.argument_defaults)
        arguments = []
        for place in callee.parameters:
            argument = block.inputs.get(place.id or "", Literal(next(defaults, "undefined")))
            arguments.append(self._reporters.value(argument, place.kind))
        part = Part.called(callee, warp=self._warp)
        call = f"{self._need(part)}({', '.join(arguments)})"
        if part.gives_way:
            # The scheduler runs it, so that recursion needs none of C's stack.
            call = f"yield {call}, {-1 if part.warp else callee.number}, {self._source.depth}"
            if after_promise:
                call = f"if ({call}) is {_ENDED_IN_PROMISE}: {after_promise}"
        self._line(call)


def _is_changeable(node: Expression) -> bool:
    primitive = REPORTERS.get(node.opcode) if isinstance(node, Block) else None
    return primitive is not None and primitive.changeable

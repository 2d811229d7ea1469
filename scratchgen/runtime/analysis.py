"""What the whole project says about each variable and script, before any is translated.

A variable's kind is a guess that picks the fastest form for its values. A wrong guess, or a value
set from outside, costs time and never changes a result.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

from scratchgen.runtime.program import Place, Routine, Sprite
from scratchgen.runtime.registry import COMMANDS, REPORTERS, Kind
from scratchgen.scratch import cast
from scratchgen.scratch.tree import Block, Expression, List, Literal, Variable, walk

LOOPS = frozenset(
    f"control_{name}" for name in ("repeat", "repeat_until", "while", "for_each", "forever")
)
SUMS_AND_PRODUCTS = {"operator_add": "+", "operator_subtract": "-", "operator_multiply": "*"}
_Node = TypeVar("_Node")


def analyse(sprites: Iterable[Sprite]) -> None:
    flows = _Flows()
    for sprite in sprites:
        callers: defaultdict[Routine, set[Routine]] = defaultdict(set)
        for routine in sprite.routines:
            for node in walk((routine.script.hat, *routine.script.body)):
                if isinstance(node, Variable | List):
                    sprite.place(node)  # declares it, if the project did not
                elif isinstance(node, Block):
                    flows.note(routine, node)
                    routine.waits |= _waits(node)
                    routine.takes_turns |= node.opcode in LOOPS
                    if node.opcode == "procedures_call" and (callee := sprite.callee(node)):
                        callers[callee].add(routine)
        _spread_to_callers(sprite.routines, callers)
    flows.assign_kinds()


def place_of(routine: Routine, node: object) -> Place | None:
    """The variable, list or argument that a node names."""
    if isinstance(node, Variable | List):
        return routine.sprite.place(node)
    if isinstance(node, Block) and node.opcode.startswith("argument_reporter_"):
        return routine.parameter(node.fields.get("VALUE"))
    return None


def _waits(block: Block) -> bool:
    primitive = COMMANDS.get(block.opcode)
    return primitive.waits if primitive else block.opcode == "control_wait_until"


def _spread_to_callers(routines: list[Routine], callers: Mapping[Routine, set[Routine]]) -> None:
    for routine in _reach([each for each in routines if each.waits], callers):
        routine.waits = True
    # A custom block that calls itself gives way as a loop does, unless it does not refresh.
    refreshing = {callee: others for callee, others in callers.items() if not callee.signature.warp}
    for routine in _recursive(refreshing):
        routine.takes_turns = True
    for routine in _reach([each for each in routines if each.takes_turns], refreshing):
        routine.takes_turns = True


def _recursive(callers: Mapping[Routine, set[Routine]]) -> set[Routine]:
    """Those on a cycle, and those that they call."""
    sorter = TopologicalSorter(callers)
    try:
        sorter.prepare()
    except CycleError:
        left = set(callers)
        while ready := sorter.get_ready():
            left.difference_update(ready)
            sorter.done(*ready)
        return left
    return set()


def _reach(
    starts: Iterable[_Node], edges: Mapping[_Node, set[_Node]], barred: Iterable[_Node] = ()
) -> set[_Node]:
    barred = set(barred)
    found = set(starts) - barred
    pending = list(found)
    while pending:
        fresh = edges.get(pending.pop(), set()) - found - barred
        found |= fresh
        pending.extend(fresh)
    return found


def _terms(expression: Expression) -> Iterator[Expression]:
    """The leaves of a tree of sums and products."""
    pending = [expression]
    while pending:
        node = pending.pop()
        if isinstance(node, Block) and node.opcode in SUMS_AND_PRODUCTS:
            pending.extend(node.inputs.values())
        else:
            yield node


def _is_fraction(term: Expression) -> bool:
    match term:
        case Literal(value):
            return not cast.to_number(value).is_integer()
        case Block("operator_mathop", fields=fields):
            return fields.get("OPERATOR") not in ("floor", "ceiling", "abs")
    return isinstance(term, Block) and term.opcode == "operator_divide"


def _may_be_negative(node: Expression) -> bool:
    if isinstance(node, Literal):
        return cast.to_number(node.value) < 0
    return isinstance(node, Block) and node.opcode == "operator_subtract"


def _is_text(node: Expression) -> bool:
    match node:
        case Literal(str(value)):
            return cast.parse_number(value) is None
        case Block(opcode) if opcode in REPORTERS:
            return REPORTERS[opcode].kind is Kind.TEXT
    return isinstance(node, List)


class _Flows:
    """Where values go, from one variable or argument to another."""

    def __init__(self) -> None:
        self._indexes: set[Place] = set()
        self._fractions: set[Place] = set()
        self._negatives: set[Place] = set()
        self._texts: set[Place] = set()
        self._feeds: defaultdict[Place, set[Place]] = defaultdict(set)
        self._fed_by: defaultdict[Place, set[Place]] = defaultdict(set)
        self._copied_to: defaultdict[Place, set[Place]] = defaultdict(set)

    def note(self, routine: Routine, block: Block) -> None:
        if index := block.inputs.get("INDEX") or block.inputs.get("LETTER"):
            self._indexes.update(filter(None, (place_of(routine, term) for term in _terms(index))))
        elif block.opcode in ("data_setvariableto", "data_changevariableby"):
            self._flow(
                routine, block.inputs.get("VALUE"), place_of(routine, block.fields.get("VARIABLE"))
            )
        elif block.opcode == "procedures_call" and (callee := routine.sprite.callee(block)):
            for parameter in callee.parameters:
                self._flow(routine, block.inputs.get(parameter.id or ""), parameter)

    def assign_kinds(self) -> None:
        negatives = _reach(self._negatives, self._feeds)
        for place in _reach(self._texts, self._copied_to):
            place.kind = Kind.WORDS
        for place in _reach(self._indexes, self._fed_by, _reach(self._fractions, self._feeds)):
            place.kind = Kind.SIGNED if place in negatives else Kind.COUNTER

    def _flow(self, routine: Routine, value: Expression | None, to: Place | None) -> None:
        if value is None or to is None:
            return
        if _is_text(value):
            self._texts.add(to)
        elif original := place_of(routine, value):
            self._copied_to[original].add(to)
        terms = list(_terms(value))
        if any(map(_is_fraction, terms)):
            self._fractions.add(to)
        if any(map(_may_be_negative, walk([value]))):
            self._negatives.add(to)
        for term in terms:
            if source := place_of(routine, term):
                self._feeds[source].add(to)
                self._fed_by[to].add(source)

"""What is known about a `repeat` that only computes, and so can skip checks on each turn."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from scratchgen.runtime.analysis import place_of
from scratchgen.runtime.blocks.lists import LIST_LIMIT
from scratchgen.runtime.program import Place, Routine
from scratchgen.runtime.values import Items
from scratchgen.scratch.cast import to_number
from scratchgen.scratch.tree import Block, Expression, List, Literal, Stack, Value, walk

_COMPUTING = ("data_", "operator_", "argument_", "control_if")
# One of these can take long, so a loop that has one looks at the time limit on every turn.
_SLOW = {
    "data_itemnumoflist", "data_listcontainsitem", "data_deleteoflist", "data_insertatlist",
    "operator_contains", "operator_join",
}  # fmt: skip
_MOST_SOURCES = 3  # slicing more costs a short loop more than it saves

Reading = tuple[Place, Place, int]  # item (length of the second + a number) of the first


@dataclass(frozen=True)
class Sweep:
    """A loop that ends each turn by adding one item to a list, and reads others in step with it."""

    body: Stack
    repeats: int  # how many times the loop holds that body, one after another
    target: Place
    readings: list[Reading]


class LoopBody:
    def __init__(self, routine: Routine, body: Stack) -> None:
        self._routine = routine
        self._body = body
        self._blocks = [node for node in walk(body) if isinstance(node, Block)]

    @property
    def only_computes(self) -> bool:
        """It has no loop, call, wait or stop, so its turns can be paid for at the start."""
        opcodes = {block.opcode for block in self._blocks}
        if any(isinstance(each, List) for block in self._blocks for each in block.inputs.values()):
            return False  # joining a list's items is slow too
        return all(each.startswith(_COMPUTING) and each not in _SLOW for each in opcodes)

    def growing(self) -> dict[Place, int]:
        """The lists that it only ever lengthens, with the most that one turn adds."""
        emptied = self._lists("data_deletealloflist")
        added = self._lists("data_addtolist")
        return {place: most for place, most in added.items() if place not in emptied}

    def measures(self, place: Place) -> bool:
        return place in self._lists("data_lengthoflist")

    def sweep(self) -> Sweep | None:
        changed = self._lists("data_addtolist", "data_deletealloflist", "data_replaceitemoflist")
        readings = dict.fromkeys(reading(self._routine, block) for block in self._blocks)
        for target in self.growing():
            found = [
                each for each in readings if each and each[1] is target and each[0] not in changed
            ]
            if 0 < len(found) <= _MOST_SOURCES and self._adds_last(body := self._unit(), target):
                return Sweep(body, len(self._body) // len(body), target, found)
        return None

    def _unit(self) -> Stack:
        """The shortest stack that the body repeats."""
        keys = [[*map(self._key, walk([statement]))] for statement in self._body]
        sizes = (size for size in range(1, len(keys) + 1) if len(keys) % size == 0)
        return self._body[: next(size for size in sizes if keys[size:] == keys[:-size])]

    def _key(self, node: Expression) -> object:
        if not isinstance(node, Block):
            return place_of(self._routine, node) or repr(node)
        branches = [(name, len(branch)) for name, branch in node.branches.items()]
        return node.opcode, [*node.inputs], node.fields, branches

    def _adds_last(self, stack: Stack, target: Place) -> bool:
        if not stack or target in LoopBody(self._routine, stack[:-1])._lists("data_addtolist"):
            return False
        last = stack[-1]
        if last.opcode == "control_if_else":
            branches = [last.branches.get(name, ()) for name in ("SUBSTACK", "SUBSTACK2")]
            return self._adds_last(branches[0], target) and self._adds_last(branches[1], target)
        return last.opcode == "data_addtolist" and _list(self._routine, last) is target

    def _lists(self, *opcodes: str) -> Counter[Place]:
        chosen = (block for block in self._blocks if block.opcode in opcodes)
        return Counter(filter(None, (_list(self._routine, block) for block in chosen)))


def reading(routine: Routine, block: Block) -> Reading | None:
    if block.opcode != "data_itemoflist":
        return None
    index, offset = block.inputs.get("INDEX"), 0.0
    match index:
        case Block("operator_add", {"NUM1": first, "NUM2": Literal(value)}):
            index, offset = first, to_number(value)
    if isinstance(index, Block) and index.opcode == "data_lengthoflist":
        source, target = _list(routine, block), _list(routine, index)
        if source and target and offset.is_integer() and 0 <= offset <= LIST_LIMIT:
            return source, target, int(offset)
    return None


def along(
    turns: Iterable[object], repeats: int, target: Items, *sources: tuple[Items, int]
) -> Iterable[object]:
    """What a sweep reads on each turn: an item, or a tuple of them if it has several sources."""
    if type(turns) is range:
        start = len(target) - 1
        end = start + len(turns) * repeats
        if end <= LIST_LIMIT + 1:
            slices = []
            for items, offset in sources:
                if end + offset > len(items):
                    break
                slices.append(items[start + offset : end + offset])
            else:
                return zip(*slices, strict=True) if len(slices) > 1 else slices[0]
    return _one_by_one(turns, repeats, target, sources)


def _one_by_one(
    turns: Iterable[object], repeats: int, target: Items, sources: Iterable[tuple[Items, int]]
) -> Iterator[Value | list[Value]]:
    for _ in turns:
        for _ in range(repeats):
            places = [(items, len(target) - 1 + offset) for items, offset in sources]
            found = [items[place] if place < len(items) else "" for items, place in places]
            yield found if len(found) > 1 else found[0]


def _list(routine: Routine, block: Block) -> Place | None:
    return place_of(routine, block.fields.get("LIST"))

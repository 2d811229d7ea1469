"""Which scripts call which custom blocks."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

from scratchgen.program.ir import Node, Op, nodes
from scratchgen.program.symbols import Routine, Sprite, started_by
from scratchgen.scratch.cast import to_text

_Vertex = TypeVar("_Vertex", bound=Hashable)


class Calls:
    def __init__(self, bodies: Mapping[Routine, Node]) -> None:
        self._sites: defaultdict[Routine, list[tuple[Routine, Node]]] = defaultdict(list)
        self._callees: dict[Routine, list[Routine]] = {}
        for routine, body in bodies.items():
            calls = [node for node in nodes(body) if node.op is Op.CALL]
            self._callees[routine] = list(dict.fromkeys(call.data for call in calls))
            for call in calls:
                self._sites[call.data].append((routine, call))
        # Routines that call each other make one group. A group comes after all that it calls.
        self.groups = list(_strong_components(bodies, self.callees))
        self._recursive = {
            routine
            for group in self.groups
            for routine in group
            if len(group) > 1 or routine in self._callees[routine]
        }

    def callees(self, routine: Routine) -> list[Routine]:
        return self._callees[routine]

    def sites(self, routine: Routine) -> list[tuple[Routine, Node]]:
        """Each call of it, with the script that holds that call."""
        return self._sites[routine]

    def is_recursive(self, routine: Routine) -> bool:
        return routine in self._recursive

    def reachable(self, *routines: Routine) -> list[Routine]:
        """These, and all that they call at any depth."""
        return reachable(routines, self.callees)

    def hats(self, routine: Routine) -> list[Routine]:
        """The scripts under hats whose threads can run it."""
        callers = reachable([routine], lambda callee: [each for each, _ in self._sites[callee]])
        return [each for each in callers if not each.is_custom_block]


def started(sprites: Iterable[Sprite], node: Node) -> list[Routine]:
    """The scripts that a call, or a broadcast of a message from the menu, leads to."""
    match node:
        case Node(Op.CALL, _, callee):
            return [callee]
        case Node(Op.BLOCK, (Node(Op.CONSTANT, _, message),), (_, ("BROADCAST_INPUT",))):
            return started_by(sprites, "event_whenbroadcastreceived", to_text(message))
    return []


def reachable(
    starts: Iterable[_Vertex], following: Callable[[_Vertex], Iterable[_Vertex]]
) -> list[_Vertex]:
    """Nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for vertex in found:
        for other in following(vertex):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


def _strong_components(
    routines: Iterable[Routine], callees: Callable[[Routine], Iterable[Routine]]
) -> Iterator[list[Routine]]:
    """The path-based algorithm, with a stack of its own since call chains can be very long."""
    unplaced: list[Routine] = []
    depth: dict[Routine, int | None] = {}  # in `unplaced`, or None once it has its group
    starts: list[int] = []  # of the groups that are still open
    path: list[tuple[Routine | None, Iterator[Routine]]] = [(None, iter(routines))]
    while path:
        routine, rest = path[-1]
        if (callee := next(rest, None)) is None:
            path.pop()
            if routine and starts[-1] == depth[routine]:
                group = unplaced[(start := starts.pop()) :]
                del unplaced[start:]
                depth.update(dict.fromkeys(group))
                yield group
        elif callee not in depth:
            depth[callee] = len(unplaced)
            starts.append(len(unplaced))
            unplaced.append(callee)
            path.append((callee, iter(callees(callee))))
        elif (earlier := depth[callee]) is not None:
            while starts[-1] > earlier:
                starts.pop()

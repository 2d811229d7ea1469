"""Which values are worth a history. Counters and a parser's letters would double the tape."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from scratchgen.program.ir import Node, Op, nodes
from scratchgen.program.symbols import Place

_SOURCES = (Op.ITEM, Op.RANDOM, Op.CALL)
_UNRECORDED = (Op.LETTER, Op.FIND)


def is_traced(node: Node, reads_traced: Callable[[Place], bool]) -> bool:
    if node.op is Op.READ:
        return reads_traced(node.data)
    if node.op in _SOURCES or (node.block and node.block.opcode == "sensing_of"):
        return True
    return node.op not in _UNRECORDED and any(is_traced(each, reads_traced) for each in node.args)


def untraced_variables(bodies: Iterable[Node]) -> set[Place]:
    """Those that are computed, and only from literals and each other.

    One that is only ever given a literal stays traced: it may be a weight that nothing updates.
    """
    values: dict[Place, list[Node]] = defaultdict(list)
    for node in (each for body in bodies for each in nodes(body) if each.op is Op.SET):
        if node.args[0].op is not Op.CONSTANT:
            values[node.data].append(node.args[0])
    untraced = set(values)
    readers: dict[Place, set[Place]] = defaultdict(set)
    for place, given in values.items():
        for node in (each for value in given for each in nodes(value) if each.op is Op.READ):
            readers[node.data].add(place)
    doubtful = set(values)
    while doubtful:
        place = doubtful.pop()
        if any(is_traced(each, lambda read: read not in untraced) for each in values[place]):
            untraced.remove(place)
            doubtful |= readers[place] & untraced
    return untraced

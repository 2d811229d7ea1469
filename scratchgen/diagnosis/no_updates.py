"""The weights of a network that measures its loss, and has no way to update any of them."""

from collections import defaultdict
from itertools import islice, pairwise

from scratchgen.diagnosis.gradients import ADD, MULTIPLY, SET, ancestors, is_literal, parents
from scratchgen.diagnosis.update_check import LOSS_NAME
from scratchgen.program import Program
from scratchgen.program.ir import Op, nodes
from scratchgen.program.symbols import Place
from scratchgen.runtime.backends.tape import Entry, Store, Tape, origin

_LOOKED_AT = 300_000  # entries
_NEAR = 12
_WRITES = (Op.SET, Op.REPLACE, Op.APPEND, Op.INSERT)


def untrained_network(tape: Tape, loss: str | None) -> tuple[Place, dict[Store, Entry]] | None:
    """The loss, and each weight with a use of it."""
    entries = tape.entries[:_LOOKED_AT]
    uses: dict[Entry, list[int]] = defaultdict(list)
    for entry in entries:
        for source in map(_source, parents(entry)) if entry.op in (ADD, MULTIPLY) else ():
            if type(source) is Store and source.cell.last is source:
                uses[source].append(entry.time)
    # A weight is used for every sample, and a sample's numbers only now and then.
    start = min((times[0] for times in uses.values()), default=0)
    waits = {
        source: max(later - earlier for earlier, later in pairwise([start, *times, len(entries)]))
        for source, times in uses.items()
        if len(times) > 2
    }
    weights: dict[Store, Entry] = {}
    sums: set[Entry] = set()
    results: set[Entry] = set()
    found = None
    for entry in entries:
        operands = parents(entry)
        if entry.op is MULTIPLY or (entry.op is ADD and not sums.isdisjoint(operands)):
            weight = min(map(_source, operands), key=lambda e: waits.get(e, 1e9))
            if type(weight) is Store and weight in waits and not any(map(is_literal, operands)):
                weights.setdefault(weight, entry)
                sums.add(entry)
        if entry.op in (ADD, SET) and not sums.isdisjoint(operands):
            sums.add(entry)
        if entry in sums or not results.isdisjoint(operands):
            results.add(entry)
            if type(entry) is Store and not found:
                name = entry.cell.place.name
                is_loss = name == loss or (not loss and LOSS_NAME.search(name) and entry.uses < 2)
                found = entry.cell.place if is_loss else None
    usual = sorted(waits[each] for each in weights)[len(weights) // 4] if weights else 0
    weights = {each: use for each, use in weights.items() if waits[each] < 3 * usual}
    is_nudged = any(map(_is_nudged_factor, entries))
    if (
        found
        and len(weights) > 1
        and not is_nudged
        and _computed(tape.program).isdisjoint(w.cell.place for w in weights)
    ):
        return found, weights
    return None


def _is_nudged_factor(entry: Entry) -> bool:
    """Whether it multiplies a list's item that was moved from its own old value, as by trial."""
    return entry.op is MULTIPLY and any(
        type(each) is Store
        and each.cell.index
        and each.old
        and each.a
        and each.a.op in (ADD, Op.SUBTRACT)
        and not any(
            e.op is MULTIPLY and not any(map(is_literal, parents(e))) for e in parents(each.a)
        )
        and origin(each.old) in map(origin, islice(ancestors([each.a], 0), _NEAR))
        for each in parents(entry)
    )


def _source(entry: Entry) -> Entry:
    """The first of its copies that is never overwritten."""
    while type(entry) is Store and entry.cell.last is not entry and type(entry.a) is Store:
        entry = entry.a
    return entry


def _computed(program: Program) -> set[Place]:
    """What any script that can be started sets from other numbers. It may train at a key press."""
    hats = [each for each in program.bodies if not each.is_custom_block]
    return {
        node.data
        for routine in program.calls.reachable(*hats)
        for node in nodes(program.bodies[routine])
        if node.op in _WRITES and not any(each.op is Op.RANDOM for each in nodes(node))
        if any(each.op in (Op.READ, Op.ITEM) for each in nodes(node.args[-1]))
    }

"""Which of the revised cells are weights.

A weight takes part in the changes of many other cells, and others take part in its own. Momentum
feeds only its one weight, a running total feeds nothing, and nothing feeds a counter.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice

from scratchgen.diagnosis.gradients import MULTIPLY, SET, ancestors, is_literal, parents
from scratchgen.diagnosis.incremented_cells import Revision
from scratchgen.runtime.backends.tape import Cell, Entry, Site, Store

MANY = 3  # cells, its own among them
_NEAR = 300  # ancestors. A change that has more is no counter's.
_TRIES = 40  # revisions by one block

Reach = list[tuple[Cell, ...]]


@dataclass
class Learners:
    weights: dict[Cell, list[Revision]]
    others: dict[Cell, list[Revision]]
    # By time: the cells in whose next revisions an entry takes part. It stops counting at `MANY`.
    reach: Reach
    enough: int  # the reach of a weight that the network has used
    # Each value that a weight has had, and each copy of one, with the value that it is.
    versions: dict[Entry, Store] = field(default_factory=dict)
    uncleared: list[Store] = field(default_factory=list)  # weighted sums that never start afresh

    def was_used(self, version: Entry) -> bool:
        return len(self.reach[version.time]) >= self.enough


def find_learners(entries: list[Entry], chains: Mapping[Cell, list[Revision]]) -> Learners:
    uncleared = [chains[cell][-1].new for cell in chains if _is_weighted_sum(chains, cell)]
    chains = {cell: chain for cell, chain in chains.items() if chain[-1].new not in uncleared}
    held = {
        store: cell
        for cell, chain in chains.items()
        for store in (chain[0].old, *(each.new for each in chain))
    }
    reach = _reach(entries, {each.new for chain in chains.values() for each in chain})
    for enough in range(MANY, 0, -1):  # a network may have only one or two weights
        if sites := _learning_sites(chains.values(), held, reach, enough):
            break
    weights = {
        cell: chain
        for cell, chain in chains.items()
        if any(each.new.site in sites for each in chain)
    }
    others = {cell: chain for cell, chain in chains.items() if cell not in weights}
    learners = Learners(weights, others, reach, enough, uncleared=uncleared)
    learners.versions = with_copies(entries, (store for store in held if held[store] in weights))
    return learners


def with_copies(entries: list[Entry], stores: Iterable[Store]) -> dict[Entry, Store]:
    found: dict[Entry, Store] = {store: store for store in stores}
    for entry in entries if found else ():
        if entry.op is SET and entry.a in found and entry not in found:
            found[entry] = found[entry.a]
    return found


def _reach(entries: list[Entry], revised: set[Store]) -> Reach:
    reach: Reach = [()] * (len(entries) + 1)  # the last is for constants, whose time is -1
    for entry in reversed(entries):
        cells = (entry.cell,) if entry in revised else reach[entry.time]
        if cells:
            for parent in entry.a, entry.b:
                if parent is not None:
                    known = reach[parent.time]
                    if not known or len(cells) >= MANY:
                        reach[parent.time] = cells
                    elif len(known) < MANY and known != cells:
                        reach[parent.time] = tuple({*known, *cells})
    return reach


def _learning_sites(
    chains: Iterable[list[Revision]], held: Mapping[Store, Cell], reach: Reach, enough: int
) -> set[Site]:
    sites: set[Site] = set()
    tries: Counter[Site] = Counter()
    for chain in chains:
        used = False
        for new, old, _, adds in chain:
            used = used or (old.uses > 1 and len(reach[old.time]) >= enough)
            if used and adds and new.site not in sites and tries[new.site] < _TRIES:
                tries[new.site] += 1
                if _is_fed_back(new, held, is_alone=enough == 1):
                    sites.add(new.site)
    return sites


def _is_fed_back(new: Store, held: Mapping[Store, Cell], *, is_alone: bool) -> bool:
    near = list(islice(ancestors(parents(new), 0, held), _NEAR))
    if is_alone:
        return any(
            entry.op is MULTIPLY
            and new.old in parents(entry)
            and not any(map(is_literal, parents(entry)))
            and entry not in parents(new.a or new)
            for entry in near
        )
    return len(near) == _NEAR or any(each in held and held[each] is not new.cell for each in near)  # type: ignore[index]


def _is_weighted_sum(chains: Mapping[Cell, list[Revision]], cell: Cell) -> bool:
    """Whether a variable gathers products of several revised cells, and is read in between."""
    if cell.index or all(each.old.uses < 2 for each in chains[cell]):
        return False
    factors = set()
    for new, old, _, _ in chains[cell][:8]:
        added = [each for each in parents(new.a or new) if each is not old]
        if len(added) != 1 or added[0].op is not MULTIPLY or added[0].a is added[0].b:
            return False
        factors |= {
            each.cell for each in parents(added[0]) if type(each) is Store and each.cell in chains
        }
    return len(factors - {cell}) > 1

"""Reading each item of a row once, where both a sum and the result need it.

A helper block is handed a run of items as arguments, which are cheap to read. It adds them to the
sums, and calls itself for the run before. The deepest call finishes the sums, and on the way back
each call gives the results of the items that it still holds, which is from first to last.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from scratchgen.compiler.names import Names
from scratchgen.compiler.vectors import rows
from scratchgen.compiler.vectors.candidates import OUTPUT, unshifted
from scratchgen.compiler.vectors.lower import Passes, Result, is_in_range, numbers_in, spread_of
from scratchgen.compiler.vectors.rows import Count, Index, Row, Slice, Visit, plus
from scratchgen.formula.nodes import CONDITIONS, REDUCTIONS, Node, is_op, op, substitute, walk
from scratchgen.formula.simplify import simplify
from scratchgen.formula.vectors.function import INPUT
from scratchgen.formula.vectors.shapes import LENGTH, sources
from scratchgen.scratch.builder import argument, define, if_, if_else, signature
from scratchgen.scratch.tree import Expression, Script, Signature, Stack, expression, stack

_RUN = rows.SHORT
_RUNS_FOR_A_SIZE = range(24, 41)
_FEWEST = 8  # items in a row that pay for a call
_DONE, _PLACE = "items before", "place in the input"


def held_statements(
    results: Sequence[Result], row: Row, names: Names, *, is_fast: bool
) -> tuple[Stack, list[Script]] | None:
    """As `lower.statements`, with the helper blocks that they call, if that is any faster."""
    is_too_short = isinstance(row.length, int) and row.length < _FEWEST
    if is_too_short or results[-1].length is not LENGTH:
        return None
    return _Holding(row, names, is_fast, {}).of_held(results)


@dataclass(frozen=True)
class _Item:
    """An `Index` that counts from another. Parts of its item may be at hand, in arguments."""

    before: Index
    distance: int
    at_hand: Mapping[Node, Count] = field(default_factory=dict)

    def __call__(self, start: Count) -> Count:
        return plus(self.before(start), self.distance)


@dataclass(frozen=True)
class _Work:
    held: Node  # the part of an item that is passed as an argument
    add: Visit  # to the sums
    give: Visit  # the results
    # All the work for the first items, which are too few for a run, given how to visit them.
    first_items: Callable[[Callable[[Visit], Stack]], Stack]


class _Holding(Passes):
    def of_held(self, results: Sequence[Result]) -> tuple[Stack, list[Script]] | None:
        *checks, shifted = results
        result = replace(shifted, formula=simplify(self._final(unshifted(shifted.formula))))
        hopes = [self._hoped_sum(node) for node in walk(shifted.formula) if is_op(node, "shift")]
        sums = list(dict.fromkeys(self._first_sums(*hopes, result.formula)))
        is_possible = len(hopes) < 2 and all(each in sums for each in hopes)
        if not (sums and is_possible and INPUT in sources(result.formula)):
            return None
        terms = [each.children[0] for each in sums]
        before = stack(
            self.of(checks, 0),
            map(self._number, (LENGTH, *(n for term in terms for n in numbers_in(term)))),
            [result.fills.clear()] if result.fills else (),
        )
        kept = [self._keep(each, "sum") for each in sums]
        adders = [*map(self._adding, terms, kept)]
        rare = self._plain().of([shifted], 0) if hopes else ()
        numbers = stack(map(self._number, numbers_in(result.formula)))
        give = self._giving(result)

        def add(some: list[Index]) -> Stack:
            return stack(adder(some) for adder in adders)

        def if_hoped(usual: Stack, otherwise: Stack = ()) -> Stack:
            if not hopes:
                return usual
            holds = is_in_range(expression(self._known[hopes[0]]))
            return stack(if_else(holds, usual, otherwise) if otherwise else if_(holds, usual))

        if not all(rows.is_short(_RUN, visit, is_tuned=True) for visit in (add, give)):
            return None
        work = _Work(
            self._shared_part([*terms, result.formula]),
            add,
            lambda some: if_hoped(give(some)),
            lambda each: stack(each(add), if_hoped(stack(numbers, each(give)), rare)),
        )
        count = self._known[LENGTH]
        calls, helpers = self._sized(work, count) if isinstance(count, int) else self._any(work)
        return stack(before, (each.set(0) for each in kept), calls), helpers

    def _any(self, work: _Work) -> tuple[Stack, list[Script]]:
        names, count = self._names, expression(self._known[LENGTH])
        few, left = signature(names.own("forward first items")), names.variable("first items")
        body = work.first_items(lambda visit: rows.short_loop(left, visit, names))
        calls, helper = self._runs(work, _RUN, stack(few()))
        helpers = [helper, define(few, left.set(count % _RUN), body)]
        return stack(if_else(count < _RUN, few(), calls)), helpers

    def _sized(self, work: _Work, count: int) -> tuple[Stack, list[Script]]:
        sizes = _RUNS_FOR_A_SIZE if count > _RUNS_FOR_A_SIZE[-1] else [count]
        size = min(sizes, key=lambda each: (count % each, abs(each - _RUN)))
        runs, left = divmod(count, size)
        deepest = work.first_items(lambda visit: self._each(left, visit) if left else ())
        if runs > 1:
            calls, helper = self._runs(work, size, deepest)
            return calls, [helper]
        only, items = self._helper("forward with", work, size, lambda start: start, left)
        call = only(*self._read_run(work, size, lambda start: start, left))
        return stack(call), [define(only, work.add(items), deepest, work.give(items))]

    def _runs(self, work: _Work, size: int, deepest: Stack) -> tuple[Stack, Script]:
        """The call for the last run, and the helper."""
        assert isinstance(self._row.input, Slice)
        origin, done, place = self._row.input.start, argument(_DONE), argument(_PLACE)

        def before(start: Count) -> Count:
            return place if start == origin else plus(start, done)

        run, items = self._helper("forward run", work, size, before, 0, _DONE, _PLACE)
        earlier = run(done - size, place - size, *self._read_run(work, size, before, -size))
        choice = if_else(done < size, deepest, earlier)
        at, others = self._names.variable("index 1"), self._known[LENGTH] - size
        last = run(others, at, *self._read_run(work, size, lambda _: at, 0))
        helper = define(run, work.add(items), choice, work.give(items))
        return stack(at.set(plus(origin, others)), last), helper

    def _helper(
        self, words: str, work: _Work, size: int, before: Index, skipped: int, *leading: str
    ) -> tuple[Signature, list[Index]]:
        held = [str(n) for n in range(1, size + 1)]  # the VM finds these names fastest
        block = signature(self._names.own(words) + " %s" * (len(leading) + size), *leading, *held)
        return block, [_Item(before, skipped + int(n), {work.held: argument(n)}) for n in held]

    def _read_run(self, work: _Work, size: int, before: Index, skipped: int) -> list[Expression]:
        items = (_Item(before, skipped + n) for n in range(1, size + 1))
        return [value for each in items if (value := self._expression(work.held, each))]

    def _known_at(self, index: Index | None) -> Mapping[Node, Count]:
        return {**self._known, **index.at_hand} if isinstance(index, _Item) else self._known

    def _first_sums(self, *formulas: Node) -> Iterator[Node]:
        """Those of the input that need no other sum first."""
        for node in walk(*formulas):
            if is_op(node, "sum") and node.children[1] is LENGTH:
                term = node.children[0]
                if not _has_reductions(term):
                    yield from [node] * (INPUT in sources(term))
                elif self._is_fast and (spread := spread_of(term)):
                    is_summed = op("sum", u := spread[0], LENGTH) in walk(*formulas)
                    yield from self._first_sums(*[op("sum", u * u, LENGTH)] * is_summed)

    def _shared_part(self, formulas: Sequence[Node]) -> Node:
        """The largest part through which alone they all read the input, such as e^v."""

        def will_do(part: Node) -> bool:
            without = (sources(substitute(each, {part: OUTPUT})) for each in formulas)
            if is_op(part, *CONDITIONS) or any(INPUT in each for each in without):
                return False
            is_simple = all(each is INPUT or not each.is_vector for each in sources(part))
            return is_simple and self._expression(part, rows.written_out(1)[0]) is not None

        return max(filter(will_do, walk(formulas[0])), key=lambda part: part.size)


def _has_reductions(formula: Node) -> bool:
    return any(is_op(node, *REDUCTIONS) for node in walk(formula))

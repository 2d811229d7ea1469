"""From vector formulas to statements: a pass over the row for each sum, and for each result."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from scratchgen.compiler import loops
from scratchgen.compiler.costs import FAST, Costs
from scratchgen.compiler.lower import Finish, lower
from scratchgen.compiler.names import Names
from scratchgen.compiler.optimise import fast_forms
from scratchgen.compiler.vectors import rows
from scratchgen.compiler.vectors.candidates import GRADIENTS, LOSS_GRADIENT, OUTPUT
from scratchgen.compiler.vectors.hoisting import tidied
from scratchgen.compiler.vectors.rows import Count, Index, Row, Slice, Visit, plus
from scratchgen.formula.nodes import (
    CONDITIONS,
    HALVES,
    REDUCTIONS,
    ZERO,
    Name,
    Node,
    Number,
    Op,
    Vector,
    is_op,
    op,
    rewrite,
    substitute,
    walk,
)
from scratchgen.formula.simplify import simplify
from scratchgen.formula.vectors.function import INPUT
from scratchgen.formula.vectors.shapes import HALF_LENGTH, LENGTH, POSITION
from scratchgen.scratch.builder import if_, if_else
from scratchgen.scratch.tree import (
    Block,
    Expression,
    List,
    Stack,
    Statements,
    Variable,
    expression,
    stack,
)

Take = Callable[[Expression, Count], Statements]  # given an item of a result, and its position

# While a sum of exponentials is within these, even its ninth power fits a double with no shift.
_SMALLEST_SUM, _LARGEST_SUM = 1e-30, 1e30
_MOST_CANCELLED = 100
_FEWEST_SQUARED = 32
_MOST_HOPES = 2  # each adds a copy of the shifted statements
# A term that needs a variable also needs a statement of its own to be added in.
_IN_A_SUM = replace(FAST, set_variable=2 * FAST.set_variable)
_TAKEN = Variable("")  # stands in for the statements that take a value


@dataclass(frozen=True)
class Result:
    formula: Node
    length: Node | None  # of a vector
    take: Take
    is_second_half: bool = False
    fills: List | None = None  # if `take` only adds to this list, which is to hold nothing else


def statements(results: Sequence[Result], row: Row, names: Names, *, is_fast: bool) -> Stack:
    """Statements that compute the results in order, in variables of their own."""
    if not isinstance(row.gradient, Expression | Slice | Sequence):
        seed: dict[Node, Node] = {LOSS_GRADIENT: Number(row.gradient or 1)}
        results = _changed(results, lambda formula: substitute(formula, seed))
    return Passes(row, names, is_fast, {}).of(results, _MOST_HOPES)


class Passes:
    def __init__(self, row: Row, names: Names, is_fast: bool, known: dict[Node, Count]) -> None:
        self._row = row
        self._names = names
        self._is_fast = is_fast
        self._known = dict(known)  # the numbers that are ready by now
        self._vectors = {
            INPUT: row.input,
            GRADIENTS: row.gradient,
            OUTPUT: row.output,
            **{Vector(name): items for name, items in row.parameters.items()},
        }
        self._has_no_lists = any(isinstance(each, Sequence) for each in self._vectors.values())

    def of(self, results: Sequence[Result], hopes: int) -> Stack:
        """A shift costs a pass. Hope that 0 will do, and see from the sum whether it did."""
        shifts = [n for n in walk(*(each.formula for each in results)) if is_op(n, "shift")]
        if not (shifts and hopes):
            return stack(map(self._result, _changed(results, self._final)))
        summed = self._hoped_sum(shifts[0])
        before, found = self._number(summed), expression(self._known[summed])
        unshifted = _changed(results, lambda formula: substitute(formula, {shifts[0]: ZERO}))
        usual = Passes(self._row, self._names, self._is_fast, self._known).of(unshifted, hopes - 1)
        return stack(before, if_else(is_in_range(found), usual, self._plain().of(results, 0)))

    def _hoped_sum(self, shift: Node) -> Node:
        scale, length = shift.children
        return self._final(op("sum", op("exp", scale), length))

    def _plain(self) -> Passes:
        """For what seldom runs, and so should be short."""
        row = replace(self._row, unroll=False, is_tuned=False)
        return Passes(row, self._names, self._is_fast, self._known)

    def _final(self, formula: Node) -> Node:
        return tidied(formula) if self._is_fast else formula

    def _result(self, result: Result) -> Stack:
        if result.length is None:
            before = stack(map(self._number, numbers_in(result.formula, whole=False)))
            return stack(before, self._taken(result.formula, None, result.take, 1))
        before = stack(map(self._number, (result.length, *numbers_in(result.formula))))
        count, visit = self._known[result.length], self._giving(result)
        if result.fills and self._row.unroll and result.length is LENGTH:
            filling = loops.fill(
                result.fills,
                expression(count),
                self._names.turns,
                lambda at: visit([lambda start: plus(at, start)]),
                head=rows.head(count, visit) if self._row.is_tuned else (),
            )
            return stack(before, filling)
        emptying = result.fills.clear() if result.fills and not result.is_second_half else ()
        return stack(before, emptying, self._each(count, visit))

    def _giving(self, result: Result) -> Visit:
        assert result.length
        skipped = self._known[result.length] if result.is_second_half else 0
        return lambda some: stack(
            self._taken(result.formula, index, result.take, index(skipped)) for index in some
        )

    def _each(self, count: Count, visit: Visit) -> Stack:
        if self._is_written_out(count, visit):
            assert isinstance(count, int)
            return visit(rows.written_out(count))
        return rows.loop(count, visit, self._names, unroll=self._row.unroll)

    def _is_written_out(self, count: Count, visit: Visit) -> bool:
        is_short = self._row.unroll and rows.is_short(count, visit, is_tuned=self._row.is_tuned)
        return self._has_no_lists or is_short

    def _number(self, node: Node) -> Stack:
        """Make a number ready, if it is not."""
        if node in self._known or isinstance(node, Number):
            return ()
        if isinstance(node, Name):
            given = self._given(node)
            if not isinstance(given, Block):
                self._known[node] = given
                return ()
            return stack(self._keep(node, "number").set(given))
        if not (isinstance(node, Op) and node.name in REDUCTIONS):
            before = stack(map(self._number, numbers_in(node, whole=False)))
            form, inputs = self._with_inputs(node, None)
            return stack(
                before, lower(form, inputs, self._keep(node, "number").set, self._names, FAST)
            )
        u, *others = node.arguments
        before = stack(map(self._number, (*others, *numbers_in(u))))
        kept, count = self._keep(node, node.name), self._known[others[-1]]
        if node.name == "sum":
            return stack(before, self._tuned_sum(node, kept) or self._sum(u, count, kept))
        if node.name == "item":
            return stack(before, self._item(u, others[0], count, kept))
        is_least = node.name == "smallest"

        def challenge(value: Expression, _: Count) -> Block:
            return if_(value < kept if is_least else value > kept, kept.set(value))

        def visit(some: list[Index]) -> Stack:
            return stack(
                self._taken(op("number", u), at, challenge, 0, exactly=True) for at in some
            )

        first = self._taken(op("number", u), rows.written_out(1)[0], _setter(kept), 1, exactly=True)
        return stack(before, first, self._each(count, visit))

    def _given(self, name: Name) -> Count:
        length = self._row.length
        if name in (LENGTH, HALF_LENGTH):
            return (
                length if name is LENGTH else length // 2 if isinstance(length, int) else length / 2
            )
        given = self._row.gradient if name is LOSS_GRADIENT else self._row.parameters[name.name]
        assert isinstance(given, Expression)
        return given

    def _keep(self, node: Node, kind: str) -> Variable:
        numbered = (self._names.variable(f"{kind} {number}") for number in itertools.count(1))
        kept = self._known[node] = next(v for v in numbered if v not in self._known.values())
        return kept

    def _sum(self, term: Node, count: Count, kept: Variable) -> Stack:
        visit = self._adding(term, kept)
        if isinstance(count, int) and self._is_written_out(count, visit):
            match visit(rows.written_out(count)):
                case [Block("data_changevariableby", {"VALUE": whole})] if count > 1:
                    return stack(kept.set(whole))
        return stack(kept.set(0), self._each(count, visit))

    def _adding(self, term: Node, kept: Variable) -> Visit:
        def visit(some: list[Index]) -> Stack:
            each = [self._lowered(term, index, kept.change, _IN_A_SUM) for index in some]
            if any(len(one) > 1 or one[0].branches for one in each):
                return stack(each)
            return stack(kept.change(loops.total(one[0].inputs["VALUE"] for one in each)))

        return visit

    def _tuned_sum(self, node: Node, kept: Variable) -> Stack:
        """Reading an item costs as much as six operators, and a square reads it twice."""
        if not (self._row.is_tuned and self._is_fast):
            return ()
        term, length = node.children
        count, plain = self._known[length], self._adding(term, kept)
        if (spread := spread_of(term)) and (summed := op("sum", spread[0], length)) in self._known:
            return self._spread(node, spread[1], summed, kept)
        if not (is_op(term, "*") and term.children[0] is term.children[1]):
            is_long = not isinstance(count, int)
            return stack(kept.set(0), rows.headed_loop(count, plain, plain, self._names)) * is_long
        once = self._adding(op("exp", op("ln", op("abs", term.children[0])) * 2), kept)
        if not isinstance(count, int):
            return stack(kept.set(0), rows.headed_loop(count, plain, once, self._names))
        # A short row may be left to TurboWarp too, where a logarithm costs far more than a read.
        return stack(kept.set(0), self._each(count, once)) if count >= _FEWEST_SQUARED else ()

    def _spread(self, node: Node, centre: Node, summed: Node, kept: Variable) -> Stack:
        """The sum of (u - centre)² from that of u², unless that cancels too many digits."""
        u, length = summed.children
        squares = op("sum", u * u, length)
        before = self._number(squares)
        form, inputs = self._with_inputs(squares - centre * (summed * 2 - centre * length), None)
        again = rows.loop(
            self._known[length], self._adding(node.children[0], kept), self._names, unroll=False
        )
        has_cancelled = ~(kept * _MOST_CANCELLED > self._known[squares])
        quick = lower(form, inputs, kept.set, self._names, FAST)
        return stack(before, quick, if_(has_cancelled, kept.set(0), again))

    def _item(self, u: Node, number: Node, count: Count, kept: Variable) -> Stack:
        if self._has_no_lists:
            return self._sum(op("if", op("==", POSITION, number), u, 0), count, kept)
        at = expression(number.value if isinstance(number, Number) else self._known[number])
        return self._lowered(u, lambda start: plus(at, start), kept.set, FAST)

    def _taken(
        self, formula: Node, index: Index | None, take: Take, position: Count, exactly: bool = False
    ) -> Stack:
        def with_takers(body: Stack) -> Iterator[Statements]:
            for each in body:
                if each.fields.get("VARIABLE") == _TAKEN:
                    yield take(each.inputs["VALUE"], position)
                else:
                    branches = {key: stack(with_takers(b)) for key, b in each.branches.items()}
                    yield replace(each, branches=branches)

        return stack(with_takers(self._lowered(formula, index, _TAKEN.set, FAST, exactly)))

    def _expression(self, formula: Node, index: Index) -> Expression | None:
        """For an item that need not be made a number, unless it takes statements."""
        match self._lowered(formula, index, _TAKEN.set, _IN_A_SUM):
            case [Block("data_setvariableto", {"VALUE": value})]:
                return value
        return None

    def _lowered(
        self,
        formula: Node,
        index: Index | None,
        finish: Finish,
        costs: Costs,
        exactly: bool = False,
    ) -> Stack:
        form, inputs = self._with_inputs(formula, index)
        is_fast = self._is_fast and index is not None and not exactly
        form = _ready(form, is_fast, is_summed=costs is _IN_A_SUM)
        return lower(form, inputs, finish, self._names, costs)

    def _with_inputs(
        self, formula: Node, index: Index | None
    ) -> tuple[Node, dict[Node, Expression]]:
        """The formula in plain names, and where each of those is."""
        names: dict[Node, Node] = {}
        inputs: dict[Node, Expression] = {}
        pending, known = [formula], self._known_at(index)
        while pending:
            node = pending.pop()
            if node in names:
                continue
            if node in known:
                value = known[node]
            elif isinstance(node, Vector) or is_op(node, *HALVES):
                assert index
                value = self._read(node, index)
            else:
                pending += node.children
                continue
            kind = Vector if node.is_vector else Name
            names[node] = Number(value) if isinstance(value, int) else kind(f"input {len(names)}")
            inputs[names[node]] = expression(value)
        return substitute(formula, names), inputs

    def _known_at(self, index: Index | None) -> Mapping[Node, Count]:
        return self._known

    def _read(self, node: Node, index: Index) -> Count:
        skipped = self._known[HALF_LENGTH] if is_op(node, "second_half") else 0
        vector = node.children[0] if node.children else node
        if vector is POSITION:
            return index(skipped)
        assert isinstance(vector, Vector)
        items = self._vectors[vector]
        if isinstance(items, Slice):
            if isinstance(at := index(0), int):  # one addition, not two
                return items.items.item(plus(items.start, plus(at, skipped)))
            return items.items.item(index(plus(items.start, skipped)))
        at = index(skipped)
        assert isinstance(items, Sequence) and isinstance(at, int)
        return items[at - 1]


def is_in_range(unshifted_sum: Expression) -> Expression:
    return (unshifted_sum > _SMALLEST_SUM) & (unshifted_sum < _LARGEST_SUM)


def spread_of(term: Node) -> tuple[Node, Node] | None:
    """The vector and the number in (u - centre)²."""
    match term:
        case Op("*", (Op("-", (u, centre)) as a, b)) if a is b and not centre.is_vector:
            return u, centre
    return None


def _setter(variable: Variable) -> Take:
    return lambda value, _: variable.set(value)


def _changed(results: Sequence[Result], change: Callable[[Node], Node]) -> list[Result]:
    return [replace(each, formula=simplify(change(each.formula))) for each in results]


def numbers_in(formula: Node, *, whole: bool = True) -> list[Node]:
    """What must be ready before a stretch is computed: each largest part that is the same for all
    items or, without `whole`, just the names and reductions."""
    found: dict[Node, None] = {}
    seen: set[Node] = set()
    pending = [formula]
    while pending:
        if (node := pending.pop()) in seen or isinstance(node, Vector):
            continue
        seen.add(node)
        # A variable is round, and does not fit a pointed slot.
        is_fixed = whole and not node.is_vector and not is_op(node, *CONDITIONS)
        if is_fixed or isinstance(node, Name) or is_op(node, *REDUCTIONS):
            found[node] = None
        elif is_op(node, *HALVES):
            found[HALF_LENGTH] = None
        else:
            pending += reversed(node.children)
    return sorted(found, key=lambda node: node.size)  # a larger one may use a smaller


@lru_cache(maxsize=1024)
def _ready(formula: Node, is_fast: bool, *, is_summed: bool) -> Node:
    """In its fastest form, and with a blank or a word counting as 0 wherever an item is read."""
    formula = simplify(formula) if not is_op(formula, "number") else formula
    if is_fast:  # those with `mod` blocks are slow in TurboWarp
        forms = fast_forms(formula)
        formula = next(f for f in forms if not any(is_op(n, "max", "min") for n in walk(f)))

    def cast(node: Node) -> Node:
        if is_op(node, "if"):
            return op("if", node.children[0], *map(cast, node.children[1:]))
        return op("number", node) if isinstance(node, Vector) else node

    def cast_operands(node: Node) -> Node:
        is_comparison = is_op(node, "<", ">", "==")
        return node.with_children(tuple(map(cast, node.children))) if is_comparison else node

    formula = rewrite(formula, cast_operands)
    return formula if is_summed else cast(formula)

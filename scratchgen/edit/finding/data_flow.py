"""A project's statements and fragments, with the ways in which values pass between them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from scratchgen.compiler.names import ON_LISTS
from scratchgen.edit.finding.fragments import Fragment, FragmentFinder
from scratchgen.edit.finding.generated_blocks import intact_record
from scratchgen.edit.finding.value_histories import Path
from scratchgen.program import Program
from scratchgen.program.calls import reachable
from scratchgen.program.ir import Node, Op, nodes
from scratchgen.program.symbolic import WRITES, Line, Links, Symbolic, fixed_variables
from scratchgen.program.symbols import Place, Routine
from scratchgen.program.terms import Term, uncast
from scratchgen.scratch.cast import to_number
from scratchgen.scratch.tree import Value


class Origin(NamedTuple):
    """A value, where it is not merely an argument that was passed on."""

    line: Line
    term: Term
    path: Path


class Scripts:
    def __init__(
        self, program: Program, settings: Mapping[Place, Value], links: Links | None = None
    ) -> None:
        self.program = program
        self.is_dedicated = cache(self._is_dedicated)
        self.symbolic = Symbolic(program, fixed_variables(program) | dict(settings), links or {})
        self.records = {e: r for e in program.bodies if (r := intact_record(program, e))}
        hats = [each for each in program.bodies if not each.is_custom_block]
        self.in_use = set(program.calls.reachable(*hats))
        # Each comes after those that it calls.
        self.routines = [
            each
            for group in program.calls.groups
            for each in group
            if each not in self.records or self.records[each].role not in ON_LISTS
        ]
        self._reads: dict[Routine, dict[Term, list[tuple[Line, Node]]]] = {}

    @cached_property
    def fragments(self) -> dict[Routine, list[Fragment]]:
        finder = FragmentFinder(self.symbolic)
        return {each: finder.find(each) for each in self.routines}

    @cached_property
    def writes(self) -> dict[Place, list[Line]]:
        found = defaultdict(list)
        for line in (line for each in self.routines for line in self.lines(each)):
            if line.node.op in (*WRITES, Op.DELETE, Op.CLEAR):
                found[line.node.data].append(line)
        return found

    @cached_property
    def calls(self) -> dict[Routine, list[tuple[Line, Node]]]:
        found = defaultdict(list)
        for line in (line for each in self.routines for line in self.lines(each)):
            for node in (each for each in (line.node, *line.values) if each.op is Op.CALL):
                found[node.data].append((line, node))
        return found

    @cached_property
    def all_fragments(self) -> list[Fragment]:
        return [each for found in self.fragments.values() for each in found]

    @cached_property
    def weights(self) -> set[Place]:
        """What is nudged by other values and never reset. Failing that, the fixed lists."""
        learnt = set()
        for place, lines in self.writes.items():
            values = [each.operands[-1] for each in lines if each.node.op in WRITES]
            reads = [{each.place for each in value.parts() if each.root} for value in values]
            is_reset = any(
                place not in read and (any(read) or not (value.root or to_number(value.data or 0)))
                for value, read in zip(values, reads, strict=True)
            )
            if not is_reset and any(place in read and read - {place, None} for read in reads):
                learnt.add(place)
        places = (each for sprite in self.program.sprites for each in sprite.places)
        return learnt or {each for each in places if each.is_list and not self.writes.get(each)}

    def lines(self, routine: Routine) -> list[Line]:
        return list(self.symbolic.lines(routine).values())

    def reads(self, routine: Routine, term: Term) -> list[tuple[Line, Node]]:
        """Each expression of a script that has this value."""
        if routine not in self._reads:
            found = self._reads[routine] = defaultdict(list)
            for line in self.lines(routine):
                for node, value in line.values.items():
                    found[value].append((line, node))
        return self._reads[routine].get(term, [])

    def passed(self, routine: Routine, term: Term) -> Iterator[tuple[Line, Node, Term]]:
        """If the term is an argument: each call that may run, and what that gives for it.

        A variable that every caller fills from a list just before is as good as an argument.
        """
        calls = [e for e in self.calls[routine] if e[0].routine in self.in_use or not self.in_use]
        if term.place in routine.parameters:
            for line, call in calls:
                given = line.values.get(uncast(call.args[routine.parameters.index(term.place)]))
                if given and given.root:
                    yield line, call, given
        elif calls and term.op is Op.READ and term.place and self.symbolic.follows(routine):
            lines = self.lines(routine)
            if term is self.symbolic.held(lines[0].before, term.place):
                held = [(e, call, self.symbolic.held(e.before, term.place)) for e, call in calls]
                yield from held if all(each.op is Op.ITEM for *_, each in held) else ()

    def origins(self, line: Line, term: Term, path: Path = ()) -> list[Origin]:
        if self.program.calls.is_recursive(line.routine):
            return [Origin(line, term, path)]
        return [
            each
            for caller, _, given in self.passed(line.routine, term)
            for each in self.origins(caller, given, (*path, caller.key))
        ] or [Origin(line, term, path)]

    def nearest(self, line: Line, term: Term, wanted: set[Place]) -> set[Place]:
        """Those of `wanted` that a value is made from, with none of them between."""
        ends = self.upstream(line, term, wanted)
        return wanted.intersection(each.place for _, end in ends for each in end.parts())

    def upstream(self, line: Line, term: Term, wanted: set[Place]) -> list[tuple[Line, Term]]:
        """Going back from a value, the first formulas that read one of `wanted`."""
        return self._first(line, term, lambda part: part.place in wanted)

    def is_summed(self, line: Line, term: Term) -> bool:
        """Whether a value may come from a sum of products, as against straight from the data."""
        return bool(self._first(line, term, sums_products))

    def _first(
        self, line: Line, term: Term, is_sought: Callable[[Term], object]
    ) -> list[tuple[Line, Term]]:
        found = []

        def sources(value: tuple[Line, Term]) -> Iterator[tuple[Line, Term]]:
            line, term = value
            if any(map(is_sought, term.parts())):
                found.append(value)
                return
            for each in (part for part in term.parts() if part.place):
                assert each.place
                yield from ((call, given) for call, _, given in self.passed(line.routine, each))
                cause = each.args[0].cause if each.op is Op.ITEM else each.cause
                yield from ((w, w.operands[-1]) for w in self._writers(line, each.place, cause))

        reachable([(line, term)], sources)
        return found

    def replaces_by_sum(self, write: Line) -> bool:
        """Whether it puts a weighted sum into a list, and not something made from that list."""
        if write.node.op is not Op.REPLACE:
            return False
        ends = self.upstream(write, write.operands[-1], {write.node.data, *self.weights})
        return bool(ends) and all(any(e.place in self.weights for e in t.parts()) for _, t in ends)

    def _writers(self, line: Line, place: Place, cause: Node | None) -> list[Line]:
        writers = [each for each in self.writes.get(place, ()) if each.node.op in WRITES]
        if cause is None:
            return writers
        inside = list(nodes(cause))
        called = self.program.calls.reachable(*(e.data for e in inside if e.op is Op.CALL))
        keys = {(line.routine, each.block.id) for each in inside if each.block}
        return [each for each in writers if each.key in keys or each.routine in called] or writers

    def _is_dedicated(self, routine: Routine) -> bool:
        """Whether it is a custom block with no layer's work in it: no weighted sum, no update."""
        if not routine.is_custom_block:
            return False
        callees = self.program.calls.callees(routine)
        if not all(self.symbolic.follows(each) and self.is_dedicated(each) for each in callees):
            return False
        own = {line for each in self.fragments.get(routine, ()) for line in each.writers}
        return not any(
            sums_products(term) or (line not in own and _is_product(term))
            for line in self.lines(routine)
            for term in line.values.values()
        )

    @cached_property
    def has_products(self) -> bool:
        """Whether it multiplies two things that vary, as any network does."""
        lines = (line for each in self.routines for line in self.lines(each))
        return any(_is_product(term) for line in lines for term in line.values.values())


def _is_product(term: Term) -> bool:
    return term.op is Op.MULTIPLY and term.root is term and all(each.root for each in term.args)


def sums_products(term: Term) -> list[Term]:
    """If it is a sum, those of its two sides that multiply things that vary."""
    is_sum = term.op in (Op.ADD, Op.SUBTRACT) and term.root is term
    return [each for each in term.args if is_sum and _is_product(each)]

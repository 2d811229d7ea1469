"""The parts of a script that are functions of one value. Any may be an activation or its slope."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scratchgen.edit.finding.fingerprints import XS, Table, ratio, table_of
from scratchgen.program.ir import Op
from scratchgen.program.symbolic import WRITES, Line, Symbolic, all_nested, may_return
from scratchgen.program.symbols import Place, Routine
from scratchgen.program.terms import Term
from scratchgen.scratch.tree import Block, Expression, Literal

_PRODUCTS = (Op.MULTIPLY.value, Op.DIVIDE.value)
_TESTS = (Op.LESS, Op.GREATER, Op.EQUAL, Op.AND, Op.OR)  # as roots, of two things that vary
_LONGEST_GATE = 60  # statements

_Reading = tuple[Term | None, Term | None, Term | None]  # a fragment's term, gradient and guess


class Slot(NamedTuple):
    """An input of one of a line's blocks."""

    line: Line
    block: str | None
    name: str


class Factor(NamedTuple):
    slot: Slot
    tree: Expression
    term: Term
    divides: bool


@dataclass(frozen=True, eq=False)
class Fragment:
    """Some factors of a product, or what a gate or a call leaves in one variable or list.

    A gate is one or more `if` blocks that test the root alone.
    """

    lines: tuple[Line, ...]
    root: Term
    term: Term | None  # None if it does more with the root than scale something by a function
    writers: tuple[Line, ...]  # the statements that store it
    gradient: Term | None = None  # what the function is multiplied by
    factors: tuple[Factor, ...] = ()
    product: Slot | None = None
    target: Hashable = None
    guess: Term | None = None  # of what a gate leaves in an item that it does not always replace
    common: Expression | None = None  # the gradient in each term of a sum, as in g - g * y * y

    @property
    def is_guess(self) -> bool:
        return self.guess is not None

    @property
    def is_gate(self) -> bool:
        return self.lines[0].node.op is Op.IF

    @property
    def is_pure(self) -> bool:
        """Whether a formula in the root can simply take its place."""
        return self.term is not None and (self.product is not None or self.gradient is None)

    @property
    def is_whole(self) -> bool:
        """Whether it is pure for certain, and not just one piece of a gate."""
        tests = (each.parent.operands[:1] for each in self.lines[0].outwards() if each.parent)
        is_piece = any(each.root is self.root for operands in tests for each in operands)
        return self.is_pure and not (self.is_guess or is_piece)

    @property
    def routine(self) -> Routine:
        return self.lines[0].routine

    def at(self, xs: Sequence[float] = XS) -> Table:
        return table_of(self.term, {self.root: xs}) if self.term else (math.nan,) * len(xs)


def value_slots(line: Line) -> list[Slot]:
    """Those whose contents a line stores or passes on."""
    if line.node.op not in (*WRITES, Op.RETURN, Op.CALL):
        return []
    return [Slot(line, line.block.id, name) for name in line.block.inputs if name != "INDEX"]


def factors_of(symbolic: Symbolic, slot: Slot, tree: Expression) -> list[Factor]:
    found, pending = [], [(slot, tree, False)]
    while pending:
        slot, tree, divides = pending.pop()
        if isinstance(tree, Block) and tree.opcode in _PRODUCTS and len(tree.inputs) == 2:
            for name in ("NUM2", "NUM1"):
                flips = name == "NUM2" and tree.opcode == Op.DIVIDE.value
                pending.append(
                    (Slot(slot.line, tree.id, name), tree.inputs[name], divides != flips)
                )
        else:
            literal = symbolic.term(Op.CONSTANT, data=getattr(tree, "value", ""))
            found.append(Factor(slot, tree, symbolic.value_in(slot.line, tree) or literal, divides))
    return found


def product_of(symbolic: Symbolic, factors: Sequence[Factor]) -> Term:
    term = symbolic.term(Op.CONSTANT, data=1.0)
    for each in sorted(factors, key=lambda each: each.divides):
        term = symbolic.term(Op.DIVIDE if each.divides else Op.MULTIPLY, term, each.term)
    return term


class FragmentFinder:
    def __init__(self, symbolic: Symbolic) -> None:
        self._symbolic = symbolic
        self._stored: dict[Term, list[Factor]] = {}  # the products that variables were set to

    def find(self, routine: Routine) -> list[Fragment]:
        """In the order of reading, and outer ones first."""
        found: list[Fragment] = []
        covered: set[Line] = set()
        for line in self._symbolic.lines(routine).values():
            root = line.operands[0].root if line.node.op is Op.IF else None
            if root and root.op not in _TESTS and line not in covered:
                covered.update(gate := _gate(line, root))
                found += self._of_gate(gate, root)
            for slot in value_slots(line):
                found += self._of_input(slot, line.block.inputs[slot.name])
            if line.node.op is Op.CALL and self._symbolic.follows(line.node.data):
                found += self._of_call(line)
        return found

    def _of_input(self, slot: Slot, tree: Expression) -> Iterator[Fragment]:
        line = slot.line
        if not isinstance(tree, Block) or not (whole := line.reporters.get(tree.id)):
            return
        factors = factors_of(self._symbolic, slot, tree)
        literals = [each for each in factors if not each.term.root and not each.term.place]
        # As in `set t to (g * y)` and then `set t to (t * (1 - y))`.
        earlier = [e for each in factors for e in self._stored.get(each.term, ())]
        for root in dict.fromkeys(each.term.root for each in factors if each.term.root):
            own = [each for each in factors if each.term.root is root]
            others = (e.term for e in factors if e.term.root not in (None, root))
            gradient, more = next(others, None), [e for e in earlier if e.term.root is root]
            for extra in [literals] * bool(literals) + [[]] + [more] * bool(more):
                term = product_of(self._symbolic, group := (*own, *extra))
                if not term.is_straight:
                    yield Fragment((line,), root, term, (line,), gradient, group, slot)
        if line.node.op is Op.SET and factors[1:] and whole.root is whole:
            self._stored[whole] = factors + earlier
        for each in factors:
            yield from self._of_sum(each, slot)
            yield from self._inside(line, each.tree, each.term.root)

    def _of_sum(self, factor: Factor, slot: Slot) -> Iterator[Fragment]:
        line, whole = slot.line, factor.term
        if whole.op not in (Op.ADD, Op.SUBTRACT) or whole.root is not whole or factor.divides:
            return
        if not isinstance(factor.tree, Block) or factor.tree.opcode != whole.op.value:
            return
        one, other = (
            {e.term: e.tree for e in factors_of(self._symbolic, slot, each) if e.term.root}
            for each in (factor.tree.inputs.get(name, Literal("")) for name in ("NUM1", "NUM2"))
        )
        for shared in (each for each in one if each in other):
            term = self._symbolic.term.substituted(
                whole, {shared: self._symbolic.term(Op.CONSTANT, data=1.0)}
            )
            if term.root and not term.is_straight:
                own = (factor,)
                yield Fragment(
                    (line,), term.root, term, (line,), shared, own, slot, common=one[shared]
                )

    def _inside(self, line: Line, tree: Expression, root: Term | None) -> Iterator[Fragment]:
        if isinstance(tree, Block) and root and tree.opcode != Op.ITEM.value:
            for name, inner in tree.inputs.items():
                if (term := self._symbolic.value_in(line, inner)) and term.root is root:
                    yield from self._inside(line, inner, root)
                else:
                    yield from self._of_input(Slot(line, tree.id, name), inner)

    def _of_call(self, line: Line) -> Iterator[Fragment]:
        for target, term in self._symbolic.after([line]).items():
            is_variable = isinstance(target, Place) and not target.is_list
            is_new = is_variable and term is not line.before.get(target)
            if is_new and term.root and not term.is_straight:
                yield Fragment((line,), term.root, term, (line,), target=target)

    def _of_gate(self, gate: tuple[Line, ...], root: Term) -> Iterator[Fragment]:
        symbolic, inside = self._symbolic, all_nested(gate)
        after = symbolic.after(gate) if len(inside) <= _LONGEST_GATE else {}
        writers: dict[Hashable, list[Line]] = {}
        for line in inside:
            if line.node.op is Op.CALL or (line.target and value_slots(line)):
                writers.setdefault(line.target or line, []).append(line)
        for target, lines in writers.items():
            readings: list[_Reading] = [(None, None, None)]
            if target in after:
                old = symbolic.held(gate[0].before, target)
                readings = list(self._readings(after[target], root, old)) or readings
            for term, gradient, guess in readings:
                yield Fragment(gate, root, term, tuple(lines), gradient, (), None, target, guess)

    def _readings(self, term: Term, root: Term, old: Term) -> Iterator[_Reading]:
        """Each way to see what a gate leaves as a function of its root, times any gradient."""
        others = term.beside(root)
        if not others:
            yield term, None, None
            return
        zero, one, two = (self._symbolic.term(Op.CONSTANT, data=float(n)) for n in range(3))
        if others == [old]:
            yield from (
                (self._symbolic.term.substituted(term, {old: guess}), None, guess)
                for guess in (zero, root)
            )
        gradients = [each for each in others if each is not old] or others
        once, twice = (
            self._symbolic.term.substituted(
                term, dict.fromkeys(others, zero) | dict.fromkeys(gradients, each)
            )
            for each in (one, two)
        )
        if ratio(table_of(twice, {root: XS}), table_of(once, {root: XS})) not in (None, 1.0):
            yield once, gradients[0], None
        elif others != [old]:
            yield None, None, None


def _gate(first: Line, root: Term) -> tuple[Line, ...]:
    """With the `if` blocks after it that test the same, or all the rest if it may stop."""
    gate = [first]
    rest = first.stack[first.stack.index(first) + 1 :]
    while rest and not may_return(gate[-1].node):
        if rest[0].node.op is not Op.IF or rest[0].operands[0].root is not root:
            return tuple(gate)
        gate.append(rest.pop(0))
    return (*gate, *rest)

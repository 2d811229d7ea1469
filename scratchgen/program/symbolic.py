"""What each statement computes, as terms. Short custom blocks are followed, and loops are not.

Unlike the other analyses this one only proposes: it takes items with unlike indexes to be apart.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from scratchgen.program.ir import Node, Op, inputs, nodes, read
from scratchgen.program.loaded import Program
from scratchgen.program.symbols import Place, Routine
from scratchgen.program.terms import CASTS, Term, Terms
from scratchgen.scratch.tree import Block, Expression, Value

WRITES = (Op.SET, Op.APPEND, Op.REPLACE, Op.INSERT)
LOOPS = (Op.REPEAT, Op.WHILE)
NO_VALUE = Term(Op.CONSTANT)  # what is added to a list, or returned, when nothing is
_MOST_HELD, _LONGEST_FOLLOWED = 400, 600

# By target: a variable, (a list's contents, an index), ("added", a list), or `Op.RETURN`.
State = dict[Hashable, Term]
# In a script, one variable or list is this function of another, item for item.
Links = Mapping[tuple[Routine | None, Place], tuple[Place, Term]]
_ERA = "era"  # another one makes every variable unknown again


@dataclass(eq=False, repr=False)
class Line:
    """A statement, where it stands."""

    routine: Routine
    node: Node
    block: Block
    parent: Line | None
    stack: list[Line]  # which it is in
    before: State
    branches: list[list[Line]] = field(default_factory=list)
    values: dict[Node, Term] = field(default_factory=dict)  # of its inputs, and all their parts
    reporters: dict[str | None, Term] = field(default_factory=dict)  # the same, by block id
    operands: list[Term] = field(default_factory=list)
    target: Hashable = None  # what it stores to, as a key of a `State`

    @property
    def key(self) -> tuple[Routine, str | None]:
        return self.routine, self.block.id

    def nested(self) -> Iterator[Line]:
        """Itself and the lines in it, in the order of reading."""
        yield self
        for branch in self.branches:
            for line in branch:
                yield from line.nested()

    def outwards(self) -> Iterator[Line]:
        line: Line | None = self
        while line:
            yield line
            line = line.parent


class Symbolic:
    """`settings` are variables to be taken as constants."""

    def __init__(self, program: Program, settings: Mapping[Place, Value], links: Links) -> None:
        self._program, self._settings, self._links = program, settings, links
        self._reader: Routine | None = None
        self.term = Terms()
        self._lines: dict[Routine, dict[str | None, Line]] = {}
        self._size = cache(self._followed_size)

    def lines(self, routine: Routine) -> dict[str | None, Line]:
        """By block id, in the order of reading."""
        if routine not in self._lines:
            self._lines[routine], self._reader = {}, routine
            state: State = {_ERA: Term(Op.BLOCK)}
            state.update((each, Term(Op.READ, place=each)) for each in routine.parameters)
            self._note(routine, self._program.bodies[routine], state, None)
        return self._lines[routine]

    def follows(self, routine: Routine) -> bool:
        return self._size(routine) <= _LONGEST_FOLLOWED

    def after(self, lines: Sequence[Line]) -> State:
        """Once these have run, one after another."""
        state = {k: v for k, v in lines[0].before.items() if not _is_event(k)}
        self._reader = lines[0].routine
        self._run([each.node for each in lines], state)
        return state

    def held(self, state: State, target: Hashable) -> Term:
        if target in state:
            return state[target]
        if isinstance(target, Place):
            if target in self._settings:
                return self.term(Op.CONSTANT, data=self._settings[target], place=target)
            return self.term(Op.READ, state[_ERA], place=target)
        if isinstance(target, tuple) and isinstance(target[0], Term):
            return self.term(Op.ITEM, *target, place=target[0].place)
        return NO_VALUE

    def value_at(self, line: Line, node: Node) -> Term:
        """What an expression would be, just before a line."""
        self._reader = line.routine
        return self._value(node, dict(line.before))

    def value_in(self, line: Line, tree: Expression) -> Term | None:
        """What a part of a line's inputs is. None for a literal."""
        if isinstance(tree, Block):
            return line.reporters.get(tree.id)
        place = line.routine.place(tree)
        return line.values.get(read(place)) if place else None

    def _note(self, routine: Routine, body: Node, state: State, parent: Line | None) -> list[Line]:
        stack: list[Line] = []
        for node in body.args:
            if node.block is None:
                self._run([node], state)
                continue
            if node.op in LOOPS:
                self._forget(node, state)
            line = Line(routine, node, node.block, parent, stack, dict(state))
            self._lines[routine][node.block.id] = line
            stack.append(line)
            line.operands = [self._value(each, state, line) for each in inputs(node)]
            ends = [dict(state) for each in node.args if each.op is Op.SEQUENCE]
            bodies = node.args[len(line.operands) :]
            line.branches = [
                self._note(routine, each, end, line) for each, end in zip(bodies, ends, strict=True)
            ]
            if node.op is not Op.IF:
                line.target = self._perform(node, line.operands, state)
            elif going_on := [e for e, b in zip(ends, bodies, strict=True) if not _ends(b)]:
                self._merge(line.operands[0], going_on[0], going_on[-1], state)
        return stack

    def _run(self, statements: Sequence[Node], state: State) -> None:
        for number, node in enumerate(statements):
            operands = [self._value(each, state) for each in inputs(node)]
            if node.op is Op.IF:
                # After a branch that may stop, the rest runs only on the other ways through.
                rest = statements[number + 1 :] if may_return(node) else ()
                ends = dict(state), dict(state)
                for body, end in zip(node.args[1:], ends, strict=True):
                    self._run([*body.args, *rest], end)
                self._merge(operands[0], *ends, state)
                if rest:
                    return
            elif self._perform(node, operands, state) is Op.RETURN:
                return

    def _perform(self, node: Node, operands: list[Term], state: State) -> Hashable:
        op, place = node.op, node.data
        target: Hashable = None
        if op is Op.SET and place not in self._settings:
            target = place
        elif op is Op.REPLACE:
            target = self.held(state, place), operands[0]
        elif op is Op.APPEND or op is Op.INSERT:
            target = "added", place
            state["count", place] = Term(Op.COUNT)
        elif op is Op.RETURN:
            target = op
        elif op is Op.CALL:
            self._call(node, operands, state)
        if op in (Op.INSERT, Op.DELETE, Op.CLEAR, Op.BLOCK, Op.WAIT_UNTIL, *LOOPS):
            self._forget(node, state)
        if target:
            state[target] = operands[-1]
        if len(state) > _MOST_HELD:
            _start_afresh(state)
        return target

    def _call(self, node: Node, arguments: list[Term], state: State) -> Term:
        callee = node.data
        if not self.follows(callee):
            self._forget(node, state)
            return Term(Op.BLOCK)
        state.update(zip(callee.parameters, arguments, strict=True))
        given = {each.root for each in state.values()}
        self._run(self._program.bodies[callee].args, state)
        for target, term in state.items():  # the caller has no words for a sum made in there
            if term.root and term.root not in given and term.root.args and not term.root.place:
                place = target if isinstance(target, Place) else None
                state[target] = Term(Op.READ if place else Op.BLOCK, place=place, cause=node)
        for each in callee.parameters:
            state.pop(each, None)
        return state.pop(Op.RETURN, NO_VALUE)

    def _forget(self, node: Node, state: State) -> None:
        effects = self._program.effects.of(node)
        if effects.waits or len(effects.writes) > _MOST_HELD // 2:
            _start_afresh(state)
            return
        for place in effects.writes.difference(self._settings):
            state[place] = Term(Op.READ, place=place, cause=node)

    def _merge(self, condition: Term, one: State, other: State, state: State) -> None:
        if one[_ERA] is not other[_ERA]:
            _start_afresh(state)
            return
        state.clear()
        for target in one | other:
            first, second = self.held(one, target), self.held(other, target)
            if first is second:
                state[target] = first
            elif isinstance(target, Place) and target.is_list:
                state[target] = Term(Op.READ, place=target)
            else:
                state[target] = self.term(Op.IF, condition, first, second)

    def _value(self, node: Node, state: State, line: Line | None = None) -> Term:
        op, place = node.op, node.data
        if op is Op.CONSTANT:
            return self.term(op, data=place)
        operands = [self._value(each, state, line) for each in node.args]
        if op in CASTS:
            return operands[0]
        if op is Op.READ:
            term = self.held(state, place)
        elif op is Op.ITEM:
            term = self.held(state, (self.held(state, place), operands[0]))
        elif op is Op.COUNT:
            term = self.term(op, self.held(state, place), self.held(state, ("count", place)))
        elif op is Op.CALL:
            term = self._call(node, operands, state)
        elif op in (Op.BLOCK, Op.RANDOM, Op.FIND, Op.CONTENTS):
            term = Term(Op.BLOCK)
        else:
            term = self.term(op, *operands, data=place)
        if op in (Op.READ, Op.ITEM) and (link := self._links.get((self._reader, place))):
            source, function = link
            target = (self.held(state, source), operands[0]) if operands else source
            if term.place is place and function.root:
                term = self.term.substituted(function, {function.root: self.held(state, target)})
        if line:
            line.values[node] = term
            if node.block:
                line.reporters[node.block.id] = term
        return term

    def _followed_size(self, routine: Routine) -> float:
        if self._program.calls.is_recursive(routine):
            return float("inf")
        size = 0.0
        for node in nodes(self._program.bodies[routine]):
            if node.op in LOOPS or size > _LONGEST_FOLLOWED:
                return float("inf")
            size += self._size(node.data) if node.op is Op.CALL else 1
            if node.op is Op.IF and may_return(node) and not any(map(_ends, node.args[1:])):
                size *= 2
        return size


def may_return(node: Node) -> bool:
    return any(each.op is Op.RETURN for each in nodes(node))


def all_nested(lines: Iterable[Line]) -> list[Line]:
    return [each for line in lines for each in line.nested()]


def fixed_variables(program: Program) -> dict[Place, Value]:
    """Those that scripts give just one literal, or nothing, with that value."""
    given: dict[Place, set[Node | None]] = {}
    for node in (each for body in program.bodies.values() for each in nodes(body)):
        if node.op is Op.SET:
            is_literal = node.args[0].op is Op.CONSTANT
            given.setdefault(node.data, set()).add(node.args[0] if is_literal else None)
    fixed = {
        place: value
        for sprite in program.sprites
        for place in sprite.places
        if not place.is_list and place not in given
        for value in sprite.saved(place)
    }
    return fixed | {
        place: only.data for place, (only, *others) in given.items() if only and not others
    }


def _ends(body: Node) -> bool:
    return bool(body.args) and body.args[-1].op is Op.RETURN


def _is_event(target: Hashable) -> bool:
    return target is Op.RETURN or (isinstance(target, tuple) and target[0] == "added")


def _start_afresh(state: State) -> None:
    kept: State = {k: v for k, v in state.items() if isinstance(k, Place) and k.is_local}
    state.clear()
    state.update({**kept, _ERA: Term(Op.BLOCK)})

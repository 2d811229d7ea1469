"""A script that is too large for a page, cut into lettered parts that each fit."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from string import ascii_uppercase

from scratchgen.scratch.opcodes import OPCODES
from scratchgen.scratch.render.svg import INDENT, STAND_IN, picture
from scratchgen.scratch.tree import Block, Expression, Script, Stack, walk

_DEEPEST = 6  # branches inside branches in one part
_STAND_IN_WIDTH = 90


@dataclass(frozen=True)
class ScriptPart:
    letter: str  # empty for the part that has the hat
    blocks: Expression | Stack


def parts(script: Script, width: float, height: float) -> list[ScriptPart]:
    """The hat's part, and then the others. Only a very long name can leave one too wide."""
    cutter = _Cutter(width, height)
    main = cutter.fitted((script.hat, *script.body), 0)
    return [ScriptPart("", main), *cutter.parts]


def _swapped(block: Block, old: Block, new: Block) -> Block:
    """A copy in which the very object `old` is replaced, however deep in the slots it is."""
    inputs = {
        name: _swapped(held, old, new) if isinstance(held, Block) else held
        for name, held in block.inputs.items()
    }
    return new if block is old else replace(block, inputs=inputs)


def _letters() -> Iterator[str]:
    for length in itertools.count(1):
        yield from map("".join, itertools.product(ascii_uppercase, repeat=length))


@dataclass
class _Cutter:
    width: float
    height: float
    parts: list[ScriptPart] = field(default_factory=list)
    letters: Iterator[str] = field(default_factory=_letters)

    def fitted(self, stack: Stack, depth: int) -> Stack:
        if depth > _DEEPEST:
            return (self._cut(self.fitted(stack, 0)),)
        fitted: Stack = ()
        for statement in reversed([self._statement(each, depth) for each in stack]):
            if fitted and picture((statement, *fitted)).height > self.height:
                fitted = (self._cut(fitted),)
            fitted = (statement, *fitted)
        return fitted

    def _statement(self, block: Block, depth: int) -> Block:
        bar = self._narrowed(replace(block, branches={}), self.width - depth * INDENT)
        branches = {name: self.fitted(body, depth + 1) for name, body in block.branches.items()}
        for name in sorted(branches, key=lambda name: -picture(branches[name]).height):
            # A stand-in may have to follow it.
            if picture([replace(bar, branches=branches)]).height > self.height - 48:
                branches[name] = (self._cut(branches[name]),)
        return replace(bar, branches=branches)

    def _narrowed(self, bar: Block, room: float) -> Block:
        """Cut out the smallest reporter that makes it fit, else the largest that fits alone."""
        while (excess := picture([bar]).width - room) > 0:
            inner = (node for node in walk(bar.inputs.values()) if isinstance(node, Block))
            sized = [(picture(node).width, node) for node in inner if node.inputs]
            sized.sort(key=lambda pair: pair[0])
            fitting = [pair for pair in sized if pair[0] <= self.width - _STAND_IN_WIDTH]
            if not sized:
                break
            enough = (node for width, node in fitting if width - _STAND_IN_WIDTH >= excess)
            chosen = next(enough, (fitting[-1] if fitting else sized[0])[1])
            bar = _swapped(bar, chosen, self._cut(chosen))
        return bar

    def _cut(self, blocks: Block | Stack) -> Block:
        self.parts.append(ScriptPart(next(self.letters), blocks))
        shape = OPCODES[blocks.opcode].shape if isinstance(blocks, Block) else "stack"
        return Block(STAND_IN, fields={"LETTER": self.parts[-1].letter, "SHAPE": shape})

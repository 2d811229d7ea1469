"""Prints each statement twice: with its shortcuts, and with the rules for when those raise."""

from collections import Counter
from functools import cache
from string import Formatter
from typing import Any

from scratchgen.program.ir import Node, Op
from scratchgen.program.kinds import Kinds
from scratchgen.program.symbols import Place
from scratchgen.runtime.backends.python.printer import Printer
from scratchgen.runtime.backends.python.shortcuts import (
    Constant,
    Part,
    Shortcut,
    Shortcuts,
    has_shortcut,
)
from scratchgen.runtime.passes.plan import Plan
from scratchgen.runtime.vm.text_limit import LONG_TEXT


class FastPrinter(Printer):
    def __init__(self, plan: Plan, namespace: dict[str, Any], guesses: Kinds) -> None:
        super().__init__(plan, namespace)
        self._guesses = guesses
        self._printed: dict[Node, list[str]] = {}  # unrolled loops repeat their statements

    def command(self, node: Node) -> None:
        if node.op is Op.SET and (more := _appended(node.args[0], node.data)):
            name, cell = self.place(node.data), self.source.constant(node.data)
            with self.source.under(f"if type({name}) is str and len({name}) > {LONG_TEXT}:"):
                self.source.line(f"world.texts.extend(me.cell({cell}), {self.operand(more)})")
            with self.source.under("else:"):
                self._command(node)
        else:
            self._command(node)

    def operand(self, node: Node, number: int = 0, *, stored: bool = False) -> str:
        if not has_shortcut(node):
            return super().operand(node, stored=stored)
        shortcuts = Shortcuts(self._guesses)
        part = shortcuts.stored(node) if stored else shortcuts.exact(node)
        if not isinstance(part, Shortcut):
            return self._text(part, {})
        *first, last = self._lines(part)
        if not (first or part.raises):
            return last
        careful = super().operand(node, stored=stored)
        if shortcuts.may_draw:
            return careful
        name = self.source.local(("operand", number))
        self.source.line(*_attempt(part, [*first, f"{name} = {last}"], f"{name} = {careful}"))
        return name

    def _command(self, node: Node) -> None:
        if node not in self._printed:
            shortcuts = Shortcuts(self._guesses)
            shortcut = shortcuts.command(node) if all(map(has_shortcut, node.args)) else None
            if shortcut is None or shortcuts.may_draw:
                return super().command(node)
            self._printed[node] = _attempt(shortcut, self._lines(shortcut), self.write(node))
        return self.source.line(*self._printed[node])

    def _lines(self, root: Shortcut) -> list[str]:
        """An assignment for each shortcut that is used more than once, and then the root."""
        names: dict[Part, str] = {}
        lines = []
        for shared in _shared(root):
            text = self._text(shared, names)
            names[shared] = self.source.local(("shared", len(names)))
            lines.append(f"{names[shared]} = {text}")
        return [*lines, self._text(root, names)]

    def _text(self, part: Part, names: dict[Part, str]) -> str:
        if isinstance(part, Place):
            return self.place(part)
        if isinstance(part, Constant):
            return self.source.constant(part.value)
        if part in names:
            return names[part]
        texts = [self._text(each, names) for each in part.parts]
        if isinstance(part.template, str):
            return part.template.format(*texts)
        return self.call(part.template, texts)


def _attempt(shortcut: Shortcut, quick: list[str], careful: str) -> list[str]:
    if not shortcut.raises:
        return quick
    return ["try:", *[f" {line}" for line in quick], f"except MISSES: {careful}"]


def _shared(root: Shortcut) -> list[Shortcut]:
    """Each after those that it uses."""
    uses: Counter[Shortcut] = Counter()
    order = []

    def visit(shortcut: Shortcut) -> None:
        template = shortcut.template
        for place in _fields(template) if isinstance(template, str) else range(len(shortcut.parts)):
            if isinstance(part := shortcut.parts[place], Shortcut):
                uses[part] += 1
                if uses[part] == 1:
                    visit(part)
        order.append(shortcut)

    visit(root)
    return [each for each in order if uses[each] > 1]


@cache
def _fields(template: str) -> list[int]:
    return [int(field) for _, field, _, _ in Formatter().parse(template) if field]


def _appended(value: Node, place: Place) -> Node | None:
    """What the value joins to the end of the variable, if that is all that it does."""
    match value:
        case Node(Op.JOIN, (Node(Op.TEXT, (Node(Op.READ, _, start),)), end)):
            return end if start is place and not place.is_local else None
        case Node(Op.JOIN, (start, end)) if middle := _appended(start, place):
            return Node(Op.JOIN, (middle, end))
    return None

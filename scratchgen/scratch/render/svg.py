"""Blocks as SVG, with the shapes, colours and sizes that the editor gives them.

Lengths are in the editor's workspace units. Menus inside slots and blocks' icons are not drawn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Literal as OneOf

from scratchgen.scratch.cast import to_text
from scratchgen.scratch.opcodes import ARGUMENT_MARK, FIELD_KINDS, OPCODES, Slot
from scratchgen.scratch.sb3.encode import slot_kinds
from scratchgen.scratch.tree import Block, Expression, List, Literal, Signature, Variable
from scratchgen.support.text_width import text_width

# Stands for blocks that are drawn elsewhere. Its field LETTER names them.
STAND_IN = "stand_in"
INDENT = 16  # of a branch

# The palette's name for each family of opcodes, its fill and its outline.
PALETTE = {
    "motion": ("Motion", "#4c97ff", "#3373cc"),
    "looks": ("Looks", "#9966ff", "#774dcb"),
    "event": ("Events", "#ffbf00", "#cc9900"),
    "control": ("Control", "#ffab19", "#cf8b17"),
    "sensing": ("Sensing", "#5cb1d6", "#2e8eb8"),
    "operator": ("Operators", "#59c059", "#389438"),
    "data": ("Variables", "#ff8c1a", "#db6e00"),
    "list": ("Variables", "#ff661a", "#e64d00"),
    "procedures": ("My Blocks", "#ff6680", "#ff3355"),
    "argument": ("My Blocks", "#ff6680", "#ff3355"),
    "pen": ("Pen", "#0fbd8c", "#0b8e69"),
    "stand": ("", "#3b4252", "#20242e"),
}
_PROTOTYPE = "#ff4d6a"
_TYPED = "#3b4252"
_MARK = ' class="marked" stroke="#0b2a8f" stroke-width="7"'
_INK = "#111"
_TINT = 0.3  # the share of its colour that an outlined block keeps

_FONT_SIZE = 16
_SIGNS = {"+": 16, "-": 15, "*": 20, "/": 16.5, "<": 16, ">": 16, "=": 16}  # and their baselines
_GAP, _RIM = 8, 4
_ROW, _ARM, _EMPTY_BRANCH, _NOTCH_DEPTH = 48, 32, 24, 8
_NOTCH_END = 48
_NOTCH_RIGHTWARDS = "c2 0 3 1 4 2l4 4c1 1 2 2 4 2h12c2 0 3-1 4-2l4-4c1-1 2-2 4-2"
_NOTCH_LEFTWARDS = "c-2 0-3 1-4 2l-4 4c-1 1-2 2-4 2h-12c-2 0-3-1-4-2l-4-4c-1-1-2-2-4-2"

_Kind = OneOf["words", "round", "pointed", "stack"]


@dataclass(frozen=True)
class Picture:
    width: float
    height: float
    shapes: str
    kind: _Kind = "words"

    def svg(self, scale: float = 1.0, description: str = "") -> str:
        """An element to put in a page, with room for outlines and the last notch."""
        width = self.width + 6
        height = self.height + 6 + _NOTCH_DEPTH * (self.kind == "stack")
        spoken = f' role="img" aria-label="{escape(description)}"' * bool(description)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" class="blocks" width="{width * scale:.1f}" '
            f'height="{height * scale:.1f}" viewBox="-3 -3 {width:g} {height:g}" '
            f'font-family="Helvetica Neue, Helvetica, Arial, sans-serif" font-size="{_FONT_SIZE}" '
            f'font-weight="600"{spoken}>{self.shapes}</svg>'
        )

    def at(self, x: float, y: float) -> str:
        return f'<g transform="translate({x:g} {y:g})">{self.shapes}</g>'


def picture(
    blocks: Expression | Sequence[Block], marked: str = "", *, outlined: bool = False
) -> Picture:
    """A stack, or one reporter. The block whose id is `marked` gets a thick ring.

    `outlined` blocks are pale, with black edges and letters, and stay legible in black and white.
    """
    painter = _Painter(marked, outlined)
    drawn = painter.reporter(blocks) if isinstance(blocks, Expression) else painter.stack(blocks)
    look = f'color="{_INK}" stroke-width="1.6"' if outlined else 'color="#fff"'
    return replace(drawn, shapes=f"<g {look}>{drawn.shapes}</g>")


def family(block: Block) -> str:
    """The block's key in `PALETTE`."""
    return "list" if "LIST" in block.fields else block.opcode.partition("_")[0]


@dataclass(frozen=True)
class _Painter:
    marked: str
    outlined: bool

    def stack(self, blocks: Sequence[Block]) -> Picture:
        width, y, shapes = 0.0, 0.0, ""
        for drawn in map(self._statement, blocks):
            shapes += drawn.at(0, y)
            width, y = max(width, drawn.width), y + drawn.height
        return Picture(width, y, shapes, "stack")

    def reporter(self, node: Expression, outline: str = "#b0b4bf") -> Picture:
        match node:
            case Block():
                is_pointed = node.opcode in OPCODES and OPCODES[node.opcode].shape == "boolean"
                is_pointed |= node.fields.get("SHAPE") == "boolean"
                (row,), _ = self._rows(node)
                return _reporter(row, self._paint(node, family(node)), is_pointed=is_pointed)
            case Variable(name) | List(name):
                paint = self._paint(node, "data" if isinstance(node, Variable) else "list")
                return _reporter([_words(name)], paint)
        text = _words(
            to_text(node.value) if isinstance(node, Literal) else "",
            _INK if self.outlined else _TYPED,
        )
        width = max(40, text.width + 22)
        oval = f'<rect width="{width:g}" height="32" rx="16" fill="#fff" stroke="{outline}"/>'
        return Picture(width, 32, oval + text.at((width - text.width) / 2, 8), "round")

    def _paint(self, node: Expression, key: str) -> str:
        fill, outline = self._colours(*PALETTE[key][1:])
        is_marked = isinstance(node, Block) and node.id == self.marked
        return f' fill="{fill}"' + (_MARK if is_marked else f' stroke="{outline}"')

    def _colours(self, fill: str, outline: str) -> tuple[str, str]:
        if not self.outlined:
            return fill, outline
        pale = bytes(round(255 - _TINT * (255 - part)) for part in bytes.fromhex(fill[1:]))
        return f"#{pale.hex()}", _INK

    def _rows(self, block: Block) -> tuple[list[list[Picture]], list[Picture]]:
        """The words and slots of each of a block's bars, and the branches between them."""
        if block.opcode == STAND_IN:
            return [[_words(f"part {block.fields['LETTER']}")]], []
        if block.opcode.startswith("argument"):
            return [[_words(str(block.fields["VALUE"]))]], []
        rows: list[list[Picture]] = [[]]
        branches = []
        for part in (
            signature_parts(block.signature) if block.signature else OPCODES[block.opcode].parts
        ):
            if isinstance(part, str):
                rows[-1].append(_words(part))
            elif part.kind == "branch":
                branches.append(self.stack(block.branches.get(part.name, ())))
                rows.append([])
            else:
                rows[-1].append(self._slot(block, part))
        return rows, branches

    def _slot(self, block: Block, slot: Slot) -> Picture:
        _, outline = self._colours(*PALETTE[family(block)][1:])
        if slot.kind in FIELD_KINDS:
            field = block.fields[slot.name]
            return _menu(field if isinstance(field, str) else field.name, outline)
        if slot.kind == "boolean" and slot.name not in block.inputs:
            return Picture(48, 32, _hexagon(48, 32, f' fill="{outline}"'), "pointed")
        return self.reporter(block.inputs.get(slot.name, Literal("")), outline)

    def _statement(self, block: Block) -> Picture:
        paint = self._paint(block, family(block))
        if block.opcode == "procedures_definition" and block.signature:
            fill, outline = self._colours(_PROTOTYPE, PALETTE["procedures"][2])
            return _definition(block.signature, paint, f' fill="{fill}" stroke="{outline}"')
        rows, branches = self._rows(block)
        return _bars(rows, branches, paint)


def signature_parts(signature: Signature) -> list[str | Slot]:
    slots = map(Slot, signature.argument_ids, slot_kinds(signature))
    pieces = (piece.strip() for piece in ARGUMENT_MARK.split(signature.proccode))
    return [next(slots) if ARGUMENT_MARK.match(piece) else piece for piece in pieces if piece]


def _words(text: str, colour: str = "currentColor") -> Picture:
    width = round(text_width(text, _FONT_SIZE), 1)  # it is fitted to this, whatever font draws it
    if text in _SIGNS:  # larger than the editor's, since on paper they would be specks
        place = f'x="{width / 2:g}" y="{_SIGNS[text]}" text-anchor="middle" font-size="24"'
        return Picture(width, 16, f'<text {place} fill="{colour}">{escape(text)}</text>')
    fitted = f' textLength="{width:g}" lengthAdjust="spacingAndGlyphs"'
    return Picture(width, 16, f'<text y="13.5" fill="{colour}"{fitted}>{escape(text)}</text>')


def _menu(choice: str, outline: str) -> Picture:
    text = _words(choice)
    width = text.width + 36
    frame = f'<rect width="{width:g}" height="32" rx="4" fill="none" stroke="{outline}"/>'
    arrow = f'<path d="M{width - 20:g} 13h12l-6 7z" fill="currentColor"/>'
    return Picture(width, 32, frame + text.at(_GAP, 8) + arrow)


def _hexagon(width: float, height: float, paint: str) -> str:
    half = height / 2
    outline = f"M{half:g} 0H{width - half:g}l{half:g} {half:g}l{-half:g} {half:g}H{half:g}"
    return f'<path d="{outline}L0 {half:g}z"{paint}/>'


def _line(
    row: Sequence[Picture], x: float, height: float, first_slot: float = 0
) -> tuple[str, float]:
    """Things side by side from x, centred in a height, and where they end."""
    shapes = ""
    for each in row:
        x = max(x, first_slot) if each.height > _FONT_SIZE else x
        shapes += each.at(x, (height - each.height) / 2)
        x += each.width + _GAP
    return shapes, x - _GAP


def _reporter(row: Sequence[Picture], paint: str, *, is_pointed: bool = False) -> Picture:
    height = max(40, *(each.height + 2 * _RIM for each in row))
    if is_pointed:
        margins = {"words": 20, "pointed": _GAP, "round": height / 2}
    else:
        margins = {"words": 12, "pointed": 12, "round": _RIM}
    shapes, end = _line(row, margins[row[0].kind], height)
    width = end + margins[row[-1].kind]
    if width < 48:
        width, shapes = 48, _line(row, (48 - row[0].width) / 2, height)[0]
    if is_pointed:
        return Picture(width, height, _hexagon(width, height, paint) + shapes, "pointed")
    oval = f'<rect width="{width:g}" height="{height:g}" rx="{height / 2:g}"{paint}/>'
    return Picture(width, height, oval + shapes, "round")


def _bars(rows: Sequence[Sequence[Picture]], branches: Sequence[Picture], paint: str) -> Picture:
    """A stack block: one bar, or several joined on the left around its branches."""
    heights = [max(_ROW, *(each.height + 2 * _RIM for each in rows[0])), *[_ARM] * len(branches)]
    lines = [_line(r, _GAP, height, _NOTCH_END) for r, height in zip(rows, heights, strict=True)]
    bar = widest = max(160 if branches else 64, *(end + _GAP for _, end in lines))
    outline = f"M0 4q0-4 4-4H12{_NOTCH_RIGHTWARDS}H{bar - 4:g}q4 0 4 4"
    shapes, y = lines[0][0], heights[0]
    for branch, (words, _) in zip(branches, lines[1:], strict=True):
        below = y + (branch.height or _EMPTY_BRANCH)
        outline += (
            f"V{y - 4:g}q0 4-4 4H{INDENT + _NOTCH_END}{_NOTCH_LEFTWARDS}H{INDENT + 4}q-4 0-4 4"
            f"V{below - 4:g}q0 4 4 4H{INDENT + 12}{_NOTCH_RIGHTWARDS}H{bar - 4:g}q4 0 4 4"
        )
        shapes += branch.at(INDENT, y) + Picture(bar, _ARM, words).at(0, below + 2)
        widest, y = max(widest, INDENT + branch.width), below + _ARM
    return Picture(widest, y, f'<path d="{outline}{_bottom(y)}"{paint}/>{shapes}', "stack")


def _bottom(y: float) -> str:
    return f"V{y - 4:g}q0 4-4 4H{_NOTCH_END}{_NOTCH_LEFTWARDS}H4q-4 0-4-4z"


def _definition(signature: Signature, paint: str, inner_paint: str) -> Picture:
    names = iter(signature.argument_names)
    row = [
        _words(part)
        if isinstance(part, str)
        else _reporter([_words(next(names))], paint, is_pointed=part.kind == "boolean")
        for part in signature_parts(signature)
    ]
    prototype = _bars([row], [], inner_paint)
    shapes, end = _line([_words("define"), prototype], _GAP, 88)
    width = end + _GAP
    outline = f"M0 20a20 20 0 0 1 20-20H{width - 20:g}a20 20 0 0 1 20 20{_bottom(84)}"
    return Picture(width, 84, f'<path d="{outline}"{paint}/>{shapes}', "stack")

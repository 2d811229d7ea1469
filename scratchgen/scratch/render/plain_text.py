"""Blocks as one line for a screen reader. Brackets show which block sits inside which."""

from collections.abc import Sequence

from scratchgen.scratch.cast import to_text
from scratchgen.scratch.opcodes import FIELD_KINDS, OPCODES, Slot
from scratchgen.scratch.render.svg import STAND_IN, signature_parts
from scratchgen.scratch.tree import Block, Expression, Literal


def plain_text(blocks: Expression | Sequence[Block]) -> str:
    if isinstance(blocks, Block):
        return _words(blocks)
    if isinstance(blocks, Expression):
        text = to_text(blocks.value) if isinstance(blocks, Literal) else getattr(blocks, "name", "")
        return f"−{text[1:]}" if text.startswith("-") else text  # a hyphen is not read out
    return "; ".join(map(_words, blocks))


def _words(block: Block) -> str:
    if block.opcode == STAND_IN:
        return f"part {block.fields['LETTER']}"
    if block.opcode == "procedures_definition" and block.signature:
        names = iter(block.signature.argument_names)
        parts = signature_parts(block.signature)
        return " ".join(
            ["define", *(p if isinstance(p, str) else f"({next(names)})" for p in parts)]
        )
    parts = signature_parts(block.signature) if block.signature else [*OPCODES[block.opcode].parts]
    words = [_part(block, part) for part in parts]
    return " ".join(words) + " end" * bool(block.branches)


def _part(block: Block, part: str | Slot) -> str:
    if isinstance(part, str):
        return "−" if part == "-" else part
    if part.kind == "branch":
        return f"{plain_text(block.branches.get(part.name, ()))};"
    if part.kind in FIELD_KINDS:
        field = block.fields[part.name]
        return field if isinstance(field, str) else field.name
    return f"({plain_text(block.inputs.get(part.name, Literal('')))})"

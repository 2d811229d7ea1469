"""Scripts as scratchblocks text, the notation of the Scratch forums and wiki."""

import re
from collections.abc import Iterable, Iterator

from scratchgen.scratch.cast import to_text
from scratchgen.scratch.opcodes import ARGUMENT_MARK, FIELD_KINDS, LITERAL_CODES, OPCODES, Slot
from scratchgen.scratch.sb3.encode import slot_kinds
from scratchgen.scratch.tree import Block, Expression, List, Literal, Script, Signature, Variable

_INDENT = "  "


def scratchblocks(scripts: Iterable[Script]) -> str:
    return "\n\n".join("\n".join(_lines((script.hat, *script.body))) for script in scripts)


def _lines(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if block.signature:
            yield _custom(block, block.signature)
            continue
        words: list[str] = []
        for part in OPCODES[block.opcode].parts:
            if isinstance(part, Slot) and part.kind == "branch":
                yield " ".join(words)
                yield from (_INDENT + line for line in _lines(block.branches.get(part.name, ())))
                words = []
            else:
                words.append(part if isinstance(part, str) else _slot(block, part))
        yield " ".join(words) or "end"


def _custom(block: Block, signature: Signature) -> str:
    kinds = slot_kinds(signature)
    is_call = block.opcode == "procedures_call"
    if is_call:
        slots = map(Slot, signature.argument_ids, kinds)
        fillings = [_slot(block, slot) for slot in slots]
    else:
        named = zip(map(_escaped, signature.argument_names), kinds, strict=True)
        fillings = [f"<{name}>" if kind == "boolean" else f"({name})" for name, kind in named]
    words = map(_escaped, ARGUMENT_MARK.split(signature.proccode)[::2])
    text = "".join(word + filling for word, filling in zip(words, [*fillings, ""], strict=True))
    return f"{text} :: custom" if is_call else f"define {text}"


def _slot(block: Block, slot: Slot) -> str:
    if slot.kind in FIELD_KINDS:
        field = block.fields[slot.name]
        return f"[{_escaped(field if isinstance(field, str) else field.name)} v]"
    if slot.name not in block.inputs:
        return "<>" if slot.kind == "boolean" else "()"
    return _filling(block.inputs[slot.name], is_menu=slot.kind not in LITERAL_CODES)


def _filling(node: Expression, *, is_menu: bool) -> str:
    match node:
        case Literal(value) if is_menu:
            return f"({_escaped(to_text(value))} v)"
        case Literal(str(text)):
            return f"[{_escaped(text)}]"
        case Literal(value):
            text = to_text(value)
            return f"({text})" if re.fullmatch(r"[-0-9.e]+", text) else f"[{text}]"
        case Variable(name):
            return f"({_escaped(name)} :: variables)"
        case List(name):
            return f"({_escaped(name)} :: list)"
        case Block(opcode) if opcode.startswith("argument_reporter"):
            text = _escaped(str(node.fields["VALUE"]))
            if opcode.endswith("boolean"):  # the notation knows only those of the hat above
                text += " :: custom-arg"
        case Block():
            (text,) = _lines([node])
        case _:
            return f"({_escaped(getattr(node, 'name', ''))} v)"
    return f"<{text}>" if OPCODES[node.opcode].shape == "boolean" else f"({text})"


def _escaped(text: str) -> str:
    return re.sub(r"[][()<>{}\\@]|:(?=:)|/(?=/)|(?<= )v$", r"\\\g<0>", text)

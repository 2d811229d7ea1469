"""Which forward pass a derivative reads from, and whether it gets the inputs or the outputs."""

from collections.abc import Iterable, Sequence
from typing import Literal as OneOf
from typing import TypeAlias

from scratchgen.edit.code import STORES, Cell, Code, Site
from scratchgen.edit.inline import is_weighted_sum
from scratchgen.edit.refusal import Refusal
from scratchgen.edit.survey import Takes
from scratchgen.edit.uses import Use
from scratchgen.scratch.cast import to_text
from scratchgen.scratch.tree import Block, Expression, Literal, walk

Link: TypeAlias = OneOf["input", "output"]


def links_of(code: Code, forwards: Sequence[Use], slope: Use, takes: Takes) -> dict[Use, Link]:
    links = {use: link for use in forwards if (link := _link(use, slope, takes))}
    if not links and (original := _original(code, slope.origin)):
        return {use: "input" for use in forwards if original in use.inputs - use.outputs}
    return links


def _link(forward: Use, slope: Use, takes: Takes) -> Link | None:
    origin, kernel = slope.origin, forward.kernel
    if slope.value and slope.value == forward.value and not (origin and origin.is_list):
        return "input"
    if origin == kernel.source == kernel.sink and kernel.source_shift:  # two parts of one list
        return _part(forward, slope) if takes == "either" else takes
    return "output" if origin in forward.outputs else "input" if origin in forward.inputs else None


def _part(forward: Use, slope: Use) -> Link:
    """Which part a derivative reads, by where it is told to start."""
    read = _starts(slope, of_source=True)
    ins, outs = _starts(forward, of_source=True), _starts(forward, of_source=False)
    if read and read <= ins - outs:
        return "input"
    if read and read <= outs - ins:
        return "output"
    raise Refusal(
        f"'{slope.kernel.title}' reads {slope.origin}, which holds both the inputs and the "
        f"outputs of '{forward.kernel.title}', and it is not clear which it is given."
    )


def _starts(use: Use, *, of_source: bool) -> set[str]:
    """What the calls of a block pass as the start of its inputs, or of its results."""
    argument = use.kernel.start_argument(of_source=of_source)
    passed = (site.block.inputs.get(argument.id or "") for site in use.calls if argument)
    return {_text(each) for each in passed if each}


def _text(node: Expression) -> str:
    """Equal for expressions that look the same in the editor."""

    def word(part: Expression) -> str:
        if isinstance(part, Block):
            return f"{part.opcode} {[*part.fields.values()]}"
        return to_text(part.value) if isinstance(part, Literal) else repr(part)

    return " ".join(map(word, walk([node])))


def typed_places(uses: Iterable[Use]) -> set[tuple[str, ...]] | None:
    """The different sets of arguments in these calls, if all are typed in."""
    rows = [site.block.inputs.values() for use in uses for site in use.calls]
    if all(isinstance(each, Literal) for row in rows for each in row):
        return {tuple(map(_text, row)) for row in rows}
    return None


def may_get_copies(code: Code, cell: Cell) -> bool:
    """Whether a list may be filled with values from elsewhere, and not only with fresh sums."""

    def is_computed(site: Site) -> bool:
        stored = site.block.inputs.get(STORES.get(site.block.opcode, ""))
        if variable := code.cell(site.routine, stored):
            writes = (each for each in code.index.writes[variable] if each.routine is site.routine)
            return any(is_weighted_sum(each.block) for each in writes)
        return not (isinstance(stored, Block) and stored.opcode == "data_itemoflist")

    return not (cell.is_list and all(map(is_computed, code.index.writes[cell])))


def _original(code: Code, cell: Cell | None) -> Cell | None:
    """The list that a list is only ever a copy of, unless that one is copied into as well."""
    sources = set(_copied(code, cell)) if cell and cell.is_list else set()
    original = sources.pop() if len(sources) == 1 else None
    return original if original and not any(_copied(code, original)) else None


def _copied(code: Code, cell: Cell) -> list[Cell | None]:
    """For each statement that stores into a list, the list that the item comes from as it is."""

    def source(site: Site) -> Cell | None:
        item = site.block.inputs.get("ITEM")
        is_item = isinstance(item, Block) and item.opcode == "data_itemoflist"
        return (
            code.cell(site.routine, item.fields.get("LIST"))
            if isinstance(item, Block) and is_item
            else None
        )

    return [source(site) for site in code.index.writes[cell] if site.block.opcode in STORES]

"""Which forward pass a derivative reads from, and whether it gets the inputs or the outputs."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Literal as OneOf
from typing import TypeAlias

from scratchgen.edit.code import STORES, Cell, Code, Site, statements, stored_by
from scratchgen.edit.flow import runs_between
from scratchgen.edit.footprint import value_parts
from scratchgen.edit.inline import is_weighted_sum
from scratchgen.edit.refusal import Refusal
from scratchgen.edit.survey import Takes
from scratchgen.edit.uses import Use
from scratchgen.program.symbols import Routine
from scratchgen.scratch.cast import to_text
from scratchgen.scratch.tree import Block, Expression, Literal, walk

Link: TypeAlias = OneOf["input", "output"]


def links_of(code: Code, forwards: Sequence[Use], slope: Use, takes: Takes) -> dict[Use, Link]:
    links = {use: link for use in forwards if (link := _link(use, slope, takes))}
    if links or not (slope.origin and slope.origin.is_list):
        return links
    return {use: "input" for use in forwards if _keeps_inputs(code, slope.origin, use)}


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


def may_get_results(code: Code, cell: Cell, forwards: Iterable[Use]) -> bool:
    """Whether a list may get copies, or what is made of the results, and not only fresh sums."""
    results = {each for use in forwards for each in use.outputs}
    writers = {site.routine for site in code.index.writes[cell]}
    return not cell.is_list or any(_stores_results(code, each, cell, results) for each in writers)


def _stores_results(code: Code, routine: Routine, cell: Cell, results: set[Cell]) -> bool:
    fresh: set[Cell] = set()  # the variables that this script has worked out from other things
    made = set(results)
    for block in statements(routine.script.body):
        if block.opcode not in STORES or not (target := code.written(routine, block)):
            continue
        stored = stored_by(block)
        whole = code.item_of(routine, stored) or code.cell(routine, stored)
        is_made = not is_weighted_sum(block) and any(
            code.cell(routine, part) in made for part in value_parts(stored)
        )
        is_copy = whole is not None and whole not in fresh
        if target == cell and (is_made or is_copy):
            return True
        if target.is_list or target in results:
            continue
        if is_made or is_copy:
            fresh.discard(target)
            made.update([target] * is_made)
        elif is_weighted_sum(block) or block.opcode == "data_setvariableto":
            fresh.add(target)
            made.discard(target)
    return False


def _keeps_inputs(code: Code, kept: Cell, forward: Use) -> bool:
    """Whether a list that the forward block does not touch has a copy of its inputs."""
    fills = _fills(code, kept)
    sources = _sources(code, fills)
    original = next(iter(sources)) if len(sources) == 1 else None
    if original and original in forward.inputs - forward.outputs:
        return not any(_sources(code, _fills(code, original)))
    worked = forward.origin
    if not (worked and worked in forward.outputs):
        return False
    # The block works in place, so the copy must be made before it runs.
    own = {id(site.block) for site in forward.stores}
    refills = [
        site
        for site in _fills(code, worked)
        if site.routine not in forward.kernel.footprint.routines and id(site.block) not in own
    ]
    if original == worked:
        return not any(_sources(code, refills)) and runs_between(code, worked, forward.calls, fills)
    if _sources(code, refills) == {kept}:
        return not any(sources)
    return 0 < len(fills) == len(refills) and all(map(_store_alike, fills, refills))


def _fills(code: Code, cell: Cell) -> list[Site]:
    return [site for site in code.index.writes[cell] if site.block.opcode in STORES]


def _sources(code: Code, fills: Iterable[Site]) -> set[Cell | None]:
    """The lists that the items come from as they are, and None for those that are computed."""
    return {code.item_of(site.routine, site.block.inputs.get("ITEM")) for site in fills}


def _store_alike(one: Site, other: Site) -> bool:
    """Whether two statements, one under the other, store the same thing at the same place."""
    body = one.routine.script.body
    stacks = (body, *(branch for each in statements(body) for branch in each.branches.values()))
    neighbours = ({id(a), id(b)} for each in stacks for a, b in pairwise(each))
    is_same = (one.block.opcode, one.block.inputs) == (other.block.opcode, other.block.inputs)
    return is_same and {id(one.block), id(other.block)} in neighbours

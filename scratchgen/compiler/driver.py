"""From an activation to blocks that have been replayed and found right."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import chain
from typing import Any, TypeAlias, TypeVar, overload

from scratchgen.compiler.blocks import Blocks
from scratchgen.compiler.candidates import list_forms, mended_forms, readable_forms
from scratchgen.compiler.derivative_joins import clear_of_zero, mended_near
from scratchgen.compiler.names import ON_LISTS, ONE_VALUE, ROLES, SLOPES, Names, Role
from scratchgen.compiler.record import Record
from scratchgen.compiler.vectors.blocks import DenseBlocks, ListBlocks, VectorBlocks
from scratchgen.compiler.vectors.candidates import Form, backward_forms, forward_forms
from scratchgen.compiler.vectors.guards import Guards
from scratchgen.compiler.vectors.record import ListRecord, ListRole
from scratchgen.compiler.verify.verdict import BlockReport, examine, examine_values
from scratchgen.formula.activation import Activation
from scratchgen.formula.expected_values import truth_of
from scratchgen.formula.lookup import Function
from scratchgen.formula.nodes import Node
from scratchgen.formula.vectors.check_inputs import trials_of
from scratchgen.formula.vectors.dense import DenseLayer
from scratchgen.formula.vectors.function import VectorFunction
from scratchgen.runtime import Player
from scratchgen.scratch.project import Sprite, new_sprite_file
from scratchgen.scratch.render.scratchblocks import scratchblocks
from scratchgen.scratch.tree import Script
from scratchgen.support.errors import InputError

_MOST_JOINS = 4  # that each get a piece of their own

# Hands out the activations as they are compiled, and so can show how far that has got.
Progress: TypeAlias = Callable[[Sequence[Any]], Iterable[Any]]

_Function = TypeVar("_Function", bound=Function)
_Made = TypeVar("_Made")
_LONGEST_TRIED = 64


def blocks_text(activation: Function, *, lists: bool = False) -> str:
    """In scratchblocks notation. Only with `lists` does it have the long, fast loops."""
    if isinstance(activation, Activation):
        return scratchblocks(compiled(activation, lists=lists).scripts())
    if isinstance(activation, VectorFunction):
        return scratchblocks(replace(compiled_vector(activation), is_plain=not lists).scripts())
    return scratchblocks(DenseBlocks(activation, is_plain=not lists).scripts())


def compile_all(activations: Iterable[Activation], *, lists: bool = True) -> list[Blocks]:
    """Compile them all, and report all that cannot be compiled in one error."""
    return _each(activations, partial(compiled, lists=lists))


def compile_functions(functions: Iterable[Function]) -> list[Blocks | ListBlocks]:
    """As `compile_all`, for functions of any kind."""
    return _each(functions, compiled_function)


def _each(functions: Iterable[_Function], step: Callable[[_Function], _Made]) -> list[_Made]:
    done, faults = [], []
    for each in functions:
        try:
            done.append(step(each))
        except InputError as error:
            place = "" if isinstance(each, DenseLayer) else each.definition.function.place
            faults.append(error.at(place))
    if faults:
        raise InputError("\n".join(faults))
    return done


@overload
def compiled_function(function: Activation | VectorFunction) -> Blocks | VectorBlocks: ...
@overload
def compiled_function(function: Function) -> Blocks | ListBlocks: ...
def compiled_function(function: Function) -> Blocks | ListBlocks:
    if isinstance(function, DenseLayer):
        return DenseBlocks(function)
    return compiled(function) if isinstance(function, Activation) else compiled_vector(function)


@lru_cache(maxsize=128)
def compiled_vector(function: VectorFunction, *, is_stock: bool = False) -> VectorBlocks:
    """A vector function's blocks, each in the first of its forms that replays right."""
    if is_stock or (_is_stock(function) and not function.also_learnt):
        return VectorBlocks(function, next(forward_forms(function)), next(backward_forms(function)))
    # Long rows are slow to try, and need the same forms as short ones.
    short = (
        function if (function.size or 0) <= _LONGEST_TRIED else function.with_size(_LONGEST_TRIED)
    )
    trials_of(short)  # a formula with no value is refused before all else

    def trial(role: ListRole, forward: Form, form: Form) -> BlockReport:
        blocks = VectorBlocks(short, forward, form)
        record = blocks.record(role)
        return _tried(blocks, blocks.with_helpers(record, Guards(record)), record)

    forward = _first_form(forward_forms(short), lambda form: trial("forward", form, form))
    backward = _first_form(backward_forms(short), partial(trial, "backward", forward))
    return VectorBlocks(function, forward, backward)


def _is_stock(function: Activation | VectorFunction) -> bool:
    """The tests show that the first forms of these are right, so there is no need to search."""
    return function.definition.in_catalogue and not (function.settings or function.span)


def _with_learning(blocks: Blocks) -> Blocks:
    record = ListRecord(blocks.activation, "backward")
    assert isinstance(record.function, VectorFunction)

    def trial(form: Form) -> BlockReport:
        return _tried(blocks, [replace(blocks, learning=form).script("backward")], record)

    forms = backward_forms(record.function, of_input=False)
    return replace(blocks, learning=_first_form(forms, trial))


def _tried(blocks: Blocks | ListBlocks, scripts: list[Script], record: ListRecord) -> BlockReport:
    sprite = Sprite("trial", scripts, blocks.variables(), blocks.first_lists())
    return examine(Player(new_sprite_file(sprite)).targets[-1], record.proccode, record)


def _first_form(forms: Iterable[Form], trial: Callable[[Form], BlockReport]) -> Form:
    reports = []
    for form in forms:
        if (report := trial(form)).ok:
            return form
        reports.append(report)
    raise _inaccurate(reports[0])


def _inaccurate(report: BlockReport) -> InputError:
    return InputError(
        f"{report.activation} cannot be made accurate in Scratch: '{report.block}' "
        f"{report.finding}. Add a 'computed as' form that is safe there, or keep x away with "
        "--range LOW HIGH."
    )


def compiled(activation: Activation, *, lists: bool = True) -> Blocks:
    """An activation's blocks, each in the first of its forms that replays right."""
    return _with_list_blocks(activation) if lists else _value_blocks(activation)


@lru_cache(maxsize=128)
def _value_blocks(activation: Activation) -> Blocks:
    if not _is_stock(activation):
        truth_of(activation)  # a formula with no value somewhere is refused before all else
    blocks = Blocks(activation, {})
    for role in ONE_VALUE:
        blocks = _first_right(blocks, role, readable_forms(activation, derivative=role != "value"))
    return blocks


@lru_cache(maxsize=128)
def _with_list_blocks(activation: Activation) -> Blocks:
    blocks = _value_blocks(activation)
    for plain, role in zip(ONE_VALUE, ON_LISTS, strict=True):
        forms = list_forms(blocks.forms[plain], activation, backward=role == "backward")
        blocks = _first_right(blocks, role, forms)
    return _with_learning(blocks) if activation.learnt else blocks


def _first_right(blocks: Blocks, role: Role, forms: Sequence[Node]) -> Blocks:
    activation = blocks.activation
    proccode = Names(activation.name).signature(role).proccode
    # While training, the derivative's blocks take their draws from the function's.
    partners = ROLES[: ROLES.index(role)] if activation.draws else ()

    def with_form(form: Node) -> Blocks:
        return replace(blocks, forms={**blocks.forms, role: form})

    if _is_stock(activation) and not activation.live:
        return with_form(forms[0])

    @cache
    def tried(form: Node, exacting: bool) -> BlockReport:
        target = Player(new_sprite_file(sprite_with([with_form(form)], (*partners, role))))
        record = Record(activation, role)
        return examine_values(
            target.targets[-1], proccode, record, thorough=False, exacting=exacting
        )

    def join_missed(form: Node, exacting: bool) -> float | None:
        x = tried(form, exacting).x
        return x if x is not None and truth_of(activation).is_at_a_join(x) else None

    def mended(exacting: bool) -> Iterator[Node]:
        form = next((each for each in forms if join_missed(each, exacting) is not None), None)
        if form is None and not activation.live:
            return
        with suppress(InputError):  # a mended form may be too deep
            for _ in range(_MOST_JOINS):
                if form is None or (x := join_missed(form, exacting)) is None:
                    break
                yield (form := mended_near(form, x))
            yield from mended_forms(forms[0])

    def rescued() -> Iterator[Node]:
        with suppress(InputError):
            yield from chain.from_iterable(map(clear_of_zero, forms))

    for exacting in (True, False) if role in SLOPES else (True,):
        for form in chain(forms, mended(exacting), rescued()) if role == "derivative" else forms:
            if tried(form, exacting).ok:
                return with_form(form)
    report = tried(forms[-1], exacting)
    if report.x is None:
        raise InputError(report.finding)
    truth_of(activation).verify_at(report.x)  # the fault may be in what the user stated
    raise _inaccurate(report)


def sprite_with(all_blocks: Sequence[Blocks], roles: Sequence[Role] = ROLES) -> Sprite:
    """A bare sprite that holds these blocks, with their variables and lists."""
    return Sprite(
        all_blocks[0].activation.name if len(all_blocks) == 1 else "activations",
        [blocks.script(role) for blocks in all_blocks for role in roles],
        {name: value for blocks in all_blocks for name, value in blocks.variables().items()},
        {each.name: () for blocks in all_blocks for each in blocks.lists()},
    )

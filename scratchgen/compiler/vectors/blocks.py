"""The blocks of a vector function or of a dense layer, as scripts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from scratchgen.compiler import loops
from scratchgen.compiler.dense import Dense
from scratchgen.compiler.names import UNBOUND, Binding, Learnt, Names, Renamed
from scratchgen.compiler.vectors.candidates import OUTPUT, Form, from_output, primitives
from scratchgen.compiler.vectors.guards import Guards
from scratchgen.compiler.vectors.holding import held_statements
from scratchgen.compiler.vectors.lower import Result, Take, statements
from scratchgen.compiler.vectors.record import ListRecord, ListRole, list_comment, roles_of
from scratchgen.compiler.vectors.rows import Count, Items, Row, Slice, halved
from scratchgen.formula.nodes import Name, Node, is_op, walk
from scratchgen.formula.vectors.check_inputs import ListFunction
from scratchgen.formula.vectors.dense import DenseLayer
from scratchgen.formula.vectors.function import INPUT, Stored, VectorFunction
from scratchgen.formula.vectors.shapes import HALF_LENGTH, LENGTH
from scratchgen.scratch.builder import argument, define, if_else, repeat
from scratchgen.scratch.tree import (
    Expression,
    List,
    Script,
    Stack,
    Statements,
    Value,
    Variable,
    stack,
)


class ListBlocks(ABC):
    """What `build` and `add` need. `compiled_function` makes checked ones."""

    function: ListFunction
    renamed: Renamed

    @abstractmethod
    def scripts(self, binding: Binding = UNBOUND, *, on_stage: bool = False) -> list[Script]:
        """One for each of `records`, and then any helpers."""

    def with_names(self, renamed: Renamed) -> ListBlocks:
        """With the names that their variables and lists have come to have, where that can be."""
        return self

    def records(self, binding: Binding = UNBOUND) -> list[ListRecord]:
        return [self.record(role, binding) for role in roles_of(self.function)]

    def record(self, role: ListRole, binding: Binding = UNBOUND) -> ListRecord:
        return ListRecord(self.function, role, binding, self.renamed)

    def learnt(self, binding: Binding = UNBOUND) -> list[Learnt]:
        return self.record("learn", binding).learnt

    def variables(self, binding: Binding = UNBOUND) -> dict[str, Value]:
        """The variables that people read or set, with their first values."""
        record = self.record("forward", binding)
        first: dict[str, Value] = {record.result.name: 0} if self.function.gives_number else {}
        places = self._places(record)
        return first | {each.name: start for each, _, start in places if isinstance(each, Variable)}

    def first_lists(self, binding: Binding = UNBOUND) -> dict[str, Sequence[Value]]:
        """The lists that people read or fill, with their first items."""
        record, function = self.record("forward", binding), self.function
        names = record.names
        outputs = () if function.gives_number else (names.output, names.output_gradient)
        first: dict[str, Sequence[Value]] = {
            each.name: () for each in (names.input, *outputs, names.input_gradient)
        }
        for place, stored, start in self._places(record):
            if isinstance(place, List):
                size = function.size if stored.start is not None else None
                first[place.name] = [start] * (function.count(stored, size) if size else 0)
        return first

    def _places(self, record: ListRecord) -> Iterator[tuple[Variable | List, Stored, float]]:
        for each in self.function.stored:
            yield record.place(each), each, 1 if each.start is None else each.start
            if each.is_learnt:
                yield record.gradient(each), each, 0


@dataclass(frozen=True)
class DenseBlocks(ListBlocks):
    function: DenseLayer
    renamed: Renamed = ()
    is_plain: bool = False  # with only the short loops, for reading

    def scripts(self, binding: Binding = UNBOUND, *, on_stage: bool = False) -> list[Script]:
        scripts = self._kernel(binding).scripts(is_plain=self.is_plain)
        for number, record in enumerate(self.records(binding)):
            guards = () if record.role == "learn" else Guards(record, not on_stage).before()
            body = stack(guards, scripts[number].body)
            scripts[number] = replace(scripts[number], body=body, comment=list_comment(record))
        return scripts

    def first_lists(self, binding: Binding = UNBOUND) -> dict[str, Sequence[Value]]:
        layer, kernel = self.function, self._kernel(binding)
        weights = layer.weights or kernel.random_weights(layer.seed)
        return super().first_lists(binding) | kernel.lists(weights, layer.bias)

    def _kernel(self, binding: Binding) -> Dense:
        return Dense(self.function.name, self.function.inputs, self.function.outputs, binding)


@dataclass(frozen=True)
class VectorBlocks(ListBlocks):
    function: VectorFunction
    forward_form: Form
    backward_form: Form
    renamed: Renamed = ()
    is_plain: bool = False  # with only the loops that do one item a turn, for reading

    def scripts(self, binding: Binding = UNBOUND, *, on_stage: bool = False) -> list[Script]:
        records = self.records(binding)
        groups = [self.with_helpers(each, Guards(each, not on_stage)) for each in records]
        return [group[0] for group in groups] + [each for group in groups for each in group[1:]]

    def with_names(self, renamed: Renamed) -> VectorBlocks:
        return replace(self, renamed=renamed)

    def list_scripts(self, binding: Binding = UNBOUND) -> list[Script]:
        """`forward` and `backward`, for generated callers, whose lists always fit."""
        return [self.with_helpers(each, None)[0] for each in self.records(binding)[:2]]

    def with_helpers(self, record: ListRecord, guards: Guards | None) -> list[Script]:
        """One block, and then the helpers that it calls. Without `guards` it has none."""
        if record.role == "learn":
            return [learn_script(record)]
        names, is_forward = record.names, record.role == "forward"
        given = names.input if is_forward else names.output_gradient
        kept = names.kept_input if is_forward else names.kept_gradient
        keeping = () if kept == given else loops.copy(kept, given, names.turns)
        form = self.forward_form if is_forward else self.backward_form
        work, helpers = on_lists(record, form, guards, is_plain=self.is_plain)
        body = guards.before() if guards else (), keeping, work
        return [define(record.signature, body, comment=list_comment(record)), *helpers]

    def forward(self, row: Row, take: Take) -> Stack:
        """Statements that hand each item of the result to `take`, wherever the row is kept."""
        return self._on_row(self.forward_form, OUTPUT, row, take)

    def backward(self, row: Row, take: Take) -> Stack:
        """As `forward`, with each item of the input's gradient. Nothing is learnt."""
        shorter = row.output is not None and from_output(self.forward_form, self.backward_form)
        return self._on_row(shorter or self.backward_form, INPUT, row, take)

    def _on_row(self, form: Form, name: Node, row: Row, take: Take) -> Stack:
        results = _results(self.function, form, name, take)
        return statements(results, row, Names(self.function.name), is_fast=form.is_fast)


def on_lists(
    record: ListRecord, form: Form, guards: Guards | None = None, *, is_plain: bool = False
) -> tuple[Stack, list[Script]]:
    """All that a form computes, from the record's lists into its lists, a row at a time, and the
    helper blocks that this calls."""
    function, names = record.function, record.names
    assert isinstance(function, VectorFunction)
    source, size = names.kept_input, function.size
    rows = source.length() / (size or 1)
    counters: dict[Variable, int] = {}

    def start(step: int) -> Count:
        """Where this row starts, in a list that has `step` items for each."""
        if not size:
            return 0
        counters[counter := names.variable(f"start of {step}")] = step
        return counter

    def parameter(stored: Stored) -> Items | Expression:
        if not isinstance(place := record.place(stored), List):
            return place
        at = start(function.count(stored, size or 2)) if stored.start is None else 0
        return Slice(place, at) if stored.is_vector else place.item(at + 1)

    gradient: Items | Expression | None = None
    if record.role == "backward" and function.inputs_per_output:
        gradient = Slice(names.kept_gradient, start((size or 2) // function.inputs_per_output))
    elif size:
        gradient = 1 / rows
    row = Row(
        size or source.length(),
        Slice(source, start(size or 1)),
        gradient,
        parameters={each.name: parameter(each) for each in function.stored},
    )
    written = record.written
    results = list(_item_checks(function, guards)) if guards else []
    for each in function.stored:
        if each.node in form.results:
            results += _results(function, form, each.node, _adding_to(record.gradient(each)))
    main = OUTPUT if record.role == "forward" else INPUT
    if isinstance(written, Variable):
        keep = written.change if size else written.set
        results += _results(function, form, main, lambda value, _: keep(value))
    elif main in form.results:
        fills = None if size else written
        results += _results(function, form, main, lambda value, _: written.add(value), fills)
    fast = replace(row, is_tuned=guards is not None and record.role == "forward" and not is_plain)
    held = held_statements(results, fast, names, is_fast=form.is_fast) if fast.is_tuned else None
    body, helpers = held or (statements(results, fast, names, is_fast=form.is_fast), [])
    if (
        is_plain
        or helpers
        or (guards and loops.count_blocks(body) > loops.MOST_BLOCKS_FOR_TURBOWARP)
    ):
        plain = statements(results, replace(row, unroll=False), names, is_fast=form.is_fast)
        body = plain if is_plain else stack(if_else(loops.IS_COMPILED, plain, body))
    if not size:
        return body, helpers
    left = names.variable("row count")
    each_row = stack(
        written.clear() if isinstance(written, List) else written.set(0),
        (counter.set(0) for counter in counters),
        left.set(rows),
        repeat(left, body, (counter.change(step) for counter, step in counters.items())),
        [written.set(written / left)] if isinstance(written, Variable) else (),
    )
    return each_row, helpers


def learn_script(record: ListRecord) -> Script:
    rate, at = argument("rate"), record.names.variable("index 1")

    def step(each: Learnt) -> Statements:
        value, gradient = each.value, each.gradient
        if isinstance(value, Variable) and isinstance(gradient, Variable):
            return value.set(value - rate * gradient), gradient.set(0)
        assert isinstance(value, List) and isinstance(gradient, List)
        moved = value.replace(at, value.item(at) - rate * gradient.item(at))
        return at.set(0), repeat(value.length(), at.change(1), moved, gradient.replace(at, 0))

    return define(record.signature, map(step, record.learnt), comment=list_comment(record))


def _results(
    function: VectorFunction, form: Form, name: Node, take: Take, fills: List | None = None
) -> list[Result]:
    formulas, shaped = form.results[name], function.shaped
    if len(formulas) == 2:
        first, second = (Result(each, HALF_LENGTH, take, fills=fills) for each in formulas)
        return [first, replace(second, is_second_half=True)]
    length = shaped.lengths.get(name, LENGTH) if name.is_vector else None
    return [Result(formulas[0], shaped.length if name is OUTPUT else length, take, fills=fills)]


def _adding_to(gradient: Variable | List) -> Take:
    if isinstance(gradient, Variable):
        return lambda value, _: gradient.change(value)
    return lambda value, at: gradient.replace(at, gradient.item(at) + value)


def _item_checks(function: VectorFunction, guards: Guards) -> Iterator[Result]:
    """Scratch reads an item that is not there as 0, and people count classes from 0."""
    length = function.size or guards.record.names.kept_input.length()

    def check(index: Node, count: Node) -> Take:
        name = f"'{function.name} {index.name}'" if isinstance(index, Name) else "An item number"
        most = length if count is LENGTH else halved(length)
        return lambda value, _: guards.item_number(value, most, name)

    items = (node.children[1:] for node in walk(function.shaped.formula) if is_op(node, "item"))
    for index, count in dict.fromkeys(items):
        yield Result(primitives(index), None, check(index, count))

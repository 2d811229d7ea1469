"""The four blocks of an activation, as scripts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from scratchgen.compiler import loops
from scratchgen.compiler.candidates import GRADIENT, per_item, plain_list_form
from scratchgen.compiler.costs import FAST, READABLE, Costs
from scratchgen.compiler.lower import Finish, lower
from scratchgen.compiler.names import (
    ON_LISTS,
    ONE_VALUE,
    UNBOUND,
    Binding,
    Learnt,
    Names,
    Renamed,
    Role,
)
from scratchgen.compiler.record import Record, comment
from scratchgen.compiler.text_items import with_casts
from scratchgen.compiler.vectors.blocks import learn_script, on_lists
from scratchgen.compiler.vectors.candidates import Form
from scratchgen.compiler.vectors.record import ListRecord
from scratchgen.formula.activation import Activation
from scratchgen.formula.nodes import Draw, Node, X, is_op, walk
from scratchgen.scratch.builder import argument, define, if_, if_else, random_fraction, repeat
from scratchgen.scratch.tree import Expression, List, Script, Stack, Value, stack


@dataclass(frozen=True)
class Blocks:
    """An activation with a form chosen for each block. `scratchgen.compiled` makes checked ones."""

    activation: Activation
    forms: Mapping[Role, Node]
    renamed: Renamed = ()
    learning: Form | None = None  # the gradients of the learnt parameters

    def names(self, binding: Binding = UNBOUND) -> Names:
        return Names(self.activation.name, binding, self.renamed)

    def scripts(self, binding: Binding = UNBOUND) -> list[Script]:
        return [*(self.script(role, binding) for role in self.forms), *self.learn_scripts()]

    def list_scripts(self, binding: Binding = UNBOUND) -> list[Script]:
        return [self.script(role, binding) for role in ON_LISTS]

    def learn_scripts(self) -> list[Script]:
        return [learn_script(self.learn_record)] if self.learning else []

    @property
    def learn_record(self) -> ListRecord:
        return ListRecord(self.activation, "learn", renamed=self.renamed)

    def learnt(self, binding: Binding = UNBOUND) -> list[Learnt]:
        return self.learn_record.learnt if self.activation.learnt else []

    def script(self, role: Role, binding: Binding = UNBOUND) -> Script:
        record = Record(
            self.activation, role, binding if role in ON_LISTS else UNBOUND, renamed=self.renamed
        )
        names = record.names
        match role:
            case "forward":
                body = self._forward(names)
            case "backward":
                body = self._backward(names)
            case _:
                body = self._one_value(role, names)
        return define(names.signature(role), body, comment=comment(record))

    def variables(self, binding: Binding = UNBOUND) -> dict[str, Value]:
        """The variables that people read or set, with their first values."""
        names, draws = self.names(), self.activation.draws
        first: dict[str, Value] = {names.result(role).name: 0 for role in ONE_VALUE}
        for each in self.activation.live:
            first[names.parameter(each.name).name] = self.activation.parameters[each.name]
        first |= {each.gradient.name: 0 for each in self.learnt()}
        if draws:
            first[names.training.name] = 0
        return first | {names.last_draw(draw, draws).name: draw.mean for draw in draws}

    def lists(self, binding: Binding = UNBOUND) -> list[List]:
        """The lists that people read or fill, whether or not a formula needs them."""
        names = self.names(binding)
        return [names.input, names.output, names.output_gradient, names.input_gradient]

    def first_lists(self, binding: Binding = UNBOUND) -> dict[str, Sequence[Value]]:
        return {each.name: () for each in self.lists(binding)}

    def statements(self, role: Role, inputs: Mapping[Node, Expression], finish: Finish) -> Stack:
        """Plain statements for the value or the derivative, given where x and the draws are."""
        return self._lower(self.forms[role], inputs, finish, READABLE)

    def _lower(
        self, form: Node, inputs: Mapping[Node, Expression], finish: Finish, costs: Costs
    ) -> Stack:
        names = self.names()
        live: dict[Node, Expression] = {
            each.node: names.parameter(each.name) for each in self.activation.live
        }
        form = with_casts(form, (X, GRADIENT))
        return lower(form, {**live, **inputs}, finish, names, costs)

    def _one_value(self, role: Role, names: Names) -> Stack:
        draws = {
            draw: names.last_draw(draw, self.activation.draws) for draw in self.activation.draws
        }
        inputs: dict[Node, Expression] = {X: argument("x")}
        inputs.update(draws.items())
        body = self.statements(role, inputs, names.result(role).set)
        if not draws:
            return body
        means = [variable.set(draw.mean) for draw, variable in draws.items()]
        if role == "derivative":  # while training, it reuses the draw that the value made
            return stack(if_(~names.training.equals(1), means), body)
        drawn = [variable.set(_random(draw)) for draw, variable in draws.items()]
        return stack(if_else(names.training.equals(1), drawn, means), body)

    def _forward(self, names: Names) -> Stack:
        source = names.kept_input
        keep = () if source == names.input else loops.copy(source, names.input, names.turns)
        sources: dict[Node, List] = {X: source}
        fixed = self._fast_loop("forward", names.output, sources)
        if not (draws := self._draw_lists(names)):
            return stack(keep, fixed)
        drawn = repeat(source.length(), (held.add(_random(draw)) for draw, held in draws.items()))
        sources.update(draws.items())
        random = self._loop(self.forms["value"], names.output, sources)
        forget = [held.clear() for held in draws.values()]
        return stack(keep, forget, if_else(names.training.equals(1), [drawn, random], fixed))

    def _backward(self, names: Names) -> Stack:
        gradient, target = names.kept_gradient, names.input_gradient
        given = names.output_gradient
        keep = () if gradient == given else loops.copy(gradient, given, names.turns)
        if self.learning:
            record = ListRecord(self.activation, "backward", names.binding, self.renamed)
            keep = stack(keep, on_lists(record, self.learning)[0])
        sources: dict[Node, List] = {X: names.kept_input, GRADIENT: gradient}
        fixed = self._fast_loop("backward", target, sources)
        if not (draws := self._draw_lists(names)):
            return stack(keep, fixed)
        sources.update(draws.items())
        random = self._loop(per_item(self.forms["derivative"], backward=True), target, sources)
        last_forward_drew = next(iter(draws.values())).length().equals(names.kept_input.length())
        return stack(keep, if_else(last_forward_drew, random, fixed))

    def _draw_lists(self, names: Names) -> dict[Draw, List]:
        return {draw: names.draws(draw, self.activation.draws) for draw in self.activation.draws}

    def _fast_loop(self, role: Role, target: List, sources: Mapping[Node, List]) -> Stack:
        form, is_backward = self.forms[role], role == "backward"
        if not any(is_op(node, "max", "min") for node in walk(form)):
            return self._loop(form, target, sources)
        # These become `mod` blocks: cheap in Scratch, but ten times a branch's cost in TurboWarp.
        readable = self.forms["derivative" if is_backward else "value"]
        plain = plain_list_form(readable, self.activation, backward=is_backward)
        return self._loop(form, target, sources, plain)

    def _loop(
        self,
        form: Node,
        target: List,
        sources: Mapping[Node, List],
        in_turbowarp: Node | None = None,
    ) -> Stack:
        def add_item(chosen: Node, index: Expression) -> Stack:
            inputs = {node: source.item(index) for node, source in sources.items()}
            return self._lower(chosen, inputs, target.add, FAST)

        turns = self.names().turns
        other = None if in_turbowarp is None else partial(add_item, in_turbowarp)
        return loops.fill(target, sources[X].length(), turns, partial(add_item, form), other)


def _random(draw: Draw) -> Expression:
    return draw.low + (draw.high - draw.low) * random_fraction()

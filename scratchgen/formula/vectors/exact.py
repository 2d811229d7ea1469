"""True values of vector formulas, by mpmath, on whole lists. Nothing here knows of the compiler."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TypeAlias

from scratchgen.formula.activation import Activation
from scratchgen.formula.exact import Real, Undefined, real, use_bits, value_given
from scratchgen.formula.expand import expand
from scratchgen.formula.nodes import Call, Draw, Name, Node, Number, Op, is_op, op, rewrite, walk
from scratchgen.formula.vectors.shapes import sources

BITS = 256
Lists: TypeAlias = Mapping[str, Sequence[Real]]  # by name; a number is a list of one


def reals(numbers: Iterable[float]) -> list[Real]:
    use_bits(BITS)
    return [real(each) for each in numbers]


class ExactVector:
    """A formula whose only calls are of activations. A random parameter is at its mean."""

    def __init__(self, formula: Node, variable: Name) -> None:
        self._formula = expand(rewrite(formula, _with_stand_in_slope))
        self._variable = variable

    def results(self, values: Lists, near: Lists | None = None) -> Sequence[Real]:
        """The items of the result. If the values are a small step from those in `near`, an
        activation with a surrogate derivative moves by that slope."""
        use_bits(BITS)
        length = len(values[self._variable.name])

        @cache
        def items(node: Node, is_held: bool) -> Sequence[Real]:
            if isinstance(node, Name):
                return (near if is_held and near else values)[node.name]
            if is_op(node, "held"):
                return items(node.children[0], True)
            if (read := list(sources(node, "held"))) != [node]:
                return _item_by_item(node, {each: items(each, is_held) for each in read})
            assert isinstance(node, Op)
            vector, *others = (items(child, is_held) for child in node.children)
            is_vector = node.children[0].is_vector
            if not is_vector and node.name.endswith("_half"):
                return vector
            return _whole_list(node.name, vector if is_vector else [*vector] * length, *others)

        return items(self._formula, False)


def _item_by_item(formula: Node, read: Mapping[Node, Sequence[Real]]) -> list[Real]:
    given = {node: items[0] for node, items in read.items() if not node.is_vector}
    for node in walk(formula):
        if isinstance(node, Number | Draw):
            given[node] = real(node.value if isinstance(node, Number) else node.mean)
    vectors = {node: items for node, items in read.items() if node.is_vector}
    if not vectors:
        return [value_given(formula, given)]
    # Long trials repeat their items, and equal items are one object.
    known: dict[tuple[int, ...], Real] = {}
    results = []
    for row in zip(*vectors.values(), strict=True):
        if (key := tuple(map(id, row))) not in known:
            known[key] = value_given(formula, given | dict(zip(vectors, row, strict=True)))
        results.append(known[key])
    return results


def _whole_list(name: str, items: Sequence[Real], index: Sequence[Real] = ()) -> Sequence[Real]:
    match name:
        case "first_half":
            return items[: len(items) // 2]
        case "second_half":
            return items[len(items) // 2 :]
        case "largest" | "smallest":
            return [max(items) if name == "largest" else min(items)]
        case "sum" | "mean":
            return [sum(items) / (len(items) if name == "mean" else 1)]
    if index[0] != int(index[0]) or not 1 <= index[0] <= len(items):
        raise Undefined(f"it asks for item {float(index[0]):g} of {len(items)}")
    return [items[int(index[0]) - 1]]


def _with_stand_in_slope(node: Node) -> Node:
    """f(u) as f(held u) + f'(held u) × (u − held u), where `held` takes no part in a step."""
    if not isinstance(node, Call) or node.primed:
        return node
    if not Activation(node.definition, node.definition.name).is_surrogate:
        return node
    u, *settings = node.arguments
    held = (op("held", u), *settings)
    slope = Call(node.definition, True, held, node.keywords)
    return node.with_children(held) + slope * (u - held[0])

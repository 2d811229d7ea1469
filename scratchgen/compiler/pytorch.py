"""A function as PyTorch source that gives the values and gradients of its blocks.

Autograd is left to find the gradients only where it cannot differ: it has its own ways at a
corner, knows no surrogate, and makes NaN of an exponential that has overflowed harmlessly.
"""

import keyword
import math
import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from scratchgen.compiler.candidates import plain_list_form
from scratchgen.compiler.driver import compiled, compiled_vector
from scratchgen.compiler.primitives import with_erf
from scratchgen.compiler.vectors.candidates import GRADIENTS, LOSS_GRADIENT, OUTPUT, Form
from scratchgen.compiler.vectors.hoisting import tidied
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Function
from scratchgen.formula.nodes import (
    CONDITIONS,
    HALVES,
    Call,
    Name,
    Node,
    Number,
    Op,
    X,
    is_op,
    op,
    substitute,
    walk,
)
from scratchgen.formula.printer import number_text
from scratchgen.formula.simplify import simplify
from scratchgen.formula.vectors.dense import DenseLayer
from scratchgen.formula.vectors.function import INPUT, Stored, VectorFunction
from scratchgen.formula.vectors.shapes import HALF_LENGTH, LENGTH, POSITION

_COMPARE, _SUM, _PRODUCT, _SIGNED, _ATOM = range(5)
_INFIX = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT} | dict.fromkeys(
    ("<", ">", "=="), _COMPARE
)
_TEMPLATES = {
    **{name: f"torch.{name}({{0}})" for name in ("abs", "floor", "ceil", "sqrt", "exp", "log10")},
    **{name: f"torch.{name}({{0}})" for name in ("sin", "cos", "tan", "atan", "erf")},
    **{name: f"torch.logical_{name}({{0}}, {{1}})" for name in ("and", "or")},
    "not": "torch.logical_not({0})",
    "ln": "torch.log({0})",
    "round": "torch.floor({0} + 0.5)",
    "mod": "torch.remainder({0}, {1})",
    "digits": "_digits({0})",
    "number": "_number({0})",
    "if": "torch.where({0}, {1}, {2})",
    "sum": "torch.sum({0}, -1, keepdim=True)",
    "largest": "torch.amax({0}, -1, keepdim=True)",
    "smallest": "torch.amin({0}, -1, keepdim=True)",
    "shift": "torch.amax({0}, -1, keepdim=True).detach()",
    "item": "_item({0}, {1})",
    "first_half": "{0}.chunk(2, -1)[0]",
    "second_half": "{0}.chunk(2, -1)[1]",
}
_HELPERS = {
    "_digits": '''def _digits(x):
    """Scratch's length of (floor of (x)), in which a minus sign counts."""
    whole, powers = torch.floor(x), x.new_tensor([10.0**n for n in range(1, 21)])
    return 1 + (whole.abs().unsqueeze(-1) >= powers).sum(-1).to(x.dtype) + (whole < 0)''',
    "_number": '''def _number(x):
    """Scratch counts NaN as 0."""
    return torch.where(x.isnan(), 0, x)''',
    "_item": '''def _item(v, number):
    """Counted from 1, as in Scratch."""
    return torch.where(_positions(v) == number, v, 0).sum(-1, keepdim=True)''',
    "_positions": """def _positions(v):
    return torch.arange(1, v.shape[-1] + 1, dtype=v.dtype, device=v.device)""",
}
_SMOOTH = ("+", "-", "*", "/", "neg", "sqrt", "ln", "sin", "cos", "sum", "shift", "item", *HALVES)
_TAKEN = ("torch", "ctx", "grad", "result", "range", "staticmethod", *_HELPERS)
_LONGEST_PART = 60  # characters; a longer one gets a line of its own


@dataclass(frozen=True)
class _Formulas:
    value: Node
    gradients: Mapping[Node, Sequence[Node]] | None  # None where autograd gives the same
    stored: Sequence[Stored]
    half_length: Sequence[Node] = ()  # the parameters that are half as long as the input


def python_text(function: Function) -> str:
    """A module that defines one function, whose learnt and given parameters are its arguments."""
    name = _identifier(function.name, _TAKEN)
    notes = [function.formula, function.about, *function.credits]
    if isinstance(function, DenseLayer):
        parts = [_dense(name, function)]
    else:
        notes += ["As when not training."] * bool(
            isinstance(function, Activation) and function.draws
        )
        parts = _Writer(name, function).parts()
    for helper, source in _HELPERS.items():
        if any(f"{helper}(" in part for part in parts):
            parts.insert(0, source)
    comments = (f"# {''.join(filter(str.isprintable, note))}\n" for note in notes if note)
    return "\n\n\n".join(["import torch", *parts[:-1], "".join(comments) + parts[-1]]) + "\n"


def _dense(name: str, layer: DenseLayer) -> str:
    return _block(
        f"def {name}(v, weights, bias):",
        f"weights = weights.reshape({layer.outputs}, {layer.inputs})",
        f"result = torch.nn.functional.linear(v.reshape(-1, {layer.inputs}), weights, bias)",
        "return result.reshape(*v.shape[:-1], -1)",
    )


def _of_activation(activation: Activation) -> _Formulas:
    blocks, stored = compiled(activation), VectorFunction.of(activation).stored
    names: dict[Node, Node] = {
        each.node: Name(each.name) if each.is_learnt else Number(activation.parameters[each.name])
        for each in activation.live
    }
    value, slope = (
        simplify(substitute(plain_list_form(form, activation, backward=False), {X: INPUT} | names))
        for form in (blocks.forms["value"], blocks.forms["derivative"])
    )
    learnt = _as_computed(blocks.learning) if blocks.learning else {}
    return _Formulas(value, {INPUT: [simplify(GRADIENTS * slope)], **learnt}, stored)


def _of_vector_function(function: VectorFunction) -> _Formulas:
    blocks = compiled_vector(function)
    value = _as_computed(blocks.forward_form)[OUTPUT][0]

    def is_smooth(node: Node) -> bool:
        if is_op(node, "exp"):
            return any(is_op(each, "shift") for each in walk(node))
        return not isinstance(node, Op) or node.name in _SMOOTH

    calls = any(isinstance(node, Call) for node in walk(function.opened()))
    is_plain = not calls and all(map(is_smooth, walk(value)))
    gradients = None if is_plain else _as_computed(blocks.backward_form)
    halves = [name for name, length in function.shaped.lengths.items() if length is HALF_LENGTH]
    return _Formulas(value, gradients, function.stored, halves)


def _as_computed(form: Form) -> dict[Node, Sequence[Node]]:
    def neat(formula: Node) -> Node:
        return tidied(with_erf(formula)) if form.is_fast else formula

    return {name: [*map(neat, formulas)] for name, formulas in form.results.items()}


class _Writer:
    def __init__(self, name: str, function: Activation | VectorFunction) -> None:
        self._name = name
        self._vector = function if isinstance(function, VectorFunction) else None
        self._formulas = (
            _of_activation(function)
            if isinstance(function, Activation)
            else _of_vector_function(function)
        )
        self._class = f"_{name}_with_gradients"
        self._arguments: dict[Node, str] = {}
        named = ((each.node, each.name) for each in self._formulas.stored)
        for node, word in ((INPUT, function.definition.variable.name), *named):
            self._arguments[node] = _identifier(word, self._taken)
        self._input = self._arguments[INPUT]

    @property
    def _taken(self) -> list[str]:
        return [*_TAKEN, self._class, *self._arguments.values()]

    def parts(self) -> list[str]:
        formulas, vector, first = self._formulas, self._vector, self._input
        heads, before = [first], []
        for each in formulas.stored:
            word = self._arguments[each.node]
            heads.append(word if each.start is None else f"{word}={each.start!r}")
            tensor = f"torch.as_tensor({word}, dtype={first}.dtype, device={first}.device)"
            before.append(f"{word} = {tensor}{self._shaped(each)}")
        heads.sort(key=lambda head: "=" in head)
        size, gives_number = vector and vector.size, vector and vector.gives_number
        shape = _identifier("shape", self._taken)
        if size:
            before[:0] = [f"{shape} = {first}.shape[:-1]"] * (not gives_number)
            before.append(f"{first} = {first}.reshape(-1, {size})")
        after = ".squeeze(-1)" * bool(gives_number)
        if size:
            after = ".mean()" if gives_number else f".reshape(*{shape}, -1)"
        head = f"def {self._name}({', '.join(heads)}):"
        if formulas.gradients is None:
            lines, (value,) = self._computing([self._forward])
            ending = (
                [f"result = {value}", f"return result{after}"] if after else [f"return {value}"]
            )
            return [_block(head, *before, *lines, *ending)]
        call = f"return {self._class}.apply({', '.join(self._arguments.values())}){after}"
        return [self._with_gradients(formulas.gradients), _block(head, *before, call)]

    def _shaped(self, stored: Stored) -> str:
        """What makes an argument fit the rows of the input."""
        if not self._vector:
            return ""
        size, divisor = self._vector.size, self._vector.divisor(stored)
        if stored.start is None and size:
            return f".reshape(-1, {self._vector.count(stored, size)})"
        if stored.start is None:
            return "" if stored.is_vector else ".unsqueeze(-1)"
        length = size // divisor if size else f"{self._input}.shape[-1]" + " // 2" * (divisor > 1)
        return f".expand({length})" if stored.is_vector else ""

    @property
    def _forward(self) -> Node:
        vector, value = self._vector, self._formulas.value
        if vector and vector.gives_number:
            # The input may have cancelled out, as it does in sum(softmax(v)).
            is_constant = INPUT not in walk(value)
            return op("item", _spread(value, is_half=False), 1, LENGTH) if is_constant else value
        return _spread(value, is_half=bool(vector and vector.inputs_per_output == 2))

    def _with_gradients(self, gradients: Mapping[Node, Sequence[Node]]) -> str:
        arguments = ", ".join(self._arguments.values())
        forward, (value,) = self._computing([self._forward])
        wanted = {
            name: [
                _spread(each, is_half=len(formulas) == 2 or name in self._formulas.half_length)
                if name.is_vector or isinstance(each, Number)
                else each
                for each in formulas
            ]
            for name, formulas in gradients.items()
        }
        backward, texts = self._computing([each for some in wanted.values() for each in some])
        left, results = iter(texts), {}
        for name, formulas in wanted.items():
            parts = [next(left) for _ in formulas]
            results[name] = f"torch.cat([{', '.join(parts)}], -1)" if parts[1:] else parts[0]
        return _block(
            f"class {self._class}(torch.autograd.Function):",
            "@staticmethod",
            _block(
                f"def forward(ctx, {arguments}):",
                f"ctx.save_for_backward({arguments})",
                *forward,
                f"return {value}",
            ),
            "",
            "@staticmethod",
            _block(
                "def backward(ctx, grad):",
                f"[{arguments}] = ctx.saved_tensors",
                *backward,
                "return " + ", ".join(results.get(node, "None") for node in self._arguments),
            ),
        )

    def _computing(self, formulas: Sequence[Node]) -> tuple[list[str], list[str]]:
        """Statements for the parts that are shared or long, and then each formula's text."""
        first, lines = self._input, list[str]()
        formulas = [_with_casts(with_erf(each)) for each in formulas]
        uses = Counter(child for node in walk(*formulas) for child in node.children)
        fresh = self._temporaries()
        names: dict[Node, str] = {
            **self._arguments,
            **dict.fromkeys((GRADIENTS, LOSS_GRADIENT), "grad"),
            LENGTH: f"{first}.shape[-1]",
            HALF_LENGTH: f"({first}.shape[-1] // 2)",
            POSITION: f"_positions({first})",
        }

        def operand(node: Node, tightest: int, *, is_number: bool = True) -> str:
            text, binding = written(node)
            if is_number and is_op(node, *CONDITIONS):
                return f"{text if binding == _ATOM else f'({text})'}.to({first}.dtype)"
            return text if binding >= tightest else f"({text})"

        def argument(node: Op, child: Node) -> str:
            """Python's own numbers would be taken for single precision."""
            if is_op(node, "and", "or", "not") or (node.name == "if" and child is node.children[0]):
                return operand(child, _COMPARE, is_number=False)
            values = node.children[node.name == "if" :]
            if is_op(node, "if", "item") and not _is_tensor(child) and any(map(_is_tensor, values)):
                return operand(child, _COMPARE)
            text = operand(child, _SUM)
            return text if _is_tensor(child) else f"{first}.new_tensor({text})"

        def plain(node: Op) -> tuple[str, int]:
            a = node.children[0]
            if node.name in _INFIX:
                binding = _INFIX[node.name]
                left = operand(a, max(binding, _SUM))
                if binding == _COMPARE and not any(map(_is_tensor, node.children)):
                    left = f"{first}.new_tensor({left})"
                return f"{left} {node.name} {operand(node.children[1], binding + 1)}", binding
            if node.name == "neg":
                return f"-{operand(a, _SIGNED)}", _SIGNED
            if node.name == "sum" and not a.is_vector:
                return plain(a * node.children[1])
            return _TEMPLATES[node.name].format(*(argument(node, c) for c in node.children)), _ATOM

        @cache
        def written(node: Node) -> tuple[str, int]:
            if isinstance(node, Number):
                return _literal(node.value), _SIGNED if node.value < 0 else _ATOM
            if not isinstance(node, Op):
                return names[node], _ATOM
            text, binding = plain(node)
            if uses[node] > 1 or (uses[node] and len(text) > _LONGEST_PART):
                lines.append(f"{(name := next(fresh))} = {text}")
                return name, _ATOM
            return text, binding

        return lines, [operand(each, _COMPARE) for each in formulas]

    def _temporaries(self) -> Iterator[str]:
        return (name for n in range(1, 10**6) if (name := f"t{n}") not in self._taken)


def _is_tensor(node: Node) -> bool:
    if is_op(node, "+", "-", "*", "/", "neg"):
        return any(
            not isinstance(n, Number | Op) and n not in (LENGTH, HALF_LENGTH) for n in walk(node)
        )
    return not isinstance(node, Number) and node not in (LENGTH, HALF_LENGTH)


def _spread(formula: Node, *, is_half: bool) -> Node:
    """With a value for each item, even if that is the same for all."""
    whole = op("first_half", INPUT) if is_half else INPUT
    if is_half:
        halves: dict[Node, Node] = {op(half, POSITION): op(half, POSITION) for half in HALVES}
        formula = substitute(formula, halves | {POSITION: op("first_half", POSITION)})
    is_spread = formula.is_vector and not isinstance(formula, Name)
    return formula if is_spread else op("if", op("==", whole, whole), formula, whole)


def _with_casts(formula: Node) -> Node:
    """Scratch's next block would turn 0 × Infinity, or Infinity / Infinity, into 0."""

    @cache
    def may_overflow(node: Node) -> bool:
        if is_op(node, "exp"):
            return not any(is_op(each, "shift") for each in walk(node))
        operands = node.children[:1] if is_op(node, "/") else node.children
        return not is_op(node, *CONDITIONS) and any(map(may_overflow, operands))

    @cache
    def cast(node: Node) -> Node:
        inner = node.with_children(tuple(map(cast, node.children)))
        if is_op(node, "number") and is_op(inner.children[0], "number"):
            return inner.children[0]
        risks = [*map(may_overflow, node.children)]
        is_product = is_op(node, "*") and not any(isinstance(c, Number) for c in node.children)
        is_risky = (is_product and any(risks)) or (is_op(node, "/", "-") and all(risks))
        return op("number", inner) if is_risky else inner

    return cast(formula)


def _literal(value: float) -> str:
    return repr(value) if abs(value) >= 2**31 or math.isinf(value) else number_text(value)


def _identifier(words: str, taken: Sequence[str]) -> str:
    letters = (c if f"_{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", words))
    name = re.sub("^_*(?=_)", "", "".join(letters))  # a class would mangle a name with two
    name = name if name.isidentifier() else f"f{name}"
    while keyword.iskeyword(name) or name in taken:
        name += "_"
    return name


def _block(head: str, *body: str) -> str:
    return "\n".join([head, *(textwrap.indent(line, "    ") for line in body)])

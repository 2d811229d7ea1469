"""From a parse tree to nodes: what each name means, and which readings are too doubtful."""

import itertools
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

from lark import ParseTree, Token, Tree

from scratchgen.formula import syntax
from scratchgen.formula.nodes import (
    CONDITIONS,
    FUNCTIONS,
    TOO_DEEP,
    Call,
    Definition,
    Node,
    Number,
    is_op,
    op,
)
from scratchgen.formula.scope import Scope
from scratchgen.formula.statements import Statement
from scratchgen.support.errors import InputError, did_you_mean

_CONSTANTS = {"pi": op("pi"), "π": op("pi"), "e": op("e")}
_OTHER_NAMES = {"√": "sqrt", "ceiling": "ceil", "sgn": "sign", "clip": "clamp"}
_OTHER_SIGNS = {"=": "==", "≤": "<=", "≥": ">=", "≠": "!=", "**": "^"}
# The nearest known name would be a different function: cos is no stand-in for cosh.
_WRITTEN_OUT = {
    "sinh": "(e^x - e^-x) / 2", "cosh": "(e^x + e^-x) / 2", "sech": "2 / (e^x + e^-x)",
    "asinh": "ln(x + sqrt(x^2 + 1))", "atanh": "ln((1 + x) / (1 - x)) / 2",
    "asin": "atan(x / sqrt(1 - x^2))", "acos": "pi/2 - atan(x / sqrt(1 - x^2))",
    "erfc": "1 - erf(x)", "expm1": "e^x - 1", "log1p": "ln(1 + x)", "log2": "ln(x) / ln(2)",
    "exp2": "2^x", "cbrt": "sign(x) * |x|^(1/3)",
}  # fmt: skip


class Resolver:
    """Reads the formulas of one statement."""

    def __init__(self, statement: Statement, scope: Scope, variables: Mapping[str, Node]) -> None:
        self._statement = statement
        self._scope = scope
        self._variables = {**_CONSTANTS, **variables}

    def parse(self, tokens: Sequence[Token]) -> ParseTree:
        return syntax.parse(self._statement, tokens, {name.lower() for name in self._variables})

    def read(self, tree: ParseTree) -> Node:
        try:
            return self._node(tree)
        except RecursionError:
            raise self.error(tree, TOO_DEEP) from None

    def error(self, where: ParseTree | Token, message: str) -> InputError:
        position = where.meta.start_pos if isinstance(where, Tree) else syntax.start(where)
        return self._statement.error(position, message)

    def settings(self, definition: Definition, trees: Sequence[ParseTree]) -> dict[str, Node]:
        """The parameters that a call gives, by position or by name."""
        given: dict[str, Node] = {}
        known = list(definition.parameters)
        for position, tree in enumerate(trees):
            keyword, sign, value = keyword_argument(tree) or (None, "=", tree)
            if keyword is None and position >= len(known):
                has = definition.parameters_phrase
                raise self.error(tree, f"Too many values for {definition.name}: {has}.")
            name = str(keyword or known[position])
            if name not in known:
                raise self.error(tree, definition.no_such_parameter(name))
            if name in given or sign != "=":
                raise self.error(tree, f"Give '{name}' one value, as in {name} = 0.5.")
            given[name] = self.read(value)
        return {name: given[name] for name in known if name in given}

    def _node(self, tree: ParseTree) -> Node:
        parts: list[Any] = tree.children
        match tree.data, parts:
            case "number", [digits]:
                if math.isinf(float(digits)):
                    raise self.error(tree, "This number is too large: the limit is about 1e308.")
                return Number(float(digits))
            case "name", [name]:
                return self._name(name)
            case "group", [inner]:
                return self._node(inner)
            case "absolute", [_, inner, _]:
                return op("abs", self._node(inner))
            case "unary", [sign, Tree(data="run", children=[first, *rest])]:
                return self._run([first, *rest], sign)
            case "unary", [sign, operand]:
                return _signed(sign, self._node(operand))
            case "raised", [base, exponent]:
                return self._node(base) ** _superscript(exponent)
            case "binary", [left, sign, right]:
                if sign == "/":
                    self._refuse_run_after_slash(tree, left, right)
                return op(_OTHER_SIGNS.get(sign, str(sign)), self._node(left), self._node(right))
            case "run", _:
                return self._run(parts)
            case "comparison", _:
                return self._comparison(parts[::2], parts[1::2])
            case "choice", [then, condition, otherwise]:
                return op("if", self._condition(condition), self._node(then), self._node(otherwise))
            case "either" | "both" | "not_", _:
                name = {"either": "or", "both": "and", "not_": "not"}[tree.data]
                return op(name, *map(self._condition, parts))
        name, primes, exponent, *arguments = parts
        call = self._call(tree, name, primes, [each for each in arguments if each is not None])
        if exponent and _superscript(exponent) < 0:
            raise self.error(exponent, f"This can mean an inverse or 1 / {name}(…). Write it out.")
        return call ** _superscript(exponent) if exponent else call

    def _name(self, name: Token) -> Node:
        for spelled in (name, name.lower()):
            if spelled in self._variables:
                return self._variables[spelled]
        if name.lower() in (*FUNCTIONS, *_OTHER_NAMES, "log") or self._scope.find(name):
            raise self.error(name, f"'{name}' needs brackets, as in {name}(x).")
        raise self._unknown(name)

    def _unknown(self, name: Token) -> InputError:
        known = [*self._variables, *FUNCTIONS, *self._scope.names()]
        splits = [
            f" Did you mean '{name[:cut]}*{name[cut:]}'?"
            for cut in range(1, len(name))
            if name[:cut] in self._variables and name[cut:] in known
        ]
        advice = splits[0] if splits else did_you_mean(name, known)
        if re.match(r" +\w+\(.*\) *=", self._statement.text[name.end_pos :]):
            advice = " A name cannot hold a space: join its words with _."
        elif name.lower() == "x":
            advice = " Only a number fits here."
        elif not advice and name.type == "NAME":
            advice = f" A parameter needs a value, as in f(x, {name} = 1) = …"
        return self.error(name, f"Unknown name '{name}'.{advice}")

    def _condition(self, tree: ParseTree) -> Node:
        node = self._node(tree)
        if not is_op(node, *CONDITIONS):
            raise self.error(tree, "A comparison belongs here, such as x > 0.")
        return node

    def _comparison(self, operands: list[ParseTree], signs: list[Token]) -> Node:
        if tilde := next((sign for sign in signs if sign == "~"), None):
            message = "'~' belongs in a definition's head: f(x, a ~ uniform(0, 1)) = …"
            raise self.error(tilde, message)
        pairs = zip(signs, itertools.pairwise(map(self._node, operands)), strict=True)
        links = [op(_OTHER_SIGNS.get(sign, str(sign)), *pair) for sign, pair in pairs]
        return reduce(lambda left, right: op("and", left, right), links)

    def _run(self, factors: list[Any], sign: str = "+") -> Node:
        """Factors side by side, as in `2x`."""
        nodes = [self._node(factor) for factor in factors]
        for left, right in itertools.pairwise(factors):
            between = self._statement.text[left.meta.end_pos : right.meta.start_pos]
            if "\n" in between or self._text(right)[0] in "0123456789.":
                raise self.error(right, "A sign such as * or + is missing before this.")
            if left.data == "binary":
                base, _, exponent = (self._text(part) for part in left.children)
                whole, rest = self._text(left) + between + self._text(right), self._text(right)
                readings = f"{base}^({exponent}*{rest})", f"({base}^{exponent})*{rest}"
                raise self._ambiguous(right, whole, *readings)
        return reduce(lambda left, right: left * right, nodes[1:], _signed(sign, nodes[0]))

    def _refuse_run_after_slash(self, tree: ParseTree, left: ParseTree, right: Any) -> None:
        run = right
        while run.data == "unary":
            run = run.children[1]
        if run.data == "run":
            self._run(run.children)  # its own faults come first
            cut = run.children[1].meta.start_pos
            top = self._text(left)
            first = self._statement.text[right.meta.start_pos : cut].strip()
            rest = self._statement.text[cut : right.meta.end_pos]
            readings = f"{top}/({first}*{rest})", f"({top}/{first})*{rest}"
            raise self._ambiguous(run.children[1], self._text(tree), *readings)

    def _ambiguous(self, where: ParseTree, typed: str, first: str, second: str) -> InputError:
        return self.error(where, f"'{typed}' can be read two ways. Write {first} or {second}.")

    def _call(
        self, tree: ParseTree, name: Token, primes: Token | None, arguments: list[ParseTree]
    ) -> Node:
        builtin = _OTHER_NAMES.get(name.lower(), name.lower())
        definition = None if builtin in FUNCTIONS else self._scope.find(name)
        if definition:
            self.refuse_decimal_commas(arguments, range(1, len(definition.parameters) + 2))
            if primes and len(primes) > 1:
                raise self.error(primes, "Only first derivatives can be used.")
            if not arguments or keyword_argument(arguments[0]):
                raise self.error(tree, f"{name} needs its input first, as in {name}(x).")
            settings = self.settings(definition, arguments[1:])
            values = (self._node(arguments[0]), *settings.values())
            return Call(definition, bool(primes), values, tuple(settings))
        if builtin == "log":
            choices = "Write log10(…) for Scratch's, in base 10, or ln(…) for Python's, in base e."
            raise self.error(name, f"'log' means different things. {choices}")
        if builtin in _WRITTEN_OUT:
            advice = f"For {builtin}(x), write {_WRITTEN_OUT[builtin]}"
            raise self.error(name, f"There is no {builtin} here. {advice}")
        if builtin not in FUNCTIONS:
            raise self._unknown(name)
        if primes:
            raise self.error(primes, f"Only activations take a prime. Write out {name}'s slope.")
        count = FUNCTIONS[builtin]
        allowed = range(count, 100 if builtin in ("min", "max") else count + 1)
        self.refuse_decimal_commas(arguments, allowed)
        if len(arguments) not in allowed:
            wanted = "one value" if count == 1 else f"{count} values"
            raise self.error(name, f"{name} takes {wanted}, not {len(arguments)}.")
        nodes = [self._node(argument) for argument in arguments]
        return reduce(lambda a, b: op(builtin, a, b), nodes) if count == 2 else op(builtin, *nodes)

    def refuse_decimal_commas(self, arguments: Sequence[ParseTree], allowed: range) -> None:
        """Refuse `0,5` among arguments, unless it can only be two of them."""
        ends = {argument.meta.end_pos for argument in arguments[:-1]}
        if len(arguments) not in allowed or len(arguments) - 1 in allowed:
            for comma in syntax.DECIMAL_COMMA.finditer(self._statement.text):
                if comma.end(1) in ends:
                    raise syntax.decimal_comma(self._statement, comma)

    def _text(self, part: ParseTree | Token) -> str:
        if isinstance(part, Token):
            return part
        return self._statement.text[part.meta.start_pos : part.meta.end_pos]


def keyword_argument(tree: Any) -> tuple[Token, Token, ParseTree] | None:
    """The parts of `name = value` or `name ~ value`, which the grammar reads as comparisons."""
    match tree.data, tree.children:
        case "comparison", [left, sign, value] if left.data == "name" and sign in ("=", "~"):
            return left.children[0], sign, value
    return None


def _signed(sign: str, node: Node) -> Node:
    if sign == "+":
        return node
    return Number(-node.value) if isinstance(node, Number) else -node


def _superscript(text: str) -> float:
    return float(unicodedata.normalize("NFKC", text).replace("−", "-"))

"""From a parse tree to nodes: what each name and each call means."""

import itertools
import logging
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, Literal, TypeAlias

from lark import ParseTree, Token, Tree

from scratchgen.formula import parsing
from scratchgen.formula.ambiguities import AmbiguityChecker
from scratchgen.formula.dialects import functions, python
from scratchgen.formula.dialects.case_coverage import cover_everything
from scratchgen.formula.nodes import (
    CONDITIONS,
    FUNCTIONS,
    HALVES,
    TOO_DEEP,
    Call,
    Definition,
    Node,
    Number,
    is_op,
    op,
)
from scratchgen.formula.printer import LONGEST, formula_text
from scratchgen.formula.scope import CATALOGUE, Scope
from scratchgen.formula.statements import Statement
from scratchgen.support.errors import InputError, did_you_mean

# What to do about `x^1/2`. A saved formula keeps the meaning that it has always had.
OnSlip: TypeAlias = Literal["refuse", "note", "accept"]

_CONSTANTS = {"pi": op("pi"), "π": op("pi"), "e": op("e")}
_OTHER_NAMES = {"√": "sqrt", "ceiling": "ceil", "sgn": "sign", "clip": "clamp"}
_OTHER_SIGNS = {"=": "==", "≤": "<=", "≥": ">=", "≠": "!=", "**": "^", "%": "mod"}
_OF_A_VECTOR = {"max": "largest", "min": "smallest"} | {
    name: name for name in ("sum", "mean", *HALVES)
}
_ITEM = "[]"  # `v[k]` is read as a method of this name

_log = logging.getLogger("scratchgen")


class Resolver:
    """Reads the formulas of one statement."""

    def __init__(
        self,
        statement: Statement,
        scope: Scope,
        variables: Mapping[str, Node],
        on_slip: OnSlip = "refuse",
    ) -> None:
        self._on_slip = on_slip
        self._read: dict[int, tuple[ParseTree, Node]] = {}  # Doubts asks for parts again
        self._is_code = python.is_code(statement)
        self._statement = statement
        self._scope = scope
        self._variables = {**_CONSTANTS, **variables}
        self._has_vectors = any(each.is_vector for each in variables.values())

    def parse(self, tokens: Sequence[Token]) -> ParseTree:
        for token in tokens:
            if token in self._variables and self._owner(token) is not None:
                self._refuse_hidden(token)
        if self._has_vectors:
            tokens = list(self._with_items(tokens))
        return parsing.parse(self._statement, tokens, {name.lower() for name in self._variables})

    def _owner(self, name: str) -> str | None:
        return python.owner(self._statement, name) if isinstance(name, Token) else None

    def _refuse_hidden(self, name: Token) -> None:
        """`np.e` beside a parameter `e`: the formula could not be written down again."""
        if self._variables[name] is not _CONSTANTS.get(name):
            message = f"A parameter is called '{name}' too. Give the parameter another name."
            raise self.error(name, message)

    def _with_items(self, tokens: Sequence[Token]) -> Iterator[Token]:
        """Elsewhere, square brackets are as good as round ones."""
        for before, token in zip([None, *tokens], tokens, strict=False):
            is_square = self._statement.typed[token.start_pos : token.end_pos] == "["
            if is_square and before and (before == ")" or before in self._variables):
                yield token.update("METHOD", _ITEM)
            yield token

    def read(self, tree: ParseTree) -> Node:
        try:
            return self._node(tree)
        except RecursionError:
            raise self.error(tree, TOO_DEEP) from None

    def error(self, where: ParseTree | Token, message: str) -> InputError:
        position = where.meta.start_pos if isinstance(where, Tree) else parsing.start(where)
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
            if name not in known and functions.OTHER_PARAMETERS.get(name) in known:
                name = functions.OTHER_PARAMETERS[name]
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
                if id(tree) not in self._read:
                    self._read[id(tree)] = tree, self._binary(left, sign, right)
                return self._read[id(tree)][1]
            case "when", [_, condition, _, then, otherwise]:
                return op("if", self._condition(condition), self._node(then), self._node(otherwise))
            case "let", [name, value, _, rest]:
                variables = {**self._variables, str(name): self._node(value)}
                inner = Resolver(self._statement, self._scope, variables, self._on_slip)
                return self._printable(tree, inner._node(rest))
            case "pieces", [_, *pieces]:
                return self._pieces(tree, [piece.children for piece in pieces])
            case "method", [owner, name, *arguments]:
                return self._call(tree, name, None, [owner, *filter(None, arguments)])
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
        if self._owner(name) is not None and name in _CONSTANTS:
            return _CONSTANTS[name]
        for spelled in (name, name.lower()):
            if spelled in self._variables:
                return self._variables[spelled]
        if name.lower() == "log":
            raise self._which_log(name)
        if self._has_vectors and name.lower() in _OF_A_VECTOR:
            raise self.error(name, f"'{name}' needs brackets around its vector.")
        if count := self._argument_count(name):
            example = ("x", "x, 2", "x > 0, x, 0" if name == "where" else "x, 0, 1")[count - 1]
            raise self.error(name, f"'{name}' needs brackets, as in {name}({example}).")
        raise self._unknown(name, None)

    def _argument_count(self, name: str) -> int:
        """The fewest that a function takes, or 0 if there is no such function."""
        builtin, definition = self._function(name)
        written = functions.WRITTEN_OUT.get(builtin)
        count = functions.argument_count(written) if written else FUNCTIONS.get(builtin, 0)
        return 1 if definition else count

    def _unknown(self, name: Token, arguments: int | None) -> InputError:
        """Only what would fit in its place is offered."""
        callable_ = [*FUNCTIONS, *filter(str.isidentifier, self._scope.names())]
        fitting = [each for each in callable_ if self._argument_count(each) == (arguments or 1)]
        if self._has_vectors:
            fitting += _OF_A_VECTOR
        else:
            fitting = [n for n in fitting if not ((d := self._scope.find(n)) and d.takes_vector)]
        known = list(self._variables) if arguments is None else fitting
        splits = []
        for cut in range(1, len(name)):
            first, rest = name[:cut], name[cut:]
            if first in self._variables and rest in known:
                splits.append(f"{first}*{rest}")
            elif arguments is None and first in fitting and rest in known:
                splits.append(f"{first}({rest})")
        advice = f" Did you mean '{splits[0]}'?" if splits else did_you_mean(name, known)
        if not advice and arguments is None and len(name) > 3:
            advice = did_you_mean(name, fitting).replace("'?", "(x)'?")
        if re.match(r" +\w+\(.*\) *=", self._statement.text[name.end_pos :]):
            advice = " A name cannot hold a space: join its words with _."
        elif name.lower() == "x":
            advice = " Only a number fits here." if self._variables == _CONSTANTS else ""
        elif re.match(r"\.[^\W\d]", self._statement.text[name.end_pos :]) and name[1:]:
            advice = " Functions need no prefix: write exp(x)."
        elif not advice and self._owner(name) is None and (arguments is None or len(name) == 1):
            advice = f" A parameter needs a value, as in f(x, {name} = 1) = …"
            if "x" in self._variables and not re.search(r"(?<![^\W\d])x\b", self._statement.text):
                advice = f" If that is the input, say so: f({name}) = …"
        return self.error(name, f"Unknown name '{name}'.{advice}")

    def _which_log(self, name: Token) -> InputError:
        choices = "Write log10(…) for Scratch's, in base 10, or ln(…) for Python's, in base e."
        return self.error(name, f"'log' means different things. {choices}")

    def _pieces(self, tree: ParseTree, pieces: list[Any]) -> Node:
        *cases, (last, _, last_value) = pieces
        if any(value is None for *_, value in cases):
            raise self.error(tree, "Only the last case can do without a condition.")
        conditions = [self._condition(condition) for condition, *_ in cases]
        if last_value and not cover_everything([*conditions, self._condition(last)]):
            message = "These cases may leave some x out. End with a value for all the others"
            raise self.error(tree, f"{message}, as in {{x > 0: x, 0}}.")
        node = self._node(last_value or last)
        for condition, (*_, value) in zip(conditions[::-1], cases[::-1], strict=True):
            node = op("if", condition, self._node(value), node)
        return node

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
        AmbiguityChecker(self._statement, self._node).refuse_unclear_factors(factors)
        return reduce(lambda left, right: left * right, nodes[1:], _signed(sign, nodes[0]))

    def _binary(self, left: Any, sign: Token, right: Any) -> Node:
        first, second = self._node(left), self._node(right)
        is_percent = sign == "%" and re.search(r"\d%$", self._statement.text[: sign.end_pos])
        if is_percent and not self._is_code and right.data != "number":
            raise self.error(sign, "Write a percentage as a decimal, and a remainder as mod(a, b).")
        doubts = AmbiguityChecker(self._statement, self._node)
        if sign == "/":
            doubts.refuse_run_after_slash(left, right)
        if self._on_slip != "accept" and (slip := doubts.slip(left, sign, right, first, second)):
            if self._on_slip == "refuse":
                raise slip
            _log.warning("Note: %s\nAs it stands, it means the second.", slip)
        if sign == "//":
            return op("floor", first / second)
        return op(_OTHER_SIGNS.get(sign, str(sign)), first, second)

    def _function(self, name: str) -> tuple[str, Definition | None]:
        """A function's usual name, and its definition if it has one."""
        usual = _OTHER_NAMES.get(name.lower(), name.lower())
        if usual in FUNCTIONS:
            return usual, None
        scope = self._scope_of(name)
        if definition := scope.find(name):
            return usual, definition
        usual = functions.OTHER_NAMES.get(usual, usual)
        usual = "ndtr" if name in functions.NORMAL_DISTRIBUTION else usual
        is_catalogued = usual not in FUNCTIONS and usual not in functions.WRITTEN_OUT
        return usual, scope.find(usual) if is_catalogued else None

    def _scope_of(self, name: str) -> Scope:
        """`np.tanh` and `x.tanh()` never mean a user's own."""
        return self._scope if self._owner(name) is None else self._scope.outermost

    def _call(
        self, tree: ParseTree, name: Token, primes: Token | None, arguments: list[ParseTree]
    ) -> Node:
        builtin, definition = self._function(name)
        written = functions.WRITTEN_OUT.get(builtin)
        is_own = definition and not definition.in_catalogue
        if self._is_code and builtin in functions.IN_PYTHON and not is_own:
            written, definition = functions.IN_PYTHON[builtin], None
        is_whole = builtin in _OF_A_VECTOR or builtin in functions.OF_VECTORS
        if self._has_vectors and not is_own and (definition or is_whole):
            arguments = self._without_axis(name, builtin, definition, arguments)
        if definition:
            return self._use(tree, name, definition, primes, arguments)
        if not primes and (whole := self._of_a_vector(name, builtin, arguments)):
            return whole
        if builtin == "log" and len(arguments) == 2 and self._is_code:
            written = "ln(a) / ln(b)"
        elif base := re.fullmatch(r"log_([0-9]+)", builtin):
            written = f"ln(a) / ln({base[1]})"
        elif builtin == "log" and not written:
            raise self._which_log(name)
        elif builtin in functions.CASTS and arguments:
            return self._cast(self._node(arguments[0]), " ".join(map(self._text, arguments[1:])))
        elif name == "remainder" and self._owner(name) == "math":
            written = "a - b * (round(a / b) - (mod(a / b, 2) == 0.5))"
        elif builtin not in FUNCTIONS and not written:
            raise self._unknown(name, len(arguments))
        if primes:
            raise self.error(primes, f"Only activations take a prime. Write out {name}'s slope.")
        if builtin == "clamp" and (clamped := self._clamp_by_name(arguments)):
            return clamped
        count = functions.argument_count(written) if written else FUNCTIONS[builtin]
        allowed = range(count, 100 if builtin in ("min", "max") else count + 1)
        self.refuse_decimal_commas(arguments, allowed)
        if len(arguments) not in allowed:
            wanted = "one value" if count == 1 else f"{count} values"
            raise self.error(name, f"{name} takes {wanted}, not {len(arguments)}.")
        conditions = count if builtin.startswith("logical_") else int(builtin == "where")
        nodes = [*map(self._condition, arguments[:conditions])]
        nodes += map(self._node, arguments[conditions:])
        if builtin == "nthroot" and isinstance(degree := nodes[1], Number):
            written = "sign(a) * |a|^(1/b)" if degree.value % 2 == 1 else "a^(1/b)"
        if written:
            scope = self._scope.outermost if builtin in functions.IN_PYTHON else Scope()
            return self._printable(tree, _filled_in(written, nodes, scope))
        return reduce(lambda a, b: op(builtin, a, b), nodes) if count == 2 else op(builtin, *nodes)

    def _text(self, tree: ParseTree) -> str:
        return self._statement.text[tree.meta.start_pos : tree.meta.end_pos]

    def _cast(self, node: Node, options: str) -> Node:
        words = set(re.findall(r"\w+", options))
        if is_op(node, *CONDITIONS) or words.isdisjoint(("bool", *functions.WHOLE_TYPES)):
            return node
        return _filled_in("a != 0" if "bool" in words else "trunc(a)", [node], Scope())

    def _without_axis(
        self, name: Token, builtin: str, definition: Definition | None, arguments: list[ParseTree]
    ) -> list[ParseTree]:
        """Less `dim=-1` and the like. The 0 of `np.max(v, 0)` is an axis too, but not norm's."""
        keywords = ((keyword_argument(each) or ("",))[0] for each in arguments)
        named = zip(keywords, arguments, strict=True)
        kept = [each for keyword, each in named if keyword not in functions.AXIS_OPTIONS]
        is_whole = definition.takes_vector if definition else name.lower() == builtin != "norm"
        if is_whole and self._owner(name) not in (None, CATALOGUE) and len(kept) == 2:
            return kept[:1] if self._text(kept[1]) in ("0", "1", "-1") else kept
        return kept

    def _of_a_vector(self, name: Token, builtin: str, arguments: list[ParseTree]) -> Node | None:
        """These names are not reserved: someone's own `sum` or `mean` has been looked for."""
        if name == _ITEM:
            vector, *numbers = map(self._node, arguments)
            if not vector.is_vector:
                raise self.error(name, "Only a vector has items. To multiply, write a * before [.")
            if numbers[1:] or any(each.is_vector for each in numbers):
                raise self.error(name, "One number belongs in these brackets, as in v[1].")
            if any(isinstance(n, Number) and (n.value < 1 or n.value % 1) for n in numbers):
                raise self.error(
                    name, "Items are counted from 1, as in Scratch: v[1] is the first."
                )
            return op("item", vector, *numbers) if numbers else vector
        if self._has_vectors and builtin in functions.SPREADS and arguments:
            raise self._which_spread(name, formula_text(self._node(arguments[0])))
        written = functions.OF_VECTORS.get(builtin) if self._has_vectors else None
        if builtin not in _OF_A_VECTOR and not written:
            return None
        nodes = [self._node(each) for each in arguments]
        if written:
            count = functions.argument_count(written)
            if len(nodes) != count or not all(each.is_vector for each in nodes):
                raise self.error(name, f"{name} takes {('one vector', 'two vectors')[count - 1]}.")
            return self._printable(arguments[0], _filled_in(written, nodes, Scope()))
        if len(nodes) == 1 and nodes[0].is_vector:
            return op(_OF_A_VECTOR[builtin], *nodes)
        if builtin in FUNCTIONS and (len(nodes) != 1 or self._owner(name) is None):
            return None
        raise self._needs_vector(name)

    def _which_spread(self, name: Token, vector: str) -> InputError:
        squares = f"(({vector} - mean({vector}))^2)"
        spreads = f"mean{squares}", f"(sum{squares} / (len({vector}) - 1))"
        first, second = map(functions.SPREADS[name.lower()].format, spreads)
        choices = f"Write {first} for NumPy's, or {second} for PyTorch's."
        return self.error(name, f"'{name}' means different things. {choices}")

    def _needs_vector(self, name: Token) -> InputError:
        example = "" if self._has_vectors else f", as in f(v[]) = v * {name}(v)"
        if name.lower() in HALVES:
            example = ""
        return self.error(name, f"{name} takes one vector{example}.")

    def _use(
        self,
        tree: ParseTree,
        name: Token,
        definition: Definition,
        primes: Token | None,
        arguments: list[ParseTree],
    ) -> Node:
        for argument in list(arguments):  # PyTorch's options, which are no parameters here
            keyword, _, value = keyword_argument(argument) or ("", "", argument)
            if keyword in ("inplace", "approximate") and keyword not in definition.parameters:
                if keyword == "approximate" and value.children == ["tanh"]:
                    definition = self._scope_of(name).find(f"{definition.name}_tanh") or definition
                arguments.remove(argument)
        if definition.in_catalogue and arguments and self._text(arguments[-1]) in ("True", "False"):
            arguments.pop()  # `inplace` again
        self.refuse_decimal_commas(arguments, range(1, len(definition.parameters) + 2))
        if primes and len(primes) > 1:
            raise self.error(primes, "Only first derivatives can be used.")
        if not arguments or keyword_argument(arguments[0]):
            raise self.error(tree, f"{name} needs its input first, as in {name}(x).")
        settings = self.settings(definition, arguments[1:])
        values = (self._node(arguments[0]), *settings.values())
        if definition.takes_vector:
            self._refuse_misfits(name, definition, primes, values[0], settings)
        return Call(definition, bool(primes), values, tuple(settings))

    def _refuse_misfits(
        self,
        name: Token,
        definition: Definition,
        primes: Token | None,
        vector: Node,
        settings: Mapping[str, Node],
    ) -> None:
        if not vector.is_vector:
            raise self._needs_vector(name)
        if primes:
            raise self.error(primes, "Only a function of one number takes a prime.")
        if "size" in definition.parameters:
            raise self.error(name, f"{name} has a size of its own, so no formula can use it.")
        for parameter in definition.parameters:
            if parameter not in settings and not definition.has_default(parameter):
                raise self.error(name, f"{name} needs a value for '{parameter}' too.")
            is_vector = parameter in settings and settings[parameter].is_vector
            if is_vector and parameter not in definition.vectors:
                raise self.error(name, f"The '{parameter}' of {name} is one number, not a vector.")

    def _clamp_by_name(self, arguments: list[ParseTree]) -> Node | None:
        """`clamp(x, min=0)` and `clip(x, 0, None)`. None for three plain values."""
        given: dict[int, Node | None] = {}
        is_plain = not (self._is_code and len(arguments) == 2)
        for position, argument in enumerate(arguments):
            keyword, _, value = keyword_argument(argument) or ("", "", argument)
            if keyword not in functions.BOUNDS or (
                keyword in self._variables and not self._is_code
            ):
                keyword, value = "", argument
            text = self._text(value)
            is_open = text.lstrip("-") not in self._variables and position > 0
            is_open = is_open and bool(re.fullmatch(r"None|-?(\w+\.)?inf", text))
            given[functions.BOUNDS.get(keyword, position)] = None if is_open else self._node(value)
            is_plain = is_plain and not keyword and not is_open
        node, low, high = (given.get(position) for position in range(3))
        if not node or len(given) < len(arguments) or max(given) > 2:
            return None
        if low and high:
            return op("clamp", node, low, high)
        if is_plain:
            return None
        return op("max", node, low) if low else op("min", node, high) if high else node

    def _printable(self, tree: ParseTree, node: Node) -> Node:
        """A block's comment must be able to hold what a short text stands for."""
        if node.size > LONGEST:
            raise self.error(tree, f"This is too long written out: the limit is {LONGEST:,} parts.")
        return node

    def refuse_decimal_commas(self, arguments: Sequence[ParseTree], allowed: range) -> None:
        """Refuse `0,5` among arguments, unless it can only be two of them."""
        ends = {argument.meta.end_pos for argument in arguments[:-1]}
        if len(arguments) not in allowed or len(arguments) - 1 in allowed:
            for comma in parsing.DECIMAL_COMMA.finditer(self._statement.text):
                if comma.end(1) in ends:
                    two = len(arguments) in allowed
                    raise parsing.decimal_comma(self._statement, comma, two=two)


def keyword_argument(tree: Any) -> tuple[Token, Token, ParseTree] | None:
    """The parts of `name = value` or `name ~ value`, which the grammar reads as comparisons."""
    match tree.data, tree.children:
        case "comparison", [left, sign, value] if left.data == "name" and sign in ("=", "~"):
            return left.children[0], sign, value
    return None


def _filled_in(formula: str, arguments: Sequence[Node], scope: Scope) -> Node:
    statement = Statement(formula, formula)
    resolver = Resolver(statement, scope, dict(zip("abc", arguments, strict=False)), "accept")
    return resolver.read(resolver.parse(parsing.tokenize(statement)))


def _signed(sign: str, node: Node) -> Node:
    if sign == "+":
        return node
    return Number(-node.value) if isinstance(node, Number) else -node


def _superscript(text: str) -> float:
    return float(unicodedata.normalize("NFKC", text).replace("−", "-"))

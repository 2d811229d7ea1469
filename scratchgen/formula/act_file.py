"""From the text of an `.act` file to its definitions."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from lark import ParseTree, Token

from scratchgen.formula import parsing
from scratchgen.formula.dialects.tokens import made
from scratchgen.formula.exact import constant
from scratchgen.formula.expand import expand
from scratchgen.formula.nodes import FUNCTIONS, Definition, Draw, Equation, Name, Node, Vector
from scratchgen.formula.resolve import OnSlip, Resolver, keyword_argument
from scratchgen.formula.scope import Scope
from scratchgen.formula.statements import Statement, statements
from scratchgen.support.errors import InputError, did_you_mean

DEFINITION_LIMIT = 1000  # in one file
NAME_LIMIT = 60  # characters
_MOST_FAULTS = 50  # reported at once
# The blocks have variables or lists of their own with these names.
_TAKEN_NAMES = ("input", "output", "result", "problem", "training")


def read_definitions(
    source: str,
    filename: str | None = None,
    outer: Scope | None = None,
    verify: Callable[[Definition], None] = lambda definition: None,
    on_slip: OnSlip = "accept",
) -> Scope:
    """Read a whole file, and report all its faulty definitions in one error."""
    scope = Scope(outer)
    found = statements(source, filename)
    if len(found) > DEFINITION_LIMIT:
        raise InputError(f"{filename} is too long: the limit is {DEFINITION_LIMIT:,} definitions.")
    faults: list[tuple[int, str]] = []
    broken: set[str] = set()
    for statement in found:
        words = statement.text.replace("'", " ").replace("(", " ").split()
        words = words[words[0] in ("def", "define") :] if words else []
        try:
            _read_statement(statement, scope, on_slip, alone=len(found) == 1)
        except InputError as error:
            # What only fails for using a faulty definition has no fault of its own to report.
            if not any(f"Unknown name '{name}'" in str(error) for name in broken):
                faults.append((statement.line, error.at(statement.place)))
            broken.update(words[:1])
    for definition in scope.definitions.values():
        try:
            verify(definition)
        except InputError as error:
            faults.append((definition.function.line, error.at(definition.function.place)))
    if faults:
        raise InputError("\n".join(message for _, message in sorted(faults)[:_MOST_FAULTS]))
    return scope


def constant_value(resolver: Resolver, where: ParseTree, node: Node) -> float:
    """The double that a setting or a default comes to."""
    value = constant(expand(node))
    if value is None:
        raise resolver.error(where, "This must come to a finite number.")
    return value


def _with_head(statement: Statement, tokens: list[Token], *, alone: bool) -> list[Token]:
    """`y = 2x` defines y(x), and a formula that has a file to itself defines f(x)."""
    if not re.search(r"(?<![^\W\d])[xX]|ˣ", statement.text) and "'" not in tokens[:2]:
        return tokens
    equals = parsing.equals_sign(tokens)
    if equals and "(" not in tokens[:equals]:
        return [*tokens[:equals], *made("( x )", tokens[0]), *tokens[equals:]]
    if tokens and alone and equals is None:
        return [*made("f ( x ) =", tokens[0]), *tokens]
    return tokens


def _read_statement(statement: Statement, scope: Scope, on_slip: OnSlip, *, alone: bool) -> None:
    typed = _with_head(statement, parsing.tokenize(statement), alone=alone)
    tokens = [token for token in typed if token != "surrogate"]
    surrogate = len(tokens) < len(typed)
    equals = parsing.equals_sign(tokens)
    resolver = Resolver(statement, scope, {}, on_slip)
    if tokens and tokens[0].type == "NAME" and tokens[0].lower() in FUNCTIONS and equals:
        raise resolver.error(tokens[0], f"'{tokens[0]}' is built in. Choose another name.")
    plain_head, learnt, vectors = _without_marks(tokens[:equals])
    head: Any = equals and parsing.parse(statement, plain_head, ())
    if not equals or head.data != "call" or head.children[3] is None:
        raise statement.error(
            parsing.start(typed[0]) if typed else 0,
            "A definition looks like this: name(x) = formula",
        )
    name, primes, _, variable, *parameter_trees = head.children
    if variable.data != "name":
        raise resolver.error(variable, f"The input's name comes first, as in {name}(x).")
    if len(name) > NAME_LIMIT:
        raise resolver.error(name, f"This name is too long: the limit is {NAME_LIMIT} characters.")
    input_name = str(variable.children[0])
    body = tokens[equals + 1 :]
    takes_vector = input_name in vectors
    if vectors and not takes_vector:
        message = f"A parameter can be a vector only if the input is one: write {input_name}[]."
        raise resolver.error(vectors[0], message)
    if input_name in learnt:
        raise resolver.error(learnt[0], "The input cannot be learnt: only a parameter can.")
    if primes:
        definition = _owner_of_derivative(resolver, scope, name, primes, parameter_trees)
        names = {**_names(definition.parameters), input_name: definition.variable}
        definition.derivative = _equation(
            statement, scope, names, body, on_slip, surrogate=surrogate
        )
        return
    if name in scope.definitions:
        line = scope.definitions[name].function.line
        raise resolver.error(name, f"'{name}' is already defined, on line {line}.")
    if surrogate:
        raise resolver.error(
            name, f"Only a derivative can be a surrogate: {name}'(x) = … surrogate"
        )
    resolver.refuse_decimal_commas(parameter_trees, range(0))
    parameters: dict[str, Node] = {}
    for tree in parameter_trees:
        if takes_vector and tree.data == "name" and tree.children[0] not in learnt:
            parameter = str(tree.children[0])  # given with each input, as a loss's target is
            default: Node = Vector(parameter) if parameter in vectors else Name(parameter)
        else:
            parameter, default = _parameter(resolver, tree)
        if parameter in (input_name, *parameters):
            raise resolver.error(tree, f"'{parameter}' is named twice.")
        if isinstance(default, Draw) and (takes_vector or learnt):
            raise resolver.error(tree, "A random parameter cannot go with vectors or with 'learn'.")
        is_stored = parameter in (*learnt, *vectors) or isinstance(default, Name)
        if is_stored and parameter in (*_TAKEN_NAMES, *["size"] * takes_vector):
            raise resolver.error(tree, f"The blocks use the name '{parameter}'. Choose another.")
        parameters[parameter] = default
    names = _names([input_name, *parameters], vectors)
    function = _equation(statement, scope, names, body, on_slip)
    definition = Definition(
        str(name), names[input_name], parameters, function, **_notes(statement.comments)
    )
    definition.learnt = tuple(map(str, learnt))
    definition.vectors = tuple(str(each) for each in vectors if each != input_name)
    scope.add(definition)


def _without_marks(head: list[Token]) -> tuple[list[Token], list[Token], list[Token]]:
    """A head less its `learn` and `[]`, and the names that had each. `learn = 1` is no mark."""
    plain: list[Token] = []
    learnt: list[Token] = []
    vectors: list[Token] = []
    rest = head[::-1]
    while rest:
        token = rest.pop()
        if token.type == "NAME" and plain and plain[-1] in ("(", ","):
            if token.lower() == "learn" and rest and rest[-1].type == "NAME":
                learnt.append(token := rest.pop())
            if rest[-2:] == [")", "("]:
                vectors.append(token)
                del rest[-2:]
        plain.append(token)
    return plain, learnt, vectors


def _names(names: Iterable[str], vectors: Collection[str] = ()) -> dict[str, Name]:
    return {name: Vector(name) if name in vectors else Name(name) for name in names}


def _parameter(resolver: Resolver, tree: ParseTree) -> tuple[str, Node]:
    parts = keyword_argument(tree)
    if parts is None:
        raise resolver.error(tree, "A parameter needs a name and a value, as in k = 0.5.")
    name, sign, value = parts
    if sign == "=":
        default = resolver.read(value)
        constant_value(resolver, value, default)
        return str(name), default
    call: list[Any] = value.children
    if value.data != "call" or call[0].lower() != "uniform" or len(call[3:]) != 2:
        raise resolver.error(value, f"A random parameter looks like: {name} ~ uniform(0.1, 0.3)")
    low, high = (constant_value(resolver, bound, resolver.read(bound)) for bound in call[3:])
    if low >= high:
        raise resolver.error(value, "uniform takes the lower bound first, then a higher one.")
    return str(name), Draw(str(name), low, high)


def _owner_of_derivative(
    resolver: Resolver, scope: Scope, name: Token, primes: Token, parameters: list[Any]
) -> Definition:
    definition = scope.find_own(name)
    if definition is None:
        advice = did_you_mean(name, scope.definitions)
        raise resolver.error(
            name, f"Unknown name '{name}': define it above its derivative.{advice}"
        )
    if definition.takes_vector:
        raise resolver.error(primes, "A vector function's backward pass is always derived.")
    if len(primes) > 1:
        raise resolver.error(primes, "Only a first derivative can be stated.")
    if definition.derivative:
        raise resolver.error(
            name, f"{name}' is already stated, on line {definition.derivative.line}."
        )
    for tree in parameters:
        if tree.data == "name" and tree.children[0] in definition.parameters:
            continue
        if _parameter(resolver, tree) not in definition.parameters.items():
            raise resolver.error(
                tree, f"A derivative has its function's parameters: write {name}'(x)."
            )
    return definition


def _equation(
    statement: Statement,
    scope: Scope,
    names: Mapping[str, Node],
    tokens: list[Token],
    on_slip: OnSlip,
    *,
    surrogate: bool = False,
) -> Equation:
    resolver = Resolver(statement, scope, names, on_slip)
    cut = next((i for i in range(len(tokens)) if tokens[i : i + 2] == ["computed", "as"]), None)
    plain = resolver.read(resolver.parse(tokens[:cut]))
    computed = None if cut is None else resolver.read(resolver.parse(tokens[cut + 2 :]))
    return Equation(plain, computed, surrogate, statement.line, statement.place)


def _notes(comments: list[str]) -> dict[str, Any]:
    """The comment above a definition describes it. `Credit:` and `Also called:` lines are apart."""
    tagged: dict[str, list[str]] = {"credit": [], "also called": [], "": []}
    for line in comments:
        tag, _, rest = line.partition(":")
        is_tag = bool(tag and rest) and tag.lower() in tagged
        tagged[tag.lower() if is_tag else ""].append(rest.strip() if is_tag else line)
    aliases = ",".join(tagged["also called"]).split(",")
    return {
        "about": " ".join(filter(None, tagged[""])),
        "credit": " ".join(tagged["credit"]),
        "aliases": tuple(alias.strip() for alias in aliases if alias.strip()),
    }

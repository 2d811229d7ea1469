"""From what a user types for an ACTIVATION to the activations that it means."""

import logging
import math
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from scratchgen.formula import parsing
from scratchgen.formula.act_file import NAME_LIMIT, constant_value, read_definitions
from scratchgen.formula.activation import Activation
from scratchgen.formula.catalogue import catalogue, catalogue_with
from scratchgen.formula.dialects import python
from scratchgen.formula.expected_values import Truth
from scratchgen.formula.nodes import ONE, Definition, Equation, X, is_constant, walk
from scratchgen.formula.resolve import OnSlip, Resolver, keyword_argument
from scratchgen.formula.scope import Scope, spelling
from scratchgen.formula.statements import Statement, statements
from scratchgen.formula.vectors.dense import DenseLayer, dense_layer
from scratchgen.formula.vectors.function import INPUT, VectorFunction, function_of
from scratchgen.support.errors import InputError, did_you_mean
from scratchgen.support.files import SCRATCH_SUFFIXES, FileName, read_text

Function: TypeAlias = Activation | VectorFunction | DenseLayer
Spec: TypeAlias = Function | FileName
Specs: TypeAlias = Spec | Iterable[Spec]
Span: TypeAlias = tuple[float, float]
NextStep: TypeAlias = Callable[[Any], object] | None
_Function = TypeVar("_Function", bound=Function)

FILE_LIMIT = 1_000_000  # bytes of an .act file
_VERIFYING_PROBES = 100  # building tries ten times as many, and explains a failure the same way

# Notepad likes to add .txt to a name.
_FILE = re.compile(r"(?P<path>.*\.act(?:\.txt)?)(?::(?P<member>[^\\/]*|.*\(.*\)))?", re.IGNORECASE)
_NAMED = re.compile(r"(?P<name>[^\W\d]\w*(?:[- ]\w+)*)\s*(?P<settings>\(.*\))?", re.DOTALL)

_log = logging.getLogger("scratchgen")


def catalogue_names() -> list[str]:
    """Those of the activations, which take one number."""
    return [each.name for each in catalogue().public() if not each.takes_vector]


def vector_function_names() -> list[str]:
    """Those of the catalogue's functions of a whole list, less `dense`, which needs its sizes."""
    return [each.name for each in catalogue().public() if each.takes_vector]


def activation(spec: Spec, *, name: str | None = None, span: Span | None = None) -> Activation:
    """One activation: `"gelu"`, `"remoid(k=0.5)"`, `"f(x) = x*tanh(x)"`, `"file.act:name"`, …"""
    return _only(spec, activations([spec], name=name, span=span))


def function(spec: Spec, *, name: str | None = None, span: Span | None = None) -> Function:
    """One activation, vector function or dense layer."""
    return _only(spec, functions([spec], name=name, span=span))


def vector_function(
    spec: Spec, *, name: str | None = None, span: Span | None = None
) -> VectorFunction:
    """One function of a whole list: `"softmax(size=4)"`, `"f(v[]) = v / sum(|v|)"`, …"""
    if not isinstance(found := function(spec, name=name, span=span), VectorFunction):
        raise InputError(f"{found.label} is not a function of a vector, as f(v[]) = … would be.")
    return found


def _only(spec: Spec, found: Sequence[_Function]) -> _Function:
    if len(found) > 1:
        names = ", ".join(each.name for each in found)
        raise InputError(
            f"{spec} defines several activations ({names}). Pick one as FILE.act:NAME."
        )
    return found[0]


def activations(
    specs: Specs, *, name: str | None = None, span: Span | None = None, next_step: NextStep = None
) -> list[Activation]:
    """As `functions`, for what takes only functions of one number. A file's others are left out."""

    def step(each: Function) -> object:
        return next_step and isinstance(each, Activation) and next_step(each)

    def meaning(spec: Spec) -> list[Activation]:
        found = _meaning(spec, span, next_step and step)
        kept = [each for each in found if isinstance(each, Activation)]
        for other in (each for each in found if each not in kept):
            if not kept:
                raise InputError(
                    f"{other.name} works on a whole list, and this needs a function of one number. "
                    "A vector function can go to build, show, check and add."
                )
            _log.warning("Note: %s works on a whole list, so it is left out.", other.name)
        return kept

    return _chosen(specs, meaning, name, span)


def functions(
    specs: Specs, *, name: str | None = None, span: Span | None = None, next_step: NextStep = None
) -> list[Function]:
    """All that the specs mean, without repeats, and each under a name of its own.

    If a file has faults, the error also lists the definitions that `next_step` would refuse.
    """
    return _chosen(specs, lambda spec: _meaning(spec, span, next_step), name, span)


def _chosen(
    specs: Specs, meaning: Callable[[Spec], list[_Function]], name: str | None, span: Span | None
) -> list[_Function]:
    if span and not (math.isfinite(span[0]) and math.isfinite(span[1]) and span[0] < span[1]):
        raise InputError("A range needs two finite numbers, the lower one first.")
    distinct = dict.fromkeys(listed(specs))
    meant = (each for spec in distinct for each in meaning(spec))
    found = list(dict.fromkeys(_changed(each, span=span) if span else each for each in meant))
    if name is None:
        return _named_apart(found)
    if len(found) != 1:
        raise InputError(f"--name renames one activation, but there are {len(found)}.")
    return [_changed(found[0], name=_block_name(name))]


def _changed(function: _Function, **changes: Any) -> _Function:
    return replace(function, **changes)


def listed(specs: Specs) -> list[Spec]:
    return [specs] if isinstance(specs, str | os.PathLike | Function) else list(specs)


def for_file_name(path: Path) -> Function:
    """The catalogue's function that a file is named after."""
    if found := _in_catalogue(path.stem):
        return found
    advice = did_you_mean(path.stem, catalogue().names())
    raise InputError(
        f"There is no activation called '{path.stem}'.{advice} "
        "Name the file after one from 'scratchgen list', or choose one with -a."
    )


def number(text: str) -> float:
    """A number as it would be written in a formula: `-2`, `1/3`, `2pi`."""
    if len(found := statements(text)) != 1:
        raise InputError(f"'{text}' is not a number.")
    resolver = Resolver(found[0], catalogue(), {})
    tree = resolver.parse(parsing.tokenize(found[0]))
    return constant_value(resolver, tree, resolver.read(tree))


def made_live(chosen: Sequence[_Function], setting: str) -> list[_Function]:
    """Apply `NAME` or `NAME=LOW:HIGH` to each activation that has such a parameter."""
    name, has_range, ends = (part.strip() for part in setting.partition("="))
    low, _, high = ends.partition(":")
    if has_range and not (low and high and ":" not in high):
        raise InputError(f"--live needs NAME or NAME=LOW:HIGH, as in k=0.1:2, not '{setting}'.")
    span = (number(low), number(high)) if has_range else None

    def change(each: Activation | VectorFunction) -> Function:
        if isinstance(each, VectorFunction):
            raise InputError(
                f"{each.name} works on a whole list, so it has no graph and no slider. To have a "
                "parameter in a variable, use --learn."
            )
        return each.with_live(name, span)

    return _wherever(name, chosen, change)


def made_learnt(chosen: Sequence[_Function], name: str) -> list[_Function]:
    """Make a parameter learnt in each function that has it."""
    return _wherever(name.strip(), chosen, lambda each: each.with_learnt(name.strip()))


def to_train(
    chosen: Sequence[Function],
    learn: str | Iterable[str],
    weights: FileName | Sequence[FileName] = (),
) -> list[Function]:
    """With these parameters learnt, and the dense layers' weights from these files, in order."""
    for name in [learn] if isinstance(learn, str) else learn:
        chosen = made_learnt(chosen, name)
    files = [weights] if isinstance(weights, str | os.PathLike) else weights
    count = sum(isinstance(each, DenseLayer) for each in chosen)
    if files and len(files) != count:
        raise InputError(
            f"Give --weights once for each dense layer: there {'is' if count == 1 else 'are'} "
            f'{count}. A layer looks like -a "dense(inputs=4, outputs=3)".'
        )
    paths = map(Path, files)
    return [
        each.with_weights(next(paths)) if files and isinstance(each, DenseLayer) else each
        for each in chosen
    ]


def _wherever(
    name: str, chosen: Sequence[_Function], change: Callable[[Any], Any]
) -> list[_Function]:
    def parameters(each: Function) -> list[str]:
        return [] if isinstance(each, DenseLayer) else list(each.definition.parameters)

    known = [parameter for each in chosen for parameter in parameters(each)]
    if len(chosen) == 1 and not isinstance(chosen[0], DenseLayer):  # its own error lists them
        return [change(chosen[0])]
    if name not in known:
        raise InputError(
            f"None of the activations has a parameter '{name}'.{did_you_mean(name, known)}"
        )
    return [change(each) if name in parameters(each) else each for each in chosen]


def recipe(specs: Iterable[Spec]) -> list[str]:
    """The specs as the words of a command. An `.act` file may have been edited or moved since."""
    words = (spec.formula if isinstance(spec, Function) else os.fspath(spec) for spec in specs)
    return [_FILE.sub(r".act:\g<member>", word) for word in words]


def _meaning(spec: Spec, span: Span | None, next_step: NextStep) -> list[Function]:
    if isinstance(spec, Function):
        return [spec]
    text = os.fspath(spec).strip()
    if len(text) > 1 and text[0] == text[-1] == "'":
        text = text[1:-1]  # the Windows command prompt passes single quotes on
    if in_file := _FILE.fullmatch(text):
        path = Path(in_file["path"])
        source = read_text(path, FILE_LIMIT)
        scope = _user_scope(source, str(path), span, None if in_file["member"] else next_step)
        if not in_file["member"]:
            return _all_of(scope, str(path))
        if chosen := _named(in_file["member"], scope, own=True):
            return [chosen]
        advice = did_you_mean(in_file["member"], scope.definitions)
        raise InputError(f"{path} does not define '{in_file['member']}'.{advice}")
    if python.is_function_name(text):
        text += "()" if text.rpartition(".")[2][0].isupper() else "(x)"
    if chosen := _in_catalogue(text):
        return [chosen]
    has_x = re.search(r"(?<![A-Za-z_])[xX](?![A-Za-z_])|ˣ", text)
    if _NAMED.fullmatch(text) and "(" not in text and not has_x:
        advice = did_you_mean(text, catalogue().names()) or " 'scratchgen list' shows them all."
        raise InputError(f"There is no activation called '{text}'.{advice}")
    if text.lower().endswith(SCRATCH_SUFFIXES):
        raise InputError(
            f"{text} stands where an activation belongs. Check the order with --help: compare "
            "takes a project after --project."
        )
    if re.search(r"\.(?!pi$)[A-Za-z]\w{1,6}$", text):
        raise InputError(f"{text} is not a file of formulas: those end in .act.")
    found = statements(re.sub(r"^([\s$]*)y\s*=(?!=)", r"\1", text))
    if len(found) == 1 and not parsing.equals_sign(parsing.tokenize(found[0])):
        return [_bare_formula(found[0])]
    return _all_of(_user_scope(text, None, span), "The activation given")


def _user_scope(
    source: str, filename: str | None, span: Span | None, next_step: NextStep = None
) -> Scope:
    def verify(definition: Definition) -> None:
        if isinstance(found := function_of(definition), Activation):
            Truth(Activation(definition, definition.name, span=span), _VERIFYING_PROBES).verify()
        elif INPUT not in walk(found.shaped.formula):
            raise InputError(f"{found.name} makes no use of {definition.variable.name}[].")

    def look_ahead(definition: Definition) -> None:
        verify(definition)
        if next_step and not definition.name.startswith("_"):
            next_step(replace(function_of(definition), span=span))

    on_slip: OnSlip = "note" if filename else "refuse"
    try:
        scope = read_definitions(source, filename, catalogue(), verify, on_slip)
    except InputError:
        if next_step:  # raises the longer list
            read_definitions(source, filename, catalogue(), look_ahead, on_slip)
        raise
    for definition in scope.public():
        if catalogue().find(definition.name):
            _log.warning("Note: your '%s' takes the place of the catalogue's.", definition.name)
    return scope


def _all_of(scope: Scope, origin: str) -> list[Function]:
    if not scope.public():
        raise InputError(f"{origin} defines nothing to build. Write one like: f(x) = x * tanh(x)")
    return [function_of(definition) for definition in scope.public()]


def _in_catalogue(text: str) -> Function | None:
    match = _NAMED.fullmatch(text.strip())
    if not match or spelling(match["name"]) != "dense":
        is_bare = match and match["name"] == text.strip()
        return _named(text, catalogue_with(text.strip()) if is_bare else catalogue())
    sizes = Definition("dense", X, dict.fromkeys(("inputs", "outputs", "seed"), ONE), Equation(X))
    settings = _settings(match, sizes, catalogue(), by_position=True)
    return None if settings is None else dense_layer(settings)


def _named(text: str, scope: Scope, *, own: bool = False) -> Function | None:
    """A name from the scope, perhaps with settings. None if the text is something else."""
    match = _NAMED.fullmatch(text.strip())
    definition = match and scope.find_own(match["name"])
    if not match or not definition or (definition.name.startswith("_") and not own):
        return None
    plain = function_of(definition)
    if definition.takes_vector:
        definition = replace(definition, parameters={**definition.parameters, "size": ONE})
    settings = _settings(match, definition, scope)
    return None if settings is None else plain.with_settings(**settings)


def _settings(
    match: re.Match[str], definition: Definition, scope: Scope, *, by_position: bool = False
) -> dict[str, float] | None:
    """Those in the brackets after a name. None if the whole is a formula or a definition."""
    if not match["settings"]:
        return {}
    as_one_word = re.sub("[- ]", "_", match["name"])
    statement = statements(match[0].replace(match["name"], as_one_word, 1))[0]
    tokens = parsing.tokenize(statement)
    if parsing.equals_sign(tokens):
        return None
    resolver = Resolver(statement, scope, {"x": X})
    tree: Any = resolver.parse(tokens)
    if tree.data != "call" or re.search(r"\b(inplace|approximate) *=", match[0]):
        return None
    trees = [each for each in tree.children[3:] if each is not None]
    if trees and not keyword_argument(trees[0]) and not by_position:
        inputs = ("x", *[definition.variable.name] * definition.takes_vector)
        if trees[0].data != "name" or trees[0].children[0] not in inputs:
            return None
        trees = trees[1:]
    resolver.refuse_decimal_commas(trees, range(len(definition.parameters) + 1))
    given = resolver.settings(definition, trees)
    if not all(map(is_constant, given.values())):
        return None
    return {name: constant_value(resolver, tree, value) for name, value in given.items()}


def _bare_formula(statement: Statement) -> Activation:
    resolver = Resolver(statement, catalogue(), {"x": X})
    formula = resolver.read(resolver.parse(parsing.tokenize(statement)))
    if is_constant(formula):
        advice = "A setting needs its name, as in leaky_relu(slope=0.2)."
        raise statement.error(0, f"This formula has no x in it. {advice}")
    return Activation(Definition("f", X, {}, Equation(formula)), "f")


def _block_name(name: str) -> str:
    name = " ".join(name.split())
    # In a block's name, Scratch reads % as an argument and a backslash as its escape.
    if not name or len(name) > NAME_LIMIT or not name.isprintable() or set(name) & set("%\\"):
        raise InputError(f"A name needs 1 to {NAME_LIMIT} characters, with no % and no backslash.")
    return name


def _named_apart(found: Sequence[_Function]) -> list[_Function]:
    """A name that is asked for twice gets its settings or, failing that, a number."""
    asked = Counter(each.name for each in found)
    named: dict[str, _Function] = {}
    for each in found:
        stem = f"{each.name} {each.settings_text}".strip() if asked[each.name] > 1 else each.name
        numbered = (stem if n == 1 else f"{stem} {n}" for n in range(1, len(found) + 2))
        name = next(candidate for candidate in numbered if candidate not in named)
        named[name] = each if name == each.name else _changed(each, name=name)
    return list(named.values())

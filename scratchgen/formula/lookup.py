"""From what a user types for an ACTIVATION to the activations that it means."""

import logging
import math
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from scratchgen.formula import syntax
from scratchgen.formula.activation import Activation
from scratchgen.formula.catalogue import catalogue
from scratchgen.formula.dialects import python
from scratchgen.formula.nodes import Definition, Equation, X, is_constant
from scratchgen.formula.reader import NAME_LIMIT, constant_value, read_definitions
from scratchgen.formula.resolve import OnSlip, Resolver, keyword_argument
from scratchgen.formula.scope import Scope
from scratchgen.formula.statements import Statement, statements
from scratchgen.formula.truth import Truth
from scratchgen.support.errors import InputError, did_you_mean
from scratchgen.support.files import SCRATCH_SUFFIXES, FileName, read_text

Spec: TypeAlias = Activation | FileName
Specs: TypeAlias = Spec | Iterable[Spec]
Span: TypeAlias = tuple[float, float]
NextStep: TypeAlias = Callable[[Activation], object] | None

FILE_LIMIT = 1_000_000  # bytes of an .act file
_VERIFYING_PROBES = 100  # building tries ten times as many, and explains a failure the same way

# Notepad likes to add .txt to a name.
_FILE = re.compile(r"(?P<path>.*\.act(?:\.txt)?)(?::(?P<member>[^\\/]*|.*\(.*\)))?", re.IGNORECASE)
_NAMED = re.compile(r"(?P<name>[^\W\d]\w*(?:[- ]\w+)*)\s*(?P<settings>\(.*\))?", re.DOTALL)

_log = logging.getLogger("scratchgen")


def catalogue_names() -> list[str]:
    return [definition.name for definition in catalogue().public()]


def activation(spec: Spec, *, name: str | None = None, span: Span | None = None) -> Activation:
    """One activation: `"gelu"`, `"remoid(k=0.5)"`, `"f(x) = x*tanh(x)"`, `"file.act:name"`, …"""
    found = activations([spec], name=name, span=span)
    if len(found) > 1:
        names = ", ".join(each.name for each in found)
        raise InputError(
            f"{spec} defines several activations ({names}). Pick one as FILE.act:NAME."
        )
    return found[0]


def activations(
    specs: Specs, *, name: str | None = None, span: Span | None = None, next_step: NextStep = None
) -> list[Activation]:
    """All that the specs mean, without repeats, and each under a name of its own.

    If a file has faults, the error also lists the definitions that `next_step` would refuse.
    """
    if span and not (math.isfinite(span[0]) and math.isfinite(span[1]) and span[0] < span[1]):
        raise InputError("A range needs two finite numbers, the lower one first.")
    distinct = dict.fromkeys(listed(specs))
    meant = (each for spec in distinct for each in _meaning(spec, span, next_step))
    found = list(dict.fromkeys(replace(each, span=span) if span else each for each in meant))
    if name is None:
        return _named_apart(found)
    if len(found) != 1:
        raise InputError(f"--name renames one activation, but there are {len(found)}.")
    return [replace(found[0], name=_block_name(name))]


def listed(specs: Specs) -> list[Spec]:
    return [specs] if isinstance(specs, str | os.PathLike | Activation) else list(specs)


def for_file_name(path: Path) -> Activation:
    """The catalogue's activation that a file is named after."""
    if found := _named(path.stem, catalogue()):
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
    tree = resolver.parse(syntax.tokenize(found[0]))
    return constant_value(resolver, tree, resolver.read(tree))


def made_live(activations: list[Activation], setting: str) -> list[Activation]:
    """Apply `NAME` or `NAME=LOW:HIGH` to each activation that has such a parameter."""
    name, has_range, ends = (part.strip() for part in setting.partition("="))
    low, _, high = ends.partition(":")
    if has_range and not (low and high and ":" not in high):
        raise InputError(f"--live needs NAME or NAME=LOW:HIGH, as in k=0.1:2, not '{setting}'.")
    span = (number(low), number(high)) if has_range else None
    known = [parameter for each in activations for parameter in each.definition.parameters]
    if len(activations) == 1:  # its own error lists its parameters
        return [activations[0].with_live(name, span)]
    if name not in known:
        raise InputError(
            f"None of the activations has a parameter '{name}'.{did_you_mean(name, known)}"
        )
    return [
        each.with_live(name, span) if name in each.definition.parameters else each
        for each in activations
    ]


def recipe(specs: Iterable[Spec]) -> list[str]:
    """The specs as the words of a command. An `.act` file may have been edited or moved since."""
    words = (spec.formula if isinstance(spec, Activation) else os.fspath(spec) for spec in specs)
    return [_FILE.sub(r".act:\g<member>", word) for word in words]


def _meaning(spec: Spec, span: Span | None, next_step: NextStep) -> list[Activation]:
    if isinstance(spec, Activation):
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
    if chosen := _named(text, catalogue()):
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
    if len(found) == 1 and not syntax.equals_sign(syntax.tokenize(found[0])):
        return [_bare_formula(found[0])]
    return _all_of(_user_scope(text, None, span), "The activation given")


def _user_scope(
    source: str, filename: str | None, span: Span | None, next_step: NextStep = None
) -> Scope:
    def verify(definition: Definition) -> None:
        Truth(Activation(definition, definition.name, span=span), _VERIFYING_PROBES).verify()

    def look_ahead(definition: Definition) -> None:
        verify(definition)
        if next_step and not definition.name.startswith("_"):
            next_step(Activation(definition, definition.name, span=span))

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


def _all_of(scope: Scope, origin: str) -> list[Activation]:
    if not scope.public():
        raise InputError(f"{origin} defines nothing to build. Write one like: f(x) = x * tanh(x)")
    return [Activation(definition, definition.name) for definition in scope.public()]


def _named(text: str, scope: Scope, *, own: bool = False) -> Activation | None:
    """A name from the scope, perhaps with settings. None if the text is something else."""
    match = _NAMED.fullmatch(text.strip())
    definition = match and scope.find_own(match["name"])
    if not match or not definition or (definition.name.startswith("_") and not own):
        return None
    plain = Activation(definition, definition.name)
    if not match["settings"]:
        return plain
    as_one_word = re.sub("[- ]", "_", match["name"])
    statement = statements(match[0].replace(match["name"], as_one_word, 1))[0]
    tokens = syntax.tokenize(statement)
    if syntax.equals_sign(tokens):
        return None
    resolver = Resolver(statement, scope, {"x": X})
    tree: Any = resolver.parse(tokens)
    if tree.data != "call" or re.search(r"\b(inplace|approximate) *=", text):
        return None
    trees = [each for each in tree.children[3:] if each is not None]
    if trees and not keyword_argument(trees[0]):
        if trees[0].data != "name" or trees[0].children[0] != "x":
            return None
        trees = trees[1:]
    resolver.refuse_decimal_commas(trees, range(len(definition.parameters) + 1))
    given = resolver.settings(definition, trees)
    if not all(map(is_constant, given.values())):
        return None
    return plain.with_settings(**{k: constant_value(resolver, tree, v) for k, v in given.items()})


def _bare_formula(statement: Statement) -> Activation:
    resolver = Resolver(statement, catalogue(), {"x": X})
    formula = resolver.read(resolver.parse(syntax.tokenize(statement)))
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


def _named_apart(found: Sequence[Activation]) -> list[Activation]:
    """A name that is asked for twice gets its settings or, failing that, a number."""
    asked = Counter(each.name for each in found)
    named: dict[str, Activation] = {}
    for each in found:
        stem = f"{each.name} {each.settings_text}".strip() if asked[each.name] > 1 else each.name
        numbered = (stem if n == 1 else f"{stem} {n}" for n in range(1, len(found) + 2))
        name = next(candidate for candidate in numbered if candidate not in named)
        named[name] = each if name == each.name else replace(each, name=name)
    return list(named.values())

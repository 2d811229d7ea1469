"""The comment on a generated block: what it does, for people, and what to expect, for `check`.

It is a valid `.act` file. Its last line holds the format version and the details as JSON.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any, TypeAlias

from scratchgen.compiler.names import ON_LISTS, ROLES, UNBOUND, Binding, Names, Renamed, Role
from scratchgen.formula.act_file import read_definitions
from scratchgen.formula.activation import Activation
from scratchgen.formula.catalogue import catalogue, catalogue_with
from scratchgen.formula.lookup import Function
from scratchgen.formula.printer import source_text
from scratchgen.formula.scope import Scope
from scratchgen.formula.vectors.dense import DenseLayer
from scratchgen.formula.vectors.function import VectorFunction, function_of
from scratchgen.scratch.sb3.encode import COMMENT_LIMIT
from scratchgen.support.errors import InputError

FORMAT = 2
Details: TypeAlias = dict[str, Any]
_LAST_LINE = re.compile(r"^# scratchgen format (\d{1,6}): (.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Record:
    activation: Activation
    role: Role
    binding: Binding = UNBOUND
    takes_text: bool = True  # a blank or a word counts as 0; 0.1.0 did not see to that
    renamed: Renamed = ()
    is_read_back: bool = False  # its formula is known only from the blocks, so is no test of them

    @property
    def names(self) -> Names:
        return Names(self.activation.name, self.binding, self.renamed)

    @property
    def changed_names(self) -> Renamed:
        """`renamed`, and the lists that this block has in place of the usual ones."""
        usual = Names(self.activation.name, Binding(self.binding.label))
        slots = (slot for slot, name in asdict(self.binding).items() if name and slot != "label")
        lists = ((getattr(usual, slot).name, getattr(self.binding, slot)) for slot in slots)
        return (*self.renamed, *lists)

    @property
    def proccode(self) -> str:
        return self.names.signature(self.role).proccode


def comment(record: Record) -> str:
    details = {"block": record.role, **shared_details(record.activation)}
    return comment_text(record.activation, _purpose(record), details, record.binding, text="as 0")


def shared_details(function: Activation | VectorFunction) -> Details:
    """What `read_function` needs."""
    definition = function.definition
    live = function.live if isinstance(function, Activation) else ()
    return {
        "catalogue" if definition.in_catalogue else "of": definition.name,
        "name": function.name != definition.name and function.name,
        "settings": dict(function.settings),
        "range": function.span,
        "live": {each.name: (each.low, each.high) for each in live},
        "size": isinstance(function, VectorFunction) and function.size,
        "learn": function.learnt,
    }


def comment_text(
    function: Function, purpose: Sequence[str], details: Details, binding: Binding, **more: str
) -> str:
    lists = {key: name for key, name in asdict(binding).items() if name}
    details = {key: value for key, value in (details | {"lists": lists} | more).items() if value}
    notes = [*purpose, *function.credits]
    if isinstance(function, DenseLayer) or function.definition.in_catalogue:
        source = "# " * isinstance(function, DenseLayer) + function.formula
    else:
        source = source_text(function.definition)
        notes[:0] = [f"Built with {function.settings_text}."] * bool(function.settings_text)
    # What the first release can read keeps its format.
    version = 1 if isinstance(function, Activation) and not function.learnt else FORMAT
    lines = [
        source,
        *(f"# {''.join(filter(str.isprintable, note))}" for note in notes),
        f"# scratchgen format {version}: {json.dumps(details, ensure_ascii=False)}",
    ]
    if len((text := "\n".join(lines)).encode("utf-16-le", "replace")) > 2 * COMMENT_LIMIT:
        raise InputError(
            f"{function.label} is too long, with the functions that it uses, for a Scratch "
            f"comment: the limit is {COMMENT_LIMIT:,} characters."
        )
    return text


def read_comment(text: str) -> Record | None:
    """The record in a comment, or None if it is not that of one of an activation's four blocks."""
    with read_details(text) as (source, details, binding):
        if not source or "list block" in details:
            return None
        if not isinstance(activation := read_function(source, details), Activation):
            raise TypeError(activation)
        return Record(activation, ROLES[ROLES.index(details["block"])], binding, "text" in details)


@contextmanager
def read_details(text: str) -> Iterator[tuple[str, Details, Binding]]:
    """The parts of a comment, all empty if it is not ours. A fault in using them means damage."""
    found = _LAST_LINE.search(text)
    if found and int(found[1]) > FORMAT:
        raise InputError("These blocks were made by a newer scratchgen. Upgrade to work with them.")
    try:
        details = json.loads(found[2]) if found else {}
        lists = dict(details.get("lists", {}))
        given = tuple((str(name), str(place)) for name, place in lists.pop("given", ()))
        binding = Binding(**{key: str(name) for key, name in lists.items()}, given=given)
        yield text[: found.start() + 1] if found else "", details, binding
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(
            "The last line of a block's comment is damaged. Delete that comment, and name the "
            "block's activation with -a."
        ) from error


def read_function(source: str, details: Details) -> Activation | VectorFunction:
    if "catalogue" in details:
        definition = catalogue_with(details["catalogue"]).definitions[details["catalogue"]]
    else:
        lines = (line.partition("#")[0] for line in source.splitlines())
        definition = _definitions("\n".join(lines).strip()).definitions[details["of"]]
    low, high = details.get("range", (None, None))
    span = None if low is None else (float(low), float(high))
    name = str(details.get("name", definition.name))
    function = replace(function_of(definition), name=name, span=span)
    function = function.with_settings(**details.get("settings", {}))
    if isinstance(function, Activation):
        for name, (low, high) in details.get("live", {}).items():
            function = function.with_live(name, (low, high))
    elif "size" in details:
        function = function.with_size(details["size"])
    for name in details.get("learn", ()):
        function = function.with_learnt(name)
    return function


@lru_cache(maxsize=100)
def _definitions(source: str) -> Scope:
    """An activation's four blocks share one definition, and so one table of true values."""
    return read_definitions(source, "The block's comment", catalogue())


def _purpose(record: Record) -> list[str]:
    names = record.names
    lines = {
        "value": [f"Puts the value at x in '{names.result('value').name}'."],
        "derivative": [f"Puts the slope at x in '{names.result('derivative').name}'."],
        "forward": [
            f"Fills '{names.output.name}' with the value at each item of '{names.input.name}'."
        ],
        "backward": [
            f"Fills '{names.input_gradient.name}' with each item of '{names.output_gradient.name}' "
            f"times the slope at that item of '{names.input.name}'."
        ],
    }[record.role]
    if record.role in ON_LISTS:
        lines.append("Built for speed rather than for reading.")
    lines += [
        f"Reads {each.name} from '{names.parameter(each.name).name}'."
        for each in record.activation.live
    ]
    if record.role == "backward":
        gradients = (names.variable(f"{name} gradient") for name in record.activation.learnt)
        lines += [f"Adds to '{each.name}'." for each in gradients]
    if record.activation.draws:
        lines.append(f"Random while '{names.training.name}' is 1.")
    return lines

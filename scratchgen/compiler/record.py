"""The comment on a generated block: what it does, for people, and what to expect, for `check`.

It is a valid `.act` file. Its last line holds the format version and the details as JSON.
"""

import json
import re
from dataclasses import asdict, dataclass
from functools import lru_cache

from scratchgen.compiler.names import ON_LISTS, ROLES, UNBOUND, Binding, Names, Renamed, Role
from scratchgen.formula.activation import Activation
from scratchgen.formula.catalogue import catalogue
from scratchgen.formula.printer import source_text
from scratchgen.formula.reader import read_definitions
from scratchgen.formula.scope import Scope
from scratchgen.scratch.sb3.encode import COMMENT_LIMIT
from scratchgen.support.errors import InputError

FORMAT = 1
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
    activation, definition = record.activation, record.activation.definition
    details = {
        "block": record.role,
        "catalogue" if definition.in_catalogue else "of": definition.name,
        "name": activation.name != definition.name and activation.name,
        "settings": dict(activation.settings),
        "range": activation.span,
        "live": {each.name: (each.low, each.high) for each in activation.live},
        "lists": {key: name for key, name in asdict(record.binding).items() if name},
        "text": "as 0",
    }
    given = json.dumps({key: value for key, value in details.items() if value}, ensure_ascii=False)
    notes = [*_purpose(record), *activation.credits]
    if activation.settings and not definition.in_catalogue:
        notes.insert(0, f"Built with {activation.settings_text}.")
    lines = [
        activation.formula if definition.in_catalogue else source_text(definition),
        *(f"# {''.join(filter(str.isprintable, note))}" for note in notes),
        f"# scratchgen format {FORMAT}: {given}",
    ]
    if len((text := "\n".join(lines)).encode("utf-16-le", "replace")) > 2 * COMMENT_LIMIT:
        raise InputError(
            f"{activation.label} is too long, with the functions that it uses, for a Scratch "
            f"comment: the limit is {COMMENT_LIMIT:,} characters."
        )
    return text


def read_comment(text: str) -> Record | None:
    """The record in a comment, or None if the comment is not one of ours."""
    found = _LAST_LINE.search(text)
    if found is None:
        return None
    if int(found[1]) > FORMAT:
        raise InputError("These blocks were made by a newer scratchgen. Upgrade to work with them.")
    try:
        details = json.loads(found[2])
        if "catalogue" in details:
            definition = catalogue().definitions[details["catalogue"]]
        else:
            source = (line.partition("#")[0] for line in text[: found.start()].splitlines())
            definition = _definitions("\n".join(source).strip()).definitions[details["of"]]
        low, high = details.get("range", (None, None))
        span = None if low is None else (float(low), float(high))
        activation = Activation(definition, str(details.get("name", definition.name)), span=span)
        binding = Binding(**{key: str(name) for key, name in details.get("lists", {}).items()})
        role = ROLES[ROLES.index(details["block"])]
        activation = activation.with_settings(**details.get("settings", {}))
        for name, (low, high) in details.get("live", {}).items():
            activation = activation.with_live(name, (low, high))
        return Record(activation, role, binding, "text" in details)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(
            "The last line of a block's comment is damaged. Delete that comment, and name the "
            "block's activation with -a."
        ) from error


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
    if record.activation.draws:
        lines.append(f"Random while '{names.training.name}' is 1.")
    return lines

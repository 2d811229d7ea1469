"""A class's activations, pasted from a chat, a form or a spreadsheet: one on each line.

Unlike in an `.act` file, pupils need not name their formulas, and several may choose one name.
"""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from scratchgen.classroom.handout.make_handout import ACTIVATION_LIMIT
from scratchgen.compiler.driver import compiled
from scratchgen.formula import lookup
from scratchgen.formula.activation import Activation
from scratchgen.studio.jobs.formula_box import TEXT_LIMIT, read
from scratchgen.support.errors import InputError

_PUPIL = re.compile(r"(?!(?:def|lambda)\s)([^\W\d][\w .'’-]*?)\s*[:\t]\s*(\S.*)", re.DOTALL)
_HEADINGS = re.compile(r"[^\t]*\t[\w \"]*(formula|activation|function)s?\"?\s*", re.IGNORECASE)
_DEFINES = re.compile(r"^(?:def\s+)?(\w+)\s*\(.*\)\s*[=:]", re.MULTILINE)
_CARRIES_ON = re.compile(r"\s+(if|else|elif|and|or|computed|return)\b|(surrogate\s+)?\w+'\s*\(")
_UNFINISHED = re.compile(r"([-+*/^=(,:]|\b(if|else))\s*$")


@dataclass
class _Entry:
    line: int
    text: str
    comments: str  # the lines right above it, which may give credit


def read_class_list(text: str, progress: Callable[[float], object]) -> list[Activation]:
    """Every line's fault is reported in one error."""
    entries = _entries(unicodedata.normalize("NFC", text[:TEXT_LIMIT]))
    if not entries:
        raise InputError("Type or paste at least one activation, such as Ada: x * tanh(x)")
    if len(text) > TEXT_LIMIT or len(entries) > 2 * ACTIVATION_LIMIT:
        raise InputError(f"This list is too long: the limit is {ACTIVATION_LIMIT} activations.")
    found: list[Activation] = []
    faults: list[str] = []
    defined: dict[str, list[str]] = {}  # each name's definition, after those that it uses
    for index, entry in enumerate(entries):
        progress(index / len(entries))
        try:
            found += _activations(entry, defined)
        except InputError as error:
            faults.append(f"Line {entry.line}: {error}")
    if not faults:
        return lookup.activations(found)
    with suppress(InputError):  # a whole `.act` file can run over its lines in more ways
        return lookup.activations(read(text))
    raise InputError("\n".join(faults))


def _entries(text: str) -> list[_Entry]:
    entries: list[_Entry] = []
    comments = ""
    for number, line in enumerate(text.lstrip("\ufeff").splitlines(), 1):
        if _HEADINGS.fullmatch(line) and not entries:
            continue
        if not line.strip() or line.lstrip().startswith("#"):
            comments = f"{comments}{line}\n" if line.strip() else ""
            continue
        last = entries[-1].text if entries else ""
        is_indented = line[0].isspace() and (last.startswith("def ") or _UNFINISHED.search(last))
        if entries and (is_indented or _CARRIES_ON.match(line)):
            entries[-1].text += f"\n{line}"
        else:
            entries.append(_Entry(number, line.strip(), comments))
        comments = ""
    return entries


def _activations(entry: _Entry, defined: dict[str, list[str]]) -> list[Activation]:
    pupil, formula = _pupil_and_formula(entry.text)
    own = head[1] if (head := _DEFINES.match(formula)) else None
    used = (name for name in re.findall(r"(\w+)'?\s*\(", formula) if name != own)
    sources = list(dict.fromkeys(each for name in used for each in defined.get(name, ())))
    if own:
        defined[own] = sources = [*sources, entry.comments + formula]
        if own.startswith("_"):
            return []
    else:
        sources.append(f"y = {formula.removeprefix('y =')}" if sources else formula)
    last = lookup.activation(read("\n".join(sources))[-1], name=pupil)
    compiled(last, lists=False)
    return [last]


def _pupil_and_formula(text: str) -> tuple[str | None, str]:
    cells = [cell.strip(' "') for cell in text.split("\t") if cell.strip()]
    if len(cells) > 1 and "\n" not in text and not _DEFINES.match(text):
        if len(cells) > 2:
            raise InputError(f"It has {len(cells)} columns. Paste only the names and the formulas.")
        return cells[0], cells[1]
    named = _PUPIL.match(text)
    return (named[1], named[2]) if named else (None, text)

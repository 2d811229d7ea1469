"""What the Formula box means. Its text is the only state: a slider rewrites a number in it."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass

from scratchgen.formula import lookup
from scratchgen.formula.activation import Activation
from scratchgen.formula.catalogue import catalogue
from scratchgen.formula.lookup import Function, Span
from scratchgen.formula.printer import number_text
from scratchgen.studio.jobs.request import Request
from scratchgen.support.errors import InputError

TEXT_LIMIT = 100_000  # characters

_HEAD = re.compile(r"\s*((\w+)\(.*?\))\s*=(?!=)")
_SLIDER_STEPS = 200


@dataclass(frozen=True)
class Slider:
    name: str
    value: str
    low: str
    high: str
    step: str


def functions(request: Request) -> list[Function]:
    return read(request["formula"], span(request))


def activation(request: Request) -> Activation:
    """The last one, which is the one on the graph."""
    if not isinstance(last := functions(request)[-1], Activation):
        raise InputError(
            f"{last.name} works on a whole list, and this needs a function of one number. "
            "Choose another on the Invent screen."
        )
    return last


def read(text: str, span: Span | None = None) -> list[Function]:
    if not text.strip():
        raise InputError("Type a formula with x in it, such as x * tanh(x), or pick a picture.")
    if len(text) > TEXT_LIMIT:
        raise InputError(f"This is too long: the limit is {TEXT_LIMIT:,} characters.")
    return lookup.functions([_from_catalogue(text) or text], span=span)


def span(request: Request) -> Span | None:
    low, high = request["low"].strip(), request["high"].strip()
    if bool(low) != bool(high):
        raise InputError("“Limit x” needs two numbers: the lowest x and the highest.")
    return (lookup.number(low), lookup.number(high)) if low else None


def sliders(text: str, function: Function) -> list[Slider]:
    if not isinstance(function, Activation):
        return []
    text = _written_out(text, function)
    values = function.parameters.items()
    return [_slider(name, value) for name, value in values if _default(text, function, name)]


def with_parameter(text: str, name: str, value: float) -> str:
    if not isinstance(function := read(text)[-1], Activation):
        return text
    text = _written_out(text, function)
    if not (found := _default(text, function, name)):
        return text
    return text[: found.start(1)] + number_text(value) + text[found.end(1) :]


def _from_catalogue(text: str) -> Function | None:
    """A formula of the catalogue, even with other settings, keeps its credit and its safe forms."""
    head = _HEAD.match(text)
    if not head or not catalogue().find(head[2]):
        return None
    for spec in (head[2], head[1]):
        with suppress(InputError):
            if (found := lookup.function(spec)).formula.split() == text.split():
                return found
    return None


def _written_out(text: str, function: Activation) -> str:
    """A bare name has no number in it to change."""
    return function.formula if function.definition.in_catalogue else text


def _default(text: str, function: Activation, name: str) -> re.Match[str] | None:
    head = rf"(?<!\w){re.escape(function.definition.name)}\s*\([^()]*?"
    return re.search(rf"{head},\s*(?:learn\s+)?{re.escape(name)}\s*=\s*([^,()]+?)\s*[,)]", text)


def _slider(name: str, value: float) -> Slider:
    """From zero to a round number at least twice the value."""
    twice = min(max(2 * abs(value), 1e-100), 1e100) if value else 1
    power = 10.0 ** math.floor(math.log10(twice))
    end = next(lead * power for lead in (1, 2, 5, 10) if lead * power >= twice * (1 - 1e-9))
    low, high = -end * (value <= 0) + 0.0, end * (value >= 0)
    return Slider(name, *(f"{each:.12g}" for each in (value, low, high, end / _SLIDER_STEPS)))

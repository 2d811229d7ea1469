"""The package's messages, for someone who has no terminal."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

# Advice that the page has a control for.
_REWORDED = (
    (r"with --range LOW HIGH", "with “Limit x” on the Invent screen"),
    (r"'scratchgen list' shows them all\.", "Pick one by its picture, or type a formula with x."),
    (r"'scratchgen add'( \(see its --help\))?", "“Add the blocks”"),
    (r"'scratchgen swap'", "“Swap it in”"),
    (r"[cC]hoose one with --column N", "type the number of one under “Column”"),
    (r"\. type the", ". Type the"),
    (r"To (start it|press a key), add --[^.]*\.", "Choose what starts the training."),
    (r"Add one with --answer", "Type one under “It asks questions”"),
    (r"add the options that 'scratchgen run' takes, such as --list", "give it that on this screen"),
    (r"run 'scratchgen diagnose' on the new project[^.]*", "drop the copy here, with its data"),
    (r"Nothing was written\.", "No copy was made."),
    (r"A vector function can go to build, show, check and add\.", ""),
)
_TERMINAL = re.compile(r"(?<![\w)'-])--[a-z]{2,}|(?<=with )-[ao]\b|'scratchgen [a-z]+")
_SENTENCE_END = re.compile(r"(?<=[.?])\s+(?=[A-Z'“-])")
_POINTED = re.compile(r"(?P<words>.*)(?:\n {4}(?P<line>.*)\n {4}(?P<gap> *)\^$)?", re.MULTILINE)
_MARKED = re.compile(r"[\w.]+|.?")


@dataclass(frozen=True)
class Fault:
    words: str
    # The line that it is about, if it points at a place.
    before: str = ""
    marked: str = ""
    after: str = ""


def faults(message: str) -> list[Fault]:
    """An error's lines, with a mark where a terminal would show a caret."""
    found = []
    for match in _POINTED.finditer(message):
        if words := without_flags(match["words"].strip()):
            found.append(_pointing(words, match["line"], len(match["gap"] or "")))
    return found or [Fault("The studio cannot do this.")]


def notes(texts: Iterable[str]) -> list[str]:
    # Changing a formula of the catalogue is what the page is for.
    kept = (text for text in texts if "takes the place of the catalogue's" not in text)
    return list(dict.fromkeys(filter(None, map(without_flags, kept))))


def without_flags(message: str) -> str:
    """Advice that only a terminal can follow is left out. The cause, which comes first, stays."""
    for pattern, words in _REWORDED:
        message = re.sub(pattern, words, message)
    if message.startswith("--"):
        return ""
    cause, *advice = _SENTENCE_END.split(message.strip())
    cause = re.sub(r"[:,;][^:,;]*\s--[a-z]{2,}.*", ".", cause)
    return " ".join([cause, *(each for each in advice if not _TERMINAL.search(each))])


def _pointing(words: str, line: str | None, column: int) -> Fault:
    if line is None:
        return Fault(words)
    place = 0
    while column > 0 and place < len(line):
        column -= 1 + (unicodedata.east_asian_width(line[place]) in "WF")
        place += 1
    marked = _MARKED.findall(line[place:])[0]
    return Fault(words, line[:place], marked or " ", line[place + len(marked) :])

"""The errors that users see. Each carries its exit status."""

import difflib
from collections.abc import Iterable, Sequence
from pathlib import Path


class ScratchgenError(Exception):
    """A failure whose message is fit to show as it is."""

    exit_status = 1


class InputError(ScratchgenError):
    """A formula, file or option that cannot be used."""

    exit_status = 2

    def at(self, place: str) -> str:
        """The message behind a place such as `my.act, line 3: `, unless it names that file."""
        return (
            str(self) if str(self).startswith(place.rpartition(", line")[0]) else f"{place}{self}"
        )


class CheckError(ScratchgenError):
    """Blocks that do not compute what they should."""


class RunError(ScratchgenError):
    """A run that could not finish."""


def did_you_mean(name: str, known: Iterable[str], most: int = 1) -> str:
    """A sentence to append to a message, with a leading space; empty if nothing is near."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    near = difflib.get_close_matches(name.lower()[:100], by_lower_case, n=most)
    choices = " or ".join(f"'{by_lower_case[match]}'" for match in near)
    return f" Did you mean {choices}?" if near else ""


def some_of(names: Sequence[str]) -> str:
    return ", ".join(f"'{name}'" for name in names[:8]) + " and more" * (len(names) > 8)


def unknown(
    noun: str, name: str, known: Iterable[str], owner: str = "The project", verb: str = "named"
) -> InputError:
    known = list(dict.fromkeys(known))
    hint = did_you_mean(name, known, most=3) or (f" It has {some_of(known)}." if known else "")
    return InputError(f"{owner} has no {noun} {verb} '{name}'.{hint}")


def unreadable(path: Path, error: OSError) -> InputError:
    """Windows hides the ends of names, so people leave them out, or get one more than they see."""
    if not isinstance(error, FileNotFoundError):
        return InputError(f"Cannot read {path}: {error.strerror or error}.")
    beside = sorted(each.name for each in path.parent.glob("*"))
    longer = next((name for name in beside if name.startswith(f"{path.name}.")), path.name)
    hint = did_you_mean(longer, beside)
    return InputError(f"Cannot read {path}: it is not in {path.parent.resolve()}.{hint}")

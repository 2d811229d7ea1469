"""What a job is given, and what it gives back."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeAlias

from markupsafe import Markup

from scratchgen.support.errors import InputError

Parts: TypeAlias = dict[str, Markup]  # the new HTML of the elements with these `data-part` names

FILE_LIMIT = 200 * 10**6  # bytes; the file, unpacked and copied, must fit in a tab's memory


class Upload(Protocol):
    name: str
    size: int

    def read(self) -> bytes: ...


@dataclass(frozen=True)
class Answer:
    parts: Parts = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)  # for the page's scripts
    download: Path | None = None


@dataclass(frozen=True)
class Request:
    """A job runs in an empty folder of its own."""

    fields: Mapping[str, str]  # the page's controls, by name
    uploads: Mapping[str, Upload] = field(default_factory=dict)
    # Tells the visitor what is being done, the share that is done if known, and anything to show.
    report: Callable[[str, float | None, Parts], object] = lambda doing, share, parts: None
    notes: list[str] = field(default_factory=list)

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    def progress(self, doing: str, share: float | None = None, parts: Parts | None = None) -> None:
        self.report(doing, share, parts or {})

    def note(self, text: str) -> None:
        self.notes.append(text)

    def whole_number(self, name: str, what: str) -> int | None:
        """None if the control is blank."""
        if (typed := self[name].strip()) and not re.fullmatch("[1-9][0-9]{0,8}", typed):
            raise InputError(f"{what} must be a whole number, such as 2.")
        return int(typed) if typed else None

    def file(self, name: str) -> Path:
        """An upload, saved under its own name so that messages call it what the visitor does."""
        upload = self.uploads[name]
        if upload.size > FILE_LIMIT:
            raise InputError(
                f"{upload.name} is too large: the limit here is {FILE_LIMIT // 10**6} MB."
            )
        path = Path(file_name(upload.name))
        path.write_bytes(upload.read())
        return path


def file_name(wanted: str) -> str:
    """One that any system allows."""
    return re.sub(r'[\0-\37/\\:*?"<>|\ud800-\udfff]', "_", wanted).strip(". ")[-120:] or "file"

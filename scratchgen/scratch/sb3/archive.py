"""`.sb3` and `.sprite3` files: a zip of one JSON document and its assets."""

import io
import json
import os
import re
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from scratchgen.scratch.sb3.structure_check import find_fault
from scratchgen.support.errors import InputError, unreadable
from scratchgen.support.python_limits import collector_paused

Json: TypeAlias = dict[str, Any]

WEBSITE_LIMIT = 5 * 1024 * 1024  # bytes of project.json that the Scratch website will save
DOCUMENT_LIMIT = 100 * 10**6  # bytes of project.json that we read
INFLATED_LIMIT = 500 * 10**6  # bytes of the whole file, unpacked
MEMBER_LIMIT = 50_000

_BRACKET_LIMIT = 10**7  # each becomes an object in memory, some thirty times its size in the file
_DOCUMENTS = ("project.json", "sprite.json")
_ESCAPE = re.compile(rb"(\\\\)|\\b|\\u0008")  # an escaped backslash, or a backspace
_ZIP_FAULTS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)
_SAVE = "In Scratch, choose File, then Save to your computer."
_CONVERT = "Open it in Scratch 3, then choose File and Save to your computer."
_OTHER_FILES = (
    ((b"PK",), "is damaged or cut off. Download or save it again."),
    ((b"ScratchV",), f"is a Scratch 1 file. {_CONVERT}"),
    (
        (b"\x89PNG", b"\xff\xd8", b"GIF8", b"<svg"),
        f"is a picture, not a Scratch 3 project. {_SAVE}",
    ),
    ((b"{",), f"is bare JSON, not a packed Scratch 3 project. {_SAVE}"),
)


@dataclass
class Archive:
    """A project or a sprite file, held as it was stored so that edits lose nothing."""

    document: Json
    assets: dict[str, bytes] = field(default_factory=dict)

    @property
    def is_sprite(self) -> bool:
        return "targets" not in self.document

    @property
    def targets(self) -> list[Json]:
        return [self.document] if self.is_sprite else self.document["targets"]

    @property
    def stage(self) -> Json | None:
        """A sprite file has none."""
        return next((target for target in self.targets if target.get("isStage")), None)

    def with_targets(self, targets: list[Json]) -> "Archive":
        """A copy that has these in place of its own, and shares the rest."""
        document = targets[0] if self.is_sprite else self.document | {"targets": targets}
        return Archive(document, dict(self.assets))

    def document_bytes(self) -> bytes:
        try:
            text = json.dumps(
                self.document, separators=(",", ":"), ensure_ascii=False, allow_nan=False
            )
        except ValueError as error:  # as from reading 1e999
            raise InputError(f"The project holds a number too large to save. {_CONVERT}") from error
        # Half of an emoji has no UTF-8; its backslash form is also its JSON escape.
        return text.encode("utf-8", "backslashreplace")

    def to_bytes(self, document: bytes | None = None) -> bytes:
        """The file. Dates and attributes are fixed, so equal archives give equal bytes.

        A caller that has `document_bytes` already can pass them in.
        """
        name = "sprite.json" if self.is_sprite else "project.json"
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as packed:
            for member, content in {name: document or self.document_bytes(), **self.assets}.items():
                entry = zipfile.ZipInfo(member)
                entry.create_system = 0
                packed.writestr(entry, content, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()


Project: TypeAlias = Archive | str | os.PathLike[str]


def as_archive(project: Project) -> Archive:
    """What a caller gave: an archive already, or the name of a file to read."""
    return project if isinstance(project, Archive) else read_archive(Path(project))


def read_archive(source: Path | bytes) -> Archive:
    """Open a project or sprite file, from its path or its content."""
    name = "The file" if isinstance(source, bytes) else str(source)
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
            return _unpack(file)
    except OSError as error:
        raise unreadable(Path(name), error) from error
    except _Unusable as reason:
        raise InputError(f"{name} {reason}") from reason


class _Unusable(Exception):
    """Says why, as the rest of a sentence that starts with the file's name."""


def _unpack(file: BinaryIO) -> Archive:
    start = file.read(16)
    try:
        with zipfile.ZipFile(file) as packed:
            main, entries = _entries(packed)
            members = {}
            for name, entry in entries.items():
                with packed.open(entry) as member:
                    members[name] = member.read(entry.file_size + 1)  # the size may be a lie
    except _ZIP_FAULTS as error:
        reason = next((why for mark, why in _OTHER_FILES if start.startswith(mark)), None)
        fallback = f"is not a Scratch 3 project. {_SAVE}" if start else f"is empty. {_SAVE}"
        raise _Unusable(reason or fallback) from error
    return Archive(_parse(members.pop(main), main), members)


def _entries(packed: zipfile.ZipFile) -> tuple[str, dict[str, zipfile.ZipInfo]]:
    """The document's name, and the members by their names within its folder."""
    entries = [entry for entry in packed.infolist() if not entry.is_dir()]
    documents = [each.filename for each in entries if each.filename.split("/")[-1] in _DOCUMENTS]
    if not documents:
        raise _Unusable(f"is a zip file with no Scratch project in it. {_SAVE}")
    if len(entries) > MEMBER_LIMIT or sum(each.file_size for each in entries) > INFLATED_LIMIT:
        raise _Unusable(
            f"is too large: the limit is {INFLATED_LIMIT // 10**6} MB, "
            f"in {MEMBER_LIMIT:,} files, when unpacked."
        )
    # Scratch reads no other method, and Python would inflate one without bound.
    if any(
        each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in entries
    ):
        raise _Unusable(f"is compressed in a way that Scratch cannot read. {_SAVE}")
    folder, slash, main = min(documents, key=lambda path: (path.count("/"), path)).rpartition("/")
    named = {entry.filename.removeprefix(folder + slash): entry for entry in entries}
    if named[main].file_size > DOCUMENT_LIMIT:
        raise _Unusable(f"is too large: the limit for its {main} is {DOCUMENT_LIMIT // 10**6} MB.")
    return main, named


def _parse(content: bytes, name: str) -> Json:
    if content.count(b"[") + content.count(b"{") > _BRACKET_LIMIT:
        raise _Unusable(f"is too large: its {name} has over {_BRACKET_LIMIT:,} parts.")
    if b"\\b" in content or b"\\u0008" in content:  # Scratch drops backspaces as it loads
        content = _ESCAPE.sub(rb"\1", content)
    try:
        # `int` refuses a bare NaN or Infinity, as Scratch does.
        with collector_paused():
            document = json.loads(content, strict=False, parse_constant=int)
    except (ValueError, RecursionError) as error:
        raise _Unusable(f"is damaged: its {name} cannot be read. {_SAVE}") from error
    if not isinstance(document, dict):
        raise _Unusable(f"is not a Scratch 3 project. {_SAVE}")
    if "objName" in document:
        raise _Unusable(f"is a Scratch 2 file. {_CONVERT}")
    if fault := find_fault(document, is_sprite=name == "sprite.json"):
        raise _Unusable(f"is damaged: {fault}. {_SAVE}")
    return document

"""`.sb3` and `.sprite3` files: a zip of one JSON document and its assets."""

import io
import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from scratchgen.errors import InputError

Json: TypeAlias = dict[str, Any]

WEBSITE_LIMIT = 5 * 1024 * 1024  # bytes of project.json that the Scratch website will save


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

    def document_bytes(self) -> bytes:
        text = json.dumps(self.document, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
        # Half of an emoji has no UTF-8; its backslash form is also its JSON escape.
        return text.encode("utf-8", "backslashreplace")

    def to_bytes(self) -> bytes:
        """The file. Dates and attributes are fixed, so equal archives give equal bytes."""
        name = "sprite.json" if self.is_sprite else "project.json"
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as packed:
            for member, content in {name: self.document_bytes(), **self.assets}.items():
                entry = zipfile.ZipInfo(member)
                entry.create_system = 0
                packed.writestr(entry, content, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()


def read_archive(source: Path | bytes) -> Archive:
    """Open a project or sprite file, from its path or its content."""
    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as packed:
            members = {name: packed.read(name) for name in packed.namelist()}
        document = members.pop("sprite.json" if "sprite.json" in members else "project.json")
        return Archive(json.loads(document), members)
    except (OSError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"This is not a Scratch 3 project: {error}") from error

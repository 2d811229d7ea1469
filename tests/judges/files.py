"""Files as the judges take them: by path or content, and unread, since they may be broken."""

import hashlib
import io
import zipfile
from pathlib import Path
from typing import TypeAlias

from scratchgen.scratch.archive import Archive

Source: TypeAlias = bytes | Path


def content(source: Source) -> bytes:
    return source if isinstance(source, bytes) else source.read_bytes()


def is_sprite(source: Source) -> bool:
    buffer = io.BytesIO(content(source))
    names = zipfile.ZipFile(buffer).namelist() if zipfile.is_zipfile(buffer) else []
    return any(name.endswith("sprite.json") for name in names)


def empty_project() -> bytes:
    """A bare Stage, to upload a sprite to."""
    picture = b'<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2"/>'
    asset = hashlib.md5(picture).hexdigest()
    backdrop = {"name": "blank", "dataFormat": "svg", "assetId": asset, "md5ext": f"{asset}.svg"}
    stage = {"isStage": True, "name": "Stage", "variables": {}, "blocks": {}, "sounds": []}
    document = {"targets": [stage | {"costumes": [backdrop]}], "meta": {"semver": "3.0.0"}}
    return Archive(document, {f"{asset}.svg": picture}).to_bytes()

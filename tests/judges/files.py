"""Files as the judges take them: by path or content, and unread, since they may be broken."""

import io
import zipfile
from pathlib import Path
from typing import TypeAlias

Source: TypeAlias = bytes | Path


def content(source: Source) -> bytes:
    return source if isinstance(source, bytes) else source.read_bytes()


def is_sprite(source: Source) -> bool:
    buffer = io.BytesIO(content(source))
    names = zipfile.ZipFile(buffer).namelist() if zipfile.is_zipfile(buffer) else []
    return any(name.endswith("sprite.json") for name in names)

"""The fingerprint by which a command knows its own untouched result.

It sits where each format keeps comments, and fits only one recipe and one content.
"""

import hashlib
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Sequence

SCRATCH_SUFFIXES = (".sb3", ".sprite3")

_SEAL = re.compile(rb"scratchgen [0-9a-f]{64}")


def _png_text(seal: bytes) -> bytes:
    text = b"Comment\0" + seal
    return len(text).to_bytes(4) + b"tEXt" + text + zlib.crc32(b"tEXt" + text).to_bytes(4)


# For each format: what the seal stands before (nothing: at the end), and how it is wrapped.
_PLACES: dict[str, tuple[bytes, Callable[[bytes], bytes]]] = {
    **dict.fromkeys((".html", ".htm", ".svg"), (b"", lambda seal: b"<!-- %b -->\n" % seal)),
    ".act": (b"", lambda seal: b"\n# %b\n" % seal),
    ".json": (b"}", lambda seal: b', "fingerprint": "%b"' % seal),  # of an object with members
    ".pdf": (b"startxref", lambda seal: b"%% %b\n" % seal),
    ".png": (b"\0\0\0\0IEND", _png_text),
}


def sealed(content: bytes, suffix: str, recipe: Sequence[str]) -> bytes:
    if suffix in SCRATCH_SUFFIXES:
        buffer = io.BytesIO(content)
        with zipfile.ZipFile(buffer, "a") as packed:
            packed.comment = _zip_seal(packed, recipe)
        return buffer.getvalue()
    follower, wrapped = _PLACES[suffix]
    place = content.rfind(follower)
    if place < 0:
        return content
    seal = _seal(recipe, hashlib.sha256(content).hexdigest())
    return content[:place] + wrapped(seal) + content[place:]


def is_sealed(content: bytes, suffix: str, recipe: Sequence[str]) -> bool:
    if suffix in SCRATCH_SUFFIXES:
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as packed:
                return packed.comment == _zip_seal(packed, recipe)
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            return False
    if not (seals := _SEAL.findall(content)):
        return False
    _, wrapped = _PLACES[suffix]
    before, found, after = content.rpartition(wrapped(seals[-1]))
    return bool(found) and sealed(before + after, suffix, recipe) == content


def _zip_seal(packed: zipfile.ZipFile, recipe: Sequence[str]) -> bytes:
    return _seal(recipe, [(each.filename, each.file_size, each.CRC) for each in packed.infolist()])


def _seal(recipe: Sequence[str], content: object) -> bytes:
    digest = hashlib.sha256(ascii((list(recipe), content)).encode()).hexdigest()
    return f"scratchgen {digest}".encode()

"""Users' files: reading their text, and writing ours without losing theirs."""

import hashlib
import io
import os
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from scratchgen.support.errors import InputError, unreadable

FileName: TypeAlias = str | os.PathLike[str]

SCRATCH_SUFFIXES = (".sb3", ".sprite3")

_LARGEST_OWN_FILE = 20_000_000  # bytes; a larger file cannot be one that we generated


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def read_text(path: Path, limit: int) -> str:
    """A UTF-8 file of at most `limit` bytes, less any byte-order mark, with plain line ends."""
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path} is too large: the limit is {limit:,} bytes.")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    except OSError as error:
        raise unreadable(path, error) from error
    if text.startswith("{\\rtf"):
        raise InputError(f"{path} is rich text. Save it again as plain text.")
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.")
    return text


class OutputFile:
    """A file to be written whole or not at all. Make it before the work, to fail early.

    An existing Scratch file is replaced only with `force`, or where it is the untouched result
    of the same `recipe`: the words of the command that generates it.
    """

    def __init__(
        self,
        path: FileName,
        suffixes: Sequence[str],
        *,
        force: bool = False,
        recipe: Sequence[str] | None = None,
    ) -> None:
        self.path = Path(path)
        self.suffix = self.path.suffix.lower()
        self._force = force
        self._recipe = recipe
        if self.suffix not in suffixes:
            raise InputError(f"The name of {self.path} must end in {' or '.join(suffixes)}.")
        self._refuse_to_lose_work()
        with self._draft():
            pass

    def write(self, content: bytes) -> None:
        self._refuse_to_lose_work()  # a long run leaves time for someone to save there
        if self._recipe is not None:
            buffer = io.BytesIO(content)
            with zipfile.ZipFile(buffer, "a") as packed:
                packed.comment = self._seal(packed)
            content = buffer.getvalue()
        with self._draft() as draft:
            draft.write_bytes(content)
            draft.replace(self.path.resolve())

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        with _writing(self.path):
            draft = self.path.resolve().with_name(f".scratchgen-{os.getpid()}.tmp")
            draft.touch()
            try:
                yield draft
            finally:
                draft.unlink(missing_ok=True)

    def _refuse_to_lose_work(self) -> None:
        with _writing(self.path):
            if self.path.is_dir():
                raise InputError(f"Cannot write {self.path}: it is a folder.")
            if not self.path.parent.is_dir():
                raise InputError(
                    f"Cannot write {self.path}: there is no folder {self.path.parent}."
                )
            guarded = self.suffix in SCRATCH_SUFFIXES and not self._force
            if guarded and self.path.exists() and not self._is_untouched():
                raise InputError(
                    f"{self.path} already exists and may hold your work. "
                    "Choose another name, or add --force to replace it."
                )

    def _is_untouched(self) -> bool:
        if self._recipe is None or self.path.stat().st_size > _LARGEST_OWN_FILE:
            return False
        try:
            with zipfile.ZipFile(self.path) as packed:
                return packed.comment == self._seal(packed)
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            return False

    def _seal(self, packed: zipfile.ZipFile) -> bytes:
        """A zip comment that fits only this recipe and these contents."""
        members = [(entry.filename, entry.file_size, entry.CRC) for entry in packed.infolist()]
        digest = hashlib.sha256(ascii((list(self._recipe or ()), members)).encode()).hexdigest()
        return f"scratchgen {digest}".encode()

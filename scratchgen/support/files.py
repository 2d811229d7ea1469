"""Users' files: reading their text, and writing ours without losing theirs."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from scratchgen.support.errors import InputError, unreadable
from scratchgen.support.output_fingerprints import SCRATCH_SUFFIXES as SCRATCH_SUFFIXES
from scratchgen.support.output_fingerprints import is_sealed, sealed

FileName: TypeAlias = str | os.PathLike[str]

_DRAFT = ".scratchgen-{}.tmp"
_LARGEST_OWN_FILE = 100_000_000  # bytes; a larger file cannot be one that we generated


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
        raise InputError(f"{path} {_why_not_text(path)}")
    return text


def _why_not_text(path: Path) -> str:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        return "is a workbook, not text. Save it from your spreadsheet as CSV UTF-8."
    with path.open("rb") as file:
        start = file.read(4096)
    is_utf_16 = start.startswith((b"\xff\xfe", b"\xfe\xff"))
    if not is_utf_16 and re.search(rb"[\1-\10\16-\31]|\0{4}", start):
        return "is not text. Export what it holds as plain text, and use that file."
    return "is not UTF-8 text. Save it again with the encoding UTF-8."


class OutputFile:
    """A file to be written whole or not at all. Make it before the work, to fail early.

    An existing file is replaced only with `force`, or where it is the untouched result of the
    same `recipe`: the command's name, and those of its arguments that make it another document.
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
        with _writing(self.path), _draft_beside(self._destination()):
            pass

    def write(self, content: bytes) -> None:
        if self._recipe is not None:
            content = sealed(content, self.suffix, self._recipe)
        with _writing(self.path):
            destination = self._destination()  # a long run leaves time for someone to save there
            while not _put(content, destination):
                continue
        for abandoned in destination.parent.glob(_DRAFT.format("*")):
            with suppress(OSError):
                abandoned.unlink()

    def _destination(self) -> Path:
        """Where the content goes, if no work is lost by that."""
        if not self.path.parent.is_dir():
            raise InputError(f"Cannot write {self.path}: there is no folder {self.path.parent}.")
        with suppress(FileNotFoundError):
            if objection := self._objection(self.path.stat()):
                raise InputError(objection)
        linked = Path(os.path.realpath(self.path))
        # Even by force, a picture takes the place of a link to a project, not of the project.
        return linked if linked.suffix.lower() == self.suffix else self.path

    def _objection(self, found: os.stat_result) -> str | None:
        if not stat.S_ISREG(found.st_mode):
            kind = "a folder" if stat.S_ISDIR(found.st_mode) else "not an ordinary file"
            return f"Cannot write {self.path}: it is {kind}."
        if self._force:
            return None
        advice = "Choose another name, or add --force to replace it."
        if not (found.st_mode & stat.S_IWUSR and os.access(self.path, os.W_OK)):
            return f"{self.path} already exists and is write-protected. {advice}"
        if (
            self._recipe is None
            or found.st_size > _LARGEST_OWN_FILE
            or not is_sealed(self.path.read_bytes(), self.suffix, self._recipe)
        ):
            return f"{self.path} already exists and may hold your work. {advice}"
        return None


@contextmanager
def _draft_beside(destination: Path) -> Iterator[Path]:
    draft = destination.with_name(_DRAFT.format(os.urandom(6).hex()))
    draft.touch(exist_ok=False)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _put(content: bytes, destination: Path) -> bool:
    """False if another command took the draft for one that a killed command had left."""
    with _draft_beside(destination) as draft:
        try:
            with draft.open("r+b") as file:
                if destination.exists():
                    with suppress(PermissionError):  # a memory stick has no modes
                        draft.chmod(stat.S_IMODE(destination.stat().st_mode))
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(destination)
        except FileNotFoundError:
            if draft.exists():
                raise
            return False
    return True

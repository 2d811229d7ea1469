"""Reading someone's project and writing its edited copy."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from scratchgen.scratch.sb3.archive import Archive, Project, as_archive
from scratchgen.support.files import FileName, OutputFile
from scratchgen.support.python_limits import RecursionRoom, collector_paused

_DEPTH = 20_000  # frames, for blocks nested and calls chained as deep as the reader allows


@dataclass(frozen=True, kw_only=True)
class Edited:
    archive: Archive
    path: Path | None = None  # once it is written
    document_size: int = 0  # bytes of project.json, once it is written


_Edited = TypeVar("_Edited", bound=Edited)
_Result = TypeVar("_Result")


def studying(project: Project, study: Callable[[Archive], _Result]) -> _Result:
    """The result of `study`, run with the room that large projects need."""
    with collector_paused(), RecursionRoom(_DEPTH):
        return study(as_archive(project))


def written(
    project: Project, out: FileName, edit: Callable[[Archive], _Edited], *, force: bool
) -> _Edited:
    """Edit a project and write the result. OUT is checked before the work starts."""

    def work(archive: Archive) -> _Edited:
        output = OutputFile(out, [".sprite3" if archive.is_sprite else ".sb3"], force=force)
        edited = edit(archive)
        document = edited.archive.document_bytes()
        output.write(edited.archive.to_bytes(document))
        return replace(edited, path=output.path, document_size=len(document))

    return studying(project, work)

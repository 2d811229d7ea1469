"""The worker's one way in: runs a job, and turns whatever happens into a message for the page."""

import gc
import importlib
import json
import logging
import tempfile
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from typing import Any

from scratchgen.studio.jobs.browser_messages import Fault, faults, notes
from scratchgen.studio.jobs.request import Answer, Parts, Request, Upload
from scratchgen.studio.jobs.views import part
from scratchgen.support.errors import InputError, ScratchgenError

_NO_MEMORY = "This is too large for the memory that the browser allows."
_OUR_FAULT = "The studio could not do this. The fault is its own, and nothing of yours is lost."


def answer(
    job: str, fields: Mapping[str, str], uploads: Mapping[str, Upload], send: Callable[[str], Any]
) -> tuple[str, bytes | None]:
    """The reply as JSON, and any file to download. `send` gets the progress, as JSON too."""

    def report(doing: str, share: float | None, parts: Parts) -> None:
        send(json.dumps({"doing": doing, "share": share, "parts": parts}))

    screen, _, name = job.partition(".")
    request = Request(fields, uploads, report)
    try:
        with tempfile.TemporaryDirectory() as folder, chdir(folder), _logged_to(request):
            module = importlib.import_module(f"{__package__}.{screen}")
            done: Answer = getattr(module, name)(request)
            content = done.download.read_bytes() if done.download else None
    except ScratchgenError as error:
        found = faults(str(error))
    except MemoryError:
        found = [Fault(_NO_MEMORY)]
    except Exception as error:  # the page must go on working
        traceback.print_exc()
        found = [Fault(f"{_OUR_FAULT} ({type(error).__name__})")]
    else:
        reply = {
            "parts": done.parts,
            "values": done.values,
            "notes": part("notes", notes(request.notes)),
            "download": done.download and done.download.name,
        }
        return json.dumps(reply), content
    return json.dumps({"problem": part("problem", found)}), None


def answer_worker(job: str, fields: Any, uploads: Any, send: Callable[[str], Any]) -> Any:
    """The same, to and from JavaScript's objects."""
    from pyodide.ffi import to_js

    gc.set_threshold(100_000)  # jobs make many small objects and keep nearly all
    files = {each.field: _BrowserFile(each.name, each.size, each) for each in uploads}
    return to_js(answer(job, json.loads(fields), files, send))


@dataclass
class _BrowserFile:
    name: str
    size: int
    source: Any

    def read(self) -> bytes:
        for content in self.source.read():
            return bytes(content.to_bytes())
        raise InputError(f"{self.name} cannot be read, or has changed. Choose it again.")


@contextmanager
def _logged_to(request: Request) -> Iterator[None]:
    def keep(record: logging.LogRecord) -> bool:
        request.note(record.getMessage().removeprefix("Note: "))
        return False

    log = logging.getLogger("scratchgen")
    log.addFilter(keep)
    try:
        yield
    finally:
        log.removeFilter(keep)

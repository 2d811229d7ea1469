"""The My project screen."""

from pathlib import Path

from markupsafe import Markup

from scratchgen.diagnosis.diagnose import diagnose
from scratchgen.diagnosis.report import spot_svg
from scratchgen.edit.add import add
from scratchgen.edit.inspection import inspect
from scratchgen.edit.saving import Edited, studying
from scratchgen.edit.swap import swap
from scratchgen.program import Program
from scratchgen.runtime import Console
from scratchgen.scratch.sb3.archive import WEBSITE_LIMIT, Archive, read_archive
from scratchgen.studio.jobs import formula_box
from scratchgen.studio.jobs.browser_messages import faults
from scratchgen.studio.jobs.project_setup import Setup, run_options, setup
from scratchgen.studio.jobs.request import Answer, Request, file_name
from scratchgen.studio.jobs.views import part
from scratchgen.support.errors import RunError


def look(request: Request) -> Answer:
    """Its activations and its diagnosis. `new files` asks for the controls to be drawn afresh."""
    request.progress("Opening your project")
    _, archive, found = _opened(request)
    controls = {
        "project-setup": part("project.setup", found, request["start"]),
        "project-sprites": part("project.sprites", found.sprites),
    }
    request.progress("Looking for its activations", 0.2, controls if request["new files"] else {})
    options = run_options(found, request)
    activations = {"project-activations": part("project.activations", inspect(archive, options))}
    request.progress("Watching it learn", 0.6, activations)
    try:
        diagnosis = diagnose(archive, options, console=Console(lambda _: None, note=request.note))
    except RunError as error:
        return Answer({"project-diagnosis": part("project.not_run", faults(str(error)))})
    return Answer({"project-diagnosis": part("project.diagnosis", diagnosis, spot_svg)})


def swap_in(request: Request) -> Answer:
    activation = formula_box.activation(request)
    request.progress("Swapping, and testing the new blocks")
    path, archive, found = _opened(request)
    out, options = _copy(path, archive, activation.name), run_options(found, request)
    done = swap(archive, activation, out, span=activation.span, options=options)
    return _saved(request, done, part("project.swapped", done))


def add_blocks(request: Request) -> Answer:
    functions = formula_box.functions(request)
    request.progress("Adding, and testing the new blocks")
    path = request.file("project")
    archive = read_archive(path)
    out = _copy(path, archive, functions[-1].name)
    done = add(archive, functions, out, sprite=request["sprite"] or None)
    return _saved(request, done, part("project.added", done))


def _opened(request: Request) -> tuple[Path, Archive, Setup]:
    path = request.file("project")
    archive = read_archive(path)
    return path, archive, studying(archive, lambda it: setup(Program(it), request))


def _copy(path: Path, archive: Archive, name: str) -> Path:
    return Path(file_name(f"{path.stem} with {name}.{'sprite3' if archive.is_sprite else 'sb3'}"))


def _saved(request: Request, done: Edited, changes: Markup) -> Answer:
    assert done.path
    if done.document_size > WEBSITE_LIMIT:
        request.note(
            "It is larger than the Scratch website will save. It still opens and runs, and you "
            "can save it to your computer."
        )
    return Answer({"copy-done": part("saved", done.path.name) + changes}, download=done.path)

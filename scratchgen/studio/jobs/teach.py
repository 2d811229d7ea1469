"""The Teach screen."""

from pathlib import Path
from typing import Any

from scratchgen.classroom.handout.make_handout import handout_html
from scratchgen.classroom.handout.network_lesson import network_lesson
from scratchgen.scratch.sb3.validate import validate
from scratchgen.studio.jobs.class_formulas import read_class_list
from scratchgen.studio.jobs.request import Answer, Request
from scratchgen.studio.jobs.views import part

_COPIES = {"handouts": 0.5, "answers": 0.8}  # and the share of the work that is done before each


def preview(request: Request) -> Answer:
    """Both copies, so that the teacher can turn from one to the other at once."""

    def reading(share: float) -> None:
        request.progress("Checking each activation", share * _COPIES["handouts"])

    seed = request.whole_number("set", "The exercise set") or 1
    lesson: Any = request["lesson"] or None
    chosen = read_class_list(request["class"], reading)
    pages = {}
    for copy, share in _COPIES.items():
        request.progress(f"Writing the {copy}", share)
        pages[copy] = handout_html(
            chosen,
            lesson=lesson,
            answers=copy == "answers",
            large_print=request["print"] == "large",
            seed=seed,
            title=request["title"] or None,
        )
    summary = part("teach.summary", chosen, has_project=lesson == "network")
    return Answer({"teach-summary": summary}, pages)


def project(request: Request) -> Answer:
    """The one that the class opens in the network lesson."""
    request.progress("Building the network")
    chosen = read_class_list(request["class"], lambda share: None)
    archive = network_lesson(chosen, 1, trained=False, progress=iter).project.archive
    validate(archive)
    path = Path("learn.sb3")
    path.write_bytes(archive.to_bytes())
    return Answer({"teach-done": part("saved", path.name)}, download=path)

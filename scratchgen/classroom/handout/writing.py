"""From activations to a handout."""

import re
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from scratchgen.classroom.handout.lesson import lesson
from scratchgen.classroom.handout.page import page
from scratchgen.classroom.handout.pdf import print_to_pdf, require_browser
from scratchgen.compiler.driver import Progress, compile_all, compiled
from scratchgen.formula import lookup
from scratchgen.formula.lookup import Span, Specs
from scratchgen.support.errors import InputError
from scratchgen.support.files import FileName, OutputFile

Paper: TypeAlias = Literal["a4", "letter"]

ACTIVATION_LIMIT = 100  # in one handout
TITLE_LIMIT = 200  # characters


def handout(
    specs: Specs,
    out: FileName,
    *,
    answers: bool = False,
    seed: int = 1,
    title: str | None = None,
    paper: Paper | None = None,
    name: str | None = None,
    span: Span | None = None,
    force: bool = False,
    progress: Progress = iter,
) -> Path:
    """Write a lesson for each activation, as HTML or PDF. See `handout_html`.

    A PDF is on A4 unless `paper` says otherwise, and needs Chrome, Edge or Chromium.
    """
    recipe = ["handout", "answers" if answers else "exercises"]
    output = OutputFile(out, (".html", ".pdf"), force=force, recipe=recipe)
    browser = require_browser() if output.suffix == ".pdf" else None
    html = handout_html(
        lookup.activations(specs, name=name, span=span, next_step=compiled),
        answers=answers,
        seed=seed,
        title=title,
        paper=paper or ("a4" if browser else None),
        progress=progress,
    )
    output.write(print_to_pdf(html, browser) if browser else html.encode())
    return output.path


def handout_html(
    specs: Specs,
    *,
    answers: bool = False,
    seed: int = 1,
    title: str | None = None,
    paper: Paper | None = None,
    progress: Progress = iter,
) -> str:
    """The pupil's copy or, with `answers`, the teacher's. The same seed gives the same exercises.

    With no `paper`, the page fits whichever of A4 and Letter it is printed on.
    """
    if paper not in (None, *get_args(Paper)):
        raise InputError(f"The paper must be a4 or letter, not '{paper}'.")
    title = title and " ".join(title.split())
    if title and (len(title) > TITLE_LIMIT or re.search("[\ud800-\udfff]", title)):
        raise InputError(f"A title must be readable text of {TITLE_LIMIT} characters at most.")
    chosen = lookup.activations(specs, next_step=compiled)
    if not 0 < len(chosen) <= ACTIVATION_LIMIT:
        raise InputError(f"A handout holds 1 to {ACTIVATION_LIMIT} activations, not {len(chosen)}.")
    lessons = [lesson(blocks, seed) for blocks in compile_all(progress(chosen), lists=False)]
    return page(lessons, title=title, answers=answers, seed=seed, paper=paper)

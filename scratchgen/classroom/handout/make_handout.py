"""From activations to a handout."""

import re
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from scratchgen.classroom.curves import graph
from scratchgen.classroom.handout.comparison_sheet import comparison_sheet
from scratchgen.classroom.handout.lesson import lesson as lesson_on
from scratchgen.classroom.handout.page import Edition, page
from scratchgen.classroom.handout.pdf import print_to_pdf, require_browser
from scratchgen.classroom.handout.subject import Subject
from scratchgen.classroom.range_option import range_where_needed
from scratchgen.compiler.driver import Progress, compile_all, compiled
from scratchgen.formula import lookup
from scratchgen.formula.lookup import Span, Specs
from scratchgen.support.errors import InputError
from scratchgen.support.files import FileName, OutputFile

Paper: TypeAlias = Literal["a4", "letter"]
LessonKind: TypeAlias = Literal["blocks", "compare", "network"]

ACTIVATION_LIMIT = 100  # in one handout
TITLE_LIMIT = 200  # characters


def handout(
    specs: Specs,
    out: FileName,
    *,
    lesson: LessonKind | None = None,
    answers: bool = False,
    large_print: bool = False,
    seed: int = 1,
    title: str | None = None,
    paper: Paper | None = None,
    name: str | None = None,
    span: Span | None = None,
    force: bool = False,
    progress: Progress = iter,
) -> Path:
    """Write a handout, as HTML or PDF. See `handout_html`.

    A PDF is on A4 unless `paper` says otherwise, and needs Chrome, Edge or Chromium.
    """
    recipe = ["handout", "answers" if answers else "exercises"]
    output = OutputFile(out, (".html", ".pdf"), force=force, recipe=recipe)
    browser = require_browser() if output.suffix == ".pdf" else None
    if lesson != "network":
        chosen = lookup.activations(specs, name=name, span=span, next_step=compiled)
        specs = range_where_needed(chosen, lists=False) if span else chosen
    elif name or span:
        raise InputError("The network lesson takes no --range or --name, since net has neither.")
    html = handout_html(
        specs,
        lesson=lesson,
        answers=answers,
        large_print=large_print,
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
    lesson: LessonKind | None = None,
    answers: bool = False,
    large_print: bool = False,
    seed: int = 1,
    title: str | None = None,
    paper: Paper | None = None,
    progress: Progress = iter,
) -> str:
    """The pupil's copy or, with `answers`, the teacher's. The same seed gives the same exercises.

    With no `lesson`, one activation gets "blocks" and several get "compare".
    With no `paper`, the page fits whichever of A4 and Letter it is printed on.
    """
    if paper not in (None, *get_args(Paper)):
        raise InputError(f"The paper must be a4 or letter, not '{paper}'.")
    if lesson not in (None, *get_args(LessonKind)):
        raise InputError(f"The lesson must be blocks, compare or network, not '{lesson}'.")
    title = title and " ".join(title.split())
    if title and (len(title) > TITLE_LIMIT or re.search("[\ud800-\udfff]", title)):
        raise InputError(f"A title must be readable text of {TITLE_LIMIT} characters at most.")
    edition = Edition(answers, seed, title, paper, large_print)
    if lesson == "network":
        # The other lessons need not wait for the networks to load.
        from scratchgen.classroom.handout.network_lesson import network_lesson

        network = network_lesson(lookup.listed(specs), seed, trained=answers, progress=progress)
        return page(edition, network=network)
    chosen = lookup.activations(specs, next_step=compiled)
    if not 0 < len(chosen) <= ACTIVATION_LIMIT:
        raise InputError(f"A handout holds 1 to {ACTIVATION_LIMIT} activations, not {len(chosen)}.")
    is_several = len(chosen) > 1
    if lesson == "compare" and not is_several:
        raise InputError("A comparison needs two activations or more.")
    all_blocks = compile_all(progress(chosen), lists=False)
    has_lessons = lesson == "blocks" or not is_several
    lessons = [lesson_on(blocks, seed) for blocks in all_blocks if has_lessons]
    subjects = [Subject(blocks, graph(blocks.activation)) for blocks in all_blocks]
    return page(edition, lessons, comparison_sheet(subjects, seed, lessons) if is_several else None)

"""Handouts as one page of HTML that needs no network and no script."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from jinja2 import Environment

from scratchgen.classroom.handout import (
    building_steps,
    graph_in_words,
    number_format,
    typeset_formulas,
    worked_examples,
)
from scratchgen.classroom.handout.block_pictures import BlockPictures, block_count
from scratchgen.classroom.handout.comparison_sheet import ComparisonSheet
from scratchgen.classroom.handout.graph_pictures import GraphPictures
from scratchgen.classroom.handout.lesson import Lesson
from scratchgen.compiler.names import Names
from scratchgen.support.templating import new_environment

if TYPE_CHECKING:
    from scratchgen.classroom.handout.network_lesson import NetworkLesson


@dataclass(frozen=True)
class Edition:
    """Which copy is printed, and how. None of this but the seed changes an exercise."""

    answers: bool = False
    seed: int = 1
    title: str | None = None
    paper: str | None = None
    large: bool = False  # the style sheet then magnifies a narrower column


def page(
    edition: Edition,
    lessons: Sequence[Lesson] = (),
    comparison: ComparisonSheet | None = None,
    network: "NetworkLesson | None" = None,
) -> str:
    return (
        _environment()
        .get_template("handout.html")
        .render(
            vars(edition),
            lessons=lessons,
            comparison=comparison,
            network=network,
            blocks=BlockPictures(0.66, 372) if edition.large else BlockPictures(),
            graphs=GraphPictures(9.5 if edition.large else 8),
        )
    )


@cache
def _environment() -> Environment:
    environment = new_environment()
    environment.filters.update(written=number_format.written)
    environment.globals.update(
        Names=Names,
        block_count=block_count,
        building_steps=building_steps.building_steps,
        facts=graph_in_words.facts,
        formula_steps=worked_examples.formula_steps,
        formulas=typeset_formulas.formulas,
        number_notes=building_steps.number_notes,
        step_block=worked_examples.step_block,
        step_outcome=worked_examples.step_outcome,
        where=graph_in_words.where,
    )
    return environment

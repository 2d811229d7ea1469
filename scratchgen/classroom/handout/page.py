"""Lessons as one page of HTML that needs no network and no script."""

from collections.abc import Sequence
from functools import cache

from jinja2 import Environment
from markupsafe import Markup

from scratchgen.classroom.handout import (
    block_pictures,
    building_steps,
    graph_in_words,
    number_format,
    typeset_formulas,
    worked_examples,
)
from scratchgen.classroom.handout.comparison import comparison
from scratchgen.classroom.handout.lesson import Lesson
from scratchgen.classroom.plot import Size, plot_svg
from scratchgen.compiler.names import Names
from scratchgen.formula.activation import Activation
from scratchgen.formula.lookup import Span
from scratchgen.support.templating import new_environment


def page(
    lessons: Sequence[Lesson], *, title: str | None, answers: bool, seed: int, paper: str | None
) -> str:
    return (
        _environment()
        .get_template("handout.html")
        .render(
            lessons=lessons,
            comparison=comparison(lessons, seed) if len(lessons) > 1 else None,
            title=title,
            answers=answers,
            seed=seed,
            paper=paper,
        )
    )


def _plot(
    activations: Sequence[Activation], size: Size, span: Span | None = None, blank: bool = False
) -> Markup:
    return Markup(plot_svg(activations, span=span, size=size, blank=blank))


@cache
def _environment() -> Environment:
    environment = new_environment()
    environment.filters.update(written=number_format.written)
    environment.globals.update(
        Names=Names,
        block_count=block_pictures.block_count,
        building_steps=building_steps.building_steps,
        changed_block=block_pictures.changed_block,
        facts=graph_in_words.facts,
        figures=block_pictures.figures,
        formulas=typeset_formulas.formulas,
        page_parts=block_pictures.page_parts,
        plot=_plot,
        step_outcome=worked_examples.step_outcome,
        step_picture=worked_examples.step_picture,
        where=graph_in_words.where,
    )
    return environment

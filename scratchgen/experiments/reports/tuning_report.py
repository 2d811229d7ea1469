"""A tuning as a table, as JSON and as a page."""

from scratchgen.experiments.reports import charts, comparison_report
from scratchgen.experiments.results.tuning import Tuning
from scratchgen.support.phrases import counted
from scratchgen.support.templating import rendered

_COLUMNS = ("activation", "score", "spread", "accuracy", "rate")


def as_table(tuning: Tuning) -> list[tuple[str, ...]]:
    """Of the test on fresh seeds: the headings, the starting settings and the best."""
    headings, *rows = comparison_report.as_table(tuning.test)
    shown = [headings.index(each) for each in _COLUMNS if each in headings]
    rows.sort(key=lambda row: row[0] != "control")
    named = zip(("", "start", "best"), [headings, *rows], strict=False)
    return [(name, *(row[n] for n in shown)) for name, row in named]


def legend(tuning: Tuning) -> str:
    test = tuning.test
    return (
        f"Scores are means over {counted(len(test.paired_seeds), 'seed')} that the search never "
        "used, and the spread is their standard deviation."
        + " Each rate is the learning rate that did best on other seeds."
        * bool(test.rate_runs)
    )


def as_json(tuning: Tuning) -> dict[str, object]:
    return {
        "activation": tuning.start.name,
        "vary": {each.name: [each.low, each.high] for each in tuning.ranges},
        "start": tuning.start_settings,
        "best": tuning.best,
        "confirmed": tuning.confirmed,
        "complete": tuning.is_complete,
        "verdict": tuning.verdict,
        "search_seeds": tuning.search_seeds,
        "trials": [vars(each) for each in tuning.trials],
        "test": {
            key: value
            for key, value in comparison_report.as_json(tuning.test).items()
            if key != "verdict"
        },
    }


def as_html(tuning: Tuning) -> str:
    """One file, which loads nothing else."""
    values = comparison_report.page_values(tuning.test) | {
        "tuning": tuning,
        "table": as_table(tuning),
        "legend": legend(tuning),
        "scatters": [charts.scores_against(tuning, each) for each in tuning.ranges],
        "gaps": charts.gaps(tuning.test, "the start's"),
        "shapes": charts.shapes(tuning),
    }
    return rendered("tuning.html", **values)

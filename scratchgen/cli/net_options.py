"""The options that describe the classifier and its examples."""

import re

import click

from scratchgen.networks.net.settings import RATES, NetSettings
from scratchgen.networks.net.tasks import TASKS

_DEFAULTS = NetSettings()


def _sizes(_: click.Context, __: click.Parameter, typed: str | None) -> tuple[int, ...] | None:
    if typed is None:
        return None
    if not re.fullmatch(r"\d{1,9}(?:(?:, ?| )\d{1,9})*", typed.strip()):
        raise click.BadParameter(f"'{typed}' is not a list of sizes, such as 12,12.")
    return tuple(map(int, re.findall(r"\d+", typed)))


# Each is None unless it is given.
EXAMPLE_OPTIONS = (
    click.option(
        "--task",
        type=click.Choice(list(TASKS), case_sensitive=False),
        help="Points of two colours to tell apart. [spirals]",
    ),
    click.option("--data", metavar="FILE.csv", help="Learn from this table: one example a row."),
    click.option(
        "--label",
        metavar="COLUMN",
        help="The heading or number of the column that holds each row's class. [the last]",
    ),
)
NETWORK_OPTIONS = (
    click.option(
        "--hidden",
        metavar="N,N",
        callback=_sizes,
        help=f"Neurons in each hidden layer. [{','.join(map(str, _DEFAULTS.hidden))}]",
    ),
    click.option(
        "--optimiser",
        "--optimizer",
        "optimiser",
        type=click.Choice(list(RATES), case_sensitive=False),
        help="Adam, or plain descent. [adam]",
    ),
    click.option("--weight-scale", metavar="N", type=float, help="Multiply the first weights. [1]"),
)

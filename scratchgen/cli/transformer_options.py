"""The options that describe the transformer, for `gpt` and `compare`."""

import functools
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from scratchgen.cli import common
from scratchgen.networks.gpt.project import DEFAULTS
from scratchgen.networks.gpt.settings import GptSettings


def _size_option(name: str, about: str) -> Callable[[Any], Any]:
    return click.option(
        f"--{name}", metavar="N", type=int, help=f"{about} [{getattr(DEFAULTS, name)}]"
    )


SHAPE_OPTIONS = (
    click.option(
        "--text", metavar="FILE", help="Learn from this file: one example a line. [first names]"
    ),
    _size_option("width", "Numbers in each letter's vector."),
    _size_option("heads", "Attention heads. They share the width."),
    _size_option("layers", "Layers of attention and feed-forward."),
)
_OPTIONS = (
    *SHAPE_OPTIONS,
    _size_option("steps", "Training steps, of one line each."),
    click.option(
        "--learning-rate",
        metavar="RATE",
        type=float,
        help="Adam's first step size. [0.01, less for a wider model]",
    ),
)


def transformer_options(function: Callable[..., None]) -> Callable[..., None]:
    """The command gets them as `text` and `settings`, each None if nothing was given."""

    @functools.wraps(function)
    def gathered(**given: Any) -> None:
        ours = {field.name: given.pop(field.name) for field in fields(GptSettings)}
        chosen = {name: value for name, value in ours.items() if value is not None}
        function(settings=GptSettings(**chosen) if chosen else None, **given)

    return common.with_options(_OPTIONS, gathered)

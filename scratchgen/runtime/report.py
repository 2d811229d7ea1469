"""A run's results, for people and for programs."""

from collections.abc import Iterator

from scratchgen.runtime.options import RunResult
from scratchgen.runtime.player import Player
from scratchgen.scratch.cast import to_text
from scratchgen.scratch.tree import Value

_MOST_NAMES, _MOST_ITEMS, _MOST_LETTERS = 30, 8, 80


def as_json(player: Player, result: RunResult) -> dict[str, object]:
    """Every value as JavaScript would turn it into text."""
    targets = {
        target.name: {
            "variables": {name: to_text(value) for name, value in target.variables.items()},
            "lists": {name: [*map(to_text, items)] for name, items in target.lists.items()},
        }
        for target in player.targets
    }
    return {"said": result.said, "targets": targets}


def summary(player: Player, result: RunResult) -> Iterator[str]:
    """A line for each variable and list that the run computed."""
    several = len({sprite for sprite, _ in result.variables + result.lists} - {"Stage"}) > 1

    def label(sprite: str, name: str) -> str:
        return f"{sprite}: {name}" if several and sprite != "Stage" else name

    for sprite, name in result.variables[:_MOST_NAMES]:
        yield f"{label(sprite, name)} = {_short(player.target(sprite).get(name))}"
    for sprite, name in result.lists[:_MOST_NAMES]:
        items = player.target(sprite).get_list(name)
        rest = f", ... {len(items):,} items in all" if len(items) > _MOST_ITEMS else ""
        yield f"{label(sprite, name)} = [{', '.join(map(_short, items[:_MOST_ITEMS]))}{rest}]"
    if more := len(result.variables[_MOST_NAMES:] + result.lists[_MOST_NAMES:]):
        yield f"... and {more:,} more. Add --json to see everything."


def _short(value: Value) -> str:
    text = to_text(value)
    return text if len(text) <= _MOST_LETTERS else text[:_MOST_LETTERS] + "..."

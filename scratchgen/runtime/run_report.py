"""A run's results, for people and for programs."""

from collections.abc import Iterator

from scratchgen.runtime.player import Player
from scratchgen.runtime.runs.options import RunResult
from scratchgen.scratch.cast import to_text
from scratchgen.scratch.tree import Value

_MOST_NAMES, _MOST_ITEMS, _MOST_SHOWN_ITEMS, _MOST_LETTERS = 30, 8, 50, 80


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

    def listed(sprite: str, name: str, most: int) -> str:
        items = player.target(sprite).get_list(name)
        rest = f", ... {len(items):,} items in all" if len(items) > most else ""
        return f"{label(sprite, name)} = [{', '.join(map(_short, items[:most]))}{rest}]"

    for sprite, name in result.variables[:_MOST_NAMES]:
        yield f"{label(sprite, name)} = {_short(player.target(sprite).get(name))}"
    shown = _lists_on_show(player)
    hidden = [each for each in result.lists if each not in shown]
    yield from (listed(*each, _MOST_ITEMS) for each in hidden[:_MOST_NAMES])
    if more := len(result.variables[_MOST_NAMES:] + hidden[_MOST_NAMES:]):
        yield f"... and {more:,} more. Add --json to see everything."
    yield from (listed(*each, _MOST_SHOWN_ITEMS) for each in result.lists if each in shown)


def _lists_on_show(player: Player) -> list[tuple[object, object]]:
    """By sprite and name. They are what the project is for, so they come last and at length."""
    return [
        (monitor.get("spriteName") or "Stage", monitor["params"].get("LIST"))
        for monitor in player.archive.document.get("monitors", [])
        if monitor.get("visible") and isinstance(monitor.get("params"), dict)
    ]


def _short(value: Value) -> str:
    text = to_text(value)
    return text if len(text) <= _MOST_LETTERS else text[:_MOST_LETTERS] + "..."

"""A sprite, a clone or the Stage, as it is at one moment of a run."""

from __future__ import annotations

import copy
import math
from dataclasses import dataclass, replace
from types import CellType
from typing import TYPE_CHECKING, Any

from scratchgen.runtime import values
from scratchgen.runtime.program import Place, Routine, Sprite
from scratchgen.scratch.sb3.decode import read_value, read_values

if TYPE_CHECKING:
    from scratchgen.runtime.world import World


@dataclass(slots=True)
class Pose:
    x: float
    y: float
    direction: float
    size: float
    costume: int
    visible: bool
    volume: float
    pen_down: bool = False


class Actor:
    def __init__(self, world: World, sprite: Sprite) -> None:
        self.world = world
        self.sprite = sprite
        self.is_stage = sprite.stage is sprite
        self.is_clone = False
        self.cells: dict[str, CellType] = {}  # its variables and lists, by symbol
        self.functions: dict[str, CellType] = {}  # its translated scripts, by symbol
        self.past_threshold: set[Routine] = set()  # its `when timer >` hats that are true now
        self.pose = Pose(
            self.stored_number("x", 0),
            self.stored_number("y", 0),
            wrap_direction(self.stored_number("direction", 90)),
            self.stored_number("size", 100),
            int(max(0, min(self.stored_number("currentCostume", 0), len(sprite.costumes) - 1))),
            bool(sprite.stored.get("visible", True)),
            self.stored_number("volume", 100),
        )
        self.declare_places()

    def declare_places(self) -> None:
        for place in self.sprite.places[len(self.cells) :]:
            section = self.sprite.stored.get("lists" if place.is_list else "variables", {})
            stored = section.get(place.id, (place.name, [] if place.is_list else 0))[1]
            self.cells[place.symbol] = CellType(
                values.imported_list(read_values(stored))
                if place.is_list
                else values.imported(read_value(stored))
            )

    def cell(self, place: Place) -> CellType:
        return self.cells.get(place.symbol) or self.world.stage.cells[place.symbol]

    def clone(self) -> Actor:
        clone = copy.copy(self)
        clone.is_clone = True
        clone.cells = {symbol: CellType(_copy(cell)) for symbol, cell in self.cells.items()}
        clone.functions = {}
        clone.past_threshold = set(self.past_threshold)
        clone.pose = replace(self.pose, volume=100.0)
        return clone

    def changed_look(self) -> None:
        if self.pose.visible:
            self.world.scheduler.request_redraw()

    @property
    def items_held(self) -> int:
        contents = (cell.cell_contents for cell in self.cells.values())
        return sum(len(each) for each in contents if type(each) is list)

    @property
    def costume_name(self) -> str:
        return self.sprite.costumes[self.pose.costume] if self.sprite.costumes else ""

    def stored_number(self, key: str, default: float) -> float:
        amount = values.number(read_value(self.sprite.stored.get(key, default)))
        return amount if math.isfinite(amount) else float(default)


def wrap_direction(degrees: float) -> float:
    return degrees - (degrees + 179) / 360 // 1 * 360


def _copy(cell: CellType) -> Any:
    value = cell.cell_contents
    return value[:] if type(value) is list else value

"""A sprite, a clone or the Stage, as it is at one moment of a run."""

from __future__ import annotations

import copy
import math
from dataclasses import dataclass, replace
from types import CellType
from typing import Any

from scratchgen.program.symbols import Place, Routine, Sprite
from scratchgen.runtime.vm import values
from scratchgen.scratch.cast import to_number
from scratchgen.scratch.sb3.decode import read_value
from scratchgen.support.python_limits import collector_paused


@dataclass(slots=True)
class Pose:
    x: float
    y: float
    direction: float
    size: float
    costume: int
    visible: bool
    volume: float
    rotation_style: str
    draggable: bool
    pen_down: bool = False


class Actor:
    def __init__(self, sprite: Sprite, stage: Actor | None) -> None:
        self.sprite = sprite
        self.stage = stage or self
        self.is_stage = stage is None
        self.is_clone = False
        self.cells: dict[Place, CellType] = {}  # its variables and lists
        self.bindings: dict[object, Any] = {}  # what back ends have bound to those cells
        self.past_threshold: set[Routine] = set()  # its `when timer >` hats that are true now
        self.pose = Pose(
            self.stored_number("x", 0),
            self.stored_number("y", 0),
            wrap_direction(self.stored_number("direction", 90)),
            self.stored_number("size", 100),
            int(max(0, min(self.stored_number("currentCostume", 0), len(sprite.costumes) - 1))),
            bool(sprite.stored.get("visible", True)),
            self.stored_number("volume", 100),
            str(sprite.stored.get("rotationStyle", "all around")),
            bool(sprite.stored.get("draggable")),
        )
        self.declare_places()

    @collector_paused()
    def declare_places(self) -> None:
        for place in self.sprite.places:
            if place not in self.cells:
                items = values.imported_list(self.sprite.saved(place))
                self.cells[place] = CellType(items if place.is_list else items[1])

    def cell(self, place: Place) -> CellType:
        return self.cells.get(place) or self.stage.cells[place]

    def contents(self) -> dict[Place, Any]:
        """A copy of what its variables and lists hold."""
        return {place: copied(place, cell.cell_contents) for place, cell in self.cells.items()}

    def clone(self) -> Actor:
        clone = copy.copy(self)
        clone.is_clone = True
        clone.cells = {place: CellType(content) for place, content in self.contents().items()}
        clone.bindings = {}
        clone.past_threshold = set(self.past_threshold)
        clone.pose = replace(self.pose, volume=100.0)
        return clone

    @property
    def items_held(self) -> int:
        return sum(len(cell.cell_contents) for place, cell in self.cells.items() if place.is_list)

    @property
    def costume_name(self) -> str:
        return self.sprite.costumes[self.pose.costume] if self.sprite.costumes else ""

    def stored_number(self, key: str, default: float) -> float:
        amount = to_number(read_value(self.sprite.stored.get(key, default)))
        return amount if math.isfinite(amount) else float(default)


def wrap_direction(degrees: float) -> float:
    return degrees - (degrees + 179) / 360 // 1 * 360


def copied(place: Place, content: Any) -> Any:
    return content[:] if place.is_list else content

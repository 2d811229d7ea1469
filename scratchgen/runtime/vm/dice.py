"""A run's random numbers."""

import random
from types import CellType
from typing import Any

_BATCH = 256


class Dice:
    """They are drawn a batch ahead into a list, so that every back end takes from one sequence."""

    def __init__(self, seed: int) -> None:
        self._generator = random.Random(seed)
        self.ahead = CellType([""])  # the next is last

    def seed(self, seed: int) -> None:
        self._generator.seed(seed)
        self.ahead.cell_contents = [""]

    def draw(self) -> float:
        if len(self.ahead.cell_contents) == 1:
            self.refill()
        fraction: float = self.ahead.cell_contents.pop()
        return fraction

    def refill(self) -> None:
        draw = self._generator.random
        self.ahead.cell_contents = ["", *reversed([draw() for _ in range(_BATCH)])]

    @property
    def state(self) -> tuple[Any, Any]:
        return self._generator.getstate(), self.ahead.cell_contents[:]

    @state.setter
    def state(self, state: tuple[Any, Any]) -> None:
        self._generator.setstate(state[0])
        self.ahead.cell_contents = state[1][:]

"""The size of the transformer, and how it trains."""

from dataclasses import dataclass

from scratchgen.networks.limits import MOST_STEPS, require_rate, require_whole
from scratchgen.support.errors import InputError

_RANGES = {"width": (2, 64), "heads": (1, 64), "layers": (1, 12), "steps": (1, MOST_STEPS)}


@dataclass(frozen=True)
class GptSettings:
    """Each step trains on one line. The learning rate falls from its first value to 0."""

    width: int = 16
    heads: int = 4
    layers: int = 1
    steps: int = 1000
    learning_rate: float | None = None  # None suits it to the width

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            require_whole(f"--{name}", getattr(self, name), low, high)
        if self.width % self.heads:
            fitting = ", ".join(str(n) for n in range(1, self.width + 1) if self.width % n == 0)
            raise InputError(
                f"A width of {self.width} cannot be shared among {self.heads} heads. "
                f"Set --heads to one of {fitting}."
            )
        require_rate(self.first_rate)

    @property
    def first_rate(self) -> float:
        return 0.16 / max(self.width, 16) if self.learning_rate is None else self.learning_rate

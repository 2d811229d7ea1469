"""The size of the classifier, and how it trains."""

from dataclasses import dataclass

from scratchgen.networks.limits import MOST_STEPS, require_rate, require_whole
from scratchgen.support.errors import InputError

BATCH = 8  # examples in each step
RATES = {"adam": 0.02, "sgd": 0.3}
_MOST_LAYERS, _MOST_NEURONS = 8, 512


@dataclass(frozen=True)
class NetSettings:
    """The learning rate falls from its first value to 0."""

    hidden: tuple[int, ...] = (12, 12)  # the neurons in each hidden layer
    optimiser: str = "adam"
    steps: int = 2000
    learning_rate: float | None = None  # None suits it to the optimiser
    weight_scale: float = 1  # multiplies the first weights

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", tuple(self.hidden))
        if not 1 <= len(self.hidden) <= _MOST_LAYERS:
            raise InputError(f"--hidden needs from 1 to {_MOST_LAYERS} layers, as in 12,12.")
        for neurons in self.hidden:
            require_whole("Each size in --hidden", neurons, 1, _MOST_NEURONS)
        if self.optimiser not in RATES:
            raise InputError(f"--optimiser must be adam or sgd, not '{self.optimiser}'.")
        require_whole("--steps", self.steps, 1, MOST_STEPS)
        require_rate(self.first_rate)
        if not 0 <= self.weight_scale <= 1000:
            raise InputError("--weight-scale must be from 0 to 1,000. The usual one is 1.")

    @property
    def first_rate(self) -> float:
        return RATES[self.optimiser] if self.learning_rate is None else self.learning_rate

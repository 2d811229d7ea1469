"""How `swap` says no."""

from scratchgen.support.errors import InputError


class Refusal(InputError):
    """A swap that cannot be done whole. Its message ends with the way round."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"{reason}\nNothing was written. To wire it by hand, get the blocks with 'scratchgen "
            "add' (see its --help), and use them in both the forward and the backward pass."
        )
        self.reason = reason

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return type(self), (self.reason,)

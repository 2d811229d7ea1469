"""What the code in `support` asks of Python. `Machine` has a method of each name."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class HostFunction:
    name: str
    parameters: tuple[str, ...] = ()

    def __call__(self, *_: object) -> None:
        raise TypeError("This can only be compiled.")


checkpoint: Callable[[], None] = HostFunction("checkpoint")
more_room_for_text: Callable[[int], None] = HostFunction("more_room_for_text", ("int",))
more_room_in_list: Callable[[int], None] = HostFunction("more_room_in_list", ("int",))
begin_collection: Callable[[], None] = HostFunction("begin_collection")
end_collection: Callable[[], None] = HostFunction("end_collection")
refill_dice: Callable[[], None] = HostFunction("refill_dice")
refuse_long_text: Callable[[], None] = HostFunction("refuse_long_text")

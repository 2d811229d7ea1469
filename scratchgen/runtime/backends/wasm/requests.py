"""What the code in `support` asks of Python. `Machine` has a method of each name."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Request:
    name: str
    parameters: tuple[str, ...] = ()

    def __call__(self, *_: object) -> None:
        raise TypeError("This can only be compiled.")


checkpoint: Callable[[], None] = Request("checkpoint")
more_room_for_text: Callable[[int], None] = Request("more_room_for_text", ("int",))
more_room_in_list: Callable[[int], None] = Request("more_room_in_list", ("int",))
begin_collection: Callable[[], None] = Request("begin_collection")
end_collection: Callable[[], None] = Request("end_collection")
refill_dice: Callable[[], None] = Request("refill_dice")
refuse_long_text: Callable[[], None] = Request("refuse_long_text")

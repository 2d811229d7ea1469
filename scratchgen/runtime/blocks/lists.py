"""What the list blocks do, for any values at all."""

from scratchgen.runtime.actor import Actor
from scratchgen.runtime.blocks.operators import equal
from scratchgen.runtime.registry import Kind, command, reporter
from scratchgen.runtime.values import Items, held, number, plain, text
from scratchgen.scratch.tree import Value

LIST_LIMIT = 200_000


class FullList:
    """Stands in for a list that a loop may fill to the limit."""

    def __init__(self, items: Items) -> None:
        self._items = items

    def append(self, item: Value) -> None:
        if len(self._items) <= LIST_LIMIT:
            self._items.append(item)


def _place(me: Actor, index: Value, length: int) -> int:
    """The place that an index means, or 0 if there is none."""
    if index == "last":
        return length
    if index in ("random", "any"):
        return length and 1 + int(me.world.random() * length)
    place = number(index)
    return int(place) if 1 <= place < length + 1 else 0


@reporter("data_itemoflist", Kind.HELD)
def item(me: Actor, list_: Items, index: Value) -> Value:
    return list_[_place(me, index, len(list_) - 1)]


@reporter("data_lengthoflist", Kind.WHOLE)
def item_count(list_: Items) -> int:
    return len(list_) - 1


@reporter("data_itemnumoflist", Kind.WHOLE)
def item_number(list_: Items, item: Value) -> int:
    wanted = held(item)
    for place in range(1, len(list_)):
        found = list_[place]
        if isinstance(found, float) and isinstance(wanted, float):
            if found == wanted:
                return place
        elif equal(found, wanted):
            return place
    return 0


@reporter("data_listcontainsitem", Kind.BOOLEAN)
def has_item(list_: Items, item: Value) -> bool:
    return item_number(list_, item) > 0


@reporter("data_listcontents", Kind.TEXT)
def contents(me: Actor, list_: Items) -> str:
    items = [plain(item) for item in list_[1:]]
    letters = all(isinstance(item, str) and len(item) == 1 for item in items)
    return me.world.texts.joined([text(item) for item in items], "" if letters else " ")


@command("data_deleteoflist")
def delete(me: Actor, list_: Items, index: Value) -> None:
    if index == "all":
        del list_[1:]
    elif place := _place(me, index, len(list_) - 1):
        del list_[place]


@command("data_insertatlist")
def insert(me: Actor, list_: Items, index: Value, item: Value) -> None:
    if 0 < (place := _place(me, index, len(list_))) <= LIST_LIMIT:
        list_.insert(place, held(item))
        if len(list_) > LIST_LIMIT + 1:
            list_.pop()


@command("data_replaceitemoflist")
def replace(me: Actor, list_: Items, index: Value, item: Value) -> None:
    if place := _place(me, index, len(list_) - 1):
        list_[place] = held(item)

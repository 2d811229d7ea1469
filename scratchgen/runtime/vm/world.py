"""Everything that a running project's sprites share."""

from collections.abc import Callable, Iterable

from scratchgen.program.ir import Node
from scratchgen.program.symbols import Place, Routine, Sprite
from scratchgen.runtime.vm.actor import Actor
from scratchgen.runtime.vm.clock import Clock
from scratchgen.runtime.vm.dice import Dice
from scratchgen.runtime.vm.key_watchers import KeyWatchers
from scratchgen.runtime.vm.text_limit import Texts
from scratchgen.runtime.vm.threads import Running, Scheduler, Thread
from scratchgen.runtime.vm.values import Items, plain, text
from scratchgen.scratch.effects import LIST_LIMIT
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import RunError

CLONED_ITEMS_LIMIT = 20_000_000


def crowded(actor: Actor) -> RunError:
    return RunError(
        f"The clones of '{actor.sprite.name}' would hold over {CLONED_ITEMS_LIMIT:,} list "
        "items. Each clone copies every list that is for this sprite only."
    )


class Unanswered(Exception):
    """The project asked something, and there is nobody to answer."""


def _no_answer(question: str) -> str:
    raise Unanswered(question)


class World:
    def __init__(
        self, sprites: list[Sprite], seed: int, launch: Callable[[Actor, Routine], Running]
    ) -> None:
        self.dice = Dice(seed)
        self.clock = Clock()
        self.scheduler = Scheduler(self.clock, self._weigh_clones)
        self.texts = Texts()
        self.stage = Actor(sprites[0], None)
        self.originals = [self.stage, *(Actor(sprite, self.stage) for sprite in sprites[1:])]
        self.by_name = {actor.sprite.name: actor for actor in reversed(self.originals[1:])}
        self.layers = [self.stage, *sorted(self.originals[1:], key=_layer)]  # from the back
        self.answer = ""
        self.key: str | None = None  # the one that is down
        self.key_watchers = KeyWatchers()
        self.monitors: dict[str, bool] = {}  # by id, those that a block has shown or hidden
        self.counter = 0
        self.tempo = self.stage.stored_number("tempo", 60) or 60.0
        self.askers: list[Thread] = []
        self.stopped = False
        self.say: Callable[[str], None] = lambda _: None
        self.note: Callable[[str], None] = lambda _: None
        self.ask: Callable[[str], str] = _no_answer
        self.hear: Callable[[Place, Value], None] = lambda _, __: None  # a watched variable is set
        # Hears a write to what the user gave a value, and gives the operand to use.
        self.guard: Callable[[Routine, Node, Value], Value] = lambda _, __, operand: operand
        self._launch = launch

    def start_hats(
        self, opcode: str, choice: str = "", actors: Iterable[Actor] | None = None
    ) -> list[Thread]:
        hat = (opcode, choice.upper())
        return [
            self.start(actor, routine)
            for actor in actors or reversed(self.layers)
            for routine in actor.sprite.hats.get(hat, ())
        ]

    def start(self, actor: Actor, routine: Routine) -> Thread:
        return self.scheduler.start(Thread(actor, (actor, routine), self._launch(actor, routine)))

    def redraw(self, actor: Actor) -> None:
        if actor.pose.visible:
            self.scheduler.request_redraw()

    def remove(self, clone: Actor) -> None:
        self.scheduler.stop(clone)
        self.redraw(clone)
        if clone in self.layers:
            self.layers.remove(clone)

    def stop_all(self) -> None:
        for clone in [actor for actor in self.layers if actor.is_clone]:
            self.remove(clone)
        self.scheduler.forget_all()
        self.askers.clear()

    def _weigh_clones(self) -> None:
        held = {actor: actor.items_held for actor in self.layers if actor.is_clone}
        if sum(held.values()) > CLONED_ITEMS_LIMIT:
            raise crowded(max(held, key=held.__getitem__))


def draw(world: World) -> float:
    return world.dice.draw()


def joined(world: World, start: str, end: str) -> str:
    return world.texts.joined([start, end])


def contents(world: World, items: Items) -> str:
    each = [plain(value) for value in items[1:]]
    are_letters = all(isinstance(value, str) and len(value) == 1 for value in each)
    return world.texts.joined([text(value) for value in each], "" if are_letters else " ")


def note_full_list(world: World) -> None:
    world.note(f"A list has reached {LIST_LIMIT:,} items. As in Scratch, it can hold no more.")


def _layer(actor: Actor) -> float:
    order = actor.sprite.stored.get("layerOrder")
    return order if isinstance(order, int | float) else 0

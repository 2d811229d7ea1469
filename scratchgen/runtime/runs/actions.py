"""What starts a run's scripts: the green flag, and then calls, keys, messages and clicks."""

from collections.abc import Callable, Sequence
from functools import partial

from scratchgen.program.ir import Op, nodes
from scratchgen.program.symbols import Place
from scratchgen.runtime.blocks.sensing import SPECIAL_KEYS, key_named
from scratchgen.runtime.engine import Engine
from scratchgen.runtime.runs.options import Action, RunOptions
from scratchgen.runtime.runs.user_input import read_call
from scratchgen.runtime.target import Target
from scratchgen.runtime.vm.threads import Pause
from scratchgen.support.errors import InputError, RunError, unknown

_FLAG, _KEY = "event_whenflagclicked", "event_whenkeypressed"
_MESSAGE = "event_whenbroadcastreceived"
_CLICKS = ("event_whenthisspriteclicked", "event_whenstageclicked")


class Actions:
    """Making one checks that the project has what the options name."""

    def __init__(
        self,
        engine: Engine,
        targets: Sequence[Target],
        sprite: Target | None,
        options: RunOptions,
        note: Callable[[str], None],
    ) -> None:
        self.outputs: set[Place] = set()  # worth showing even if they end as they began
        self._engine, self._targets, self._sprite = engine, targets, sprite
        calls = [] if options.call is None else [Action("call", options.call)]
        actions = [*calls, *options.actions]
        makers = {
            "call": self._call, "key": self._key, "broadcast": self._message, "click": self._click,
        }  # fmt: skip
        self._starts = [makers[kind](what) for kind, what in actions]
        self._keys = [_key_of(what) if kind == "key" else None for kind, what in actions]
        if not actions or actions[0][0] != "call":
            self._starts.insert(0, engine.click_green_flag)
            self._keys.insert(0, None)
        self._typed, self._unstarted = actions, len(self._starts)
        if not actions and not self._choices(_FLAG):
            note(f"No script starts at the green flag. {self._advice()}")

    @property
    def left_undone(self) -> list[str]:
        return [f"--{kind} {what}" for kind, what in self._typed[::-1][: self._unstarted]][::-1]

    def perform(self) -> None:
        engine, watchers = self._engine, self._engine.world.key_watchers
        with engine.running():
            for start, next_key in zip(self._starts, [*self._keys[1:], None], strict=True):
                self._unstarted -= 1
                start()
                watchers.expect(next_key)
                finished = engine.run_frames(only_work=self._unstarted > 0)
            pauses = {thread.pause for thread in engine.world.scheduler.threads}
        if not finished and not (any(self._keys) and pauses <= {Pause.INPUT}):
            raise RunError(
                "The project waits for something that does not happen here, such as a key press. "
                "To press a key, add --key."
            )

    def _call(self, typed: str) -> Callable[[], object]:
        owners = [self._sprite] if self._sprite else self._targets
        target, proccode, arguments = read_call(typed, owners)
        routine, held = target.bind(proccode, arguments)
        self.outputs |= {
            node.data
            for node in nodes(self._engine.program.bodies[routine])
            if node.block and node.block.opcode == Op.SET.value
        }
        return partial(self._engine.start_call, target.actor, routine, held)

    def _key(self, typed: str) -> Callable[[], object]:
        key, world = _key_of(typed), self._engine.world
        heard = [choice.upper() for choice in self._choices(_KEY)]
        if key.upper() not in heard and "ANY" not in heard and not self._senses_keys():
            raise InputError(f"No script starts at the key '{typed}'. {self._advice()}")

        def press() -> None:
            world.key = key
            world.key_watchers.press()
            for choice in (key, "any"):
                for actor in reversed(world.layers):
                    for routine in actor.sprite.hats.get((_KEY, choice.upper()), ()):
                        if not world.scheduler.is_running((actor, routine)):
                            world.start(actor, routine)

        return press

    def _message(self, message: str) -> Callable[[], object]:
        known = self._choices(_MESSAGE)
        if message.upper() not in map(str.upper, known):
            raise unknown("message", message, known, verb="that starts a script and is called")
        return partial(self._engine.world.start_hats, _MESSAGE, message)

    def _click(self, name: str) -> Callable[[], object]:
        if (actor := self._clickable().get(name)) is None:
            raise unknown("sprite", name, self._clickable(), verb="that can be clicked called")
        return lambda: [self._engine.world.start_hats(hat, actors=[actor.actor]) for hat in _CLICKS]

    def _clickable(self) -> dict[str, Target]:
        return {
            target.name: target
            for target in self._targets
            if any((hat, "") in target.actor.sprite.hats for hat in _CLICKS)
        }

    def _choices(self, opcode: str) -> list[str]:
        """What the menus of the hats of one kind say."""
        sprites = self._engine.program.sprites
        hats = (each for sprite in sprites for each in sprite.routines)
        return list(dict.fromkeys(each.choice for each in hats if each.script.hat.opcode == opcode))

    def _senses_keys(self) -> bool:
        return any(
            node.op is Op.BLOCK and node.data.opcode == "sensing_keypressed"
            for body in self._engine.program.bodies.values()
            for node in nodes(body)
        )

    def _advice(self) -> str:
        ways = [
            f'{option} "{choice}"' if " " in choice else f"{option} {choice}"
            for option, choices in (
                ("--key", self._choices(_KEY)),
                ("--click", list(self._clickable())),
                ("--broadcast", self._choices(_MESSAGE)),
            )
            for choice in choices[:3]
        ]
        starts = f"To start it, add {' or '.join(ways)}. " if ways else ""
        return f"{starts}To run a custom block, add --call."


def _key_of(typed: str) -> str:
    name = typed.lower() if len(typed) > 1 else typed
    name = f"{name} arrow" if f"{name} arrow" in SPECIAL_KEYS else name
    if len(name) != 1 and name not in (*SPECIAL_KEYS, "any"):
        raise InputError(
            f"There is no key '{typed}'. Name a letter, a digit or one of these: "
            f"{', '.join(SPECIAL_KEYS)}."
        )
    return key_named("space" if name == "any" else name)

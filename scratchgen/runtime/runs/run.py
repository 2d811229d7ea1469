"""One run of a project, with the user's values, answers and reasons to stop."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from scratchgen.program.ir import Node
from scratchgen.program.symbols import Place, Routine
from scratchgen.runtime.engine import Engine
from scratchgen.runtime.runs.actions import Actions
from scratchgen.runtime.runs.options import Console, RunOptions, RunResult
from scratchgen.runtime.runs.presets import Preset
from scratchgen.runtime.runs.user_input import read_condition
from scratchgen.runtime.target import Target, find_place
from scratchgen.runtime.vm import values
from scratchgen.runtime.vm.actor import copied
from scratchgen.runtime.vm.text_limit import TEXT_LIMIT
from scratchgen.runtime.vm.world import Unanswered
from scratchgen.scratch.cast import to_text
from scratchgen.scratch.tree import Value
from scratchgen.support.errors import InputError, RunError
from scratchgen.support.python_limits import collector_paused

KEPT_LIMIT = 1_000_000  # texts said, and values in each history


class _ConditionMet(Exception):
    pass


class Run:
    """Making one checks the options, and puts the given values in place."""

    def __init__(
        self,
        engine: Engine,
        targets: Sequence[Target],
        sprite: Target | None,
        options: RunOptions,
        console: Console,
    ) -> None:
        engine.prepare()
        self.result = RunResult()
        self._engine, self._targets = engine, targets
        self._options, self._console = options, console
        self._find = partial(find_place, targets, sprite=sprite)
        self._answers = deque(options.answers)
        self._letters_said = 0
        self._watchers: dict[Place, list[Callable[[Value], None]]] = {}
        self._presets: dict[Place, Preset] = {}
        if options.timeout is not None and not 0 < options.timeout < math.inf:
            raise InputError("--timeout must be a number of seconds, more than 0.")
        self._actions = Actions(engine, targets, sprite, options, self._note)
        for name in dict.fromkeys(options.watch):
            self._watch(name)
        if options.until is not None:
            self._stop_when(options.until)
        self._put_values()
        has_own_seed = any(each.actor.sprite.own("seed", is_list=False) for each in targets)
        if options.seed and has_own_seed and "seed" not in options.variables:
            self._note(
                "--seed only changes 'pick random', and this project has a seed of its own. "
                f"To change that, add --set seed={options.seed}."
            )

    def play(self) -> None:
        engine, world, options = self._engine, self._engine.world, self._options
        before = self._contents()
        usual = engine.probes, world.say, world.ask, world.note
        given = frozenset((place, preset.flag) for place, preset in self._presets.items())
        engine.probes = engine.probes._replace(watched=frozenset(self._watchers), given=given)
        world.say, world.ask = self._console.say or self._keep_said, self._answer
        world.note, world.hear, world.guard = self._note, self._hear, self._guard
        if options.seed is not None:
            world.dice.seed(options.seed)
        world.clock.allow(seconds=options.timeout)
        try:
            self._play()
        finally:
            engine.probes, world.say, world.ask, world.note = usual
            if undone := self._actions.left_undone:
                self._note(f"Scripts were still at work, so {undone[0]} never had its turn.")
            for (target, place), now in self._contents().items():
                if place in self._actions.outputs or now != before[target, place]:
                    changed = self.result.lists if place.is_list else self.result.variables
                    changed.append((target.name, place.name))

    def _play(self) -> None:
        try:
            self._actions.perform()
        except _ConditionMet:
            self.result.ending = "until"
            self._note(f"Stopped at {self._options.until}.")
        except Unanswered:
            self.result.ending = "unanswered"
            self._note("The run ends at a question, with no answer to give. Add one with --answer.")
        else:
            self.result.ending = "finished"
            if self._options.until is not None:
                self._note(f"The project finished before {self._options.until}.")

    @collector_paused()
    def _put_values(self) -> None:
        for name, value in self._options.variables.items():
            target, place = self._find(name)
            self._presets[place] = Preset(self._engine, place, value, self._note)
            self._presets[place].replaces(target.get(name))
            target.set(name, value)
        for name, items in self._options.lists.items():
            target, place = self._find(name, is_list=True)
            target.set_list(name, items)
            self._presets[place] = Preset(self._engine, place, items, self._note)

    def _guard(self, routine: Routine, write: Node, operand: Value) -> Value:
        return self._presets[write.data].guard(routine, write, operand)

    def _hear(self, place: Place, value: Value) -> None:
        for watcher in self._watchers[place]:
            watcher(values.exported(value))

    def _watch(self, name: str) -> None:
        history = self.result.history[name] = deque(maxlen=KEPT_LIMIT)
        show, shown = self._console.watch, None

        def show_change(value: Value) -> None:
            nonlocal shown
            if show and shown != (shown := to_text(value)):
                show(name, value)

        self._on_write(name, show_change if show else history.append)

    def _stop_when(self, typed: str) -> None:
        condition = read_condition(typed)

        def test(value: Value) -> None:
            if condition.holds(value):
                raise _ConditionMet

        self._on_write(condition.name, test)

    def _on_write(self, name: str, hear: Callable[[Value], None]) -> None:
        self._watchers.setdefault(self._find(name)[1], []).append(hear)

    def _answer(self, question: str) -> str:
        if self._answers:
            return self._answers.popleft()
        if self._console.ask is None or (answer := self._console.ask()) is None:
            raise Unanswered(question)
        return answer

    def _keep_said(self, words: str) -> None:
        self._letters_said += len(words)
        if len(self.result.said) >= KEPT_LIMIT or self._letters_said > TEXT_LIMIT:
            raise RunError(
                f"The project said more than can be kept: {KEPT_LIMIT:,} texts, or "
                f"{TEXT_LIMIT:,} letters. Without --json, there is no such limit."
            )
        self.result.said.append(words)

    def _note(self, note: str) -> None:
        if note not in self.result.notes:
            self.result.notes.append(note)
            if self._console.note:
                self._console.note(note)

    def _contents(self) -> dict[tuple[Target, Place], object]:
        return {
            (target, place): copied(place, target.actor.cell(place).cell_contents)
            for target in self._targets
            for place in target.actor.sprite.places
        }

"""What goes into a run, and what comes out."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from scratchgen.scratch.tree import Value


class Action(NamedTuple):
    """Something that a person does, once the running scripts have ended or only wait."""

    kind: Literal["call", "key", "broadcast", "click"]
    what: str  # such as "remoid 2", "space", a message, or a sprite's name


@dataclass(frozen=True)
class RunOptions:
    """The options of `scratchgen run`. A name is `sprite`'s, the Stage's, or its only owner's."""

    call: str | None = None  # a custom block to run, as "remoid 2", in place of the green flag
    sprite: str | None = None
    variables: Mapping[str, Value] = field(default_factory=dict)
    lists: Mapping[str, Sequence[Value]] = field(default_factory=dict)
    answers: Sequence[str] = ()
    seed: int | None = None  # None goes on with the player's own random numbers
    until: str | None = None  # such as "epoch>=4"
    timeout: float | None = None  # seconds of wall time
    watch: Sequence[str] = ()
    actions: Sequence[Action] = ()  # after the green flag, unless the very first is a call


@dataclass(frozen=True)
class Console:
    """Hears of a run as it happens. What `say` or `watch` takes is left out of the result."""

    say: Callable[[str], None] | None = None
    watch: Callable[[str, Value], None] | None = None  # each change of a watched variable
    note: Callable[[str], None] | None = None
    ask: Callable[[], str | None] | None = None  # once the given answers are used up


@dataclass
class RunResult:
    # "stopped" stands only in `Player.last_run`, after an error, a timeout or Ctrl-C.
    ending: Literal["finished", "until", "unanswered", "stopped"] = "stopped"
    said: list[str] = field(default_factory=list)  # every text said, thought or asked
    history: dict[str, deque[Value]] = field(default_factory=dict)  # writes to watched variables
    notes: list[str] = field(default_factory=list)
    # The variables and lists that hold what was computed, as pairs of sprite and name.
    variables: list[tuple[str, str]] = field(default_factory=list)
    lists: list[tuple[str, str]] = field(default_factory=list)

"""Loading, running and timing projects: the API that the official VM and TurboWarp share.

Values are exact both ways: `float` (NaN, infinities and -0.0 too), `str` or `bool`.
Wherever `sprite` is left out, the one target that has the variable, list or block is meant.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

from scratchgen.scratch.project import new_project
from tests.judges.files import Source, content, is_sprite
from tests.judges.wire import Connection, Send

Value: TypeAlias = float | str | bool


@dataclass(frozen=True)
class Run:
    said: list[str]  # every non-empty text said, thought or asked, with numbers unrounded
    ended: Literal["done", "asking", "limit"]  # "asking": at a question with no answer left
    frames: int


class Data(Connection):
    """The variables and lists of a loaded project."""

    def __init__(self, send: Send, handle: float = 0) -> None:
        super().__init__(send)
        self.handle = handle

    def get(self, name: str, *, sprite: str | None = None) -> Value:
        return self._do("read", name=name, type="", sprite=sprite)

    def set(self, name: str, value: Value, *, sprite: str | None = None) -> None:
        self._do("write", name=name, type="", sprite=sprite, value=value)

    def get_list(self, name: str, *, sprite: str | None = None) -> list[Value]:
        return self._do("read", name=name, type="list", sprite=sprite)

    def set_list(self, name: str, items: Iterable[Value], *, sprite: str | None = None) -> None:
        self._do("write", name=name, type="list", sprite=sprite, value=items)

    def state(self) -> dict[str, dict[str, Any]]:
        """By target name: `variables`, `lists`, `costume` (from 1), and for a sprite `x`, `y`,
        `direction`, `size`, `visible` and `clones`, a list of such states."""
        return self._do("state")

    def save(self, *, sprite: str | None = None) -> bytes:
        """The `.sb3` as Scratch saves it now, or one sprite's `.sprite3`."""
        return self._do("save", sprite=sprite)

    def _do(self, method: str, **arguments: object) -> Any:
        return self.request("project", handle=self.handle, method=method, **arguments)


class Project(Data):
    """A project in a VM of its own, which only moves when it is told to."""

    def call(
        self, proccode: str, *arguments: Value, sprite: str | None = None, seconds: float = 60
    ) -> None:
        """Run a custom block to its end, as in `call("remoid %s", 2)`."""
        self._do("call", proccode=proccode, values=arguments, sprite=sprite, seconds=seconds)

    def call_each(
        self,
        proccode: str,
        argument_rows: Iterable[Sequence[Value]],
        result: str,
        *,
        sprite: str | None = None,
    ) -> list[Value]:
        """Call a custom block once for each row, and collect the variable `result` after each."""
        return self._do(
            "callEach", proccode=proccode, rows=argument_rows, result=result, sprite=sprite
        )

    def green_flag(
        self, *, answers: Iterable[str] = (), frames: int = 10_000, seconds: float = 60
    ) -> Run:
        """Run until no script is left, or a limit is reached. Waits take their real time."""
        run = self._do("greenFlag", answers=answers, frames=frames, seconds=seconds)
        return Run(run["said"], run["ended"], int(run["frames"]))

    def seed(self, seed: int) -> None:
        """Make `pick random` repeatable from here on. The draws are not those of Python."""
        self._do("seed", seed=seed)

    def add_sprite(self, source: Source) -> None:
        """Upload Sprite."""
        self._do("addSprite", data=content(source))

    def duplicate_sprite(self, sprite: str) -> None:
        self._do("duplicateSprite", sprite=sprite)

    def rename(self, name: str, to: str, *, sprite: str, is_list: bool = False) -> None:
        """Rename a variable or a list, as the editor's menu does."""
        self._do("rename", name=name, to=to, sprite=sprite, type="list" if is_list else "")

    def close(self) -> None:
        """Free its memory before the player ends. A `with` statement does so too."""
        self.request("close", handle=self.handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True)
class Job:
    """Something to time: a custom block or, with no proccode, the green flag."""

    project: Project
    proccode: str | None = None
    arguments: Sequence[Value] = ()
    sprite: str | None = None


class Player(Connection):
    """Holds any number of projects at once."""

    def load(self, source: Source) -> Project:
        """A project, or a sprite uploaded to an empty one. Raises JudgeError if it is refused."""
        uploaded = is_sprite(source)
        data = new_project().to_bytes() if uploaded else content(source)
        project = Project(self.send, self.request("load", data=data))
        if uploaded:
            project.add_sprite(source)
        return project

    def time(
        self, jobs: Sequence[Job], *, rounds: int = 15, sample_seconds: float = 0.02
    ) -> list[list[float]]:
        """For each job, the seconds that one run took in each round, after a warm-up.

        The jobs take turns within a round, each repeated to fill about `sample_seconds`.
        """
        described = [
            {
                "handle": job.project.handle,
                "proccode": job.proccode,
                "values": job.arguments,
                "sprite": job.sprite,
            }
            for job in jobs
        ]
        return self.request("time", jobs=described, rounds=rounds, sampleSeconds=sample_seconds)

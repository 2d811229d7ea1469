"""A loaded project, for Python to set values in, run, and read results from."""

from scratchgen.program import Program
from scratchgen.runtime.backends.python.linker import MakePrinter
from scratchgen.runtime.engine import Engine
from scratchgen.runtime.passes.observe import BLOCKS_RUN, Probes
from scratchgen.runtime.runs.options import Console, RunOptions, RunResult
from scratchgen.runtime.runs.run import Run
from scratchgen.runtime.target import Target
from scratchgen.runtime.vm.snapshot import Snapshot
from scratchgen.scratch.sb3.archive import Archive, Project, as_archive
from scratchgen.scratch.sb3.saved_state import with_state
from scratchgen.support.errors import unknown


class Player:
    """A project or a sprite file in the interpreter. The archive itself is never changed."""

    def __init__(
        self,
        project: Project,
        seed: int = 0,
        *,
        counting: bool = False,
        native: bool | None = None,
        printer: MakePrinter | None = None,
    ) -> None:
        """`native`: True compiles to WebAssembly at once, False never, and None when it pays."""
        self.archive = as_archive(project)
        self.program = Program(self.archive)
        self._engine = Engine(self.program, seed, Probes(counting), printer, native)
        self.targets = [Target(self._engine, actor) for actor in self._engine.world.originals]
        self.last_run: RunResult | None = None  # also of a run that raised

    @property
    def stage(self) -> Target:
        return self.targets[0]

    @property
    def blocks_run(self) -> int:
        """Statements and reporters run so far. It stays 0 unless the player is `counting`."""
        return int(self._engine.world.stage.cells[BLOCKS_RUN].cell_contents)

    @property
    def native_share(self) -> float:
        """The part of all the steps so far that ran as WebAssembly."""
        steps: float = self._engine.world.clock.steps.cell_contents
        return self._engine.tiering.steps_in_wasm / max(steps, 1.0)

    def target(self, name: str) -> Target:
        """A sprite, or the Stage."""
        for target in (*self.targets[1:], self.stage):
            if target.name == name:
                return target
        raise unknown("sprite", name, (target.name for target in self.targets))

    def run(self, options: RunOptions | None = None, console: Console | None = None) -> RunResult:
        """Click the green flag, do what `options` asks for, and go on until the run ends.

        Raises RunError if it cannot finish: a RunTimeout where the time ran out. The values are
        then as the run left them, as they are after Ctrl-C.
        """
        options = options or RunOptions()
        sprite = None if options.sprite is None else self.target(options.sprite)
        self.last_run = None
        run = Run(self._engine, self.targets, sprite, options, console or Console())
        self.last_run = run.result
        run.play()
        return run.result

    def snapshot(self) -> Snapshot:
        """All values, sprites, clones, the time and the random numbers. It has `restore()`."""
        self._engine.prepare()
        return Snapshot(self._engine.world)

    def saved(self) -> Archive:
        """The project with its present values, as Scratch would save it."""
        states = (target.state() for target in self.targets)
        return with_state(self.archive, states, self._engine.world.monitors)

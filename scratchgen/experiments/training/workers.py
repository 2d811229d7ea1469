"""Trials on all cores, or with one worker in this process, as in a browser.

Each worker is a new Python that runs this module. `multiprocessing` would run the caller's script
again in each, and so fail in any script that lacks `if __name__ == "__main__"`.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue
from typing import Any, Self, TypeAlias, TypeVar

from scratchgen.experiments.training.trials import Outcome, Trainer, Trial
from scratchgen.networks.limits import require_whole
from scratchgen.support.errors import InputError, RunError
from scratchgen.support.python_limits import RecursionRoom

Progress: TypeAlias = Callable[[int, int], None]  # runs ended, and runs in all so far as is known

_Job: TypeAlias = Trial | Callable[[], object]
_Result = TypeVar("_Result")

_DEPTH = 10_000  # frames, to pickle the deepest formula
_PATIENCE = 0.1  # seconds: on Windows, Ctrl-C does not end a wait
_LOADING = 0.6  # seconds that a worker would rather wait than load a project that another has


@dataclass(eq=False)
class _Worker:
    inbox: SimpleQueue[bytes | None] = field(default_factory=SimpleQueue)  # pickled jobs
    projects: set[bytes] = field(default_factory=set)  # that it has loaded
    busy_with: int | None = None  # the job's place in its batch
    idle_since: float = 0.0


class Workers:
    """For a `with`. Whatever ends that, it leaves no process behind."""

    def __init__(self, count: int | None = None, progress: Progress | None = None) -> None:
        if count is not None:
            require_whole("--workers", count, 1, 1000)
        self._count = 1 if sys.platform == "emscripten" else count or os.cpu_count() or 1
        self._progress = progress or (lambda done, total: None)
        self._done = self._expected = 0
        self._trainer = Trainer()
        self._workers: list[_Worker] = []
        # Not concurrent.futures: Ctrl-C can leave its locks held, and then nothing ever ends.
        self._answers: SimpleQueue[tuple[_Worker, object]] = SimpleQueue()
        self._running = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def expect(self, runs: int) -> None:
        """Add to the runs to come. The workers start now, to be ready by the first."""
        self._expected += runs
        self._progress(self._done, self._expected)
        while self._count > 1 and len(self._workers) < min(self._count, self._expected):
            self._start()

    def run(self, trials: Sequence[Trial], kept: list[Outcome]) -> None:
        """Add the outcomes to `kept` in the trials' order: after Ctrl-C, those that have ended."""
        ended: dict[int, Outcome] = {}
        try:
            for number, outcome in self._results(trials):
                ended[number] = outcome
                self._done += 1
                self._progress(self._done, self._expected)
        finally:
            kept += (ended[number] for number in sorted(ended))

    def call(self, functions: Sequence[Callable[[], _Result]]) -> list[_Result]:
        """Other work, such as building the projects. It must be fit to pickle."""
        results = dict(self._results(functions))
        return [results[number] for number in sorted(results)]

    def _start(self) -> None:
        worker, process = _Worker(), self._running.enter_context(_process())
        self._running.callback(worker.inbox.put, None)

        def relay() -> None:
            while job := worker.inbox.get():
                self._answers.put((worker, _ask(process, job)))

        threading.Thread(target=relay, daemon=True).start()
        self._workers.append(worker)

    def _results(self, jobs: Sequence[_Job]) -> Iterator[tuple[int, Any]]:
        """As they come, each with its job's place."""
        waiting = dict(enumerate(jobs))
        if not self._workers:
            yield from ((number, _done(job, self._trainer)) for number, job in waiting.items())
            return
        for worker in self._workers:
            worker.idle_since = time.monotonic()
        while waiting or any(worker.busy_with is not None for worker in self._workers):
            for worker in self._workers:
                if worker.busy_with is None and (n := self._next_for(worker, waiting)) is not None:
                    worker.busy_with = n
                    if isinstance(job := jobs[n], Trial):
                        worker.projects.add(job.project)
                    with RecursionRoom(_DEPTH):
                        worker.inbox.put(pickle.dumps(waiting.pop(n)))
            try:
                worker, answer = self._answers.get(timeout=_PATIENCE)
            except Empty:
                continue
            if isinstance(answer, Exception):
                raise answer
            assert worker.busy_with is not None
            number, worker.busy_with, worker.idle_since = worker.busy_with, None, time.monotonic()
            yield number, answer

    def _next_for(self, worker: _Worker, waiting: dict[int, _Job]) -> int | None:
        """Loading and compiling a project can cost several runs of it."""
        others = {project for each in self._workers for project in each.projects} - worker.projects
        if time.monotonic() - worker.idle_since > _LOADING:
            others = set()
        free = (n for n, j in waiting.items() if not (isinstance(j, Trial) and j.project in others))
        return next(free, None)


def _done(job: _Job, trainer: Trainer) -> object:
    return trainer.run(job) if isinstance(job, Trial) else job()


@contextmanager
def _process() -> Iterator[subprocess.Popen[bytes]]:
    # Ctrl-C can reach a worker before it is ready to ignore it: hence no stderr.
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
    )
    try:
        yield worker
    finally:
        with suppress(OSError), worker:  # closing fails where a job was half sent
            worker.kill()


def _ask(worker: subprocess.Popen[bytes], job: bytes) -> object:
    assert worker.stdin and worker.stdout
    try:
        worker.stdin.write(job)
        worker.stdin.flush()
        return pickle.load(worker.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        return RunError(
            "A worker process ended early, perhaps for lack of memory. Try --workers 1."
        )
    except Exception as error:  # the main thread must hear of it, or it would wait for ever
        return error


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    gc.set_threshold(100_000)  # loading makes many small objects and keeps nearly all
    jobs: SimpleQueue[_Job] = SimpleQueue()
    trainer = Trainer()

    def listen() -> None:
        """The pipe closes however the parent ends, and a trial may never end by itself."""
        try:
            while True:
                jobs.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            answer = _done(jobs.get(), trainer)
        except InputError as error:  # unpickling would run a subclass's wording of it again
            answer = InputError(str(error))
        except Exception as error:
            answer = error
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()

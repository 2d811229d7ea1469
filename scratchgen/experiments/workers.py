"""Trials on all cores.

Each worker is a new Python that runs this module. `multiprocessing` would run the caller's script
again in each, and so fail in any script that lacks `if __name__ == "__main__"`.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from queue import Empty, SimpleQueue

from scratchgen.experiments.trials import Outcome, Trial, run_trial
from scratchgen.support.errors import RunError

_PATIENCE = 0.2  # seconds: on Windows, Ctrl-C does not end a wait


def run_trials(
    trials: Sequence[Trial], workers: int | None, finished: Callable[[Outcome], None]
) -> None:
    """Report each outcome as it comes. Whatever ends this, it leaves no process behind."""
    workers = min(workers or os.cpu_count() or 1, len(trials))
    if workers == 1:
        for trial in trials:
            finished(run_trial(trial))
        return
    # Not concurrent.futures: Ctrl-C can leave its locks held, and then nothing ever ends.
    waiting = deque(trials)
    answers: SimpleQueue[Outcome | Exception] = SimpleQueue()

    def keep_busy(worker: subprocess.Popen[bytes]) -> None:
        with suppress(IndexError):
            while True:
                answers.put(_ask(worker, waiting.popleft()))

    with ExitStack() as running:
        for _ in range(workers):
            worker = running.enter_context(_worker())
            running.callback(waiting.clear)
            threading.Thread(target=keep_busy, args=[worker], daemon=True).start()
        for _ in trials:
            finished(_next_outcome(answers))


def _next_outcome(answers: SimpleQueue[Outcome | Exception]) -> Outcome:
    while True:
        with suppress(Empty):
            answer = answers.get(timeout=_PATIENCE)
            if isinstance(answer, Exception):
                raise answer
            return answer


@contextmanager
def _worker() -> Iterator[subprocess.Popen[bytes]]:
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
        with suppress(OSError), worker:  # closing fails where a trial was half sent
            worker.kill()


def _ask(worker: subprocess.Popen[bytes], trial: Trial) -> Outcome | Exception:
    assert worker.stdin and worker.stdout
    try:
        pickle.dump(trial, worker.stdin)
        worker.stdin.flush()
        answer: Outcome | Exception = pickle.load(worker.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        return RunError(
            "A worker process ended early, perhaps for lack of memory. Try --workers 1."
        )
    except Exception as error:  # the main thread must hear of it, or it would wait for ever
        return error
    return answer


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    trials: SimpleQueue[Trial] = SimpleQueue()

    def listen() -> None:
        """The pipe closes however the parent ends, and a trial may never end by itself."""
        try:
            while True:
                trials.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        answer: Outcome | Exception
        try:
            answer = run_trial(trials.get())
        except Exception as error:
            answer = error
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()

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
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue

from scratchgen.errors import RunError
from scratchgen.lab.trials import Outcome, Trial, run_trial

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
    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def delegate(trial: Trial) -> Outcome:
        worker = idle.get()
        try:
            return _ask(worker, trial)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(workers)
    with ExitStack() as running:
        running.callback(threads.shutdown, cancel_futures=True)
        for _ in range(workers):
            idle.put(running.enter_context(_worker()))
        pending = {threads.submit(delegate, trial) for trial in trials}
        while pending:
            done, pending = wait(pending, _PATIENCE, FIRST_COMPLETED)
            for future in sorted(done, key=lambda each: each.exception() is not None):
                finished(future.result())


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


def _ask(worker: subprocess.Popen[bytes], trial: Trial) -> Outcome:
    assert worker.stdin and worker.stdout
    try:
        pickle.dump(trial, worker.stdin)
        worker.stdin.flush()
        answer: Outcome | Exception = pickle.load(worker.stdout)
    except (OSError, EOFError, pickle.UnpicklingError) as error:
        raise RunError(
            "A worker process ended early, perhaps for lack of memory. Try --workers 1."
        ) from error
    if isinstance(answer, Exception):
        raise answer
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

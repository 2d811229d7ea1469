"""Python settings that very large or very deep projects need for a while."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class RecursionRoom:
    """A context in which Python may recurse this many frames deeper."""

    def __init__(self, frames: int) -> None:
        self._frames = frames

    def __enter__(self) -> None:
        self._before = sys.getrecursionlimit()
        sys.setrecursionlimit(self._before + self._frames)

    def __exit__(self, *_: object) -> None:
        sys.setrecursionlimit(self._before)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Searching millions of new objects for garbage would treble the time to read a project."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()

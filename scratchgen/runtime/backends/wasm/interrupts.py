"""Holds Ctrl-C back while WebAssembly runs.

Python would raise it at the start of the engine's next callback, where it is lost.
"""

import signal
from contextlib import suppress
from types import FrameType
from typing import Any


class Interrupts:
    def __init__(self) -> None:
        self._usual: Any = None
        self._is_installed = self._is_held = self._is_pending = False

    def hold(self) -> None:
        if not self._is_installed:
            self._is_installed = True
            if callable(signal.getsignal(signal.SIGINT)):
                with suppress(ValueError):  # only the main thread gets signals
                    self._usual = signal.signal(signal.SIGINT, self._handle)
        self._is_held = True

    def release(self) -> None:
        self._is_held = False
        self.deliver()

    def deliver(self) -> None:
        if self._is_pending:
            self._is_pending = False
            self._usual(signal.SIGINT, None)

    def uninstall(self) -> None:
        if self._usual:
            signal.signal(signal.SIGINT, self._usual)
        self._usual, self._is_installed = None, False

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if self._is_held:
            self._is_pending = True
        else:
            self._usual(number, frame)

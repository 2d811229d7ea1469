"""The rule for a missing tool: a test skips with the reason, except in CI, where it fails."""

import importlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType


class Unavailable(Exception):
    """A program or package that this machine lacks."""


@contextmanager
def skip_if_unavailable() -> Iterator[None]:
    import pytest  # benchmarks use the judges without it

    try:
        yield
    except (Unavailable, ModuleNotFoundError) as error:
        if os.environ.get("CI"):
            pytest.fail(f"CI must run this test: {error}")
        pytest.skip(str(error), allow_module_level=True)


def require(module: str) -> ModuleType:
    """Import an optional package, as in `torch = require("torch")`."""
    with skip_if_unavailable():
        return importlib.import_module(module)

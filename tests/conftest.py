"""Fixtures for all tests. `tests/judges/__init__.py` lists the judges."""

from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.judges.availability import skip_if_unavailable
from tests.judges.browser import launch
from tests.judges.editor import open_editor
from tests.judges.official import OfficialVM
from tests.judges.turbowarp import open_turbowarp

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"

# The same few examples on every run. For a longer hunt: --hypothesis-profile=fuzz
untimed = settings(deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow])
settings.register_profile("quick", untimed, max_examples=50, derandomize=True)
settings.register_profile("fuzz", untimed, max_examples=5000, derandomize=False)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def corpus():
    """Other people's Scratch files, which are kept outside the repository."""
    if not CORPUS.is_dir():
        pytest.skip("the outside test files are not in ../shared/corpus")
    return CORPUS


def _started(start):
    with ExitStack() as stack:
        with skip_if_unavailable():
            judge = stack.enter_context(start())
        yield judge


@pytest.fixture(scope="session")
def vm():
    yield from _started(OfficialVM)


@pytest.fixture(scope="session")
def browser():
    """Playwright's Browser. `tests.judges.browser.open_tab` gives a page with no network."""
    yield from _started(launch)


@pytest.fixture(scope="session")
def turbowarp(browser):
    yield from _started(lambda: open_turbowarp(browser))


@pytest.fixture(scope="session")
def shared_editor(browser):
    yield from _started(lambda: open_editor(browser))


@pytest.fixture
def editor(shared_editor):
    """The editor. It starts once, so begin with `editor.open` or `editor.faults`."""
    yield shared_editor
    shared_editor.request("pause")

"""Fixtures for all tests. `tests/judges/__init__.py` lists the judges."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.judges.availability import skip_if_unavailable
from tests.judges.official import OfficialVM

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


@pytest.fixture(scope="session")
def vm():
    with skip_if_unavailable():
        official = OfficialVM()
    with official:
        yield official

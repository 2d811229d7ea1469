"""TurboWarp, the compiling player, with the API of the official VM.

Like that one, it runs without a renderer. Its timings are wall time.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser

from tests.judges.browser import open_bundle
from tests.judges.install import browser_bundle
from tests.judges.player import Player


@contextmanager
def open_turbowarp(browser: Browser) -> Iterator[Player]:
    folder = browser_bundle("@turbowarp/packager@3.13.0")
    with open_bundle(browser, folder, "scaffolding/scaffolding-min.js", "turbowarp.js") as tab:
        yield Player(tab.send)

"""The studio in Chromium, opened from the disk: `python -m benchmarks.studio [PAGE]`.

It is measured twice, the second time with the browser's processes paused for three quarters of
every 20 ms. (The browser's own throttle would leave out the workers, which do all the work.)
"""

import os
import signal
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.measure import print_table
from scratchgen.classroom.handout.pdf import require_browser
from scratchgen.studio.page import studio
from tests.studio.visitor import visiting

LIMITS = {
    "REMOID's graph shows": 1,
    "It takes typing": 5,
    "A keystroke reaches the graph": 0.15,
    "A slider reaches the graph": 0.15,
    "A download": 2,
    "A race": 15,
}
SIZE_LIMIT = 15e6
FORMULAS = ["x*tanh(2x)", "x/(1+e^(-3x))", "max(0.1x, x^2/4)", "g(x, a=2) = x + sin(a*x)^2/a"]

_CYCLE = 0.02  # seconds
_TO_GRAPH = """([selector, value]) => new Promise((done) => {
    const control = document.querySelector(selector), start = performance.now();
    const watcher = new MutationObserver(() => {
        watcher.disconnect();
        done((performance.now() - start) / 1000);
    });
    watcher.observe(document.querySelector("#graph"), {childList: true});
    control.value = value;
    control.dispatchEvent(new Event("input", {bubbles: true}));
})"""
_FIRST_PAINT = "performance.getEntriesByName('first-contentful-paint')[0].startTime / 1000"


def measured(browser: Browser, page: Path, slowdown: int) -> list[float]:
    slowing = _slowed(browser, slowdown) if slowdown > 1 else nullcontext()
    with visiting(browser, page.as_uri()) as visitor, slowing:
        tab = visitor.page
        ready = _seconds(lambda: (tab.goto(visitor.address), visitor.wait_until_ready()))
        first_paint = tab.evaluate(_FIRST_PAINT)
        visitor.invent("x")
        keystrokes, downloads = [], []
        for formula in FORMULAS:
            keystrokes.append(tab.evaluate(_TO_GRAPH, ["#formula", formula]))
            downloads.append(_seconds(lambda: visitor.download("Download project", "invent")))
        visitor.invent("remoid")
        slides = [tab.evaluate(_TO_GRAPH, ["#slider-1", k]) for k in (0.5, 0.6, 0.7)]
        visitor.invent(FORMULAS[0])
        visitor.go_to("Race")
        race = _seconds(lambda: (visitor.button("Start the race").click(), visitor.finish("race")))
        visitor.sees("#verdict", "The verdict")
    return [first_paint, ready, *map(statistics.median, (keystrokes, slides, downloads)), race]


def _seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


@contextmanager
def _slowed(browser: Browser, times: int) -> Iterator[None]:
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    # Playwright makes the browser the leader of a group, which its later processes join.
    group = next(each["id"] for each in processes if each["type"] == "browser")
    is_over = threading.Event()

    def pause_by_turns() -> None:
        while not is_over.is_set():
            for order, share in ((signal.SIGSTOP, 1 - 1 / times), (signal.SIGCONT, 1 / times)):
                os.killpg(group, order)
                time.sleep(_CYCLE * share)

    thread = threading.Thread(target=pause_by_turns)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


def main(given: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(given[0]).resolve() if given else studio(Path(folder, "studio.html"))
        size, columns = page.stat().st_size, []
        for slowdown in (1, 4):
            # Not the judges' Chromium, which paints every frame with WebGL in software.
            with (
                sync_playwright() as driver,
                driver.chromium.launch(executable_path=require_browser()) as browser,
            ):
                columns.append(measured(browser, page, slowdown))
    rows = list(zip(LIMITS, *columns, LIMITS.values(), strict=True))
    print_table("Seconds", ("", "full speed", "four times slower", "at most"), rows)
    print(f"The page is {size / 1e6:.1f} MB, and may be {SIZE_LIMIT / 1e6:.0f}.")
    return int(size > SIZE_LIMIT or any(seconds > limit for _, seconds, _, limit in rows))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

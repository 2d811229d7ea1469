"""The studio in Chromium, opened from the disk: `python -m benchmarks.studio [PAGE]`.

It is measured twice, the second time with the browser's processes paused for three quarters of
every 20 ms. (The browser's own throttle would leave out the workers, which do all the work.)
"""

import math
import os
import signal
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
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
SETTINGS = (0.5, 0.6, 0.7)  # of REMOID's k

Times = tuple[float, float]  # seconds on the clock, and of processor time in all its processes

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


def measured(browser: Browser, page: Path, slowdown: int) -> list[Times]:
    session = browser.new_browser_cdp_session()

    def processes() -> list[dict]:
        return session.send("SystemInfo.getProcessInfo")["processInfo"]

    def timed(*steps: Callable[[], object]) -> Times:
        """A step that gives a number has timed itself, inside the page."""
        used, start = sum(each["cpuTime"] for each in processes()), time.perf_counter()
        *_, own = (step() for step in steps)
        seconds = own if isinstance(own, float) else time.perf_counter() - start
        return seconds, sum(each["cpuTime"] for each in processes()) - used

    leader = next(each["id"] for each in processes() if each["type"] == "browser")
    slowing = _slowed(leader, slowdown) if slowdown > 1 else nullcontext()
    with visiting(browser, page.as_uri()) as visitor, slowing:
        tab = visitor.page
        tab.wait_for_timeout(2000 * slowdown)  # the browser itself is still starting
        ready = timed(partial(tab.goto, visitor.address), visitor.wait_until_ready)
        first_paint = tab.evaluate(_FIRST_PAINT), math.nan
        visitor.invent("x")
        keystrokes, downloads = [], []
        for formula in FORMULAS:
            keystrokes.append(timed(partial(tab.evaluate, _TO_GRAPH, ["#formula", formula])))
            downloads.append(timed(partial(visitor.download, "Download project", "invent")))
        visitor.invent("remoid")
        slides = [timed(partial(tab.evaluate, _TO_GRAPH, ["#slider-1", k])) for k in SETTINGS]
        visitor.invent(FORMULAS[0])
        visitor.go_to("Race")
        race = timed(visitor.button("Start the race").click, partial(visitor.finish, "race"))
        visitor.sees("#verdict", "The verdict")
    return [first_paint, ready, *map(_medians, (keystrokes, slides, downloads)), race]


def _medians(samples: list[Times]) -> Times:
    seconds, cpu_seconds = zip(*samples, strict=True)
    return statistics.median(seconds), statistics.median(cpu_seconds)


@contextmanager
def _slowed(group: int, times: int) -> Iterator[None]:
    """Playwright makes the browser the leader of a group, which its later processes join."""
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
    rows = [
        (what, seconds, "" if math.isnan(used) else used, slowed, limit)
        for (what, limit), (seconds, used), (slowed, _) in zip(
            LIMITS.items(), *columns, strict=True
        )
    ]
    print_table("Seconds", ("", "on the clock", "processor", "four times slower", "at most"), rows)
    print(f"The page is {size / 1e6:.1f} MB, and may be {SIZE_LIMIT / 1e6:.0f}.")
    return int(size > SIZE_LIMIT or any(seconds > limit for _, seconds, *_, limit in rows))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # or the browser could stay paused
    sys.exit(main(sys.argv[1:]))

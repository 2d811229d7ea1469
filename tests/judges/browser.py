"""Headless Chromium: the one that prints handouts."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Browser, ConsoleMessage, Page, Route, sync_playwright

from scratchgen.classroom.handout.pdf import SETTING, find_browser
from tests.judges.availability import Unavailable
from tests.judges.install import SCRIPTS

# The stage needs WebGL, which a machine without a screen has only in software.
FLAGS = ("--use-gl=angle", "--use-angle=swiftshader", "--enable-unsafe-swiftshader")


@contextmanager
def launch() -> Iterator[Browser]:
    if not (program := find_browser()):
        raise Unavailable(f"no Chromium found: put it on PATH, or set {SETTING}")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=FLAGS) as browser,
    ):
        yield browser


@dataclass
class Tab:
    page: Page
    errors: list[str] = field(default_factory=list)  # logged or thrown by the page's scripts
    aborted: list[str] = field(default_factory=list)  # the addresses of refused requests

    def send(self, message: str) -> str:
        return self.page.evaluate("message => driver.answer(message)", message)


@contextmanager
def open_tab(browser: Browser, allowed: str | None = None) -> Iterator[Tab]:
    """A blank page that aborts every request but those to addresses that start with `allowed`."""

    def on_request(route: Route) -> None:
        if allowed and route.request.url.startswith(allowed):
            route.continue_()
        else:
            tab.aborted.append(route.request.url)
            route.abort()

    def on_console(message: ConsoleMessage) -> None:
        if message.type == "error" and message.location["url"] not in tab.aborted:
            tab.errors.append(message.text)

    with browser.new_context(viewport={"width": 1600, "height": 1000}, locale="en-US") as context:
        tab = Tab(context.new_page())
        context.route("**/*", on_request)
        tab.page.on("console", on_console)
        tab.page.on("pageerror", lambda error: tab.errors.append(error.stack or error.message))
        yield tab


@contextmanager
def open_bundle(browser: Browser, folder: Path, bundle: str, driver: str) -> Iterator[Tab]:
    """A page that has run a package's bundle, served on loopback, and then one of our drivers."""
    handler = partial(_BundleHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        try:
            with open_tab(browser, address) as tab:
                tab.page.goto(address)
                tab.page.add_script_tag(url=address + bundle)
                for script in ("project.js", "driver.js", driver):
                    tab.page.add_script_tag(path=SCRIPTS / script)
                yield tab
        finally:
            server.shutdown()


class _BundleHandler(SimpleHTTPRequestHandler):
    """The bundle's files, and our empty page at the root."""

    def translate_path(self, path: str) -> str:
        return str(SCRIPTS / "page.html") if path == "/" else super().translate_path(path)

    def log_message(self, format: str, *arguments: object) -> None:
        pass

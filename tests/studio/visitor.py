"""The studio in a browser, as tests and the benchmark use it."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import expect

from tests.judges.browser import open_tab

PATIENCE = 90_000  # milliseconds; no test is about time


class Visitor:
    def __init__(self, tab, address):
        self.tab, self.page, self.address = tab, tab.page, address
        self.page.set_default_timeout(PATIENCE)
        self.page.set_viewport_size({"width": 1280, "height": 800})
        self.downloads: Path | None = None  # for Firefox, which does not announce them
        self.box = self.page.get_by_label("Formula")

    def wait_until_ready(self):
        self.page.locator("#starting:empty").wait_for(state="attached")

    def go_to(self, screen):
        self.page.get_by_role("navigation").get_by_role("link", name=screen).click()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def sees(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text, timeout=PATIENCE)

    def invent(self, formula):
        """Type it, and wait for its blocks."""
        self.go_to("Invent")
        self.box.fill(formula)
        self.page.locator('#blocks[aria-busy="false"]').wait_for()

    def finish(self, screen):
        """Wait for that screen's work to end. Gives its problem, if it had one."""
        self.page.locator(f"#{screen}-work").wait_for(state="hidden")
        return self.page.locator(f"#{screen}-problem").inner_text()

    def download(self, button, screen) -> tuple[str, bytes]:
        if self.downloads:
            return self._saved_in_folder(button, screen)
        with self.page.expect_download() as started:
            self.button(button).click()
            assert self.finish(screen) == ""
        return started.value.suggested_filename, Path(started.value.path()).read_bytes()

    def _saved_in_folder(self, button, screen):
        self.button(button).click()
        assert self.finish(screen) == ""
        self.page.wait_for_timeout(3000)
        (path,) = self.downloads.iterdir()
        content = path.read_bytes()
        path.unlink()
        return path.name, content

    def choose(self, selector, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.locator(selector).set_input_files(file)
        return self.finish("project")


@contextmanager
def visiting(browser, address):
    """Every request but the one for the page is refused. The page is not yet opened."""
    with open_tab(browser, address) as tab:
        yield Visitor(tab, address)


@contextmanager
def served(page: Path):
    """Its address on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=page.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{page.name}"
        finally:
            server.shutdown()


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

"""The real Scratch editor. A project can run and still not show, so count what it draws."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Literal

from playwright.sync_api import Browser

from scratchgen.scratch.project import new_project
from scratchgen.scratch.sb3.archive import Json, read_archive
from tests.judges.browser import Tab, open_bundle
from tests.judges.files import Source, content, is_sprite
from tests.judges.install import SCRATCH_VERSION, browser_bundle
from tests.judges.player import Data

SCRIPTS_KEY = "(scripts)"  # counted beside the opcodes: a block that falls out of its slot adds one
INLINE_REPORTERS = {12: "data_variable", 13: "data_listcontents"}


@dataclass(frozen=True)
class Box:
    """The bounds of a script or a comment, in the units of project.json."""

    kind: Literal["script", "comment"]
    label: str  # a definition's proccode, another script's first opcode, or a comment's text
    x: float
    y: float
    width: float
    height: float

    def overlaps(self, other: "Box") -> bool:
        return (
            self.x < other.x + other.width
            and other.x < self.x + self.width
            and self.y < other.y + other.height
            and other.y < self.y + self.height
        )


def expected_blocks(target: Json) -> Counter[str]:
    """A target's blocks by opcode, less literals, menus and the insides of `define` hats."""
    blocks = target["blocks"]
    signatures = {
        key
        for key, entry in blocks.items()
        if isinstance(entry, dict) and entry["opcode"] == "procedures_prototype"
    }
    counts: Counter[str] = Counter()
    for key, entry in blocks.items():
        if isinstance(entry, list):
            counts.update([INLINE_REPORTERS[entry[0]], SCRIPTS_KEY])
        elif not entry.get("shadow") and signatures.isdisjoint({key, entry.get("parent")}):
            counts.update([entry["opcode"], *[SCRIPTS_KEY] * entry.get("topLevel", False)])
            for _, filling, *_ in entry.get("inputs", {}).values():
                if isinstance(filling, list) and filling[0] in INLINE_REPORTERS:
                    counts[INLINE_REPORTERS[filling[0]]] += 1
    return counts


class Editor(Data):
    """`get`, `set`, `state` and `save` work as in the VM. `page` is Playwright's."""

    def __init__(self, tab: Tab) -> None:
        super().__init__(tab.send)
        self.page = tab.page
        self.errors = tab.errors  # logged since the last `open`
        self.handle = self.request("start")

    def open(self, source: Source) -> None:
        """Load a project, or upload a sprite to an empty one."""
        self.errors.clear()
        self.request(
            "open", data=new_project().to_bytes() if is_sprite(source) else content(source)
        )
        if is_sprite(source):
            self.upload(source)

    def upload(self, source: Source) -> str:
        """Upload Sprite. Selects it, and returns the name that it got."""
        return self.request("upload", data=content(source))

    def select(self, sprite: str) -> None:
        self.request("select", sprite=sprite)

    def drawn_blocks(self) -> Counter[str]:
        """What the selected target shows, to compare with `expected_blocks`."""
        drawn = self.request("drawn")
        tops = (SCRIPTS_KEY for block in drawn if block["isTop"])
        return Counter(block["opcode"] for block in drawn) + Counter(tops)

    def faults(self, source: Source) -> list[str]:
        """Open a file and visit each target: every block not drawn, and every error logged."""
        self.open(source)
        faults = []
        for target in read_archive(source).targets:
            self.select(target["name"])
            expected, drawn = expected_blocks(target), self.drawn_blocks()
            faults += [
                f"{target['name']}: {drawn[kind]} of {expected[kind]} {kind} drawn"
                for kind in expected | drawn
                if drawn[kind] != expected[kind]
            ]
        return faults + self.errors

    def boxes(self) -> list[Box]:
        """The selected target's scripts, from the top, then its comments."""
        return [Box(**box) for box in self.request("boxes")]

    def overlaps(self) -> list[tuple[Box, Box]]:
        return [pair for pair in combinations(self.boxes(), 2) if Box.overlaps(*pair)]

    def green_flag(self, *, wait: bool = True) -> None:
        """Click it. With a `forever` in the project, pass `wait=False`."""
        self.page.locator('img[class*="green-flag_green-flag"]').click()
        if wait:
            self.request("idle")

    def press(self, key: str, *, wait: bool = True) -> None:
        """Press a key, by Playwright's name for it: `Space`, `ArrowRight`, `a`."""
        self.page.evaluate("document.activeElement.blur()")  # else it goes to the last button
        self.page.keyboard.press(key, delay=100)
        if wait:
            self.request("idle")

    def screenshot(self, path: Path | None = None) -> bytes:
        """The whole editor as a PNG."""
        return self.page.screenshot(path=path)

    def screenshot_stage(self, path: Path | None = None) -> bytes:
        """The stage, with its monitors."""
        return self.page.locator('[class*="stage_stage_"]').first.screenshot(path=path)

    def screenshot_scripts(
        self, path: Path | None = None, *labels: str, zoom: float | None = None
    ) -> bytes:
        """Scroll and zoom to the boxes whose labels start with one of these, or to all.

        The workspace stays there, for a `screenshot` of the whole editor.
        """
        boxes = [box for box in self.boxes() if box.label.startswith(labels or "")]
        if not boxes:
            raise LookupError(f"No script or comment starts with {labels}")
        x, y = min(box.x for box in boxes), min(box.y for box in boxes)
        width = max(box.x + box.width for box in boxes) - x
        height = max(box.y + box.height for box in boxes) - y
        clip = self.request("show", x=x, y=y, width=width, height=height, zoom=zoom)
        return self.page.screenshot(path=path, clip=clip)


@contextmanager
def open_editor(browser: Browser) -> Iterator[Editor]:
    folder = browser_bundle(f"@scratch/scratch-gui-standalone@{SCRATCH_VERSION}")
    with open_bundle(browser, folder, "scratch-gui-standalone.js", "editor.js") as tab:
        yield Editor(tab)

"""The official Scratch VM, scratch-parser and scratchblocks, in one long-lived Node process.

There is no renderer: sizes and touching are wrong, and moving a sprite does not end a frame.
"""

import subprocess
from dataclasses import dataclass
from typing import Self

from tests.judges.files import Source, content, is_sprite
from tests.judges.install import SCRATCH_VERSION, SCRIPTS, node_modules, node_program
from tests.judges.player import Player
from tests.judges.wire import JudgeError

PACKAGES = (
    f"@scratch/scratch-vm@{SCRATCH_VERSION}",
    f"@scratch/scratch-storage@{SCRATCH_VERSION}",
    "scratch-parser@6.0.1",
    "scratchblocks@3.7.1",
)


@dataclass(frozen=True)
class ParsedBlock:
    """A block as scratchblocks read it. Any bare words in round brackets pass as a variable."""

    text: str
    category: str
    id: str | None  # such as "OPERATORS_ADD"


class OfficialVM(Player):
    """Use it in a `with` statement, which ends the process."""

    def __init__(self) -> None:
        super().__init__(self._send)
        command = [node_program("node"), SCRIPTS / "official.js", node_modules(*PACKAGES)]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def validate(self, source: Source) -> None:
        """Raise JudgeError unless scratch-parser accepts the project or sprite."""
        self.request("validate", data=content(source), isSprite=is_sprite(source))

    def parse_scratchblocks(self, text: str) -> list[ParsedBlock]:
        """Every block in the forum notation, nested ones too, parents first."""
        return [ParsedBlock(**block) for block in self.request("scratchblocks", text=text)]

    def unknown_scratchblocks(self, text: str) -> list[str]:
        """The blocks that scratchblocks would draw in red."""
        blocks = self.parse_scratchblocks(text)
        return [block.text for block in blocks if block.category == "obsolete"]

    def _send(self, message: str) -> str:
        assert self._process.stdin and self._process.stdout
        print(message, file=self._process.stdin, flush=True)
        if answer := self._process.stdout.readline():
            return answer
        raise JudgeError(f"Node ended with status {self._process.wait()}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()
